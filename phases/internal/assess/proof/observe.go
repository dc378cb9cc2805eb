package proof

import (
	"context"
	"slices"

	"okstra/internal/list"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/runner"
	"okstra/schemas"
)

// Reruns says how often a failure must come again before it is believed: with the command narrowed
// to the tests that failed, with the whole command where that cannot be done, and if nothing built.
type reruns struct{ alone, whole, unbuilt int }

// A test that fails half of the time gets past toBlock once in 16 tries, or in 8 if its command cannot be narrowed, and past toProve once in 8.
// To be blamed or to prove, it must also pass at once on the other side.
var (
	once    = reruns{}
	toProve = reruns{alone: 2, whole: 2}
	toBlock = reruns{alone: 4, whole: 2, unbuilt: 1}
	// ofFlaky is for a test that is known to fail by chance.
	ofFlaky = reruns{alone: 8, whole: 6, unbuilt: 1}
)

// An observation is what a command showed on a tree, less what was chance.
type observation struct {
	// Result is that of the first run, or of a later one in which nothing failed.
	runner.Result
	// Failing failed whenever they ran, and Flaky both failed and passed.
	Failing []testoutput.Test
	Flaky   []testoutput.ID
	// ByChance says that the command failed, and then passed.
	ByChance bool
}

// observe runs a command, and runs what failed again. The runner keeps each result, so it costs nothing to observe the same twice.
func (r prover) observe(ctx context.Context, c runner.Command, n reruns) (observation, error) {
	return n.observe(c, func(c runner.Command) (runner.Result, error) { return r.Runner.Run(ctx, c) })
}

func (n reruns) observe(c runner.Command, run func(runner.Command) (runner.Result, error)) (o observation, err error) {
	if o, err = observed(run(c)); err != nil || !o.failed() {
		return o, err
	}
	whole := n.whole
	if line, narrow := testoutput.Only(c.Line, o.Report, list.Map(o.Failing, idOf)); o.unbuilt() {
		whole = n.unbuilt
	} else if narrow && len(o.Failing) > 0 {
		alone := c
		alone.Line = line
		steady, err := o.failsEachTime(alone, n.alone, run)
		if err != nil || steady {
			return o, err
		}
		// A test may fail only after others, so it is flaky only if it passes among them too.
		whole = n.alone
	}
	runs := []observation{o}
	for c.Again = 1; c.Again <= whole && o.failed(); c.Again++ {
		next, err := observed(run(c))
		if err != nil || !next.ended() {
			return o, err
		}
		runs = append(runs, next)
		o = across(runs)
	}
	return o, nil
}

func observed(result runner.Result, err error) (observation, error) {
	return observation{Result: result, Failing: list.Where(result.Report.Tests, isFailure)}, err
}

func isFailure(t testoutput.Test) bool { return t.Status.Failed() }

func idOf(t testoutput.Test) testoutput.ID { return t.ID }

func (o observation) failsEachTime(c runner.Command, times int, run func(runner.Command) (runner.Result, error)) (bool, error) {
	for c.Again = 0; c.Again < times; c.Again++ {
		next, err := observed(run(c))
		if err != nil || slices.ContainsFunc(o.Failing, func(t testoutput.Test) bool { return !next.names(t.ID) }) {
			return false, err
		}
	}
	return true, nil
}

// across sums up the runs of one command, of which the first failed.
func across(runs []observation) observation {
	o := observation{Result: runs[0].Result}
	if last := runs[len(runs)-1]; !last.failed() {
		o.Result, o.ByChance = last.Result, true
	}
	for _, run := range runs {
		known := observation{Failing: o.Failing}
		for _, t := range run.Failing {
			if o.ByChance || slices.ContainsFunc(runs, func(other observation) bool { return other.clears(t.ID) }) {
				o.Flaky = list.Add(o.Flaky, t.ID)
			} else if !known.names(t.ID) {
				o.Failing = append(o.Failing, t)
			}
		}
	}
	return o
}

// ended reports whether the command started, and ran to its end.
func (o observation) ended() bool { return o.Failure == "" && !notStarted(o.ExitCode) }

func (o observation) hung() bool { return o.Failure == schemas.FailureTimeout }

// failed reports whether the command ended in failure. A test that is reported to fail beats an exit code of 0.
func (o observation) failed() bool {
	return o.ended() && (o.ExitCode != 0 || len(o.Failing)+o.Report.Counts.Failed > 0)
}

func (o observation) passed() bool { return o.ended() && !o.failed() }

// byExitCode reports whether the runner is unknown.
func (o observation) byExitCode() bool { return len(o.Report.Runners) == 0 }

// unbuilt reports whether tests failed, and none of them for what the code does.
func (o observation) unbuilt() bool {
	return len(o.Failing) > 0 && !slices.ContainsFunc(o.Failing, func(t testoutput.Test) bool { return t.Status == testoutput.Fail })
}

func (o observation) names(id testoutput.ID) bool {
	return slices.ContainsFunc(o.Failing, func(t testoutput.Test) bool { return t.ID == id })
}

// fails reports whether a test fails, by itself or with its whole suite.
func (o observation) fails(id testoutput.ID) bool {
	return o.names(id) || o.names(testoutput.ID{Suite: id.Suite})
}

// clears reports whether a test passed, as far as the report can tell. One that names only failures cannot tell that from a test that is not there.
func (o observation) clears(id testoutput.ID) bool {
	if !o.ended() || o.byExitCode() || o.fails(id) {
		return false
	}
	if t, named := list.Find(o.Report.Tests, func(t testoutput.Test) bool { return t.ID == id }); named {
		return t.Status == testoutput.Pass
	}
	return !o.Report.Cut && (!o.Report.Named || id.Name == "")
}
