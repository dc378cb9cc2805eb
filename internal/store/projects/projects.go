// Package projects lets a task reach beyond its own repository, to those that the config's `projects` names.
//
// Planners see each of them as a folder @name of their tree, and write a plan's paths and commands from there.
// Every later run works in one project: it gets a view of the store that has that checkout, and the plan as seen from it.
// Throughout, the empty name is the task's own project.
package projects

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/workspace"
)

// A Project is what work in one repository goes by.
type Project struct {
	Store  *store.Store
	Config config.Config
}

// Enter returns the project called name, given the task's own. Where its checkout has moved since the task's runs, their worktrees follow.
func (own Project) Enter(ctx context.Context, name string, runs ...run.State) (Project, error) {
	if name == "" {
		return own, nil
	}
	cfg, err := own.Config.In(name)
	if !usable(err) {
		return own, err
	}
	p := Project{own.Store.In(name, cfg.Projects[name]), cfg}
	followed := map[string]bool{p.Store.Root(): true}
	for _, s := range runs {
		if _, gone := os.Lstat(s.Checkout); s.Project == name && filepath.IsAbs(s.Checkout) && gone != nil && !followed[s.Checkout] {
			followed[s.Checkout] = true
			if err := workspace.Relink(ctx, p.Store.WorktreesDir(s.Task), s.Checkout, p.Store.Root()); err != nil {
				return own, err
			}
		}
	}
	return p, err
}

// usable reports whether a project that was entered with err can still be read and tidied.
func usable(err error) bool {
	_, untrusted := errors.AsType[config.UntrustedProject](err)
	return err == nil || untrusted
}

// Others returns the projects beside the task's own, and says why it leaves out any that it does.
func (own Project) Others(ctx context.Context) (others []Project, missing []error) {
	for _, name := range slices.Sorted(maps.Keys(own.Config.Projects)) {
		if own.Config.Projects[name] == own.Config.Projects[own.Config.NameOf(own.Store.Root())] {
			continue
		}
		if p, err := own.Enter(ctx, name); usable(err) {
			others = append(others, p)
		} else {
			missing = append(missing, err)
		}
	}
	return others, missing
}

// A Lost is a project that a task has worked in, and whose checkout cannot be found now.
type Lost struct {
	// Worktrees is the folder of the task's worktrees there.
	Worktrees string
	Why       error
}

// Worked returns the task's own project, and then each that one of its runs has worked in.
// It goes by the config as it is now, and never by a path in a journal.
func (own Project) Worked(ctx context.Context, runs []run.State) (all []Project, lost []Lost) {
	all, seen := []Project{own}, map[string]bool{"": true}
	for _, s := range runs {
		if seen[s.Project] || s.Project != filepath.Base(s.Project) {
			continue
		}
		seen[s.Project] = true
		if p, err := own.Enter(ctx, s.Project, runs...); usable(err) {
			all = append(all, p)
		} else {
			lost = append(lost, Lost{own.Store.In(s.Project, "").WorktreesDir(s.Task), err})
		}
	}
	return all, lost
}

// Name is what a stage's title calls the task's own project: its name under `projects`, or else its folder's.
func (own Project) Name() string {
	name := own.Config.NameOf(own.Store.Root())
	if folder := store.Slug(filepath.Base(own.Store.Root())); own.Config.Projects[folder] == "" {
		name = cmp.Or(name, folder)
	}
	return cmp.Or(name, "here")
}
