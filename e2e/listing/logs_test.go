package listing

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

func TestLogsPrintWhatWasSaidSentAndFailed(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Okstra("logs", "--errors").Want(0, "No failure")
	p.Script(func(c *rig.Call) any {
		if c.Say("I am " + c.Worker + "\x1b]0;title\x07"); c.Worker == "beta" || c.Input.Task == "shop/second" {
			return rig.Exit(7)
		}
		return rig.Diagnose(c)
	})
	p.Okstra("run", "error-analysis", rig.Brief, "--task", "shop/second").Want(1)
	p.Okstra("run", "error-analysis", rig.Brief, "--task", "shop/first").Want(3)

	rig.Contains(t, "all logs", p.Okstra("logs").Want(0).Stdout, "alpha         | I am alpha\n", "beta          | I am beta\n")
	one := p.Okstra("logs", "shop/first", "alpha").Want(0).Stdout
	if !strings.Contains("\n"+one, "\nI am alpha\n") || strings.Contains(one, "beta") || strings.Contains(one, "\x1b") {
		t.Errorf("the log of alpha is %q", one)
	}
	rig.Equal(t, "a worker of the latest task", p.Okstra("logs", "alpha").Want(0).Stdout, one)
	rig.Equal(t, "following a run that is over", p.Okstra("logs", "alpha", "-f").Want(0, "awaiting-input").Stdout, one)
	writer := p.Calls(schemas.StepReport)[0]
	rig.Contains(t, "the prompt", p.Okstra("logs", "first", writer.Worker, "--prompt").Want(0).Stdout, "step report", strings.TrimSpace(writer.Prompt))

	rig.Contains(t, "the failures", p.Okstra("logs", "--errors").Want(0).Stdout, "shop/first  error-analysis#1  beta  analyse: crash\n    beta failed: exit 7", "shop/second  error-analysis#1: blocked\n    ")
	var failures []struct{ Task, Worker, Kind string }
	if err := json.Unmarshal([]byte(p.Okstra("logs", "second", "alpha", "--errors", "--json").Want(0).Stdout), &failures); err != nil {
		t.Fatal(err)
	}
	rig.Equal(t, "one worker's failures", failures, []struct{ Task, Worker, Kind string }{{"shop/second", "alpha", "crash"}})

	p.Okstra("logs", "first", "gamma").Want(2, "choose from: alpha, beta")
	p.Okstra("logs", "first", "gamma", "--errors").Want(2, "choose from: alpha, beta")
	p.Okstra("logs", "third").Want(2, "third")
	p.Okstra("logs", "first", "lead", "--prompt").Want(2, "gets no prompt")
	p.Okstra("logs", "--errors", "--follow").Want(2, "keep one")
}

func TestLogsAreFollowedUntilTheRunStops(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	begun, lines := make(chan struct{}), make(chan string)
	p.Script(func(c *rig.Call) any {
		if c.Worker == "alpha" && c.Step == schemas.StepAnalyse {
			close(begun)
			for line := range lines {
				c.Say(line)
			}
		}
		return rig.Diagnose(c)
	})
	running := p.Start("run", "error-analysis", rig.Brief)
	<-begun
	said, sent := p.Start("logs", "alpha", "--follow"), p.Start("logs", "--prompt", "--follow")
	sent.WaitFor("alpha, step analyse")
	for _, line := range []string{"the first line", "the second line"} {
		lines <- line
		said.WaitFor(line)
	}
	left := p.Start("logs", "alpha", "--follow")
	left.WaitFor("the second line")
	left.Signal(os.Interrupt)
	rig.Equal(t, "what Ctrl+C leaves on stderr", left.Wait().Want(130).Stderr, "")
	close(lines)
	running.Wait().Want(0)
	rig.Equal(t, "what was followed", said.Wait().Want(0, "completed").Stdout, p.Okstra("logs", "alpha").Stdout)
	rig.Equal(t, "the prompts that were followed", sent.Wait().Want(0).Stdout, p.Okstra("logs", "--prompt").Stdout)
}
