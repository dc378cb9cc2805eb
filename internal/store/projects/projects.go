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
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/workspace"
	"okstra/schemas"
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

// A Set is the projects that a plan was written for. It is empty for one whose planners saw only the task's own.
type Set []schemas.PlanProject

// Folder is where in their tree planners find another project.
func Folder(name string) string { return "@" + name }

// Label returns what a title calls the project with name.
func (set Set) Label(name string) string {
	if i := slices.IndexFunc(set, func(p schemas.PlanProject) bool { return p.Own }); name == "" && i >= 0 {
		return set[i].Name
	}
	return name
}

// Commit returns the commit that planners saw of another project.
func (set Set) Commit(name string) string {
	if i := slices.IndexFunc(set, func(p schemas.PlanProject) bool { return p.Name == name }); i >= 0 {
		return set[i].Commit
	}
	return ""
}

// Tagged returns the project that a title starts with, as in "[web] Show the total", and the rest of the title.
func (set Set) Tagged(title string) (name, rest string, tagged bool) {
	tag, rest, _ := strings.Cut(title, "]")
	tag, opened := strings.CutPrefix(strings.TrimSpace(tag), "[")
	for _, p := range set {
		if opened && strings.EqualFold(strings.TrimPrefix(strings.TrimSpace(tag), "@"), p.Name) {
			if !p.Own {
				name = p.Name
			}
			return name, strings.TrimSpace(rest), true
		}
	}
	return "", title, false
}

// Split returns the other project that a path of the planners' tree lies in, if any, and the path from that project's root.
func (set Set) Split(file string) (name, inner string) {
	for _, p := range set {
		if inner, ok := strings.CutPrefix(path.Clean(file), Folder(p.Name)+"/"); ok && !p.Own {
			return p.Name, inner
		}
	}
	return "", file
}

// SplitCommand is [Set.Split] for a command, which enters another project with `cd @name &&`.
func (set Set) SplitCommand(command string) (name, inner string) {
	first, rest, chained := strings.Cut(command, "&&")
	words := strings.Fields(first)
	if !chained || len(words) != 2 || words[0] != "cd" {
		return "", command
	}
	const marker = "x" // so that the project's own folder has a path inside it
	name, inner = set.Split(strings.Trim(words[1], `"'`) + "/" + marker)
	switch folder := path.Dir(inner); {
	case name == "":
		return "", command
	case folder == ".":
		return name, strings.TrimSpace(rest)
	default:
		quote := words[1][:len(words[1])-len(strings.TrimLeft(words[1], `"'`))]
		return name, "cd " + quote + folder + quote + " && " + strings.TrimSpace(rest)
	}
}

// Of returns the project that a stage lives in: the one that its title names, or else that of its files.
func (set Set) Of(stage schemas.Stage) string {
	if name, _, tagged := set.Tagged(stage.Title); tagged {
		return name
	}
	for _, file := range Files(stage) {
		if name, _ := set.Split(file); name != "" {
			return name
		}
	}
	return ""
}

// Used returns the projects that a plan has a stage in, in the order of its stages.
func (set Set) Used(plan schemas.Plan) (names []string) {
	for _, stage := range plan.Stages {
		if name := set.Of(stage); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Within returns a plan as one project sees it: with its own files and commands alone, each from its root.
// The stages of other projects keep their place in the order, and have no steps.
func (set Set) Within(plan schemas.Plan, name string) schemas.Plan {
	if len(set) == 0 {
		return plan
	}
	seen := plan
	seen.Stages, seen.Files, seen.Validation = nil, nil, nil
	var own, foreign []string
	for _, stage := range plan.Stages {
		if set.Of(stage) == name {
			own, stage = append(own, Files(stage)...), set.fromRoot(stage)
		} else {
			foreign, stage.Steps = append(foreign, Files(stage)...), nil
		}
		seen.Stages = append(seen.Stages, stage)
	}
	for _, file := range plan.Files {
		// A path with no folder of a project is that of the stages which name it so.
		in, inner := set.Split(file.Path)
		if slices.Contains(own, file.Path) || (in == name && !slices.Contains(foreign, file.Path)) {
			file.Path = inner
			seen.Files = append(seen.Files, file)
		}
	}
	used := set.Used(plan)
	for _, command := range plan.Validation {
		if in, inner := set.SplitCommand(command); in == name || (in == "" && slices.Equal(used, []string{name})) {
			seen.Validation = append(seen.Validation, inner)
		}
	}
	return seen
}

// Files returns the paths of a stage's steps.
func Files(stage schemas.Stage) (files []string) {
	for _, step := range stage.Steps {
		files = append(files, step.Files...)
	}
	return files
}

func (set Set) fromRoot(stage schemas.Stage) schemas.Stage {
	_, stage.Title, _ = set.Tagged(stage.Title)
	stage.Steps, stage.Validation = slices.Clone(stage.Steps), inner(stage.Validation, set.SplitCommand)
	stage.Pre = inner(stage.Pre, set.SplitCommand)
	_, stage.Conformance.Command = set.SplitCommand(stage.Conformance.Command)
	stage.Retires = slices.Clone(stage.Retires)
	for i, r := range stage.Retires {
		_, stage.Retires[i].File = set.Split(r.File)
	}
	for i := range stage.Steps {
		step := &stage.Steps[i]
		step.Files = inner(step.Files, set.Split)
		_, step.Command = set.SplitCommand(step.Command)
	}
	return stage
}

func inner(values []string, split func(string) (name, inner string)) []string {
	values = slices.Clone(values)
	for i, value := range values {
		_, values[i] = split(value)
	}
	return values
}
