package analysis

import (
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/cmuxtest"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

func runArgs(flags ...string) []string {
	return append([]string{rig.Binary, "run", "error-analysis", rig.Brief, "--task", "shop/bug"}, flags...)
}

func TestTmuxIsLeftAsItWasFound(t *testing.T) {
	t.Parallel()
	for name, size := range map[string][2]int{"split": {240, 50}, "own window": {100, 24}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := rig.Shop(t)
			server := p.Tmux(size[0], size[1])
			users := server.Console.Split("-h", "-l", "20")
			server.Tmux("select-pane", "-t", users.ID)
			release := make(chan struct{})
			p.Script(func(c *rig.Call) any {
				answer := rig.Diagnose(c)
				<-release
				return answer
			})
			console := server.Start(runArgs("--plain")...)
			tmuxtest.Poll(t, "each worker's words in a pane of its own", func() bool {
				return len(slices.DeleteFunc(server.Panes(), func(pane *tmuxtest.Pane) bool {
					return !strings.Contains(pane.History(), "working on the analyse step")
				})) == 2
			})
			rig.Equal(t, "the focus during the run", server.Focused().ID, users.ID)
			close(release)
			rig.Equal(t, "exit code", console.WaitExit(), 0)
			rig.Contains(t, "the output", console.History(), "backend=tmux-pane", "phase-batch-cleanup panes=2")

			before := server.World()
			rig.Equal(t, "panes", len(server.Panes()), 2)
			rig.Equal(t, "exit code of a second run", server.Start(runArgs("--plain")...).WaitExit(), 0)
			rig.Equal(t, "layout, focus and options", server.World(), before)
			width, _ := users.Size()
			rig.Equal(t, "the width of the user's pane", width, 20)
		})
	}
}

func TestARunningCriticSurvivesAReclaim(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	server := p.Tmux(200, 50)
	secondRound := make(chan struct{})
	p.Script(func(c *rig.Call) any {
		switch {
		case c.Step == schemas.StepCritic:
			select {
			case <-secondRound:
			case <-c.Gone:
				t.Error("the critic was ended")
			}
			return schemas.Analysis{Findings: []schemas.Claim{rig.Claim("1", "a gap")}}
		case c.Step == schemas.StepVote && c.Worker == "beta" && c.Input.Round == 1:
			return schemas.Ballot{Votes: []schemas.Opinion{}} // which leaves F-001 in the queue
		case c.Step == schemas.StepVote && c.Input.Round == 2:
			rig.Equal(t, "panes of the console, the critic and this voter", len(server.Panes()), 3)
			close(secondRound)
		}
		return rig.Diagnose(c)
	})
	console := server.Start(runArgs("--plain", "--critic", "gamma")...)
	rig.Equal(t, "exit code", console.WaitExit(), 0)
	rig.Contains(t, "the output", console.History(), "phase-5.6-critic provider=gamma gaps=1", "round=3 queue=1")
	rig.Equal(t, "the critic's finding", classes(p.Show())["F-003"], schemas.FullConsensus)
}

func TestKeptPanesAreReclaimedLater(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	server := p.Tmux(200, 50)
	console := server.Start(runArgs("--plain", "--teardown", "keep")...)
	rig.Equal(t, "exit code", console.WaitExit(), 0)
	if output := console.History(); strings.Contains(output, "phase-7-teardown") || !strings.Contains(output, "okstra reclaim shop/bug") {
		t.Errorf("after keep:\n%s", output)
	}
	rig.Equal(t, "panes", len(server.Panes()), 2)

	p.Okstra("reclaim").Want(0, "Closed 1 pane")
	rig.Equal(t, "panes", len(server.Panes()), 1)
	p.Okstra("reclaim").Want(0, "Closed 0 panes")
}

func TestCmux(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		quirks []cmuxtest.Quirk
		code   int
		says   string
	}{
		"plain":             {says: "phase-batch-cleanup panes=2"},
		"awkward":           {quirks: []cmuxtest.Quirk{cmuxtest.StayOnExit, cmuxtest.Throttle, cmuxtest.LoseSplitReply, cmuxtest.NoSpace}, says: "backend=cmux-pane"},
		"guarded":           {quirks: []cmuxtest.Quirk{cmuxtest.NeedPassword, cmuxtest.NeedCapability}, says: "backend=cmux-pane"},
		"never starts":      {quirks: []cmuxtest.Quirk{cmuxtest.NeverStart}, says: "alpha runs in a pty"},
		"opens only shells": {quirks: []cmuxtest.Quirk{cmuxtest.IgnoreCommand}, says: "alpha runs in a pty"},
		"denied":            {quirks: []cmuxtest.Quirk{cmuxtest.DenyAccess}, code: 2, says: "automation"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, app := rig.Shop(t), cmuxtest.New(t, tc.quirks...)
			p.Env = append(p.Env, app.Env()...)
			surfaces, focused := len(app.Surfaces()), app.Focused()
			analyse(p).Want(tc.code, tc.says)

			rig.Equal(t, "surfaces", len(app.Surfaces()), surfaces)
			rig.Equal(t, "focus", app.Focused(), focused)
			rig.Equal(t, "requests that hit the focused surface", len(app.Accidents()), 0)
			if sidebar := app.Sidebar(); tc.code == 0 && (len(app.Notifications()) == 0 || len(sidebar.History) == 0 || len(sidebar.Status) > 0) {
				t.Errorf("want a notification, and a status that came and went; got %v and %+v", app.Notifications(), sidebar)
			}
		})
	}
}

func TestStartingUpRunsNoTmux(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	home := gittest.At(t, p.Home)
	home.Write(gittest.Files{"calls": "", "bin/tmux": "#!/bin/sh\necho \"$@\" >> \"$HOME/calls\"\n"})
	console := p.Tmux(80, 24).Start("env", "PATH="+p.Home+"/bin", rig.Binary, "version")
	rig.Equal(t, "exit code", console.WaitExit(), 0)
	rig.Equal(t, "calls of tmux", home.Read("calls"), "")
}
