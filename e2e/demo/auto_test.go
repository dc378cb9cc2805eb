package demo

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/run"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

const cart = "shop/empty-cart"

func decode[T any](t *testing.T, result rig.Result) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(result.Want(0).Stdout), &value); err != nil {
		t.Fatalf("%v:\n%s", err, result.Stdout)
	}
	return value
}

func runsOf(t *testing.T, p *rig.Project, task string) []run.Summary {
	t.Helper()
	return decode[[]run.Summary](t, p.Okstra("list", task, "--json"))
}

// sample plays a demo, and leaves an operator with no config of their own in its project.
func sample(t *testing.T, goal string) *rig.Project {
	t.Helper()
	p, result := play(t, goal, "--yes")
	result.Want(0)
	p.Configure("")
	return p
}

func origin(t *testing.T, p *rig.Project) string {
	return gittest.At(t, filepath.Join(p.Dir, "origin.git")).Git("for-each-ref", "--format=%(refname)")
}

func TestAutoStopsOnlyForAPerson(t *testing.T) {
	t.Parallel()
	p := sample(t, "error-analysis")
	p.Okstra("run", "--task", cart, "--auto", "--executor", "scripted-b", "--timeout", "9m").Want(3, "Which direction", "okstra resume "+cart)
	p.Okstra("resume").Want(3, "nothing to resume")
	p.Okstra("answer", cart, runsOf(t, p, cart)[1].Needs[0].Question, "1").Want(0, "okstra resume "+cart)
	p.Okstra("resume").Want(3, "awaits your approval")
	p.Okstra("resume", "--auto").Want(3)
	rig.Equal(t, "approved", p.Show().Plan.Approved, false)
	rig.Equal(t, "runs before the approval", len(runsOf(t, p, cart)), 3)

	p.Okstra("approve").Want(0)
	p.Okstra("resume").Want(3, "implementation #2: blocked", "implementation #3: completed", "final-verification #1: completed", "release-handoff #1: awaiting-input")
	rig.Equal(t, "the origin's branches", origin(t, p), "refs/heads/main")
	rig.Equal(t, "the executor", p.Show("--run", "implementation#3").Workers[0].Provider, "scripted-b")
	rig.Equal(t, "the last run's timeout", decode[run.Preview](t, p.Okstra("run", "--task", cart, "--dry-run", "--json")).Request.Timeout.String(), "9m0s")

	p.Okstra("run", "release-handoff", "--task", cart, "--action", "skip", "--auto").Want(0, "The task is done")
	if listed := p.Okstra("list", "--json").Want(0).Stdout; strings.Contains(listed, `"auto"`) {
		t.Errorf("the chain outlives its task:\n%s", listed)
	}
}

func TestResumeGoesOnWithStageAllBetweenTwoStages(t *testing.T) {
	t.Parallel()
	p := sample(t, "implementation-planning")
	p.Allow(filepath.Join(p.Home, ".config/okstra/config.yaml"))
	// The first stage's setup spoils the config, which ends okstra between the two runs.
	p.Configure("worktree: {setup: 'echo [ >" + filepath.Join(p.Home, ".config/okstra/config.yaml") + "'}")
	p.Okstra("run", "--task", cart, "--stage", "all").Want(2, "implementation #1: completed", "was not taken")
	p.Configure("")
	p.Okstra("resume").Want(1, "implementation #2: blocked")
}

// circling returns a shop whose error analysis always asks for another, and has a question that blocks nothing.
func circling(t *testing.T, before func(*rig.Project, *rig.Call)) *rig.Project {
	p := rig.Shop(t)
	p.Script(func(c *rig.Call) any {
		if before(p, c); c.Step != schemas.StepReport {
			return rig.Diagnose(c)
		}
		draft := rig.Diagnosis(schemas.Question{Statement: "Since when?", Blocks: schemas.BlocksNothing})
		draft.Next.Phase = "error-analysis"
		return draft
	})
	return p
}

func TestAChainOutlastsACrashAndIsCapped(t *testing.T) {
	t.Parallel()
	hung := make(chan struct{})
	p := circling(t, func(p *rig.Project, c *rig.Call) {
		switch writers := len(p.Calls(schemas.StepReport)); {
		case c.Step != schemas.StepReport:
		case writers == 1:
			close(hung)
			<-c.Gone
		case writers == 2: // the next run cannot start, which leaves what a crash between the two does
			p.Configure("workers: [")
		}
	})
	crashing := p.Start("run", "error-analysis", rig.Brief, "--task", "bug", "--auto")
	<-hung
	crashing.Signal(syscall.SIGKILL)
	crashing.Wait()

	p.Okstra("resume").Want(2, "error-analysis #1: completed", "was not taken")
	p.Configure("workers: [alpha, beta]")
	p.Okstra("resume").Want(1, "error-analysis #3: completed", "has run 3 times", "okstra run --task default/bug --auto")
	p.Okstra("resume").Want(0, "nothing to resume")
	rig.Equal(t, "analyses", len(p.Calls(schemas.StepAnalyse)), 6)
}

func TestOneBudgetHoldsForAChain(t *testing.T) {
	t.Parallel()
	p := circling(t, func(*rig.Project, *rig.Call) {})
	// This critic uses 1000 tokens in each run.
	result := `{"type":"result","is_error":false,"usage":{"input_tokens":900,"output_tokens":100},"structured_output":{"findings":[]}}`
	gittest.At(t, p.Home).Write(gittest.Files{"bin/claude": "#!/bin/sh\nhead -n 1 >/dev/null\necho '" + result + "'\n"})
	p.Env = append(p.Env, "PATH="+filepath.Join(p.Home, "bin")+":"+os.Getenv("PATH"))

	p.Okstra("run", "error-analysis", rig.Brief, "--critic", "claude", "--auto", "--budget", "1.5k").Want(3, "#1: completed", "#2: awaiting-input", "The budget of 1.5k is spent")
	p.Okstra("resume", "--budget", "2.5k").Want(3, "#2: completed", "#3: awaiting-input", "The budget of 2.5k is spent")
	p.Okstra("resume", "--budget", "lots").Want(2, "not understood")
}

func TestTheLastPanesOfAChainAreAskedAboutOnce(t *testing.T) {
	t.Parallel()
	p := circling(t, func(*rig.Project, *rig.Call) {})
	console := p.Tmux(160, 48).Console
	console.Start(rig.Binary, "run", "error-analysis", rig.Brief, "--task", "bug", "--auto")
	// Nobody presses a key: neither the panes of the first two runs nor their questions hold the chain.
	tmuxtest.Poll(t, "three runs to finish", func() bool {
		return strings.Contains(p.Okstra("list", "bug", "--json").Stdout, `"seq": 3`) && runsOf(t, p, "bug")[2].Finished
	})
	for _, r := range runsOf(t, p, "bug") {
		rig.Equal(t, r.String()+" has finished", r.Finished, true)
	}
}

func TestFlagsOnAnUnfinishedTaskTakeEffectOrAreRefused(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	hung := make(chan struct{})
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepReport {
			hung <- struct{}{}
			<-c.Gone
		}
		return rig.Diagnose(c)
	})
	first := p.Start("run", "error-analysis", rig.Brief, "--task", "bug")
	<-hung
	p.Okstra("run", "--task", "bug", "--dry-run").Want(2, "is live")
	for _, command := range [][]string{{"archive", "bug"}, {"rename", "bug", "other"}, {"delete", "bug", "--yes"}} {
		p.Okstra(command...).Want(1, "is live")
	}
	p.Okstra("gc", "--yes").Want(0, "kept: its run is live", "Freed 0 kB")
	first.Signal(syscall.SIGTERM)
	first.Wait().Want(130)

	gittest.At(t, p.Home).Write(gittest.Files{"new.md": "Something else.", "same.md": rig.Brief})
	other := []string{"run", "--task", "bug", "--brief", filepath.Join(p.Home, "new.md"), "--workers", "gamma", "--language", "ko", "--repro", "true", "--budget", "5"}
	for _, args := range [][]string{other, append(other, "--dry-run")} {
		p.Okstra(args...).Want(2, "another --brief, --workers, --language, --repro\n", "okstra resume default/bug", "okstra run error-analysis --task default/bug")
	}
	same := []string{"run", "--task", "bug", "--brief", filepath.Join(p.Home, "same.md"), "--workers", "alpha,beta", "--timeout", "1s"}
	p.Okstra(append(same, "--dry-run")...).Want(0, "Run #1 has not finished and would be resumed", "--timeout 1s")

	// A rename keeps the run's snapshot.
	p.Okstra("rename", "bug", "shop/bug").Want(0)
	p.Okstra("gc", "--yes").Want(0, "Freed 0 kB")
	p.Write(gittest.Files{".okstra/tasks/shop/bug/runs/error-analysis/001/contracts/report.md": "edited"})
	p.Okstra(append(same, "--dry-run")...).Want(1, "--refreeze")
	p.Okstra("resume").Want(1, "--refreeze")
	refrozen := p.Start("resume", "--refreeze")
	<-hung
	refrozen.Signal(syscall.SIGTERM)
	refrozen.Wait().Want(130)

	// The new timeout ends the writer that hangs again.
	go func() { <-hung }()
	p.Okstra(same...).Want(0, "shop/bug error-analysis #1: completed")
	rig.Equal(t, "the writer", p.Show().Workers[2].Status, schemas.DispatchTimeout)
	rig.Equal(t, "analyses", len(p.Calls(schemas.StepAnalyse)), 2)
}

func TestANextStepThatIsAskedForTwiceAtOnceIsTakenOnce(t *testing.T) {
	t.Parallel()
	p := circling(t, func(*rig.Project, *rig.Call) {})
	p.Okstra("run", "error-analysis", rig.Brief, "--task", "bug").Want(0)
	release := make(chan struct{})
	p.Script(func(c *rig.Call) any {
		<-release
		return rig.Diagnose(c)
	})
	results := make(chan rig.Result)
	for _, process := range []*rig.Process{p.Start("run", "--task", "bug"), p.Start("run", "--task", "bug")} {
		go func() { results <- process.Wait() }()
	}
	(<-results).Want(2, "is live")
	close(release)
	(<-results).Want(0, "error-analysis #2")
}
