package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
	"okstra/internal/workspace"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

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
	// Still is where Branch has stayed, if that is the operator's to move. It gets Commit only when they ship that, and till then Aside has it.
	Still string `json:"still,omitempty"`
	Aside string `json:"aside,omitempty"`
}

// keep makes c the run's result, and with onBranch puts it on the run's branch, or else beside it.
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
		if moved, err := f.move(ctx, place, from, c.Head); moved || err != nil {
			return k, err
		}
		k.Still = from
		k.Aside, err = worktree.PutAside(ctx, f.Store, f.State().Task, c.Head, last.Commit)
		return k, err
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

// move takes the branch of place from one commit to another, unless someone has added to it or the operator has it checked out.
// Its worktree follows if that overwrites nothing.
func (f *fixer) move(ctx context.Context, place ledger.Place, from, to string) (moved bool, _ error) {
	task := f.State().Task
	if err := worktree.Follow(ctx, f.Store, task); err != nil {
		return false, err
	}
	tip, holder := f.tip(ctx, place.Branch), f.project.HolderOf(ctx, place.Branch)
	switch {
	case holder != "" && !disk.Within(disk.Resolved(holder), disk.Resolved(f.Store.WorktreesDir(task))):
		return tip == to, nil
	case tip != "" && tip != to && tip != from:
		return false, nil
	case holder != "": // a linked worktree, which an earlier okstra made
		return git.Repo{Dir: holder}.SwitchTo(ctx, place.Branch, to) == nil, ctx.Err()
	case tip != "" && tip != to:
		if err := f.project.MoveBranch(ctx, place.Branch, to); err != nil {
			return false, err
		}
	}
	worktree.DropAside(ctx, f.Store, task, to)
	for _, held := range worktree.Places(f.Store, task) {
		if branch, _ := (git.Repo{Dir: held.Dir}).Branch(ctx); branch != "" && f.project.CurrentName(ctx, branch) == place.Branch {
			_, err := f.Workspace().Align(ctx, held.Dir, branch)
			if apart, stays := errors.AsType[*workspace.ApartError](err); stays {
				err = f.Notice("Branch %s has the new work, but its worktree %s stays at %s: that would overwrite files of yours there.", place.Branch, held.Dir, ledger.Short(apart.Ours))
			}
			return true, cmp.Or(err, f.Workspace().Keep(ctx, held.Branch, to))
		}
	}
	_, err := worktree.Open(ctx, f.Lead, place, to)
	return true, err
}
