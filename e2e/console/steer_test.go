package console

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

const theNote = "Look at the coupons."

func TestANoteThatCannotReachAWorkerOffersARestart(t *testing.T) {
	d := sit(t)
	d.project.Script(func(c *rig.Call) any {
		answer := rig.Diagnose(c)
		if c.Step == schemas.StepAnalyse && len(c.Input.Notes) == 0 {
			<-c.Gone
		}
		return answer
	})
	d.analyse()
	d.see(working, "2 running")
	d.press("n", "Note to alpha", "tab to all")
	d.Type(theNote)
	d.press("Enter", "note waits; r restarts with it")
	d.press("r", "1 running · 1 done")
	d.project.Okstra("note", task, "--worker", "omega", "Hello.").Want(2, `"omega" is no worker`)
	d.project.Okstra("note", task, "--worker", "beta", "And at the tax.").Want(0, "beta cannot be reached now")
	d.project.Okstra("note", task, "--worker", "beta", "--restart", "Now.").Want(0, "beta starts again")
	d.see(completed)
	d.quit(0)

	notes := map[string][]string{}
	for _, c := range d.project.Calls(schemas.StepAnalyse, schemas.StepVote) {
		notes[c.Worker+" "+string(c.Step)] = c.Input.Notes
	}
	const other = "Said to another worker: "
	rig.Equal(t, "the notes in the last prompts", notes, map[string][]string{
		"alpha analyse": {theNote}, "alpha vote": {theNote, other + "And at the tax.", other + "Now."},
		"beta analyse": {"And at the tax.", "Now."}, "beta vote": {other + theNote, "And at the tax.", "Now."},
	})
	d.project.Okstra("note", task, "Too late.").Want(2, "the run is completed")
}

func TestTheTileSaysHowANoteWent(t *testing.T) {
	const (
		begins = `echo '{"type":"system","subtype":"init","session_id":"01a2ac63-28a1-7542-bf3c-da87275188ee"}'
echo '{"type":"assistant","message":{"content":[{"type":"text","text":"at it"}]}}'
`
		script = "#!/bin/sh\n" + begins + "exec sleep 600\n"
	)
	d := sitAt(t, 160, 48)
	gittest.At(t, d.project.Home).Write(gittest.Files{"bin/claude": script, "bin/grok": script})
	d.Start("sh", "-c", `PATH=$HOME/bin:$PATH exec "$@"`, "sh", rig.Binary, "run", "error-analysis", rig.Brief, "--workers", "claude,grok", "--backend", "pty")
	d.WaitUntil("both to speak", func(screen string) bool { return strings.Count(screen, "at it") == 2 })
	d.press("n", "Note to claude")
	d.Type(theNote)
	d.press("Tab", "Note to the workers", "tab to claude")
	d.press("Enter", "note sent within its turn", "continued with your note", "you   "+theNote)
	d.press("x", "Stopped claude.")
	d.Keys("Right")
	d.press("x", "blocked")
}

func TestAStalledWorkerIsTriedOnceMoreAndThenLeftOut(t *testing.T) {
	hangs := func(d *desk) {
		d.project.Configure("workers: [alpha, beta, gamma]\nteardown: clean\nstall: 4s")
		d.project.Script(func(c *rig.Call) any {
			answer := rig.Diagnose(c)
			if c.Worker == "gamma" {
				<-c.Gone
			}
			return answer
		})
	}
	const reported = "gamma printed nothing and did no work for 4s"
	t.Run("in the console", func(t *testing.T) {
		d := sit(t)
		hangs(d)
		d.analyse()
		d.see(reported, "stalled; second try")
		d.see(completed)
		d.quit(0)
	})
	t.Run("in plain mode", func(t *testing.T) {
		d := sit(t)
		hangs(d)
		d.project.Okstra("run", "error-analysis", rig.Brief).Want(0, reported, "worker=gamma status=timeout", "`stall` in the config allows more")
		calls := slices.DeleteFunc(d.project.Calls(), func(c *rig.Call) bool { return c.Worker != "gamma" })
		rig.Equal(t, "gamma's dispatches", len(calls), 2)
		rig.Contains(t, "its second prompt", calls[1].Prompt, "Your attempt 1 was cut short")
	})
}

// waitForAHand plays an author that hangs at first, and then answers for work that it never does.
func (d *desk) waitForAHand() {
	d.project.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepExecute {
			return json.RawMessage(`{"findings": [], "prefer": "tie"}`)
		}
		if c.Say("at work"); len(d.project.Calls()) == 1 {
			<-c.Gone
		}
		return json.RawMessage(`{"summary": "It is written.", "commitMessage": "Write the note", "test": {"command": "sh notes_test.sh", "files": ["notes_test.sh"]}}`)
	})
}

func TestTakingOverAWriter(t *testing.T) {
	const work = `echo 'may be empty' >NOTES.md; echo 'grep -q empty NOTES.md' >notes_test.sh; echo writ''ten`
	for name, c := range map[string]struct {
		backend string
		leave   func(d *desk, hand *tmuxtest.Pane)
	}{
		"in a pane":                 {"tmux-pane", func(_ *desk, hand *tmuxtest.Pane) { hand.Keys("C-d") }},
		"whose pane is shut":        {"tmux-pane", func(d *desk, hand *tmuxtest.Pane) { d.server.Tmux("kill-pane", "-t", hand.ID) }},
		"in the console's terminal": {"pty", func(_ *desk, hand *tmuxtest.Pane) { hand.Keys("C-d") }},
	} {
		t.Run(name, func(t *testing.T) {
			d := sit(t)
			d.waitForAHand()
			argv := []string{rig.Binary, "fix", rig.Brief, "--task", task, "--workers", "alpha", "--action", "local"}
			if c.backend == "pty" {
				argv = append([]string{"env", "-u", "TMUX"}, argv...)
			}
			d.Start(argv...)
			d.see("at work", "h take over")
			hand := d.Pane
			if d.Keys("h"); c.backend != "pty" {
				d.see("in your hands")
				tmuxtest.Poll(t, "the focus to move", func() bool { return d.server.Focused().ID != d.ID })
				hand = d.server.Focused()
				d.press("h", "in your hands already")
			}
			hand.WaitFor("shell in its tree")
			hand.Type(work)
			hand.Keys("Enter")
			hand.WaitFor("written")
			c.leave(d, hand)
			d.see(completed)
			d.quit(0)

			rig.Equal(t, "the note", d.project.Read("NOTES.md"), "may be empty\n")
			rig.Contains(t, "the notices", strings.Join(d.project.Show().Notices, "\n"), "You took over from alpha")
			rig.Contains(t, "its next prompt", d.project.Calls()[1].Prompt, "The operator took over")
			rig.Equal(t, "panes", len(d.server.Panes()), 1)
		})
	}
}

func TestWorkByHandGoesThroughTheGate(t *testing.T) {
	d := sit(t)
	d.waitForAHand()
	lead := d.project.Start("fix", rig.Brief, "--task", task, "--workers", "alpha", "--action", "local")
	tmuxtest.Poll(t, "the author", func() bool { return len(d.project.Calls()) > 0 })
	d.project.Okstra("take-over", task).Want(2, "needs a terminal")
	d.okstra("take-over", task)
	d.WaitFor("shell in its tree")
	d.Resize(70, 20)
	d.Type(`until [ "$(stty size)" = '20 70' ]; do sleep 0.1; done; echo fit''s`)
	d.press("Enter", "fits")
	d.Type("echo empty >NOTES.md; echo true >notes_test.sh; exit")
	d.Keys("Enter")
	d.exits(0)
	if result := lead.Wait(); result.Code == 0 || disk.Exists(d.project.Dir+"/NOTES.md") {
		t.Errorf("a change whose test cannot fail was taken:\n%s", result.Stderr)
	}
}
