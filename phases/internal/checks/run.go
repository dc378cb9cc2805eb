// Package checks runs the lead's own commands on a change, and keeps what they show as evidence for the gate.
package checks

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/phases/internal/gate"
	"okstra/phases/internal/shipping"
	"okstra/phases/internal/worktree"
)

// A check's record keeps this much of the end of its output. The lead's log has the rest.
const longestOutput = 6 << 10

var (
	askedStep  = run.Step[gate.Demand]{Key: "asked", Since: 2}
	checksStep = run.Step[gate.Checks]{Key: "checks", Since: 2}
)

// Steps lists the steps that this package takes, for a task type's own list.
func Steps() []run.AnyStep { return []run.AnyStep{askedStep, checksStep} }

// A Change is the work between two commits, and what it is held to.
type Change struct {
	// Name tells the changes of one run apart, and must be fit for a file name. A run with one change leaves it empty.
	Name       string
	Base, Head string
	// Tests must fail on the base and pass at the head.
	Tests []Test
	// Checks must pass at the head, as must the config's qa.
	Checks gate.Checks
}

// A Test is a command that runs new tests, and the files that hold them.
type Test struct {
	Command string
	Files   []string
	Stage   int
}

// under returns a step as it is keyed for the change called name.
func under[T any](step run.Step[T], name string) run.Step[T] {
	if name == "" {
		return step
	}
	return step.For(name)
}

// Evidence returns what [Run] has shown of the change called name.
func Evidence(s run.State, name string) (gate.Evidence, error) {
	if shipping.IsWorkflow1(s) && !under(askedStep, name).Taken(s) {
		return shipping.Workflow1Evidence(s)
	}
	asked, err := under(askedStep, name).Result(s)
	if err != nil {
		return gate.Evidence{}, err
	}
	ran, err := under(checksStep, name).Result(s)
	return gate.Evidence{Asked: &asked, Checks: ran}, err
}

// Run runs the checks of a change in throw-away checkouts.
func Run(ctx context.Context, l *phases.Lead, c Change) (gate.Evidence, error) {
	r := runner{l, c}
	_, err := phases.Do(l, under(askedStep, c.Name), func() (gate.Demand, error) { return r.demand(ctx) })
	if err != nil {
		return gate.Evidence{}, err
	}
	if _, err = phases.Do(l, under(checksStep, c.Name), func() (gate.Checks, error) { return r.runAll(ctx) }); err != nil {
		return gate.Evidence{}, err
	}
	return Evidence(l.State(), c.Name)
}

type runner struct {
	*phases.Lead
	Change
}

func (t Test) as(kind gate.Kind) gate.Check {
	return gate.Check{Kind: kind, Command: t.Command, Stage: t.Stage}
}

// AtHead lists what must pass at the head of the change.
func (c Change) AtHead(cfg config.Config) gate.Checks {
	var green gate.Checks
	for _, test := range c.Tests {
		green = append(green, test.as(gate.Green))
	}
	return slices.Concat(green, c.Checks, QA(cfg))
}

func (r runner) demand(ctx context.Context) (d gate.Demand, err error) {
	for _, test := range r.Tests {
		d.Checks = append(d.Checks, test.as(gate.Red))
	}
	d.Checks = append(d.Checks, r.AtHead(r.Config)...)
	for i := range d.Checks {
		d.Checks[i].Command = r.Redact(d.Checks[i].Command)
	}
	d.Files, err = worktree.Project(r.Store).DiffNames(ctx, r.Base, r.Head)
	return d, err
}

func (r runner) runAll(ctx context.Context) (all gate.Checks, err error) {
	for _, test := range r.Tests {
		red, err := r.runOn(ctx, "red", r.Base, test.Files, gate.Checks{test.as(gate.Red)})
		if err != nil {
			return nil, err
		}
		all = append(all, red...)
	}
	ran, err := r.runOn(ctx, "head", r.Head, nil, r.AtHead(r.Config))
	return append(all, ran...), err
}

// runOn runs checks on commit, with files as they are at the head.
func (r runner) runOn(ctx context.Context, purpose, commit string, files []string, checks gate.Checks) (ran gate.Checks, err error) {
	if len(checks) == 0 {
		return nil, nil
	}
	name := key(r.Name+purpose, append([]string{commit, r.Head, checks[0].Command}, files...)...)
	err = worktree.WithCheckout(ctx, r.Lead, name, commit, func(tree git.Repo) error {
		if len(files) > 0 {
			if err := tree.CheckoutPaths(ctx, r.Head, files); err != nil {
				return err
			}
		}
		if err := r.SetUp(ctx, key("setup", name, r.Config.Worktree.Setup), tree.Dir); err != nil {
			return err
		}
		for _, c := range checks {
			result, err := r.Command(ctx, key(r.Name+purpose, name, c.Command), tree.Dir, c.Command)
			if err != nil {
				return err
			}
			c.Command, c.ExitCode, c.Output = r.Redact(c.Command), result.ExitCode, text.Tail(result.Output, longestOutput)
			c.Result, c.Reason = read(c.Kind, result)
			ran = append(ran, c)
		}
		return nil
	})
	return ran, err
}

// key names a command by all that its result depends on, so that a resumed run never takes one's result for another's.
func key(prefix string, content ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(content, "\x00")))
	return fmt.Sprintf("%s-%x", prefix, sum[:6])
}
