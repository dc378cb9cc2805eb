package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/app/overview"
	"okstra/internal/report/page"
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
