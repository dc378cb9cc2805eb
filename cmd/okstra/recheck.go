package main

import (
	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/phases/stages"
	"okstra/tui"
)

func newRecheckCommand(a *app) *cobra.Command {
	var plain bool
	cmd := &cobra.Command{
		Use:   "recheck [task]",
		Short: "Run the checks of the last stage or verification again, with no worker",
		Long: "Run the checks of the task's last stage or final verification again, on the same commit, with the config as it is now.\n" +
			"No worker starts: the earlier review stands, and the verdict is reached again.",
		Example: "  okstra recheck shop/coupons",
		Args:    cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			engine, history, err := a.history(optional(args))
			if err != nil {
				return err
			}
			request, err := stages.Recheck(history)
			if err != nil {
				return err
			}
			plain = plain || !a.interactive()
			return a.attend(cmd.Context(), host.New(cmd.Context(), engine, a.operator(plain)), tui.Options{Start: &request}, plain)
		},
	}
	cmd.Flags().BoolVar(&plain, "plain", false, "print PROGRESS lines instead of opening the console, and ask nothing")
	return cmd
}
