//go:build real

package real

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/mockmodel"
	"okstra/schemas"
)

var continuing = []string{"claude", "codex", "grok"}

const (
	theAnswer  = "Say that it may be empty."
	turnedDown = "was turned down"
)

// turn runs a command and then answers, however many turns came before. What it prints is in no prompt and no answer.
func turn(c mockmodel.Conversation, name, command string, answer any) []mockmodel.Step {
	steps := []mockmodel.Step{mockmodel.Shell(command + "; printf 'turn-%s\\n' " + name), answerAsAsked(c, answer)}
	at := slices.IndexFunc(c.Results, func(result string) bool { return strings.Contains(result, "turn-"+name) })
	if at < 0 {
		at = len(c.Results)
	}
	return append(make([]mockmodel.Step, at), steps...)
}

// askAndRepair plays an author that asks, then gives a test which cannot fail, and mends that in the repair.
func askAndRepair(c mockmodel.Conversation) []mockmodel.Step {
	done := json.RawMessage(`{"summary": "I wrote the note.", "cause": "", "commitMessage": "` + ownSubject + `",
		"test": {"command": "sh notes_test.sh", "files": ["notes_test.sh"]}, "questions": [], "tooLarge": ""}`)
	switch {
	case asksFor(c, "findings"):
		return []mockmodel.Step{answerAsAsked(c, json.RawMessage(`{"findings": [], "prefer": "tie"}`))}
	case !asksFor(c, "summary"):
		return nil
	case strings.Contains(c.Prompt, turnedDown):
		return turn(c, "three", "echo '"+noteCheck+"' >notes_test.sh", done)
	case strings.Contains(c.Prompt, theAnswer):
		return turn(c, "two", "echo ' may be empty.' >>NOTES.md; echo true >notes_test.sh", done)
	default:
		return turn(c, "one", "printf 'A cart' >NOTES.md", map[string]any{
			"summary": "I have begun the note.", "test": map[string]any{"command": "", "files": []string{}},
			"questions": []json.RawMessage{complete(schemas.Question{Kind: schemas.KindDecision, Statement: "What should it say?", Blocks: schemas.BlocksNextPhase})},
		})
	}
}

// ask takes a fix as far as the answer to its author's question.
func (m *machine) ask(cli string) {
	m.t.Helper()
	m.t.Cleanup(func() {
		if m.t.Failed() {
			m.t.Log(m.log(m.Show(), cli))
		}
	})
	m.Okstra("fix", rig.Brief, "--task", "cart", "--workers", cli, "--action", "local").Want(3, "What should it say?")
	m.Okstra("answer", "cart", "C-001", theAnswer).Want(0)
}

// transcripts lists the files in which the CLIs keep the conversations of okstra's authors.
func (m *machine) transcripts() (files []string) {
	_ = filepath.WalkDir(m.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(path, "/conversations/") {
			files = append(files, path)
		}
		return nil
	})
	return files
}

func wantOnce(t *testing.T, c mockmodel.Conversation, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if n := strings.Count(c.Prompt+strings.Join(c.Results, "\n"), text); n != 1 {
			t.Errorf("the conversation has %q %d times:\n%s\n%q", text, n, c.Prompt, c.Results)
		}
	}
}

// wantRepaired checks the fix, and that each request to the model is paid for once.
func (m *machine) wantRepaired(cli string) {
	m.t.Helper()
	report := m.Show()
	wantClean(m.t, report)
	rig.Equal(m.t, "the note", m.Read("NOTES.md"), "A cart may be empty.\n")
	const requests = 7 // two in each of three turns, and the review
	rig.Equal(m.t, "output tokens", worker(m.t, report, cli).Usage.Output, requests*mockmodel.OutputTokens)
	rig.Equal(m.t, "dispatches", len(slices.DeleteFunc(report.Timeline, func(s schemas.Span) bool { return s.Worker != cli })), 4)
	rig.Equal(m.t, "transcripts that are left", len(m.transcripts()), 0)
}

func TestAnAuthorContinuesItsConversation(t *testing.T) {
	each(t, continuing, func(t *testing.T, cli string) {
		whole := func(t *testing.T, m *machine) {
			m.ask(cli)
			m.Okstra("resume", "cart").Want(0)
			m.wantRepaired(cli)
			wantOnce(t, m.lastHeard(cli, turnedDown), "turn-one", "turn-two", "turn-three", "<brief>", "# Ground rules", theAnswer)
			if review := m.lastHeard(cli, `{"findings":`); strings.Contains(review.Request, "turn-one") || strings.Contains(review.Request, "I have begun") {
				t.Errorf("the reviewer has the author's conversation:\n%s", review.Prompt)
			}
		}
		inEachSandbox(t, func(t *testing.T, newMachine func(mockmodel.Script) *machine) { whole(t, newMachine(askAndRepair)) })
		t.Run("unconfined", func(t *testing.T) {
			m := newMachine(t, askAndRepair)
			m.unconfine()
			whole(t, m)
		})
	})
}

func TestALostConversationCostsNoRound(t *testing.T) {
	each(t, continuing, func(t *testing.T, cli string) {
		for name, spoil := range map[string]func(string) error{
			"deleted": func(file string) error {
				above, _, _ := strings.Cut(file, "/conversations/")
				return os.RemoveAll(above + "/conversations")
			},
			"damaged": func(file string) error { return os.WriteFile(file, []byte("no transcript\n"), 0o600) },
		} {
			t.Run(name, func(t *testing.T) {
				m := newMachine(t, askAndRepair)
				m.ask(cli)
				for _, file := range m.transcripts() {
					if err := spoil(file); err != nil {
						t.Fatal(err)
					}
				}
				m.Okstra("resume", "cart").Want(0)
				m.wantRepaired(cli)
				rig.Contains(t, "its log", m.log(m.Show(), cli), "starting afresh")
				wantOnce(t, m.lastHeard(cli, turnedDown), "I have begun the note.", "turn-two", "turn-three", "<brief>")
			})
		}
	})
}

func TestAConversationOutlastsACrashInItsRepair(t *testing.T) {
	each(t, continuing, func(t *testing.T, cli string) {
		repairing, crashed := make(chan struct{}), make(chan struct{})
		var first atomic.Bool
		m := newMachine(t, func(c mockmodel.Conversation) []mockmodel.Step {
			if strings.Contains(c.Prompt, turnedDown) {
				if first.CompareAndSwap(false, true) {
					close(repairing)
					<-crashed
				}
			}
			return askAndRepair(c)
		})
		m.ask(cli)
		lead := m.Start("resume", "cart")
		ended := make(chan rig.Result, 1)
		go func() { ended <- lead.Wait() }()
		select {
		case <-repairing:
			lead.Signal(syscall.SIGKILL)
		case result := <-ended:
			ended <- result
		}
		result := <-ended
		defer close(crashed)
		result.Want(-1)
		launcher := flock.New(filepath.Join(m.RunDir(m.Show()), "workers", "execute-2-1."+cli+".1", "lock"))
		if err := errors.Join(launcher.RLock(), launcher.Close()); err != nil { // it ends with its console
			t.Fatal(err)
		}

		m.Okstra("resume", "cart").Want(0)
		rig.Equal(t, "the note", m.Read("NOTES.md"), "A cart may be empty.\n")
		wantOnce(t, m.lastHeard(cli, turnedDown), "turn-one", "turn-two", "turn-three", "<brief>")
	})
}

func TestAnExecutorContinuesInTheRunThatRepairsItsStage(t *testing.T) {
	each(t, continuing, func(t *testing.T, cli string) {
		m := newMachine(t, func(c mockmodel.Conversation) []mockmodel.Step {
			done := complete(schemas.Execution{Summary: "I wrote the note.", CommitMessage: ownSubject})
			switch {
			case !asksFor(c, "summary"):
				return nil
			case strings.Contains(c.Prompt, turnedDown):
				return turn(c, "two", "echo 'It may be empty.' >>NOTES.md", done)
			default:
				return turn(c, "one", "echo 'A cart.' >NOTES.md", done)
			}
		})
		m.Script(planAndVerify)
		m.Okstra("run", "implementation-planning", rig.Brief, "--task", "cart", "--direction", "Write it down.").Want(3)
		m.Okstra("run", "implementation", "--task", "cart", "--approve", "--executor", cli).Want(1)

		report := m.run("implementation", "--task", "cart", "--executor", cli)

		wantClean(t, report)
		rig.Equal(t, "the verdict", report.Verdict, string(schemas.Pass))
		wantOnce(t, m.lastHeard(cli, turnedDown), "turn-one", "turn-two", "<brief>", notePlan.Stages[0].ExitContract)
		m.Git("merge", "-q", report.Commit)
		m.Okstra("worktrees", "remove", "cart").Want(0)
		rig.Equal(t, "transcripts that are left", len(m.transcripts()), 0)
	})
}
