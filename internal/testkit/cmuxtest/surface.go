package cmuxtest

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/creack/pty"
)

const (
	// killAfter keeps a program that ignores the hang-up from outliving the test.
	killAfter = 10 * time.Second
	maxOutput = 64 << 10
)

// A Surface is a terminal tab.
type Surface struct {
	ID, Pane string
	Title    string
	Command  string // its initial_command; empty for a plain shell
	Running  bool
	Output   string // the end of what its command printed
}

type surface struct {
	Surface
	ref, dir string
	pending  bool
	process  *os.Process
	exited   chan struct{}
}

// Surfaces returns the open surfaces, oldest first.
func (s *Server) Surfaces() []Surface {
	s.mu.Lock()
	defer s.mu.Unlock()
	surfaces := make([]Surface, len(s.surfaces))
	for i, each := range s.surfaces {
		surfaces[i] = each.Surface
	}
	return surfaces
}

// Created counts the surfaces that clients have ever created.
func (s *Server) Created() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.created
}

// AddSurface opens a shell as the user would: as a tab of pane, or in a new pane if that is empty.
func (s *Server) AddSurface(pane string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.add(pane).ID
}

// CloseSurface closes a surface as the user would.
func (s *Server) CloseSurface(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.find(id); found != nil {
		s.remove(found)
	}
}

// StartPending runs the commands that [StartLate] has held back so far.
func (s *Server) StartPending() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, each := range s.surfaces {
		if each.pending {
			s.start(each)
		}
	}
}

func (s *Server) add(pane string) *surface {
	if pane == "" {
		pane = newUUID()
	}
	added := &surface{Surface: Surface{ID: newUUID(), Pane: pane, Title: "Terminal"}, ref: s.mintRef(), dir: s.home}
	s.surfaces = append(s.surfaces, added)
	return added
}

func (s *Server) mintRef() string {
	s.lastRef++
	return fmt.Sprintf("surface:%d", s.lastRef)
}

func (s *Server) find(idOrRef string) *surface {
	for _, each := range s.surfaces {
		if each.ID == idOrRef || each.ref == idOrRef {
			return each
		}
	}
	return nil
}

func (s *Server) remove(gone *surface) {
	s.surfaces = slices.DeleteFunc(s.surfaces, func(each *surface) bool { return each == gone })
	if s.focused == gone.ID && len(s.surfaces) > 0 {
		s.focused = s.surfaces[0].ID
	}
	if !gone.Running {
		return
	}
	_ = gone.process.Signal(syscall.SIGHUP)
	s.running.Go(func() {
		select {
		case <-gone.exited:
		case <-time.After(killAfter):
			_ = gone.process.Kill()
		}
	})
}

// start runs a command as Ghostty does: through exec -l, in the app's environment and not the caller's.
func (s *Server) start(it *surface) {
	it.pending = false
	cmd := exec.Command("bash", "--noprofile", "--norc", "-c", "exec -l "+it.Command)
	cmd.Dir = it.dir
	cmd.Env = append(s.envOf(it.ID), "HOME="+s.home, "PATH=/usr/bin:/bin", "TERM=xterm-ghostty")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 100, Rows: 50})
	if err != nil {
		it.Output = err.Error()
		return
	}
	it.Running, it.process, it.exited = true, cmd.Process, make(chan struct{})
	go s.record(it, terminal)
	s.running.Go(func() {
		_ = cmd.Wait() // cmux tells nobody the exit status.
		s.mu.Lock()
		defer s.mu.Unlock()
		it.Running = false
		close(it.exited)
		if !s.has(StayOnExit) {
			s.remove(it)
		}
	})
}

func (s *Server) record(it *surface, terminal *os.File) {
	defer terminal.Close()
	chunk := make([]byte, maxOutput)
	for {
		n, err := terminal.Read(chunk)
		s.mu.Lock()
		it.Output += string(chunk[:n])
		it.Output = it.Output[max(0, len(it.Output)-maxOutput):]
		s.mu.Unlock()
		if err != nil {
			return
		}
	}
}
