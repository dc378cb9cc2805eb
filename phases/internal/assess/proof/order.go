package proof

import (
	"context"
	"slices"

	"okstra/internal/text"
	"okstra/internal/toolchain/lint"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
)

// compilesInTree matches the tools that keep what they compile in the tree. Side by side, each command would compile it all again.
var compilesInTree = text.Pattern(`\b(cargo|make|cmake|ctest|meson|ninja|gradlew?|mvnw?|sbt|dotnet|swift|mix|cabal|stack)\b`)

// compilesByPath matches go, whose cache goes by a package's folder. In two checkouts, it too would compile it all again.
var compilesByPath = text.Pattern(`\bgo (test|vet|build)\b`)

// inOrder returns the commands of checks, each after the earlier ones that it waits for. It runs beside the others.
func (r prover) inOrder(tree runner.Tree, checks gate.Checks) []runner.Command {
	commands := make([]runner.Command, len(checks))
	for i, c := range checks {
		commands[i] = r.command(c.Command, tree, linesOf(checks[:i].Where(func(earlier gate.Check) bool { return r.waitsFor(c, earlier) })))
	}
	return commands
}

// oldTestsAhead runs a suite with the base's tests beside its run at the head, if the base has shown that it names no tests.
// That run is then sure to be needed, and cannot be narrowed.
func (r prover) oldTestsAhead(ctx context.Context, ahead *runner.Ahead) error {
	for _, line := range linesOf(QA(r.Config)) {
		base := r.on(r.at(r.Base), line)
		if !r.mayRunTests(line) || compilesInTree().MatchString(line) || !r.Runner.Begun(ctx, base) {
			continue
		}
		j, err := r.newJury(ctx)
		if err != nil || len(j.pieces) == 0 {
			return err
		}
		ahead.Go(func(ctx context.Context) error {
			j.ctx, j.whole, j.line = ctx, line, line
			if was := j.onBase(); was.passed() && was.byExitCode() {
				j.run(blend{}, once)
			}
			return j.err
		})
	}
	return nil
}

// inOneLine reports whether each of checks waits for the one before it.
func (r prover) inOneLine(checks gate.Checks) bool {
	for i := 1; i < len(checks); i++ {
		if !r.waitsFor(checks[i], checks[i-1]) {
			return false
		}
	}
	return true
}

// waitsFor reports whether a check may need what an earlier one leaves. In doubt it does.
func (r prover) waitsFor(later, earlier gate.Check) bool {
	names := r.qaNames()
	_, configured := names[earlier.Command]
	kinds, earlierKinds := lint.Of(names[later.Command], later.Command), lint.Of(names[earlier.Command], earlier.Command)
	switch {
	case compilesInTree().MatchString(later.Command) && compilesInTree().MatchString(earlier.Command):
		return true
	case earlier.Kind == gate.Green && !configured: // the config's commands did without it until now
		return later.Kind != gate.QA
	case compilesByPath().MatchString(later.Command) && compilesByPath().MatchString(earlier.Command):
		return true
	case onlyReads(earlierKinds):
		return len(kinds) == 0
	case onlyReads(kinds):
		return !slices.Contains(earlierKinds, lint.Tests)
	default:
		return true
	}
}

// onlyReads holds for a linter and a check of the format. A type check may build.
func onlyReads(kinds []lint.Kind) bool {
	return len(kinds) > 0 && !slices.Contains(kinds, lint.Tests) && !slices.Contains(kinds, lint.Types)
}
