package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/forge"
	"okstra/internal/git"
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
	a.addShortRoadFlags(cmd, &o, fixType, "revise", "change", targetOption, "run-code")
	return cmd
}

func newReviseCommand(a *app) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "revise [task|branch] [what should change]",
		Short: "Have a task, or any branch, changed through the same gate",
		Long: `Go on with a task that passed, or with a branch of your own, on that branch. The workers get your words or, with none, what
blocked it, or else the pull request's open comments and failing checks. The rest is as in fix. A push updates the same pull request.`,
		Example: `  okstra revise shop/empty-cart "answer 422, not 400"
  okstra revise shop/empty-cart
  okstra revise my-branch "handle an empty list too"`,
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			tasks, _ := a.completeTasks(cmd, args, typed)
			branches, _ := completeBranches(cmd, args, typed)
			return append(tasks, branches...), noFiles
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			name, words := optional(args), args[min(len(args), 1):]
			if strings.ContainsAny(name, " \n") { // no key or branch has a space, so these are words for the latest task
				name, words = "", args
			}
			o.readFlags(cmd)
			if o.request.Task, o.request.Options[targetOption], err = a.toRevise(cmd.Context(), name); err != nil {
				return err
			}
			o.request.Options["revise"], o.request.Options["change"] = "true", strings.Join(words, " ")
			return a.worded(a.run(cmd.Context(), o, []string{fixType}))
		},
	}
	a.addShortRoadFlags(cmd, &o, fixType, "revise", "change", targetOption, "uncommitted", "mine", "test")
	return cmd
}

// toRevise returns the task that name is or, failing that, the branch. No name is the latest task, or else what is checked out.
func (a *app) toRevise(ctx context.Context, name string) (task, branch string, _ error) {
	_, history, err := a.history(name)
	if err == nil {
		return history[0].Task, "", nil
	}
	repo := git.Repo{Dir: "."}
	if branch = name; name == "" {
		// Without a branch of the operator's own, the want of a task is the error.
		branch, _ = repo.Branch(ctx)
		remote, _ := repo.Remote(ctx)
		if usual, _ := repo.DefaultBranch(ctx, remote); branch == usual {
			return "", "", err
		}
	}
	if _, unreadable := errors.AsType[host.Failure](err); unreadable || !repo.HasBranch(ctx, branch) {
		return "", "", err
	}
	return "", branch, nil
}

// addShortRoadFlags gives a command the options of a task type that has only analysers, but for those that it takes in another way.
func (a *app) addShortRoadFlags(cmd *cobra.Command, o *runOptions, taskType string, but ...string) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&o.request.Workers, "workers", nil, "the workers, 1 to 4, as a `LIST` like claude:opus,codex@high")
	completeFlag(cmd, "workers", a.completeProviders)
	addOptionsOf(cmd, taskType, but...)
	addSettingsFlags(cmd, &o.settings)
	flags.StringVar(&o.request.Language, "language", "", "the `LANGUAGE` of the workers' prose, such as ko")
	flags.BoolVar(&o.plain, "plain", false, plainUsage)
	addDetachFlag(cmd, &o.detach)
	flags.BoolVar(&o.dryRun, "dry-run", false, "show the roster and the number of dispatches, and start nothing")
	flags.BoolVar(&o.json, "json", false, "with --dry-run, print JSON")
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
