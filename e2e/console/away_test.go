package console

import (
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/cmuxtest"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// analyseOn starts an analysis whose workers are held, and returns once they are at work. The app is nil but for cmux.
func (d *desk) analyseOn(backend string, script func(*rig.Call) any, flags ...string) (app *cmuxtest.Server, release func()) {
	d.t.Helper()
	if backend == "cmux-pane" {
		app = cmuxtest.New(d.t)
		for _, variable := range app.Env() {
			name, value, _ := strings.Cut(variable, "=")
			d.server.Tmux("set-environment", "-g", name, value)
		}
	}
	release = d.hold(schemas.StepAnalyse, script)
	d.analyse(append(flags, "--backend", backend)...)
	d.see("2 running", working)
	d.dispatched(2)
	return app, release
}

func (d *desk) dispatched(analyses int) {
	d.t.Helper()
	tmuxtest.Poll(d.t, "the analysers", func() bool { return len(d.project.Calls(schemas.StepAnalyse)) >= analyses })
}

// finishedAlone waits for the lead's end, and wants a completed run that paid for that many analyses.
func (d *desk) finishedAlone(analyses int) {
	d.t.Helper()
	d.project.AwaitNoLead()
	rig.Equal(d.t, "the status", d.project.Show().Status, schemas.Completed)
	rig.Equal(d.t, "analyses", len(d.project.Calls(schemas.StepAnalyse)), analyses)
}

func TestARunOutlivesItsConsole(t *testing.T) {
	t.Parallel()
	ends := map[string]func(*desk){
		"quit":   func(d *desk) { d.press("q", "l leave them running"); d.Keys("l"); d.exits(130) },
		"killed": func(d *desk) { d.signal(syscall.SIGKILL); d.exits(128 + int(syscall.SIGKILL)) },
		"closed": func(d *desk) { d.server.NewWindow(); d.server.Tmux("kill-pane", "-t", d.ID) },
	}
	for _, backend := range []string{"tmux-pane", "cmux-pane", "pty"} {
		for name, end := range ends {
			t.Run(backend+"/"+name, func(t *testing.T) {
				d := sit(t)
				app, release := d.analyseOn(backend, rig.Diagnose)
				end(d)
				release()
				d.finishedAlone(2)
				rig.Equal(t, "panes", len(d.server.Panes()), 1)
				if app != nil {
					rig.Equal(t, "surfaces that were made, and that are left", [2]int{app.Created(), len(app.Surfaces())}, [2]int{5, 1})
				}
			})
		}
	}
}

func TestARunWhosePanesAreGoneGoesOnInPtys(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		backend string
		end     func(*desk, *cmuxtest.Server)
	}{
		"tmux ends":            {"tmux-pane", func(d *desk, _ *cmuxtest.Server) { d.server.Kill() }},
		"its window is closed": {"tmux-pane", func(d *desk, _ *cmuxtest.Server) { d.server.Tmux("kill-window", "-t", ":okstra") }},
		"cmux quits":           {"cmux-pane", func(_ *desk, app *cmuxtest.Server) { app.Quit() }},
	} {
		t.Run(name, func(t *testing.T) {
			d := sit(t)
			app, release := d.analyseOn(c.backend, rig.Diagnose)
			c.end(d, app)
			d.dispatched(4)
			release()
			d.finishedAlone(4)
		})
	}
}

func TestAChainGoesOnWhenItsBackendCannotBeHad(t *testing.T) {
	t.Parallel()
	for backend, end := range map[string]func(*desk, *cmuxtest.Server){
		"tmux-pane": func(d *desk, _ *cmuxtest.Server) { d.server.NewWindow(); d.server.Tmux("kill-pane", "-t", d.ID) },
		// By default cmux serves only its own descendants, and a lead whose console has ended is none.
		"cmux-pane": func(_ *desk, app *cmuxtest.Server) { app.Deny() },
	} {
		t.Run(backend, func(t *testing.T) {
			d := sit(t)
			app, release := d.analyseOn(backend, func(c *rig.Call) any {
				if c.Input.TaskType == "error-analysis" {
					return rig.Diagnose(c)
				}
				return planners()(c)
			}, "--auto")
			end(d, app)
			release()
			d.project.AwaitNoLead()
			report := d.project.Show()
			rig.Equal(t, "the last run", report.TaskType+" "+report.Backend, "implementation-option-selection pty")
		})
	}
}

func TestAttachingAgain(t *testing.T) {
	d := sitAt(t, 160, 48)
	speak, voting := make(chan struct{}), make(chan struct{})
	_, release := d.analyseOn("tmux-pane", func(c *rig.Call) any {
		if c.Step == schemas.StepVote {
			<-speak
			c.Say(c.Worker + " speaks to the new console")
			<-voting
		}
		return rig.Diagnose(c)
	}, "--teardown", "ask")
	d.press("q", "l leave")
	d.Keys("l")
	d.exits(130)
	rig.Contains(t, "what is left on the terminal", d.History(), "The run is still going. To follow it: okstra resume "+task)
	release()

	d.okstra()
	d.see("1 live")
	d.press("Enter", "● vote", "2 running")
	close(speak)
	d.see("alpha speaks to the new console", "beta speaks to the new console")
	rig.Equal(t, "panes once the analysers' are reclaimed", len(d.server.Panes()), 3)
	d.press("q", "Quit with 1 live run?")
	d.Keys("l")
	d.exits(0)
	close(voting)
	d.finishedAlone(2)

	d.okstra()
	d.see(rig.Brief)
	d.press("Enter", "report-writer · 1 pane", "k keep")
	d.press("c", "s start")
	d.quit(0)
	rig.Equal(t, "panes", len(d.server.Panes()), 1)
}

// parked returns a desk whose run waits for the answers to questions, with no lead.
func parked(t *testing.T, questions ...string) *desk {
	t.Helper()
	d := sit(t)
	d.project.Script(asking(questions...))
	d.analyse()
	d.see(questions[0], listening)
	d.project.AwaitNoLead()
	rig.Equal(t, "the status of a run that waits", d.project.Show().Status, schemas.Running)
	return d
}

func TestAParkedRunIsListedAsWaiting(t *testing.T) {
	d := parked(t, "Which region?")
	d.project.Okstra("list").Want(0, " waiting ")
	d.project.Okstra("list", task).Want(0, " waiting ")
	d.project.Okstra("list", "--json").Want(0, `"status": "running"`, `"parked": true`)
}

func TestADecisionStartsTheLeadThatExitedToWait(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		decide func(*desk)
		status schemas.Status
	}{
		"an answer in the console": {func(d *desk) { d.press("Enter", completed) }, schemas.Completed},
		"a skip":                   {func(d *desk) { d.press("C-s", "awaiting-input") }, schemas.AwaitingInput},
		"a stop":                   {func(d *desk) { d.press("C-c", "s stop"); d.Keys("s"); d.exits(130) }, schemas.Cancelled},
		"an answer from elsewhere": {func(d *desk) {
			d.project.Okstra("answer", task, "C-009", "2").Want(2, "has no question")
			d.project.Okstra("answer", task, "C-001", "2").Want(0)
			d.see(completed)
		}, schemas.Completed},
		"an answer after a reboot": {func(d *desk) {
			d.server.Kill()
			d.project.Okstra("answer", task, "C-001", "2").Want(0)
		}, schemas.Completed},
		"plain mode": {func(d *desk) { d.project.Okstra("resume").Want(3) }, schemas.AwaitingInput},
	} {
		t.Run(name, func(t *testing.T) {
			d := parked(t, "Which region?")
			paid := len(d.project.Calls())
			c.decide(d)
			d.project.AwaitNoLead()
			rig.Equal(t, "the status", d.project.Show().Status, c.status)
			rig.Equal(t, "dispatches", len(d.project.Calls()), paid)
			if name != "an answer after a reboot" {
				rig.Equal(t, "panes", len(d.server.Panes()), 1)
			}
		})
	}
}

func TestALeadExitsToWaitForAWordOnARateLimit(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]schemas.Status{"without": schemas.Completed, "stop": schemas.Cancelled} {
		t.Run(answer, func(t *testing.T) {
			d := sit(t)
			d.project.Script(func(c *rig.Call) any {
				if c.Worker == "beta" {
					return rig.Exit(75)
				}
				return rig.Diagnose(c)
			})
			d.analyse("--patience", "1ms", "--workers", "alpha,beta,gamma")
			d.see("beta is still rate limited", listening)
			d.project.AwaitNoLead()
			tried := len(d.project.Calls(schemas.StepAnalyse))
			d.project.Okstra("answer", task, "C-001", answer).Want(0)
			d.project.AwaitNoLead()
			rig.Equal(t, "the status", d.project.Show().Status, want)
			rig.Equal(t, "analyses", len(d.project.Calls(schemas.StepAnalyse)), tried)
		})
	}
}

func TestAnswersThatWakeARunAtOnceAllCount(t *testing.T) {
	d := parked(t, "Which region?", "Which shop?", "Which bank?")
	var answers []*rig.Process
	for _, id := range []string{"C-001", "C-002", "C-003"} {
		answers = append(answers, d.project.Start("answer", task, id, "Asia"))
	}
	for _, answer := range answers {
		answer.Wait().Want(0)
	}
	d.finishedAlone(2)
}

func TestAWokenLeadRemembersASkipAndThatAConsoleStartedIt(t *testing.T) {
	d := sit(t)
	d.project.Script(asking("Which region?", "Which shop?"))
	d.analyse("--teardown", "ask")
	d.see("Which region?", listening)
	d.press("C-s", "Which shop?", listening)
	d.project.AwaitNoLead()
	d.project.Okstra("answer", task, "C-002", "Asia").Want(0)
	d.see("Keep or clean")
	rig.Equal(t, "the status", d.project.Show().Status, schemas.AwaitingInput)
}

func TestAWokenLeadHasTheEnvironmentThatItsRunBeganIn(t *testing.T) {
	d := sit(t)
	var lifted atomic.Bool
	d.project.Script(func(c *rig.Call) any {
		if c.Worker == "beta" && !lifted.Load() {
			return rig.Exit(75)
		}
		return rig.Diagnose(c)
	})
	d.Start("env", "FLAVOUR=mint", "SHOP_TOKEN=made-up-at-the-desk", rig.Binary, "run", "error-analysis", rig.Brief, "--task", task, "--patience", "1ns")
	d.see("rate limited", listening)
	d.project.AwaitNoLead()
	kept, _ := filepath.Glob(filepath.Join(d.project.Home, ".local/state/okstra/queue/environments/*"))
	if len(kept) != 1 || strings.Contains(disk.Text(kept[0]), "at-the-desk") {
		t.Errorf("want one stored environment, with no secret in it; got %q", kept)
	}
	d.project.Env = append(d.project.Env, "FLAVOUR=lime", "SHOP_TOKEN=made-up-elsewhere")
	lifted.Store(true)
	tried := len(d.project.Calls())
	d.project.Okstra("answer", task, "C-001", "wait").Want(0)
	d.finishedAlone(tried + 1)
	rig.Contains(t, "a later worker's environment", strings.Join(d.project.Calls(schemas.StepReport)[0].Env, "\n"), "FLAVOUR=mint", "SHOP_TOKEN=made-up-elsewhere")
	rig.Equal(t, "it is still stored", disk.Exists(kept[0]), false)
}

func TestARunThatCannotBeWokenKeepsWaiting(t *testing.T) {
	d := parked(t, "Which region?")
	d.project.Write(gittest.Files{".okstra/config.yaml": "qa: {test: 'true'}"})
	d.project.Okstra("answer", task, "C-001", "2").Want(2, "okstra trust")
	d.project.Okstra("trust").Want(0)
	d.project.Okstra("answer", task, "C-001", "2").Want(0)
	d.finishedAlone(2)
}

func TestAChainOutlastsTheConsoleThatHeldIt(t *testing.T) {
	d := sit(t)
	d.project.Script(func(c *rig.Call) any {
		switch {
		case c.Input.TaskType != "error-analysis":
			return planners()(c)
		case c.Step == schemas.StepReport:
			return rig.Diagnosis(
				schemas.Question{Statement: "Which region?", Options: []string{"Europe", "Asia"}, Recommended: "Europe", Blocks: schemas.BlocksNextPhase},
				schemas.Question{Statement: "Since when?", Blocks: schemas.BlocksNothing})
		default:
			return rig.Diagnose(c)
		}
	})
	d.analyse("--auto")
	d.see("Which region?", listening)
	d.press("Enter", "Question · C-002", listening)
	d.signal(syscall.SIGKILL)
	d.project.AwaitNoLead()
	rig.Equal(t, "the last run", d.project.Show().TaskType, "implementation-option-selection")

	d.project.Okstra("answer", task, "C-003", "1").Want(0)
	d.project.AwaitNoLead()
	rig.Equal(t, "the last run", d.project.Show().TaskType, "implementation-planning")
	d.project.Okstra("approve", task, "--revise", "Shorter.").Want(0)
	d.project.AwaitNoLead()
	rig.Equal(t, "plans", d.project.Show().Run, 2)
}

func TestTheConsoleSaysWhyAChainStopped(t *testing.T) {
	d := sitAt(t, 160, 48)
	_, release := d.analyseOn("pty", rig.Diagnose, "--auto")
	d.project.Write(gittest.Files{".okstra/config.yaml": "qa: {test: 'true'}"})
	release()
	d.see("the next step of task " + task + " was not taken")
	d.quit(0)
}

func TestDetach(t *testing.T) {
	d := sit(t)
	p := d.project
	release := d.hold(schemas.StepAnalyse, rig.Diagnose)
	p.Okstra("run", "error-analysis", rig.Brief, "--detach", "--workers", "alpha,nobody").Want(2, `"nobody"`)
	p.Okstra("run", "implementation", rig.Brief, "--detach").Want(p.Okstra("run", "implementation", rig.Brief).Code, "plan")
	p.Okstra("run", "error-analysis", rig.Brief, "--detach", "--plain").Want(2)
	rig.Equal(t, "the output", p.Okstra("run", "error-analysis", rig.Brief, "--task", task, "--detach").Want(0).Stdout, task+"\n")
	d.dispatched(2)
	p.Okstra("resume", "--detach").Want(0, task+"\n")
	p.AwaitLeads(1)

	d.okstra("resume")
	d.see("2 running", working)
	d.press("q", "s stop")
	d.Keys("s")
	d.exits(130)
	rig.Equal(t, "the status", p.Show().Status, schemas.Cancelled)
	release()
	p.Okstra("resume", "--detach").Want(0, task+"\n")
	d.finishedAlone(4)
}

func TestPlainModeStaysInTheForeground(t *testing.T) {
	d := sit(t)
	release := d.hold(schemas.StepAnalyse, rig.Diagnose)
	d.analyse("--plain")
	d.dispatched(2)
	rig.Equal(t, "detached leads", len(d.project.Leads()), 0)
	release()
	d.exits(0)
}
