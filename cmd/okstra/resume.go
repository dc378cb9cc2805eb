package main

import (
	"context"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/run"
	"okstra/schemas"
	"okstra/tui"
)

type resumeOptions struct {
	settings run.Settings
	// auto is nil when the flag is not given, which leaves a chain as it is.
	auto          *bool
	plain, detach bool
}

func newResumeCommand(a *app) *cobra.Command {
	var o resumeOptions
	var auto bool
	cmd := &cobra.Command{
		Use:   "resume [task]",
		Short: "Go on with a run that was interrupted, cancelled or paused",
		Long: `Go on with a run that was interrupted, cancelled or paused. Workers that are still
running are adopted, finished results are kept, and only what is missing is dispatched.
A task that was started with --auto or --stage all goes on with its next steps too.
A run that is still going is shown in the console.`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("auto") {
				o.auto = &auto
			}
			o.plain = o.plain || !a.interactive()
			return a.resume(cmd.Context(), optional(args), o)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addSettingsFlags(cmd, &o.settings)
	flags.BoolVar(&auto, "auto", false, autoUsage+"; --auto=false ends that")
	flags.BoolVar(&o.settings.Refreeze, "refreeze", false, "replace the run's frozen prompt templates by this okstra's")
	flags.BoolVar(&o.plain, "plain", false, plainUsage)
	addDetachFlag(cmd, &o.detach)
	return cmd
}

func (a *app) resume(ctx context.Context, task string, o resumeOptions) error {
	engine, history, err := a.history(task)
	if err != nil {
		return err
	}
	h := host.New(ctx, engine, a.operator(engine.Store, o.plain))
	h.Settings = o.settings
	if o.auto != nil && !*o.auto {
		if err := h.StopAuto(history[0].Task); err != nil {
			return err
		}
	}
	attend := func(opening tui.Options) error {
		if o.detach {
			return a.detach(ctx, h, opening)
		}
		return a.attend(ctx, h, opening, o.plain)
	}
	r, err := h.Resumption(ctx, history, o.auto != nil && *o.auto)
	switch asItIs := r.Run.Status == schemas.Running && o.settings == (run.Settings{}); {
	case err != nil:
		return err
	case r.Start != nil:
		return attend(tui.Options{Start: r.Start})
	case asItIs && o.auto != nil:
		a.say("Run %s is live in another okstra, which now goes by --auto=%t when it ends.", r.Run.Ref, *o.auto)
		return nil
	case asItIs && o.detach:
		a.detached(r.Run.Ref)
		return nil
	case asItIs && !o.plain:
		return attend(tui.Options{Open: &r.Run.Ref})
	case !r.Run.Finished:
		return attend(tui.Options{Resume: &r.Run.Ref})
	default:
		a.say("There is nothing to resume.")
		a.epilogue(engine.Store, r.Run)
		return ended(r.Run.Status)
	}
}

func newRecheckCommand(a *app) *cobra.Command {
	var plain, detach bool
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
			if detach {
				return a.detach(cmd.Context(), host.New(cmd.Context(), engine, nil), tui.Options{Start: &request})
			}
			plain = plain || !a.interactive()
			return a.attend(cmd.Context(), host.New(cmd.Context(), engine, a.operator(engine.Store, plain)), tui.Options{Start: &request}, plain)
		},
	}
	cmd.Flags().BoolVar(&plain, "plain", false, plainUsage)
	addDetachFlag(cmd, &detach)
	return cmd
}
