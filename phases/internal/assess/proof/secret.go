package proof

import (
	"context"
	"slices"

	"okstra/internal/git"
	"okstra/internal/secret"
)

// secrets returns those that the change adds. One that is only in its history counts while no remote has that.
func (r prover) secrets(ctx context.Context) ([]secret.Hit, error) {
	hits, err := r.Secrets().InCommits(ctx, r.repo, r.Head, r.Base)
	if err != nil || !slices.ContainsFunc(hits, secret.Hit.Past) {
		return hits, err
	}
	unpublished, err := r.repo.Unpublished(ctx, r.Head)
	return slices.DeleteFunc(hits, func(h secret.Hit) bool {
		return h.Past() && !slices.ContainsFunc(unpublished, func(c git.Commit) bool { return c.ID == h.Commit })
	}), err
}
