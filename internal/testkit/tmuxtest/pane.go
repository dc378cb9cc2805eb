package tmuxtest

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Pane is one pane of a [Server].
type Pane struct {
	ID     string
	server *Server
}

// holdScript runs a program, saves its exit code, and keeps its last screen up.
// The trap lets Ctrl+C reach the program without ending the shell.
const holdScript = `trap : INT; "$@"; echo $? >"$0"; exec cat`

// Start runs a program here, in place of whatever ran before. The pane stays when the program ends.
func (p *Pane) Start(argv ...string) {
	p.server.t.Helper()
	os.Remove(p.exitFile())
	args := []string{"respawn-pane", "-k", "-t", p.ID, "--", "/bin/sh", "-c", holdScript, p.exitFile()}
	for _, word := range argv {
		args = append(args, literal(word))
	}
	p.server.Tmux(args...)
}

func (p *Pane) exitFile() string { return filepath.Join(p.server.home, "exit"+p.ID) }

// literal keeps a trailing ';' from ending the tmux command.
func literal(word string) string {
	if before, ok := strings.CutSuffix(word, ";"); ok {
		return before + `\;`
	}
	return word
}

// Split opens an idle pane as a user would, with split-window flags such as "-h", "-l", "40".
func (p *Pane) Split(flags ...string) *Pane {
	p.server.t.Helper()
	return p.server.spawn(slices.Concat([]string{"split-window", "-t", p.ID}, flags), idle)
}

// Keys presses keys by their tmux names: "q", "Enter", "Escape", "C-c", "Down".
func (p *Pane) Keys(keys ...string) {
	p.server.t.Helper()
	p.server.Tmux(append([]string{"send-keys", "-t", p.ID, "--"}, keys...)...)
}

// Type types text, key by key.
func (p *Pane) Type(text string) {
	p.server.t.Helper()
	p.server.Tmux("send-keys", "-t", p.ID, "-l", "--", literal(text))
}

// Paste pastes text, bracketed if the program asked for that.
func (p *Pane) Paste(text string) {
	p.server.t.Helper()
	p.server.feed(text, "load-buffer", "-b", p.ID, "-", ";", "paste-buffer", "-p", "-d", "-b", p.ID, "-t", p.ID)
}

// Resize resizes the pane's window.
func (p *Pane) Resize(width, height int) {
	p.server.t.Helper()
	p.server.Tmux("resize-window", "-t", p.ID, "-x", strconv.Itoa(width), "-y", strconv.Itoa(height))
}

// Format expands a tmux format, such as "#{pane_title}", for this pane.
func (p *Pane) Format(format string) string {
	p.server.t.Helper()
	return p.server.Tmux("display-message", "-p", "-t", p.ID, format)
}

// Size returns the pane's width and height in cells.
func (p *Pane) Size() (width, height int) {
	p.server.t.Helper()
	w, h, _ := strings.Cut(p.Format("#{pane_width} #{pane_height}"), " ")
	width, _ = strconv.Atoi(w)
	height, _ = strconv.Atoi(h)
	return width, height
}

// Screen returns the text on screen.
func (p *Pane) Screen() string {
	p.server.t.Helper()
	return p.server.Tmux("capture-pane", "-p", "-t", p.ID)
}

// History returns the scrollback and the screen, with wrapped lines joined.
func (p *Pane) History() string {
	p.server.t.Helper()
	return p.server.Tmux("capture-pane", "-p", "-J", "-S", "-", "-t", p.ID)
}
