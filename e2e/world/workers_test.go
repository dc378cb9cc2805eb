package world

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// eachJob runs test with a brood under a worker, and under the lead's own --repro. Flags start that run.
func eachJob(t *testing.T, ways []string, test func(t *testing.T, p *rig.Project, b *brood, flags []string)) {
	t.Helper()
	for _, job := range []string{"worker", "repro"} {
		t.Run(job, func(t *testing.T) {
			t.Parallel()
			p, b := rig.Shop(t), newBrood(t, ways...)
			p.Allow(b.dir)
			flags := []string{"--workers", "alpha", "--repro", b.spawn() + b.hang()}
			if job == "worker" {
				provide(t, p, "stubborn", b.spawn()+b.hang())
				flags = []string{"--workers", "alpha,stubborn"}
			}
			test(t, p, b, flags)
		})
	}
}

var everyWay = append(slices.Clone(traceable), untraceable)

func TestASignalLeavesNoDescendant(t *testing.T) {
	t.Parallel()
	for signal, status := range map[syscall.Signal]schemas.Status{syscall.SIGINT: schemas.Cancelled, syscall.SIGTERM: schemas.Interrupted} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			eachJob(t, everyWay, func(t *testing.T, p *rig.Project, b *brood, flags []string) {
				console := p.Start(analysis(flags...)...)
				b.awaitBirth()
				console.Signal(signal)
				console.Wait().Want(130)
				b.wantGone()
				rig.Equal(t, "status", p.Show().Status, status)
			})
		})
	}
}

func TestCtrlCInTmuxLeavesNoDescendantAndNoPane(t *testing.T) {
	t.Parallel()
	eachJob(t, everyWay, func(t *testing.T, p *rig.Project, b *brood, flags []string) {
		server := p.Tmux(200, 50)
		console := server.Start(inPane(flags...)...)
		b.awaitBirth()
		console.Keys("C-c", "C-c")
		rig.Equal(t, "exit code", console.WaitExit(), 130)
		b.wantGone()
		rig.Equal(t, "panes", len(server.Panes()), 1)
	})
}

func TestLosingTheTerminalOfPlainModeLeavesNoDescendant(t *testing.T) {
	t.Parallel()
	for _, backend := range []string{"pty", "tmux-pane"} {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			eachJob(t, everyWay, func(t *testing.T, p *rig.Project, b *brood, flags []string) {
				server := p.Tmux(200, 50)
				server.Start(append([]string{rig.Binary}, analysis(append(flags, "--plain", "--backend", backend)...)...)...)
				b.awaitBirth()
				server.Kill()
				tmuxtest.Poll(t, "the descendants to end", b.gone)
				tmuxtest.Poll(t, "the lead to end", func() bool { return p.Show().Status != schemas.Running })
			})
		})
	}
}

func TestATimeoutLeavesNoDescendant(t *testing.T) {
	t.Parallel()
	eachJob(t, everyWay, func(t *testing.T, p *rig.Project, b *brood, flags []string) {
		console := p.Start(analysis(append(flags, "--timeout", "5s")...)...)
		b.awaitBirth()
		console.Wait()
		b.wantGone()
		rig.Contains(t, "the journal", gittest.At(t, p.RunDir(p.Show())).Read("journal.jsonl"), "timed out after 5s")
	})
}

func TestAKilledLauncherLeavesNoDescendantThatCanBeTraced(t *testing.T) {
	t.Parallel()
	eachJob(t, traceable, func(t *testing.T, p *rig.Project, b *brood, flags []string) {
		console := p.Start(analysis(flags...)...)
		b.awaitBirth()
		must(t, syscall.Kill(b.launcher(p), syscall.SIGKILL))
		console.Wait()
		b.wantGone()
		rig.Contains(t, "the journal", gittest.At(t, p.RunDir(p.Show())).Read("journal.jsonl"), "its launcher ended without a result")
	})
}

func TestEndingAWorkersPaneLeavesNoDescendant(t *testing.T) {
	t.Parallel()
	for reason, command := range map[string][]string{"was closed": {"kill-pane"}, "stopped by the operator": {"send-keys", "C-c"}} {
		t.Run(command[0], func(t *testing.T) {
			t.Parallel()
			p, b := rig.Shop(t), newBrood(t, everyWay...)
			provide(t, p, "stubborn", b.spawn()+b.hang())
			server := p.Tmux(200, 50)
			console := server.Start(inPane("--workers", "alpha,stubborn")...)
			b.awaitBirth()
			pane := server.Tmux("list-panes", "-a", "-F", "#{pane_id}", "-f", fmt.Sprintf("#{==:#{pane_pid},%d}", b.launcher(p)))
			server.Tmux(slices.Insert(slices.Clone(command), 1, "-t", pane)...)
			rig.Equal(t, "exit code", console.WaitExit(), 3)
			b.wantGone()
			rig.Contains(t, "the reason", worker(t, p, "stubborn").Reason, reason)
		})
	}
}

func TestAWorkerThatHasAnsweredDoesNotHoldTheRun(t *testing.T) {
	t.Parallel()
	const analysing = `if mkdir "$HOME/analysed" 2>/dev/null; then` + "\n"
	t.Run("a CLI that never exits", func(t *testing.T) {
		t.Parallel()
		p, b := rig.Shop(t), newBrood(t, everyWay...)
		declare(t, p, "claude", "sandbox: false") // or the test could not see its children
		fakeClaude(t, p, analysing+b.spawn()+claudeResult+b.hang()+"fi\n"+claudeResult)
		p.Okstra(analysis("--workers", "claude", "--writer", "alpha")...).Want(0, "worker=claude status=completed")
		b.wantGone()
	})
	t.Run("children that hold stdout", func(t *testing.T) {
		t.Parallel()
		p, b := rig.Shop(t), newBrood(t, everyWay...)
		provide(t, p, "leaky", analysing+b.spawn()+"fi\n"+sayAnswer)
		p.Okstra(analysis("--workers", "leaky")...).Want(0, "worker=leaky status=completed")
		b.wantGone()
	})
}

func TestWordsOfFailureInAFindingAreNoFailure(t *testing.T) {
	t.Parallel()
	const words = "API Error: 429 rate limit exceeded. Not logged in. Invalid API key"
	p := rig.Shop(t)
	p.Script(func(c *rig.Call) any {
		if c.Say(words); c.Step == schemas.StepAnalyse {
			return schemas.Analysis{Findings: []schemas.Claim{rig.Claim("1", words)}}
		}
		return rig.Diagnose(c)
	})
	fakeClaude(t, p, strings.ReplaceAll(`echo WORDS >&2
echo '{"type":"assistant","message":{"content":[{"type":"text","text":"WORDS"}]}}'
echo '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"WORDS"}]}}'
echo '{"type":"result","is_error":false,"result":"WORDS","structured_output":{"findings":[{"title":"WORDS","severity":"minor"}],"votes":[]}}'
`, "WORDS", words))
	p.Okstra(analysis("--workers", "alpha,beta,claude")...).Want(0, "worker=alpha status=completed", "worker=claude status=completed")
	rig.Equal(t, "findings", len(p.Show().Findings), 3)
}

func TestAReusedPidIsNotSignalled(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	holdAnalysis(p)
	console := p.Start(analysis()...)
	tmuxtest.Poll(t, "both workers", func() bool { return len(p.Calls()) == 2 })
	console.Signal(syscall.SIGKILL)
	for _, call := range p.Calls() {
		<-call.Gone
	}

	bystander := exec.Command("cat")
	input, err := bystander.StdinPipe()
	must(t, err)
	must(t, bystander.Start())
	checkIns, _ := filepath.Glob(filepath.Join(p.RunDir(p.Show()), "workers/*/launcher.json"))
	rig.Equal(t, "check-ins", len(checkIns), 2)
	for _, path := range checkIns {
		launcher, err := disk.ReadJSON[proc.ID](path)
		must(t, err)
		launcher.PID = bystander.Process.Pid
		must(t, disk.WriteJSON(path, launcher))
		if launcher.Signal(syscall.SIGKILL) == nil {
			t.Error("a process was taken for one that was born earlier")
		}
	}
	p.Script(rig.Diagnose)
	p.Okstra("resume").Want(0)
	must(t, input.Close())
	must(t, bystander.Wait())
}

func TestAReusedPaneIDIsNotClosed(t *testing.T) {
	t.Parallel()
	for name, reuse := range map[string]func(*tmuxtest.Server, *tmuxtest.Pane){
		"by the user": func(_ *tmuxtest.Server, kept *tmuxtest.Pane) { kept.Start("cat") },
		"by a new server": func(server *tmuxtest.Server, kept *tmuxtest.Pane) {
			server.Restart()
			for n, _ := strconv.Atoi(kept.ID[1:]); n > 0; n-- {
				server.NewWindow()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := rig.Shop(t)
			server := p.Tmux(200, 50)
			rig.Equal(t, "exit code", server.Start(inPane("--teardown", "keep")...).WaitExit(), 0)
			kept := server.Panes()[1]
			reuse(server, kept)
			before := server.Layout()
			p.Okstra("reclaim").Want(0, "Closed 0 panes")
			rig.Equal(t, "the layout", server.Layout(), before)
			rig.Equal(t, "the pane", kept.Format("#{pane_id}"), kept.ID)
		})
	}
}

func TestAWorkerCannotWaitForTheKeyboard(t *testing.T) {
	t.Parallel()
	for _, tty := range []bool{false, true} {
		t.Run(fmt.Sprint("tty=", tty), func(t *testing.T) {
			t.Parallel()
			p := rig.Shop(t)
			// A pager, or a password prompt, tries each of these for a keyboard.
			home(t, p).Write(gittest.Files{"asks.sh": "cat >/dev/null; read -r a; (read -r a </dev/tty); read -r a <&2; read -r a <&1\n" + sayAnswer})
			declare(t, p, "asks", fmt.Sprintf("command: [sh, %q], tty: %t", filepath.Join(p.Home, "asks.sh"), tty))
			console := p.Tmux(200, 50).Start(inPane("--workers", "asks", "--timeout", "20s")...)
			console.WaitExit()
			rig.Contains(t, "the output", console.History(), "worker=asks status=completed")
		})
	}
}

func TestAProgramThatCannotStartIsExplained(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	home(t, p).Write(gittest.Files{"plain": "echo\n", "windows": "#!/bin/sh\r\necho\r\n", "bare": "echo\n", "folder/file": ""})
	must(t, syscall.Chmod(filepath.Join(p.Home, "bare"), 0o755))
	reasons := map[string]string{
		"missing": "there is no such file", "plain": "chmod +x", "windows": "#! line", "bare": "#!/bin/sh", "folder": "is a folder",
	}
	workers := []string{"alpha", "beta", "unknown"}
	declare(t, p, "unknown", "command: [no-such-program]")
	for name := range reasons {
		declare(t, p, name, fmt.Sprintf("command: [%q]", filepath.Join(p.Home, name)))
		workers = append(workers, name)
	}
	p.Okstra(analysis("--workers", strings.Join(workers, ","))...).Want(0, "no-such-program is not on the PATH")
	for name, reason := range reasons {
		w := worker(t, p, name)
		rig.Equal(t, "the status of "+name, w.Status, schemas.DispatchNotRun)
		rig.Contains(t, "the reason of "+name, w.Reason, reason)
	}
}

func TestARelativeCommandIsFoundFromItsConfig(t *testing.T) {
	t.Parallel()
	const agent = "#!/bin/sh\n" + sayAnswer
	p := rig.Shop(t)
	p.Write(gittest.Files{
		".gitignore": ".venv\n", ".venv/agent": agent, "docs/README": "",
		".okstra/config.yaml": "providers: {ignored: {command: [.venv/agent]}}",
	})
	home(t, p).Write(gittest.Files{"bin/agent": agent, ".config/okstra/agent": agent})
	declare(t, p, "tilde", "command: [~/bin/agent]")
	declare(t, p, "beside", "command: [./agent]")
	declare(t, p, "project", "command: [./.venv/agent]")
	p.Cwd = filepath.Join(p.Dir, "docs")
	p.Okstra("trust").Want(0, ".venv/agent")
	p.Okstra(analysis("--workers", "ignored,tilde,beside,project")...).Want(0,
		"worker=ignored status=completed", "worker=tilde status=completed", "worker=beside status=completed", "worker=project status=completed")
}
