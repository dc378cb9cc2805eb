package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/subject"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	reviews "okstra/phases/review"
	"okstra/schemas"
)

// The options with which a revision adopts a branch that okstra did not make.
const (
	targetOption  = "target"
	runCodeOption = "run-code"
)

// identify finds the task of the branch that is to be revised, or names one after it.
func identify(ctx context.Context, a *lead.Admission) error {
	st, r := a.Home.Store, &a.Request
	branch := r.Options[targetOption]
	if branch == "" {
		return nil
	}
	if !worktree.Project(st).HasBranch(ctx, branch) {
		return say.Errorf("there is no branch %q here; `git branch` lists them, and `git switch` makes one of a remote's", branch)
	}
	if r.Task == "" {
		r.Task = taskOn(ctx, st, branch)
	}
	t := subject.Target{Kind: subject.OfBranch}.On(branch)
	key, err := st.Key(r.Task)
	if r.Task == "" {
		key, err = subject.Task(st, t, route.Ship)
	}
	if r.Task, r.Options["revise"] = key, "true"; err == nil && strings.TrimSpace(r.Brief) == "" && !st.Exists(key) {
		r.Brief = "Ship " + t.Name
	}
	return err
}

// taskOn returns the latest task whose verified work is on branch, or "".
func taskOn(ctx context.Context, st *store.Store, branch string) string {
	for _, task := range st.Tasks() {
		history, _ := st.History(task.Key) // one that cannot be read is not taken for the branch's
		if Revised(ctx, st, history) == branch {
			return task.Key
		}
	}
	return ""
}

// adopted returns the branch of the operator's that a task is about, if any, and the base that was named for it.
func adopted(h run.History, options map[string]string) (branch, base string) {
	branch, base = options[targetOption], options["base"]
	for _, s := range slices.Backward(h) {
		var named string
		if pinned, err := subject.Step.Result(s); err == nil && subject.Reviews(s.Type) {
			named = pinned.Branch()
		} else if s.Type == route.Fix {
			named = s.Request.Options[targetOption]
		}
		if branch = cmp.Or(branch, named); named != "" && named == branch {
			return branch, cmp.Or(base, s.Request.Options["base"])
		}
	}
	return branch, base
}

// unverified returns a branch that has never passed, as it is now.
func unverified(ctx context.Context, repo git.Repo, branch, base string) (ledger.Subject, error) {
	trunk := cmp.Or(base, publish.UsualTrunk(ctx, repo))
	switch branch = repo.CurrentName(ctx, branch); {
	case !repo.HasBranch(ctx, branch):
		return ledger.Subject{}, run.Refuse(schemas.Blocked, "there is no branch %s to revise; `okstra ship` offers to commit your work on one", branch)
	case branch == trunk || publish.Protected(branch):
		return ledger.Subject{}, run.Refuse(schemas.Blocked, "okstra does not revise %s, which others share; `okstra ship` puts your work on a branch of its own, and `okstra fix` makes new work", branch)
	}
	t, err := subject.Find(ctx, repo.Dir, subject.Named{What: "refs/heads/" + branch, Base: trunk})
	return ledger.Subject{Branch: branch, Trunk: trunk, Base: t.Base, Commit: t.Tip}, err
}

// othersOn names those who, besides the operator, wrote what an adopted branch has. Allowed says that the operator lets that run.
func othersOn(ctx context.Context, repo git.Repo, h run.History, options map[string]string, work ledger.Subject) (authors []string, allowed bool, _ error) {
	tip, err := repo.Resolve(ctx, "refs/heads/"+work.Branch)
	if err != nil {
		return nil, false, err
	}
	by, err := subject.Subject{Kind: subject.OfBranch, Base: work.Base, Head: tip}.Others(ctx, repo, false)
	if err != nil || by.Authors == nil || options[runCodeOption] != "" {
		return by.Authors, true, err
	}
	var known []string
	if verified, _, ok := lastVerified(h); ok {
		known = append(known, verified.Commit)
	}
	if s, pinned, ok := subject.Last(h); ok && reviews.Allowed(s) {
		known = append(known, pinned.Head)
	}
	if known == nil {
		return by.Authors, false, nil
	}
	// What the remote's branch has gained is taken in as for any revision.
	since, err := repo.OtherAuthors(ctx, tip, append(known, by.Base))
	return by.Authors, since == nil, err
}

// admitAdopted lets others' commits run only by the operator's word, and has what blocked the branch mended unless they ask for something else.
func admitAdopted(ctx context.Context, a *lead.Admission, work ledger.Subject) error {
	repo, options := worktree.Project(a.Home.Store), a.Request.Options
	branch, base := adopted(a.History, options)
	if repo.CurrentName(ctx, branch) != work.Branch {
		return nil
	}
	if base != "" {
		options["base"] = base
	}
	if authors, allowed, err := othersOn(ctx, repo, a.History, options, work); err != nil {
		return err
	} else if !allowed {
		return run.Refuse(schemas.Blocked, "branch %s has commits that were not made in this clone, under the name of %s; to let their code run, add --run-code", work.Branch, text.Head(strings.Join(authors, ", "), 200))
	}
	if s, judged, blocked := blockedBy(ctx, repo, a.History, work.Branch); blocked && strings.TrimSpace(options["change"]) == "" {
		s.Findings = judged.Findings
		options["change"] = toMend(judged.Failures, judged.Holding, s.Unmended())
	}
	return nil
}

// blockedBy returns the review or the ship that found against the files which a branch has now, unless a revision has passed since.
func blockedBy(ctx context.Context, repo git.Repo, h run.History, branch string) (s run.State, a assess.Assessment, blocked bool) {
	s, pinned, found := subject.Last(h)
	if !found || slices.ContainsFunc(h, func(later run.State) bool {
		_, passed := ledger.Fixed(later)
		return passed && later.Started.After(s.Started)
	}) {
		return s, a, false
	}
	a, unjudged := assess.Of(s, "")
	changed, collected := repo.DiffNames(ctx, pinned.Head, "refs/heads/"+branch)
	return s, a, unjudged == nil && collected == nil && len(changed) == 0 && a.Mendable()
}

// toMend words a job from what stands against a change.
func toMend(failures []gate.Failure, holding []gate.Blocker, findings []schemas.Finding) string {
	var job strings.Builder
	job.WriteString("Mend what keeps this branch from being shipped, and keep what it is meant to do.\n")
	for _, f := range failures {
		if f.Mendable() {
			fmt.Fprintf(&job, "\n## okstra found: %s\n%s\n", text.Line(f.Text), strings.ReplaceAll("\n"+text.Tail(strings.TrimSpace(f.Output), 4*longestOutput), "\n", "\n    "))
		}
	}
	for _, b := range holding {
		i := slices.IndexFunc(findings, func(f schemas.Finding) bool { return f.ID == b.ID })
		f := schemas.Finding{Title: b.Title, Detail: b.Detail, Severity: cmp.Or(b.Severity, schemas.Major)} // an earlier review's
		if i >= 0 {
			f = findings[i]
		}
		job.WriteString(report.ToMend(f))
	}
	return job.String()
}

// mendsShip reports whether a request that asks for nothing of its own follows a ship, whose next step is a revision.
func mendsShip(a *lead.Admission) bool {
	return len(a.History) > 0 && a.History[len(a.History)-1].Type == route.Ship && strings.TrimSpace(a.Request.Brief) == "" && !a.Request.TakesCheckout()
}

// adopt has a revision of the operator's branch answer for all of it, unless all that it has has passed. It reports whether it has to.
func (f *fixer) adopt(ctx context.Context, work ledger.Subject, o *origin) (bool, error) {
	options := f.State().Request.Options
	if branch, _ := adopted(f.History, options); f.project.CurrentName(ctx, branch) != work.Branch {
		return false, nil
	}
	authors, _, err := othersOn(ctx, f.project, f.History, options, work)
	if o.Strangers = authors != nil; err != nil {
		return false, err
	}
	_, judged, blocked := blockedBy(ctx, f.project, f.History, work.Branch)
	verified, _, passed := lastVerified(f.History)
	passed = passed && verified.Commit == work.Commit && !blocked
	if passed && (o.Goal.Start == work.Commit || assess.OnlyRebased(ctx, f.project, work.Base, work.Commit, o.Base, o.Goal.Start)) {
		return false, nil
	}
	if o.Goal.From, o.Goal.Whole = o.Base, true; blocked {
		o.Goal.Owed = judged.Holding
	}
	if earlier := &o.Goal.Earlier; earlier.Title == "" {
		var said assess.Said
		if s, _, found := subject.Last(f.History); found {
			if was, _ := reviews.Of(s); was != nil {
				said = was.Said
			}
		}
		told, err := publish.Tell(ctx, f.project, o.Base, o.Tip, said)
		earlier.Title, earlier.Summary, earlier.Approach, earlier.Closes = told.Title, told.Summary, told.Details, told.Closes
		return true, err
	}
	return true, nil
}
