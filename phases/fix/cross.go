package fix

import (
	"context"
	"slices"

	"okstra/internal/code/source"
	"okstra/internal/run/matrix"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/runner"
	"okstra/phases/lead"
)

// A cell keeps this much of the end of a failing test's output.
const longestOutput = 1 << 10

// foreign runs each candidate's test on the others' code.
func (x crossing) foreign(ctx context.Context) error {
	for _, code := range x.attempt.Candidates {
		for _, tests := range x.attempt.Candidates {
			if err := x.fill(ctx, tests, code); err != nil {
				return err
			}
		}
	}
	return nil
}

// A crossing fills the matrix of one attempt.
type crossing struct {
	*fixer
	attempt attempt
	// proven holds the candidates whose test was seen to fail without the change, and does more than search it.
	proven map[string]bool
}

// own enters what a candidate's own checks gave.
func (x crossing) own(ctx context.Context, a assess.Assessment) error {
	c := x.attempt.Candidates[slices.IndexFunc(x.attempt.Candidates, func(c candidate) bool { return c.ID == a.Name })]
	result, err := lead.Do(x.Lead, matrix.GateStep(c.ID), func() (matrix.Result, error) {
		switch {
		case c.Unusable != "", a.Evidence.Stopped != "":
			return matrix.Void, nil
		case len(a.Failures) > 0:
			return matrix.Failed, nil
		default:
			return matrix.Passed, nil
		}
	})
	if err != nil || result == matrix.Void {
		return err
	}
	// Such a test would reward the others for wording their code alike.
	readsOnly := a.Evidence.Probe != nil && slices.Contains([]gate.Bearing{gate.Searched, gate.Marked}, a.Evidence.Probe.Bearing)
	for _, check := range a.Evidence.Checks {
		if check.Kind == gate.Red {
			x.proven[c.ID] = check.Result == gate.Passed && !readsOnly
		}
	}
	return x.fill(ctx, c, c)
}

func (x crossing) fill(ctx context.Context, tests, code candidate) error {
	_, err := lead.Do(x.Lead, matrix.CellStep(tests.ID, code.ID), func() (matrix.Cell, error) {
		if !x.proven[tests.ID] || code.Head == code.Start {
			return matrix.Cell{Result: matrix.Void}, nil
		}
		return x.runCell(ctx, tests, code)
	})
	return err
}

func (f *fixer) runCell(ctx context.Context, tests, code candidate) (matrix.Cell, error) {
	tree, err := f.cross(ctx, tests, code)
	if err != nil {
		return matrix.Cell{}, err
	}
	check, err := proof.RunCross(ctx, f.Lead, tests.Test.Command, tree)
	if runner.IsStopped(err) {
		return matrix.Cell{Result: matrix.Void}, nil
	}
	return cellOf(check), err
}

// cross describes the tree with the tests of one candidate and the code of another. The other's tests are left out, as their names might clash.
func (f *fixer) cross(ctx context.Context, tests, code candidate) (runner.Tree, error) {
	cross := runner.Tree{Commit: tests.Head, From: code.Head, Written: map[string]string{}}
	differing, err := f.project.DiffNames(ctx, tests.Head, code.Head)
	for _, file := range differing {
		isCode := source.RoleOf(file) == source.Production
		ownTest, otherTest := slices.Contains(tests.Test.Files, file), slices.Contains(code.Test.Files, file)
		theirs, theyHave := f.project.ReadFile(ctx, code.Head, file)
		switch {
		case ownTest && isCode && theyHave && source.LanguageOf(file) == source.Rust:
			ours, _ := f.project.ReadFile(ctx, tests.Head, file)
			cross.Written[file] = source.WithTestsOf(theirs, ours)
		case ownTest && (!isCode || otherTest || !theyHave), !ownTest && otherTest && !isCode:
		default:
			cross.Paths = append(cross.Paths, file)
		}
	}
	return cross, err
}

func cellOf(c gate.Check) matrix.Cell {
	switch outcome := c.Tests.Outcome; {
	case outcome == testoutput.NotBuilt, outcome == testoutput.NoTests:
		return matrix.Cell{Result: matrix.NotBuilt}
	case c.Result == gate.Passed:
		return matrix.Cell{Result: matrix.Passed}
	case c.Result == gate.Failed:
		return matrix.Cell{Result: matrix.Failed, Output: text.Tail(c.Output, longestOutput)}
	default:
		return matrix.Cell{Result: matrix.NotBuilt}
	}
}
