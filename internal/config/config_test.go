package config

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"okstra/internal/sys/disk"
	"okstra/schemas"

	"github.com/google/go-cmp/cmp"
)

// project saves both configs in private folders, and returns the project's root.
func project(t *testing.T, user, own string) string {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	root := t.TempDir()
	save(t, filepath.Join(disk.ConfigHome(), "config.yaml"), user)
	save(t, projectFile(root), own)
	return root
}

func save(t *testing.T, path, content string) {
	t.Helper()
	if err := disk.Write(path, []byte(content)); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, root string) Config {
	t.Helper()
	c, err := Load(root)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTheProjectLiesOverTheUser(t *testing.T) {
	root := project(t, `
workers: [claude, codex]
timeout: 10m
language: ko
providers: {alpha: {command: [a], tty: true}, beta: {command: [b], tty: true}}
qa: {test: user test, vet: user vet}
worktree: {copy: [.env], setup: make}
prices: {alpha: {input: 1, output: 2}}
`, `
workers: alpha, beta:Big
providers: {alpha: {model: small}, beta: {command: c --flag}}
qa: {lint: own lint, test: own test}
worktree: {copy: []}
prices: {beta: {input: 3, cached: 0, output: 4}}
`)
	if err := Trust(root, load(t, root).Untrusted.Digest); err != nil {
		t.Fatal(err)
	}
	want := Config{
		Workers: []string{"alpha", "beta:Big"}, Timeout: 10 * time.Minute, Language: "ko",
		Providers: map[string]Provider{"alpha": {Command: []string{"a"}, TTY: true, Model: "small"}, "beta": {Command: []string{"c", "--flag"}}},
		QA:        []Check{{"test", "own test"}, {"vet", "user vet"}, {"lint", "own lint"}},
		Worktree:  Worktree{Copy: []string{}, Setup: "make"},
		Prices:    map[string]Price{"alpha": {1, 1, 2}, "beta": {3, 0, 4}},
	}
	if diff := cmp.Diff(want, load(t, root)); diff != "" {
		t.Error(diff)
	}
}

func TestNoConfigIsNeeded(t *testing.T) {
	root := project(t, "# nothing\n", "---\nworkers:\n")
	for _, dir := range []string{root, t.TempDir()} {
		if diff := cmp.Diff(Config{}, load(t, dir)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestConfigAsPeopleSaveIt(t *testing.T) {
	want := Config{Workers: []string{"claude", "codex"}, Backend: "tmux-pane", Panes: Panes{"split"}}
	for _, source := range []string{
		"\uFEFFworkers: [claude, codex]\r\nbackend: tmux-pane\r\npanes: {layout: split}\r\n",
		"Workers: Claude,Codex,\nBACKEND: TMUX_PANE\nPanes:\n  Layout: Split",
		"---\nworkers:\u00A0[claude,\u00A0codex]\nbackend: “tmux-pane”\npanes:\n\u00A0\u00A0layout: split\n---\n",
	} {
		if diff := cmp.Diff(want, load(t, project(t, "", source))); diff != "" {
			t.Errorf("%q\n%s", source, diff)
		}
	}
}

var faults = map[string]string{
	"\nwokers: [a]":                          `line 2: unknown key "wokers"; did you mean "workers"?`,
	"worktree:\n  steup: x":                  `line 2: worktree: unknown key "steup"; did you mean "setup"?`,
	"qa: {test: npm\u00A0test}":              "holds a no-break space",
	"```yaml\nwriter: a\n```":                "line 1: a Markdown fence",
	"\nwriter: \x1b[1ma":                     "line 2: holds a control character",
	"zzz: 1":                                 "use one of architecture, backend,",
	"backend: tmux":                          "use one of auto, tmux-pane, cmux-pane, pty",
	"timeout: 30":                            `line 1: timeout: "30" is not a length of time`,
	"writer: a\nWriter: b":                   `line 2: "Writer" is already set on line 1`,
	"qa:\n\ttest: x":                         "line 2: indented with a tab",
	"qa: [go test]":                          "qa: expected lines of `key: value`",
	"qa: {test: }":                           "qa.test: has no command",
	"writer: a\nqa: a: b":                    "line 2: not valid YAML",
	"writer: a\n---\ncritic: b":              "line 2: a second YAML document",
	"workers: claude codex":                  "with commas between",
	"workers: [\"claude:--yolo\"]":           "is not a model",
	"providers: {../x: {command: [a]}}":      "cannot be a provider's name",
	"providers: {report-writer: {model: a}}": "the report writer's id",
	"providers: {a: {command: []}}":          "names no program",
	"providers: {a: {command: a | b}}":       "no shell reads this",
	"worktree: {copy: [a/../../x]}":          "not among the project's own files",
	"worktree: {copy: [/etc]}":               "not among the project's own files",
	"worktree: {copy: [.git/config]}":        "not among the project's own files",
	"prices: {a: {input: 1}}":                "needs both input and output",
	"prices:\n  a:\n    input: 1,5":          `line 3: prices.a.input: "1,5" is not a price`,
	"language: \xb1\xb9":                     "line 1: is not UTF-8",
}

func TestFaultsNameFileLineAndFix(t *testing.T) {
	refused := func(source, want string) {
		root := project(t, "", source)
		if _, err := Load(root); err == nil || !strings.HasPrefix(err.Error(), projectFile(root)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", source, err, want)
		}
	}
	for source, want := range faults {
		refused(source, want)
	}
	refused(strings.Repeat("#", maxSize+1), "limit of 256 KB")
}

func TestAnACPAgentWaitsForTrustAndAnEffortDoesNot(t *testing.T) {
	root := project(t, "", "providers: {a: {acp: [./agent, acp]}, codex: {effort: High}}\nworkers: ['Claude@MAX:us:opus@1']")
	before := load(t, root)
	if _, known := before.Providers["a"]; known || before.Providers["codex"].Effort != "high" || before.Workers[0] != "claude@max:us:opus@1" {
		t.Errorf("before trust: %+v", before)
	}
	if err := Trust(root, before.Untrusted.Digest); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{filepath.Join(root, "agent"), "acp"}, load(t, root).Providers["a"].ACP); diff != "" {
		t.Error(diff)
	}
	for source, want := range map[string]string{
		"providers: {a: {acp: [x], command: [y]}}": "both command and acp",
		"providers: {a: {acp: [x], tty: true}}":    "not with acp",
		"providers: {a: {effort: --yolo}}":         "not a reasoning effort",
	} {
		if _, err := Load(project(t, "", source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestCommandsWaitForTrust(t *testing.T) {
	const commands = "providers: {a: {command: [x, y z]}}\nqa: {test: \"ok\\rrm x\"}\nworktree: {setup: s, copy: [.env]}\n"
	root := project(t, "", commands+"language: ko")
	before := load(t, root)
	shown := []string{"providers.a: x 'y z'", `qa.test: "ok\rrm x"`, "worktree.setup: s", "worktree.copy: .env"}
	if diff := cmp.Diff(shown, before.Untrusted.Commands); diff != "" {
		t.Error(diff)
	}
	if before.commands() != nil || before.Language != "ko" || !strings.Contains(before.Untrusted.Error(), "okstra trust") {
		t.Errorf("before trust: %+v", before)
	}

	save(t, projectFile(root), strings.Replace(commands, "y z", "y, z", 1))
	if err := Trust(root, before.Untrusted.Digest); err == nil {
		t.Error("commands that changed after they were shown were trusted")
	}
	save(t, projectFile(root), "# a comment\n"+commands)
	if err := Trust(root, before.Untrusted.Digest); err != nil {
		t.Fatal(err)
	}
	if after := load(t, root); after.Untrusted != nil || !slices.Equal(after.commands(), shown) {
		t.Errorf("after trust: %+v", after)
	}

	other := t.TempDir()
	save(t, projectFile(other), commands)
	save(t, projectFile(root), strings.Replace(commands, ".env", ".npmrc", 1))
	if load(t, other).Untrusted == nil || load(t, root).Untrusted == nil {
		t.Error("trust reached another project or other commands")
	}
}

func TestCostTakesTheClosestPrice(t *testing.T) {
	c := Config{Prices: map[string]Price{"a:big": {1, 2, 3}, "big": {10, 20, 30}, "a": {100, 200, 300}}}
	usage := schemas.Usage{Input: 1e6, Cached: 2e6, Output: 3e6}
	for worker, want := range map[[2]string]*float64{{"a", "Big"}: new(14.0), {"b", "big"}: new(140.0), {"a", ""}: new(1400.0), {"b", ""}: nil} {
		if diff := cmp.Diff(want, c.Cost(worker[0], worker[1], usage)); diff != "" {
			t.Error(worker, diff)
		}
	}
}

func TestTheManualListsEveryKey(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference/config.md")
	if err != nil {
		t.Fatal(err)
	}
	sections := map[string]keys{
		"providers.NAME": new(Provider).keys(), "prices.NAME": new(Price).keys(), "mcp.NAME": new(MCPServer).keys(),
		"worktree": new(Worktree).keys(), "panes": new(Panes).keys(), "architecture": new(Architecture).keys(), "vote": new(Vote).keys(), "qa": {"NAME": nil},
		"projects": {"NAME": nil}, "sandbox": new(Sandbox).keys(), "services.NAME": new(Service).keys(),
	}
	top := new(Config).keys()
	var known, listed []string
	for section, inner := range sections {
		delete(top, strings.TrimSuffix(section, ".NAME"))
		for key := range inner {
			known = append(known, section+"."+key)
		}
	}
	for key := range top {
		known = append(known, key)
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `(.+?)` \\|").FindAllStringSubmatch(string(page), -1) {
		listed = append(listed, row[1])
	}
	slices.Sort(known)
	slices.Sort(listed)
	if diff := cmp.Diff(known, listed); diff != "" {
		t.Errorf("(-code +manual)\n%s", diff)
	}
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(string(page))
	if _, err := parse(example[1], "the manual's example"); err != nil {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	for source := range faults {
		f.Add(source)
	}
	f.Add("providers: &p {a: *p}\nworktree: {copy: [a, b/*]}")
	f.Fuzz(func(t *testing.T, source string) {
		c, err := parse(source, "config.yaml")
		if err != nil && !strings.HasPrefix(err.Error(), "config.yaml: line ") {
			t.Errorf("no line in %q", err)
		}
		for _, path := range c.Worktree.Copy {
			if !filepath.IsLocal(path) {
				t.Errorf("%q leaves the project", path)
			}
		}
	})
}
