package implementation

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/workspace"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/commits"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// build has the executor do the stage, and returns what is then committed. What breaks the contract is on record as a violation.
func (a attempt) build(ctx context.Context, job assignment) (change, error) {
	workspace, err := lead.Do(a.Lead, ledger.WorkspaceStep, func() (ledger.Workspace, error) { return a.prepare(ctx, job) })
	if err != nil {
		return change{}, err
	}
	tree, err := worktree.Open(ctx, a.Lead, a.claim.Place, workspace.Base)
	if err != nil {
		return change{}, err
	}
	start, err := lead.Do(a.Lead, startStep, func() (string, error) { return tree.Head(ctx) })
	if err != nil {
		return change{}, err
	}
	execution, err := a.execute(ctx, tree, job)
	if err != nil || len(a.State().Violations) > 0 {
		return change{}, err
	}
	style, err := a.commitStyle(ctx, workspace.Base)
	if err != nil {
		return change{}, err
	}
	c, err := a.commit(ctx, tree, workspace, start, style.message(execution, job), execution)
	switch {
	case err != nil:
	case c.Breach != "":
		err = a.Violate(c.Breach)
	case !slices.ContainsFunc(c.Files, func(file string) bool { return !slices.Contains(workspace.SetupFiles, file) }):
		err = a.Violate(say.F("The executor changed nothing in stage %d. It said: %s", a.stage.Number, text.Head(execution.Summary, 400)))
	case job.Fix != nil && len(job.Fix.Findings) > 0:
		err = a.requireChange(ctx, job.Fix.Head, c.Head)
	}
	return c, err
}

// requireChange keeps code that findings were upheld against from passing on a luckier vote.
func (a attempt) requireChange(ctx context.Context, refused, head string) error {
	files, err := a.project.DiffNames(ctx, refused, head)
	if err != nil || len(files) > 0 {
		return err
	}
	return a.Violate(say.F("The executor changed nothing in the fix run of stage %d.", a.stage.Number))
}

// prepare makes the stage's worktree ready to build. A fix run finds it as the last run left it.
func (a attempt) prepare(ctx context.Context, job assignment) (w ledger.Workspace, err error) {
	earlier := a.earlier()
	if len(earlier) > 0 {
		w, err = ledger.WorkspaceStep.Result(earlier[len(earlier)-1])
	} else if w.Base, err = a.base(ctx, job.Earlier); err == nil {
		err = proof.TryBase(ctx, a.Lead, a.toTry(w.Base))
	}
	if err != nil {
		return w, err
	}
	tree, err := worktree.Open(ctx, a.Lead, a.claim.Place, w.Base)
	if err == nil && len(earlier) > 0 {
		w.Base, err = a.baseNow(ctx, w.Base)
	}
	if err != nil || a.Config.Worktree.Setup == "" {
		return w, err
	}
	dirty := func() ([]string, error) { return tree.DirtyFiles(ctx, a.Config.Worktree.Copy) }
	before, err := lead.Do(a.Lead, beforeSetupStep, dirty)
	if err != nil {
		return w, err
	}
	if err := a.Runner.SetUp(ctx, "setup", tree.Dir, a.Config.Worktree); err != nil {
		return w, err
	}
	after, err := dirty()
	planned := plannedPaths(a.claim.Plan, a.stage)
	w.SetupFiles = append(w.SetupFiles, slices.DeleteFunc(after, func(path string) bool {
		return slices.Contains(before, path) || slices.Contains(w.SetupFiles, path) || ledger.Covers(planned, path)
	})...)
	return w, cmp.Or(err, workspace.NoteSetUp(ctx, tree.Dir, w.SetupFiles))
}

// baseNow returns where a stage that began at base does now: the operator may have given its branch a newer trunk between two runs.
func (a attempt) baseNow(ctx context.Context, base string) (string, error) {
	now, tip, err := assess.Present(ctx, a.project, a.claim.Trunk, a.claim.Branch, base, base)
	if err != nil || now == base { // a branch that has lost its base is refused when it is committed
		return base, ctx.Err()
	}
	return now, worktree.KeepBase(ctx, a.Lead, a.claim.Branch, now, tip)
}

// base returns the commit that the stage begins at: the trunk, or its dependencies merged.
func (a attempt) base(ctx context.Context, dependencies []ledger.Record) (string, error) {
	// A stage of another project comes first, and passes on no commits.
	dependencies = slices.DeleteFunc(slices.Clone(dependencies), func(r ledger.Record) bool { return r.Project != a.claim.Project })
	heads, err := worktree.Heads(ctx, a.project, a.claim.TrunkAt, dependencies)
	if err != nil {
		return "", err
	}
	if len(heads) == 0 || a.Option("base") != "" {
		heads = append(heads, a.claim.TrunkAt)
	}
	merged, err := worktree.Combine(ctx, a.Lead, a.claim.Place, ledger.Name(ledger.In(a.history, a.claim.Project, a.stage.DependsOn)...), heads)
	if len(heads) == 1 {
		return heads[0], err // whatever else the branch has by now is the stage's own work, and is checked as that
	}
	return merged, err
}

// execute has the executor work, and go on after each round of the questions that it cannot do without.
func (a attempt) execute(ctx context.Context, tree git.Repo, job assignment) (schemas.Execution, error) {
	writable, err := worktree.Writable(ctx, a.Lead, tree)
	if err != nil {
		return schemas.Execution{}, err
	}
	for round := 1; ; round++ {
		key := executeKey(round)
		answers, err := lead.Gather(ctx, a.Lead, lead.Batch[schemas.Execution]{
			Key: key, Step: schemas.StepExecute, Workers: a.State().Active(run.RoleExecutor),
			Announce: run.PhaseEntered{Phase: run.Phase(schemas.StepExecute)},
			Assign:   lead.Everyone(lead.Assignment{Data: job, Writable: writable, After: a.lastTurn(key)}),
		})
		if err != nil {
			return schemas.Execution{}, err
		}
		if len(answers) == 0 {
			return schemas.Execution{}, lead.NoAnswer(a.State(), key)
		}
		var asked []lead.Asking
		for _, q := range answers[0].Value.Questions {
			// A run of a release has committed the work by now, and leaves the question to its report.
			if q.StopsTask() && len(a.State().Violations) == 0 && !messageStep.Taken(a.State()) {
				asked = append(asked, lead.Asking{Question: q, Worker: answers[0].Worker.ID})
			}
		}
		again, _, err := lead.AskAuthors(ctx, a.Lead, key, asked)
		if _, begun := a.State().Batch(executeKey(round + 1)); err != nil || !again && !begun {
			return answers[0].Value, err
		}
	}
}

// lastTurn returns the one that left the work in the stage's worktree before the batch with key, in this run or an earlier one.
func (a attempt) lastTurn(key string) *lead.Turn {
	last := lead.LastTurn(a.State(), func(d run.Dispatch) bool { return d.Batch != key })
	for _, s := range slices.Backward(a.earlier()) {
		last = cmp.Or(last, lead.LastTurn(s, func(run.Dispatch) bool { return true }))
	}
	return last
}

// commit commits what the executor could not. After a crash there is nothing left to commit, so none is made twice.
func (a attempt) commit(ctx context.Context, tree git.Repo, w ledger.Workspace, start, message string, e schemas.Execution) (change, error) {
	message, err := lead.Do(a.Lead, messageStep, func() (string, error) { return message, nil })
	if err != nil {
		return change{}, err
	}
	return lead.Do(a.Lead, changeStep, func() (change, error) {
		if slices.ContainsFunc(a.State().Dispatches, func(d run.Dispatch) bool {
			return d.Step == schemas.StepExecute && d.Answer != nil && workspace.MadeAfter(tree.Dir, d.Started)
		}) {
			return change{}, worktree.Lost(a.claim.Place)
		}
		notWork := slices.Concat(a.Config.Worktree.Copy, w.SetupFiles)
		work := commits.Work{
			Place: a.claim.Place, Start: start, Refused: a.refusedSince(start), Change: a.toCheck(w.Base, ""), Message: message, NotWork: notWork, Planned: true,
			Named: slices.Concat(plannedPaths(a.claim.Plan, a.stage), list.Map(e.Outside, func(o schemas.OutsideEdit) string { return o.Path })),
			Said:  e.Summary + "\n" + strings.Join(e.NewNames, "\n"), Asked: a.State().Brief + "\n" + string(lead.JSON(a.stage)),
		}
		made, err := commits.Make(ctx, a.Lead, work, func() (string, error) { return worktree.Commit(ctx, a.Lead, a.claim.Place, start, message, notWork) })
		head := made.Head
		if errors.Is(err, worktree.ErrLeftBranch) {
			return change{Breach: say.F("The executor left the branch %s in %s.", a.claim.Branch, tree.Dir)}, nil
		} else if err != nil {
			return change{}, err
		}
		if kept, err := tree.BuildsOn(ctx, head, w.Base); err != nil || !kept {
			return change{Breach: say.F("The history of %s was rewritten: it has lost its base, %s.", a.claim.Branch, ledger.Short(w.Base))}, err
		}
		if head, err = a.dropPastSecrets(ctx, tree, w.Base, head, notWork); err != nil {
			return change{}, err
		}
		c, err := a.describe(ctx, w.Base, head)
		c.Notes, c.Hooks = made.Notes, made.Hooks
		return c, cmp.Or(err, a.Warn(c.Notes))
	})
}

// refusedSince returns where the runs began that have left start, and whose commits the hooks refused, or "" if the last was not.
func (a attempt) refusedSince(start string) (since string) {
	for _, s := range slices.Backward(a.earlier()) {
		record, _ := ledger.Records.Of(s)
		c, unbuilt := changeStep.Result(s)
		began, unbegun := startStep.Result(s)
		if unbuilt != nil || record.Done() || c.Head != cmp.Or(since, start) || !slices.ContainsFunc(c.Hooks, func(h gate.Hook) bool { return !h.FailsOnBase }) {
			break
		}
		if unbegun == nil { // a recheck has no executor
			since = began
		}
	}
	return since
}
