package modal

import (
	"slices"

	"okstra/internal/run"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

func teardown(env *view.Env, r *view.Run) view.View {
	t, always := env.Theme, false
	d := &dialog{env: env, title: t.T("Keep or clean the panes?"), moot: func() bool { return !r.Needs(run.NeedTeardown, "") }}
	d.text = func(width int) []string {
		tick := layout.Hang(t.Checkbox(always)+" ", t.T("Always do so, and do not ask again"), width)
		return view.Paragraphs(
			look.Wrap(t.T("The report is saved. These are still open:"), width),
			view.Bullets(" "+t.Dim.Render(look.Stopped), paneCounts(env, r.State.Leftovers), width),
			look.Wrap(t.Dim.Render(t.T("Cleaning closes only these. Reports, logs, worktrees and branches stay.")), width), tick)
	}
	choose := func(binding keys.Binding, verb run.Verb, choice run.Teardown) view.Action {
		return view.Deciding(binding, func() view.Decision {
			send := view.Send{Run: r.Ref, Command: run.Command{Verb: verb}}
			if always {
				send.Then = view.Always{Teardown: choice}
			}
			return send
		})
	}
	d.buttons = []view.Action{
		choose(keys.Keep, run.Keep, run.TeardownKeep), choose(keys.Clean, run.Clean, run.TeardownClean),
		view.Do(keys.Always, func() { always = !always }), view.Closing(d, "later"),
	}
	return d
}

// paneCounts names each worker once, though a repair or a retry leaves it a second pane.
func paneCounts(env *view.Env, workers []string) []string {
	panes := map[string]int{}
	for _, worker := range workers {
		panes[worker]++
	}
	var lines []string
	for i, worker := range workers {
		if slices.Index(workers, worker) == i {
			lines = append(lines, worker+view.Dot+env.N(panes[worker], "%d pane", "%d panes"))
		}
	}
	return lines
}
