package main

import (
	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/tui"
)

func newRecheckCommand(a *app) *cobra.Command {
	var plain bool
	cmd := &cobra.Command{
		Use:   "recheck [task]",
		Short: "Run a task's latest checks again, on its branch as it is now",
		Long: "Run the checks of the task's last fix, revision, review, stage, final verification or merge of stages again,\n" +
			"on the present head of its branch and with the config as it is now. The earlier review stands, and the verdict is reached again.\n" +
			"No worker starts, except to review a fix that had failed its checks before anyone reviewed it.",
		Example: "  okstra recheck shop/coupons",
		Args:    cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			engine, history, err := a.history(optional(args))
			if err != nil {
				return err
			}
			request, err := history.Recheck()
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
