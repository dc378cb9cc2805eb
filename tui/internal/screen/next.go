package screen

import (
	"cmp"

	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/view"
)

// stepActions offers a task's next step. One that is not ready is not shown, and its key has the host say why.
func stepActions(env *view.Env, task view.TaskID, step next.Step) []view.Action {
	switch {
	case !env.CanDecide || step.Kind == next.Wait || step.Kind == next.Done || step.Run.Status == schemas.Running:
		return nil
	case step.Resumable():
		return []view.Action{view.On(keys.Next, view.Resume{Run: view.Ref{Project: task.Project, Ref: step.Run.Ref}}).As("resume")}
	default:
		start := view.On(keys.Next, view.Start{Project: task.Project, Request: run.Request{Task: task.Key}})
		return []view.Action{start.As("start %s", cmp.Or(text.Line(step.Type), env.T("the next step"))).ShownIf(step.Kind == next.Start)}
	}
}

// stepAfter is the step that follows one run, whatever else its task has done.
func stepAfter(r run.Summary) next.Step { return next.For([]run.Summary{r}, "") }

// actionsAfter offers that step, unless a later run has taken it.
func actionsAfter(env *view.Env, ref view.Ref, r run.Summary) []view.Action {
	if r.Finished && env.Superseded(ref) {
		return nil
	}
	return stepActions(env, ref.TaskID(), stepAfter(r))
}

// autoActions turns auto off where it is on, and else on for a task that is not done.
func autoActions(env *view.Env, task view.Task) []view.Action {
	switch {
	case !env.CanDecide:
		return nil
	case task.Chain != nil:
		return []view.Action{view.On(keys.Auto, view.Auto{Task: task.ID()}).As("auto off")}
	case task.Next().Kind == next.Done:
		return nil
	default:
		return []view.Action{view.On(keys.Auto, view.Auto{Task: task.ID(), On: true})}
	}
}
