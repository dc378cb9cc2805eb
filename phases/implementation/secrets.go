package implementation

import (
	"context"
	"slices"

	"okstra/internal/git"
	"okstra/internal/secret"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
)

// dropPastSecrets makes a stage's commits one if a secret is only in their history, which no executor may rewrite.
// It leaves alone a history that has a merge, or that a remote has any of. It returns the stage's head.
func (a attempt) dropPastSecrets(ctx context.Context, tree git.Repo, base, head string, notWork []string) (string, error) {
	hits, err := a.Secrets().InCommits(ctx, a.project, head, base)
	if err != nil || !slices.ContainsFunc(hits, secret.Hit.Past) {
		return head, err
	}
	log, err := a.project.Log(ctx, base, head)
	if err != nil {
		return head, err
	}
	unpublished, err := a.project.Unpublished(ctx, head)
	if err != nil || slices.ContainsFunc(log, func(c git.Commit) bool { return c.Merge || !slices.Contains(unpublished, c) }) {
		return head, err
	}
	if err := a.Notice("The commits of %s up to %s were made one, since a secret was left in their history.", a.claim.Branch, ledger.Short(head)); err != nil {
		return head, err
	}
	if err := tree.Uncommit(ctx, base); err != nil {
		return head, err
	}
	return worktree.Commit(ctx, a.Lead, a.claim.Place, base, log[0].Subject+"\n\n"+log[0].Body, notWork)
}
