package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/list"
	"okstra/internal/services"
	"okstra/schemas"
)

func newContainerCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "container", Short: "Run the project's Compose file for a task's worktree", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	var asJSON bool
	var wish host.StackWish
	sub := func(verb, short string, act func(context.Context, host.Stack) error) *cobra.Command {
		sub := &cobra.Command{
			Use: verb + " [task]", Short: short, Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
			RunE: func(cmd *cobra.Command, args []string) error {
				h, err := a.host(cmd.Context())
				if err != nil {
					return err
				}
				stack, err := h.Stack(optional(args))
				if err != nil {
					return err
				}
				return act(cmd.Context(), stack)
			},
		}
		cmd.AddCommand(sub)
		return sub
	}
	up := sub("up", "Start the containers on free ports, and wait until they are healthy", func(ctx context.Context, s host.Stack) error {
		if err := s.Up(ctx, wish, func(worktree string) { a.say("Starting the containers for %s", worktree) }); err != nil {
			return err
		}
		return a.printStack(ctx, s, asJSON)
	})
	up.Long = `Start the containers on free ports, and wait until they are healthy. The Compose file is the base's, and what it
builds and mounts is the worktree's. In a project with no task yet, that is your checkout.`
	up.Example = "  okstra container up shop/coupons --env LOG_LEVEL=debug"
	up.Flags().StringArrayVarP(&wish.Env, "env", "e", nil, "override a variable for this task from now on, as NAME=value; NAME alone ends that")
	up.Flags().StringArrayVarP(&wish.Files, "file", "f", nil, "a Compose file, from the project's root (default: the config's, or the usual names)")
	up.Flags().StringVar(&wish.Worktree, "worktree", "", "which of the task's worktrees, by its folder's name (default: the one with the latest commit)")
	up.Flags().DurationVar(&wish.Timeout, "timeout", 0, "how long they may take to get healthy (default 2m)")
	status := sub("status", "Show the containers and their addresses; exit 1 unless all are ready", func(ctx context.Context, s host.Stack) error {
		return a.printStack(ctx, s, asJSON)
	})
	for _, c := range []*cobra.Command{up, status} {
		c.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	}
	sub("down", "Remove the containers, and the data in their volumes", func(_ context.Context, s host.Stack) error {
		had, err := s.Down()
		if had && err == nil {
			a.say("Removed the containers of %s.", cmp.Or(s.Task, "your checkout"))
		} else if err == nil {
			a.say("There are no containers of %s.", cmp.Or(s.Task, "your checkout"))
		}
		return err
	})
	return cmd
}

func (a *app) printStack(ctx context.Context, s host.Stack, asJSON bool) error {
	status, err := s.Status(ctx)
	switch {
	case err != nil:
	case asJSON:
		err = a.printJSON(status)
	case len(status.Containers) == 0:
		a.say("There are no containers of %s. To start them: %s", cmp.Or(s.Task, "your checkout"), strings.TrimSpace("okstra container up "+s.Task))
	default:
		err = a.printTable(schemas.NewTable([]string{"Service", "State", "Addresses"}, status.Containers, func(c services.Container) []string {
			addresses := list.Map(c.Ports, func(p services.Port) string { return fmt.Sprintf("%s → %d", p.Address, p.Target) })
			return []string{c.Service, strings.TrimSuffix(c.State+", "+c.Health, ", "), strings.Join(addresses, ", ")}
		}))
	}
	if err == nil && !status.Ready {
		return ended(schemas.Blocked)
	}
	return err
}
