package review

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"okstra/internal/code/diff"
	"okstra/internal/git"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/subject"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// reviews yields the task's reviews that came to a verdict, the latest first.
func reviews(h run.History) iter.Seq2[run.State, result] {
	return func(yield func(run.State, result) bool) {
		for _, s := range slices.Backward(h) {
			if _, concluded := s.SoFar(); !subject.Reviews(s.Type) || !concluded || len(s.Violations) > 0 {
				continue
			}
			if r, err := judge(s); err == nil && r.Reviewed() && !yield(s, r) {
				return
			}
		}
	}
}

// recall reads the last review that workers made, with the waivers that its rechecks have had.
func recall(ctx context.Context, l *lead.Lead, now subject.Subject) assess.Earlier {
	var later []schemas.Waiver
	carried := map[string]*schemas.Waiver{}
	for s, r := range reviews(l.History) {
		if s.Outcome == nil {
			continue
		}
		if r.Kept != nil && r.Kept.Of.Task == s.Task && subject.Reviews(r.Kept.Of.Type) {
			later = append(later, s.Waivers...)
			for _, fate := range r.Fates {
				carried[fate.ID] = cmp.Or(carried[fate.ID], fate.Waiver)
			}
			continue
		}
		r.upheld = run.State{Waivers: later}.WithWaivers(r.upheld)
		earlier := assess.Earlier{Run: s.Seq, Findings: r.standing(s)}
		for i, f := range earlier.Findings {
			earlier.Findings[i].Waiver = cmp.Or(f.Waiver, carried[f.ID])
		}
		follow(ctx, worktree.Project(l.Store), &earlier, r.subject.Head, now.Head)
		return earlier
	}
	return assess.Earlier{}
}

// follow takes what the findings cite from one commit to another. Code that has only moved is untouched.
func follow(ctx context.Context, repo git.Repo, earlier *assess.Earlier, from, to string) {
	changed, unknown := repo.DiffNames(ctx, from, to)
	var files []diff.File
	if unknown == nil && changed != nil {
		var unified string
		unified, unknown = repo.Diff(ctx, from, to)
		files = diff.Parse(unified)
	}
	// Once git has collected the earlier commit, only the reviewers can say what is mended.
	earlier.Changed = unknown != nil || slices.ContainsFunc(files, func(f diff.File) bool { return !f.OnlyRenamed() })
	for i := range earlier.Findings {
		f := &earlier.Findings[i]
		f.Evidence, f.Touched = slices.Clone(f.Evidence), false
		for j, c := range f.Evidence {
			now, moved := diff.Moved(files, diff.Place{Path: c.Path, Line: c.Line})
			f.Evidence[j].Path, f.Evidence[j].Line = now.Path, now.Line
			f.Touched = f.Touched || unknown == nil && !moved && slices.Contains(changed, c.Path)
		}
	}
}

// standing returns what a review leaves for the next: what it upheld or had no need to vote on, and what it took over unmended.
func (r result) standing(s run.State) (all []assess.EarlierFinding) {
	for _, f := range slices.Concat(r.upheld, list.Where(r.Findings, s.Unvoted)) {
		all = append(all, assess.EarlierFinding{
			ID: fmt.Sprintf("%d/%s", s.Seq, f.ID), Title: f.Title, Detail: f.Detail, Severity: f.Severity, Evidence: f.Citations(),
			Blocks: f.MayBlock() && !s.Unvoted(f), Waiver: f.Waiver, Posted: r.wasPosted(f) || (r.posted != "" && f.Waiver == nil),
		})
	}
	for _, fate := range r.Fates {
		if fate.State == assess.Unraised {
			all = append(all, fate.EarlierFinding)
		}
	}
	return all
}

// shown returns the earlier findings as a reviewer gets them, with nothing of what became of them.
func shown(e assess.Earlier) (all []assess.EarlierFinding) {
	for _, f := range e.Findings {
		all = append(all, assess.EarlierFinding{ID: f.ID, Title: f.Title, Detail: f.Detail, Severity: f.Severity, Evidence: f.Evidence})
	}
	return all
}

// Last returns the review that a recheck keeps.
func Last(h run.History, task string) (*assess.Again, error) {
	for s, r := range reviews(h) {
		return &assess.Again{Run: s, Assessment: r.Assessment, Head: r.subject.Head, Said: Said(s, r.Assessment)}, r.CanKeep(s)
	}
	return nil, run.Refuse(schemas.Blocked, "task %s has no review that could be checked again; make one with `okstra review`", task)
}

// lastAgain is [Last] for a run that is a recheck, and nil for any other.
func lastAgain(l *lead.Lead) (*assess.Again, error) {
	if l.Option(run.RecheckOption) == "" {
		return nil, nil
	}
	return Last(l.History, l.State().Task)
}
