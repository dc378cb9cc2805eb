package screen

import (
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// atPulls reports whether a task's pull requests are what there is to say of it.
func atPulls(t view.Task) bool {
	return len(t.Watch.Pulls) > 0 && countNeeds(t) == 0 && (t.Watch.Followed() || t.Watch.Standing == run.WatchEnded && t.Archived || t.Next().Kind == next.Done)
}

// pullsPlace is [place] for such a task.
func pullsPlace(t look.Theme, w run.Watch) (look.Glyph, string) {
	states := strings.Join(list.Map(w.Pulls, func(p run.Pull) string {
		return text.Line(p.Name() + " " + t.Name("run.PullState", string(p.State)))
	}), ", ")
	glyph := t.Status(schemas.Running)
	switch w.Standing {
	case "", run.WatchEnded:
		if slices.ContainsFunc(w.Pulls, func(p run.Pull) bool { return p.State != run.PullMerged && p.State != run.PullReady }) {
			return t.Status(""), states
		}
		return t.Status(schemas.Completed), states
	case run.NeedsOperator, run.Unwatched:
		glyph = t.Status(schemas.AwaitingInput)
	case run.ReadyToMerge:
		glyph = t.Status(schemas.AwaitingInput)
		glyph.Style = t.Good
	case run.Watching, run.Repairing:
	}
	return glyph, glyph.Style.Render(text.Line(strings.ReplaceAll(t.Name("run.Standing", string(w.Standing)), "-", " "))) + t.Dim.Render(view.Dot) + states
}

// followActions turns following off where it is on, and else on for a task with an open pull request.
func followActions(env *view.Env, task view.Task) []view.Action {
	switch {
	case !env.CanDecide:
		return nil
	case task.Watch.Followed():
		return []view.Action{view.On(keys.Follow, view.Follow{Task: task.ID()}).As("stop following")}
	case slices.ContainsFunc(task.Watch.Pulls, func(p run.Pull) bool { return !p.Ended() }):
		return []view.Action{view.On(keys.Follow, view.Follow{Task: task.ID(), On: true})}
	default:
		return nil
	}
}
