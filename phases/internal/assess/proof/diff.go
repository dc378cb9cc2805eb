package proof

import (
	"context"

	"okstra/internal/code/diff"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

// A prompt carries this much of a diff. Workers can open the files for the rest.
const longestDiff = 200 << 10

// A Diff is the whole of a change, and what reviewers are shown of it.
type Diff struct {
	Files        []string
	Whole, Shown string
	Omitted      []diff.Omission
}

// ReadDiff returns the diff of a change, with no secret in it.
func ReadDiff(ctx context.Context, l *lead.Lead, c Change) (d Diff, err error) {
	repo := worktree.Project(l.Store)
	if d.Files, err = repo.DiffNames(ctx, c.Base, c.Head); err != nil {
		return d, err
	}
	if d.Whole, err = repo.Diff(ctx, c.Base, c.Head); err != nil {
		return d, err
	}
	d.Whole = l.Redact(d.Whole)
	d.Shown, d.Omitted = diff.Cut(d.Whole, longestDiff, d.Files...)
	return d, nil
}

// ShownBytes is how much of a unified diff a prompt would hold.
func ShownBytes(whole string) int {
	shown, _ := diff.Cut(whole, longestDiff)
	return len(shown)
}
