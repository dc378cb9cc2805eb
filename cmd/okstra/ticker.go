package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"okstra/internal/list"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/check"
)

// A log gets a line this often, however little happens.
const logEvery = 30 * time.Second

// A command that selects tests may name hundreds.
const longestLogged = 200

// A ticker shows on stderr what a check is running: in one line that a terminal redraws, or in a log as few lines.
type ticker struct {
	*app
	reader report.Reader
	// columns is the terminal's width, and 0 for a log.
	columns int
	began   time.Time
	timer   *time.Timer

	mu      sync.Mutex
	running []run.Dispatch
	dir     store.RunDir
	logged  map[string]bool
	over    bool
}

func newTicker(a *app, reader report.Reader) *ticker {
	t := &ticker{app: a, reader: reader, began: time.Now(), logged: map[string]bool{}}
	if columns, _, err := term.GetSize(int(a.stderr.Fd())); err == nil && os.Getenv("TERM") != "dumb" {
		t.columns = columns
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timer = time.AfterFunc(t.interval(), func() { t.with(t.show) })
	return t
}

func (t *ticker) interval() time.Duration {
	if t.columns > 0 {
		return time.Second
	}
	return logEvery
}

func (t *ticker) with(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.over {
		do()
	}
}

func (t *ticker) Note(sentence string) {
	t.with(func() {
		t.erase()
		t.say("%s", t.reader.Words(sentence))
	})
}

func (t *ticker) Running(dir store.RunDir, commands []run.Dispatch) {
	t.with(func() {
		t.dir, t.running = dir, commands
		isNews := t.columns > 0 && len(commands) > 0
		for _, line := range list.Map(commands, run.Dispatch.Gist) {
			isNews, t.logged[line] = isNews || !t.logged[line], true
		}
		if isNews {
			t.show()
		}
	})
}

func (t *ticker) show() {
	t.timer.Reset(t.interval())
	running := list.Map(t.running, func(d run.Dispatch) string { return t.reader.Words(pulseOf(t.dir, d.PulseName()).WithTests(d.Gist())) })
	line := report.Stopwatch(time.Since(t.began)) + " " + t.reader.Words(check.Doing(running))
	if t.erase(); t.columns > 0 {
		fmt.Fprint(t.stderr, ansi.Truncate(line, t.columns-1, "…"))
	} else {
		t.say("%s", ansi.Truncate(line, longestLogged, "…"))
	}
}

func (t *ticker) erase() {
	if t.columns > 0 {
		fmt.Fprint(t.stderr, "\r"+ansi.EraseEntireLine)
	}
}

func (t *ticker) end() {
	t.with(func() {
		t.timer.Stop()
		t.erase()
		t.over = true
	})
}
