package world

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/internal/text"
	"okstra/schemas"
)

func wantPanesUsed(t *testing.T, console *tmuxtest.Pane) {
	t.Helper()
	code, output := console.WaitExit(), console.History()
	if code != 0 || !strings.Contains(output, "backend=tmux-pane") || strings.Contains(output, "runs in a pty") {
		t.Errorf("want a run in panes that exits with 0; got %d:\n%s", code, output)
	}
}

func TestAnyTmuxIsLeftAsItWasFound(t *testing.T) {
	t.Parallel()
	for name, setup := range map[string]string{
		"indexes from 1":     "set -g base-index 1 ; set -gw pane-base-index 1 ; set -g renumber-windows on ; move-window -r ; resize-window -x 100 -y 30",
		"zoomed":             "resize-pane -Z -t %0",
		"another is zoomed":  "resize-pane -Z -t %1",
		"panes that remain":  "set -gw remain-on-exit on",
		"a default command":  "set -g default-command false",
		"hooks that print":   "set-hook -g after-split-window list-windows ; set-hook -g after-kill-pane list-windows",
		"borders and no bar": "set -gw pane-border-status bottom ; set -g status off",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := rig.Shop(t)
			server := p.Tmux(240, 50)
			server.Console.Split("-v", "-l", "5")
			server.Start("true").WaitExit()
			server.Tmux(strings.Fields(setup)...)
			before := server.World()
			wantPanesUsed(t, server.Start(inPane()...))
			rig.Equal(t, "layout, focus and options", server.World(), before)
		})
	}
}

func TestATinyWindowStillRuns(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	server := p.Tmux(20, 4)
	before := server.World()
	rig.Equal(t, "exit code", server.Start(inPane("--workers", "alpha,beta,gamma,delta")...).WaitExit(), 0)
	rig.Equal(t, "votes", len(p.Calls(schemas.StepVote)), 4)
	rig.Equal(t, "layout, focus and options", server.World(), before)
}

func TestSynchronisedKeysDoNotReachWorkers(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	release := holdAnalysis(p)
	server := p.Tmux(240, 50)
	server.Tmux("set-option", "-w", "synchronize-panes", "on")
	console := server.Start(inPane()...)
	console.WaitFor("phase-5-poll")
	tmuxtest.Poll(t, "both panes to be labelled", func() bool {
		return strings.Count(server.Tmux("list-panes", "-F", "#{pane_title}"), "analyse") == 2
	})
	console.Type("typed-here")
	console.WaitFor("typed-here")
	for _, pane := range server.Panes()[1:] {
		if screen := pane.WaitFor("working on"); strings.Contains(screen, "typed-here") {
			t.Errorf("the keys reached a worker:\n%s", screen)
		}
	}
	release()
	wantPanesUsed(t, console)
	rig.Equal(t, "the user's option", server.Tmux("show-options", "-wv", "synchronize-panes"), "on")
}

func TestAStaleTMUXIsNotBelieved(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*tmuxtest.Server){
		"of a server that ended":     (*tmuxtest.Server).Kill,
		"of a server that restarted": (*tmuxtest.Server).Restart,
		"of another terminal":        func(*tmuxtest.Server) {},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := rig.Shop(t)
			server := p.Tmux(200, 50)
			p.Env = append(p.Env, "TMUX="+server.Socket+server.Console.Format(",#{pid},0"), "TMUX_PANE=%0")
			change(server)
			p.Okstra(analysis("--backend", "tmux-pane")...).Want(2, "$TMUX", "--backend pty")
			p.Okstra(analysis()...).Want(0, "backend=pty")
		})
	}
}

func TestTheUsersShellPlaysNoPart(t *testing.T) {
	t.Parallel()
	t.Run("fish", func(t *testing.T) {
		t.Parallel()
		fish, p := need(t, "fish"), rig.Shop(t)
		p.Env = append(p.Env, "SHELL="+fish)
		server := p.Tmux(200, 50)
		server.Tmux("set-option", "-g", "default-shell", fish)
		wantPanesUsed(t, server.Start(append([]string{fish, "--no-config", "-c", "$argv"}, inPane("--repro", "x=1; echo sum=$((x+1)); false")...)...))
		rig.Contains(t, "the prompt", p.Calls()[0].Prompt, "sum=2")
	})
	t.Run("one that never gets to its prompt", func(t *testing.T) {
		t.Parallel()
		p := rig.Shop(t)
		home(t, p).Write(gittest.Files{"slow": "#!/bin/sh\nexec cat\n"})
		p.Env = append(p.Env, "SHELL="+filepath.Join(p.Home, "slow"))
		server := p.Tmux(200, 50)
		server.Tmux("set-option", "-g", "default-shell", filepath.Join(p.Home, "slow"))
		wantPanesUsed(t, server.Start(inPane()...))
	})
}

func TestTwoRunsInOneWindowKeepToTheirOwnPanes(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	firstDone := make(chan struct{})
	p.Script(func(c *rig.Call) any {
		if c.Input.Task == "shop/slow" {
			select {
			case <-firstDone:
			case <-c.Gone:
				t.Error("a worker of the other run was ended")
			}
		}
		return rig.Diagnose(c)
	})
	server := p.Tmux(240, 100)
	other := server.Console.Split("-v")
	before := server.World()
	other.Start(inPane("--task", "shop/slow")...)
	tmuxtest.Poll(t, "the slow run's workers", func() bool { return len(p.Calls()) == 2 })
	wantPanesUsed(t, server.Start(inPane()...))
	rig.Equal(t, "panes of two consoles and the slow run", len(server.Panes()), 4)
	close(firstDone)
	wantPanesUsed(t, other)
	rig.Equal(t, "layout, focus and options", server.World(), before)
}

func TestAwkwardPaths(t *testing.T) {
	t.Parallel()
	const awkward = `내 프로젝트 it's "#1" #{pane_id} $x *[a]:b\c;`
	for _, backend := range []string{"pty", "tmux-pane"} {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			top := filepath.Join(gittest.TempDir(t), awkward)
			repo := gittest.At(t, filepath.Join(top, awkward))
			repo.Write(rig.ShopFiles())
			repo.Git("init", "--quiet")
			repo.Commit("first", gittest.Files{awkward + "/" + awkward: "committed\n"})
			repo.Write(gittest.Files{awkward + "/" + awkward: "edited\n", "-new " + awkward: "new\n"})
			p := rig.In(t, repo)
			p.Home, p.Cwd = filepath.Join(top, "home"), filepath.Join(repo.Dir, awkward)
			p.Env = append(p.Env, "HOME="+p.Home)
			p.Configure("workers: [alpha, beta]")
			binary := filepath.Join(top, "ok stra")
			must(t, os.Link(rig.Binary, binary))
			p.Script(func(c *rig.Call) any {
				if c.Step != schemas.StepAnalyse {
					return rig.Diagnose(c)
				}
				claim := rig.Claim("1", "it was edited")
				claim.Evidence = []schemas.Citation{{Path: awkward, Line: 1, Quote: "edited"}, {Path: "-new " + awkward, Line: 1, Quote: "new"}}
				return schemas.Analysis{Findings: []schemas.Claim{claim}}
			})
			server := tmuxtest.New(t, tmuxtest.Options{Width: 200, Env: p.Env})
			args := slices.Replace(inPane("--backend", backend, "--task", "가게/버그", "--repro", "cat cart.go"), 0, 1, binary)
			console := server.Start(append([]string{"sh", "-c", "cd " + text.ShellQuote(p.Cwd) + ` && exec "$@"`, "sh"}, args...)...)
			if code := console.WaitExit(); code != 0 || strings.Contains(console.History(), "runs in a pty") {
				t.Fatalf("exit code %d:\n%s", code, console.History())
			}
			rig.Contains(t, "the output", console.History(), "backend="+backend, "phase-batch-cleanup panes=2")
			rig.Equal(t, "panes", len(server.Panes()), 1)
			for _, evidence := range p.Show("버그").Findings[0].Evidence {
				rig.Equal(t, "the citation of "+evidence.Path, evidence.Check, schemas.CheckOK)
			}
		})
	}
}
