package main

import (
	"context"
	"errors"

	"okstra/internal/run"
	"okstra/internal/store/planfile"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/schemas"
)

// editPlan takes the plan to the operator's editor and back. At a terminal, an edit with faults can go back there at once.
func (a *app) editPlan(ctx context.Context, engine *phases.Engine, state run.State) error {
	if err := state.CheckEdit(""); err != nil {
		return err
	}
	file := planfile.Of(engine.Store, state)
	if err := file.Begin(); err != nil {
		return err
	}
	for {
		if err := a.edit(file.Path); err != nil {
			return err
		}
		err := file.Finish(func(c run.Command) error { return engine.Send(ctx, state.Ref, c) })
		switch {
		case err == nil:
			return a.showEdit(engine, state.Ref)
		case errors.Is(err, planfile.ErrUnchanged):
			a.say("The plan is unchanged.")
			return nil
		case !a.interactive():
			return err
		}
		a.say("%s", err)
		if again, err := a.agrees(ctx, "Edit it again?"); err != nil {
			return err
		} else if !again {
			return errors.New("the plan is as it was")
		}
	}
}

func (a *app) showEdit(engine *phases.Engine, ref run.Ref) error {
	state, err := engine.Store.Load(ref)
	if err != nil {
		return err
	}
	a.say("The plan is edited (digest %.12s), and passes the checks.%s%s", state.Plan().Digest, editWords(state.Plan()), warningWords(state.Plan()))
	a.sayNext(engine.Store, state)
	return nil
}

func editWords(plan *schemas.PlanRecord) (words string) {
	if plan.Edit == nil {
		return ""
	}
	for _, change := range plan.Edit.Changes {
		words += "\n  " + text.Line(change)
	}
	return "\nYour edit:" + words
}

func warningWords(plan *schemas.PlanRecord) (words string) {
	for _, warning := range plan.Warnings {
		words += "\nwarning: " + warning
	}
	return words
}

// address sends the plan back with the planners' objections, and starts the run that rewrites it.
func (a *app) address(ctx context.Context, engine *phases.Engine, state run.State) error {
	if err := engine.Send(ctx, state.Ref, run.Command{Verb: run.Address, Digest: state.Plan().Digest}); err != nil {
		return err
	}
	task, err := engine.Store.Task(state.Task)
	if err != nil {
		return err
	}
	return a.run(ctx, runOptions{request: run.Request{Task: state.Task, Type: state.Type, Auto: task.Chain != nil}}, nil)
}
