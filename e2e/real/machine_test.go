//go:build real

package real

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/config"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mockmodel"
	"okstra/schemas"
)

const madeUpKey = "sk-made-up-key-0123456789"

// keyVariables names where each CLI finds its key.
var keyVariables = map[string]string{
	"claude": "ANTHROPIC_API_KEY", "codex": "CODEX_API_KEY", "gemini": "GEMINI_API_KEY", "grok": "XAI_API_KEY", "kimi": "KIMI_MODEL_API_KEY",
}

// A machine is an operator's: a project, and a home in which every CLI is logged in to the mock.
// The rig's scripted providers are there too.
type machine struct {
	*rig.Project
	t    *testing.T
	home gittest.Repo

	mu    sync.Mutex
	heard []mockmodel.Conversation
}

func newMachine(t *testing.T, script mockmodel.Script) *machine {
	need(t, "claude", "codex", "gemini", "grok")
	m := &machine{Project: rig.Shop(t), t: t}
	m.home = gittest.At(t, m.Home)
	server := httptest.NewServer(mockmodel.Handler(func(c mockmodel.Conversation) []mockmodel.Step {
		m.mu.Lock()
		m.heard = append(m.heard, c)
		m.mu.Unlock()
		if c.Key != madeUpKey {
			return []mockmodel.Step{mockmodel.Refuse(http.StatusUnauthorized)}
		}
		return script(c)
	}))
	t.Cleanup(server.Close)

	temp := gittest.TempDir(t)
	m.Env = append(m.Env,
		"TMPDIR="+temp, "CLAUDE_CODE_TMPDIR="+temp,
		"ANTHROPIC_BASE_URL="+server.URL+"/claude", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
		"GOOGLE_GEMINI_BASE_URL="+server.URL+"/gemini",
		"GROK_XAI_API_BASE_URL="+server.URL+"/none", "GROK_CLI_CHAT_PROXY_BASE_URL="+server.URL+"/none", "GROK_DISABLE_AUTOUPDATER=1",
		"KIMI_MODEL_BASE_URL="+server.URL+"/kimi", "KIMI_MODEL_NAME=mock", "KIMI_MODEL_PROVIDER_TYPE=anthropic",
		"KIMI_DISABLE_TELEMETRY=1", "KIMI_CODE_NO_AUTO_UPDATE=1", "KIMI_MODEL_CAPABILITIES=image_in",
		"OPENCODE_DISABLE_MODELS_FETCH=1")
	for _, cli := range clis {
		m.setKey(cli, madeUpKey)
	}
	m.home.Write(gittest.Files{
		".gitconfig":                     "[user]\nname = Test\nemail = test@example.invalid\n",
		".codex/config.toml":             fmt.Sprintf(codexConfig, server.URL),
		".gemini/settings.json":          "{" + geminiSettings + "}",
		".grok/config.toml":              fmt.Sprintf(grokConfig, server.URL),
		".config/opencode/opencode.json": fmt.Sprintf(opencodeConfig, server.URL),
		".config/okstra/config.yaml":     m.home.Read(".config/okstra/config.yaml") + acpConfig,
	})
	return m
}

const codexConfig = `model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.mock]
name = "mock"
base_url = "%s/codex/v1"
wire_api = "responses"
requires_openai_auth = true
`

const geminiSettings = `"security": {"auth": {"selectedType": "gemini-api-key"}},
"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}`

const grokConfig = `[features]
telemetry = false
remote_fetch = false

[models]
default = "mock"

[model.mock]
model = "mock"
base_url = "%s/grok/v1"
env_key = "XAI_API_KEY"
api_backend = "messages"
`

// opencode shares Claude Code's key.
const opencodeConfig = `{"model": "anthropic/claude-sonnet-4-5", "autoupdate": false, "agent": {"title": {"disable": true}},
"provider": {"anthropic": {"options": {"baseURL": "%s/opencode/v1"}}}}`

// open lets confined workers write dir, so that only a CLI's own restrictions keep a canary out of it.
func (m *machine) open(dir string) { m.configure(fmt.Sprintf("sandbox: {write: [%q]}\n", dir)) }

func (m *machine) unconfine() { m.configure("sandbox: {enabled: false}\n") }

func (m *machine) configure(settings string) {
	m.home.Write(gittest.Files{".config/okstra/config.yaml": settings + m.home.Read(".config/okstra/config.yaml")})
}

// setKey replaces a CLI's key. An empty one logs it out.
func (m *machine) setKey(cli, key string) {
	prefix := keyVariables[cli] + "="
	m.Env = slices.DeleteFunc(m.Env, func(entry string) bool { return strings.HasPrefix(entry, prefix) })
	if key != "" {
		m.Env = append(m.Env, prefix+key)
	}
}

// run completes a run, and returns its report.
func (m *machine) run(args ...string) schemas.Report {
	m.t.Helper()
	result := m.Okstra(append([]string{"run"}, args...)...)
	var logs strings.Builder
	m.eachStoredFile(func(path string, content []byte) {
		if bytes.Contains(content, []byte(madeUpKey)) {
			m.t.Errorf("the key is in %s", path)
		}
		if filepath.Ext(path) == ".log" {
			fmt.Fprintf(&logs, "== %s\n%s", path, content)
		}
	})
	m.t.Cleanup(func() {
		if m.t.Failed() {
			m.t.Log(&logs)
		}
	})
	result.Want(0)
	return m.Show()
}

// analyse has a real worker diagnose the shop beside a scripted one, and returns the last request of its analysis too.
func (m *machine) analyse(spec string, flags ...string) (schemas.Report, mockmodel.Conversation) {
	m.t.Helper()
	report := m.run(append([]string{"error-analysis", rig.Brief, "--workers", "alpha," + spec}, flags...)...)
	wantClean(m.t, report)
	return report, m.lastHeard(programOf(config.ParseWorker(spec).Provider), "Do not fix it")
}

func (m *machine) log(report schemas.Report, worker string) string {
	return gittest.At(m.t, m.RunDir(report)).Read("workers/" + worker + ".log")
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("a file was written outside the project: %v", left)
	}
}

func (m *machine) eachStoredFile(visit func(path string, content []byte)) {
	stored := os.DirFS(filepath.Join(m.Dir, ".okstra"))
	err := fs.WalkDir(stored, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(stored, path)
		visit(path, content)
		return err
	})
	if err != nil {
		m.t.Errorf("read .okstra: %v", err)
	}
}

// lastHeard returns the request of a CLI that got furthest, among those whose prompt holds text.
func (m *machine) lastHeard(cli, text string) mockmodel.Conversation {
	m.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	heard := slices.DeleteFunc(slices.Clone(m.heard), func(c mockmodel.Conversation) bool {
		return c.Provider != cli || !strings.Contains(c.Prompt, text)
	})
	if len(heard) == 0 {
		m.t.Fatalf("no prompt of %s held %q", cli, text)
	}
	return slices.MaxFunc(heard, func(a, b mockmodel.Conversation) int { return len(a.Results) - len(b.Results) })
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%v in:\n%s", err, data)
	}
	return value
}

func worker(t *testing.T, report schemas.Report, id string) schemas.WorkerReport {
	t.Helper()
	i := slices.IndexFunc(report.Workers, func(w schemas.WorkerReport) bool { return w.ID == id })
	if i < 0 {
		t.Fatalf("no worker %s among %+v", id, report.Workers)
	}
	return report.Workers[i]
}

// wantClean checks that the run completed, and every dispatch at its first try.
func wantClean(t *testing.T, report schemas.Report) {
	t.Helper()
	if report.Status != schemas.Completed || len(report.Timeline) == 0 {
		t.Errorf("the run is %s after %d dispatches: %q", report.Status, len(report.Timeline), report.Notices)
	}
	for _, span := range report.Timeline {
		if span.Status != schemas.DispatchCompleted {
			t.Errorf("%s, %s: %s: %s", span.Worker, span.Step, span.Status, span.Reason)
		}
	}
}
