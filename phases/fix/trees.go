package fix

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/internal/workspace"
	"okstra/phases/internal/commits"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

// placeOf returns where a candidate is written. Its name does not tell the author which letter the reviewers will see.
func (f *fixer) placeOf(id string) ledger.Place {
	s := f.State()
	named := func(name string) ledger.Place {
		return worktree.PlaceFor(f.Store, s.Task, fmt.Sprintf("candidate-%d-%s", s.Seq, name))
	}
	if stored := named(strings.ToLower(id)); disk.Exists(stored.Dir) { // a run of workflow 1 may have work there
		return stored
	}
	return named(text.Digest(s.String() + id)[:6])
}

// openTree makes a seat's worktree ready. What it goes on from is there uncommitted, so that the result is one commit.
func (f *fixer) openTree(ctx context.Context, s seat, g goal) (*lead.WritableTree, error) {
	tree, err := worktree.Open(ctx, f.Lead, s.place, g.Start)
	if err != nil {
		return nil, err
	}
	_, err = lead.Do(f.Lead, treeStep.For(s.id), func() (leftBySetup []string, err error) {
		var carried []string
		if from := s.startsFrom(g); from != "" {
			if carried, err = f.project.DiffNames(ctx, g.Start, from); err != nil {
				return nil, err
			}
			if err := tree.CheckoutPaths(ctx, from, carried); err != nil {
				return nil, err
			}
		}
		added, err := addTests(tree.Dir, f.owed(g, s.failed != nil))
		if err != nil {
			return nil, err
		}
		carried = append(carried, added...)
		if err := f.Runner.SetUp(ctx, "setup-"+s.id, tree.Dir, f.Config.Worktree); err != nil {
			return nil, err
		}
		dirty, err := tree.DirtyFiles(ctx, f.Config.Worktree.Copy)
		leftBySetup = slices.DeleteFunc(dirty, func(path string) bool { return slices.Contains(carried, path) })
		if err != nil || len(leftBySetup) == 0 && f.Config.Worktree.Setup == "" {
			return leftBySetup, err
		}
		return leftBySetup, workspace.NoteSetUp(ctx, tree.Dir, leftBySetup)
	})
	if err != nil {
		return nil, err
	}
	return worktree.Writable(ctx, f.Lead, tree)
}

// commit commits what belongs of a worker's files. The head is "" if the worker is no longer on its branch.
func (f *fixer) commit(ctx context.Context, s seat, w commits.Work) (commits.Made, error) {
	leftBySetup, err := treeStep.For(s.id).Result(f.State())
	if err != nil {
		return commits.Made{}, err
	}
	if w.NotWork = slices.Concat(f.Config.Worktree.Copy, leftBySetup); s.drafting {
		head, err := commits.Draft(ctx, f.Lead, w)
		return commits.Made{Head: head}, err
	}
	made, err := commits.Make(ctx, f.Lead, w, func() (string, error) { return worktree.Commit(ctx, f.Lead, s.place, w.Start, w.Message, w.NotWork) })
	if errors.Is(err, worktree.ErrLeftBranch) {
		return commits.Made{}, nil
	}
	return made, err
}

// discard removes a candidate's tree and branch. Its diff is on record.
func (f *fixer) discard(ctx context.Context, place ledger.Place) error {
	if _, err := os.Stat(place.Dir); err == nil {
		if err := worktree.Remove(ctx, f.Store, place); err != nil {
			return err
		}
	}
	if f.tip(ctx, place.Branch) == "" {
		return nil
	}
	return f.project.DeleteBranch(ctx, place.Branch)
}
