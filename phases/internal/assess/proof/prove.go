package proof

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"okstra/phases/lead"

	"okstra/internal/code/mutant"
	"okstra/internal/code/source"
	"okstra/internal/code/testscan"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/schemas"
)

// scan reads the changed tests, and adds the new ones that a run showed to be skipped.
func (r prover) scan(ran gate.Checks) (gate.Scan, error) {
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
	return scan, nil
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
		hit := testscan.Hit{File: test, Signal: testscan.SkippedNewTest, Test: test, Detail: fmt.Sprintf("The new test %s was skipped when it was run.", test)}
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
func (r prover) prove(ctx context.Context, head *tree, asked gate.Demand, ran gate.Checks) error {
	if len(asked.Break) == 0 || slices.ContainsFunc(ran, gate.Check.Stops) {
		return nil
	}
	sight, err := lead.Do(r.Lead, under(sightStep, r.Name), func() (gate.Sight, error) { return r.look(ctx, head, asked.Break, ran) })
	if err != nil {
		return err
	}
	tests := ran.With(gate.Passed).Where(func(c gate.Check) bool {
		return c.Kind != gate.Red && (r.isNewTest(c) || (len(r.Tests) == 0 && (c.Command == sight.Command || c.Tests.Outcome == testoutput.Passed)))
	})
	if sight.Result != gate.Seen {
		tests = nil
	}
	for _, id := range slices.Concat(asked.Mutants, asked.Spares) {
		if slices.Contains(asked.Spares, id) {
			if e, err := Evidence(r.State(), r.Name); err != nil || len(e.Unbacked()) == 0 {
				return err
			}
		}
		if _, err := lead.Do(r.Lead, trialOf(r.Name, id), func() (gate.Trial, error) { return r.try(ctx, head, id, tests) }); err != nil {
			return err
		}
	}
	return nil
}

func trialOf(name, mutantID string) run.Step[gate.Trial] {
	return under(trialStep, name).For(text.Digest(mutantID))
}

// alter puts the head's production files in a tree, with other content for some.
func (r prover) alter(ctx context.Context, head *tree, altered map[string]string) error {
	sources, err := r.sources()
	if err != nil {
		return err
	}
	if err := head.setUp(ctx); err != nil {
		return err
	}
	files := map[string]string{}
	for _, file := range sources {
		if file.ChangesProduction() && !file.Deleted {
			files[file.Path] = file.New
		}
	}
	maps.Copy(files, altered)
	return head.write(files)
}

// look breaks the files, and runs checks until one notices.
func (r prover) look(ctx context.Context, head *tree, files []string, ran gate.Checks) (gate.Sight, error) {
	broken := map[string]string{}
	for _, file := range files {
		broken[file] = source.Broken(file)
	}
	if err := r.alter(ctx, head, broken); err != nil {
		return gate.Sight{}, err
	}
	var tried []string
	for _, c := range r.witnesses(ran) {
		result, err := head.run(ctx, asBroken, r.unredacted(c), r.patience(head))
		if err != nil {
			return gate.Sight{}, err
		}
		if outcome, _ := read(c.Kind, result, testoutput.Read(result.Output, result.ExitCode)); outcome == gate.Failed {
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

// patience is how long a command may take on altered code before it counts as hanging.
func (r prover) patience(head *tree) time.Duration {
	var longest time.Duration
	for _, took := range r.commandsRun(head.name + "-" + asCommitted) {
		longest = max(longest, took)
	}
	return 20*time.Second + 3*longest
}

// try runs the tests on one mutant, unless the earlier ones have used up the time.
func (r prover) try(ctx context.Context, head *tree, id string, tests gate.Checks) (gate.Trial, error) {
	sources, err := r.sources()
	if err != nil {
		return gate.Trial{}, err
	}
	mutants := slices.Concat(mutant.Make(sources).Mutants, mutant.Emptied(sources))
	i := slices.IndexFunc(mutants, func(m mutant.Mutant) bool { return r.Redact(m.ID) == id })
	if i < 0 || len(tests) == 0 {
		return gate.Trial{Mutant: id, Fate: gate.NotRun}, nil
	}
	m, variant := mutants[i], "mutant-"+text.Digest(id)
	trial := gate.Trial{Mutant: id, Before: r.Redact(m.Before), After: r.Redact(m.After), Fate: gate.OutOfTime}
	if r.outOfTime(head, variant) {
		return trial, nil
	}
	file := sources[slices.IndexFunc(sources, func(c source.Change) bool { return c.Path == m.File })]
	mutated, err := m.Apply(file.New)
	if err != nil {
		return trial, err
	}
	if err := r.alter(ctx, head, map[string]string{m.File: mutated}); err != nil {
		return trial, err
	}
	for _, c := range tests {
		result, err := head.run(ctx, variant, r.unredacted(c), r.patience(head))
		if trial.Fate = fate(result); err != nil || trial.Fate != gate.Survived {
			return trial, err
		}
	}
	return trial, nil
}

// outOfTime reports whether the other mutants have used up the budget.
func (r prover) outOfTime(head *tree, variant string) bool {
	var spent time.Duration
	for key, took := range r.commandsRun(head.name + "-mutant-") {
		if !strings.HasPrefix(key, head.name+"-"+variant) {
			spent += took
		}
	}
	return spent >= r.Config.MutationBudget()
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
