package commits

import (
	"context"
	"maps"
	"slices"

	"okstra/internal/git"
	"okstra/internal/list"
	"okstra/phases/internal/assess/proof"
)

// Strays returns those of the operator's untracked files that nothing in base..head accounts for, nor their words.
func Strays(ctx context.Context, repo git.Repo, base, head, words string, untracked []string) (_ []string, err error) {
	if len(untracked) == 0 {
		return nil, nil
	}
	f := facts{Work: Work{Asked: words}}
	if f.changed, err = proof.ChangedFiles(ctx, repo, base, head); err != nil {
		return nil, err
	}
	before, err := repo.Listing(ctx, base)
	f.before = slices.Collect(maps.Keys(before))
	return list.Where(f.suspects().paths(), func(name string) bool { return slices.Contains(untracked, name) }), err
}
