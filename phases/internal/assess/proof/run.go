// Package proof runs the lead's own commands on a change, and keeps what they show as evidence for the gate.
//
//	Prepare ─▶ TryBase ─▶ (the change is made) ─▶ Run ─▶ Material ─▶ (reviewers) ─▶ AskWaivers ─▶ Evidence ─▶ gate.Judge
package proof

import (
	"context"
	"slices"
	"sync"

	"okstra/phases/lead"

	"okstra/internal/code/source"
	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
	"okstra/schemas"
)

var (
	proposalStep  = run.Step[bool]{Key: "proposal", Since: 2}
	waiversStep   = run.Step[[]gate.Waiver]{Key: "waivers", Since: 2}
	baseStep      = run.Step[gate.Checks]{Key: "base", Since: 2}
	askedStep     = run.Step[gate.Demand]{Key: "asked", Since: 2}
	checksStep    = run.Step[gate.Checks]{Key: "checks", Since: 2}
	scanStep      = run.Step[gate.Scan]{Key: "scan", Since: 2}
	sightStep     = run.Step[gate.Sight]{Key: "sight", Since: 2}
	trialStep     = run.Step[gate.Trial]{Key: "mutant", Since: 2}
	questionsStep = run.Step[[]hitQuestion]{Key: "hits", Since: 2}
)

// Steps lists the steps that this package takes, for a task type's own list.
func Steps() []run.AnyStep {
	return []run.AnyStep{proposalStep, waiversStep, baseStep, askedStep, checksStep, scanStep, sightStep, trialStep, questionsStep}
}

// Choices lists the options that this package offers, for a task type's own list.
func Choices() []schemas.Choice { return []schemas.Choice{useProposal, declineProposal, mendHit} }

// A Change is the work between two commits, and what it is held to.
type Change struct {
	// Name tells the changes of one run apart, and must be fit for a file name. A run with one change leaves it empty.
	Name       string
	Base, Head string
	// Tests must fail on the base and pass at the head.
	Tests []Test
	// Pre must pass on the base, before any edit.
	Pre gate.Checks
	// Checks must pass at the head, as must the config's qa.
	Checks gate.Checks
	Intent Intent
	// Unplanned marks work that promised no tests, such as the operator's own. Checks that do not see it count for nothing, and do not block.
	Unplanned bool
	// Exempt marks work that claims to need no conformance script. If its diff belies that, it is held back, unless it MayLackConformance.
	Exempt, MayLackConformance bool
	// Proven marks work whose parts have each been broken and mutated already.
	Proven bool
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
	return slices.Concat(green, c.Checks, QA(cfg)).Distinct()
}

// under returns a step as it is keyed for the change called name.
func under[T any](step run.Step[T], name string) run.Step[T] {
	if name == "" {
		return step
	}
	return step.For(name)
}

// Evidence returns what [Run] has shown of the change called name, with the operator's waivers. The caller adds the review.
func Evidence(s run.State, name string) (e gate.Evidence, err error) {
	if ledger.IsWorkflow1(s) {
		return ledger.Workflow1Evidence(s)
	}
	asked, err := under(askedStep, name).Result(s)
	if err != nil {
		return e, err
	}
	e.Asked = &asked
	if e.Checks, err = under(checksStep, name).Result(s); err != nil {
		return e, err
	}
	// The gate knows which of these it needs.
	if e.Scan, err = under(scanStep, name).Optional(s); err != nil {
		return e, err
	}
	if e.Sight, err = under(sightStep, name).Optional(s); err != nil {
		return e, err
	}
	for _, id := range slices.Concat(asked.Mutants, asked.Spares) {
		if trial, err := trialOf(name, id).Result(s); err == nil {
			e.Trials = append(e.Trials, trial)
		}
	}
	e.Waivers, err = waivers(s, name)
	return e, err
}

// Run runs the checks of a change in throw-away checkouts, and puts its tests to proof.
func Run(ctx context.Context, l *lead.Lead, c Change) (gate.Evidence, error) {
	r := newProver(ctx, l, c)
	if err := readWaivers(l); err != nil {
		return gate.Evidence{}, err
	}
	asked, err := lead.Do(l, under(askedStep, c.Name), func() (gate.Demand, error) { return r.demand(ctx) })
	if err != nil {
		return gate.Evidence{}, err
	}
	ran, err := lead.Do(l, under(checksStep, c.Name), func() (gate.Checks, error) { return r.runAll(ctx) })
	if err != nil {
		return gate.Evidence{}, err
	}
	if _, err := lead.Do(l, under(scanStep, c.Name), func() (gate.Scan, error) { return r.scan(ran) }); err != nil {
		return gate.Evidence{}, err
	}
	if err := r.prove(ctx, asked, ran); err != nil {
		return gate.Evidence{}, err
	}
	return Evidence(l.State(), c.Name)
}

// A prover runs the commands of one change.
type prover struct {
	*lead.Lead
	Change
	repo git.Repo
	// sources reads the changed code and tests, once.
	sources func() ([]source.Change, error)
}

func newProver(ctx context.Context, l *lead.Lead, c Change) prover {
	repo := worktree.Project(l.Store)
	return prover{l, c, repo, sync.OnceValues(func() ([]source.Change, error) { return Sources(ctx, repo, c.Base, c.Head) })}
}

func (r prover) runAll(ctx context.Context) (all gate.Checks, err error) {
	for _, test := range r.Tests {
		red, err := r.runRed(ctx, test)
		if err != nil {
			return nil, err
		}
		all = append(all, red)
	}
	ran, err := r.checkAll(ctx, r.at(r.Head), r.AtHead(r.Config))
	if err != nil {
		return nil, err
	}
	if err := r.markFailuresOfBase(ctx, ran); err != nil {
		return nil, err
	}
	return append(all, ran...), nil
}
