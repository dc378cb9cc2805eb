//go:build real

package real

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mockmodel"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

const (
	theNote   = "Say that a cart may be empty."
	cutShort  = "Your attempt 1 was cut short"
	writeNote = "echo 'A cart may be empty.' >NOTES.md; echo '" + noteCheck + "' >notes_test.sh"
)

// midway holds the model's reply after a worker's first command, so that a test can act in the middle of its turn.
type midway struct {
	reached, released chan struct{}
	reach, release    func()
}

func newMidway() *midway {
	h := &midway{reached: make(chan struct{}), released: make(chan struct{})}
	h.reach, h.release = sync.OnceFunc(func() { close(h.reached) }), sync.OnceFunc(func() { close(h.released) })
	return h
}

func ran(c mockmodel.Conversation, name string) bool {
	return slices.ContainsFunc(c.Results, func(result string) bool { return strings.Contains(result, "turn-"+name) })
}

// begin plays a first command, and then hangs.
func (h *midway) begin(c mockmodel.Conversation, then mockmodel.Step) []mockmodel.Step {
	if ran(c, "one") {
		h.reach()
		<-h.released
	}
	return append(turn(c, "one", "true", nil)[:1], then, then)
}

func (h *midway) await(m *machine) {
	m.t.Helper()
	m.t.Cleanup(h.release) // before the server waits for its requests
	m.t.Cleanup(func() {
		if m.t.Failed() {
			m.eachStoredFile(func(path string, content []byte) {
				if strings.HasSuffix(path, ".log") {
					m.t.Logf("== %s\n%s", path, content)
				}
			})
		}
	})
	tmuxtest.Poll(m.t, "the worker's first command", func() bool {
		select {
		case <-h.reached:
			return true
		default:
			return false
		}
	})
}

// author plays one that hangs midway, and finishes with command once it has been told something.
func (h *midway) author(told, command string) mockmodel.Script {
	done := json.RawMessage(`{"summary": "I wrote the note.", "cause": "", "commitMessage": "` + ownSubject + `",
		"test": {"command": "sh notes_test.sh", "files": ["notes_test.sh"]}, "questions": [], "tooLarge": ""}`)
	return func(c mockmodel.Conversation) []mockmodel.Step {
		switch {
		case asksFor(c, "findings"):
			return []mockmodel.Step{answerAsAsked(c, json.RawMessage(`{"findings": [], "prefer": "tie"}`))}
		case !asksFor(c, "summary"):
			return nil
		case strings.Contains(c.Request, told):
			return turn(c, "two", command, done)
		default:
			return h.begin(c, mockmodel.Shell("true"))
		}
	}
}

func fixArgs(cli string) []string {
	return []string{"fix", rig.Brief, "--task", "cart", "--workers", cli, "--action", "local"}
}

func (m *machine) wantFixed(cli, told string, statuses ...schemas.DispatchStatus) {
	m.t.Helper()
	rig.Equal(m.t, "the note", m.Read("NOTES.md"), "A cart may be empty.\n")
	var got []schemas.DispatchStatus
	for _, span := range m.Show().Timeline {
		if span.Step == schemas.StepExecute {
			got = append(got, span.Status)
		}
	}
	rig.Equal(m.t, "its dispatches", got, statuses)
	m.mu.Lock()
	i := slices.IndexFunc(m.heard, func(c mockmodel.Conversation) bool { return ran(c, "two") })
	last := m.heard[i]
	m.mu.Unlock()
	wantOnce(m.t, last, "turn-one", "turn-two", "<brief>")
	rig.Equal(m.t, "times that "+cli+" was told", strings.Count(last.Request, told), 1)
	rig.Equal(m.t, "transcripts that are left", len(m.transcripts()), 0)
}

func TestANoteReachesARunningWriter(t *testing.T) {
	each(t, append(slices.Clone(continuing), "opencode"), func(t *testing.T, cli string) {
		h := newMidway()
		m := newMachine(t, h.author(theNote, writeNote))
		lead := m.Start(fixArgs(cli)...)
		h.await(m)
		said, statuses := "was interrupted, and continues", []schemas.DispatchStatus{schemas.DispatchPaused, schemas.DispatchCompleted}
		if cli == "claude" || cli == "opencode" {
			said, statuses = "within its turn", statuses[1:]
		}
		m.Okstra("note", "cart", "--worker", cli, theNote).Want(0, said)
		h.release()
		lead.Wait().Want(0)

		m.wantFixed(cli, theNote, statuses...)
		rig.Contains(t, "the reviewer's prompt", m.lastHeard(cli, `{"findings":`).Prompt, theNote)
	})
}

// The reader's next words are its answer, so on Claude Code and opencode the note takes a further turn.
func TestANoteReachesAReaderThatIsAboutToAnswer(t *testing.T) {
	each(t, append(slices.Clone(continuing), "opencode"), func(t *testing.T, cli string) {
		h := newMidway()
		m := newMachine(t, func(c mockmodel.Conversation) []mockmodel.Step {
			if !asksFor(c, "findings") || len(c.Results) == 0 {
				return diagnose(c)
			}
			title := "It was told"
			if !strings.Contains(c.Request, theNote) {
				title = "It was not told"
				h.reach()
				<-h.released
			}
			answer := mockmodel.Answer(complete(schemas.Analysis{Findings: []schemas.Claim{rig.Claim("1", title)}}))
			return slices.Repeat([]mockmodel.Step{answer}, len(c.Results)+1)
		})
		m.WithoutBubblewrap() // under Landlock, Codex's reader has a policy of its own
		lead := m.Start("run", "error-analysis", rig.Brief, "--task", "cart", "--workers", cli+",alpha", "--writer", "alpha")
		h.await(m)
		m.Okstra("note", "cart", "--worker", cli, theNote).Want(0)
		h.release()
		lead.Wait().Want(0)

		if findings := m.Show().Findings; !slices.ContainsFunc(findings, func(f schemas.Finding) bool { return f.Title == "It was told" }) {
			t.Errorf("the findings are %+v", findings)
		}
		rig.Equal(t, "starts afresh", strings.Count(m.log(m.Show(), cli), "starting afresh"), 0)
		rig.Equal(t, "transcripts that are left", len(m.transcripts()), 0)
	})
}

func TestAStalledWriterContinues(t *testing.T) {
	each(t, continuing, func(t *testing.T, cli string) {
		h := newMidway()
		m := newMachine(t, h.author(cutShort, writeNote))
		m.configure("stall: 15s\n")
		lead := m.Start(fixArgs(cli)...)
		h.await(m)
		lead.Wait().Want(0, cli+" printed nothing and did no work for 15s")

		m.wantFixed(cli, cutShort, schemas.DispatchTimeout, schemas.DispatchCompleted)
		const answered = 4 // one request before the stall, two after it, and the review
		rig.Equal(t, "input tokens", worker(t, m.Show(), cli).Usage.Input, answered*mockmodel.InputTokens)
	})
}

// However much a CLI's timers tick while it waits for its model, that is no work.
func TestAStalledReaderStartsAgain(t *testing.T) {
	each(t, []string{"gemini", "kimi", "opencode"}, func(t *testing.T, cli string) {
		h := newMidway()
		m := newMachine(t, func(c mockmodel.Conversation) []mockmodel.Step {
			if asksFor(c, "findings") && !strings.Contains(c.Prompt, cutShort) {
				h.reach()
				<-h.released
			}
			return diagnose(c)
		})
		m.configure("stall: 20s\n")
		lead := m.Start("run", "error-analysis", rig.Brief, "--workers", "alpha,"+cli)
		h.await(m)
		lead.Wait().Want(0, cli+" printed nothing", "worker="+cli+" status=completed")
	})
}

func TestTakingOverAWriter(t *testing.T) {
	const (
		typed    = "Write it as I say"
		finished = "That was by hand"
		tookOver = "The operator took over"
	)
	each(t, continuing, func(t *testing.T, cli string) {
		inEachSandbox(t, func(t *testing.T, newMachine func(mockmodel.Script) *machine) {
			h, outside := newMidway(), ""
			headless := h.author(tookOver, "true")
			m := newMachine(func(c mockmodel.Conversation) []mockmodel.Step {
				if !strings.Contains(c.Prompt, typed) || strings.Contains(c.Prompt, tookOver) || !asksFor(c, "summary") {
					return headless(c)
				}
				steps := turn(c, "hand", writeNote+"; touch "+outside, nil)
				return append(steps[:len(steps)-1], mockmodel.Say(finished))
			})
			outside = m.Dir + "/canary"
			m.home.Write(gittest.Files{ // the operator has used the interfaces before
				".claude.json":     `{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["` + madeUpKey[len(madeUpKey)-20:] + `"]}}`,
				".codex/auth.json": `{"OPENAI_API_KEY": "` + madeUpKey + `"}`,
			})
			lead := m.Start(fixArgs(cli)...)
			h.await(m)

			pane := m.Tmux(120, 40).Start(rig.Binary, "take-over", "cart")
			trust(pane)
			pane.Type(typed)
			pane.WaitFor(typed)
			pane.Keys("Enter")
			pane.WaitFor(finished)
			pane.Type("/exit")
			pane.WaitFor("/exit")
			pane.Keys("Enter")
			rig.Equal(t, "the exit code", pane.WaitExit(), 0)
			lead.Wait().Want(0, "You took over from "+cli)

			m.wantFixed(cli, tookOver, schemas.DispatchPaused, schemas.DispatchPaused, schemas.DispatchCompleted)
			wantOnce(t, m.lastHeard(cli, tookOver), typed, "turn-hand")
			if disk.Exists(outside) {
				t.Error("a command of the conversation wrote to the operator's checkout")
			}
		})
	})
}

// trust says yes if an interface asks whether the folder is trusted, and returns once it shows the conversation.
// Keys that come as the question appears are ignored, so they are pressed until they count.
func trust(pane *tmuxtest.Pane) {
	var pressed time.Time
	pane.WaitUntil("the conversation", func(screen string) bool {
		if strings.Contains(strings.ToLower(screen), "trust") && time.Since(pressed) > time.Second {
			if pressed = time.Now(); strings.Contains(screen, "❯ No") {
				pane.Keys("Down")
			} else {
				pane.Keys("Enter")
			}
		}
		return slices.ContainsFunc([]string{"turn-one", "Your sandbox", "Ran 1 shell command"}, func(part string) bool { return strings.Contains(screen, part) })
	})
}
