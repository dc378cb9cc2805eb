package toolchain

import (
	"path"
	"slices"
	"strings"

	"okstra/internal/code/shell"
	"okstra/internal/text"
)

// Sway is how much a change can make a set-up do.
type Sway int

const (
	// NoSway is that of files which the set-up neither reads nor runs.
	NoSway Sway = iota
	// MayRun is that of code, where the set-up runs some of the project's.
	MayRun
	// Steers is that of a manifest, a tool's settings, an installed package, or a script that the set-up names.
	Steers
)

var (
	// steering is what can steer a set-up, beside its manifests.
	steering = text.Pattern(`(?i)(^|/)([^/]*-lock|rust-toolchain[^/]*|[^/]*\.(mk|kts|pth|cmake|patch)|justfile|\.[^/]*rc(\.[^/]*)?)$|` +
		`(^|/)(node_modules|\.venv|venv|\.cargo|\.yarn|\.bundle|requirements)/`)
	lifecycle = text.Pattern(`"((pre|post)?(install|prepare)|prepublish|dependencies|pnpm:devPreinstall)"\s*:\s*"((?:[^"\\]|\\.)*)"`)
	// Python that is started with -m imports from the folder first.
	shadowing = text.Pattern(`^[^/]+(\.pyc?|\.so|/__(init|main)__\.pyc?)$`)
)

// installers are the calls that run no code of the project but what its manifests name.
var installers = []string{
	"go mod", "cargo fetch", "npm ci", "npm install", "pnpm install", "yarn install", "yarn ", "bun install", "uv sync", "poetry install",
	"pip install", "pip3 install", "python venv", "python3 venv", "python pip", "python3 pip", "corepack enable", "env ", "true ",
	"husky ", "husky install", "lefthook install", "simple-git-hooks ", "npx only-allow", "patch-package ",
}

// SwayOf returns the most that the changed files of the tree at dir can make line, its set-up, do. Root is the operator's checkout,
// and files lists all that the tree has.
func SwayOf(root, dir, line string, files, changed []string) Sway {
	scripts, runsCode := line, false
	for _, name := range files {
		switch base := path.Base(name); {
		case strings.Contains(name, "node_modules/") || strings.Contains(name, "site-packages/"):
		case base == "package.json":
			for _, m := range lifecycle().FindAllStringSubmatch(readFile(path.Join(dir, name)), -1) {
				scripts += "\n" + m[4]
			}
		case slices.Contains([]string{"setup.py", "hatch_build.py", "pdm_build.py", "build.py", "binding.gyp", ".pnpmfile.cjs"}, base),
			base == "pyproject.toml" && buildsWithCode().MatchString(readFile(path.Join(dir, name))):
			runsCode = true
		}
	}
	var named []string
	for _, call := range shell.Calls(scripts) {
		program, verb := shell.Verb(call)
		runsCode = runsCode || program != "cd" && !slices.Contains(installers, program+" "+verb)
		for _, word := range call {
			named = append(named, path.Base(word))
		}
	}
	sway := NoSway
	for _, name := range changed {
		switch {
		case IsManifest(name), steering().MatchString(name), slices.Contains(named, path.Base(name)):
			return Steers
		case runsCode, slices.Contains(named, "-m") && shadowing().MatchString(name) && !exists(path.Join(root, name)):
			sway = MayRun
		}
	}
	return sway
}

var buildsWithCode = text.Pattern(`\b(backend-path|attr|cmdclass|maturin|mesonpy|scikit_build_core|flit_core)\b|source\s*=\s*["'](code|call)`)
