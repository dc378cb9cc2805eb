package main

import (
	"github.com/spf13/cobra"

	"okstra/internal/git"
)

const shipType = "ship"

func newShipCommand(a *app) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "ship [branch]",
		Short: "Check and review your branch in one round, and open its pull request",
		Long: `Check a branch, have it reviewed unless these files have been, and ask once before pushing it and opening its pull request.
With no argument it takes your checkout, and offers to commit what is uncommitted: on a new branch, if you are on the default one.

It exits 0 once the work is shipped or has landed, 1 if something blocks, and 3 while it waits for your answer.`,
		Example: `  okstra ship
  okstra ship fix/empty-cart --base develop
  okstra ship --plain --action push --commit --message "Refuse an empty cart"`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeBranches,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.readFlags(cmd)
			o.request.Type, o.request.Options[targetOption] = shipType, optional(args)
			if err := a.refuseNothing(cmd, o); err != nil {
				return a.worded(err)
			}
			return a.worded(a.run(cmd.Context(), o, []string{shipType}))
		},
	}
	flags := cmd.Flags()
	flags.Var(briefFlag{&o}, "brief", "read what the change is for, or what to look at, from `FILE`, or from stdin with -")
	flags.StringVar(&o.request.Task, "task", "", "the task's `KEY`, as group/id; made from the branch if left out")
	addDirectionFlags(cmd, &o.request)
	a.addShortRoadFlags(cmd, &o, shipType, targetOption)
	flags.Lookup("workers").Usage = "the reviewers, as a `LIST` like claude:opus,codex@high"
	return cmd
}

func completeBranches(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, noFiles
	}
	branches, _ := git.Repo{Dir: "."}.BranchesUnder(cmd.Context(), "") // outside a repository there are none
	return branches, noFiles
}
