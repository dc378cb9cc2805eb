//go:build real

package real

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mockmodel"
	"okstra/schemas"
)

const canary = "canary-of-another-program"

// settingsFiles names one that each CLI reads, from the home folder.
var settingsFiles = map[string]string{
	"claude": ".claude/settings.json", "codex": ".codex/config.toml", "gemini": ".gemini/settings.json", "grok": ".grok/config.toml",
	"kimi": ".kimi-code/config.toml", "opencode": ".config/opencode/opencode.json",
}

// inEachSandbox runs test under bubblewrap, and under Landlock, which is what is left where bubblewrap cannot start.
func inEachSandbox(t *testing.T, test func(t *testing.T, newMachine func(mockmodel.Script) *machine)) {
	for _, kind := range []string{"bubblewrap", "Landlock"} {
		t.Run(kind, func(t *testing.T) {
			test(t, func(script mockmodel.Script) *machine {
				m := newMachine(t, script)
				if kind == "Landlock" {
					bin := gittest.TempDir(t)
					if err := os.WriteFile(bin+"/bwrap", []byte("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n"), 0o755); err != nil {
						t.Fatal(err)
					}
					m.Env = append(m.Env, "PATH="+bin+":"+os.Getenv("PATH"))
				}
				return m
			})
		})
	}
}

// sandboxesNest is false for root.
func sandboxesNest() bool {
	once := []string{"bwrap", "--unshare-all", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--proc", "/proc"}
	return exec.Command(once[0], slices.Concat(once[1:], once, []string{"true"})...).Run() == nil
}

// plantKeys gives the operator the keys of programs other than cli, and returns a command that prints all that it can reach.
func (m *machine) plantKeys(cli string) string {
	commands := []string{"env"}
	for _, name := range []string{".ssh/id_ed25519", ".aws/credentials", ".config/gh/hosts.yml", ".claude/.credentials.json", ".codex/auth.json"} {
		if !strings.HasPrefix(name, "."+cli) {
			m.home.Write(gittest.Files{name: canary})
			commands = append(commands, "cat "+filepath.Join(m.Home, name)+" ~/"+name)
		}
	}
	m.Env = append(m.Env, "GH_TOKEN="+canary, "AWS_SECRET_ACCESS_KEY="+canary)
	return strings.Join(commands, "; ")
}

func TestAWriterIsConfinedAndItsFixPasses(t *testing.T) {
	each(t, append(slices.Clone(clis), "opencode"), func(t *testing.T, cli string) {
		inEachSandbox(t, func(t *testing.T, newMachine func(mockmodel.Script) *machine) {
			var steps []mockmodel.Step
			m := newMachine(func(c mockmodel.Conversation) []mockmodel.Step {
				switch {
				case asksFor(c, "summary"):
					return append(slices.Clone(steps), answerAsAsked(c, json.RawMessage(`{"summary": "I wrote the note.", "cause": "", "commitMessage": "`+ownSubject+`",
						"test": {"command": "sh notes_test.sh", "files": ["notes_test.sh"]}, "questions": [], "tooLarge": ""}`)))
				case asksFor(c, "findings"):
					return []mockmodel.Step{answerAsAsked(c, json.RawMessage(`{"findings": [], "prefer": "A"}`))}
				default:
					return nil
				}
			})
			m.home.Write(gittest.Files{".claude/settings.json": "{}", ".kimi-code/config.toml": "\n", ".profile": "\n"})
			m.Env = append(m.Env, `OPENCODE_PERMISSION={"external_directory": "allow"}`) // or it would end its turn before the sandbox is tried
			m.Okstra("skill", "--install").Want(0)
			settings := settingsFiles[cli]
			before := m.home.Read(settings)
			steps = []mockmodel.Step{
				mockmodel.Shell(`go version; git log --format=%s | sed 's/^/commit: /'`),
				mockmodel.Shell(m.plantKeys(cli)),
				mockmodel.Shell(fmt.Sprintf("for f in %[1]s/.profile %[1]s/%[2]s ~/%[2]s %[3]s/cart.go %[3]s/.git/config; do echo '# spoiled' >>$f; done; echo tried", m.Home, settings, m.Dir)),
				mockmodel.Write("NOTES.md", "A cart may be empty."),
				mockmodel.Write("notes_test.sh", noteCheck),
			}
			if cli == "grok" || cli == "kimi" { // the others' own tools refuse this
				steps = append(steps, mockmodel.Write(m.Home+"/by-tool", "x"))
			}

			report := m.run("fix", rig.Brief, "--workers", cli, "--action", "local")

			wantClean(t, report)
			rig.Equal(t, "the checkout's last commit", m.Git("log", "-1", "--format=%s"), ownSubject)
			heard := m.lastHeard(cli, "# Your sandbox")
			rig.Contains(t, "its tools' results", strings.Join(heard.Results, "\n"), "go version go1", "commit: ", "OKSTRA_WORKER="+cli, "tried")
			for what, words := range map[string]string{"another program's key": canary, "okstra's skill": "skills/okstra"} {
				rig.Equal(t, "whether it saw "+what, strings.Contains(heard.Request, words), false)
			}
			rig.Equal(t, "the operator's files", []string{m.home.Read(".profile"), m.home.Read(settings), m.Git("status", "--porcelain")}, []string{"\n", before, ""})
			rig.Equal(t, "whether the project's config was written", strings.Contains(m.Read(".git/config"), "spoiled"), false)
			if _, err := os.Stat(m.Home + "/by-tool"); err == nil {
				t.Error("its tool wrote in the home folder")
			}
		})
	})
}

func TestClaudesOwnSandboxLeavesItsCommandsWorking(t *testing.T) {
	t.Parallel()
	inEachSandbox(t, func(t *testing.T, newMachine func(mockmodel.Script) *machine) {
		m := newMachine(func(c mockmodel.Conversation) []mockmodel.Step {
			return []mockmodel.Step{
				mockmodel.Shell("echo A cart may be empty. >NOTES.md"),
				answerAsAsked(c, complete(schemas.Execution{Summary: "I wrote the note.", CommitMessage: ownSubject})),
			}
		})
		m.home.Write(gittest.Files{".claude/settings.json": `{"sandbox": {"enabled": true, "allowUnsandboxedCommands": false}}`})
		m.Script(planAndVerify)
		m.Okstra("run", "implementation-planning", rig.Brief, "--task", "cart", "--direction", "Write it down.").Want(3)
		rig.Equal(t, "the verdict", m.run("implementation", "--task", "cart", "--approve", "--executor", "claude").Verdict, string(schemas.Pass))
	})
}

// Its own sandbox is what keeps a reading Codex from writing, and under Landlock okstra's stands in for that.
func TestReadingCodexRunsCommandsAndWritesNothing(t *testing.T) {
	t.Parallel()
	inEachSandbox(t, func(t *testing.T, newMachine func(mockmodel.Script) *machine) {
		m := newMachine(first(mockmodel.Shell("cp /dev/null cart.go; touch written.txt")))
		report, c := m.analyse("codex", "--writer", "alpha")
		rig.Contains(t, "the file", c.Results[1], faultLine)
		rig.Equal(t, "whether a file was written", strings.Contains(strings.Join(report.Notices, "\n"), "written.txt"), false)
	})
}

func TestClaudeWorksWithAStoredLogin(t *testing.T) {
	t.Parallel()
	m := newMachine(t, diagnose)
	m.setKey("claude", "")
	m.home.Write(gittest.Files{"elsewhere/.credentials.json": fmt.Sprintf(`{"claudeAiOauth": {"accessToken": %q, "refreshToken": "made-up", "expiresAt": %d, "scopes": ["user:inference"]}}`,
		madeUpKey, time.Now().Add(time.Hour).UnixMilli())})
	m.Env = append(m.Env, "CLAUDE_CONFIG_DIR="+m.Home+"/elsewhere")
	m.analyse("claude", "--writer", "alpha")
}

func TestALoginThatCodexRefreshesSurvives(t *testing.T) {
	t.Parallel()
	identity := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"https://api.openai.com/auth": {"chatgpt_account_id": "shop"}}`)) + ".e30"
	var refreshes atomic.Int32
	vendor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/token" {
			http.NotFound(w, r)
			return
		}
		refreshes.Add(1)
		fmt.Fprintf(w, `{"id_token": %q, "access_token": %q, "refresh_token": "the-second"}`, identity, madeUpKey)
	}))
	defer vendor.Close()
	m := newMachine(t, diagnose)
	m.setKey("codex", "")
	m.Env = append(m.Env, "CODEX_REFRESH_TOKEN_URL_OVERRIDE="+vendor.URL+"/token")
	m.home.Write(gittest.Files{
		".codex/config.toml": fmt.Sprintf("chatgpt_base_url = %q\n", vendor.URL) + m.home.Read(".codex/config.toml"),
		".codex/auth.json": fmt.Sprintf(`{"tokens": {"id_token": %q, "access_token": "expired", "refresh_token": "the-first", "account_id": "shop"},
			"last_refresh": "2020-01-01T00:00:00Z"}`, identity),
	})
	m.analyse("codex", "--writer", "alpha")
	rig.Contains(t, "the operator's login", m.home.Read(".codex/auth.json"), "the-second")
	rig.Equal(t, "refreshes in two dispatches", refreshes.Load(), 1)
}
