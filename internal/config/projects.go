package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func checkout(name string, v value) (string, error) {
	if !providerName().MatchString(name) {
		return "", v.errorf("%q cannot be a project's name; %s", name, nameRule)
	}
	path, err := v.word()
	if err == nil && path == "" {
		err = v.errorf("names no folder; give the path of its checkout, as in `../web`")
	}
	return path, err
}

// anchorProjects makes the checkouts' paths absolute, from dir.
func (c Config) anchorProjects(dir string) {
	for name, path := range c.Projects {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			home, _ := os.UserHomeDir() // with none, the checkout is reported as missing
			path = filepath.Join(home, rest)
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		c.Projects[name] = resolved(path)
	}
}

func resolved(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

// NameOf returns what projects calls the checkout at root, or "".
func (c Config) NameOf(root string) string {
	for _, name := range slices.Sorted(maps.Keys(c.Projects)) {
		if c.Projects[name] == resolved(root) {
			return name
		}
	}
	return ""
}

// In returns c for work in another of its projects. Who works, and at what cost, stays the task's;
// how code is built, checked and shipped is for that project's own config to say, which needs its own trust.
func (c Config) In(project string) (Config, error) {
	root, known := c.Projects[project]
	if !known {
		return c, fmt.Errorf("the config names no project %s; add its checkout under `projects`, as in `%[1]s: ../%[1]s`", project)
	}
	if _, err := os.Lstat(filepath.Join(root, ".git")); err != nil {
		return c, fmt.Errorf("project %s is not at %s, which is not the root of a git checkout; clone it there, or correct `projects` in the config", project, root)
	}
	theirs, err := Load(root)
	if err != nil {
		return c, err
	}
	c.QA, c.Worktree, c.Branch, c.Architecture = theirs.QA, theirs.Worktree, theirs.Branch, theirs.Architecture
	c.Mutation, c.MutationTime = theirs.Mutation, theirs.MutationTime
	if theirs.Untrusted != nil {
		return c, UntrustedProject{project, root}
	}
	return c, nil
}

// UntrustedProject is the error of [Config.In] that comes with a usable config, less that project's commands.
type UntrustedProject struct{ Name, Root string }

func (u UntrustedProject) Error() string {
	return fmt.Sprintf("the config of project %s holds commands that you have not trusted; read %s, then run `okstra trust` in %s", u.Name, projectFile(u.Root), u.Root)
}

// Unused returns a sentence about a config that lies between the project's root and the folder in it where the operator
// started, or "". Only the root's is read, since commands run at the root and tasks are kept there.
func Unused(root, folder string) string {
	for ; folder != "" && folder != "."; folder = filepath.Dir(folder) {
		if _, err := os.Stat(projectFile(filepath.Join(root, folder))); err == nil {
			return fmt.Sprintf("%s is not used: okstra reads only the %s at the repository's root. Move its settings there, and start its commands with `cd %s &&`.",
				projectFile(folder), projectFile(""), folder)
		}
	}
	return ""
}
