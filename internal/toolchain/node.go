package toolchain

import (
	"encoding/json"
	"slices"
	"strings"

	"okstra/internal/code/shell"
)

// A manifest is a package.json.
type manifest struct {
	PackageManager                            string
	Scripts                                   map[string]string
	Dependencies, DevDependencies, Workspaces json.RawMessage
}

func (c checkout) manifest() (m manifest, ok bool) {
	err := json.Unmarshal([]byte(c.read("package.json")), &m)
	return m, err == nil
}

// A manager is npm or one of its kin.
type manager struct{ name, install, exec string }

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
	case uses("pnpm", "pnpm-lock.yaml"):
		return manager{"pnpm", either("pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm install --no-lockfile"), "pnpm exec"}
	case uses("yarn", "yarn.lock") && (c.has(".yarnrc.yml") || version != "" && !strings.HasPrefix(version, "1.")):
		return manager{"yarn", either("yarn.lock", "yarn install --immutable", "yarn install"), "yarn run"}
	case uses("yarn", "yarn.lock"):
		return manager{"yarn", either("yarn.lock", "yarn install --frozen-lockfile", "yarn install --no-lockfile"), "yarn run"}
	}
	return manager{"npm", either("package-lock.json", "npm ci", either("npm-shrinkwrap.json", "npm ci", "npm install --no-package-lock")), "npx --no --"}
}

func (c checkout) node() recipe {
	m, ok := c.manifest()
	if !ok {
		return recipe{}
	}
	tool := c.manager(m)
	r := recipe{kind: tool.name}
	if strings.Contains(string(slices.Concat(m.Dependencies, m.DevDependencies, m.Workspaces)), `"`) || c.has("pnpm-workspace.yaml") {
		r.setup = tool.install
	}
	if command := m.testCommand(tool); command != "" {
		r.check("test", command)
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

func (m manifest) testCommand(tool manager) string {
	for _, name := range []string{"test", "test:run", "test:ci", "test:unit"} {
		if !m.checks(name) || strings.Contains(m.Scripts[name], "no test specified") {
			continue
		}
		command := tool.name + " run " + name
		if name == "test" {
			command = tool.name + " test"
		}
		if m.watchesUnlessCI(name) {
			return "CI=true " + command
		}
		return command
	}
	for _, runner := range []string{"vitest run", "jest", "mocha"} {
		if strings.Contains(string(m.DevDependencies), `"`+strings.Fields(runner)[0]+`"`) {
			return tool.exec + " " + runner
		}
	}
	return ""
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
		if slices.Contains([]string{"npm", "pnpm", "yarn", "run-s", "run-p", "npm-run-all"}, words[0]) {
			for _, word := range words[1:] {
				seen = m.reached(word, seen)
			}
		}
	}
	return seen
}
