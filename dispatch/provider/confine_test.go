package provider

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
)

// operator makes a machine with every CLI, the given files in its home, and no secret but those of variables.
func operator(t *testing.T, files map[string]string, variables ...string) string {
	t.Helper()
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, "GO") && name != "TMPDIR" {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	standIns(t, "", "claude", "codex", "gemini", "grok", "kimi", "opencode", "agy", "copilot", "own")
	home := disk.Resolved(t.TempDir())
	t.Setenv("HOME", home)
	os.Unsetenv("CODEX_API_KEY")
	for name, content := range files {
		if err := disk.Write(filepath.Join(home, name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	for _, entry := range variables {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, strings.Replace(value, "~", home, 1))
	}
	return home
}

func confined(t *testing.T, spec Spec, kind sandbox.Kind) (Invocation, Request) {
	t.Helper()
	dir := t.TempDir()
	r := Request{Spec: spec, Dir: t.TempDir(), Write: true, Scratch: dir, Prompt: writeFile(t, dir, "prompt", "x")}
	if kind != sandbox.None {
		r.Policy = &sandbox.Policy{Kind: kind, Write: []string{r.Dir}, Home: &sandbox.Home{}}
	}
	in, _, err := Prepare(r, nil)
	if err != nil {
		t.Fatal(err)
	}
	return in, r
}

func TestEachProviderGetsOnlyItsOwnKeys(t *testing.T) {
	secrets := []string{
		"ANTHROPIC_API_KEY", "AWS_SECRET_ACCESS_KEY", "AZURE_CLIENT_SECRET", "CODEX_API_KEY", "GEMINI_API_KEY", "GH_TOKEN",
		"GOOGLE_APPLICATION_CREDENTIALS", "KIMI_API_KEY", "OPENROUTER_API_KEY", "SHOP_TOKEN", "SSH_AUTH_SOCK", "XAI_API_KEY",
	}
	keys := []string{
		".aws/credentials", ".azure/msal_token_cache.json", ".claude/.credentials.json", ".codex/auth.json", ".config/gcloud/application_default_credentials.json",
		".gemini/oauth_creds.json", ".grok/auth.json", ".kimi-code/credentials/kimi-code.json", ".local/share/opencode/auth.json", ".shop-key", ".ssh/id",
	}
	type files = map[string]string
	for name, c := range map[string]struct {
		spec            Spec
		files           files
		set             string
		variables, keys string
	}{
		"claude":                    {spec: Spec{Name: "claude"}, variables: "ANTHROPIC_API_KEY", keys: ".claude/.credentials.json"},
		"claude on Bedrock":         {Spec{Name: "claude"}, files{".claude/settings.json": `{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}`}, "", "ANTHROPIC_API_KEY AWS_SECRET_ACCESS_KEY", ".aws/credentials .claude/.credentials.json"},
		"claude off Bedrock":        {Spec{Name: "claude"}, nil, "CLAUDE_CODE_USE_BEDROCK=0", "ANTHROPIC_API_KEY", ".claude/.credentials.json"},
		"claude on Vertex":          {Spec{Name: "claude"}, nil, "CLAUDE_CODE_USE_VERTEX=1", "ANTHROPIC_API_KEY GOOGLE_APPLICATION_CREDENTIALS", ".claude/.credentials.json .config/gcloud/application_default_credentials.json"},
		"claude on Foundry":         {Spec{Name: "claude"}, nil, "CLAUDE_CODE_USE_FOUNDRY=true", "ANTHROPIC_API_KEY AZURE_CLIENT_SECRET", ".azure/msal_token_cache.json .claude/.credentials.json"},
		"claude with a helper":      {Spec{Name: "claude"}, files{".claude/settings.json": `{"apiKeyHelper": "cat ~/.shop-key || echo $SHOP_TOKEN"}`}, "", "ANTHROPIC_API_KEY SHOP_TOKEN", ".claude/.credentials.json .shop-key"},
		"claude with a certificate": {Spec{Name: "claude"}, nil, "CLAUDE_CODE_CLIENT_CERT=~/.shop-key", "ANTHROPIC_API_KEY", ".claude/.credentials.json .shop-key"},
		"codex with a gateway": {
			Spec{Name: "codex"}, files{".codex/config.toml": "[model_providers.shop]\nenv_key = \"SHOP_TOKEN\"\n[shell_environment_policy]\ninclude_only = [\"GH_TOKEN\"]\n"},
			"", "CODEX_API_KEY SHOP_TOKEN", ".codex/auth.json",
		},
		"gemini":             {spec: Spec{Name: "gemini"}, variables: "GEMINI_API_KEY", keys: ".gemini/oauth_creds.json"},
		"gemini on Vertex":   {Spec{Name: "gemini"}, nil, "GOOGLE_GENAI_USE_VERTEXAI=true", "GEMINI_API_KEY GOOGLE_APPLICATION_CREDENTIALS", ".config/gcloud/application_default_credentials.json .gemini/oauth_creds.json"},
		"gemini over ACP":    {spec: Spec{Name: "g", ACP: []string{"gemini", "--acp"}}, variables: "GEMINI_API_KEY", keys: ".gemini/oauth_creds.json"},
		"grok":               {spec: Spec{Name: "grok"}, variables: "XAI_API_KEY", keys: ".grok/auth.json"},
		"kimi":               {spec: Spec{Name: "kimi"}, variables: "KIMI_API_KEY", keys: ".kimi-code/credentials/kimi-code.json"},
		"antigravity":        {spec: Spec{Name: "antigravity"}, variables: "GEMINI_API_KEY", keys: ".gemini/oauth_creds.json"},
		"copilot":            {spec: Spec{Name: "copilot"}, variables: "GH_TOKEN"},
		"opencode":           {spec: Spec{Name: "opencode", Model: "openrouter/x"}, variables: "OPENROUTER_API_KEY", keys: ".local/share/opencode/auth.json"},
		"a confined command": {spec: Spec{Name: "own", Command: []string{"own"}, Sandbox: new(true), Variables: []string{"SHOP_TOKEN"}}, variables: "SHOP_TOKEN"},
	} {
		t.Run(name, func(t *testing.T) {
			all, variables := files{}, strings.Fields(c.set)
			for _, key := range keys {
				all[key] = "{}"
			}
			maps.Copy(all, c.files)
			for _, secret := range secrets {
				variables = append(variables, secret+"=made-up")
			}
			home := operator(t, all, variables...)
			for _, kind := range []sandbox.Kind{sandbox.None, sandbox.Landlock} {
				in, _ := confined(t, c.spec, kind)
				if kept := slices.DeleteFunc(slices.Clone(secrets), func(name string) bool { return slices.Contains(in.Unset, name) }); strings.Join(kept, " ") != c.variables {
					t.Errorf("under %q it keeps %q, want %s", kind, kept, c.variables)
				}
				if (in.Policy == nil) != (kind == sandbox.None) {
					t.Fatalf("under %q its policy is %v", kind, in.Policy)
				}
			}
			in, r := confined(t, c.spec, sandbox.Landlock)
			read := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
				return !in.Policy.Reads(filepath.Join(home, key)) && !disk.Exists(filepath.Join(r.Scratch, "state", key))
			})
			if strings.Join(read, " ") != c.keys {
				t.Errorf("it reads %q, want %s", read, c.keys)
			}
			for name := range all {
				if in.Policy.Writes(filepath.Join(home, name)) {
					t.Errorf("it writes %s", name)
				}
			}
		})
	}
}

func TestAProgramOfTheOperatorsKeepsItsVariables(t *testing.T) {
	operator(t, nil, "SHOP_TOKEN=made-up")
	for _, spec := range []Spec{{Name: "own", Command: []string{"own"}}, {Name: "own", ACP: []string{"own"}}} {
		if in, _ := confined(t, spec, sandbox.None); in.Unset != nil || spec.Confined() != (spec.ACP != nil) {
			t.Errorf("%+v loses %q", spec, in.Unset)
		}
	}
}

func TestACLIsOwnSandboxIsLeftOutWhereItCannotStart(t *testing.T) {
	operator(t, nil)
	if in, _ := confined(t, Spec{Name: "codex"}, sandbox.Landlock); !slices.Contains(in.Argv, "danger-full-access") || strings.Contains(in.Stdin, "loopback") {
		t.Errorf("codex gets %q and %q", in.Argv, in.Stdin)
	}
	in, _ := confined(t, Spec{Name: "claude"}, sandbox.Landlock)
	if got := disk.Text(in.Argv[slices.Index(in.Argv, "--settings")+1]); got != `{"sandbox":{"enabled":false}}` {
		t.Errorf("claude gets %s", got)
	}
}

func TestARefreshedLoginReachesEveryoneAtOnce(t *testing.T) {
	const name = ".claude/.credentials.json"
	home := operator(t, map[string]string{name: `{"token":1}`, ".ssh/id": "private"})
	operators, copies := filepath.Join(home, name), []string{}
	var stops []func() error
	for range 2 {
		in, r := confined(t, Spec{Name: "claude"}, sandbox.Landlock)
		stop, err := in.Logins.Share(r.Scratch)
		if err != nil {
			t.Fatal(err)
		}
		stops, copies = append(stops, stop), append(copies, filepath.Join(r.Scratch, "state", name))
	}
	for i, writer := range []string{copies[0], operators, copies[1]} {
		token := fmt.Sprintf(`{"token":%d}`, i+2)
		if err := disk.Write(writer, []byte(token)); err != nil {
			t.Fatal(err)
		}
		for deadline := time.Now().Add(time.Minute); disk.Text(operators)+disk.Text(copies[0])+disk.Text(copies[1]) != strings.Repeat(token, 3); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s did not reach everyone from %s", token, writer)
			}
		}
	}

	// Neither half a login nor a link to another secret goes back.
	err := errors.Join(os.WriteFile(copies[0], []byte(`{"tok`), 0o600), os.Remove(copies[1]), os.Symlink(home+"/.ssh/id", copies[1]), stops[0](), stops[1]())
	if info, _ := os.Stat(operators); err != nil || disk.Text(operators) != `{"token":4}` || info.Mode().Perm() != 0o600 {
		t.Errorf("the operator has %s: %v", disk.Text(operators), err)
	}
}
