package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"okstra/app/host"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/schemas"
)

// host returns a host of the current project, for a command that asks nothing of the operator.
func (a *app) host(ctx context.Context) (*host.Host, error) {
	engine, err := a.engine()
	if err != nil {
		return nil, err
	}
	return host.New(ctx, engine, a.operator(engine.Store, true)), nil
}

// onTask makes a command of act, which gets the key of the task that the first argument names, and the other arguments.
func (a *app) onTask(act func(ctx context.Context, h *host.Host, task string, args []string) error) action {
	return func(cmd *cobra.Command, args []string) error {
		if args[0] == "" { // as from a script's unset variable, which must not mean the task that ran last
			return errors.New("the task's key is empty; `okstra list --all` shows the tasks of this project")
		}
		h, err := a.host(cmd.Context())
		if err != nil {
			return err
		}
		task, err := h.Engine.Store.Resolve(args[0])
		if err != nil {
			return err
		}
		return act(cmd.Context(), h, task, args[1:])
	}
}

func newArchiveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "archive <task>", Short: "Hide a task from lists",
		Long: "Hide a task from lists. Nothing is removed: it still opens by its key, and `okstra list --all` shows it.",
		Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: a.onTask(func(_ context.Context, h *host.Host, task string, _ []string) error {
			if err := h.Archive(task, true); err != nil {
				return err
			}
			a.say("Task %s is archived. To list it again: okstra unarchive %[1]s", task)
			return nil
		}),
	}
}

func newUnarchiveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "unarchive <task>", Short: "Show an archived task in lists again",
		Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: a.onTask(func(_ context.Context, h *host.Host, task string, _ []string) error {
			if err := h.Archive(task, false); err != nil {
				return err
			}
			a.say("Task %s is listed again.", task)
			return nil
		}),
	}
}

func newRenameCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "rename <task> <new-key>", Short: "Give a task another key",
		Long:    "Give a task another key. A bare id stays in the task's group. Its branches and worktrees keep their names, and the old key still leads to it.",
		Example: "  okstra rename default/checkout-returns-500 shop/empty-cart",
		Args:    cobra.ExactArgs(2), ValidArgsFunction: a.completeTasks,
		RunE: a.onTask(func(_ context.Context, h *host.Host, task string, args []string) error {
			renamed, err := h.Rename(task, args[0])
			if err == nil {
				a.say("Task %s is now %s.", task, renamed)
			}
			return err
		}),
	}
}

func newDeleteCommand(a *app) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "delete <task>", Short: "Delete a task, with its runs, worktrees and branches",
		Long: `Name all that would be lost with a task, and delete it after a typed yes or with --yes.
A task with a live run is refused. Nothing on a remote is touched.`,
		Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: a.onTask(func(ctx context.Context, h *host.Host, task string, _ []string) error {
			losses, err := h.Losses(ctx, task)
			if err != nil {
				return err
			}
			a.say("Deleting task %s removes, for good:\n  %s", task, strings.Join(losses, "\n  "))
			if !yes {
				if err := a.confirm(ctx, "okstra delete "+task+" --yes"); err != nil {
					return err
				}
			}
			if err := h.Delete(ctx, task); err != nil {
				return err
			}
			a.say("Task %s is deleted.", task)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "delete without asking")
	return cmd
}

// confirm returns nil once the operator has typed yes. Command is how to say so without a terminal.
func (a *app) confirm(ctx context.Context, command string) error {
	if !term.IsTerminal(int(a.stdin.Fd())) {
		return run.Refuse(schemas.AwaitingInput, "nothing was removed; to go ahead: %s", command)
	}
	fmt.Fprint(a.stderr, "Type yes to go ahead: ")
	typed, err := interruptibly(ctx, func() (string, error) { return bufio.NewReader(a.stdin).ReadString('\n') })
	if ctx.Err() != nil {
		return err
	}
	if !strings.EqualFold(strings.TrimSpace(typed), "yes") {
		return run.Refuse(schemas.AwaitingInput, "nothing was removed")
	}
	return nil
}

func newReclaimCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "reclaim [task]",
		Short: "Close the panes that a task's runs have left open",
		Long:  "Close the panes that a task's runs have left open. Running workers, reports, logs and worktrees are not touched.",
		Args:  cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: a.onRuns(func(cmd *cobra.Command, engine *phases.Engine, history run.History) error {
			total, live, err := host.New(cmd.Context(), engine, nil).Reclaim(cmd.Context(), history, false)
			if err != nil {
				return err
			}
			for _, held := range live {
				a.say("%v. Its lead reclaims its panes.", held)
			}
			a.say("Closed %s.", text.Count(total, "pane"))
			return nil
		}),
	}
}
