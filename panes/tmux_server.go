package panes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"okstra/internal/text"
)

const (
	// callTimeout ends the wait for a multiplexer that has hung.
	callTimeout = 20 * time.Second
	// pipeGrace ends the wait for the client's output, which a hung tmux server holds open.
	pipeGrace = 2 * time.Second
	// maxCall is what we put in one tmux call, which refuses more than about 16 KiB.
	maxCall = 14 << 10
)

var (
	pidPattern    = text.Pattern(`^[0-9]+$`)
	paneIDPattern = text.Pattern(`^%[0-9]+$`)
	// goneServer matches the ways in which tmux says that it has no panes at all.
	goneServer = text.Pattern(`no server running|error connecting to .*\((No such file|Connection refused|Not a directory)|` +
		`server exited|lost server|no current target|no sessions`)
)

// A tmuxServer is one life of a tmux server. A later one on the same socket has another pid.
type tmuxServer struct{ socket, pid string }

func (s tmuxServer) String() string { return s.socket + "," + s.pid }

// A command is one tmux command, word by word.
type command []string

// run runs commands in one call. tmux stops at the first that fails, so output can come with an error.
func (s tmuxServer) run(ctx context.Context, commands ...command) (string, error) {
	args := []string{"-u", "-S", s.socket}
	for i, words := range commands {
		if i > 0 {
			args = append(args, ";")
		}
		for _, word := range words {
			if before, ok := strings.CutSuffix(word, ";"); ok {
				word = before + `\;` // Bare, it would end the command.
			}
			args = append(args, word)
		}
	}

	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "tmux", args...)
	cmd.Stderr, cmd.WaitDelay = &stderr, pipeGrace
	out, err := cmd.Output()
	if err != nil {
		if complaint := text.Line(stderr.String()); complaint != "" {
			err = errors.New(complaint)
		}
		err = fmt.Errorf("tmux: %w", cmp.Or(ctx.Err(), err))
	}
	return string(out), err
}

// A step is some commands, the last of which prints [paneFormat].
type step []command

func (s step) bytes() int {
	n := 0
	for _, words := range s {
		n += len(strings.Join(words, " ")) + len(" ; ")
	}
	return n
}

// runEach runs steps in as few calls as it can, and reports on each. One that fails does not stop the rest.
func (s tmuxServer) runEach(ctx context.Context, steps []step, report func(i int, pane tmuxPane, err error)) {
	for next := 0; next < len(steps); {
		end, size := next+1, steps[next].bytes()
		for ; end < len(steps) && size+steps[end].bytes() <= maxCall; end++ {
			size += steps[end].bytes()
		}
		out, err := s.run(ctx, slices.Concat(steps[next:end]...)...)
		printed := s.parse(out)
		for _, pane := range printed[:min(len(printed), end-next)] {
			report(next, pane, nil)
			next++
		}
		// A server that hangs would cost every later step a timeout of its own.
		if errors.Is(err, context.DeadlineExceeded) {
			end = len(steps)
		} else {
			end = min(end, next+1)
		}
		for ; next < end; next++ {
			report(next, tmuxPane{}, cmp.Or(err, errors.New("tmux did not name the new pane")))
		}
	}
}

// A tmuxPane is any pane of the server, ours or not.
type tmuxPane struct {
	id, window, session string
	size                size
	active, zoomed      bool // zoomed is true for every pane of a zoomed window
	pid                 int
	tty, command        string
}

const (
	paneFormat = "#{pid}\t#{pane_id}\t#{window_id}\t#{session_id}\t#{pane_width}\t#{pane_height}\t" +
		"#{pane_active}\t#{window_zoomed_flag}\t#{pane_pid}\t#{pane_tty}\t#{pane_start_command}"
	paneFields = 11
)

var listPanes = command{"list-panes", "-a", "-F", paneFormat}

// panes lists the server's panes. One that has ended or restarted has none.
func (s tmuxServer) panes(ctx context.Context) ([]tmuxPane, error) {
	out, err := s.run(ctx, listPanes)
	if err != nil && !goneServer().MatchString(err.Error()) {
		return nil, err
	}
	return s.parse(out), nil
}

// parse skips what the user's hooks printed, the panes of another server,
// and the repeats of a window that is in several sessions.
func (s tmuxServer) parse(out string) []tmuxPane {
	var panes []tmuxPane
	seen := map[string]bool{}
	for line := range strings.SplitSeq(out, "\n") {
		f := strings.SplitN(line, "\t", paneFields)
		if len(f) < paneFields || f[0] != s.pid || !paneIDPattern().MatchString(f[1]) || seen[f[1]] {
			continue
		}
		seen[f[1]] = true
		width, _ := strconv.Atoi(f[4])
		height, _ := strconv.Atoi(f[5])
		pid, _ := strconv.Atoi(f[8])
		panes = append(panes, tmuxPane{
			id: f[1], window: f[2], session: f[3], size: size{width, height},
			active: f[6] == "1", zoomed: f[7] == "1", pid: pid, tty: f[9], command: f[10],
		})
	}
	return panes
}

// formatLiteral keeps tmux from expanding s. Doubling does not protect "#[", which starts a style.
var formatLiteral = strings.NewReplacer("#[", "## [", "#", "##").Replace
