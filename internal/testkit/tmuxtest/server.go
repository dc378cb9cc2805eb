// Package tmuxtest lets a test play the user of a real, private tmux server:
// start a program in a pane, press keys, and wait for what the screen shows.
//
//	server := tmuxtest.New(t, tmuxtest.Options{Width: 160, Height: 48})
//	console := server.Start(binary, "demo")
//	console.WaitFor("needs you")
//	console.Keys("Enter")
//	code := console.WaitExit()
package tmuxtest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"okstra/internal/sys/proc"
)

const defaultWidth, defaultHeight = 160, 48

// Options describe a server. The zero value will do.
type Options struct {
	Width, Height int
	Dir           string   // where programs start
	Env           []string // KEY=value, on top of PATH, a private HOME and a UTF-8 locale
}

// A Server is a tmux server with one session, which ends with the test.
type Server struct {
	// Socket is the server's own socket.
	Socket string
	// Console is the first pane. It idles until [Server.Start] or [Pane.Start].
	Console *Pane

	t    testing.TB
	opts Options
	home string
	env  []string
}

// idle keeps a pane open and shows what is typed into it.
var idle = []string{"cat", "-"}

// New starts a server. Without tmux it skips the test, or fails it in CI.
func New(t testing.TB, opts Options) *Server {
	t.Helper()
	if _, err := exec.LookPath("tmux"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal("tmux is not installed, and CI must run the tmux tests")
		}
		t.Skip("SKIPPED: tmux is not installed, so nothing here was tested")
	}
	// The path of t.TempDir can be too long for a socket.
	home, err := os.MkdirTemp("/tmp", "tmuxtest")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Socket: filepath.Join(home, "sock"), t: t, opts: opts, home: home}
	marker := "TMUXTEST_SERVER=" + home
	s.env = append([]string{
		marker, "PATH=" + os.Getenv("PATH"), "HOME=" + home, "SHELL=/bin/sh", "LANG=C.UTF-8",
		"CMUX_SOCKET_PATH=" + filepath.Join(home, "no-cmux"),
	}, opts.Env...)
	t.Cleanup(func() {
		s.Kill()
		proc.Sweep(marker) // a console that outlives its pane would write into folders that the test is removing
		os.RemoveAll(home)
	})
	s.boot()
	return s
}

func (s *Server) boot() {
	s.t.Helper()
	width, height := cmp.Or(s.opts.Width, defaultWidth), cmp.Or(s.opts.Height, defaultHeight)
	s.Console = s.spawn([]string{"new-session", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height)}, idle)
	s.Tmux("set-option", "-s", "escape-time", "0")
}

// Kill ends the server and its panes, and waits until it answers no more.
func (s *Server) Kill() {
	s.t.Helper()
	_, _ = s.try("", "kill-server") // It may be dead already.
	Poll(s.t, "the tmux server to end", func() bool {
		out, err := s.try("", "list-sessions")
		return err != nil && !strings.Contains(out, "exited")
	})
}

// Restart puts a new server on the same socket, where pane ids start over.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	s.boot()
}

// Tmux runs a tmux command on this server, and returns what it printed.
func (s *Server) Tmux(args ...string) string {
	s.t.Helper()
	return s.feed("", args...)
}

func (s *Server) feed(stdin string, args ...string) string {
	s.t.Helper()
	out, err := s.try(stdin, args...)
	if err != nil {
		s.t.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return out
}

func (s *Server) try(stdin string, args ...string) (string, error) {
	cmd := exec.Command("tmux", append([]string{"-u", "-S", s.Socket, "-f", os.DevNull}, args...)...)
	cmd.Env, cmd.Dir, cmd.Stdin = s.env, cmp.Or(s.opts.Dir, s.home), strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return strings.TrimRight(string(out), "\n"), err
}

// Start runs a program in the console pane, and returns that pane.
func (s *Server) Start(argv ...string) *Pane {
	s.t.Helper()
	s.Console.Start(argv...)
	return s.Console
}

// NewWindow opens an idle pane in a window of its own, leaving the focus where it is.
func (s *Server) NewWindow() *Pane {
	s.t.Helper()
	return s.spawn([]string{"new-window"}, idle)
}

func (s *Server) spawn(command, argv []string) *Pane {
	s.t.Helper()
	return s.Pane(s.Tmux(slices.Concat(command, []string{"-d", "-P", "-F", "#{pane_id}", "--"}, argv)...))
}

// Pane returns the pane with an id such as "%3".
func (s *Server) Pane(id string) *Pane { return &Pane{ID: id, server: s} }

// Panes returns every pane of every window.
func (s *Server) Panes() []*Pane {
	s.t.Helper()
	var panes []*Pane
	for id := range strings.FieldsSeq(s.Tmux("list-panes", "-a", "-F", "#{pane_id}")) {
		panes = append(panes, s.Pane(id))
	}
	return panes
}

// Focused returns the pane that the user is in.
func (s *Server) Focused() *Pane {
	s.t.Helper()
	return s.Pane(s.Tmux("display-message", "-p", "#{pane_id}"))
}

// Layout describes the windows: the place and size of each pane, the focus and the zoom.
func (s *Server) Layout() string {
	s.t.Helper()
	return s.Tmux("list-windows", "-a", "-F",
		"#{window_id} index=#{window_index} active=#{window_active} focus=#{pane_id} zoomed=#{window_zoomed_flag} #{window_layout}")
}

// World is all that a guest should leave as it was: the layout, and the options and hooks at every level.
func (s *Server) World() string {
	s.t.Helper()
	args := strings.Fields("show-options -s ; show-options -gH ; show-options -gw ; show-options -H")
	for _, p := range s.Panes() {
		args = append(args, strings.Fields(strings.ReplaceAll(
			"; display-message -p -t ID #{pane_id} ; show-options -wH -t ID ; show-options -pH -t ID", "ID", p.ID))...)
	}
	return s.Layout() + "\n" + s.Tmux(args...)
}
