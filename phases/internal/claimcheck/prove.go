package claimcheck

import (
	"context"
	"maps"
	"path"
	"slices"

	"okstra/internal/code/source"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/runner"
	"okstra/schemas"
)

// OnlyTests reports whether c may run, and all that it adds are tests, which could join a project's suite.
func OnlyTests(c schemas.ClaimCheck) bool {
	return faultOf(c) == "" && !slices.ContainsFunc(c.Files, func(f schemas.CheckFile) bool { return source.RoleOf(path.Clean(f.Path)) != source.Test })
}

// repeats is how often a check must give the same again, on both sides, before it stands in for a vote.
const repeats = 2

// Prove is [Run] on one of trees, for a check that may uphold its finding with no vote. Where it fails there and does
// not pass on the base, it is tried on the other trees. A result that does not repeat shows nothing.
func Prove(ctx context.Context, r *runner.Runner, c schemas.CheckRun, trees map[string]runner.Tree, name, base string) (_ schemas.CheckRun, err error) {
	if c, err = Run(ctx, r, c, trees[name], base); err != nil || !c.Result.Failed() {
		return c, err
	}
	// passing is where it passed, if anywhere.
	var passing *runner.Tree
	switch {
	case c.OnBase.Passed():
		passing = new(atBase(trees[name], base))
	// One that does not even build here may use names that only another candidate has.
	case testoutput.Read(c.Result.Output, c.Result.ExitCode).Outcome != testoutput.NotBuilt:
		for _, other := range slices.Sorted(maps.Keys(trees)) {
			if result, err := runOn(ctx, r, c.ClaimCheck, trees[other], 0); err != nil {
				return c, err
			} else if result.Passed() {
				c.PassesOn, passing = other, new(trees[other])
				break
			}
		}
	}
	for again := 1; again <= repeats && c.Tells(); again++ {
		result, err := runOn(ctx, r, c.ClaimCheck, trees[name], again)
		same := result.Failed()
		if err == nil && same && passing != nil {
			result, err = runOn(ctx, r, c.ClaimCheck, *passing, again)
			same = result.Passed()
		}
		if err != nil {
			return c, err
		}
		if !same {
			c.Result.NotRun, c.OnBase, c.PassesOn = "it does not give the same result each time", nil, ""
		}
	}
	return c, nil
}
