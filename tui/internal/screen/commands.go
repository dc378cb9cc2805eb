package screen

import (
	"slices"

	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/view"
)

// A commandKey is all that can change a command's row.
type commandKey struct {
	pulse      run.Pulse
	name, time string
	width      int
	dark       bool
}

// drawCommands returns a row for each command that is running, and one for those that wait for their turn.
func (r *Run) drawCommands(width, height int) []string {
	waiting := r.run.Output[run.LeadID].Pulse.Waiting
	if !r.run.Live() || len(r.commands) == 0 && waiting == "" {
		return nil
	}
	t := r.env.Theme
	var last []string
	if waiting != "" {
		last = []string{" " + t.Dim.Render(look.Truncate(look.Waiting+" "+t.T("Waiting for a turn: %s", text.Line(waiting)), width-2))}
	}
	shown := r.commands
	if room := max(height-len(last), 1); len(shown) > room {
		shown = shown[:room-1]
		last = slices.Insert(last, 0, " "+t.Dim.Render(t.T("and %d more running", len(r.commands)-len(shown))))
	}
	for len(r.commandRows) < len(shown) {
		r.commandRows = append(r.commandRows, layout.Memo[commandKey, string]{})
	}
	var rows []string
	for i, d := range shown {
		key := commandKey{r.run.Output[d.PulseName()].Pulse, d.Name, r.timeOf(d), width, t.Dark}
		rows = append(rows, r.commandRows[i].Get(key, func() string {
			figures := view.Join(r.testsSoFar(d), t.Dim.Render(key.time))
			return " " + look.Spread(t.Dispatch(schemas.DispatchRunning).String()+" "+t.Dim.Render("$")+" "+d.Gist(), figures, width-2)
		}))
	}
	return append(rows, last...)
}

func (r *Run) timeOf(d run.Dispatch) string { return report.Stopwatch(r.env.Now().Sub(d.Started)) }

func (r *Run) testsSoFar(d run.Dispatch) string {
	t, pulse := r.env.Theme, r.run.Output[d.PulseName()].Pulse
	var counts []string
	if pulse.Passed > 0 {
		counts = append(counts, t.Good.Render(t.N(pulse.Passed, "%d test passed", "%d tests passed")))
	}
	if pulse.Failed > 0 {
		counts = append(counts, t.Warn.Render(t.T("%d failed", pulse.Failed)))
	}
	return view.Join(counts...)
}

// stopOne is the key that stops a worker, while commands run. The operator may mean any of them, and is asked.
func (r *Run) stopOne(worker view.Action) view.Action {
	return view.Deciding(keys.Stop, func() view.Decision {
		var items []modal.Item
		for _, d := range r.commands {
			stop := view.Send{Run: r.run.Ref, Command: run.Command{Verb: run.Stop, Worker: run.LeadID, Dispatch: d.Name}}
			items = append(items, modal.Item{Label: "$ " + d.Gist(), Note: r.timeOf(d), Decision: stop})
		}
		if t := r.selected(); !worker.Quiet {
			at := len(items)
			if t.running() {
				at = 0
			}
			items = slices.Insert(items, at, modal.Item{Label: t.name(), Note: t.doing(), Decision: worker.Take("")})
		}
		return modal.Choose(r.env, "Stop which?", "stop", items)
	})
}
