package toolchain

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"okstra/internal/code/shell"
	"okstra/internal/text"
)

// A manifest is a package.json.
type manifest struct {
	Name, PackageManager                      string
	Scripts                                   map[string]string
	Dependencies, DevDependencies, Workspaces json.RawMessage
	Main, Exports                             json.RawMessage
}

func (c checkout) manifest() (m manifest, ok bool) {
	err := json.Unmarshal([]byte(c.read("package.json")), &m)
	return m, err == nil
}

// A manager is npm or one of its kin. everywhere runs the test script of each package of a workspace that has one.
type manager struct{ name, install, exec, everywhere string }

const npmEverywhere = "npm test --workspaces --if-present"

var managers = []string{"npm", "pnpm", "yarn", "bun"}

func (c checkout) manager(m manifest) manager {
	name, version, _ := strings.Cut(m.PackageManager, "@")
	uses := func(candidate string, lock string) bool { return name == candidate || name == "" && c.tracks(lock) }
	either := func(lock, locked, free string) string {
		if c.tracks(lock) {
			return locked
		}
		return free
	}
	switch {
	case uses("pnpm", "pnpm-lock.yaml") || uses("pnpm", "pnpm-workspace.yaml"):
		return manager{"pnpm", either("pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm install --no-lockfile"), "pnpm exec", "pnpm -r --no-bail test"}
	case uses("yarn", "yarn.lock") && (c.has(".yarnrc.yml") || version != "" && !strings.HasPrefix(version, "1.")):
		// With one job at a time, it stops at the first package that fails.
		return manager{"yarn", either("yarn.lock", "yarn install --immutable", "yarn install"), "yarn run", "yarn workspaces foreach -Ap -j 2 run test"}
	case uses("yarn", "yarn.lock"):
		return manager{"yarn", either("yarn.lock", "yarn install --frozen-lockfile", "yarn install --no-lockfile"), "yarn run", npmEverywhere}
	case uses("bun", "bun.lock") || uses("bun", "bun.lockb"):
		return manager{"bun", either("bun.lock", "bun install --frozen-lockfile", either("bun.lockb", "bun install --frozen-lockfile", "bun install --no-save")), "bun run", "bun run --filter '*' test"}
	}
	return manager{"npm", either("package-lock.json", "npm ci", either("npm-shrinkwrap.json", "npm ci", "npm install --no-package-lock")), "npx --no --", npmEverywhere}
}

func (c checkout) node() recipe {
	m, ok := c.manifest()
	if !ok {
		return recipe{}
	}
	tool := c.manager(m)
	r := recipe{kind: tool.name, program: tool.name}
	r.locked = slices.ContainsFunc([]string{"package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"}, c.tracks)
	members := c.members(m)
	if len(members) == 0 {
		r.leaves = func(string) bool { return true }
	}
	if strings.Contains(string(slices.Concat(m.Dependencies, m.DevDependencies)), `"`) || len(members) > 0 {
		r.setup = tool.install
	}
	if command := c.nodeSuite(m, tool, members); command != "" {
		if m.checks("build") && !slices.Contains(m.reached("test", nil), "build") && c.testsNeedABuild(members) {
			command = tool.name + " run build && " + command
		}
		r.check(suite, command)
	}
	for _, kind := range [][]string{
		{"lint", "lint:check", "lint"},
		{"types", "typecheck", "type-check", "check-types", "test:types"},
		{"format", "format:check", "fmt:check", "check-format"},
	} {
		if i := slices.IndexFunc(kind[1:], m.checks); i >= 0 && (!m.checks("test") || !slices.Contains(m.reached("test", nil), kind[1+i])) {
			r.check(kind[0], tool.name+" run "+kind[1+i])
		}
	}
	return r
}

var (
	// A check has no network, so a script that does this cannot pass.
	fetchesABrowser = text.Pattern(`\b(playwright|cypress|browsers) install\b`)
	builtEntry      = text.Pattern(`\b(dist|build|out|lib|esm|cjs)\b`)
)

func (m manifest) tests(name string) bool {
	return m.checks(name) && !strings.Contains(m.Scripts[name], "no test specified") && !shell.RunsNoCode(m.Scripts[name]) &&
		!slices.ContainsFunc(m.reached(name, nil), func(name string) bool { return fetchesABrowser().MatchString(m.Scripts[name]) })
}

// hasPlaceholder reports whether the test script is the one of npm init, which always fails.
func (m manifest) hasPlaceholder() bool {
	return strings.Contains(m.Scripts["test"], "no test specified") && strings.Contains(m.Scripts["test"], "exit 1")
}

func (c checkout) nodeSuite(m manifest, tool manager, members map[string]manifest) string {
	usable := func(names string) []string {
		return slices.DeleteFunc(strings.Fields(names), func(name string) bool { return !m.tests(name) })
	}
	name := c.ci.prefer(usable("test test:run test:ci test:unit test-unit unit tests"), managers...)
	if name = cmp.Or(name, cmp.Or(usable("test-api test:node test-node test:js test:coverage test-coverage")...)); name != "" {
		command := tool.name + " run " + name
		if name == "test" && tool.name != "bun" { // whose own test runner has that name
			command = tool.name + " test"
		}
		return unwatched(m.watchesUnlessCI(name), command)
	}
	all := slices.DeleteFunc(slices.Collect(maps.Values(members)), func(m manifest) bool { return m.Scripts["test"] == "" })
	if slices.ContainsFunc(all, func(m manifest) bool { return m.tests("test") }) && !slices.ContainsFunc(all, func(m manifest) bool { return !m.checks("test") }) {
		watches := slices.ContainsFunc(all, func(m manifest) bool { return m.watchesUnlessCI("test") })
		if !slices.ContainsFunc(all, manifest.hasPlaceholder) {
			return unwatched(watches, tool.everywhere)
		}
		var each []string
		for _, folder := range slices.Sorted(maps.Keys(members)) {
			if members[folder].tests("test") {
				each = append(each, "(cd "+text.ShellQuote(folder)+" && "+unwatched(watches, tool.name+" run test")+")")
			}
		}
		return strings.Join(each, " && ")
	}
	for _, runner := range []string{"vitest run", "jest", "mocha"} {
		if strings.Contains(string(m.DevDependencies), `"`+strings.Fields(runner)[0]+`"`) {
			return tool.exec + " " + runner
		}
	}
	if tool.name == "bun" && len(c.named("*.test.*")) > 0 {
		return "bun test"
	}
	return ""
}

func unwatched(watches bool, command string) string {
	if watches {
		return "CI=true " + command
	}
	return command
}

// testsNeedABuild reports whether tests import built files, or whether the packages of a workspace, which import each other's, are built first in CI.
func (c checkout) testsNeedABuild(members map[string]manifest) bool {
	var entries []byte
	for _, m := range members {
		entries = slices.Concat(entries, m.Main, m.Exports)
	}
	importsSources := strings.Contains(string(entries), "src/") && !builtEntry().Match(entries)
	built := map[string]bool{}
	for _, s := range c.ci {
		if built[s.job] = built[s.job] || s.gives("build", managers); len(members) > 0 && !importsSources && built[s.job] && slices.Contains(managers, s.words[0]) &&
			slices.ContainsFunc(s.words, func(word string) bool { return strings.HasPrefix(word, "test") }) {
			return true
		}
	}
	return len(c.in("dist").files) == 0 && builtImport().MatchString(c.read("test*/*.*s", "__tests__/*.*s"))
}

// members returns the packages of a workspace, by their folders.
func (c checkout) members(m manifest) map[string]manifest {
	members, patterns := map[string]manifest{}, workspacePatterns(m, c.read("pnpm-workspace.yaml"))
	if len(patterns) == 0 {
		return nil
	}
	for _, file := range c.named("package.json") {
		if folder := path.Dir(file); isMember(patterns, folder) {
			members[folder], _ = checkout{root: filepath.Join(c.root, folder)}.manifest()
		}
	}
	return members
}

func workspacePatterns(m manifest, pnpmWorkspace string) []string {
	var named struct{ Packages []string }
	if yaml.Unmarshal([]byte(pnpmWorkspace), &named) != nil || len(named.Packages) == 0 {
		if json.Unmarshal(m.Workspaces, &named.Packages) != nil {
			_ = json.Unmarshal(m.Workspaces, &named) // Yarn's longer form, or none
		}
	}
	return named.Packages
}

func isMember(patterns []string, folder string) (member bool) {
	for _, pattern := range patterns {
		pattern, excluded := strings.CutPrefix(pattern, "!")
		if matchesDeep(strings.Split(path.Clean(pattern), "/"), strings.Split(folder, "/")) {
			if member = true; excluded {
				return false
			}
		}
	}
	return member && folder != "." && !strings.Contains(folder, "node_modules")
}

// matchesDeep is [path.Match] on the parts of a path, where ** stands for any number of them.
func matchesDeep(pattern, parts []string) bool {
	switch {
	case len(pattern) == 0:
		return len(parts) == 0
	case pattern[0] == "**":
		return matchesDeep(pattern[1:], parts) || len(parts) > 0 && matchesDeep(pattern, parts[1:])
	case len(parts) == 0:
		return false
	}
	ok, _ := path.Match(pattern[0], parts[0])
	return ok && matchesDeep(pattern[1:], parts[1:])
}

func (m manifest) watchesUnlessCI(name string) bool {
	return slices.ContainsFunc(m.reached(name, nil), func(name string) bool {
		return slices.ContainsFunc(shell.Calls(m.Scripts[name]), func(words []string) bool {
			return slices.Contains(words, "vitest") && !slices.Contains(words, "run") && !slices.Contains(words, "--run") ||
				slices.Contains(words, "react-scripts") || slices.Contains(words, "craco")
		})
	})
}

// checks reports whether the script is there, and neither it nor one that it runs writes or watches.
func (m manifest) checks(name string) bool {
	return m.Scripts[name] != "" && !slices.ContainsFunc(m.reached(name, nil), func(name string) bool { return !onlyChecks(m.Scripts[name]) })
}

// reached adds to seen the script and those that running it runs.
func (m manifest) reached(name string, seen []string) []string {
	if m.Scripts[name] == "" || slices.Contains(seen, name) {
		return seen
	}
	seen = m.reached("post"+name, m.reached("pre"+name, append(seen, name)))
	for _, words := range shell.Calls(m.Scripts[name]) {
		if slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"}, words[0]) {
			for _, word := range words[1:] {
				seen = m.reached(word, seen)
			}
		}
	}
	return seen
}
