// Package dispatch runs jobs, each under a launcher in a pane of its own.
//
// The lead's [Dispatcher] and the launcher ([Launch]) share only files and a
// lock, so a worker in tmux or cmux outlives a lead that crashes, and the next
// lead picks up its result.
package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/panes"
)

const (
	// paneDeadline for a check-in allows for a pane that starts a slow login shell on a busy machine.
	paneDeadline = 10 * time.Second
	// A backend whose panes did not start will mostly fail again, so after a miss it gets this fraction of the time.
	afterMiss = 5
	// lateCheckIn is how often the pane of a launcher that has not checked in is looked for.
	lateCheckIn = 300 * time.Millisecond
	// ptyDeadline is longer, as there is nothing left to fall back to.
	ptyDeadline = time.Minute
)

// A Dispatcher starts and ends the jobs of one run. It is safe for concurrent use.
type Dispatcher struct {
	owner   string
	backend panes.Backend
	// ptys takes the workers that the backend cannot, and shells the jobs that need no pane.
	ptys, shells panes.Backend
	detached     bool
	paneDeadline time.Duration
	missed       atomic.Bool
	// deserted is set once the run's panes have all been closed under it.
	deserted atomic.Bool
	// server is that of the backend's panes, once one has been opened.
	server atomic.Pointer[string]
}

// New returns a dispatcher whose panes and processes carry owner, the run's token.
func New(backend panes.Backend, owner string) *Dispatcher {
	removeStaleTickets()
	d := &Dispatcher{owner: owner, backend: backend, ptys: backend, shells: panes.NewPty(), paneDeadline: paneDeadline}
	if backend.Kind() != panes.Pty {
		d.ptys = panes.NewPty()
	}
	return d
}

// Detach, called before the first start, says that nobody is there to mend things. Jobs that the backend
// refuses then go to ptys, and workers in ptys outlive this process as those in panes do.
func (d *Dispatcher) Detach() {
	lasting := panes.NewLastingPty()
	if d.backend == d.ptys {
		d.backend = lasting
	}
	d.ptys, d.detached = lasting, true
}

// Started is the outcome of starting one job.
type Started struct {
	// Pane is zero for a shell job, and for one that is by hand.
	Pane panes.Pane
	// Fallback says why the job went to a pty, if it did.
	Fallback string
	Err      error
}

// Start opens the jobs' panes together, and returns when each has checked in or
// failed. A job that has run before starts afresh, without its old result.
func (d *Dispatcher) Start(ctx context.Context, jobs ...Job) []Started {
	started := make([]Started, len(jobs))
	var workers, shells, refused, byHand []start
	for i, job := range jobs {
		s := start{job.absolute(), &started[i]}
		switch s.Err = d.makeHome(s.job); {
		case s.Err != nil:
		case job.Shell != "":
			shells = append(shells, s)
		case job.ByHand:
			byHand = append(byHand, s)
		default:
			workers = append(workers, s)
		}
	}
	if d.deserted.Load() {
		for _, s := range workers {
			s.Err = errDeserted
		}
	} else {
		d.launch(ctx, d.backend, workers)
	}
	for _, s := range workers {
		if s.Err == nil && s.Pane.Server != "" {
			d.server.Store(new(s.Pane.Server))
		}
		if s.Err != nil && d.ptys != d.backend && ctx.Err() == nil && (d.detached || !errors.Is(s.Err, panes.ErrDenied)) {
			s.Fallback, s.Err = s.Err.Error(), nil
			refused = append(refused, s)
		}
	}
	d.launch(ctx, d.ptys, refused)
	d.launch(ctx, d.shells, shells)
	for _, s := range shells {
		s.Pane = panes.Pane{}
	}
	for _, s := range byHand {
		s.Err = d.offer(ctx, s.job)
	}
	return started
}

type start struct {
	job Job
	*Started
}

// makeHome readies the job's folder, clearing away what an earlier attempt left.
func (d *Dispatcher) makeHome(job Job) error {
	if err := os.MkdirAll(job.Home, 0o755); err != nil {
		return fmt.Errorf("start %s: %w", job.Name, err)
	}
	if Probe(job) == Running {
		return fmt.Errorf("start %s: it is still running; wait for it or stop it", job.Name)
	}
	if os.Remove(job.checkInPath()) == nil {
		d.Sweep(job)
	}
	if err := os.Remove(job.resultPath()); err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("start %s: %w", job.Name, err)
	}
	return nil
}

// launch opens a pane for each job, and closes those whose launcher does not check in.
func (d *Dispatcher) launch(ctx context.Context, backend panes.Backend, starts []start) {
	var (
		ready   []start
		tickets []*ticket
		specs   []panes.Spec
	)
	for _, s := range starts {
		t, spec, err := d.prepare(s.job)
		if s.Err = err; err == nil {
			ready, tickets, specs = append(ready, s), append(tickets, t), append(specs, spec)
		}
	}
	if len(specs) == 0 {
		return
	}
	opened := backend.Open(ctx, specs)
	deadline := d.paneDeadline
	if backend.Kind() == panes.Pty {
		deadline = ptyDeadline
	} else if d.missed.Load() {
		deadline /= afterMiss
	}
	patience, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()

	var silent []panes.Pane
	for i, s := range ready {
		var over bool
		if opened[i].Err == nil {
			over = awaitCheckIn(patience, backend, opened[i].Pane, tickets[i])
		}
		switch claimed := tickets[i].withdraw(); {
		case claimed && opened[i].Err != nil:
			s.Pane = d.paneNamed(ctx, s.job.Name) // the pane opened, and only the reply was lost
		case claimed:
			s.Pane = opened[i].Pane
		case opened[i].Err != nil:
			s.Err = opened[i].Err
		case over:
			s.Err = fmt.Errorf("the launcher of %s %w", s.job.Name, ErrEndedEarly)
		default:
			s.Err = cmp.Or(ctx.Err(), fmt.Errorf("the launcher of %s did not check in within %s", s.job.Name, deadline))
			silent = append(silent, opened[i].Pane)
		}
	}
	if backend == d.backend {
		d.missed.Store(len(silent) > 0)
	}
	if len(silent) > 0 {
		// A pane that will not close is harmless, as its launcher is refused, and Strays still finds it.
		_, _ = backend.Close(context.WithoutCancel(ctx), silent)
	}
}

// ErrEndedEarly is wrapped by the error of a job whose launcher died before it checked in.
var ErrEndedEarly = errors.New("ended before it checked in")

// awaitCheckIn returns when ctx ends, or says that there is no more to wait for: the launcher has rung, or its pane is gone.
// A launcher that dies early holds no lock to wait on, so one that is late is looked for.
func awaitCheckIn(ctx context.Context, backend panes.Backend, pane panes.Pane, t *ticket) (over bool) {
	listening, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for {
			select {
			case <-listening.Done():
				return
			case <-time.After(lateCheckIn):
			}
			open, err := backend.List(listening)
			if err == nil && !slices.ContainsFunc(open, func(p panes.Pane) bool { return p.Name == pane.Name }) {
				stop()
			}
		}
	}()
	t.bell.listen(listening)
	return ctx.Err() == nil
}

func (d *Dispatcher) prepare(job Job) (*ticket, panes.Spec, error) {
	t, err := issueTicket(job)
	if err != nil {
		return nil, panes.Spec{}, fmt.Errorf("start %s: %w", job.Name, err)
	}
	argv, err := launcherArgv(d.owner, job, t.path)
	if err != nil {
		t.withdraw()
	}
	return t, panes.Spec{Name: job.Name, Title: job.title(), Argv: argv}, err
}

func launcherArgv(owner string, job Job, ticket string) ([]string, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find okstra's own program: %w", err)
	}
	argv := []string{program, LauncherCommand, owner, job.Name, ticket}
	if job.Shell == "" {
		argv = append(argv, workerMark)
	}
	return argv, nil
}

func (j Job) title() string {
	if j.Worker == "" || j.Step == "" {
		return j.Name
	}
	return j.Worker + " · " + j.Step
}

// Wait blocks until the job's launcher is done, whichever lead started it.
// It returns an error only when ctx ends first.
func (d *Dispatcher) Wait(ctx context.Context, job Job) (Result, error) {
	released := make(chan struct{})
	go func() {
		defer close(released)
		lock := job.lock()
		defer lock.Close()
		_ = lock.RLock() // with no folder there is no launcher to wait for
	}()
	select {
	case <-ctx.Done():
		return Result{}, ctx.Err()
	case <-released:
	}
	result, err := job.result()
	if err != nil {
		result = lost(err)
		d.Sweep(job)
		_ = os.RemoveAll(job.privateDir())
		Log(job.Log, result.Reason)
	}
	return result, nil
}

// Stop asks the job's launcher to end it, which [Dispatcher.Wait] then reports. A job that has ended is left alone.
func (d *Dispatcher) Stop(job Job) error {
	if err := job.signal(stopSignal); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return fmt.Errorf("stop %s: %w", job.Name, err)
	}
	return nil
}

func (j Job) signal(sig syscall.Signal) error {
	if !j.running() {
		return os.ErrProcessDone
	}
	launcher, err := disk.ReadJSON[proc.ID](j.checkInPath())
	if err != nil {
		return err
	}
	return launcher.Signal(sig)
}

// SweepAfter is [Dispatcher.Sweep] for a job of any run.
func SweepAfter(owner, name string) { proc.Sweep(Job{Name: name}.marker(owner)) }

// Sweep ends the processes that the job started and a dead launcher left behind.
func (d *Dispatcher) Sweep(job Job) { proc.Sweep(job.marker(d.owner)) }
