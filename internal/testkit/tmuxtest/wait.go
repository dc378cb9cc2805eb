package tmuxtest

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	// patience is long because only a failing test uses it up, and machines can be very busy.
	patience     = 90 * time.Second
	firstPause   = 2 * time.Millisecond
	longestPause = 100 * time.Millisecond
)

// Poll waits until done reports true, and fails the test if it never does.
func Poll(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !eventually(done) {
		t.Fatalf("waited %v for %s", patience, what)
	}
}

func eventually(done func() bool) bool {
	deadline := time.Now().Add(patience)
	for pause := firstPause; !done(); pause = min(2*pause, longestPause) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// WaitUntil waits until the screen satisfies done, and returns that screen.
func (p *Pane) WaitUntil(what string, done func(screen string) bool) string {
	p.server.t.Helper()
	var screen string
	if !eventually(func() bool { screen = p.Screen(); return done(screen) }) {
		p.server.t.Fatalf("waited %v for %s; pane %s shows:\n%s", patience, what, p.ID, screen)
	}
	return screen
}

// WaitFor waits until text is on screen, and returns that screen.
func (p *Pane) WaitFor(text string) string {
	p.server.t.Helper()
	return p.WaitUntil(strconv.Quote(text), func(screen string) bool { return strings.Contains(screen, text) })
}

// WaitGone waits until text is off the screen, and returns that screen.
func (p *Pane) WaitGone(text string) string {
	p.server.t.Helper()
	return p.WaitUntil(strconv.Quote(text)+" to go", func(screen string) bool { return !strings.Contains(screen, text) })
}

// WaitExit waits until the program of [Pane.Start] has ended, and returns its exit code.
func (p *Pane) WaitExit() int {
	p.server.t.Helper()
	var code int
	p.WaitUntil("the program to end", func(string) bool {
		saved, err := os.ReadFile(p.exitFile())
		if err == nil {
			code, err = strconv.Atoi(strings.TrimSpace(string(saved)))
		}
		return err == nil
	})
	return code
}
