package fix

import (
	"context"
	"maps"
	"slices"
	"strings"

	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

// A repair of a pull request is a revision that its follower has started. This step has why its push needs the operator, or "".
var withheldStep = run.Step[string]{Key: "withheld"}

// Revised returns the branch that a revision of a task would go on with, or "" if it has none.
func Revised(ctx context.Context, st *store.Store, h run.History) string {
	work, _, ok := lastVerified(h)
	if !ok {
		return ""
	}
	return worktree.Project(st).CurrentName(ctx, work.Branch)
}

// Passed reports whether a run has put work that passed on a branch.
func Passed(s run.State) bool {
	_, passed := ledger.Fixed(s)
	return passed
}

// Pushed reports whether a run has pushed its work to a pull request.
func Pushed(s run.State) bool {
	end, err := endingStep.Result(s)
	return err == nil && end.PR != ""
}

// OpenPulls asks the forge for the open pull requests of a task's branches, the lowest of a stack first.
func OpenPulls(ctx context.Context, st *store.Store, h run.History) (pulls []run.Pull, _ error) {
	subject, _, verified := lastVerified(h)
	if !verified {
		return nil, nil
	}
	var branches []string
	pushed, work := ledger.Pushed(h), outgoing{Subject: subject, repo: worktree.Project(st)}
	for _, stage := range slices.Sorted(maps.Keys(pushed)) {
		branches = list.Add(branches, pushed[stage].Branch)
	}
	for _, branch := range list.Add(branches, Revised(ctx, st, h)) {
		pr, err := work.pullRequest(ctx, branch)
		if err != nil {
			return nil, err
		}
		if pr != nil && pr.Life == forge.Open {
			pulls = append(pulls, run.Pull{URL: pr.URL, Branch: branch})
		}
	}
	return pulls, nil
}

// unasked reports whether c is a repair that the operator's permit covers. For one that it does not, it says why, unless the question does.
func (f *fixer) unasked(ctx context.Context, c judged, p *publish.Publisher, o publish.Proposal) (allowed bool, why string, err error) {
	repair := f.State().Request.Repair
	if repair == nil || f.keeps > 1 { // the operator has had a word since
		return false, "", nil
	}
	if _, strangers, err := p.Swayed(ctx); err != nil || strangers != "" {
		return false, "", err
	}
	why, err = lead.Do(f.Lead, withheldStep, func() (string, error) {
		task, err := f.Store.Task(f.State().Task)
		switch {
		case err != nil:
			return "", err
		case o.Open == nil || o.Open.URL != repair.URL:
			return say.F("This repair was for %s, which is not found open.", repair.URL), nil
		case !task.Watch.Allows(repair.URL):
			return say.F("This repair was for %s, which is no longer followed.", repair.URL), nil
		case len(c.Waived) > 0:
			return say.F("This repair passes only with a waiver."), nil
		}
		return f.beyondRepair(ctx, c)
	})
	p.Unasked = err == nil && why == ""
	return p.Unasked, why, err
}

// beyondRepair says what pushing c would publish besides a repair of the code.
func (f *fixer) beyondRepair(ctx context.Context, c judged) (string, error) {
	beneath, err := f.project.Unpublished(ctx, c.Start)
	if own, found := list.Find(beneath, func(c git.Commit) bool { return !c.Merge }); found || err != nil {
		return say.F("Commit %s lies beneath this repair, and was never pushed.", ledger.Short(own.ID)), err
	}
	changed, err := f.project.DiffNames(ctx, c.Start, c.Head)
	if c.goal.Merge != nil {
		changed = list.Add(changed, c.goal.Merge.Files...)
	}
	if files := list.Where(changed, forge.ConfiguresCI); len(files) > 0 {
		return say.F("This repair changes CI's files: %s.", text.Head(strings.Join(files, ", "), 200)), err
	}
	return "", err
}
