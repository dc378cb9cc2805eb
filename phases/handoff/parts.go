package handoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"okstra/internal/git"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
)

// A part is a stage of the task, as it stood for shipping when the run looked.
type part struct {
	Stage     int    `json:"stage"`
	Title     string `json:"title"`
	DependsOn []int  `json:"dependsOn,omitempty"`
	// Base..Commit is its own work, at the end of Branch.
	Branch string `json:"branch,omitempty"`
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
	// VerifiedAt is the commit of the verdict, if it has been put on a newer base since.
	VerifiedAt string `json:"verifiedAt,omitempty"`
	// Added are the commits that the operator put on it after it passed, and that were verified with it.
	Added []string `json:"added,omitempty"`
	// Held, if set, says why it cannot ship without the other stages.
	Held *publish.Stop `json:"held,omitempty"`
	// Landed says that the task's trunk has it, and Shipped that a handoff has had it since it last passed.
	Landed  bool `json:"landed,omitempty"`
	Shipped bool `json:"shipped,omitempty"`
	// Elsewhere marks one of another project. No commit passes between projects, so none waits for it here.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// Pushed is the push that it was last in.
	Pushed ledger.Push `json:"pushed,omitzero"`
}

// parts are a task's stages, each after those that it depends on.
type parts []part

func (all parts) find(stage int) (part, bool) {
	if i := slices.IndexFunc(all, func(p part) bool { return p.Stage == stage }); i >= 0 {
		return all[i], true
	}
	return part{Stage: stage}, false
}

// only returns the parts with these numbers.
func (all parts) only(stages []int) parts {
	return list.Where(all, func(p part) bool { return slices.Contains(stages, p.Stage) })
}

func (all parts) numbers() []int {
	return list.Map(all, func(p part) int { return p.Stage })
}

// obstacle returns a [publish.Stop] unless each of stages is verified, and all that they depend on is among them or shipped.
func (all parts) obstacle(stages []int) error {
	for _, n := range stages {
		p, known := all.find(n)
		if !known {
			return publish.Stopf(route.Handoff, "The task has no stage %d.", n)
		}
		if p.Held != nil && !p.Landed {
			return *p.Held
		}
		for _, d := range p.DependsOn {
			if needed, _ := all.find(d); !needed.Shipped && !needed.Landed && !needed.Elsewhere && !slices.Contains(stages, d) {
				return publish.Stopf(route.Handoff, "Stage %d builds on stage %d, which is not shipped. Pick that one too.", n, d)
			}
		}
	}
	return nil
}

// stack returns the stages that a stack has when nobody picks: those just verified, and any other that is ready and waits.
// One that has landed, or is in a pull request with others, needs none of its own.
func (all parts) stack(verified []int) (stages []int) {
	for _, p := range all {
		with := append(slices.Clip(stages), p.Stage)
		inGroup := p.Shipped && len(p.Pushed.Stages) > 1
		if !p.Landed && !inGroup && (slices.Contains(verified, p.Stage) || (!p.Shipped && all.obstacle(with) == nil)) {
			stages = with
		}
	}
	return stages
}

// findParts looks at every stage of the plan, and at those that an earlier plan finished.
func (h handoff) findParts(ctx context.Context) (parts, error) {
	repo, done, pushed := worktree.Project(h.Store), ledger.Done(h.History), ledger.Pushed(h.History)
	_, trunk, err := worktree.Trunk(ctx, h.Store, h.History, "")
	if err != nil {
		return nil, err
	}
	var all parts
	gates := map[run.Ref]error{}
	for _, n := range slices.Sorted(slices.Values(slices.Concat(h.Unbuilt, slices.Collect(maps.Keys(done))))) {
		stage := stageOf(h.History, n)
		record, built := done[n]
		p := part{Stage: n, Title: stage.Title, DependsOn: stage.DependsOn, Pushed: pushed[n], Shipped: built && !slices.Contains(h.Unshipped, n)}
		var err error
		switch p.Elsewhere = ledger.ProjectOf(h.History, n) != h.Store.Project(); {
		case p.Elsewhere:
			err = publish.Stopf(route.Handoff, "Stage %d lives in another project, so it needs a handoff of its own.", n)
		case !built:
			err = publish.Stopf(route.Implementation, "Stage %d is not finished.", n)
		default:
			err = h.place(ctx, &p, record, trunk, gates)
		}
		if stop, held := errors.AsType[publish.Stop](err); held {
			p.Held = &stop
		} else if err != nil {
			return nil, err
		}
		if built && !p.Elsewhere {
			heads, err := worktree.Heads(ctx, repo, trunk, []ledger.Record{record})
			if err != nil {
				return nil, err
			}
			p.Landed = heads[0] == trunk
		}
		all = append(all, p)
	}
	ordered, stuck := list.InDependencyOrder(all, func(p, other part) bool { return slices.Contains(p.DependsOn, other.Stage) })
	return append(ordered, stuck...), nil
}

// place finds the verified work of a finished stage. Gates holds what each verification has come to so far.
func (h handoff) place(ctx context.Context, p *part, record ledger.Record, trunk string, gates map[run.Ref]error) error {
	repo := worktree.Project(h.Store)
	verified, found := verdictOn(h.History, p.Stage)
	if !found {
		return publish.Stopf(route.FinalVerification, "Stage %d has no verdict to hand off on.", p.Stage)
	}
	v, _ := ledger.VerificationOf(verified)
	if _, looked := gates[verified.Ref]; !looked {
		err := passGate(ctx, h.Store, h.History, verified, publish.Target{}, h.Config.Worktree.Copy)
		if err == nil {
			err = h.separable(ctx, v.Subject, trunk)
		}
		gates[verified.Ref] = err
	}
	if err := gates[verified.Ref]; err != nil {
		return err
	}
	p.Branch, p.Base, p.Commit = v.Branch, v.Base, v.Commit
	if len(v.Stages) > 1 {
		if p.Branch, p.Commit = record.Branch, verifiedTip(ctx, repo, v.Subject, record); p.Commit == "" {
			return publish.Stopf(route.FinalVerification, "Stage %d has no verified branch of its own. Verify it alone, with --stage %[1]d.", p.Stage)
		}
		if own, err := assess.Begins(ctx, repo, v.Trunk, p.Branch, record.Base, p.Commit); err == nil {
			p.Base = own
		}
	}
	// The gate has passed, so a branch that has moved has only been put on a newer base.
	base, tip, err := assess.Present(ctx, repo, v.Trunk, p.Branch, p.Base, p.Commit)
	if err != nil {
		return err
	}
	if tip != p.Commit {
		p.VerifiedAt, p.Base, p.Commit = p.Commit, base, tip
	}
	return p.findAdded(ctx, repo, record)
}

// verifiedTip returns where a stage's branch was when s was verified, or "" if it was gone.
func verifiedTip(ctx context.Context, repo git.Repo, s ledger.Subject, stage ledger.Record) string {
	for branch, tip := range s.Tips {
		if repo.CurrentName(ctx, branch) == repo.CurrentName(ctx, stage.Branch) {
			return tip
		}
	}
	return ""
}

func (p *part) findAdded(ctx context.Context, repo git.Repo, record ledger.Record) error {
	if p.Commit == record.Head {
		return nil
	}
	commits, err := repo.Log(ctx, p.Base, p.Commit)
	p.Added = list.Map(commits, func(c git.Commit) string { return c.ID })
	return err
}

func hasTip(v ledger.Verification, commit string) bool {
	return slices.Contains(slices.Collect(maps.Values(v.Tips)), commit)
}

// separable returns a [publish.Stop] if stages that were verified together do not add up to what was verified once they ship apart.
func (h handoff) separable(ctx context.Context, s ledger.Subject, trunk string) error {
	if len(s.Stages) < 2 {
		return nil
	}
	repo, done := worktree.Project(h.Store), ledger.Done(h.History)
	records := list.Map(s.Stages, func(n int) ledger.Record { return done[n] })
	heads, err := worktree.Heads(ctx, repo, trunk, records)
	if err != nil {
		return err
	}
	verified := list.Map(records, func(r ledger.Record) string { return cmp.Or(verifiedTip(ctx, repo, s, r), s.Base) })
	if extra, err := beyond(ctx, repo, s.Commit, slices.Concat(heads, verified, []string{trunk, s.Base})); err != nil {
		return err
	} else if extra != "" && !addUp(ctx, repo, s, verified) {
		return publish.Stopf(route.Handoff, "Commit %s was verified on %s and is on no stage's branch, so the stages can only ship together.", ledger.Short(extra), s.Branch)
	}
	for i, a := range heads {
		for _, b := range heads[:i] {
			if files, err := repo.Conflicts(ctx, a, b); err != nil {
				return err
			} else if len(files) > 0 {
				return publish.Stopf(route.Handoff, "The stages conflict in %s, which is settled only on %s, so they can only ship together.", files[0], s.Branch)
			}
		}
	}
	return nil
}

// addUp reports whether tips, merged, have the files of what was verified. That may also hold their commits from before a rebase.
func addUp(ctx context.Context, repo git.Repo, s ledger.Subject, tips []string) bool {
	merged := s.Base
	for _, tip := range tips {
		if merged, _, _ = repo.TrialMerge(ctx, merged, tip); merged == "" {
			return false
		}
	}
	differing, err := repo.DiffNames(ctx, merged, s.Commit)
	return err == nil && len(differing) == 0
}

// beyond returns a commit of tip that is no merge and that none of heads has, or "".
func beyond(ctx context.Context, repo git.Repo, tip string, heads []string) (string, error) {
	var left []git.Commit
	for i, head := range heads {
		lacked, err := repo.Log(ctx, head, tip)
		if err != nil {
			return "", fmt.Errorf("compare %s with its stages: %w", ledger.Short(tip), err)
		}
		left = slices.DeleteFunc(lacked, func(c git.Commit) bool {
			return c.Merge || (i > 0 && !slices.ContainsFunc(left, func(other git.Commit) bool { return other.ID == c.ID }))
		})
		if len(left) == 0 {
			return "", nil
		}
	}
	return left[0].ID, nil
}
