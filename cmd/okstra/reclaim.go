package main

import (
	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/text"
)

func newReclaimCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "reclaim [task]",
		Short: "Close the panes that a task's runs have left open",
		Long:  "Close the panes that a task's runs have left open. Running workers, reports, logs and worktrees are not touched.",
		Args:  cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			engine, history, err := a.history(optional(args))
			if err != nil {
				return err
			}
			total, live, err := host.New(cmd.Context(), engine, nil).Reclaim(cmd.Context(), history)
			if err != nil {
				return err
			}
			for _, held := range live {
				a.say("%v. Its lead reclaims its panes.", held)
			}
			a.say("Closed %s.", text.Count(total, "pane"))
			return nil
		},
	}
}
