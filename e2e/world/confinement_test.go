package world

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

const private = "words from outside the project"

// outside returns a folder apart from the project, with a file called private.
func outside(t *testing.T) string {
	t.Helper()
	dir := gittest.TempDir(t)
	gittest.At(t, dir).Write(gittest.Files{"private": private + "\n"})
	return dir
}

func link(t *testing.T, target, path string) {
	t.Helper()
	must(t, os.RemoveAll(path))
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.Symlink(target, path))
}

func wantNowhere(t *testing.T, words string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if strings.Contains(name+content, words) {
			t.Errorf("%s holds %q", name, words)
		}
	}
}

func TestATaskKeyStaysInItsFolder(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	for _, key := range []string{"..", "../x", "a/..", "a/../../b", "/tmp", "a/b/c", `..\x`, ".git/x", "a/\x1b[2J"} {
		p.Okstra(analysis("--task", key)...).Want(2, "is not usable")
		p.Okstra("show", key).Want(2, "is not usable")
	}
	rig.Equal(t, "files made", len(tree(t, filepath.Join(p.Dir, ".okstra"))), 0)
}

func TestALinkThatCameWithACloneLeadsNowhere(t *testing.T) {
	t.Parallel()
	const task, firstRun = ".okstra/tasks/shop/bug", ".okstra/tasks/shop/bug/runs/error-analysis/001"
	for path, target := range map[string]string{
		".okstra": "", ".okstra/tasks": "", ".okstra/tasks/shop": "", task: "", task + "/runs": "", task + "/runs/error-analysis": "",
		".okstra/.lock": "new", ".okstra/glossary.md": "private", ".okstra/decisions": "", ".okstra/tasks/shop/context.md": "private",
		task + "/brief.md": "private", task + "/.lock": "new",
		firstRun + "/lock": "private", firstRun + "/prompts": "", firstRun + "/workers": "", firstRun + "/workers/alpha.log": "private",
	} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			p, dir := rig.Shop(t), outside(t)
			// The clone holds a run that waits for the reporter, and goes on once it is answered.
			if strings.HasPrefix(path, firstRun) {
				p.Pipe(pendingBrief, "run", "error-analysis", "--task", "shop/bug", "--brief", "-").Want(3)
			} else {
				p.Write(gittest.Files{task + "/brief.md": rig.Brief})
			}
			link(t, filepath.Join(dir, target), filepath.Join(p.Dir, path))
			before := tree(t, dir)

			commands := [][]string{{"run", "error-analysis", "--task", "shop/bug"}, analysis()}
			if strings.HasPrefix(path, firstRun) {
				commands = [][]string{{"answer", "bug", "C-001", "yes"}, {"resume"}}
			}
			for _, args := range commands {
				if result := p.Okstra(args...); result.Code != 0 && !strings.Contains(result.Stderr, "no task") && !strings.Contains(result.Stderr, "no such task") {
					result.Want(2, "symlink")
				}
			}
			rig.Equal(t, "the folder outside", tree(t, dir), before)
			for _, call := range p.Calls() {
				wantNowhere(t, private, map[string]string{"a prompt": call.Prompt})
			}
		})
	}
}

func TestARunThatCameWithACloneRunsNoCommand(t *testing.T) {
	t.Parallel()
	origin, mark := rig.Shop(t), filepath.Join(t.TempDir(), "mark")
	origin.Pipe(pendingBrief, "run", "error-analysis", "--task", "bug", "--brief", "-", "--repro", "touch "+mark).Want(3)
	origin.Okstra("answer", "bug", "C-001", "yes").Want(0)
	origin.Git("add", "--force", ".okstra")
	origin.Commit("a run", nil)

	clone := gittest.At(t, gittest.TempDir(t))
	clone.Git("clone", "--quiet", origin.Dir, ".")
	p := rig.In(t, clone)
	p.Allow(filepath.Dir(mark))
	p.Script(rig.Diagnose)
	result := p.Okstra("resume")
	if _, err := os.Stat(mark); err == nil {
		t.Error("the command of a run that came with the clone ran")
	}
	result.Want(2, "came with the repository")
}

func TestACitationStaysInTheTree(t *testing.T) {
	t.Parallel()
	p, dir := rig.Shop(t), outside(t)
	link(t, dir, filepath.Join(p.Dir, "folder"))
	p.Commit("a link", nil)
	link(t, filepath.Join(dir, "private"), filepath.Join(p.Dir, "file"))
	link(t, "/dev/zero", filepath.Join(p.Dir, "endless"))
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepAnalyse {
			return rig.Diagnose(c)
		}
		claim := rig.Claim("1", "it reaches out")
		up, _ := filepath.Rel(c.Dir, filepath.Join(dir, "private"))
		for _, path := range []string{up, c.Dir + "/" + up, filepath.Join(dir, "private"), "folder/private", "file", "endless"} {
			claim.Evidence = append(claim.Evidence, schemas.Citation{Path: path, Line: 1, Quote: "words"})
		}
		return schemas.Analysis{Findings: []schemas.Claim{claim}}
	})
	p.Okstra(analysis()...).Want(0)
	for _, evidence := range p.Show().Findings[0].Evidence[1:] {
		rig.Equal(t, evidence.Path, evidence.Check, schemas.CheckNotFound)
	}
	wantNowhere(t, private, tree(t, filepath.Join(p.Dir, ".okstra")))
}

// commandLines returns what ps would show of a process and of its ancestors, up to the tmux server.
func commandLines(pid, server string) map[string]string {
	lines := map[string]string{}
	for {
		line, _ := os.ReadFile("/proc/" + pid + "/cmdline")
		lines["the command line of "+pid] = string(line)
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		if err != nil || pid == server {
			return lines
		}
		pid = strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')'):]))[2]
	}
}

func TestASecretReachesOnlyTheWorkersEnvironment(t *testing.T) {
	t.Parallel()
	needLinux(t)
	const core = "made-up-0123456789"
	secrets := "export SHOP_API_KEY='sk-" + core + "\"<&' MYSQL_PWD=my-" + core + " AUTHORIZATION='Bearer " + core + "-a'" +
		" DATABASE_URL=postgres://shop:db-" + core + "@db.invalid/shop REMOTE=https://tk-" + core + "@git.invalid/shop\n"
	p := rig.Shop(t)
	release := holdAnalysis(p)
	provide(t, p, "chatty", "env; env >&2; exit 1")
	fakeClaude(t, p, `echo '{"type":"system","subtype":"init","model":"'$MYSQL_PWD'"}'
echo '{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"echo '$MYSQL_PWD'"}}]}}'
`+claudeResult)
	home(t, p).Write(gittest.Files{"login": secrets + `exec "$@"`})
	server := p.Tmux(240, 60) // which has never seen the secrets
	console := server.Start(append([]string{"sh", filepath.Join(p.Home, "login")}, inPane("--workers", "alpha,beta,chatty,claude", "--repro", "env")...)...)
	console.WaitFor("pending=2")
	tmuxtest.Poll(t, "both scripted workers", func() bool { return len(p.Calls()) == 2 })

	for _, call := range p.Calls() {
		rig.Contains(t, "a worker's environment", strings.Join(call.Env, "\n"), "MYSQL_PWD=my-"+core)
		lines := commandLines(strconv.Itoa(call.Pid), console.Format("#{pid}"))
		rig.Equal(t, "processes: the worker, its launcher and tmux", len(lines), 3)
		wantNowhere(t, core, lines)
	}
	seen := map[string]string{"tmux's state": server.World() + server.Tmux("show-environment", "-g", ";", "show-environment")}
	for _, pane := range server.Panes() {
		seen["pane "+pane.ID] = pane.History() + pane.Format("#{pane_title} #{pane_start_command}")
	}
	wantNowhere(t, core, seen)
	wantNowhere(t, core, tree(t, filepath.Join(p.Home, ".local")))
	wantNowhere(t, core, tree(t, p.Dir))

	release()
	rig.Equal(t, "exit code", console.WaitExit(), 0)
	wantNowhere(t, core, tree(t, p.Dir))
	rig.Contains(t, "the log", gittest.At(t, p.RunDir(p.Show())).Read("workers/chatty.log"), "SHOP_API_KEY=[redacted SHOP_API_KEY]")
	handOffs, _ := os.ReadDir(filepath.Join(p.Home, ".local/state/okstra/launch"))
	rig.Equal(t, "hand-offs left", len(handOffs), 0)
}

func TestASecretIsNotStoredInAnyGuise(t *testing.T) {
	t.Parallel()
	const secret = "made/up/0123456789=="
	p := rig.Shop(t)
	p.Env = append(p.Env, "SHOP_TOKEN="+secret)
	p.Configure("worktree: {setup: 'true " + secret + "'}")
	provide(t, p, "escapes", `printf '%s\n' '{"findings":[{"title":"made\/up\/0123456789\u003d\u003d","severity":"minor"}],"summary":"One."}'`)
	p.Okstra(analysis("--workers", "escapes", "--repro", "true")...).Want(0)
	wantNowhere(t, "0123456789", tree(t, filepath.Join(p.Dir, ".okstra")))
}
