package review

import (
	"context"
	"encoding/json"
	"slices"

	"okstra/internal/git"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/phases/internal/subject"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

// mostSearched bounds the other tasks whose journals are read for a review, the latest first.
const mostSearched = 20

// Same returns the run that has reviewed a subject's files already, under whatever name, or on an older base.
// It is zero if none has. That run may have seen the files of besides too.
func Same(ctx context.Context, l *lead.Lead, s subject.Subject, besides []string) (run.Ref, error) {
	repo := worktree.Project(l.Store)
	files, err := repo.DiffNames(ctx, s.Base, s.Head)
	if err != nil {
		return run.Ref{}, err
	}
	others := list.Where(l.Store.Tasks(), func(t store.Task) bool {
		return t.Key != l.State().Task && slices.ContainsFunc(t.Runs, func(r run.Summary) bool { return subject.Reviews(r.Type) || r.Type == route.Fix })
	})
	for _, task := range slices.Insert(others[:min(len(others), mostSearched)], 0, store.Task{Key: l.State().Task}) {
		history, _ := l.Store.History(task.Key) // one that cannot be read spares nothing
		for _, earlier := range slices.Backward(history) {
			was, base := Of(earlier)
			if was == nil || earlier.Ref == l.State().Ref || !slices.ContainsFunc(was.Evidence.Asked.Files, func(file string) bool { return slices.Contains(files, file) }) {
				continue
			}
			// A journal that came with the repository is anyone's word.
			if covers(ctx, repo, *was, base, s, besides) && !git.Tracks(ctx, l.Store.Root(), l.Store.Rel(l.Store.TaskDir(task.Key))+"/runs") {
				if was.CanKeep(earlier) != nil {
					return run.Ref{}, nil
				}
				return earlier.Ref, nil
			}
		}
	}
	return run.Ref{}, ctx.Err()
}

func covers(ctx context.Context, repo git.Repo, was assess.Again, base string, s subject.Subject, besides []string) bool {
	if beneath, _ := repo.IsAncestor(ctx, base, s.Base); !beneath || len(was.Unseen) > 0 {
		return false
	}
	differing, collected := repo.DiffNames(ctx, was.Head, s.Head)
	if collected == nil && !slices.ContainsFunc(differing, func(file string) bool { return !slices.Contains(besides, file) }) {
		return len(differing) == 0 || len(was.Holding)+len(was.Undecided) == 0 // a finding may be on what is left out
	}
	return assess.OnlyRebased(ctx, repo, base, was.Head, s.Base, s.Head)
}

// Of returns the review that s made or kept of a whole change, and where that begins. It is nil if s has none.
func Of(s run.State) (_ *assess.Again, base string) {
	if fix, passed := ledger.Fixed(s); passed && s.Type == route.Fix {
		var body struct{ Picked string }
		c, _ := s.SoFar()
		_ = json.Unmarshal(c.Body, &body) // it has just been read
		if a, err := assess.Of(s, body.Picked); err == nil {
			return &assess.Again{Run: s, Assessment: a, Head: fix.Commit, Said: assess.Said{Title: fix.Title, Summary: fix.Summary}}, fix.Base
		}
	}
	for _, r := range reviews(run.History{s}) {
		return &assess.Again{Run: s, Assessment: r.Assessment, Head: r.subject.Head, Said: Said(s, r.Assessment)}, r.subject.Base
	}
	return nil, ""
}
