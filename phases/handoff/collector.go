package handoff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A collector is several stages merged, to ship as one pull request. Its branch is made only once the operator has agreed.
type collector struct {
	Branch string `json:"branch"`
	Base   string `json:"base"`
	Commit string `json:"commit"`
	Stages []int  `json:"stages,omitempty"`
}

// collectorName is that of the merge's assessment.
const collectorName = "collector"

// assessMerge merges stages, and runs their checks and the config's on the result, which no verification has seen.
func (h handoff) assessMerge(ctx context.Context, merge func() (collector, error)) (c collector, a assess.Assessment, err error) {
	if c, err = lead.Do(h.Lead, collectorStep, merge); err != nil {
		return c, a, err
	}
	change := proof.Change{Name: collectorName, Base: c.Base, Head: c.Commit, Checks: h.checksOf(c.Stages), PassedAt: map[int]string{}}
	for _, stage := range c.Stages {
		change.PassedAt[stage] = ledger.Done(h.History)[stage].Head
	}
	a, err = assess.Run(ctx, h.Lead, assess.Policy{Policy: proof.Policy{Bar: gate.Merged}}, assess.Change{Change: change})
	return c, a, err
}

// collect returns the merge of stages as work to publish, if it passes.
func (h handoff) collect(ctx context.Context, own parts) (w publish.Work, err error) {
	c, a, err := h.assessMerge(ctx, func() (collector, error) { return h.mergeVerified(ctx, own) })
	if err != nil {
		return w, err
	}
	name, ran := ledger.Name(own.numbers()...), a.Evidence.Checks
	if a.Verdict != gate.Pass {
		return w, stopOn(name, a)
	}
	w = h.partsWork(own)
	w.Branch, w.Base, w.Commit, w.Create = c.Branch, c.Base, c.Commit, true
	w.Story.Title = fmt.Sprintf("S%s: %s", name[1:], h.State().Title)
	standing := standingOf(name, c.Commit, ran)
	w.Story.Verdict, w.Story.Checks = w.Story.Verdict+"\n\n"+standing, publish.CheckLines(ran)
	return w, h.Notice("%s", standing)
}

func stopOn(stages string, a assess.Assessment) error {
	return publish.Stopf(route.FinalVerification, "On the merge of %s, %s. Nothing was pushed. Verify all stages together to have it mended.", stages, a.Failures[0])
}

// lastMerge returns the task's latest handoff that merged stages.
func lastMerge(h run.History, task string) (run.State, collector, error) {
	for _, s := range slices.Backward(h) {
		if c, err := collectorStep.Result(s); err == nil && s.Type == route.Handoff && len(c.Stages) > 0 {
			return s, c, nil
		}
	}
	return run.State{}, collector{}, run.Refuse(schemas.Blocked, "no handoff of task %s has merged stages, so there is no merge to check again: okstra recheck %[1]s", task)
}

func admitRecheck(ctx context.Context, a *lead.Admission) error {
	merged, c, err := lastMerge(a.History, a.Request.Task)
	if err != nil {
		return err
	}
	st, err := a.Enter(ctx, merged.Project)
	if err != nil {
		return err
	}
	trunk, _, err := worktree.Trunk(ctx, st, a.History, "")
	if err != nil {
		return err
	}
	done := ledger.Done(a.History)
	return publish.UnlessMerged(ctx, st, merged.Task, trunk, list.Map(c.Stages, func(n int) ledger.Record { return done[n] })...)
}

// recheck merges the stages of the last merge as their branches are now, and publishes nothing.
func (h handoff) recheck(ctx context.Context) (e ending, err error) {
	c, a, err := h.assessMerge(ctx, func() (collector, error) {
		_, was, err := lastMerge(h.History, h.State().Task)
		if err == nil {
			err = worktree.Follow(ctx, h.Store, h.State().Task)
		}
		if err != nil {
			return was, err
		}
		var own parts
		for _, stage := range was.Stages {
			record, finished := ledger.Done(h.History)[stage]
			if !finished {
				return was, publish.Stopf(route.Implementation, "Stage %d is not finished.", stage)
			}
			own = append(own, part{Stage: stage, Base: record.Base, Commit: worktree.Tip(ctx, worktree.Project(h.Store), record)})
		}
		return h.merge(ctx, own)
	})
	if err != nil {
		return e, err
	}
	name := ledger.Name(c.Stages...)
	if a.Verdict != gate.Pass {
		return e, stopOn(name, a)
	}
	e.Commit, e.Summary, e.Next = c.Commit, standingOf(name, c.Commit, a.Evidence.Checks), lead.Ready(route.Handoff, "The merge passes its checks. Nothing was pushed.")
	return e, nil
}

// standingOf says what was shown of a merge.
func standingOf(stages, commit string, ran gate.Checks) string {
	if len(ran.With(gate.Passed)) == 0 {
		return say.F("The merge of %s, at %s, is unchecked: no command passed on it, and no worker reviewed it.", stages, ledger.Short(commit))
	}
	return say.F("okstra ran the checks on the merge of %s, at %s. No worker reviewed that merge.", stages, ledger.Short(commit))
}

// merge goes on from an earlier collector of the same stages, so that pushing it again needs no force.
func (h handoff) merge(ctx context.Context, own parts) (c collector, err error) {
	repo := worktree.Project(h.Store)
	c = collector{Branch: worktree.PlaceFor(h.Store, h.State().Task, partName(own.numbers())).Branch, Base: own[0].Base, Commit: own[0].Commit, Stages: own.numbers()}
	if tip, err := repo.Resolve(ctx, "refs/heads/"+repo.CurrentName(ctx, c.Branch)); err == nil {
		c.Commit = tip
	}
	for _, p := range own {
		c.Commit, err = repo.MergeCommit(ctx, c.Commit, p.Commit, "chore: merge "+ledger.Name(p.Stage))
		if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
			return c, publish.Stopf(route.FinalVerification, "Merging stage %d into the others conflicts in %s. Nothing was changed. Verify all stages together to settle it.",
				p.Stage, strings.Join(conflict.Files, ", "))
		} else if err != nil {
			return c, err
		}
		if c.Base, err = repo.MergeBase(ctx, c.Base, p.Base); err != nil {
			return c, err
		}
	}
	trunk, _, err := worktree.Trunk(ctx, h.Store, h.History, "")
	if begins, lost := assess.Begins(ctx, repo, trunk, c.Branch, c.Base, c.Commit); lost == nil {
		c.Base = begins
	}
	return c, err
}

// mergeVerified is [handoff.merge] for shipping, which takes no commit but the stages' own.
func (h handoff) mergeVerified(ctx context.Context, own parts) (collector, error) {
	c, err := h.merge(ctx, own)
	if err != nil {
		return c, err
	}
	heads := list.Map(own, func(p part) string { return p.Commit })
	repo := worktree.Project(h.Store)
	extra, err := beyond(ctx, repo, c.Commit, heads)
	if extra != "" {
		err = publish.Stopf(route.Handoff, "Branch %s has commit %s, which is on no stage's branch and was not verified. Move it to its stage, or delete the branch.", repo.CurrentName(ctx, c.Branch), ledger.Short(extra))
	}
	return c, err
}

// merges lists the merge commits of base..commit.
func (h handoff) merges(ctx context.Context, base, commit string) (merges []ledger.Commit, err error) {
	commits, err := worktree.Project(h.Store).Log(ctx, base, commit)
	for _, c := range commits {
		if c.Merge {
			merges = append(merges, ledger.Commit{ID: c.ID, Subject: h.Redact(c.Subject)})
		}
	}
	return merges, err
}
