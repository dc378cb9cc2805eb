package assess

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"okstra/internal/config"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/panics"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/prompts"
)

// A Playground is the code that a reviewer may run tests on: a commit, and by name any others that are a `git switch` away.
// One tree serves for them all, since a PATH and a venv belong to one tree.
type Playground struct {
	Commit   string
	Branches map[string]string
}

// testers returns the reviewers that get a tree of their own. It has those who are out, since the operator may bring one back.
func testers(l *lead.Lead) []run.Worker {
	return list.Where(l.State().Workers, func(w run.Worker) bool { return w.Role == run.RoleAnalyser && l.MayTest(w) })
}

// treeName does not name the worker, as nothing that a reviewer sees does.
func treeName(l *lead.Lead, w run.Worker) string { return fmt.Sprintf("reviewer-%d", seatOf(l, w)+1) }

func seatOf(l *lead.Lead, w run.Worker) int {
	return slices.IndexFunc(l.State().Workers, func(other run.Worker) bool { return other.ID == w.ID })
}

// open makes the testers' trees, or finds them as they were left.
func (p Playground) open(ctx context.Context, l *lead.Lead, key string) (map[string]*lead.WritableTree, error) {
	workers := testers(l)
	made := make([]*lead.WritableTree, len(workers))
	var making errgroup.Group
	for i, w := range workers {
		making.Go(func() error {
			return panics.Call(func() (err error) {
				made[i], err = p.openOne(ctx, l, key, w)
				return err
			})
		})
	}
	err := making.Wait()
	trees := map[string]*lead.WritableTree{}
	for i, w := range workers {
		trees[w.ID] = made[i]
	}
	return trees, err
}

func (p Playground) openOne(ctx context.Context, l *lead.Lead, key string, w run.Worker) (*lead.WritableTree, error) {
	attempts, kept := len(l.State().Attempts(key, w.ID)), disk.Exists(worktree.CheckoutDir(l, treeName(l, w)))
	tree, err := worktree.Checkout(ctx, l, treeName(l, w), p.Commit)
	if err != nil {
		return nil, err
	}
	// From its first dispatch on the tree is the reviewer's, and nothing of okstra's runs there.
	if attempts == 0 || !kept {
		var branches []string
		for name, commit := range p.Branches {
			branches = append(branches, "update refs/heads/"+name+" "+commit)
		}
		if err := tree.UpdateRefs(ctx, "okstra: for a reviewer", branches...); err != nil {
			return nil, err
		}
		if err := l.Runner.TrySetUp(ctx, fmt.Sprintf("setup-%s-%s-%d", key, w.ID, attempts), tree.Dir, l.Config.Worktree); err != nil {
			return nil, err
		}
	}
	return worktree.Writable(ctx, l, tree)
}

func discardTrees(ctx context.Context, l *lead.Lead) (err error) {
	for _, w := range testers(l) {
		err = errors.Join(err, worktree.DiscardCheckout(ctx, l, treeName(l, w)))
	}
	return err
}

// attachment tells a tester what it has.
func (p Playground) attachment(cfg config.Config) prompts.Attachment {
	lines := []string{"The current directory is a throw-away copy that is yours alone, and ready to build. Write tests there, and run a `check` " +
		"before you give it. Nothing that you leave is kept, so a check needs all its files, and no citation may be of your own edits."}
	if len(p.Branches) > 0 {
		lines = append(lines, fmt.Sprintf("It has these branches: %s. `git switch NAME` gives you that code, and keeps your new files.",
			strings.Join(slices.Sorted(maps.Keys(p.Branches)), ", ")))
		if setup := cfg.Worktree.Setup; setup != "" {
			lines = append(lines, "If a candidate changes what the set-up installs or builds, run that again: `"+setup+"`")
		}
	}
	return prompts.Attachment{Title: "Running tests", Text: strings.Join(lines, "\n")}
}
