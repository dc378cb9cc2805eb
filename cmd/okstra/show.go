package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/lang"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/schemas"
)

// history returns the runs of a task that has some. No name means the task that ran last.
func (a *app) history(task string) (*phases.Engine, run.History, error) {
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
	if len(history) == 0 && isQueued(engine.Store, key) {
		return nil, nil, fmt.Errorf("task %s has no run yet, and waits for its turn; see `okstra queue`", key)
	} else if len(history) == 0 {
		return nil, nil, fmt.Errorf("task %s has no run yet; start one with `okstra run <task-type> --task %s`", key, key)
	}
	return engine, history, nil
}

// A runChoice picks one of a task's runs. The zero choice is the latest.
type runChoice struct{ taskType, run string }

func (c *runChoice) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.taskType, "type", "", "take the latest run of this `TASK-TYPE`")
	cmd.Flags().StringVar(&c.run, "run", "", "take this `RUN`, named as okstra list TASK does (implementation#2), or by number: its place in that list, or with --type among that type's")
	completeFlag(cmd, "type", completeTypes)
}

func (a *app) chosenRun(task string, c runChoice) (*phases.Engine, run.State, error) {
	engine, history, err := a.history(task)
	if err != nil {
		return nil, run.State{}, err
	}
	if c.taskType != "" {
		if _, err := engine.Type(c.taskType); err != nil {
			return nil, run.State{}, err
		}
	}
	state, err := c.among(history)
	return engine, state, err
}

func (c runChoice) among(history run.History) (run.State, error) {
	task := history[0].Task
	if c == (runChoice{}) {
		return history[len(history)-1], nil
	}
	if c.run == "" {
		state, ok := history.Latest(c.taskType)
		if !ok {
			return state, fmt.Errorf("task %s has no report of %s; `okstra list %[1]s` shows its runs", task, c.taskType)
		}
		return state, nil
	}
	wanted := strings.TrimPrefix(strings.ReplaceAll(c.run, " ", ""), "#")
	names := make([]string, len(history))
	for i, s := range history {
		names[i] = fmt.Sprintf("%s#%d", s.Type, s.Seq)
		number := i + 1
		if c.taskType != "" {
			number = s.Seq
		}
		if (wanted == names[i] || wanted == strconv.Itoa(number)) && (c.taskType == "" || c.taskType == s.Type) {
			return s, nil
		}
	}
	return run.State{}, fmt.Errorf("task %s has no run %.60q; choose from: %s", task, strings.TrimSpace(c.taskType+" "+c.run), strings.Join(names, ", "))
}

func newShowCommand(a *app) *cobra.Command {
	var asJSON, all bool
	var format string
	var choice runChoice
	cmd := &cobra.Command{
		Use: "show [task]", Short: "Print the report of a task's latest run, or of any other",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			if asJSON && cmd.Flags().Changed("format") && format != "json" {
				return errors.New("--json is --format json; keep one")
			}
			engine, state, err := a.chosenRun(optional(args), choice)
			if err != nil {
				return err
			}
			if asJSON {
				format = "json"
			}
			return a.printReport(state, format, consoleLanguage(engine.Store), !all && a.drawable())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&all, "all", false, "print all of a review or a fix, of which a terminal gets only what it takes to act")
	cmd.Flags().StringVar(&format, "format", "text", "the `FORMAT`: text, markdown, json, sarif, or brief (the upheld findings, for okstra fix)")
	completeFlag(cmd, "format", fixed(reportFormats()...))
	choice.addFlags(cmd)
	return cmd
}

func newVerifyCommand(a *app) *cobra.Command {
	var choice runChoice
	cmd := &cobra.Command{
		Use: "verify [task]", Short: "Count a run's votes again from its journal, and hold the report against that",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: func(_ *cobra.Command, args []string) error {
			engine, state, err := a.chosenRun(optional(args), choice)
			if err != nil {
				return err
			}
			counted, err := engine.Recount(state)
			if err != nil {
				return err
			}
			if len(counted.Differences) > 0 {
				return run.Refuse(schemas.Blocked, "run %s does not verify:\n  %s", state.Ref, strings.Join(counted.Differences, "\n  "))
			}
			fmt.Fprintf(a.stdout, "%s verifies: %s and %s, counted again from %s.\n", state.Ref,
				text.Count(len(state.Findings), "finding"), text.Count(len(state.Votes), "vote"), text.Count(state.Records, "journal record"))
			if counted.Limit != "" {
				fmt.Fprintln(a.stdout, counted.Limit)
			}
			return nil
		},
	}
	choice.addFlags(cmd)
	return cmd
}

func reportFormats() []string { return []string{"text", "markdown", "json", "sarif", "brief"} }

// printReport prints a run in one of the [reportFormats]. Text is for the reader, and Markdown is what report.md holds.
func (a *app) printReport(s run.State, format string, reader lang.Language, folded bool) (err error) {
	switch format {
	case "text":
		draw := report.Reader.Text
		if folded {
			draw = report.Reader.Lead
		}
		_, err = fmt.Fprint(a.stdout, draw(report.For(s, reader), s.Report(), a.width()))
	case "markdown", "md":
		_, err = a.stdout.Write(report.AsStored(s).Markdown(s.Report()))
	case "json":
		err = a.printJSON(s.Report())
	case "sarif":
		err = a.printJSON(report.SARIF(s.Report()))
	case "brief":
		if len(s.Unmended()) == 0 {
			return fmt.Errorf("run %s has no upheld finding to make a brief of", s.Ref)
		}
		_, err = fmt.Fprint(a.stdout, report.Brief(s.Unmended()))
	default:
		err = fmt.Errorf("unknown format %.40q; choose from: %s", format, strings.Join(reportFormats(), ", "))
	}
	return err
}
