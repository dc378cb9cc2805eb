package screen

import (
	"cmp"
	"slices"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/view"
)

// nextStep offers what follows a run of a task: to finish it, or the step that it names.
func nextStep(env *view.Env, project string, r run.Summary) []view.Action {
	ref := view.Ref{Project: project, Ref: r.Ref}
	switch {
	case !env.Can.Decide || r.Status == schemas.Running || r.Status == "":
		return nil
	case !r.Finished:
		return []view.Action{view.On(keys.Next, view.Resume{Run: ref}).As("resume")}
	case r.Next.Status == schemas.NextTerminal || r.Next.Phase == schemas.Done || env.Superseded(ref):
		return nil
	default:
		label := "start " + cmp.Or(text.Line(r.Next.Phase), "the next step")
		held := slices.ContainsFunc(r.Needs, func(n run.Need) bool { return n.Blocking })
		return []view.Action{view.On(keys.Next, view.Start{Project: project, Request: run.Request{Task: r.Task}}).As(label).ShownIf(!held)}
	}
}

// taskStep is the next step of a task, which may not have run yet.
func taskStep(env *view.Env, task view.Task) []view.Action {
	if latest, ok := task.Latest(); ok || !env.Can.Decide {
		return nextStep(env, task.Project, latest)
	}
	label := "start " + cmp.Or(text.Line(task.Suggested), "the task")
	return []view.Action{view.On(keys.Next, view.Start{Project: task.Project, Request: run.Request{Task: task.Key}}).As(label)}
}
