package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/run"
	"okstra/tui"
)

func newDetachedLeadCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: host.LeadCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return host.Serve(cmd.Context(), versionLine(), a.stdin, a.stdout, prepareLead)
		},
	}
}

// prepareLead readies the host of a detached lead.
func prepareLead(h *host.Host, o host.Order) {
	if h.Demo != nil {
		followScript(h)
	}
	h.Rested = h.NotifyOfRest
	h.Engine.Roaming.Store(o.Start != nil && o.Start.Queued)
}

// addDetachFlag comes after the command's --plain.
func addDetachFlag(cmd *cobra.Command, detach *bool) {
	cmd.Flags().BoolVar(detach, "detach", false, "leave the run to go on by itself, or to wait in the queue, and print the task's key")
	cmd.MarkFlagsMutuallyExclusive("plain", "detach")
}

// detach starts or resumes what opening names, and returns once it is under way or queued.
func (a *app) detach(ctx context.Context, h *host.Host, opening tui.Options) error {
	var ref run.Ref
	var err error
	if opening.Start != nil && !opening.Start.TakesCheckout() {
		ref, err = h.StartOrQueue(ctx, *opening.Start)
	} else {
		ref, err = h.Detach(ctx, host.Order{Start: opening.Start, Resume: opening.Resume})
	}
	switch {
	case err != nil:
	case ref.Seq == 0:
		fmt.Fprintln(a.stdout, ref.Task)
		a.say("Task %s waits for its turn. To see the queue: okstra queue", ref.Task)
	default:
		a.detached(ref)
	}
	return err
}

func (a *app) detached(ref run.Ref) {
	fmt.Fprintln(a.stdout, ref.Task)
	a.say("%s goes on by itself. To follow it: okstra watch %s", ref, ref.Task)
}
