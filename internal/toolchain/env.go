package toolchain

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// An environment is entries of NAME=value, of which the last for a name counts.
type environment []string

func (e environment) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (e environment) list(name string) []string { return filepath.SplitList(e.get(name)) }

func (e environment) finds(program string) bool { return e.folderOf(program) != "" }

func (e environment) folderOf(program string) string {
	for _, dir := range e.list("PATH") {
		if info, err := os.Stat(filepath.Join(dir, program)); err == nil && !info.IsDir() {
			return dir
		}
	}
	return ""
}

// Env returns the entries to lay over environ so that checks in tree, another checkout of the project at root, use tree's code.
// Call it after the tree is set up, since it prefers the tree's own venv. Never give it to worktree.setup:
// it may lend the operator's venv, and an install there would point that at the tree.
func Env(root, tree string, environ []string) []string {
	c := checkout{root: root, env: environ}
	// Python takes bytecode for current by its source's size and second, and a mutant may change neither.
	added := []string{"PYTHONDONTWRITEBYTECODE=1"}
	moved := func(paths []string) []string {
		var there []string
		for _, path := range paths {
			if rel, ok := below(root, path); ok && exists(filepath.Join(tree, rel)) {
				there = append(there, filepath.Join(tree, rel))
			}
		}
		return there
	}
	prepend := func(name string, first []string) {
		var paths []string
		for _, path := range slices.Concat(first, c.env.list(name)) {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
		if len(first) > 0 {
			added = append(added, name+"="+strings.Join(paths, string(os.PathListSeparator)))
		}
	}
	programs := moved(c.env.list("PATH"))
	if venv := ownVenv(tree); venv != "" {
		programs, added = slices.Insert(programs, 0, filepath.Join(venv, "bin")), append(added, "VIRTUAL_ENV="+venv)
	} else if venv := ownVenv(root); venv != "" && c.env.get("VIRTUAL_ENV") == "" {
		programs = append(programs, filepath.Join(venv, "bin"))
	}
	prepend("PATH", programs)
	imports := c.env.list("PYTHONPATH")
	for _, install := range c.editableInstalls() {
		imports = append(imports, install.folder)
	}
	if c.has("pyproject.toml", "setup.py", "setup.cfg") && c.has("src/*/*.py", "src/*.py") && !c.has("src/__init__.py") {
		imports = append(imports, filepath.Join(root, "src"))
	}
	prepend("PYTHONPATH", moved(imports))
	prepend("NODE_PATH", moved(c.env.list("NODE_PATH")))
	if _, ok := below(root, c.env.get("GOWORK")); ok {
		added = append(added, "GOWORK="+cmp.Or(cmp.Or(moved(c.env.list("GOWORK"))...), "off"))
	}
	if c.env.finds("go") { // it would repeat a pass on other code, since it does not see what the programs that a test starts have read
		added = append(added, strings.TrimSpace("GOFLAGS=-count=1 "+c.env.withGoSettings().get("GOFLAGS")))
	}
	if c.env.get("CARGO_TARGET_DIR") != "" { // cargo goes by times, and would take another checkout's build for this one's
		added = append(added, "CARGO_TARGET_DIR="+filepath.Join(tree, "target"))
	}
	return append(added, c.ownTo(tree)...)
}

// ownTo returns the entries with which tools treat tree as a project of its own.
func (c checkout) ownTo(tree string) (added []string) {
	// mise's trust goes by the folder, and the tree's code is about to run anyway.
	if c.has("mise*.toml", ".mise*.toml", ".config/mise*", "mise/config.toml", ".mise/config.toml", "*/mise.toml", "*/.mise.toml") {
		const name = "MISE_TRUSTED_CONFIG_PATHS"
		added = append(added, name+"="+strings.Join(append(c.env.list(name), tree), string(os.PathListSeparator)))
	}
	// A venv that lies elsewhere is not copied with a set-up, or serves several trees and imports from one.
	if c.has("poetry.lock", "*/poetry.lock") || strings.Contains(c.read("pyproject.toml"), "poetry") {
		// Poetry prefers one that it once made for the same path, so it is sent to look where there is none.
		added = append(added, "POETRY_VIRTUALENVS_CREATE=true", "POETRY_VIRTUALENVS_IN_PROJECT=true", "POETRY_VIRTUALENVS_PATH="+filepath.Join(tree, ".venv", "others"))
	}
	if filepath.IsAbs(c.env.get("UV_PROJECT_ENVIRONMENT")) {
		added = append(added, "UV_PROJECT_ENVIRONMENT=.venv")
	}
	return added
}

var poetryInstalls = text.Pattern(`\bpoetry (install|sync)\b`)

// SetUpEnv returns the entries to lay over environ for line, the set-up of tree, and the names to take out.
func SetUpEnv(root, tree, line string, environ []string) (set, unset []string) {
	if poetryInstalls().MatchString(line) { // it would point the operator's active environment at the tree
		unset = []string{"VIRTUAL_ENV", "CONDA_PREFIX"}
	}
	return checkout{root: root, env: environ}.ownTo(tree), unset
}

// OfflineEnv returns the entries for a command in tree that has no network.
func OfflineEnv(tree string) (added []string) {
	c := checkout{root: tree}
	if c.has("uv.lock", "*/uv.lock") {
		added = append(added, "UV_OFFLINE=1")
		// uv goes by the times of files, so `uv run` would build the project again in each copy of a set-up.
		if c.has(".venv/pyvenv.cfg", "*/.venv/pyvenv.cfg") {
			added = append(added, "UV_NO_SYNC=1")
		}
	}
	return added
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// below returns path from root, if it is root or in it, by whichever links.
func below(root, path string) (string, bool) {
	if !filepath.IsAbs(path) {
		return "", false
	}
	rel, err := filepath.Rel(disk.Resolved(root), disk.Resolved(path))
	return rel, err == nil && filepath.IsLocal(rel)
}

// An editableInstall makes Python import from the operator's checkout.
type editableInstall struct {
	record string // the file in site-packages that does it
	folder string // what stands in for it on PYTHONPATH, or "" if the package's folder has another name than the package
}

// setuptools writes {'name': 'path'}; hatch and pdm write map_module('name', 'path'); scikit-build does as setuptools.
var mapping = text.Pattern(`["']([\w.]+)["']\s*[:,]\s*\[?(?:'(/[^']+)'|"(/[^"]+)")`)

func (c checkout) editableInstalls() []editableInstall {
	var installs []editableInstall
	prefixes := []string{c.env.get("VIRTUAL_ENV"), ownVenv(c.root), c.env.get("CONDA_PREFIX"),
		filepath.Dir(c.env.folderOf("python3")), filepath.Join(c.env.get("HOME"), ".local")}
	for _, prefix := range slices.DeleteFunc(prefixes, func(prefix string) bool { return !filepath.IsAbs(prefix) }) {
		inProject := func(path string) bool {
			_, inRoot := below(c.root, path)
			_, inSite := below(filepath.Join(prefix, "lib"), path)
			return inRoot && !inSite
		}
		for _, record := range glob(prefix, "lib/python*/*-packages/*.pth") {
			for line := range strings.Lines(readFile(record)) {
				if path := strings.TrimSpace(line); inProject(path) {
					installs = append(installs, editableInstall{record, path})
				}
			}
		}
		for _, record := range glob(prefix, "lib/python*/*-packages/_*editable*.py") {
			for _, m := range mapping().FindAllStringSubmatch(readFile(record), -1) {
				if path := cmp.Or(m[2], m[3]); inProject(path) {
					installs = append(installs, editableInstall{record, importFolder(m[1], path)})
				}
			}
		}
	}
	return installs
}

// importFolder returns the folder from which Python finds the module at path under its name.
func importFolder(module, path string) string {
	path = strings.TrimSuffix(strings.TrimSuffix(path, ".py"), "/__init__")
	if folder, ok := strings.CutSuffix(path, "/"+strings.ReplaceAll(module, ".", "/")); ok {
		return folder
	}
	return ""
}
