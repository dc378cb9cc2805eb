package main

import (
	"cmp"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/run/stats"
	"okstra/internal/store"
	"okstra/phases"
	"okstra/schemas"
)

func newStatsCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "stats", Short: "Show how each provider and model has done in this project",
		Long: `Show, for each provider and model, its findings (raised, upheld and refuted by vote),
its citations that were not in the files (invented), its failed dispatches, its time and its cost.`,
		Args: cobra.NoArgs,
		RunE: a.inProject(func(_ *cobra.Command, engine *phases.Engine, _ []string) error {
			rows := stats.Of(a.readableRuns(engine.Store))
			switch {
			case asJSON:
				return a.printJSON(rows)
			case len(rows) == 0:
				a.say("No worker has run in this project yet.")
				return nil
			}
			head := []string{"Provider", "Model", "Runs", "Raised", "Upheld", "Refuted", "Invented", "Failed", "Time", "Tokens", "Cost"}
			return a.printTable(schemas.NewTable(head, rows, statsRow), "Tokens", "Runs")
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// readableRuns returns the project's runs, and names those that it has to leave out.
func (a *app) readableRuns(tasks *store.Store) []run.State {
	var states []run.State
	for _, task := range tasks.Tasks() {
		a.sayFault(task)
		for _, r := range task.Runs {
			if state, err := tasks.Load(r.Ref); err != nil {
				a.say("note: run %s is not counted: %v", r.Ref, err)
			} else {
				states = append(states, state)
			}
		}
	}
	return states
}

func statsRow(r stats.Row) []string {
	n := strconv.Itoa
	return []string{
		r.Provider, cmp.Or(r.Model, "default"), n(r.Runs), n(r.Raised), n(r.Upheld), n(r.Refuted), n(r.Invented), n(r.Failures) + "/" + n(r.Dispatches),
		report.Duration(time.Duration(r.Seconds * float64(time.Second))), report.Tokens(r.Usage.Tokens()), report.Cost(r.Usage),
	}
}
