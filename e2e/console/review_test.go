package console

import (
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestOneKeyHandsAReviewsFindingsToFix(t *testing.T) {
	d := sit(t)
	d.project.Git("switch", "-qc", "cart")
	d.project.Commit("Say what it is", gittest.Files{"cart.go": rig.ShopFiles()["cart.go"] + "\n// The average is in cents.\n"})
	briefs := make(chan string, 2)
	d.project.Script(func(c *rig.Call) any {
		switch {
		case c.Input.TaskType == "fix":
			briefs <- c.Prompt
			<-c.Gone
			return rig.Exit(1)
		case c.Step == schemas.StepVote:
			return c.AgreeAll()
		default:
			return schemas.Analysis{Findings: []schemas.Claim{rig.Claim("1", "it divides, says "+c.Worker)}}
		}
	})
	d.okstra("review", "--backend", "pty")
	d.see("2 upheld blockers", "m fix")
	d.press("m", "Hand to fix", "enter fix 2 findings")
	d.press("Space", "enter fix 1 finding")
	d.press("Enter", "· fix", "2 running")
	rig.Contains(t, "the prompt of the fix", <-briefs, "Mend: it divides, says beta\n", "cart.go:4")
	d.signal(syscall.SIGTERM) // or the fix would write to its folder while that is removed
	d.WaitExit()
}
