package host

// A detached lead is a process that serves one order, and what follows from that by itself:
//
//	console, --detach, team ── Order ──▶ okstra _lead ──▶ journal ──▶ every console
//	                        ◀── reply ──      ▲
//	answer ── mailbox ────────────────────────┘   or, once the lead has parked the run, an Order to a new one

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/queue"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/schemas"
)

// LeadCommand is the hidden command that a detached lead runs as.
const LeadCommand = "_lead"

// An Order is what a detached lead is to do: one of its first six fields is set.
// It goes by stdin, since a brief would not fit a command line, and would show there.
type Order struct {
	Start  *run.Request `json:"start,omitempty"`
	Resume *run.Ref     `json:"resume,omitempty"`
	// Wake names a parked run, which gets Command.
	Wake *run.Ref `json:"wake,omitempty"`
	// Auto names a task whose chain is to begin, and GoOn one whose chain has got the decision that it waited for.
	Auto string `json:"auto,omitempty"`
	GoOn string `json:"goOn,omitempty"`
	// Follow names a task whose pull requests are to be followed.
	Follow string `json:"follow,omitempty"`

	Command run.Command `json:"command,omitzero"`
}

// An envelope is an order with what its lead needs of the host that gave it.
type envelope struct {
	Order
	// Dir is where the operator started, in the project at Root.
	Root     string        `json:"root"`
	Dir      string        `json:"dir"`
	Settings run.Settings  `json:"settings,omitzero"`
	Spent    schemas.Usage `json:"spent"`
	Attended bool          `json:"attended,omitempty"`
	Demo     *Demo         `json:"demo,omitempty"`
	// Beside holds the processes in whose terminal panes open.
	Beside proc.Lineage `json:"beside"`
}

// A Demo is the script that the leads of `okstra demo` go by.
type Demo struct {
	Goal string `json:"goal"`
	// Steps has each step towards the goal taken unasked, and Yes each decision made.
	Steps bool `json:"steps"`
	Yes   bool `json:"yes"`
}

// A reply is all that a detached lead prints.
type reply struct {
	Run       run.Ref           `json:"run"`
	Fault     *run.Fault        `json:"fault,omitempty"`
	Untrusted *config.Untrusted `json:"untrusted,omitempty"`
	Held      *store.HeldError  `json:"held,omitempty"`
}

// LeadLog is where detached leads print what they cannot journal, such as a panic.
func LeadLog() string { return filepath.Join(disk.StateHome(), "leads.log") }

// Detach has an order served by a process that outlives this one, and returns its run once that is live, or the refusal.
// Panes open beside this terminal, or the lineage of ctx.
func (h *Host) Detach(ctx context.Context, o Order) (run.Ref, error) {
	e := envelope{Order: o, Settings: h.Settings, Attended: h.Attended, Demo: h.Demo, Beside: append(slices.Clip(proc.LineageOf(ctx)), proc.Session())}
	e.Settings.Refreeze = e.Settings.Refreeze && o.Resume != nil && *o.Resume == h.named
	if o.Start != nil {
		e.Spent = o.Start.Spent
	}
	replies, err := h.spawn(e)
	if err != nil {
		return run.Ref{}, Failure{fmt.Errorf("start a detached lead: %w", err)}
	}
	select {
	case <-ctx.Done():
		return run.Ref{}, ctx.Err()
	case r, replied := <-replies:
		switch {
		case !replied:
			return run.Ref{}, Failure{fmt.Errorf("the detached lead ended before it started a run; %s may say why, or the same command with --plain", LeadLog())}
		case r.Untrusted != nil:
			return run.Ref{}, r.Untrusted
		case r.Held != nil:
			return run.Ref{}, *r.Held
		case r.Fault != nil:
			return run.Ref{}, r.Fault
		default:
			return r.Run, nil
		}
	}
}

// spawn starts the lead in a session of its own. It keeps none of our streams, or a script would wait for it.
func (h *Host) spawn(e envelope) (<-chan reply, error) {
	e.Root, e.Dir = h.Engine.Store.Root(), h.Engine.Dir
	if !disk.Exists(e.Dir) { // a console can outlast the folder that it was started in
		e.Dir = e.Root
	}
	self, notFound := os.Executable()
	given, err := json.Marshal(e)
	if err = errors.Join(notFound, err); err != nil {
		return nil, err
	}
	cmd := exec.Command(self, LeadCommand)
	cmd.Dir, cmd.Stdin, cmd.SysProcAttr = e.Dir, bytes.NewReader(given), &syscall.SysProcAttr{Setsid: true}
	switch cmd.Env = h.environ; {
	case e.Wake != nil:
		cmd.Env = queue.Recall(h.idOf(e.Wake.Task))
	case e.GoOn != "":
		cmd.Env = queue.Recall(h.idOf(e.GoOn))
	}
	_ = os.MkdirAll(filepath.Dir(LeadLog()), 0o700) // a run can do without the log
	if log, err := os.OpenFile(LeadLog(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		defer log.Close()
		cmd.Stderr = log
	}
	printed, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	replies := make(chan reply, 1)
	go func() {
		var r reply
		if json.NewDecoder(printed).Decode(&r) == nil {
			replies <- r
		}
		close(replies)
		_ = cmd.Wait() // the journal says how it ended
	}()
	return replies, nil
}
