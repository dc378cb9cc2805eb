package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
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
		return slices.DeleteFunc(dirty, func(path string) bool { return slices.Contains(carried, path) }), err
	})
	if err != nil {
		return nil, err
	}
	return worktree.Writable(ctx, f.Lead, tree)
}

// commit commits what a worker has left, and returns the head of its branch, or "" if it is no longer on that.
func (f *fixer) commit(ctx context.Context, s seat, start, message string) (string, error) {
	leftBySetup, err := treeStep.For(s.id).Result(f.State())
	if err != nil {
		return "", err
	}
	notWork := slices.Concat(f.Config.Worktree.Copy, leftBySetup)
	if s.drafting {
		return f.Workspace().Draft(ctx, f.Store.Here(s.place.Dir), f.Public(message), notWork)
	}
	head, err := worktree.Commit(ctx, f.Lead, s.place, start, message, notWork)
	if errors.Is(err, worktree.ErrLeftBranch) {
		return "", nil
	}
	return head, err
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

// tip returns where a branch is, or "" if there is none.
func (f *fixer) tip(ctx context.Context, branch string) string {
	commit, _ := f.project.Resolve(ctx, "refs/heads/"+branch)
	return commit
}

// kept says which candidate is the run's result.
type kept struct {
	Candidate string `json:"candidate"`
	// Branch is empty for a candidate that was put on none.
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit"`
	// Still is where Branch has stayed, if the operator's checkout is on it. It gets Commit only when they ship that.
	Still string `json:"still,omitempty"`
}

// keep makes c the run's result, and with onBranch puts it on the run's branch.
func (f *fixer) keep(ctx context.Context, c judged, onBranch bool) error {
	f.keeps++
	_, err := lead.Do(f.Lead, nth(keptStep, f.keeps), func() (k kept, err error) {
		k = kept{Candidate: c.ID, Commit: c.Head}
		if !onBranch || c.Head == c.Start {
			return k, nil
		}
		last := kept{Branch: f.origin.Branch, Commit: f.origin.Tip}
		if f.keeps > 1 {
			if last, err = nth(keptStep, f.keeps-1).Result(f.State()); err != nil {
				return k, err
			}
		}
		place := f.ownPlace(ctx, c.Head)
		if last.Branch != "" {
			place.Branch = f.project.CurrentName(ctx, last.Branch)
		}
		k.Branch = place.Branch
		from := cmp.Or(last.Still, last.Commit)
		if from == c.Head && f.keeps == 1 { // a recheck finds it there
			return k, nil
		}
		if current, _ := f.project.Branch(ctx); current == place.Branch && from != c.Head && f.tip(ctx, current) == from {
			if forward, _ := f.project.IsAncestor(ctx, from, c.Head); forward {
				k.Still = from
				return k, f.Workspace().Keep(ctx, f.Store.BranchPrefix(f.State().Task)+"fix", c.Head)
			}
		}
		return k, f.move(ctx, place, from, c.Head)
	})
	return err
}

// ownPlace returns a place for commit that holds no other run's work.
func (f *fixer) ownPlace(ctx context.Context, commit string) ledger.Place {
	place := worktree.PlaceFor(f.Store, f.State().Task, "fix")
	for n := 2; worktree.Taken(ctx, f.Store, place) && f.tip(ctx, place.Branch) != commit; n++ {
		place = worktree.PlaceFor(f.Store, f.State().Task, fmt.Sprintf("fix-%d", n))
	}
	return place
}

// move takes the branch of place from one commit to another, and its worktree with it. It drops nothing of the operator's.
func (f *fixer) move(ctx context.Context, place ledger.Place, from, to string) error {
	if err := worktree.Follow(ctx, f.Store, f.State().Task); err != nil {
		return err
	}
	if tip := f.tip(ctx, place.Branch); tip != "" && tip != to {
		if tip != from {
			return run.Refuse(schemas.Blocked, "Branch %s has commits that this run did not make, so it was left as it is. The candidate is commit %s.", place.Branch, to)
		}
		if current, _ := f.project.Branch(ctx); current == place.Branch {
			return run.Refuse(schemas.Blocked, "Your checkout is on %s, so that was left as it is. The candidate is commit %s.", place.Branch, to)
		}
		for _, held := range worktree.Places(f.Store, f.State().Task) {
			tree := git.Repo{Dir: held.Dir}
			if branch, _ := tree.Branch(ctx); branch == "" || f.project.CurrentName(ctx, branch) != place.Branch {
				continue
			}
			if dirty, err := tree.DirtyFiles(ctx, worktree.NotWork(f.History, f.Config.Worktree.Copy)); err != nil {
				return err
			} else if len(dirty) > 0 {
				return run.Refuse(schemas.Blocked, "%s has uncommitted work (%s), so it was left as it is. The candidate is commit %s.", held.Dir, strings.Join(dirty, ", "), to)
			}
			if err := worktree.Remove(ctx, f.Store, held); err != nil {
				return err
			}
			place.Dir = held.Dir
		}
		if err := f.project.MoveBranch(ctx, place.Branch, to); err != nil {
			return err
		}
	}
	_, err := worktree.Open(ctx, f.Lead, place, to)
	return err
}
