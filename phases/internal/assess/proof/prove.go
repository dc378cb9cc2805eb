package proof

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"okstra/internal/code/mutant"
	"okstra/internal/code/source"
	"okstra/internal/code/testscan"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
	"okstra/phases/lead"
	"okstra/schemas"
)

// scan reads the changed tests, adds the new ones that a run showed to be skipped, and looks for secrets.
func (r prover) scan(ctx context.Context, ran gate.Checks) (gate.Scan, error) {
	sources, err := r.sources()
	if err != nil {
		return gate.Scan{}, err
	}
	found := testscan.Scan(sources)
	scan := gate.Scan{Scanned: found.Scanned, Skipped: found.Skipped}
	for _, h := range slices.Concat(found.Hits, r.skippedWhenRun(sources, found, ran)) {
		if h.Detail, h.Test = r.Redact(h.Detail), r.Redact(h.Test); h.Signal.Retires() && r.Intent.retires(h) {
			scan.Retired = append(scan.Retired, h)
		} else {
			scan.Hits = append(scan.Hits, h)
		}
	}
	scan.Secrets, err = r.secrets(ctx)
	return scan, err
}

func (r prover) skippedWhenRun(sources []source.Change, found testscan.Record, ran gate.Checks) (hits []testscan.Hit) {
	runs := ran.Where(func(c gate.Check) bool {
		return c.Kind != gate.Red && (r.isNewTest(c) || (len(r.Tests) == 0 && c.Tests.Outcome != testoutput.Unknown))
	})
	for _, test := range found.NewTests {
		known := slices.ContainsFunc(found.Hits, func(h testscan.Hit) bool { return h.Test == test && h.Signal == testscan.SkippedNewTest })
		if known || !slices.ContainsFunc(runs, func(c gate.Check) bool { return c.Tests.WasSkipped(test) }) {
			continue
		}
		hit := testscan.Hit{File: test, Signal: testscan.SkippedNewTest, Test: test, Detail: say.F("The new test %s was skipped when it was run.", test)}
		for _, file := range sources {
			if at := strings.Index(file.New, test); at >= 0 && slices.Contains(found.Scanned, file.Path) {
				hit.File, hit.Line = file.Path, source.LineAt(file.New, at)
				break
			}
		}
		hits = append(hits, hit)
	}
	return hits
}

// prove shows that the checks which passed could have failed: with the changed code broken, and with small faults in it.
func (r prover) prove(ctx context.Context, asked gate.Demand, ran gate.Checks) error {
	if len(asked.Break) == 0 || slices.ContainsFunc(ran, gate.Check.Stops) {
		return nil
	}
	sight, err := lead.Do(r.Lead, sightStep.For(r.Name), func() (gate.Sight, error) { return r.look(ctx, asked.Break, ran) })
	if err != nil {
		return err
	}
	tests := ran.With(gate.Passed).Where(func(c gate.Check) bool {
		return c.Kind != gate.Red && (r.isNewTest(c) || (len(r.Tests) == 0 && (c.Command == sight.Command || c.Tests.Outcome == testoutput.Passed)))
	})
	if sight.Result != gate.Seen {
		tests = nil
	}
	var spent time.Duration
	for _, id := range slices.Concat(asked.Mutants, asked.Spares) {
		if slices.Contains(asked.Spares, id) {
			if e, err := Evidence(r.State(), r.Name); err != nil || len(e.Unbacked()) == 0 {
				return err
			}
		}
		trial, commands, err := r.mutate(ctx, id, tests)
		if err != nil {
			return err
		}
		if spent >= r.Config.MutationBudget() && len(commands) > 0 {
			trial.Fate, commands = gate.OutOfTime, nil
		}
		if _, err := lead.Do(r.Lead, trialOf(r.Name, id), func() (gate.Trial, error) { return r.try(ctx, trial, commands) }); err != nil {
			return err
		}
		spent += r.Runner.Took(ctx, commands...)
	}
	return nil
}

func trialOf(name, mutantID string) run.Step[gate.Trial] {
	return trialStep.For(name).For(text.Digest(mutantID))
}

// altered returns a check of the head as a command on other content for some files.
// After a few times as long as the slowest check took, it counts as hanging.
func (r prover) altered(ctx context.Context, c gate.Check, files map[string]string, why string) runner.Command {
	command, lines := runner.Command{Line: r.unredacted(c), Tree: r.at(r.Head), Why: why}, linesOf(r.AtHead(r.Config))
	for _, line := range lines {
		command.Limit = max(command.Limit, 20*time.Second+3*r.Runner.Took(ctx, runner.Command{Line: line, Tree: command.Tree}))
	}
	command.Tree.Altered, command.After = files, lines[:max(slices.Index(lines, command.Line), 0)]
	return command
}

// look breaks the files, and runs checks until one notices.
func (r prover) look(ctx context.Context, files []string, ran gate.Checks) (gate.Sight, error) {
	broken := map[string]string{}
	for _, file := range files {
		broken[file] = source.Broken(file)
	}
	var tried []string
	for _, c := range r.witnesses(ran) {
		result, err := r.Runner.Run(ctx, r.altered(ctx, c, broken, "meant to fail: okstra broke the changed code"))
		if err != nil {
			return gate.Sight{}, err
		}
		if outcome, _ := read(c.Kind, observation{Result: result}, testoutput.Read(result.Output, result.ExitCode)); outcome == gate.Failed {
			return gate.Sight{Result: gate.Seen, Command: c.Command}, nil
		}
		tried = append(tried, c.Command)
	}
	return gate.Sight{Result: gate.Blind, Cause: r.Redact(toolchain.WhyUnseen(r.Store.Root(), tried, files, os.Environ()))}, nil
}

// witnesses returns the checks whose failure would show that tests see this tree. A linter sees it even when
// the tests import other code, so any check will do only once new tests have told the base from the head.
func (r prover) witnesses(ran gate.Checks) gate.Checks {
	passed := ran.With(gate.Passed).Where(func(c gate.Check) bool { return c.Kind != gate.Red })
	if len(r.Tests) > 0 {
		return passed
	}
	if tests := passed.Where(func(c gate.Check) bool { return c.Tests.Outcome == testoutput.Passed }); len(tests) > 0 {
		return tests
	}
	if planned := passed.Where(func(c gate.Check) bool { return c.Kind != gate.QA }); len(planned) > 0 {
		return planned
	}
	return passed
}

// mutate returns the trial of a mutant that has not been run, and the commands that run the tests on it.
func (r prover) mutate(ctx context.Context, id string, tests gate.Checks) (trial gate.Trial, commands []runner.Command, err error) {
	trial = gate.Trial{Mutant: id, Fate: gate.NotRun}
	sources, err := r.sources()
	if err != nil || len(tests) == 0 {
		return trial, nil, err
	}
	mutants := slices.Concat(mutant.Make(sources).Mutants, mutant.Emptied(sources))
	i := slices.IndexFunc(mutants, func(m mutant.Mutant) bool { return r.Redact(m.ID) == id })
	if i < 0 {
		return trial, nil, nil
	}
	m := mutants[i]
	trial.Before, trial.After = r.Redact(m.Before), r.Redact(m.After)
	mutated, err := m.Apply(sources[slices.IndexFunc(sources, func(c source.Change) bool { return c.Path == m.File })].New)
	for _, c := range tests {
		commands = append(commands, r.altered(ctx, c, map[string]string{m.File: mutated}, "meant to fail: okstra put a fault into the code"))
	}
	return trial, commands, err
}

// try runs commands until the mutant does not survive one.
func (r prover) try(ctx context.Context, trial gate.Trial, commands []runner.Command) (gate.Trial, error) {
	for _, command := range commands {
		result, err := r.Runner.Run(ctx, command)
		if trial.Fate = fate(result.Result); err != nil || trial.Fate != gate.Survived {
			return trial, err
		}
	}
	return trial, nil
}

// fate reads a run of the tests on a mutant. One that makes them hang is caught.
func fate(r run.Result) gate.Fate {
	switch outcome := testoutput.Read(r.Output, r.ExitCode).Outcome; {
	case r.Failure == schemas.FailureTimeout:
		return gate.Caught
	case r.Failure != "" || notStarted(r.ExitCode) || outcome == testoutput.NotBuilt || outcome == testoutput.ToolMissing:
		return gate.Dropped
	case r.ExitCode != 0:
		return gate.Caught
	default:
		return gate.Survived
	}
}
