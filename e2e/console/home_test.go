package console

import (
	"regexp"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// request fills the form in from the home screen, and starts the run.
func (d *desk) request(brief, taskType, key string) {
	d.t.Helper()
	d.press("n", "New task", "‹ alpha ›")
	d.Type(brief)
	d.press("Tab", "› Type")
	choice := regexp.MustCompile(`‹ \S+ ›`)
	for chosen := choice.FindString(d.Screen()); chosen != "‹ "+taskType+" ›"; {
		d.Keys("Right")
		chosen = choice.FindString(d.WaitGone(chosen))
	}
	d.press("Tab", "› Key")
	d.Type(key)
	d.press("Enter", "Start this run?", "okstra run "+taskType)
	d.press("Enter", key+" · "+taskType, "intake")
}

func TestTwoTasksAtOnce(t *testing.T) {
	d := sit(t)
	first, second := make(chan struct{}), make(chan struct{})
	d.project.Script(func(c *rig.Call) any {
		if c.Input.TaskType != "error-analysis" {
			<-c.Gone
		}
		<-map[string]chan struct{}{"shop/one": first, "shop/two": second}[c.Input.Task]
		return asking("Where does " + c.Input.Task + " happen?")(c)
	})
	d.okstra()
	d.see("No tasks yet.")
	d.request("The cart is lost", "error-analysis", "shop/one")
	d.press("Escape", "1 live")
	d.request("The total is wrong", "error-analysis", "shop/two")
	d.press("Escape", "2 live")

	close(first)
	d.see("2 live", "1 needs you", "analyse · error-analysis")
	d.press("i", "Where does shop/one happen?")
	d.press("Enter", "Question · C-001 · shop/one", listening)
	d.press("Enter", completed, "s start")
	rig.Equal(t, "the second task meanwhile", d.project.Show("shop/two").Status, schemas.Running)

	d.press("s", "shop/one · implementation-option-selection", "2 running")
	close(second)
	d.see("2 running", "1 needs you")
	d.press("i", "Where does shop/two happen?")
	d.press("Enter", "Question · C-001 · shop/two", listening)
	d.press("Enter", completed)
	d.press("Escape", "needs you 0", "live 1", "analyse · implementation-option-selection")
	d.press("q", "Quit with 1 live run?")
	d.Keys("s")
	d.exits(0)
	for _, key := range []string{"shop/one", "shop/two"} {
		rig.Equal(t, "the answer for "+key, d.project.Show(key).Clarifications[0].Answer, "Europe")
	}
}

func TestTheRunOfAnotherProcess(t *testing.T) {
	d := sit(t)
	d.okstra()
	d.see("No tasks yet.")
	other := *d
	other.Pane = d.server.NewWindow()
	release := d.hold(schemas.StepAnalyse, asking("Which region?"))
	other.analyse("--backend", "pty")

	d.see(task, "1 live", "analyse · error-analysis")
	d.press("Enter", "2 running", working)
	d.press("Escape", "1 live")
	release()
	other.see("Which region?", listening)
	d.see("1 needs you")
	d.press("i", "Which region?")
	d.press("Enter", listening)
	d.press("Enter", completed)
	other.see(completed)
	other.quit(0)
	d.quit(0)
	rig.Equal(t, "the answer", d.project.Show().Clarifications[0].Answer, "Europe")
}

func TestAKilledRunIsResumedFromHome(t *testing.T) {
	d := sit(t)
	release := d.hold(schemas.StepVote, rig.Diagnose)
	d.analyse("--backend", "pty")
	d.see("● vote", "2 running")
	tmuxtest.Poll(t, "both voters", func() bool { return len(d.project.Calls(schemas.StepVote)) == 2 })
	d.signal(syscall.SIGKILL)
	d.exits(128 + int(syscall.SIGKILL))
	d.project.KillLeads()

	d.okstra()
	d.see("interrupted 1", "interrupted · error-analysis", "s resume")
	release()
	d.press("s", completed)
	d.quit(0)
	rig.Equal(t, "analyses", len(d.project.Calls(schemas.StepAnalyse)), 2)
	rig.Equal(t, "votes", len(d.project.Calls(schemas.StepVote)), 2)
	d.project.Okstra("verify").Want(0)
	tmuxtest.Poll(t, "the killed lead's launchers to end", func() bool { return len(d.project.Running("_launch")) == 0 })
}

func TestTheWorkersOfAKilledLeadAreAdopted(t *testing.T) {
	d := sit(t)
	release := d.hold(schemas.StepAnalyse, rig.Diagnose)
	d.analyse()
	d.see("2 running", working)
	tmuxtest.Poll(t, "both workers", func() bool { return len(d.project.Calls()) == 2 })
	d.press("q", "Quit with 1 live run?", "l leave")
	d.Keys("l")
	d.exits(130)
	rig.Contains(t, "what is left on the terminal", d.History(), "okstra resume")
	d.project.KillLeads()
	rig.Equal(t, "panes", len(d.server.Panes()), 3)

	d.okstra("resume")
	d.see("2 running", working)
	release()
	d.see(completed)
	d.quit(0)
	rig.Equal(t, "analyses", len(d.project.Calls(schemas.StepAnalyse)), 2)
	rig.Equal(t, "panes", len(d.server.Panes()), 1)
}
