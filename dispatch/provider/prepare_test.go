package provider

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/internal/testkit/gittest"
)

// invoke prepares r with the prompt "The task.".
func invoke(t *testing.T, r Request) (Invocation, error) {
	t.Helper()
	r.Scratch = t.TempDir()
	r.Prompt = writeFile(t, r.Scratch, "prompt", "The task.")
	in, _, err := Prepare(r, nil)
	return in, err
}

func folderOf(t *testing.T, files gittest.Files) string {
	t.Helper()
	dir := gittest.At(t, t.TempDir())
	dir.Write(files)
	return dir.Dir
}

func TestShimsArePassedOver(t *testing.T) {
	const shim = "#!/bin/sh\necho 0.0.1\n"
	standIns(t, "echo 9.9.9", "claude")
	plain := os.Getenv("PATH")
	shims := folderOf(t, gittest.Files{"cmux-cli-shims/1/claude": shim, "cmux-cli-shims/1/codex": shim, "cmux NIGHTLY.app/Contents/Resources/bin/grok": shim})
	ahead := shims + "/cmux-cli-shims/1:" + shims + "/cmux NIGHTLY.app/Contents/Resources/bin"
	t.Setenv("PATH", ahead+":"+plain)

	if got := Installed(); !slices.Equal(got, []string{"claude"}) {
		t.Errorf("installed: %q", got)
	}
	if got := Examine(t.Context(), Spec{Name: "claude"}).Version; got != "9.9.9" {
		t.Errorf("version %q", got)
	}
	for _, spec := range []Spec{{Name: "claude"}, {Command: []string{"claude"}}, {ACP: []string{"claude"}}} {
		in, err := invoke(t, Request{Spec: spec})
		if err != nil || in.Argv[0] != plain+"/claude" || !slices.Contains(in.Set, "PATH="+plain+":"+ahead) {
			t.Errorf("%+v: %+v, %v", spec, in, err)
		}
	}
	if _, err := invoke(t, Request{Spec: Spec{Name: "codex"}}); err == nil || !strings.Contains(err.Error(), "not on the PATH") {
		t.Errorf("a shim alone gives %v", err)
	}
}

func TestInstructions(t *testing.T) {
	both := folderOf(t, gittest.Files{agentsFile: "Use tabs.", claudeFile: "\ufeffBe brief.\r\n"})
	linked := folderOf(t, gittest.Files{agentsFile: "Use tabs."})
	escaping := t.TempDir()
	for link, target := range map[string]string{filepath.Join(linked, claudeFile): agentsFile, filepath.Join(escaping, agentsFile): filepath.Join(both, agentsFile)} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	for name, c := range map[string]struct {
		dir         string
		loaded      []string
		tabs, brief int
	}{
		"both":                    {both, nil, 1, 1},
		"less the CLI's own":      {both, codex.loads, 0, 1},
		"a link counts once":      {linked, nil, 1, 0},
		"and not if it is loaded": {linked, claude.loads, 0, 0},
		"no link leads out":       {escaping, nil, 0, 0},
	} {
		got := instructions(c.dir, "vote", c.loaded)
		if strings.Count(got, "Use tabs.") != c.tabs || strings.Count(got, ">\nBe brief.\n<") != c.brief || (got == "") != (c.tabs+c.brief == 0) {
			t.Errorf("%s: %q", name, got)
		}
	}
	if got := instructions(folderOf(t, gittest.Files{agentsFile: strings.Repeat("x", 2*maxInstructions)}), "analyse", nil); !strings.Contains(got, "Read AGENTS.md") {
		t.Errorf("a long file gives %.200q", got)
	}
	dir := folderOf(t, gittest.Files{agentsFile: strings.Repeat("x", 22<<10)})
	if vote := instructions(dir, "vote", nil); len(vote) > 300 || !strings.Contains(vote, agentsFile) || len(instructions(dir, "analyse", nil)) < 22<<10 {
		t.Errorf("a voter gets %.400q, or an analyser too little", vote)
	}
}

func TestClaudeKeepsTheProjectsProhibitions(t *testing.T) {
	standIns(t, "", "claude")
	r := Request{Spec: Spec{Name: "claude"}, Project: t.TempDir()}
	r.Dir = folderOf(t, gittest.Files{".claude/settings.json": `{"permissions":{"deny":["Read(/keys/**)","Bash(/bin/cat *)"],"ask":["Read(.env)"],"allow":["Write"]},"apiKeyHelper":"x"}`})
	gittest.At(t, r.Project).Write(gittest.Files{".claude/settings.local.json": `{"permissions":{"deny":["Read(/` + r.Project + `/dump)"]}}`})
	in, err := invoke(t, r)
	if err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(in.Argv[slices.Index(in.Argv, "--settings")+1])
	if want := `{"permissions":{"deny":["Bash(/bin/cat *)","Read(./dump)","Read(./keys/**)","Read(/` + r.Project + `/dump)"],"ask":["Read(.env)"]}}`; string(got) != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	r.Dir = folderOf(t, gittest.Files{".claude/settings.json": `{"permissions":{"deny":["Read(.env)",]}}`})
	if _, err := invoke(t, r); err == nil || !strings.Contains(err.Error(), "settings.json is not valid JSON") {
		t.Errorf("broken rules give %v", err)
	}
}

func TestCodexFollowsItsConfig(t *testing.T) {
	standIns(t, `[ -z "$BROKEN" ] && echo '[{"name":"a.b"},{"name":"c"}]'`, "codex")
	line := func(config string, r Request) string {
		t.Setenv("CODEX_HOME", folderOf(t, gittest.Files{"config.toml": config}))
		r.Name = "codex"
		in, err := invoke(t, r)
		if err != nil {
			return err.Error()
		}
		return strings.Join(in.Argv, " ") + " < " + in.Stdin
	}
	const own, servers = "model_reasoning_effort = \"low\"\n", "[mcp_servers.c]\n"
	for got, c := range map[string]struct{ want, not string }{
		line("", Request{}):                               {"model_reasoning_effort=medium", "loopback"},
		line(own, Request{}):                              {"features.hooks=false", "model_reasoning_effort"},
		line(own, Request{Spec: Spec{Effort: "max"}}):     {"model_reasoning_effort=max", "mcp_servers"},
		line(own, Request{Spec: Spec{Effort: "minimal"}}): {"model_reasoning_effort=low", "minimal"},
		line(servers, Request{}):                          {`mcp_servers={"a.b"={enabled=false},"c"={enabled=false}}`, "loopback"},
		line(servers, Request{Write: true}):               {"not even loopback", "features.hooks"},
	} {
		if !strings.Contains(got, c.want) || strings.Contains(got, c.not) {
			t.Errorf("want %q and not %q in: %s", c.want, c.not, got)
		}
	}
	t.Setenv("BROKEN", "1")
	if got := line(servers, Request{}); !strings.Contains(got, "cannot switch its MCP servers off") {
		t.Errorf("with no list of the servers: %s", got)
	}
}

func TestOpencodeReadsNoProjectWithPlugins(t *testing.T) {
	standIns(t, "", "opencode")
	for name, content := range map[string]string{".opencode/plugins/a.ts": "x", "opencode.jsonc": `{"plugin": ["a"]}`} {
		r := Request{Spec: Spec{Name: "opencode"}, Dir: folderOf(t, gittest.Files{name: content})}
		if _, err := invoke(t, r); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("with %s: %v", name, err)
		}
		r.Write = true
		if _, err := invoke(t, r); err != nil {
			t.Errorf("a writer, with %s: %v", name, err)
		}
	}
}

func TestCheckEffort(t *testing.T) {
	for spec, want := range map[*Spec]string{
		{Name: "gemini"}:                        "",
		{Name: "claude", Effort: "max"}:         "",
		{Name: "opencode", Effort: "on"}:        "",
		{Command: []string{"x"}, Effort: "any"}: "",
		{Name: "grok", Effort: "max"}:           "choose from minimal",
		{Name: "gemini", Effort: "high"}:        "own settings",
	} {
		if err := spec.CheckEffort(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", spec, err)
		}
	}
}

func TestOlder(t *testing.T) {
	for version, want := range map[string]bool{"2.1.99": true, "1.9": true, "2.1.328": false, "2.1.328-beta": false, "2.10.0": false, "": false} {
		if older(version, "2.1.328") != want {
			t.Errorf("older(%q) is %t", version, !want)
		}
	}
}
