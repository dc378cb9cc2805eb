package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const columns, lines = 160, 48

// replies holds what any terminal says when it is asked what it is, and for its background.
var replies = map[string]string{"\x1b[c": "\x1b[?62;22c", "\x1b]11;?": "\x1b]11;rgb:0000/0000/0000\x1b\\"}

// A terminal is the operator's. It only stamps bytes as they arrive: the screen
// model is slow, so it sees them later, and its time is in no figure.
type terminal struct {
	pty    *os.File
	screen *vt.Emulator
	// shown is when the bytes arrived that the screen saw last.
	shown time.Time

	mu     sync.Mutex
	unseen []chunk
}

type chunk struct {
	data []byte
	at   time.Time
}

func openTerminal(cmd *exec.Cmd) (*terminal, error) {
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: columns, Rows: lines})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	t := &terminal{pty: file, screen: vt.NewEmulator(columns, lines)}
	go func() { _, _ = io.Copy(io.Discard, t.screen) }() // the model blocks until its own late replies are read
	go func() {
		t.record()
		_ = cmd.Wait() // a trial ends by killing it
	}()
	return t, nil
}

func (t *terminal) record() {
	defer t.pty.Close()
	buffer := make([]byte, 64<<10)
	for {
		n, err := t.pty.Read(buffer)
		at := time.Now()
		if err != nil {
			return
		}
		t.mu.Lock()
		t.unseen = append(t.unseen, chunk{bytes.Clone(buffer[:n]), at})
		t.mu.Unlock()
		for query, reply := range replies {
			if bytes.Contains(buffer[:n], []byte(query)) {
				t.press(reply)
			}
		}
	}
}

// press sends keys, and returns when it did.
func (t *terminal) press(keys string) time.Time {
	at := time.Now()
	_, _ = t.pty.WriteString(keys) // if they are lost, the wait for their effect says so
	return at
}

// advance shows the screen the next chunk, if there is one.
func (t *terminal) advance() bool {
	t.mu.Lock()
	if len(t.unseen) == 0 {
		t.mu.Unlock()
		return false
	}
	next := t.unseen[0]
	t.unseen = t.unseen[1:]
	t.mu.Unlock()
	_, _ = t.screen.Write(next.data)
	t.shown = next.at
	return true
}

// text returns the first width columns of the screen.
func (t *terminal) text(width int) string {
	var text strings.Builder
	for y := range lines {
		for x := range width {
			if cell := t.screen.CellAt(x, y); cell != nil {
				text.WriteString(cell.Content)
			}
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// await returns when the bytes arrived that made the screen satisfy shows.
func (t *terminal) await(ctx context.Context, what string, shows func(screen string) bool) (time.Time, error) {
	err := until(ctx, what, func() bool {
		for t.advance() {
			if shows(t.text(columns)) {
				return true
			}
		}
		return false
	})
	return t.shown, t.explain(err)
}

// awaitText is await for a text, however it is wrapped.
func (t *terminal) awaitText(ctx context.Context, text string) (time.Time, error) {
	squeeze := strings.NewReplacer(" ", "", "\n", "").Replace
	return t.await(ctx, fmt.Sprintf("%q to show", text), func(screen string) bool { return strings.Contains(squeeze(screen), squeeze(text)) })
}

// catchUp shows the screen all that has arrived.
func (t *terminal) catchUp() {
	for t.advance() {
		continue
	}
}

// explain adds the screen to an error, since it usually says what went wrong.
func (t *terminal) explain(err error) error {
	if err == nil {
		return nil
	}
	t.catchUp()
	return fmt.Errorf("%w; the screen:\n%s", err, strings.TrimRight(t.text(columns), " \n"))
}
