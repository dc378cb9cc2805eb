package handoff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"okstra/phases/lead"

	"okstra/internal/git"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
)

// A collector is several stages merged, to ship as one pull request. Its branch is made only once the operator has agreed.
type collector struct {
	Branch string `json:"branch"`
	Base   string `json:"base"`
	Commit string `json:"commit"`
}

// collect merges stages, and runs their checks and the config's on the result, which no verification has seen.
func (h handoff) collect(ctx context.Context, own parts) (w publish.Work, err error) {
	c, err := lead.Do(h.Lead, collectorStep, func() (collector, error) { return h.merge(ctx, own) })
	if err != nil {
		return w, err
	}
	ran, err := lead.Do(h.Lead, mergeChecksStep, func() (gate.Checks, error) {
		change := proof.Change{Name: "collector", Base: c.Base, Head: c.Commit}
		for _, p := range own {
			change.Checks = append(change.Checks, proof.OfStage(stageOf(h.History, p.Stage))...)
		}
		return proof.RunAtHead(ctx, h.Lead, change)
	})
	if err != nil {
		return w, err
	}
	name := ledger.Name(own.numbers()...)
	// A command that fails on the base too says nothing of the merge, and the pull request says that it failed.
	if i := slices.IndexFunc(ran, func(c gate.Check) bool { return c.Result != gate.Passed && !c.Advisory && !c.FailsOnBase }); i >= 0 {
		return w, publish.Stopf(route.FinalVerification, "On the merge of %s, %s. Nothing was pushed. Verify all stages together to have it mended.", name, ran[i])
	}
	w = h.partsWork(own)
	w.Branch, w.Base, w.Commit, w.Create = c.Branch, c.Base, c.Commit, true
	w.Story.Title = fmt.Sprintf("S%s: %s", name[1:], h.State().Title)
	standing := standingOf(name, c.Commit, ran)
	w.Story.Verdict, w.Story.Checks = w.Story.Verdict+"\n\n"+standing, publish.CheckLines(ran)
	return w, h.Notice("%s", standing)
}

// standingOf says what was shown of a merge.
func standingOf(stages, commit string, ran gate.Checks) string {
	if len(ran.With(gate.Passed)) == 0 {
		return fmt.Sprintf("The merge of %s, at %s, is unchecked: no command passed on it, and no worker reviewed it.", stages, ledger.Short(commit))
	}
	return fmt.Sprintf("okstra ran the checks on the merge of %s, at %s. No worker reviewed that merge.", stages, ledger.Short(commit))
}

// merge goes on from an earlier collector of the same stages, so that pushing it again needs no force.
func (h handoff) merge(ctx context.Context, own parts) (c collector, err error) {
	repo := worktree.Project(h.Store)
	c = collector{Branch: worktree.PlaceFor(h.Store, h.State().Task, partName(own.numbers())).Branch, Base: own[0].Base, Commit: own[0].Commit}
	current := repo.CurrentName(ctx, c.Branch)
	if tip, err := repo.Resolve(ctx, "refs/heads/"+current); err == nil {
		c.Commit = tip
	}
	var heads []string
	for _, p := range own {
		heads = append(heads, p.Commit)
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
	extra, err := beyond(ctx, repo, c.Commit, heads)
	if extra != "" {
		err = publish.Stopf(route.Handoff, "Branch %s has commit %s, which is on no stage's branch and was not verified. Move it to its stage, or delete the branch.", current, ledger.Short(extra))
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
