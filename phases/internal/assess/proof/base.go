package proof

import (
	"context"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
	"okstra/phases/lead"
	"okstra/schemas"
)

// TryBase runs the commands of a change on its base, before anyone is paid to make it. One that cannot run
// blocks the run, as does one of [Change.Pre] that does not pass.
func TryBase(ctx context.Context, l *lead.Lead, c Change) error {
	r := newProver(ctx, l, c)
	ran, err := lead.Do(l, baseStep.For(c.Base), func() (gate.Checks, error) {
		checks := slices.Concat(c.Pre, c.AtHead(l.Config)).Distinct().Where(func(c gate.Check) bool { return !c.Advisory })
		ran, err := r.checkEach(ctx, r.at(c.Base), checks, func(c gate.Check) reruns {
			if c.Kind == gate.Pre {
				return toBlock
			}
			return once
		})
		if runner.IsStopped(err) && len(c.Pre) == 0 { // the base matters only if the change fails
			return nil, nil
		}
		return ran, err
	})
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(ran, r.cannotRun); i >= 0 {
		return run.Refuse(schemas.Blocked, "Nothing was built, since `%s` cannot run in a fresh checkout (%s).\n%s",
			ran[i].Command, ran[i].Reason, text.Tail(strings.TrimSpace(ran[i].Output), 600))
	}
	if i := slices.IndexFunc(ran, func(c gate.Check) bool { return c.Kind == gate.Pre && c.Result != gate.Passed }); i >= 0 {
		return run.Refuse(schemas.Blocked, "Nothing was built, since `%s` must pass before any edit, and does not (%s).\n%s\nMend the cause and run again, or change the command: okstra approve %s --edit",
			ran[i].Command, ran[i].Reason, text.Tail(strings.TrimSpace(ran[i].Output), 600), l.State().Task)
	}
	for _, check := range ran.With(gate.Failed).Where(r.isQA) {
		if err := l.Notice("The qa command `%s` already fails on the base.", check.Command); err != nil {
			return err
		}
	}
	return nil
}

// cannotRun reports whether a command lacks a program which the change is not about to bring.
func (r prover) cannotRun(c gate.Check) bool {
	if c.Tests.Outcome == testoutput.ToolMissing {
		return !r.Intent.mayBringTools()
	}
	return c.Kind == gate.QA && notStarted(c.ExitCode) && !r.Intent.writesPartOf(c.Command)
}

// isQA reports whether c is one of the config's commands, and is not the one that runs the change's new tests.
func (r prover) isQA(c gate.Check) bool {
	return slices.ContainsFunc(r.Config.QA, func(qa config.Check) bool { return r.Redact(qa.Command) == c.Command }) && !r.isNewTest(c)
}

func (r prover) isNewTest(c gate.Check) bool {
	return slices.ContainsFunc(r.Tests, func(t Test) bool { return r.Redact(t.Command) == c.Command })
}

func (r prover) runIn(ctx context.Context, tree runner.Tree, c gate.Check) (gate.Check, error) {
	ran, err := r.checkAll(ctx, tree, gate.Checks{c})
	if err != nil {
		return c, err
	}
	return ran[0], nil
}

// Try runs the checks of a change as at its head, on a tree that has some of its files otherwise.
func Try(ctx context.Context, l *lead.Lead, c Change, tree runner.Tree) (gate.Checks, error) {
	r := newProver(ctx, l, c)
	tree.Base, tree.Setup = c.Base, r.Config.Worktree
	return r.checkAll(ctx, tree, c.AtHead(r.Config))
}

// RunCross runs one change's tests on a tree that has another's code, as they would be run at the head.
func RunCross(ctx context.Context, l *lead.Lead, command string, tree runner.Tree) (gate.Check, error) {
	r := newProver(ctx, l, Change{})
	tree.Setup = r.Config.Worktree
	return r.runIn(ctx, tree, gate.Check{Kind: gate.Green, Command: command})
}
