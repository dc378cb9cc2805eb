package modal

import (
	"slices"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

func teardown(env *view.Env, r *view.Run) view.View {
	d := &dialog{title: "Keep or clean the panes?", moot: func() bool { return !r.Needs(run.NeedTeardown, "") }}
	d.text = func(width int) []string {
		return view.Paragraphs(
			look.Wrap("The report is saved. These are still open:", width),
			view.Bullets(" "+env.Theme.Dim.Render(look.Stopped), paneCounts(r.State.Leftovers), width),
			look.Wrap(env.Theme.Dim.Render("Cleaning closes only these. Reports, logs, worktrees and branches stay."), width))
	}
	choose := func(verb run.Verb) view.Decision { return view.Send{Run: r.Ref, Command: run.Command{Verb: verb}} }
	d.buttons = []view.Action{view.On(keys.Keep, choose(run.Keep)), view.On(keys.Clean, choose(run.Clean)), view.Closing(d, "later")}
	return d
}

// paneCounts names each worker once, though a repair or a retry leaves it a second pane.
func paneCounts(workers []string) []string {
	panes := map[string]int{}
	for _, worker := range workers {
		panes[worker]++
	}
	var lines []string
	for i, worker := range workers {
		if slices.Index(workers, worker) == i {
			lines = append(lines, worker+view.Dot+text.Count(panes[worker], "pane"))
		}
	}
	return lines
}
