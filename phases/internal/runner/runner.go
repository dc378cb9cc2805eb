// Package runner runs every command of a project, a plan or a model. A caller says what is to run on which content.
// The runner answers from the journal or from an earlier run if it can. If not, it waits its turn, resets a checkout of the
// project's pool, gives it the products of a set-up, and runs the command there, confined.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"okstra/dispatch"
	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store/recorder"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/supervisor"
	"okstra/schemas"
)

// An Author is who wrote a command, which decides how far it is trusted.
type Author int

const (
	// Project is the operator, the config, a plan, or a change that names its own tests.
	Project Author = iota
	// Claim is a model that backs what it says. Its command gets ten minutes at most, and no secret variable even without a sandbox.
	// Nothing that it leaves reaches the project's commands.
	Claim
)

const longestClaim = 10 * time.Minute

// A Command is a line for the shell, and what it runs on. Within a run, the same Line, Folder, Tree and Author run once.
type Command struct {
	Line string
	Tree Tree
	// Folder is where in the tree it starts.
	Folder string
	Author Author
	// After lists the lines that come before this one in the same tree, such as a build. A checkout that has not seen one runs it first.
	After []string
	// Again counts from 0 the runs of the same command, for one whose result may be chance. Each finds nothing that the last one left.
	Again int
	// Limit, if not 0, shortens the run's own timeout. Busy ends it likewise, once it has computed for that long.
	Limit, Busy time.Duration
	// Why, if not empty, tells the operator that the command is meant to fail.
	Why string
	// Trusted lists the config's own lines. If Line is one, and fails on a commit of the operator's, the runner finds out whether the sandbox is to blame.
	Trusted []string
	// Hook, unless nil, says that Line runs a git hook, and lists where that lies.
	Hook []string

	// onlySetsUp says that it is run to try the set-up, and so without services, which may need that set-up.
	onlySetsUp bool
}

// A Result has a Failure only if the command did not run to its end, whatever its exit code.
type Result struct {
	run.Result
	// Report is what its tests did, read from all of its output and from the reports that it wrote.
	Report testoutput.Report
	// Dir is where the tree lay, for reading the paths in the output. It may be gone.
	Dir string
	// Remembered, unless nil, says which earlier run it comes from.
	Remembered *run.Origin
	took       time.Duration
}

func (r Result) passed() bool { return Passed(r.Result) }

// Passed reports whether a command ran to its end, and exited 0.
func Passed(r run.Result) bool { return r.Failure == "" && r.ExitCode == 0 }

// A Runner runs the commands of one run, live in the lead's tile. It may be used from any goroutine, once its fields are set.
// All that a result rests on is in the journal, so the runner of a resumed run goes on as this one would have.
type Runner struct {
	// Stranger says that the run is about another author's code, which may be what the operator has checked out. Set it on every resume.
	Stranger bool
	// Unread says that the operator has not read the project's commands, so that none is ever tried with less confinement.
	Unread bool
	// Again, if set, is the command with which the operator goes on, for a run that cannot be resumed.
	Again string
	// Recheck has it use nothing that earlier runs have kept. The run's option of that name does so too.
	Recheck bool
	// Uncommitted is the commit, if any, that stands for the work in the operator's checkout.
	Uncommitted string
	// Parallel is the most commands that run on this machine at once, or 0 for the usual number.
	Parallel int

	journal    *recorder.Recorder
	supervisor *supervisor.Supervisor
	asker      *questions.Asker

	// mu guards allowed and stocked.
	mu sync.Mutex
	// allowed is what the config, and the operator since, let out of the sandbox. Read it with [Runner.allows].
	allowed config.Sandbox
	// stocked says which caches are up to date.
	stocked map[toolchain.Shelf]bool

	served served

	// busy keeps a key to one goroutine.
	busy keyedLock
	// failedSetUps has the error of each tree that could not be set up.
	failedSetUps sync.Map
	// drafts has the draft of each commit that had one.
	drafts sync.Map

	kit    memo[*toolchain.Kit]
	files  memo[map[string]string]
	stamps memo[string]
	own    memo[bool]
	setUps memo[*setUp]
}

// New returns the runner of a run that has started.
func New(journal *recorder.Recorder, v *supervisor.Supervisor, asker *questions.Asker, allowed config.Sandbox) *Runner {
	return &Runner{journal: journal, supervisor: v, asker: asker, allowed: allowed, stocked: map[toolchain.Shelf]bool{}}
}

func (r *Runner) allows() config.Sandbox {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.allowed
}

// An unfitError says why the tree of a claim, or an altered one, could not be made ready. The run goes on.
type unfitError string

func (e unfitError) Error() string { return string(e) }

// A StoppedError is all that comes of a command that the operator stopped.
type StoppedError = supervisor.StoppedError

// IsStopped reports whether err is a [StoppedError].
func IsStopped(err error) bool { return errors.As(err, new(*StoppedError)) }

// Run returns what came of c. A set-up that fails blocks the run, but a claim is then only not run.
// Calls from several goroutines run side by side as far as the machine has room, and the same command runs once.
func (r *Runner) Run(ctx context.Context, c Command) (result Result, err error) {
	if IsAhead(ctx) {
		return r.run(ctx, c, r.allows(), false)
	}
	err = r.explained(ctx, func() (err error) {
		allowed := r.allows()
		result, err = r.run(ctx, c, allowed, false)
		if err == nil && !result.passed() && result.Remembered == nil && slices.Contains(c.Trusted, c.Line) {
			result, err = r.explain(ctx, c, c.Line, result)
		}
		if err == nil {
			err = r.keepInMind(ctx, c, allowed, result)
		}
		return err
	})
	return result, r.haltUnserved(err)
}

func (r *Runner) run(ctx context.Context, c Command, allowed config.Sandbox, trial bool) (Result, error) {
	q, err := r.requestUnder(ctx, c, allowed, trial)
	if err != nil {
		return Result{}, err
	}
	d, err := r.launch(ctx, q)
	// A failure shows that the alteration took effect. A pass may be that of a build which it never reached.
	if err == nil && d.Warm && !r.is(rebuilt, q.key()) && Passed(d.Result) {
		if q, err = r.fromScratch(ctx, q); err == nil {
			d, err = r.launch(ctx, q)
		}
	}
	if why, unfit := errors.AsType[unfitError](err); unfit {
		d.Failure, d.Reason, err = schemas.FailureNotRun, r.journal.Redact(string(why)), nil
	}
	return Result{Result: d.Result, Report: r.supervisor.Report(d), Dir: disk.From(r.home(), d.Checkout), Remembered: d.Remembered, took: took(d)}, err
}

func took(d run.Dispatch) time.Duration {
	if d.Remembered != nil {
		return d.Remembered.Took
	}
	return max(d.Ended.Sub(d.Started), 0)
}

// Took returns how long those of the commands ran that have, in this run or in the one that they are remembered from. It runs nothing.
func (r *Runner) Took(ctx context.Context, commands ...Command) (sum time.Duration) {
	for _, c := range commands {
		q, _ := r.request(ctx, c) // on a tree that cannot be read, nothing has run
		last, _ := r.journal.State().LastAttempt(q.key(), run.LeadID)
		sum += took(last)
	}
	return sum
}

// Begun reports whether c has run in this run, or is running.
func (r *Runner) Begun(ctx context.Context, c Command) bool {
	q, _ := r.request(ctx, c) // on a tree that cannot be read, nothing has run
	_, begun := r.journal.State().LastAttempt(q.key(), run.LeadID)
	return begun
}

// launch runs q, unless the journal has it or an earlier run is remembered to have.
func (r *Runner) launch(ctx context.Context, q request) (run.Dispatch, error) {
	key := q.key()
	// What comes before it may be under way.
	for _, line := range q.After {
		release, err := r.busy.take(ctx, q.keyOf(line))
		if err != nil {
			return run.Dispatch{}, err
		}
		release()
	}
	release, err := r.busy.take(ctx, key)
	if err != nil {
		return run.Dispatch{}, err
	}
	defer release()
	if err := r.recall(q); err != nil {
		return run.Dispatch{}, err
	}
	var c *checkout
	var warm warmth
	var endTurn func()
	defer func() {
		if c != nil {
			c.Release()
		}
		if endTurn != nil {
			endTurn()
		}
	}()
	d, err := r.supervisor.Command(ctx, key, func(d *run.DispatchStarted, job *dispatch.Job) (err error) {
		// A service may need a set-up, which takes a turn of its own.
		if !q.onlySetsUp {
			if err := r.serve(ctx, job, q.Tree, q.Author); err != nil {
				return err
			}
		}
		q.services = job.Services
		if endTurn, err = r.awaitTurn(ctx, q, sharesLoopback(q.allowed)); err != nil {
			return err
		}
		if c, warm, err = r.ready(ctx, q); err != nil {
			return err
		}
		d.Warm = warm.setUp || warm.built
		if file := r.memoryOf(q); file != "" {
			r.mark(begun, filepath.Base(file))
		}
		return r.prepare(ctx, d, job, c, q)
	})
	if err != nil {
		return d, err
	}
	if c == nil {
		if c = r.leftBy(d); c == nil {
			return d, nil
		}
		warm.setUp = true // for all that is known
	}
	if d.Warm && !warm.setUp && !slices.ContainsFunc(slices.Collect(maps.Keys(q.Tree.Altered)), c.Overlooked) {
		r.mark(rebuilt, key)
	}
	return d, r.settle(c, q)
}

// afresh runs what is to be done in c and nowhere else, however often the journal has it.
func (r *Runner) afresh(ctx context.Context, c *checkout, key string, prepare func(*run.DispatchStarted, *dispatch.Job) error) (d run.Dispatch, err error) {
	for n, started := 1, false; !started && err == nil; n++ {
		d, err = r.supervisor.Command(ctx, fmt.Sprintf("%s-in-%d-%d", key, c.Number, n), func(d *run.DispatchStarted, job *dispatch.Job) error {
			started = true
			return prepare(d, job)
		})
	}
	return d, err
}

// prepare fills in the job of q, which is to run in a checkout that is ready for it.
func (r *Runner) prepare(ctx context.Context, d *run.DispatchStarted, job *dispatch.Job, in *checkout, c request) error {
	job.Shell, job.Why, job.Dir = c.Line, c.Why, filepath.Join(in.Dir, c.Folder)
	job.Env = toolchain.Env(r.journal.Store.Root(), in.Dir, os.Environ())
	job.Tests = &testoutput.Options{Root: in.Dir, Name: c.Author == Project && c.Hook == nil}
	job.Timeout, job.Busy = min(job.Timeout, cmp.Or(c.Limit, job.Timeout)), c.Busy
	if c.Author == Claim {
		job.Timeout, job.Unset = min(job.Timeout, longestClaim), text.SecretNames(os.Environ())
	}
	if !c.trial {
		d.Confined = confinement(c.allowed)
	}
	p, err := r.confine(ctx, job, in.Dir, c.allowed, c.Author.use())
	if p != nil && c.Hook != nil {
		p.Read = append(p.Read, c.Hook...)
		letGitWrite(p, in.Dir)
	}
	return cmp.Or(err, in.enter(d, job, c.maker()))
}
