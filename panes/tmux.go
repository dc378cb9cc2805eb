package panes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
)

// arrange makes all runs take turns, in whichever process: each measures a pane
// before cutting it, and another's opening or closing would change its size.
func (b *tmuxBackend) arrange(ctx context.Context) (done func()) {
	if !disk.Exists(b.server.socket) {
		return func() {}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	done, err := disk.Lock(b.server.socket + ".okstra").Take(ctx)
	if err != nil { // an uneven layout is better than none
		return func() {}
	}
	return done
}

type tmuxBackend struct {
	noSidebar
	server  tmuxServer
	owner   owner
	layout  Layout
	console string // the id of our own pane; empty when attached from elsewhere
}

func detectTmux(ctx context.Context, mark owner, layout Layout) (Backend, string, error) {
	variable := os.Getenv("TMUX") // socket,pid,session
	if variable == "" {
		return nil, "", errors.New("$TMUX is not set")
	}
	variable, _ = cutLast(variable)
	socket, pid := cutLast(variable)
	// cmux's imitation of tmux names a path that is no socket.
	if info, err := os.Stat(socket); err != nil || info.Mode().Type() != os.ModeSocket {
		return nil, "", errors.New("$TMUX names no socket")
	}
	server := tmuxServer{socket: socket, pid: pid}
	all, err := server.panes(ctx)
	if err != nil {
		return nil, "", err
	}
	if len(all) == 0 {
		return nil, "", errors.New("$TMUX names a server that has ended")
	}
	// A detached lead has no terminal, and takes that of whoever started it.
	i := slices.IndexFunc(all, func(p tmuxPane) bool { return isOurTerminal(p) || proc.LineageOf(ctx).Has(p.pid) })
	if i < 0 {
		return nil, "", errors.New("$TMUX names a server in which this terminal is no pane")
	}
	backend := &tmuxBackend{server: server, owner: mark, layout: layout, console: all[i].id}
	return backend, fmt.Sprintf("this terminal is tmux pane %s", backend.console), nil
}

func isOurTerminal(pane tmuxPane) bool {
	// A pane's first process leads the session whose controlling terminal the
	// pane is. That holds even when all three of our streams are redirected.
	if session, err := unix.Getsid(0); err == nil && session == pane.pid {
		return true
	}
	tty, err := os.Stat(pane.tty)
	return err == nil && slices.ContainsFunc([]*os.File{os.Stdin, os.Stdout, os.Stderr}, func(stream *os.File) bool {
		info, err := stream.Stat()
		return err == nil && os.SameFile(info, tty)
	})
}

func (*tmuxBackend) Kind() Kind { return Tmux }

// ours describes p, and reports whether it is the owner's.
func (b *tmuxBackend) ours(p tmuxPane) (Pane, bool) {
	pane := Pane{Kind: Tmux, ID: p.id, Name: b.owner.nameIn(p.command), Server: b.server.String()}
	return pane, pane.Name != "" && p.id != b.console
}

func (b *tmuxBackend) oursAmong(all []tmuxPane) []Pane {
	var panes []Pane
	for _, p := range all {
		if pane, ok := b.ours(p); ok {
			panes = append(panes, pane)
		}
	}
	return panes
}

func (b *tmuxBackend) List(ctx context.Context) ([]Pane, error) {
	all, err := b.server.panes(ctx)
	if err != nil {
		return nil, fmt.Errorf("list panes: %w", err)
	}
	return b.oursAmong(all), nil
}

func (b *tmuxBackend) Focus(ctx context.Context, pane Pane) error {
	open, err := b.List(ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(open, pane) {
		return paneClosed(pane)
	}
	if _, err := b.server.run(ctx, command{"select-window", "-t", pane.ID}, command{"select-pane", "-t", pane.ID}); err != nil {
		return fmt.Errorf("focus pane %q: %w", pane.Name, err)
	}
	return nil
}

func (b *tmuxBackend) Close(ctx context.Context, panes []Pane) (int, error) {
	if len(panes) == 0 {
		return 0, nil
	}
	defer b.arrange(ctx)()
	before, err := b.server.panes(ctx)
	if err != nil {
		return 0, fmt.Errorf("close panes: %w", err)
	}
	closing := common(b.oursAmong(before), panes)
	if len(closing) == 0 {
		return 0, nil
	}

	out, closeErr := b.server.run(ctx, append(b.closingChain(before, closing), listPanes)...)
	after := b.server.parse(out)
	if closeErr != nil { // Perhaps only because the server ended with its last pane.
		if after, err = b.server.panes(ctx); err != nil {
			return 0, fmt.Errorf("close panes: %w", err)
		}
	}
	return countClosed(closing, b.oursAmong(after), closeErr)
}

// closingChain kills the closing panes, then mends what that leaves behind in their windows.
func (b *tmuxBackend) closingChain(all []tmuxPane, closing []Pane) []command {
	var chain []command
	touched := map[string]bool{}
	for _, p := range all {
		if pane, _ := b.ours(p); slices.Contains(closing, pane) {
			touched[p.window] = true
			marked := fmt.Sprintf("#{m:* %s %s *,#{pane_start_command} }", b.owner, pane.Name)
			chain = append(chain, b.guarded(p.id, marked, "kill-pane -t "+p.id))
		}
	}
	for _, p := range all {
		if !touched[p.window] {
			continue
		}
		if _, ours := b.ours(p); !ours && p.id != b.console { // If this window was ours, it is the user's now.
			undo := fmt.Sprintf("set-option -wu -t %[1]s pane-border-status ; set-option -wu -t %[1]s %s", p.id, windowMark)
			chain = append(chain, b.guarded(p.id, fmt.Sprintf("#{==:#{%s},%s}", windowMark, b.owner), undo))
		}
		if p.zoomed && p.active { // Killing a pane unzooms its window.
			chain = append(chain, b.guarded(p.id, "#{==:#{window_zoomed_flag},0}", "resize-pane -Z -t "+p.id))
		}
	}
	return chain
}

// guarded has the server itself check condition just before it acts, so that
// nothing can change in between. A pane that has gone is skipped without an error.
func (b *tmuxBackend) guarded(id, condition, action string) command {
	samePane := fmt.Sprintf("#{==:#{pid} #{pane_id},%s %s}", b.server.pid, id)
	return command{"if-shell", "-F", "-t", id, "#{&&:" + samePane + "," + condition + "}", action}
}

// common returns those of panes that are also in others.
func common(panes, others []Pane) []Pane {
	return slices.DeleteFunc(slices.Clone(panes), func(pane Pane) bool { return !slices.Contains(others, pane) })
}

// countClosed trusts a fresh listing, not what the multiplexer answered.
func countClosed(closing, stillOpen []Pane, cause error) (int, error) {
	left := common(closing, stillOpen)
	if len(left) > 0 {
		return len(closing) - len(left), fmt.Errorf("close pane %q: %w; close it by hand",
			left[0].Name, cmp.Or(cause, errors.New("it is still open")))
	}
	return len(closing), nil
}
