// Package stages is what the command line does to a plan's stages outside a run: it lists and removes their worktrees.
package stages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/projects"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/internal/workspace"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/schemas"
)

// Implementation is the task type that builds a stage, or closes one by hand.
const Implementation = route.Implementation

// A Worktree is one that okstra keeps for a task, with the work that would be lost sight of without it.
type Worktree struct {
	Task string `json:"task"`
	// Project names the repository that has the branch, and is empty for the task's own.
	Project     string   `json:"project,omitempty"`
	Branch      string   `json:"branch"`
	Dir         string   `json:"dir"`
	Uncommitted []string `json:"uncommitted"`
	// Unmerged counts the commits whose changes the task's trunk lacks.
	Unmerged int `json:"unmerged"`
	// Kept names the commits that were just found in it on no branch of the task, each with the ref that now keeps it.
	Kept []string `json:"kept,omitempty"`
	// InUse says that a run of the task is going, and so that nothing more was looked at.
	InUse bool `json:"inUse,omitempty"`
}

// Work says what w holds that is nowhere else, or returns "".
func (w Worktree) Work() string {
	if w.InUse {
		return "a run is going"
	}
	var work []string
	if len(w.Uncommitted) > 0 {
		work = append(work, "uncommitted: "+text.Head(strings.Join(w.Uncommitted, ", "), 200))
	}
	if w.Unmerged > 0 {
		work = append(work, text.Count(w.Unmerged, "commit")+" unmerged")
	}
	return strings.Join(work, "; ")
}

// Worktrees describes the worktrees of a task. Copied are the config's worktree.copy.
func Worktrees(ctx context.Context, st *store.Store, task string, copied []string) ([]Worktree, error) {
	if !st.HasWorktrees(task) {
		return nil, nil
	}
	h, err := st.History(task)
	if err != nil {
		return nil, err
	}
	worked, err := projectsOf(ctx, st, h, copied)
	if err != nil {
		return nil, err
	}
	var all []Worktree
	for _, p := range worked {
		worktrees, err := worktreesIn(ctx, p.Store, task, h, p.Config.Worktree.Copy)
		if err != nil {
			return nil, err
		}
		all = append(all, worktrees...)
	}
	return all, nil
}

// projectsOf returns the projects that a task has worked in. It fails if one that has a worktree cannot be found.
func projectsOf(ctx context.Context, st *store.Store, h run.History, copied []string) (_ []projects.Project, err error) {
	own := projects.Project{Store: st}
	if slices.ContainsFunc(h, func(s run.State) bool { return s.Project != "" }) {
		if own.Config, err = config.Load(st.Root()); err != nil {
			return nil, err
		}
	}
	own.Config.Worktree.Copy = copied
	worked, lost := own.Worked(ctx, h)
	for _, project := range lost {
		if left, _ := os.ReadDir(project.Worktrees); len(left) > 0 {
			return nil, fmt.Errorf("the worktrees in %s cannot be examined: %w", project.Worktrees, project.Why)
		}
	}
	return worked, nil
}

func worktreesIn(ctx context.Context, st *store.Store, task string, h run.History, copied []string) ([]Worktree, error) {
	places := worktree.Places(st, task)
	if len(places) == 0 {
		return nil, nil
	}
	trunks, err := trunks(ctx, st, h)
	if err != nil {
		return nil, err
	}
	var worktrees []Worktree
	for _, place := range places {
		// A run makes, moves and removes trees as it goes, and only it may bring their commits over.
		w := Worktree{Branch: worktree.Project(st).CurrentName(ctx, place.Branch), Dir: place.Dir, Uncommitted: []string{}, InUse: isGoing(st, task)}
		if !w.InUse {
			err = w.describe(ctx, st, place, worktree.NotWork(h, copied), trunks)
		}
		switch {
		case err == nil:
		case !disk.Exists(place.Dir): // a run has ended meanwhile
			err = nil
			continue
		case isGoing(st, task): // or begun
			w.InUse, err = true, nil
		default:
			return nil, err
		}
		w.Task, w.Project = task, st.Project()
		worktrees = append(worktrees, w)
	}
	return worktrees, nil
}

func isGoing(st *store.Store, key string) bool {
	task, _ := st.Task(key) // one that cannot be read has no run
	return task.Led()
}

// describe first brings the tree's commits to the project, so that removing the tree loses none.
func (w *Worktree) describe(ctx context.Context, st *store.Store, place ledger.Place, notWork, trunks []string) error {
	strays, err := st.Workspace().Bring(ctx, place.Dir, place.Branch)
	if _, apart := errors.AsType[*workspace.ApartError](err); err != nil && !apart {
		return err
	}
	for _, stray := range strays {
		w.Kept = append(w.Kept, stray.String())
	}
	dirty, err := workspace.Uncommitted(ctx, place.Dir, notWork)
	if err != nil {
		return err
	}
	w.Uncommitted = append([]string{}, dirty...)
	w.Unmerged, err = unmerged(ctx, git.Repo{Dir: place.Dir}, trunks)
	return err
}

// trunks returns the commits in which a task's work counts as merged: its own trunk and the default branch, here and as last fetched.
func trunks(ctx context.Context, st *store.Store, h run.History) ([]string, error) {
	name, commit, err := worktree.Trunk(ctx, st, h, "")
	if err != nil {
		return nil, err
	}
	repo, commits := worktree.Project(st), []string{commit}
	remote, _ := repo.Remote(ctx) // without one, the names below resolve to nothing
	usual, _ := repo.DefaultBranch(ctx, remote)
	for _, ref := range []string{"refs/heads/" + usual, "refs/remotes/" + remote + "/" + usual, "refs/remotes/" + remote + "/" + name} {
		if commit, err := repo.Resolve(ctx, ref); err == nil && !slices.Contains(commits, commit) {
			commits = append(commits, commit)
		}
	}
	return commits, nil
}

func unmerged(ctx context.Context, tree git.Repo, trunks []string) (int, error) {
	head, err := tree.Head(ctx)
	if err != nil {
		return 0, err
	}
	for _, trunk := range trunks {
		base, err := tree.MergeBase(ctx, trunk, head)
		if err != nil {
			return 0, err
		}
		if merged, err := tree.Contains(ctx, trunk, cmp.Or(base, trunk), head); merged || err != nil {
			return 0, err
		}
	}
	commits, err := tree.Log(ctx, trunks[0], head)
	return len(commits), err
}

// RemoveWorktrees removes all of a task's worktrees, or none if any holds work. Branches stay.
func RemoveWorktrees(ctx context.Context, st *store.Store, task string, copied []string) ([]Worktree, error) {
	h, err := st.History(task)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(h, func(s run.State) bool { return s.Status == schemas.Running }); i >= 0 {
		return nil, run.Refuse(schemas.Blocked, "run %s is going, so nothing was removed; try again when it has ended", h[i].Ref)
	}
	worktrees, err := Worktrees(ctx, st, task, copied)
	if err != nil {
		return nil, err
	}
	var held strings.Builder
	for _, w := range worktrees {
		if work := w.Work(); work != "" {
			fmt.Fprintf(&held, "\n  %s (branch %s): %s", w.Dir, w.Branch, work)
		}
	}
	if held.Len() > 0 {
		return nil, run.Refuse(schemas.Blocked, "nothing was removed, since there is work in:%s\n"+
			"commit and merge it first; to give it up, delete the folder, which leaves its commits on the branch", held.String())
	}
	worked, err := projectsOf(ctx, st, h, copied)
	for _, p := range worked {
		for _, w := range worktrees {
			if w.Project == p.Store.Project() {
				err = errors.Join(err, p.Store.Workspace().RemoveClean(ctx, w.Dir, worktree.NotWork(h, p.Config.Worktree.Copy)))
			}
		}
	}
	return worktrees, errors.Join(err, worktree.DiscardCheckouts(ctx, st, h))
}

// Done returns the numbers of the task's stages that have passed or were closed by hand, in order.
func Done(h run.History) []int { return slices.Sorted(maps.Keys(ledger.Done(h))) }
