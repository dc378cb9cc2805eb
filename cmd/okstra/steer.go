package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases"
	"okstra/schemas"
)

func newNoteCommand(a *app) *cobra.Command {
	var worker string
	var restart bool
	cmd := &cobra.Command{
		Use:   "note <task> <text>",
		Short: "Say something to a task's running workers",
		Long: `Give the workers of a live run a note; - reads it from stdin. Claude Code and opencode get it within their turn.
Codex and Grok are interrupted, and continue with it. Any other gets it with its next dispatch. Reviewers are told of it.`,
		Example: `  okstra note shop/login-500 --worker claude "Leave the session store alone."`,
		Args:    cobra.MinimumNArgs(2), ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			engine, history, err := a.history(args[0])
			if err != nil {
				return err
			}
			note := run.Command{Verb: run.Note, Worker: worker, Text: strings.Join(args[1:], " ")}
			if note.Text == "-" {
				if note.Text, err = interruptibly(ctx, a.readAnswer); err != nil {
					return err
				}
			}
			for _, s := range liveRuns(history, worker) {
				deliveries, err := host.Note(ctx, engine, s.Ref, note)
				if err != nil {
					return err
				}
				if len(deliveries) == 0 {
					a.say("Later dispatches of %s get the note.", s.Ref)
				}
				for _, id := range slices.Sorted(maps.Keys(deliveries)) {
					switch delivery := deliveries[id]; {
					case delivery == run.InTurn:
						a.say("%s gets the note within its turn.", id)
					case delivery == run.ByContinuing:
						a.say("%s was interrupted, and continues with the note.", id)
					case restart && engine.Send(ctx, s.Ref, run.Command{Verb: run.Retry, Worker: id}) == nil:
						a.say("%s starts again, with the note.", id)
					default:
						a.say("%s cannot be reached now, so its next dispatch gets the note. With --restart, a note starts it again.", id)
					}
				}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&worker, "worker", "", "say it only to the worker with this `ID`")
	cmd.Flags().BoolVar(&restart, "restart", false, "start a worker again if it cannot be reached while it runs")
	return cmd
}

// liveRuns returns those that have the worker, if one is named. With none, it returns the one that is best placed to say why not.
func liveRuns(history run.History, worker string) run.History {
	live := list.Where(history, func(s run.State) bool { return s.Status == schemas.Running })
	if len(live) == 0 {
		return history[len(history)-1:]
	}
	having := list.Where(live, func(s run.State) bool {
		_, has := s.Worker(worker)
		return has || worker == ""
	})
	if len(having) == 0 {
		return live[:1]
	}
	return having
}

func newTakeOverCommand(a *app) *cobra.Command {
	var worker string
	cmd := &cobra.Command{
		Use:   "take-over [task]",
		Short: "Open a running writer's conversation in this terminal",
		Long: `Pause a worker that is changing code, and open its conversation in its CLI's own interface, with the same confinement.
If it has none to open, you get a shell in its tree. When you exit, the worker goes on, and the work is checked like any other.`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: a.onRuns(func(cmd *cobra.Command, engine *phases.Engine, history run.History) error {
			if !a.interactive() {
				return errors.New("a take-over needs a terminal; from a script, use `okstra note`")
			}
			live := liveRuns(history, worker)
			s := live[len(live)-1]
			if worker == "" && s.Status == schemas.Running {
				writers := list.Map(list.Where(s.Workers, func(w run.Worker) bool {
					return s.Check(run.Command{Verb: run.TakeOver, Worker: w.ID}) == nil
				}), func(w run.Worker) string { return w.ID })
				if len(writers) == 0 {
					return fmt.Errorf("no worker of %s is changing code now, so there is nothing to take over", s.Ref)
				} else if len(writers) > 1 {
					return fmt.Errorf("several workers are changing code; choose from %s with --worker", strings.Join(writers, ", "))
				}
				worker = writers[0]
			}
			argv, err := host.TakeOver(cmd.Context(), engine, s.Ref, worker)
			if err != nil {
				return err
			}
			return syscall.Exec(argv[0], argv, os.Environ())
		}),
	}
	cmd.Flags().StringVar(&worker, "worker", "", "take over the worker with this `ID`, where there are several")
	return cmd
}
