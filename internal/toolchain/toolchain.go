// Package toolchain recognises how a checkout is set up and tested, and says what to do when that does not work.
package toolchain

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/code/shell"
	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/text"
	"okstra/internal/text/textfile"
)

// A checkout is the operator's copy of the project.
type checkout struct {
	root string
	env  environment
	// tracks reports whether a file will also be in a fresh worktree. A lock file may be ignored.
	tracks func(path string) bool
}

// A recipe is what one adapter proposes.
type recipe struct {
	kind, setup string
	qa          []config.Check
}

func (r *recipe) check(name, command string) {
	r.qa = append(r.qa, config.Check{Name: name, Command: command})
}

// Recognise proposes commands for the project at root, by the files at its top. It runs none of them.
// Installs keep to the lock file, and checks neither write to the tree nor watch it. The proposal is empty for an unknown project.
func Recognise(ctx context.Context, root string) config.Proposal {
	return checkout{root, os.Environ(), func(path string) bool { return git.Tracks(ctx, root, path) }}.propose()
}

func (c checkout) propose() config.Proposal {
	var p config.Proposal
	var setups []string
	has := func(name string) bool {
		return slices.ContainsFunc(p.QA, func(c config.Check) bool { return c.Name == name })
	}
	add := func(r recipe) {
		if r.setup == "" && len(r.qa) == 0 {
			return
		}
		if p.Kinds = append(p.Kinds, r.kind); r.setup != "" {
			setups = append(setups, r.setup)
		}
		for _, check := range r.qa {
			if has(check.Name) {
				check.Name += "-" + strings.ToLower(r.kind)
			}
			p.QA = append(p.QA, check)
		}
	}
	for _, adapter := range []func() recipe{c.goModule, c.cargo, c.python, c.node} {
		add(adapter())
	}
	if !has("test") {
		add(c.make())
	}
	p.Setup = strings.Join(setups, " && ")
	return p
}

func (c checkout) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return len(glob(c.root, name)) > 0 })
}

// glob matches a pattern below dir, whose own name may hold any character.
func glob(dir, pattern string) []string {
	quoted := strings.NewReplacer(`\`, `\\`, `[`, `\[`, `*`, `\*`, `?`, `\?`).Replace(dir)
	found, _ := filepath.Glob(filepath.Join(quoted, pattern)) // the patterns are fixed, and valid
	return found
}

// read returns the text of the files that match. One that cannot be read says nothing about the project.
func (c checkout) read(patterns ...string) string {
	var all strings.Builder
	for _, pattern := range patterns {
		for _, path := range glob(c.root, pattern) {
			all.WriteString(readFile(path) + "\n")
		}
	}
	return all.String()
}

func readFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 4<<20 { // opening a pipe would hang
		return ""
	}
	data, _ := os.ReadFile(path)
	return textfile.Normalize(textfile.Decode(data)) // of text in a legacy code page, the ASCII is enough
}

func (c checkout) goModule() recipe {
	r := recipe{kind: "Go"}
	if !c.has("go.mod") {
		return r
	}
	if c.tracks("go.sum") && !c.has("vendor/modules.txt") {
		r.setup = "go mod download"
	}
	r.check("test", "go test ./...")
	r.check("vet", "go vet ./...")
	return r
}

func (c checkout) cargo() recipe {
	r := recipe{kind: "Cargo"}
	if !c.has("Cargo.toml") {
		return r
	}
	command := "cargo test"
	if strings.Contains(c.read("Cargo.toml"), "[workspace") {
		command += " --workspace"
	}
	if c.tracks("Cargo.lock") {
		r.setup, command = "cargo fetch --locked", command+" --locked"
	}
	r.check("test", command)
	return r
}

var makeRule = text.Pattern(`(?m)^([\w -]+?) *::?(?:[^=\n].*)?$((?:\n\t.*)*)`)

func (c checkout) make() recipe {
	r := recipe{kind: "make"}
	rules := makeRule().FindAllStringSubmatch(c.read("GNUmakefile", "[Mm]akefile"), -1)
	offers := func(target string) bool {
		return slices.ContainsFunc(rules, func(rule []string) bool {
			return slices.Contains(strings.Fields(rule[1]), target) && onlyChecks(strings.ReplaceAll(rule[2], "\t@", "\t"))
		})
	}
	for _, target := range []string{"test", "tests", "check"} {
		if offers(target) {
			r.check("test", "make "+target)
			break
		}
	}
	if offers("lint") {
		r.check("lint", "make lint")
	}
	return r
}

var (
	writesOrWatches = text.Pattern(`^(?:--(?:fix|fix-only|write|apply|apply-unsafe|in-place|update|updateSnapshot|update-snapshots|watch|watchAll|ui)(?:=true)?|watch|nodemon)$`)
	// With these programs, -w and -u mean the same.
	shortFlagPrograms = []string{"jest", "vitest", "mocha", "tsc", "prettier", "gofmt", "goimports", "ava"}
)

// onlyChecks reports whether a script, by its own words, ends by itself and leaves the sources alone.
func onlyChecks(script string) bool {
	return !slices.ContainsFunc(shell.Calls(script), func(words []string) bool {
		return slices.ContainsFunc(words, writesOrWatches().MatchString) ||
			slices.Contains(shortFlagPrograms, words[0]) && (slices.Contains(words, "-w") || slices.Contains(words, "-u")) ||
			words[0] == "vitest" && slices.Contains(words, "dev")
	})
}
