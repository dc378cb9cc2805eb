package console

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/plantest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// tool makes a program called name that notes its arguments, and returns its path and a way to wait for a call.
func (d *desk) tool(name string) (path string, called func(want string)) {
	path = filepath.Join(d.project.Home, name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\necho \"$@\" >\"$0.args\"\n"), 0o700); err != nil {
		d.t.Fatal(err)
	}
	return path, func(want string) {
		d.t.Helper()
		tmuxtest.Poll(d.t, name+" to get "+want, func() bool {
			args, _ := os.ReadFile(path + ".args")
			return strings.HasSuffix(string(args), want+"\n")
		})
	}
}

// copied waits until tmux's newest buffer holds all of texts.
func (d *desk) copied(texts ...string) {
	d.t.Helper()
	tmuxtest.Poll(d.t, "a buffer with "+texts[0], func() bool {
		return d.server.Tmux("list-buffers") != "" && strings.Contains(d.server.Tmux("show-buffer"), texts[0])
	})
	rig.Contains(d.t, "the clipboard", d.server.Tmux("show-buffer"), texts...)
}

func TestActingOnAReportAndItsFindings(t *testing.T) {
	d := sit(t)
	editor, edited := d.tool("code")
	browser, browsed := d.tool("browser")
	release := d.hold(schemas.StepVote, rig.Diagnose)
	d.Start("env", "VISUAL="+editor+" --wait", "BROWSER="+browser, rig.Binary, "run", "error-analysis", rig.Brief, "--task", task, "--backend", "pty")
	d.see("2 findings so far", "F-001 average divides by zero", "Round 1 of votes: the workers check 2 findings", "at most 1 more round of votes, then the report")
	d.press("l", "phase-5.5-convergence round=1 queue=2")
	d.press("l", "Round 1 of votes")
	release()
	d.see(completed)

	d.press("b", "Opening .okstra/")
	browsed(filepath.Join(d.project.RunDir(d.project.Show()), "report.html"))
	d.press("c", "› The report")
	d.press("Enter", "Copied the report.")
	d.copied("## Findings", "An empty cart divides by zero.")
	d.press("c", "› The report")
	d.press("Down", "› okstra run --task "+task)
	d.press("Enter", "Copied the command.")
	d.copied("okstra run --task " + task)
	d.press("!", task+" has no worktree")

	d.project.Write(gittest.Files{"cart.go": "// Two lines\n// more.\n" + rig.ShopFiles()["cart.go"]})
	d.press("v", "enter finding")
	d.press("Enter", "finding 1 of")
	d.press("c", "Copied F-001.")
	d.copied("F-001 · average divides by zero", "cart.go:4", "return total / count")
	d.Keys("e")
	edited("--wait --goto " + filepath.Join(d.project.Dir, "cart.go") + ":6")
	d.see("finding 1 of", "e edit")
	d.quit(0)
}

// builtStage takes the shop through a stage that is blocked by a finding, and returns the stage's worktree.
func (d *desk) builtStage() string {
	d.t.Helper()
	d.project.Script(func(c *rig.Call) any {
		switch {
		case c.Input.TaskType != "implementation":
			return oneStagePlanners(c)
		case c.Step == schemas.StepExecute:
			gittest.At(d.t, c.Dir).Write(gittest.Files{"NOTES.md": "An empty cart has no average.\n"})
			return schemas.Execution{Summary: "Noted.", CommitMessage: "docs: note the empty cart"}
		case c.Step == schemas.StepVerify:
			claim := rig.Claim("1", "the note is too short")
			claim.Evidence = []schemas.Citation{{Path: "NOTES.md", Line: 1, Quote: "An empty cart has no average."}}
			if c.Worker != "beta" {
				return schemas.StageReview{Verdict: schemas.Pass}
			}
			return schemas.StageReview{Verdict: schemas.Pass, Analysis: schemas.Analysis{Findings: []schemas.Claim{claim}}}
		case c.Step == schemas.StepVote:
			return c.AgreeAll()
		default:
			return schemas.Draft[schemas.StageNotes]{Summary: "The note is there."}
		}
	})
	d.project.Okstra("run", "implementation-planning", rig.Brief, "--task", task, "--direction", "Write it down.").Want(3)
	d.project.Okstra("approve").Want(0)
	d.project.Okstra("run", "--task", task).Want(1)
	return d.project.Calls(schemas.StepExecute)[0].Dir
}

func TestWorkingOnABlockedStage(t *testing.T) {
	d := sitAt(t, 160, 48)
	worktree := d.builtStage()
	editor, edited := d.tool("vim")
	d.Start("env", "VISUAL="+editor, rig.Binary)
	d.see(task)
	d.press("Enter", "d diff", "! shell")
	d.press("d", "NOTES.md", "e edit")
	d.Keys("e")
	edited("+1 " + filepath.Join(worktree, "NOTES.md"))
	d.see("e edit")

	d.press("Escape", "✗ FAIL")

	d.press("v", "w waive")
	d.press("w", "Waive F-001", "the note is too short")
	d.press("Enter", "needs a reason")
	d.press("Escape", "enter waive")
	d.Type("It grows later.")
	d.press("Enter", "F-001 is waived.", "waived")
	d.press("Escape", "✓ PASS", "r recheck")
	rig.Contains(t, "the report", d.project.Okstra("show").Want(0).Stdout, "It grows later.")
	paid := len(d.project.Calls())
	d.press("r", "implementation #2", "✓ PASS", completed)
	rig.Equal(t, "dispatches after a recheck", len(d.project.Calls()), paid)

	d.press("!", "go through the gate")
	shell := d.server.Focused()
	if shell.ID == d.ID {
		t.Fatal("the shell has no pane of its own")
	}
	shell.WaitFor("Commits made by hand")
	shell.Type("cat NOTES.md\n")
	shell.WaitFor("An empty cart has no average.")
	shell.Type("exit\n")
	tmuxtest.Poll(t, "the shell's pane to close", func() bool { return len(d.server.Panes()) == 1 })
	d.quit(0)

	// With no multiplexer the console steps aside for the shell, and copies by OSC 52 alone.
	d.server.Tmux("set-option", "-g", "set-clipboard", "on")
	d.Start("env", "-u", "TMUX", rig.Binary)
	d.see(task)
	d.press("Enter", "! shell")
	d.press("!", "This is the worktree")
	d.Type("cat NOTES.md\n")
	d.see("An empty cart has no average.")
	d.Type("git mv NOTES.md OTHER.md && git -c user.name=operator -c user.email=operator@example.com commit -qm 'Move the note' && exit\n")
	d.see("d diff")
	d.press("c", "› The report")
	d.press("Enter", "Copied the report.")
	d.copied("## Verdict", "PASS")
	d.quit(0)

	d.project.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepReport {
			return schemas.Draft[schemas.AcceptanceNotes]{Summary: "It was looked at."}
		}
		return schemas.Acceptance{}
	})
	d.project.Okstra("run", "--task", task).Want(1)
	verified := d.project.Show()
	rig.Contains(t, "the summary", verified.Summary, "`test -f NOTES.md` failed")
	rig.Equal(t, "the commit that was verified", verified.Commit, gittest.At(t, worktree).Git("rev-parse", "HEAD"))
	rig.Equal(t, "the verdict on the commit made by hand", verified.Verdict, "blocked")
}

// oneStagePlanners plan a stage that only adds a note.
func oneStagePlanners(c *rig.Call) any {
	if c.Step != schemas.StepReport {
		return planners()(c)
	}
	const command = "test -f NOTES.md"
	plan := plantest.Plan(1)
	plan.Files[0] = schemas.PlanFile{Path: "NOTES.md", Action: schemas.FileCreate, Summary: "It says what an empty cart averages."}
	plan.Validation, plan.Requirements[0].Step = []string{command}, 1
	stage := &plan.Stages[0]
	stage.Exemption, stage.Validation = schemas.ExemptDocOnly, []string{command}
	stage.Steps = []schemas.PlanStep{{Action: "Write the note", Files: []string{"NOTES.md"}, Command: command, Outcome: "PASS"}}
	return schemas.Draft[schemas.Plan]{Summary: "It can be done.", Body: plan}
}
