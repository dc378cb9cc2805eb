// Package proof runs the lead's own commands on a change, and keeps what they show as evidence for the gate.
package proof

import (
	"context"
	"errors"
	"slices"
	"sync"

	"okstra/internal/code/source"
	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/toolchain"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

var (
	baseStep   = run.Step[gate.Checks]{Key: "base"}
	askedStep  = run.Step[gate.Demand]{Key: "asked"}
	checksStep = run.Step[gate.Checks]{Key: "checks"}
	scanStep   = run.Step[gate.Scan]{Key: "scan"}
	oldStep    = run.Step[gate.Comparison]{Key: "old-tests"}
	probeStep  = run.Step[gate.Probe]{Key: "probe"}
	// stoppedStep has the command with which the operator cut the checks short.
	stoppedStep = run.Step[string]{Key: "stopped"}
)

// Steps lists the steps that this package takes, for a task type's own list.
func Steps() []run.AnyStep {
	return []run.AnyStep{baseStep, askedStep, checksStep, scanStep, oldStep, probeStep, stoppedStep, sightStep, trialStep}
}

// A Change is the work between two commits, and what it is held to.
type Change struct {
	// Name tells the changes of one run apart, and must be fit for a file name. A run with one change leaves it empty.
	Name       string
	Base, Head string
	Kind       schemas.ChangeKind
	// Tests must pass at the head and, if the change is of behaviour, fail on the base.
	Tests []Test
	// Pre must pass on the base, before any edit.
	Pre gate.Checks
	// Checks must pass at the head, as must the config's qa.
	Checks gate.Checks
	// PassedAt has, for a stage that is built, the commit at which its checks passed. A test that passed there is not already red.
	PassedAt map[int]string
	Intent   Intent
	// Unplanned marks work that promised no tests, such as the operator's own. Checks that do not see it count for nothing, and do not block.
	Unplanned bool
	// Exempt marks work that claims to need no conformance script. If its diff belies that, it is held back, unless it MayLackConformance.
	Exempt, MayLackConformance bool
	// Proven marks work whose parts have each been probed already, and Inherited is the best of their proofs.
	Proven    bool
	Inherited schemas.Proof
}

// A Policy says how hard a change is tried.
type Policy struct {
	Bar gate.Bar
	// Untrusted marks code that the operator has not agreed to run. No command runs, and no file of theirs is put beside it.
	Untrusted bool
}

// within returns the config as it holds under p.
func (p Policy) within(cfg config.Config) config.Config {
	if p.Untrusted {
		cfg.QA, cfg.Worktree = nil, config.Worktree{}
	}
	return cfg
}

// A Test is a command that runs new tests, and the files that hold them.
type Test struct {
	Command string
	Files   []string
	Stage   int
}

func (t Test) as(kind gate.Kind) gate.Check {
	return gate.Check{Kind: kind, Command: t.Command, Stage: t.Stage}
}

// AtHead lists what must pass at the head of the change, each command once. A qa command that is refused is left out.
func (c Change) AtHead(cfg config.Config) gate.Checks {
	return c.asked(cfg).Where(func(check gate.Check) bool { return !skipped(check) })
}

func skipped(c gate.Check) bool { return c.Kind == gate.QA && refusal(c.Command) != "" }

// Commands lists all that the change names, for [Vet].
func (c Change) Commands(cfg config.Config) gate.Checks { return slices.Concat(c.Pre, c.asked(cfg)) }

// asked is [Change.AtHead] with nothing left out.
func (c Change) asked(cfg config.Config) gate.Checks {
	var green gate.Checks
	for _, test := range c.Tests {
		green = append(green, test.as(gate.Green))
	}
	return slices.Concat(green, served(c.Checks, cfg), QA(cfg)).Distinct()
}

// Evidence returns what [Run] has shown of the change called name.
func Evidence(s run.State, name string) (e gate.Evidence, err error) {
	asked, err := askedStep.For(name).Result(s)
	if err != nil {
		return e, err
	}
	if e.Asked = &asked; stoppedStep.For(name).Taken(s) {
		e.Stopped, err = stoppedStep.For(name).Result(s)
		return e, err
	}
	if e.Checks, err = checksStep.For(name).Result(s); err != nil {
		return e, err
	}
	// The gate knows which of these it needs.
	if e.Scan, err = scanStep.For(name).Optional(s); err != nil {
		return e, err
	}
	if e.Compared, err = oldStep.For(name).Optional(s); err != nil {
		return e, err
	}
	if e.Probe, err = probeStep.For(name).Optional(s); err != nil || e.Probe != nil {
		return e, err
	}
	return e, readReleased(s, name, &e)
}

// Run runs the checks of a change in throw-away checkouts, and puts its tests to proof.
// Once the operator has stopped one of its commands, nothing more of it is run.
func Run(ctx context.Context, l *lead.Lead, c Change, p Policy) error {
	if stoppedStep.For(c.Name).Taken(l.State()) {
		return nil
	}
	err := prove(ctx, l, c, p)
	if stop, stopped := errors.AsType[*runner.StoppedError](err); stopped {
		_, err = take(ctx, l, stoppedStep.For(c.Name), func() (string, error) { return stop.Command, nil })
	}
	return err
}

func prove(ctx context.Context, l *lead.Lead, c Change, p Policy) error {
	r := newProver(ctx, l, c)
	r.Config, r.bar = p.within(l.Config), p.Bar
	asked, err := take(ctx, l, askedStep.For(c.Name), func() (gate.Demand, error) { return r.demand(ctx) })
	if err != nil {
		return err
	}
	ran, err := take(ctx, l, checksStep.For(c.Name), func() (gate.Checks, error) { return r.runAll(ctx) })
	if err != nil || r.bar != gate.Full {
		return err
	}
	if !runner.IsAhead(ctx) { // it runs no command
		if _, err := lead.Do(l, scanStep.For(c.Name), func() (gate.Scan, error) { return r.scan(ctx, ran) }); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(ran, gate.Check.Stops) {
		if _, err := take(ctx, l, probeStep.For(c.Name), func() (gate.Probe, error) { return r.probe(ctx, asked, ran) }); err != nil {
			return err
		}
	}
	_, err = take(ctx, l, oldStep.For(c.Name), func() (gate.Comparison, error) { return r.compare(ctx, ran) })
	return err
}

// take is [lead.Do], but for work that is ahead of its step, which only has the commands run.
func take[T any](ctx context.Context, l *lead.Lead, step run.Step[T], do func() (T, error)) (T, error) {
	if runner.IsAhead(ctx) && !step.Taken(l.State()) {
		return do()
	}
	return lead.Do(l, step, do)
}

// A prover runs the commands of one change.
type prover struct {
	*lead.Lead
	Change
	// Config is the lead's, under the policy.
	Config config.Config
	bar    gate.Bar
	repo   git.Repo
	// files reads all that has changed, once, and sources keeps what may be code or tests.
	files, sources func() ([]source.Change, error)
	selected       func() map[string]toolchain.Selection
	// read holds the files whose hunks have been worked out.
	read map[string]*source.Patch
}

func newProver(ctx context.Context, l *lead.Lead, c Change) prover {
	repo := worktree.Project(l.Store)
	r := prover{Lead: l, Change: c, Config: l.Config, bar: gate.Full, repo: repo, read: map[string]*source.Patch{}}
	r.files = sync.OnceValues(func() ([]source.Change, error) { return ChangedFiles(ctx, repo, c.Base, c.Head) })
	r.sources = sync.OnceValues(func() ([]source.Change, error) {
		files, err := r.files()
		return codeAndTests(files), err
	})
	r.selected = sync.OnceValue(func() map[string]toolchain.Selection { return r.selections(ctx) })
	return r
}

func (r prover) runAll(ctx context.Context) (all gate.Checks, err error) {
	if r.bar == gate.Closing {
		return r.runClosing(ctx)
	}
	if len(r.promised()) == 0 {
		return r.checkHead(ctx, nil)
	}
	ahead := runner.NewAhead(ctx)
	defer ahead.Stop()
	first := r.AtHead(r.Config)
	if !slices.ContainsFunc(r.promised(), func(t Test) bool { return compilesInTree().MatchString(t.Command) }) {
		ahead.Run(r.Runner, r.inOrder(r.at(r.Head), first)...)
		if err := r.oldTestsAhead(ctx, ahead); err != nil {
			return nil, err
		}
		first = first.Where(func(c gate.Check) bool { return c.Kind == gate.Green })
	}
	// The head goes first, since the tests' time there says when they hang on the old code.
	for _, c := range r.inOrder(r.at(r.Head), first) {
		if _, err := r.Runner.Run(ctx, c); err != nil {
			return nil, err
		}
	}
	for _, test := range r.promised() {
		red, err := r.runRed(ctx, test)
		if err != nil {
			return nil, err
		}
		all = append(all, red)
	}
	ran, err := r.checkHead(ctx, all)
	return append(all, ran...), err
}

// runClosing lets nothing stop the run: a command that is refused, or has no tree to run in, is inconclusive.
func (r prover) runClosing(ctx context.Context) (gate.Checks, error) {
	all := r.asked(r.Config)
	ran, err := r.checkAll(ctx, r.at(r.Head), all.Where(func(c gate.Check) bool { return refusal(c.Command) == "" }))
	setup, refused := errors.AsType[run.Refusal](err)
	if err != nil && !refused {
		return nil, err
	}
	for _, c := range all {
		if flag := refusal(c.Command); flag != "" {
			c.Reason = say.F("it was not run, since it rewrites files: %s", flag)
		} else if c.Reason = r.Redact(setup.Message); !refused {
			continue
		}
		c.Command, c.Result, c.Tests.Outcome = r.Redact(c.Command), gate.Inconclusive, testoutput.Unknown
		ran = append(ran, c)
	}
	return ran, nil
}

// OnBase returns what [TryBase] ran on base.
func OnBase(s run.State, base string) (gate.Checks, error) { return baseStep.For(base).Result(s) }
