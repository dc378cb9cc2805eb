package team

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"

	"okstra/app/host"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/phases"
)

// LeadCommand is the hidden command that a detached lead runs as.
const LeadCommand = "_lead"

// An order is what a detached lead reads on stdin. A brief would not fit its command line, and would show there.
type order struct {
	Request run.Request `json:"request"`
	// Host is where panes open.
	Host proc.Lineage `json:"host"`
}

// A reply is all that a detached lead prints.
type reply struct {
	Run   run.Ref `json:"run"`
	Fault *Fault  `json:"fault,omitempty"`
}

// A Fault is a detached lead's error, with the code that plain mode would have exited with.
type Fault struct {
	Message string `json:"message"`
	Code    int    `json:"code"`
}

func (f *Fault) Error() string { return f.Message }

// An ending is a fault that came after the reply. It holds for as long as its run stays as it was.
type ending struct {
	Fault
	Records int `json:"records"`
}

func endingPath(st *store.Store, ref run.Ref) string { return st.Dir(ref).Path("lead-fault.json") }

// leadLock is shared by a task's detached leads for as long as they live, which is longer than a run of a chain does.
func leadLock(st *store.Store, task string) *flock.Flock {
	return flock.New(filepath.Join(st.TaskDir(task), ".team.lock"))
}

// Dispatch starts a lead that outlives this process, and returns once its run has a journal.
// Panes open beside the lineage of ctx.
func Dispatch(ctx context.Context, request run.Request) (run.Ref, error) {
	self, err := os.Executable()
	if err != nil {
		return run.Ref{}, err
	}
	given, err := json.Marshal(order{Request: request, Host: proc.LineageOf(ctx)})
	if err != nil {
		return run.Ref{}, err
	}
	// It keeps none of our streams, or the host's shell would wait for it.
	cmd := exec.Command(self, LeadCommand)
	cmd.Stdin, cmd.SysProcAttr = bytes.NewReader(given), &syscall.SysProcAttr{Setsid: true}
	replies, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return run.Ref{}, host.Failure{Err: fmt.Errorf("start a detached lead: %w", err)}
	}
	var r reply
	if err := json.NewDecoder(replies).Decode(&r); err != nil {
		return run.Ref{}, host.Failure{Err: fmt.Errorf("the detached lead ended before it started a run (%w); "+
			"`okstra run --plain` with the same flags shows why", errors.Join(cmd.Wait(), err))}
	}
	if r.Fault != nil {
		return run.Ref{}, r.Fault
	}
	return r.Run, nil
}

// Lead is the other side of [Dispatch]. It returns when the run has ended, and any that follow by themselves.
func Lead(ctx context.Context, engine *phases.Engine, in io.Reader, out io.Writer, exitCode func(error) int) error {
	var o order
	if err := json.NewDecoder(in).Decode(&o); err != nil {
		return fmt.Errorf("only `okstra team dispatch` starts a detached lead: %w", err)
	}
	ctx = proc.WithLineage(ctx, o.Host)
	h := host.New(ctx, engine, absentOperator{})
	o.Request.ByHost = true
	h.Settings = o.Request.Settings()
	ref, err := h.Start(ctx, o.Request)
	if err != nil {
		return json.NewEncoder(out).Encode(reply{Fault: &Fault{err.Error(), exitCode(err)}})
	}
	lock := leadLock(engine.Store, ref.Task)
	defer lock.Close()
	unlocked := lock.RLock()
	_ = json.NewEncoder(out).Encode(reply{Run: ref}) // a host that has gone finds the run with `team status`
	last, err := h.Wait()
	if err = errors.Join(err, unlocked); err != nil {
		return disk.WriteJSON(endingPath(engine.Store, last.Ref), ending{Fault{err.Error(), exitCode(err)}, last.Records})
	}
	return nil
}

// An absentOperator answers in its own time, from any console or with `okstra answer`.
type absentOperator struct{}

func (absentOperator) Witness(_, _ run.State) {}

func (absentOperator) Decide(_ run.State, need run.Need) run.Command {
	if need.Kind == run.NeedTeardown {
		return run.Command{Verb: run.Clean}
	}
	return run.Command{}
}
