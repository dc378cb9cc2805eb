package proof

import (
	"context"
	"slices"

	"okstra/internal/code/diff"
	"okstra/internal/toolchain/lint"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
)

// qaNames returns the config's name for each of its commands.
func (r prover) qaNames() map[string]string {
	names := map[string]string{}
	for _, qa := range r.Config.QA {
		names[qa.Command] = qa.Name
	}
	return names
}

// unconfigured returns the kinds of check that nothing at the head is. A command that runs new tests needs no name to be one.
func (r prover) unconfigured() []lint.Kind {
	return slices.DeleteFunc(lint.Missing(linesOf(r.AtHead(r.Config)), r.qaNames()), func(kind lint.Kind) bool { return kind == lint.Tests && len(r.Tests) > 0 })
}

// countFaults reads the output of a linter or a type check at the head. It returns nil for any other
// command, and for one that failed without naming a place.
func (r prover) countFaults(ctx context.Context, c gate.Check, command runner.Command, result runner.Result) (*lint.Count, error) {
	kinds := lint.Of(r.qaNames()[command.Line], command.Line)
	counted := slices.Contains(kinds, lint.Linter) || slices.Contains(kinds, lint.Types)
	if !counted || command.Tree.Commit != r.Head || c.Kind == gate.Red || c.Result == gate.Inconclusive || c.Tests.Outcome == testoutput.Failed {
		return nil, nil
	}
	unified, err := r.repo.Diff(ctx, r.Base, r.Head)
	if err != nil {
		return nil, err
	}
	added := map[string][]int{}
	for _, file := range diff.Parse(unified) {
		for _, line := range file.Lines(diff.Added) {
			added[file.Path()] = append(added[file.Path()], line.New)
		}
	}
	if count := lint.CountIn(result.Output, result.Dir, added); count.All > 0 || c.Result == gate.Passed {
		return &count, nil
	}
	return nil, nil
}
