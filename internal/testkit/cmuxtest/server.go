// Package cmuxtest is a test double of cmux, the macOS terminal. It speaks the
// control socket's protocol, and really runs each surface's command in a pty.
//
// It follows cmux's source and bug reports, not a running app. It always has the
// traps that a client must avoid: a close with no id or an unknown ref hits the
// focused surface, a close reply carries a fresh ref, a busy surface needs
// "force", and reads are rate limited. A [Quirk] adds what only some versions do.
package cmuxtest

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// A Quirk is a way in which some versions or settings of cmux behave.
type Quirk int

// The quirks.
const (
	StayOnExit     Quirk = iota // a surface stays when its command ends
	NeverStart                  // a split succeeds, and its command never runs
	StartLate                   // commands wait for [Server.StartPending]
	IgnoreCommand               // an old server opens a plain shell in place of initial_command
	Throttle                    // each connection may burst one read, not nine
	DenyAccess                  // every connection gets one line of refusal
	DenySilently                // every connection is closed without a word
	NeedPassword                // each connection must log in
	NeedCapability              // each line must come in the capability envelope
	NoSpace                     // a split beyond [PanesThatFit] is refused
	LoseSplitReply              // the first split is carried out, and its connection dropped
)

// PanesThatFit is how many panes there is room for under [NoSpace], the console's included.
const PanesThatFit = 3

// The secrets that [Server.Env] holds under [NeedPassword] and [NeedCapability].
const (
	Password   = "made-up-cmux-password"
	Capability = "made-up-cmux-capability"
)

// A Server is a cmux with one workspace, which ends with the test.
type Server struct {
	Socket    string
	Workspace string
	Console   string // the id of the first surface, which [Server.Env] names

	quirks   []Quirk
	home     string
	listener net.Listener
	running  sync.WaitGroup

	denied atomic.Bool

	mu            sync.Mutex
	quit          bool
	conns         map[net.Conn]bool
	surfaces      []*surface
	created       int
	focused       string
	lastRef       int
	lostReply     bool
	sidebar       Sidebar
	notifications []Notification
	accidents     []string
}

// A Notification is a desktop notification.
type Notification struct{ Surface, Title, Body string }

// New starts a server whose only surface is the console, focused.
func New(t testing.TB, quirks ...Quirk) *Server {
	t.Helper()
	// The path of t.TempDir can be too long for a socket.
	home, err := os.MkdirTemp("/tmp", "cmuxtest")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(home) })
	s := &Server{
		Socket: filepath.Join(home, "cmux.sock"), Workspace: newUUID(),
		quirks: quirks, home: home, conns: map[net.Conn]bool{},
	}
	s.sidebar.Status = map[string]string{}
	s.Console = s.AddSurface("")
	s.focused = s.Console
	if s.listener, err = net.Listen("unix", s.Socket); err != nil {
		t.Fatal(err)
	}
	s.running.Go(s.accept)
	t.Cleanup(s.Quit)
	return s
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // It never fails.
	return fmt.Sprintf("%X-%X-%X-%X-%X", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func (s *Server) has(quirk Quirk) bool { return slices.Contains(s.quirks, quirk) }

// Env returns the variables that cmux sets in the console's terminal, as KEY=value.
func (s *Server) Env() []string {
	env := s.envOf(s.Console)
	if s.has(NeedPassword) {
		env = append(env, "CMUX_SOCKET_PASSWORD="+Password)
	}
	return env
}

func (s *Server) envOf(surface string) []string {
	env := []string{
		"CMUX_SOCKET_PATH=" + s.Socket, "CMUX_SOCKET=", "TERM_PROGRAM=ghostty",
		"CMUX_WORKSPACE_ID=" + s.Workspace, "CMUX_SURFACE_ID=" + surface,
	}
	if s.has(NeedCapability) {
		env = append(env, "CMUX_SOCKET_CAPABILITY="+Capability)
	}
	return env
}

// Setenv makes the test's own process look as if it ran in the console, and in no tmux.
func (s *Server) Setenv(t testing.TB) {
	t.Helper()
	outer := []string{"HOME=" + s.home, "TMUX=", "CMUX_SOCKET_PASSWORD=", "CMUX_SOCKET_CAPABILITY="}
	for _, variable := range append(outer, s.Env()...) {
		key, value, _ := strings.Cut(variable, "=")
		t.Setenv(key, value)
	}
}

// Deny has every later connection refused, as under [DenyAccess].
func (s *Server) Deny() { s.denied.Store(true) }

// Quit ends the app: the socket goes, and every surface is hung up on.
func (s *Server) Quit() {
	s.listener.Close()
	s.mu.Lock()
	s.quit = true
	for conn := range s.conns {
		conn.Close()
	}
	for len(s.surfaces) > 0 {
		s.remove(s.surfaces[0])
	}
	s.mu.Unlock()
	s.running.Wait()
}

// Focused returns the id of the surface that the user is in.
func (s *Server) Focused() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.focused
}

// Notifications returns those raised so far.
func (s *Server) Notifications() []Notification {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.notifications)
}

// Accidents describes each request that landed on whatever was focused, for
// want of a proper target. A careful client causes none.
func (s *Server) Accidents() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.accidents)
}
