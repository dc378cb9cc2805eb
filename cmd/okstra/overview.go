package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/app/overview"
	"okstra/internal/report"
	"okstra/internal/report/page"
	"okstra/internal/run"
	"okstra/internal/run/stats"
	"okstra/internal/store"
	"okstra/phases"
	"okstra/phases/stages"
	"okstra/schemas"
)

func newRecapCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "recap [task]", Short: "Tell a task's verdicts, answers, stages and next step on one page",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: a.inProject(func(_ *cobra.Command, engine *phases.Engine, args []string) error {
			key, err := engine.Store.Resolve(optional(args))
			if err != nil {
				return err
			}
			stored, err := engine.Store.Task(key)
			if err != nil {
				return host.Failure{Err: err}
			}
			task, err := withRuns(engine.Store, stored)
			if err != nil {
				return host.Failure{Err: err}
			}
			return a.printBlocks(overview.Recap(task))
		}),
	}
}

func newScheduleCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "schedule GROUP", Short: "List a group's open tasks and stages in waves, with effort and blockers",
		Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.inProject(func(_ *cobra.Command, engine *phases.Engine, args []string) error {
			var tasks []overview.Task
			group, found := strings.TrimSuffix(args[0], "/"), false
			for _, stored := range engine.Store.Tasks() {
				task := overview.Task{Task: stored}
				if store.Group(stored.Key) == group {
					found = true
					var err error
					if task, err = withRuns(engine.Store, stored); err != nil {
						task.Fault = err.Error()
					}
				}
				tasks = append(tasks, task)
			}
			if !found {
				return fmt.Errorf("no task is in the group %.60q; a group is what comes before the slash in the keys that `okstra list` shows", group)
			}
			return a.printBlocks(overview.Schedule(group, tasks))
		}),
	}
}

func withRuns(project *store.Store, stored store.Task) (overview.Task, error) {
	history, err := project.History(stored.Key)
	stored.After = project.Before(stored)
	task := overview.Task{Task: stored, History: history, Questions: history.Clarifications(), Done: stages.Done(history)}
	if planned, ok := history.Plan(); ok {
		task.Plan = planned.Plan()
	}
	return task, err
}

func (a *app) printBlocks(blocks []schemas.Block) error {
	p := page.New(nil, a.width())
	p.Blocks(blocks)
	_, err := fmt.Fprintln(a.stdout, strings.Join(p.Lines(), "\n"))
	return err
}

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
