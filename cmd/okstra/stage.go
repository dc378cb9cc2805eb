package main

import (
	"errors"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/run"
	"okstra/phases/stages"
	"okstra/tui"
)

func newStageCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "stage", Short: "Settle a stage of a plan by hand", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "close TASK N COMMIT",
		Short: "Record a commit made outside okstra as a stage's work",
		Long: "Record a commit made outside okstra as a stage's work. The stages that depend on it then build on that commit.\n" +
			"No worker starts. The stage's commands run on the commit; a failure is recorded for the final verification, and closes it all the same.",
		Example: "  okstra stage close shop/coupons 2 origin/main",
		Args:    cobra.ExactArgs(3), ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			engine, err := a.engine()
			if err != nil {
				return err
			}
			task, err := engine.Store.Resolve(args[0])
			if err != nil {
				return err
			}
			if args[2] == "" {
				return errors.New("the commit is empty; give the one that holds the stage's work")
			}
			request := run.Request{Type: stages.Implementation, Task: task, Options: map[string]string{"stage": args[1], "close": args[2]}}
			return a.attend(cmd.Context(), host.New(cmd.Context(), engine, a.operator(true)), tui.Options{Start: &request}, true)
		},
	})
	return cmd
}
