package worktree

import (
	"context"
	"errors"

	"okstra/internal/git"
	"okstra/internal/store"
)

// Release has a task's worktree let go of branch, so that take can check it out elsewhere. If take fails, the worktree gets it back.
func Release(ctx context.Context, st *store.Store, task, branch string, take func() error) error {
	for _, place := range Places(st, task) {
		holder := git.Repo{Dir: place.Dir}
		if held, _ := holder.Branch(ctx); held != branch {
			continue
		}
		if err := holder.Detach(ctx); err != nil {
			return err
		}
		if err := take(); err != nil {
			return errors.Join(err, holder.Switch(ctx, branch))
		}
		return nil
	}
	return take()
}
