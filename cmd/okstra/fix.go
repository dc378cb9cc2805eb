package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"okstra/internal/forge"
	"okstra/internal/run"
	"okstra/internal/text"
)

const fixType = "fix"

// onlyNumbers matches issues of which some lack their #. As a description they would cost rounds, and mend nothing.
var onlyNumbers = text.Pattern(`^(#?\d+[\s,]+)*\d+([\s,]+#?\d+)*$`)

func newFixCommand(a *app) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "fix [what is wrong | #issue... | issue's address...]",
		Short: "Make a small change in two rounds, and get a checked pull request",
		Long: `Each worker writes a failing test and the change, in a worktree of its own. okstra checks each candidate, runs
each one's test on the others' code, has the workers review them blind, and picks one. Nothing is pushed unasked.`,
		Example: `  okstra fix "checkout returns 500 when the cart is empty"
  okstra fix '#123'
  okstra fix '#123' '#124' '#125' --budget 10
  okstra fix --brief bug.md --plain --action push`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && o.briefFile == "" && o.label == "" && o.request.Task == "" {
				return errors.New(`say what is wrong, as in: okstra fix "checkout returns 500". An issue's number needs quotes: okstra fix '#123'`)
			}
			if words := strings.Join(args, " "); o.request.Task == "" && onlyNumbers().MatchString(words) {
				return fmt.Errorf("%.60q does not say what is wrong. For an issue, write its number as in: okstra fix '#123'", words)
			}
			o.readFlags(cmd)
			return a.run(cmd.Context(), o, append([]string{fixType}, args...))
		},
	}
	flags := cmd.Flags()
	flags.Var(briefFlag{&o}, "brief", "read the brief from `FILE`, or from stdin with -")
	flags.StringArrayVar(&o.request.Attach, "attach", nil, "keep the screenshot `FILE` with the task, and show it to the workers; may be repeated")
	flags.StringVar(&o.request.Task, "task", "", "the task's `KEY`, as group/id; made from the brief if left out")
	addBatchFlags(cmd, &o)
	addDirectionFlags(cmd, &o.request)
	a.addFixFlags(cmd, &o)
	return cmd
}

func newReviseCommand(a *app) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "revise [task] [what should change]",
		Short: "Change a shipped task on its branch, through the same gate",
		Long: `Reopen a task that passed, as a fix or as a plan, on its branch. The workers get your words or, with none,
the pull request's open comments and failing checks. The rest is as in fix. A push updates the same pull request.`,
		Example: `  okstra revise shop/empty-cart "answer 422, not 400"
  okstra revise shop/empty-cart`,
		ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			task, words := optional(args), args[min(len(args), 1):]
			if strings.ContainsAny(task, " \n") { // no key has a space, so these are words for the latest task
				task, words = "", args
			}
			_, history, err := a.history(task)
			if err != nil {
				return err
			}
			o.readFlags(cmd)
			o.request.Task = history[0].Task
			o.request.Options["revise"], o.request.Options["change"] = "true", strings.Join(words, " ")
			return a.run(cmd.Context(), o, []string{fixType})
		},
	}
	a.addFixFlags(cmd, &o, "uncommitted", "mine", "test")
	return cmd
}

func (a *app) addFixFlags(cmd *cobra.Command, o *runOptions, but ...string) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&o.request.Workers, "workers", nil, "the workers, 1 to 4, as a `LIST` like claude:opus,codex@high")
	completeFlag(cmd, "workers", a.completeProviders)
	addOptionsOf(cmd, fixType, append(but, "revise", "change")...)
	addSettingsFlags(cmd, &o.settings)
	flags.StringVar(&o.request.Language, "language", "", "the `LANGUAGE` of the workers' prose, such as ko")
	flags.BoolVar(&o.plain, "plain", false, plainUsage)
	addDetachFlag(cmd, &o.detach)
	flags.BoolVar(&o.dryRun, "dry-run", false, "show the roster and the number of dispatches, and start nothing")
	flags.BoolVar(&o.json, "json", false, "with --dry-run, print JSON")
}

// takesOwnWork reports whether a request copies the operator's checkout. By its turn in the queue, that may hold other work.
func takesOwnWork(r run.Request) bool {
	return r.Options["uncommitted"] != "" || r.Options["mine"] != ""
}

// readIssue replaces a brief that only names an issue by that issue.
func readIssue(ctx context.Context, dir string, r *run.Request) error {
	name, isIssue := forge.IssueIn(r.Brief)
	if !isIssue {
		return nil
	}
	issue, err := forge.ReadIssue(ctx, dir, name)
	if err != nil {
		return fmt.Errorf("cannot read issue %s: %w\nto do without the forge, give its text as the brief", strings.TrimSpace(r.Brief), err)
	}
	r.Brief, r.Strangers, r.Hidden = issue.Brief, issue.Strangers, issue.Hidden
	return nil
}
