package queue

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// A desk is an operator's terminal, with a console in it.
type desk struct {
	*tmuxtest.Pane
	t *testing.T
}

func (s *shop) sit(width, height int, args ...string) desk {
	d := desk{s.Tmux(width, height).Console, s.t}
	d.Start(append([]string{rig.Binary}, args...)...)
	return d
}

// see waits until all of texts are on screen at once.
func (d desk) see(texts ...string) {
	d.t.Helper()
	d.t.Log("\n" + d.WaitUntil(strings.Join(texts, " and "), func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	}))
}

func (d desk) press(key string, texts ...string) {
	d.t.Helper()
	d.Keys(key)
	d.see(texts...)
}

func TestTheQueueIsRunFromTheHomeScreen(t *testing.T) {
	s := newShop(t, "parallel: 1")
	d := s.sit(80, 24, s.batch("a b c d")...)
	d.see("1 live · 3 queued", "queued #3 · error-analysis")
	d.press("End", "› ○ d", "+- reorder · u unqueue · s start now")
	d.press("+", "default/d  queued #2")
	d.press("+", "default/d  queued #1")
	d.press("-", "default/d  queued #2", "› ○ d")
	rig.Equal(t, "the queue", s.queue(), "a* b d c")

	d.press("u", "default/d has left the queue", "not started", "2 queued")
	d.press("u", "default/d is queued", "3 queued")
	d.press("s", "default/d · error-analysis", "2 running")
	rig.Equal(t, "the queue", s.queue(), "a* d* b c")

	d.press("Escape", "2 live · 2 queued")
	d.press("n", "New task", "‹ alpha ›")
	d.Type("e")
	d.press("Enter", "Start this run?", "u queue")
	d.press("u", "default/e is queued", "queued #3 · fix")
	rig.Equal(t, "panes", d.Format("#{window_panes} #{session_windows}"), "1 1")
}

func TestAnOpenConsoleTakesUpWhatAKilledLeadLeft(t *testing.T) {
	s := newShop(t, "parallel: 1")
	s.enqueue("a b")
	s.awaitAnalyses(1)
	s.KillLeads()
	d := s.sit(160, 48)
	d.see("1 live · 1 queued")
	s.AwaitLeads(1)
	s.SignalLeads(syscall.SIGKILL)
	s.let("a", "b")
	s.awaitStatus("b", schemas.Completed)
	rig.Equal(t, "the first task's run", s.Show("a").Run, 1)
	rig.Equal(t, "its status", s.Show("a").Status, schemas.Completed)
}

func TestTheHomeScreenFollowsAProjectThatAppears(t *testing.T) {
	s := newShop(t, "parallel: 1\nlanguage: ko")
	other := s.beside()
	d := s.sit(80, 24)
	d.see("okstra doctor")
	other.enqueue("a b")
	d.see("대기열 1개", "default/b  대기열 1번")
	d.press("End", "› ○ b", "u 대기 취소")
	d.press("u", "대기열에서 뺐습니다")
	rig.Equal(t, "the queue", s.queue(), "a*")
}

func TestTheInboxGoesFromOneDecisionToTheNext(t *testing.T) {
	s := newShop(t, "parallel: 1")
	s.Script(asking())
	s.Okstra(s.batch("a b c d")...).Want(3)
	d := s.sit(80, 24)
	d.see("4 need you")
	d.press("i", "Where does a happen")
	d.press("Enter", "C-001 · default/d", "enter send")
	d.press("Enter", "C-001 · default/c", "enter send")
	// One that is settled from elsewhere gives way to the next, and one that is put off ends the walk.
	s.Okstra("answer", "c", "C-001", "2").Want(0)
	d.see("C-001 · default/b", "enter send")
	d.Keys("Escape")
	d.WaitGone("enter send")
	d.press("Escape", "needs you 2")
	rig.Equal(t, "the first answer", s.Show("d").Clarifications[0].Answer, "Europe")
}
