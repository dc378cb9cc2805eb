package main

import (
	"context"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"okstra/internal/sys/proc"
)

const (
	shellPrompt = "bench>"
	// settling is left for what follows a start, before a steady state is measured.
	settling = 500 * time.Millisecond
)

// A session is the operator at a shell, inside a tmux server of the project's own unless the stage is onPty.
type session struct {
	*project
	*terminal
	stage stage
	// shell is the pid of the shell, and then of the command that replaces it. server is 0 with no tmux.
	shell, server int
}

// inSession runs trial in a new project.
func inSession[T any](ctx context.Context, b *bench, on stage, trial func(*session) (T, error)) (result T, err error) {
	p, err := b.newProject(ctx)
	if err != nil {
		return result, err
	}
	defer p.close()
	s, err := p.sitDown(ctx, on)
	if err != nil {
		return result, err
	}
	defer s.leave()
	return trial(s)
}

// sitDown returns a session whose shell is waiting for a command. The caller leaves it.
func (p *project) sitDown(ctx context.Context, on stage) (*session, error) {
	s := &session{project: p, stage: on}
	cmd := p.command(ctx, "sh", "-i")
	if on != onPty {
		if err := s.serve(ctx); err != nil {
			return nil, err
		}
		cmd = p.command(ctx, "tmux", s.tmuxArgs("new-session", "sh", "-i")...)
	}
	var err error
	if s.terminal, err = openTerminal(cmd); err != nil {
		return nil, err
	}
	if _, err = s.awaitText(ctx, shellPrompt); err == nil {
		if s.shell = cmd.Process.Pid; on != onPty {
			s.shell, err = s.firstPane(ctx, "pane_pid")
		}
	}
	return s, err
}

func (s *session) leave() {
	proc.Sweep(s.marker())
	if replies, ok := s.screen.InputPipe().(io.Closer); ok {
		_ = replies.Close()
	}
}

func (s *session) serve(ctx context.Context) error {
	_ = os.Remove(s.path("tmux")) // an earlier session's
	server := s.command(ctx, "tmux", "-D", "-S", s.path("tmux"), "-f", os.DevNull)
	if err := server.Start(); err != nil {
		return err
	}
	s.server = server.Process.Pid
	go func() { _ = server.Wait() }()
	return until(ctx, "the tmux server, which must be 3.2 or later", func() bool {
		conn, err := net.Dial("unix", s.path("tmux"))
		return err == nil && conn.Close() == nil
	})
}

func (s *session) tmuxArgs(args ...string) []string {
	return append([]string{"-N", "-S", s.path("tmux")}, args...)
}

// firstPane returns a number that tmux knows of the shell's pane.
func (s *session) firstPane(ctx context.Context, format string) (int, error) {
	out, err := output(s.command(ctx, "tmux", s.tmuxArgs("display-message", "-p", "-t", "%0", "#{"+format+"}")...))
	return number(out), err
}

// enter types a command, and returns when Enter was pressed.
func (s *session) enter(ctx context.Context, command string) (time.Time, error) {
	s.press("exec " + command)
	if _, err := s.awaitText(ctx, command); err != nil {
		return time.Time{}, err
	}
	entered := s.press("\r")
	return entered, pause(ctx, 2*pollEvery) // the screen model keeps off the CPU while the command starts
}

// timeTo returns the time from entering command to text being on the screen.
func (s *session) timeTo(ctx context.Context, command, text string) (time.Duration, error) {
	entered, err := s.enter(ctx, command)
	if err != nil {
		return 0, err
	}
	shown, err := s.awaitText(ctx, text)
	return shown.Sub(entered), err
}

// runCommand starts a run, or for the floor as many panes in one call.
func (s *session) runCommand(role []string) string {
	if s.stage != plainTmux {
		return "okstra run error-analysis 'checkout fails' --backend " + string(s.stage)
	}
	standIn := "standin " + strings.Join(role, " ")
	return "tmux new-window " + standIn + strings.Repeat(` \; split-window `+standIn+` \; select-layout tiled`, workers-1)
}

// launch starts count workers, and returns the time from the command to the last of them running.
func (s *session) launch(ctx context.Context, count int, role ...string) (time.Duration, error) {
	if err := s.hire(count, role...); err != nil {
		return 0, err
	}
	entered, err := s.enter(ctx, s.runCommand(role))
	if err != nil {
		return 0, err
	}
	started, err := s.awaitNotes(ctx, "started", count)
	var took time.Duration
	for _, note := range started {
		took = max(took, note.at.Sub(entered))
	}
	return took, s.explain(err)
}

// settle starts all the workers, and returns when they and the screen have come to rest.
func (s *session) settle(ctx context.Context, role ...string) error {
	if _, err := s.launch(ctx, workers, role...); err != nil {
		return err
	}
	err := pause(ctx, settling)
	s.catchUp()
	return err
}

// talk cues the workers, and returns when each has printed all that it will.
func (s *session) talk(ctx context.Context) error {
	if err := s.cue(); err != nil {
		return err
	}
	_, err := s.awaitNotes(ctx, "finished", workers)
	return err
}
