package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"okstra/internal/host"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/schemas"
)

// history returns the runs of a task that has some. No name means the task that ran last.
func (a *app) history(task string) (*phases.Engine, phases.History, error) {
	engine, err := a.engine()
	if err != nil {
		return nil, nil, err
	}
	key, err := engine.Store.Resolve(task)
	if err != nil {
		return nil, nil, err
	}
	history, err := engine.Store.History(key)
	if err != nil {
		return nil, nil, host.Failure{Err: err}
	}
	if len(history) == 0 {
		return nil, nil, fmt.Errorf("task %s has no run yet; start one with `okstra run <task-type> --task %s`", key, key)
	}
	return engine, history, nil
}

// chosenRun returns a task's latest run, or its latest of one task type.
func (a *app) chosenRun(task, taskType string) (*phases.Engine, run.State, error) {
	engine, history, err := a.history(task)
	if err != nil {
		return nil, run.State{}, err
	}
	if taskType == "" {
		return engine, history[len(history)-1], nil
	}
	if _, err := engine.Type(taskType); err != nil {
		return nil, run.State{}, err
	}
	state, ok := history.Latest(taskType)
	if !ok {
		err = fmt.Errorf("task %s has no report of %s; `okstra list %s` shows its runs", history[0].Task, taskType, history[0].Task)
	}
	return engine, state, err
}

func addTypeFlag(cmd *cobra.Command, taskType *string) {
	cmd.Flags().StringVar(taskType, "type", "", "take the latest run of this `TASK-TYPE`")
	completeFlag(cmd, "type", completeTypes)
}

func newShowCommand(a *app) *cobra.Command {
	var asJSON bool
	var taskType string
	cmd := &cobra.Command{
		Use: "show [task]", Short: "Print the report of a task's latest run",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: func(_ *cobra.Command, args []string) error {
			_, state, err := a.chosenRun(optional(args), taskType)
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(state.Report())
			}
			_, err = fmt.Fprint(a.stdout, report.Text(state.Report(), a.width()))
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	addTypeFlag(cmd, &taskType)
	return cmd
}

func newVerifyCommand(a *app) *cobra.Command {
	var taskType string
	cmd := &cobra.Command{
		Use: "verify [task]", Short: "Count a run's votes again from its journal, and hold the report against that",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: func(_ *cobra.Command, args []string) error {
			engine, state, err := a.chosenRun(optional(args), taskType)
			if err != nil {
				return err
			}
			differences, err := engine.Verify(state)
			if err != nil {
				return err
			}
			if len(differences) > 0 {
				return run.Refuse(schemas.Blocked, "run %s does not verify:\n  %s", state.Ref, strings.Join(differences, "\n  "))
			}
			fmt.Fprintf(a.stdout, "%s verifies: %s and %s, counted again from %s.\n", state.Ref,
				text.Count(len(state.Findings), "finding"), text.Count(len(state.Votes), "vote"), text.Count(state.Records, "journal record"))
			return nil
		},
	}
	addTypeFlag(cmd, &taskType)
	return cmd
}
