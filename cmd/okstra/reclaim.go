package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"okstra/internal/host"
	"okstra/internal/run"
	"okstra/internal/store"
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
			total := 0
			for _, s := range history {
				if !slices.ContainsFunc(s.Dispatches, func(d run.Dispatch) bool { return d.Pane != nil }) {
					continue
				}
				closed, err := engine.Reclaim(cmd.Context(), s.Ref)
				if held, live := errors.AsType[store.HeldError](err); live {
					a.say("%v. Its lead reclaims its panes.", held)
				} else if err != nil {
					return host.Failure{Err: err}
				}
				total += closed
			}
			a.say("Closed %s.", text.Count(total, "pane"))
			return nil
		},
	}
}
