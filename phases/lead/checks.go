package lead

import (
	"context"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/internal/workspace"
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
	refusal, err := refusalOf(ctx, l, checks)
	if err != nil {
		return err
	}
	marked := map[string]workspace.Tree{}
	for _, c := range checks {
		if slices.ContainsFunc(l.State().Checks, c.Is) {
			continue
		}
		if refusal != "" {
			c.Result = &schemas.CheckResult{NotRun: refusal}
		} else if c, err = runCheck(ctx, l, c, marked); err != nil {
			return err
		}
		if err := l.journal.Record(run.CheckEnded{CheckRun: c}); err != nil {
			return err
		}
	}
	if refusal != "" {
		return l.Notice("Not run: %s that workers wrote, since %s.", text.Count(len(checks), "check"), refusal)
	}
	return nil
}

// runCheck runs c on the code that its finding is about. Marked remembers what those trees hold, by folder.
func runCheck(ctx context.Context, l *Lead, c schemas.CheckRun, marked map[string]workspace.Tree) (_ schemas.CheckRun, err error) {
	s, dir, base := l.State(), l.guard.Tree.Dir, ""
	if f, ok := s.Finding(c.Finding); ok && l.Candidates[f.Candidate].Dir != "" {
		dir = l.Candidates[f.Candidate].Dir
	}
	if s.Terms != nil {
		base = s.Terms.Base
	}
	if _, known := marked[dir]; !known {
		if marked[dir], err = l.Workspace().Mark(ctx, dir); err != nil {
			return c, err
		}
	}
	return claimcheck.Run(ctx, l.Runner, c, runner.Tree{Marked: marked[dir].Content(), Setup: l.Config.Worktree}, base)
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
