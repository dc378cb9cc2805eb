package publish

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/commits"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

var (
	mergeStep = run.Step[merge]{Key: "merge"}
	// latestStep has the base's commit as it is after the operator's last answer.
	latestStep = run.Step[string]{Key: "merge/latest"}
)

// A merge is the work as it would land. It is empty if the work holds all of the base.
type merge struct {
	// Commit is on no branch, and is never pushed.
	Commit    string   `json:"commit,omitempty"`
	Conflicts []string `json:"conflicts,omitempty"`
	Landed    bool     `json:"landed,omitempty"`
	// Into names the base.
	Into string `json:"into,omitempty"`
}

// A landing is what has been shown of the work's merge into a target.
type landing struct {
	merge
	into Target
	// passed says that some check has passed on it.
	passed bool
}

// tested says what was run on the merge, and is empty if the work's own checks cover it.
func (l landing) tested() string {
	switch at := ledger.Short(l.into.Commit); {
	case l.passed:
		return say.F("Branch %s has moved on, and the checks pass on the merge with it (%s).", l.into.Branch, at)
	case l.Commit != "" || len(l.Conflicts) > 0:
		return say.F("Branch %s has moved on, and the merge with it (%s) is not tested.", l.into.Branch, at)
	default:
		return ""
	}
}

// tryMerge runs the work's checks on its merge into a base that has moved, and returns a [Stop] unless they pass.
func (p *Publisher) tryMerge(ctx context.Context, into Target) (l landing, err error) {
	name := mergeOf(p.Commit) + ledger.Short(into.Commit)
	l.into = into
	if l.merge, err = lead.Do(p.lead, mergeStep.For(name), func() (merge, error) { return p.merge(ctx, into) }); err != nil {
		return l, err
	}
	if l.Landed {
		return l, p.errLanded(into.Branch)
	}
	if l.Commit == "" {
		return l, nil
	}
	a, err := p.check(ctx, name, into.Commit, l.Commit)
	if err != nil {
		return l, err
	}
	if a.Verdict != gate.Pass {
		base := p.baseRemote + "/" + into.Branch
		return l, Stop{Mend: route.Handoff, OnMerge: true, Why: say.F("%s\n%s",
			say.F("Branch %s has moved on, and on the merge with it (%s), %s. Nothing was pushed.", base, ledger.Short(into.Commit), a.Failures[0]),
			say.F("To have it merged and mended: okstra revise %s\nOr merge %s into %s, mend it, and then: okstra recheck %[1]s", p.lead.State().Task, base, p.Work.Branch))}
	}
	l.passed = slices.ContainsFunc(a.Evidence.Checks.With(gate.Passed), func(c gate.Check) bool { return !c.OnlyRed() })
	return l, nil
}

func mergeOf(commit string) string { return "merge-" + ledger.Short(commit) + "-" }

// LastTrial names the base that the task's latest trial merge of commit was with, if that conflicted or failed, and returns what failed.
func LastTrial(h run.History, commit string) (into string, failures []gate.Failure) {
	for _, s := range slices.Backward(h) {
		names := slices.DeleteFunc(mergeStep.Names(s), func(name string) bool { return !strings.HasPrefix(name, mergeOf(commit)) })
		for _, name := range names {
			m, err := mergeStep.For(name).Result(s)
			if a, _ := assess.Of(s, name); err == nil && len(m.Conflicts)+len(a.Failures) > 0 { // a conflict has no assessment
				return m.Into, a.Failures
			}
		}
		if len(names) > 0 {
			break
		}
	}
	return "", nil
}

// check runs the work's checks on another commit than the one at which they have passed.
func (p *Publisher) check(ctx context.Context, name, base, head string) (assess.Assessment, error) {
	change := proof.Change{Name: name, Base: base, Head: head, Checks: p.Checks, PassedAt: map[int]string{}}
	for _, c := range p.Checks {
		change.PassedAt[c.Stage] = cmp.Or(p.VerifiedAt, p.Commit)
	}
	return assess.Run(ctx, p.lead, assess.Policy{Policy: proof.Policy{Bar: gate.Merged}}, assess.Change{Change: change})
}

// checkRebased runs the checks on work that has been put on a newer base since it was verified, and has the story tell of those.
func (p *Publisher) checkRebased(ctx context.Context) error {
	now, was, task := ledger.Short(p.Commit), ledger.Short(p.VerifiedAt), p.lead.State().Task
	a, err := p.check(ctx, "rebased-"+now, p.Base, p.Commit)
	if err != nil {
		return err
	}
	if a.Verdict != gate.Pass {
		return Stopf(route.Handoff, "%s\n%s", say.F("Branch %s was put on a newer base, and at %s, %s. Nothing was pushed.", p.Work.Branch, now, a.Failures[0]), howToMend(task))
	}
	standing := say.F("The work was verified at %s, and only put on a newer base since. Its review stands. Its checks, at %s: %s.", was, now, a.Evidence.Checks.Tally())
	p.Story.Verdict, p.Story.Checks = p.Story.Verdict+"\n\n"+standing, CheckLines(a.Evidence.Checks)
	return p.lead.Notice("%s", standing)
}

func howToMend(task string) string {
	return say.F("Mend it and run `okstra recheck %s`, or have it mended: okstra revise %s 'what should change'", task, task)
}

func (p *Publisher) merge(ctx context.Context, into Target) (m merge, err error) {
	if p.pushBegun() {
		return m, nil
	}
	if holds, err := p.repo.IsAncestor(ctx, into.Commit, p.Commit); err != nil || holds {
		return merge{Landed: into.Commit == p.Commit}, err
	}
	if m.Landed, err = p.repo.Contains(ctx, into.Commit, p.Base, p.Commit); err != nil || m.Landed {
		return m, err
	}
	m.Into = into.Branch
	if m.Commit, m.Conflicts, err = p.repo.TrialMerge(ctx, into.Commit, p.Commit); err != nil {
		return m, errUnmergeable(into.Branch, err)
	}
	return m, p.lead.Notice("Branch %s has moved on to %s, which the work does not have.", into.Branch, ledger.Short(into.Commit))
}

// pushBegun is true where a step is yet to be taken only in a run that an earlier workflow began. It is too late to stop that.
func (p *Publisher) pushBegun() bool { return own(p, pushIntentStep).Taken(p.lead.State()) }

// refresh fetches once more, since the operator may have taken hours to answer, and tries the merge again if the base has moved meanwhile.
func (p *Publisher) refresh(ctx context.Context, o Proposal) (Proposal, error) {
	into := o.landing.into
	at, err := lead.Do(p.lead, own(p, latestStep).For(p.Commit), func() (string, error) {
		if p.pushBegun() {
			return into.Commit, nil
		}
		return p.fetch(ctx, into.Branch)
	})
	if err != nil || at == into.Commit {
		return o, err
	}
	_, known := o.conflicts()
	if o.landing, err = p.tryMerge(ctx, Target{into.Branch, at}); into.Branch == o.Base {
		o.At, o.Conflicts = at, o.landing.Conflicts
	}
	if files := o.landing.Conflicts; err == nil && len(files) > 0 && len(known) == 0 && !p.Unasked {
		return o, Stopf(route.Handoff, "%s\n%s", say.F("Branch %s has just moved on, and now conflicts in %s. Nothing was pushed.", p.baseRemote+"/"+into.Branch, commits.Listed(files)), p.howToSettle())
	}
	return o, err
}

func (p *Publisher) howToSettle() string {
	return say.F("To have the conflicts settled: okstra revise %s", p.lead.State().Task)
}

func errUnmergeable(base string, err error) error {
	return Stopf(route.Handoff, "The work cannot be merged into %s, so nothing was pushed: %v", base, err)
}

func (p *Publisher) errLanded(base string) error {
	return Stop{Mend: schemas.Done, Landed: true, Why: say.F("Branch %s of %s already has this work, so there is nothing to hand off.", base, p.baseRemote)}
}

// Settled turns the [Stop] of work that has landed into its result, and leaves any other outcome as it is.
func (p *Publisher) Settled(r Result, err error) (Result, error) {
	if stop, _ := errors.AsType[Stop](err); stop.Landed {
		return Done(p.Work.Branch, p.Commit, stop.Why), nil
	}
	return r, err
}

// Done is the result of work that has landed already.
func Done(branch, commit, summary string) Result {
	return Result{Verdict: Landed, Summary: summary, Shipment: ledger.Shipment{Branch: branch, Commit: commit}}
}

// MergedInto fetches trunk, and names it if it has all of works as their branches are now, by a squash too.
// In a repository with no remote, it is the operator's own. What git cannot show has not landed.
func MergedInto(ctx context.Context, repo git.Repo, trunk string, works ...ledger.Record) string {
	if len(works) == 0 {
		return ""
	}
	into := FetchTrunk(ctx, repo, ledger.Subject{Branch: works[0].Branch, Trunk: trunk})
	if remote, err := repo.Remote(ctx); err == nil && remote == "" && trunk != works[0].Branch {
		into.Branch = trunk
		into.Commit, _ = repo.Resolve(ctx, "refs/heads/"+trunk)
	}
	if into.Commit == "" {
		return ""
	}
	heads := make([]string, len(works))
	for i, w := range works {
		heads[i] = worktree.Tip(ctx, repo, w)
		if idle, _ := repo.IsAncestor(ctx, heads[i], into.Commit); idle { // a branch that was reset has lost its work
			heads[i] = w.Head
		}
	}
	for i, w := range works {
		landedUpTo := func(head string) bool { // work that builds on w may have changed its lines before both were squashed
			if within, _ := repo.IsAncestor(ctx, heads[i], head); !within || head == w.Base {
				return false
			}
			landed, _ := worktree.HasLanded(ctx, repo, into.Commit, ledger.Record{Base: w.Base, Head: head})
			return landed
		}
		if !slices.ContainsFunc(heads, landedUpTo) {
			return ""
		}
	}
	return into.Branch
}

// UnlessMerged refuses, as already done, a request about works that are [MergedInto] trunk.
func UnlessMerged(ctx context.Context, st *store.Store, task, trunk string, works ...ledger.Record) error {
	if worktree.Follow(ctx, st, task) != nil { // a worktree may hold more, and the run says what is wrong with it
		return ctx.Err()
	}
	if into := MergedInto(ctx, worktree.Project(st), trunk, works...); into != "" {
		return ErrMerged(into)
	}
	return nil
}

// ErrMerged is the refusal of a request about work that a branch has taken in.
func ErrMerged(into string) error {
	return run.AlreadyDone("the work was merged into %s, so nothing was done; for a further change, pull that, and ask for it with `okstra fix`", into)
}

// UsualTrunk names the default branch as it was last fetched, or is "" if nothing tells.
func UsualTrunk(ctx context.Context, repo git.Repo) string {
	remote, _ := repo.Remote(ctx) // without one, it is the default branch here
	usual, _ := repo.DefaultBranch(ctx, remote)
	return usual
}

// FetchTrunk returns the branch that the work is meant for as its remote has it now, or nothing if that cannot be had.
func FetchTrunk(ctx context.Context, repo git.Repo, work ledger.Subject) Target {
	remotes, _ := repo.RemotesFor(ctx, work.Branch, work.Trunk) // without one, nothing was shipped
	trunk := strings.TrimPrefix(work.Trunk, remotes.Base+"/")
	if remotes.Base == "" || trunk == work.Branch {
		return Target{}
	}
	at, err := repo.Fetch(ctx, remotes.Base, trunk)
	if err != nil {
		return Target{}
	}
	return Target{trunk, at}
}
