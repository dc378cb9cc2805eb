package proof

import (
	"context"
	"slices"

	"okstra/internal/code/diff"
	"okstra/internal/toolchain/lint"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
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
	var commands []string
	for _, c := range r.AtHead(r.Config) {
		commands = append(commands, c.Command)
	}
	return slices.DeleteFunc(lint.Missing(commands, r.qaNames()), func(kind lint.Kind) bool { return kind == lint.Tests && len(r.Tests) > 0 })
}

// countFaults reads the output of a linter or a type check at the head. It returns nil for any other
// command, and for one that failed without naming a place.
func (t *tree) countFaults(ctx context.Context, c gate.Check, command, output string) (*lint.Count, error) {
	kinds := lint.Of(t.qaNames()[command], command)
	counted := slices.Contains(kinds, lint.Linter) || slices.Contains(kinds, lint.Types)
	if !counted || t.purpose != forHead || c.Result == gate.Inconclusive || c.Tests.Outcome == testoutput.Failed {
		return nil, nil
	}
	unified, err := t.repo.Diff(ctx, t.Base, t.Head)
	if err != nil {
		return nil, err
	}
	added := map[string][]int{}
	for _, file := range diff.Parse(unified) {
		for _, line := range file.Lines(diff.Added) {
			added[file.Path()] = append(added[file.Path()], line.New)
		}
	}
	if count := lint.CountIn(output, t.dir, added); count.All > 0 || c.Result == gate.Passed {
		return &count, nil
	}
	return nil, nil
}
