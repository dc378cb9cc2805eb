// Package runner runs every command of a project, a plan or a model. A caller says what is to run on which content.
// The runner answers from the journal if it can, and else finds or makes a checkout, sets it up, and runs the command there, confined.
package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"okstra/dispatch"
	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store/recorder"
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
	// Again counts from 0 the runs of the same command, for one whose result may be chance.
	Again int
	// Limit, if not 0, shortens the run's own timeout.
	Limit time.Duration
	// Why, if not empty, tells the operator that the command is meant to fail.
	Why string
	// Trusted lists the config's own lines. If Line is one, and fails on a commit of the operator's, the runner finds out whether the sandbox is to blame.
	Trusted []string
	// Hook, unless nil, says that Line runs a git hook, and lists where that lies.
	Hook []string
}

// A Result has a Failure only if the command did not run to its end, whatever its exit code.
type Result struct {
	run.Result
	// Report is what its tests did, read from all of its output and from the reports that it wrote.
	Report testoutput.Report
	// Dir is where the tree lay, for reading the paths in the output. It may be gone.
	Dir  string
	took time.Duration
}

func (r Result) passed() bool { return r.Failure == "" && r.ExitCode == 0 }

// A Runner runs the commands of one run, one at a time, live in the lead's tile. All that it knows is in
// the journal and in its checkouts, so the runner of a resumed run goes on as this one would have.
type Runner struct {
	// Stranger says that the run is about another author's code, which may be what the operator has checked out. Set it on every resume.
	Stranger bool
	// Unread says that the operator has not read the project's commands, so that none is ever tried with less confinement.
	Unread bool
	// Again, if set, is the command with which the operator goes on, for a run that cannot be resumed.
	Again string

	journal    *recorder.Recorder
	supervisor *supervisor.Supervisor
	asker      *questions.Asker
	// allowed is what the config, and the operator since, let out of the sandbox.
	allowed config.Sandbox
	kit     *toolchain.Kit
	// stocked says which caches are up to date.
	stocked map[toolchain.Shelf]bool
	// files holds the listing of each commit that has been read.
	files  map[string]map[string]string
	served served
}

// New returns the runner of a run that has started.
func New(journal *recorder.Recorder, v *supervisor.Supervisor, asker *questions.Asker, allowed config.Sandbox) *Runner {
	return &Runner{journal: journal, supervisor: v, asker: asker, allowed: allowed, stocked: map[toolchain.Shelf]bool{}, files: map[string]map[string]string{}}
}

// An unfitError says why a claim's tree could not be made ready. The run goes on.
type unfitError string

func (e unfitError) Error() string { return string(e) }

// Run returns what came of c. A set-up that fails blocks the run, but a claim is then only not run.
func (r *Runner) Run(ctx context.Context, c Command) (result Result, err error) {
	err = r.explained(ctx, func() (err error) {
		if result, err = r.run(ctx, c, r.allowed, false); err == nil && !result.passed() && result.Failure != schemas.FailureStopped && slices.Contains(c.Trusted, c.Line) {
			result, err = r.explain(ctx, c, c.Line, result)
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
	d, err := r.launch(ctx, q.key(), q, func() (*checkout, error) { return r.ready(ctx, q) })
	if why, unfit := errors.AsType[unfitError](err); unfit {
		d.Failure, d.Reason, err = schemas.FailureNotRun, r.journal.Redact(string(why)), nil
	}
	return Result{Result: d.Result, Report: r.supervisor.Report(d), Dir: filepath.Join(r.home(), d.Checkout), took: d.Ended.Sub(d.Started)}, err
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
func (r *Runner) launch(ctx context.Context, key string, c request, ready func() (*checkout, error)) (run.Dispatch, error) {
	return r.supervisor.Command(ctx, key, func(d *run.DispatchStarted, job *dispatch.Job) error {
		if err := r.admit(ctx, c.Author); err != nil {
			return err
		}
		in, err := ready()
		if err != nil {
			return err
		}
		d.Checkout = in.name()
		job.Shell, job.Why, job.Dir = c.Line, c.Why, filepath.Join(in.dir, c.Folder)
		job.Env = toolchain.Env(r.journal.Store.Root(), in.dir, os.Environ())
		job.Tests = &testoutput.Options{Root: in.dir, Name: c.Author == Project && c.Hook == nil}
		job.Timeout = min(job.Timeout, cmp.Or(c.Limit, job.Timeout))
		if c.Author == Claim {
			job.Timeout, job.Unset = min(job.Timeout, longestClaim), text.SecretNames(os.Environ())
		}
		if !c.trial {
			d.Confined = confinement(c.allowed)
		}
		if err := r.serve(ctx, job, c.Tree, c.Author); err != nil {
			return err
		}
		p, err := r.confine(ctx, job, in.dir, c.allowed, c.Author.use())
		if p != nil && c.Hook != nil {
			p.Read = append(p.Read, c.Hook...)
			letGitWrite(p, in.dir)
		}
		return err
	})
}

// Close ends the commands that nobody has asked for since a resume, and removes the checkouts. The runner can go on after it.
func (r *Runner) Close(ctx context.Context) error {
	err := errors.Join(r.supervisor.EndCommands(ctx), r.discard(ctx, r.checkouts()...), r.discardServicesTrees(ctx))
	_ = os.Remove(r.home()) // once it is empty
	return err
}
