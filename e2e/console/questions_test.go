package console

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

func TestAnswers(t *testing.T) {
	t.Parallel()
	for _, backend := range []string{"tmux-pane", "pty"} {
		t.Run(backend, func(t *testing.T) {
			d := sit(t)
			d.project.Script(asking("Which region?", "Since when?"))
			d.analyse("--backend", backend)
			d.see("Which region?", "› 1 Europe (recommended)", listening)
			d.press("Down", "› 2 Asia")
			d.press("Enter", "Question · C-002", "Since when?", listening)
			d.Type("Since Monday, in 서울")
			d.Keys("C-j")
			d.Paste("log: one\nlog: two\nq")
			d.see("┃ Since Monday, in 서울", "┃ log: one", "┃ log: two", "┃ q")
			d.press("Enter", completed)
			d.quit(0)

			questions := d.project.Show().Clarifications
			rig.Equal(t, "the picked answer", questions[0].Answer, "Asia")
			rig.Equal(t, "the typed answer", questions[1].Answer, "Since Monday, in 서울\nlog: one\nlog: two\nq")
		})
	}
}

func TestAHalfTypedAnswerSurvivesEscAndAResize(t *testing.T) {
	d := sit(t)
	d.project.Script(asking("Which region?"))
	d.analyse()
	d.see(listening)
	d.Type("Only in the")
	d.see("┃ Only in the")
	d.press("Escape", "i to decide", "q quit")
	d.press("i", "Inbox", "Which region?")
	d.press("Enter", "┃ Only in the")
	d.Resize(20, 5)
	d.WaitGone("Most orders")
	d.see("┃ Only in the")
	d.Resize(120, 40)
	d.see("Most orders come from there.", "┃ Only in the")
	d.Type(" north")
	d.press("Enter", completed)
	d.quit(0)
	answered := d.project.Show().Clarifications[0]
	rig.Equal(t, "the answer", answered.Answer, "Only in the north")
	rig.Equal(t, "its status", answered.Status, schemas.Answered)
}

func TestAnAnswerFromTheEditor(t *testing.T) {
	d := sit(t)
	d.project.Script(asking("Which region?"))
	editor := filepath.Join(d.project.Home, "editor")
	if err := os.WriteFile(editor, []byte("#!/bin/sh\necho ' and the coast' >>\"$1\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	d.server.Tmux("set-environment", "-g", "EDITOR", editor)
	d.analyse()
	d.see(listening)
	d.Type("The north")
	d.press("C-o", "and the coast", listening)
	d.press("Enter", completed)
	d.quit(0)
	rig.Contains(t, "the answer", d.project.Show().Clarifications[0].Answer, "The north", "and the coast")
}

func TestAutoWaitsWhileTheOperatorIsAmongARunsQuestions(t *testing.T) {
	d := sit(t)
	d.project.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepReport {
			return rig.Diagnose(c)
		}
		return rig.Diagnosis(
			schemas.Question{Statement: "Which region?", Options: []string{"Europe", "Asia"}, Recommended: "Europe", Blocks: schemas.BlocksNextPhase},
			schemas.Question{Statement: "Since when?", Blocks: schemas.BlocksNothing})
	})
	d.analyse("--auto")
	d.see("Which region?", listening)
	d.press("Enter", "Since when?", listening)
	tmuxtest.Poll(t, "the run to finish", func() bool {
		return strings.Contains(d.project.Okstra("list", task, "--json").Stdout, `"finished": true`)
	})
	d.Type("Since Monday")
	d.see("┃ Since Monday")
	d.Keys("Enter")
	tmuxtest.Poll(t, "the next run's workers", func() bool { return len(d.project.Calls(schemas.StepAnalyse)) == 4 })
	rig.Contains(t, "the next run's prompt", d.project.Calls(schemas.StepAnalyse)[2].Prompt, "Since Monday")
}
