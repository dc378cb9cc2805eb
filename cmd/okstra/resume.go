package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"okstra/internal/host"
	"okstra/internal/run"
	"okstra/tui"
)

func newResumeCommand(a *app) *cobra.Command {
	var plain bool
	cmd := &cobra.Command{
		Use:   "resume [task]",
		Short: "Go on with a run that was interrupted, cancelled or paused",
		Long: `Go on with a run that was interrupted, cancelled or paused. Workers that are still
running are adopted, finished results are kept, and only what is missing is dispatched.`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.resume(cmd.Context(), optional(args), plain || !a.interactive())
		},
	}
	cmd.Flags().BoolVar(&plain, "plain", false, "print PROGRESS lines instead of opening the console, and ask nothing")
	return cmd
}

func (a *app) resume(ctx context.Context, task string, plain bool) error {
	engine, history, err := a.history(task)
	if err != nil {
		return err
	}
	// Of runs that went side by side, the one to resume need not be the last that started.
	state := history[len(history)-1]
	if i := slices.IndexFunc(history, func(s run.State) bool {
		return !s.Finished && s.Updated.After(state.Started) && !engine.Store.Live(s.Ref)
	}); i >= 0 {
		state = history[i]
	}
	if state.Finished {
		if _, err := engine.Resume(ctx, state.Ref, nil); !errors.Is(err, run.ErrAlreadyDone) {
			return err
		}
		a.say("There is nothing to resume.")
		if state, err = engine.Store.Load(state.Ref); err != nil {
			return err
		}
		a.epilogue(state)
		return ended(state.Status)
	}
	return a.attend(ctx, host.New(ctx, engine, a.operator(plain)), tui.Options{Resume: &state.Ref}, plain)
}
