// Package runner runs every command of a project, a plan or a model. A caller says what is to run on which content.
// The runner answers from the journal if it can, and else finds or makes a checkout, sets it up, and runs the command there.
package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"okstra/dispatch"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store/recorder"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/phases/internal/supervisor"
	"okstra/schemas"
)

// An Author is who wrote a command, which decides how far it is trusted.
type Author int

const (
	// Project is the operator, the config, a plan, or a change that names its own tests.
	Project Author = iota
	// Claim is a model that backs what it says. Its command gets no secret variable, and ten minutes at most.
	// It shares no checkout with the project's, and finds nothing that an earlier one left, but for what git ignores.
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
	// Limit, if not 0, shortens the run's own timeout.
	Limit time.Duration
	// Why, if not empty, tells the operator that the command is meant to fail.
	Why string
}

// A Result has a Failure only if the command did not run to its end, whatever its exit code.
type Result struct {
	run.Result
	// Dir is where the tree lay, for reading the paths in the output. It may be gone.
	Dir string
}

// A Runner runs the commands of one run, one at a time, live in the lead's tile. All that it knows is in
// the journal and in its checkouts, so the runner of a resumed run goes on as this one would have.
type Runner struct {
	journal    *recorder.Recorder
	supervisor *supervisor.Supervisor
	// files holds the listing of each commit that has been read.
	files map[string]map[string]string
}

// New returns the runner of a run that has started.
func New(journal *recorder.Recorder, v *supervisor.Supervisor) *Runner {
	return &Runner{journal: journal, supervisor: v, files: map[string]map[string]string{}}
}

// An unfitError says why a claim's tree could not be made ready. The run goes on.
type unfitError string

func (e unfitError) Error() string { return string(e) }

// Run returns what came of c. A set-up that fails blocks the run, but a claim is then only not run.
func (r *Runner) Run(ctx context.Context, c Command) (Result, error) {
	q, err := r.request(ctx, c)
	if err != nil {
		return Result{}, err
	}
	d, err := r.launch(ctx, q.key(), c, func() (*checkout, error) { return r.ready(ctx, q) })
	if why, unfit := errors.AsType[unfitError](err); unfit {
		d.Failure, d.Reason, err = schemas.FailureNotRun, r.journal.Redact(string(why)), nil
	}
	return Result{d.Result, filepath.Join(r.home(), d.Checkout)}, err
}

// Took returns how long those of the commands ran that have. It runs nothing.
func (r *Runner) Took(ctx context.Context, commands ...Command) (sum time.Duration) {
	for _, c := range commands {
		q, _ := r.request(ctx, c) // on a tree that cannot be read, nothing has run
		if attempts := r.journal.State().Attempts(q.key(), run.LeadID); len(attempts) > 0 {
			last := attempts[len(attempts)-1]
			sum += max(last.Ended.Sub(last.Started), 0)
		}
	}
	return sum
}

// launch runs c in the checkout that ready returns, unless the journal has key.
func (r *Runner) launch(ctx context.Context, key string, c Command, ready func() (*checkout, error)) (run.Dispatch, error) {
	return r.supervisor.Command(ctx, key, func(d *run.DispatchStarted, job *dispatch.Job) error {
		in, err := ready()
		if err != nil {
			return err
		}
		d.Checkout = in.name()
		job.Shell, job.Why, job.Dir = c.Line, c.Why, filepath.Join(in.dir, c.Folder)
		job.Env = toolchain.Env(r.journal.Store.Root(), in.dir, os.Environ())
		job.Timeout = min(job.Timeout, cmp.Or(c.Limit, job.Timeout))
		if c.Author == Claim {
			job.Timeout, job.Unset = min(job.Timeout, longestClaim), text.SecretNames(os.Environ())
		}
		return nil
	})
}

// SetUp runs line, the config's worktree.setup, in a tree that the caller keeps, such as a writer's.
// It runs once for each name, which must be fit for a file's. Its failure blocks the run.
func (r *Runner) SetUp(ctx context.Context, name, dir, line string) error {
	return r.setUp(ctx, name+"-"+text.Digest(dir+"\x00"+line), dir, "", line, Project)
}

func (r *Runner) setUp(ctx context.Context, key, dir, checkout, line string, author Author) error {
	if line == "" {
		return nil
	}
	d, err := r.supervisor.Command(ctx, key, func(d *run.DispatchStarted, job *dispatch.Job) error {
		d.Checkout, job.Shell, job.Dir = checkout, line, dir
		return nil
	})
	switch {
	case err != nil || d.Failure == "" && d.ExitCode == 0:
		return err
	case author == Claim:
		return unfitError(say.F("worktree.setup failed with exit code %d: %s", d.ExitCode, text.Line(text.Tail(d.Output, 200))))
	default:
		return run.Refuse(schemas.Blocked, "worktree.setup (%s) failed with exit code %d. %s\n%s", line, d.ExitCode, d.Reason, text.Tail(d.Output, 2000))
	}
}

// Close ends the commands that nobody has asked for since a resume, and removes the checkouts. The runner can go on after it.
func (r *Runner) Close(ctx context.Context) error {
	err := errors.Join(r.supervisor.EndCommands(ctx), r.discard(ctx, r.checkouts()...))
	_ = os.Remove(r.home()) // once it is empty
	return err
}
