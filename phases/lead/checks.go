package lead

import (
	"cmp"
	"context"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/phases/internal/claimcheck"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/runner"
	"okstra/schemas"
)

// RunChecks runs commands that workers wrote, each once, and puts what came of each in the state's Checks.
// Without a sandbox they run only with --run-checks, or after the operator has seen them and agreed. Otherwise they are on record as not run.
func (l *Lead) RunChecks(ctx context.Context, checks []schemas.CheckRun) error {
	if len(checks) == 0 {
		return nil
	}
	b, err := newBench(ctx, l, checks)
	if err != nil {
		return err
	}
	return b.record(ctx, checks)
}

// MayTest reports whether a reviewer may have a tree to write and run tests in. What runs there has the worker's network and
// key, so it is never a stranger's code, and okstra frees an agent CLI of its read-only rules only where the sandbox holds it.
func (l *Lead) MayTest(w run.Worker) bool {
	if l.NoChecks != "" || l.Runner.Stranger || l.Runner.Kind() == sandbox.None || l.Config.RunChecks != nil && !l.Config.RunsChecks() {
		return false
	}
	spec := ProviderSpec(l.Config, w)
	_, known := spec.Kept()
	return len(spec.Command) > 0 || spec.Confined() && known
}

// A bench runs checks that have all been allowed, or all refused.
type bench struct {
	*Lead
	refusal string
	// trees holds the code of each candidate, or under no name that of the guarded tree.
	trees map[string]runner.Tree
}

func newBench(ctx context.Context, l *Lead, checks []schemas.CheckRun) (b bench, err error) {
	b = bench{Lead: l, trees: map[string]runner.Tree{}}
	if b.refusal, err = refusalOf(ctx, l, checks); err != nil {
		return b, err
	}
	if b.refusal != "" {
		return b, l.Notice("Not run: %s that workers wrote, since %s.", text.Count(len(checks), "check"), b.refusal)
	}
	for name, c := range l.changes() {
		marked, err := l.Workspace().Mark(ctx, c.Dir)
		if err != nil {
			return b, err
		}
		b.trees[name] = runner.Tree{Marked: marked.Content(), Setup: l.Config.Worktree}
	}
	return b, nil
}

// changes returns what findings may be about: the candidates, or else under no name the guarded tree.
func (l *Lead) changes() map[string]Candidate {
	if len(l.Candidates) > 0 {
		return l.Candidates
	}
	only := Candidate{Dir: l.guard.Tree.Dir, Twins: []string{""}}
	if terms := l.State().Terms; terms != nil {
		only.Base = terms.Base
	}
	return map[string]Candidate{"": only}
}

// record runs each of checks that is not on record, on the code that its finding is about. They run side by side, and go on record in order.
func (b bench) record(ctx context.Context, checks []schemas.CheckRun) error {
	s := b.State()
	recorded := func(c schemas.CheckRun) bool { return slices.ContainsFunc(b.State().Checks, c.Is) }
	onItsCode := func(ctx context.Context, c schemas.CheckRun) (schemas.CheckRun, error) {
		f, _ := s.Finding(c.Finding)
		return b.run(ctx, c, f.Candidate)
	}
	ahead := runner.NewAhead(ctx)
	defer ahead.Stop()
	for i, c := range checks {
		if i > 0 && !recorded(c) {
			ahead.Go(func(ctx context.Context) error {
				_, err := onItsCode(ctx, c)
				return err
			})
		}
	}
	for _, c := range checks {
		if recorded(c) {
			continue
		}
		ran, err := onItsCode(ctx, c)
		if err == nil {
			err = b.journal.Record(run.CheckEnded{CheckRun: ran})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b bench) run(ctx context.Context, c schemas.CheckRun, candidate string) (schemas.CheckRun, error) {
	tree, there := b.trees[candidate]
	if b.refusal != "" || !there {
		c.Result = &schemas.CheckResult{NotRun: cmp.Or(b.refusal, "the code that it is about is gone")}
		return c, nil
	}
	base := b.changes()[candidate].Base
	if terms := b.State().Terms; terms == nil || !terms.ChecksFirst {
		return claimcheck.Run(ctx, b.Runner, c, tree, base)
	}
	return claimcheck.Prove(ctx, b.Runner, c, b.trees, candidate, base)
}

// refusalOf says why checks may not run, and is empty if they may. The question's key holds what it showed, so that no answer covers anything else.
func refusalOf(ctx context.Context, l *Lead, checks []schemas.CheckRun) (string, error) {
	s := l.State()
	confined := l.Runner.Kind() != sandbox.None
	if l.NoChecks != "" || s.Request.RunChecks || l.Config.RunsChecks() || confined && l.Config.RunChecks == nil {
		return l.NoChecks, nil
	}
	checked := "A model wrote these. They run in a throw-away copy of the project, without the secrets in your environment, " +
		"but as you, with your files and your network. --run-checks says yes beforehand."
	if confined {
		checked = "A model wrote these. They run confined, and are shown since the config has `run-checks: false`."
	}
	question, err := l.Ask(ctx, schemas.Clarification{
		Key: "checks/" + text.Digest(string(JSON(checks))), Form: schemas.FormOne, Detail: claimcheck.Listing(s, checks),
		Question: schemas.Question{
			Statement: say.F("Workers wrote %s to settle their claims. May okstra run what is shown here?", text.Count(len(checks), "check")),
			Checked:   checked,
		},
	}.Offering(runner.Allow, runner.Decline), questions.Withdraw)
	switch {
	case err != nil, question.Took(runner.Allow):
		return "", err
	case question.Status == schemas.Answered:
		return "you chose not to run what a model wrote", nil
	default:
		return "a model's commands run only after you have seen them, or with --run-checks", nil
	}
}
