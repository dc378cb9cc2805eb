package provider

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// standIns makes a machine that has only the given programs, each a script, and no settings.
func standIns(t *testing.T, script string, programs ...string) {
	t.Helper()
	dir := t.TempDir()
	for _, program := range programs {
		writeFile(t, dir, program, "#!/bin/sh\n"+script)
	}
	t.Setenv("PATH", dir)
	t.Setenv("HOME", dir)
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("CODEX_API_KEY", "")
}

func prepare(t *testing.T, name string, write bool, prompt string) (Invocation, string) {
	t.Helper()
	dir := t.TempDir()
	in, _, err := Prepare(Request{
		Spec: Spec{Name: name, Model: "M"}, Dir: "/repo", Write: write, GitDirs: []string{"/a", "/b"}, Scratch: dir,
		Prompt: writeFile(t, dir, "prompt", prompt),
		Schema: writeFile(t, dir, "schema", `{"$schema": "draft", "type": "object"}`),
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return in, dir
}

func TestCommandLines(t *testing.T) {
	standIns(t, "", "claude", "codex", "gemini", "grok", "kimi", "agy")
	for name, want := range map[string]struct{ read, write string }{
		"claude": {
			`--model M --permission-mode dontAsk --restricted --strict-mcp-config --tools Read,Grep,Glob,Bash --add-dir /repo --json-schema {"type":"object"}`,
			`--model M --permission-mode acceptEdits --allowedTools Bash --json-schema {"type":"object"}`,
		},
		"codex": {
			"--skip-git-repo-check -s read-only --ignore-rules -m M --output-schema DIR/schema -",
			"--skip-git-repo-check -s workspace-write --add-dir /a --add-dir /b -m M --output-schema DIR/schema -",
		},
		"gemini":      {"--skip-trust -m M --approval-mode default --policy DIR/read-only.toml", "--skip-trust -m M --approval-mode yolo"},
		"grok":        {"/dev/stdin --tools read_file,grep,list_dir --disallowed-tools search_tool,use_tool -m M", "/dev/stdin --always-approve -m M"},
		"kimi":        {"-m M --agent-file DIR/reader.md -p Your instructions are in the file DIR/prompt", "-m M -p Your"},
		"antigravity": {"--sandbox --model M", "--dangerously-skip-permissions --model M"},
	} {
		for write, want := range map[bool]string{false: want.read, true: want.write} {
			in, dir := prepare(t, name, write, "the private brief")
			line := strings.ReplaceAll(strings.Join(in.Argv, " "), dir, "DIR")
			if !strings.Contains(line, want) || strings.Contains(line, "private brief") {
				t.Errorf("%s, write=%t:\n got %s\nwant %s", name, write, line, want)
			}
			for _, arg := range in.Argv {
				if _, err := os.Stat(arg); strings.HasPrefix(arg, dir) && err != nil {
					t.Errorf("%s: %v", name, err)
				}
			}
		}
	}
}

func TestABriefStaysText(t *testing.T) {
	standIns(t, "", "claude", "codex", "gemini", "grok")
	for _, c := range []struct{ name, prompt, want string }{
		{"claude", " /init now", literalNote + " /init now"},
		{"gemini", "/init", literalNote + "/init"},
		{"claude", "@.env and\n@~/.ssh/id", claudeMention.note() + "\\@.env and\n\\@~/.ssh/id"},
		{"claude", "me@example.com\n@@ -1 +1 @@\n", "me@example.com\n@@ -1 +1 @@\n"},
		{"gemini", "see(@.env)", geminiMention.note() + `see(\@.env)`},
		{"grok", "@@ see @.env", grokMention.note() + `@@ see @\.env`},
		{"codex", "/init @.env", "/init @.env"},
	} {
		if in, _ := prepare(t, c.name, false, c.prompt); in.Stdin != c.want {
			t.Errorf("%s gets %q, want %q", c.name, in.Stdin, c.want)
		}
	}
	if in, dir := prepare(t, "codex", false, strings.Repeat("x", 2<<20)); !strings.Contains(in.Stdin, filepath.Join(dir, "prompt.md")) {
		t.Errorf("codex gets %d bytes, more than it takes", len(in.Stdin))
	}
	if in, _ := prepare(t, "gemini", false, "x"); !slices.Contains(in.Unset, "GEMINI_CLI_TRUST_WORKSPACE") {
		t.Error("gemini would trust the project's hooks")
	}
}

func TestClaudeKeepsItsLoginAndNoGrant(t *testing.T) {
	standIns(t, "", "claude")
	config := t.TempDir()
	t.Setenv("CLAUDE_CONFIG_DIR", config)
	writeFile(t, config, "settings.json", `{"env":{"ANTHROPIC_API_KEY":"made-up-key"},"apiKeyHelper":"helper",
		"permissions":{"allow":["Write"],"deny":["Read(.env)"],"defaultMode":"acceptEdits"},"hooks":{"Stop":[]}}`)

	in, _ := prepare(t, "claude", false, "x")
	path := in.Argv[slices.Index(in.Argv, "--settings")+1]
	got, _ := os.ReadFile(path)
	if want := `{"env":{"ANTHROPIC_API_KEY":"made-up-key"},"apiKeyHelper":"helper","permissions":{"deny":["Read(.env)"]}}`; string(got) != want {
		t.Fatalf("got %s\nwant %s", got, want)
	}
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("mode %s", info.Mode())
	}
	if !slices.Equal(in.Secrets, []string{"ANTHROPIC_API_KEY=made-up-key"}) {
		t.Errorf("secrets %q", in.Secrets)
	}
}

func TestExamine(t *testing.T) {
	standIns(t, `[ "$1" = --version ] || { echo "no $1"; exit 1; }; echo codex-cli 0.169.0`, "gemini", "codex")
	if got := Installed(); !slices.Equal(got, []string{"codex", "gemini"}) {
		t.Errorf("installed: %q", got)
	}
	failing := func(name string) (names []string) {
		for _, check := range Examine(t.Context(), Spec{Name: name}).Checks {
			if !check.OK && check.Remedy != "" {
				names = append(names, check.Name)
			}
		}
		return names
	}
	for name, want := range map[string][]string{"claude": {"program"}, "nope": {"program"}, "gemini": {"login"}, "codex": {"login", "sandbox"}} {
		if got := failing(name); !slices.Equal(got, want) {
			t.Errorf("%s fails %q, want %q", name, got, want)
		}
	}
	t.Setenv("CODEX_API_KEY", "made-up-key")
	if got := failing("codex"); !slices.Equal(got, []string{"sandbox"}) {
		t.Errorf("with a key, codex fails %q", got)
	}
	if got := Examine(t.Context(), Spec{Name: "codex"}).Version; got != "0.169.0" {
		t.Errorf("version %q", got)
	}
}
