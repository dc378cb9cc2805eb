package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases/stages"
	"okstra/schemas"
	"okstra/tui"
)

func newWorktreesCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "worktrees [task]", Short: "List the worktrees of a task's stages, or of all tasks",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.listWorktrees(cmd.Context(), optional(args), asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(&cobra.Command{
		Use: "remove [task]", Short: "Remove a task's worktrees, unless any holds work",
		Long: "Remove a task's worktrees. If anything in them is uncommitted or unmerged, none is removed. Branches are kept.",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error { return a.removeWorktrees(cmd.Context(), optional(args)) },
	})
	return cmd
}

// worktreeStore returns the project's store, and the paths that its config copies into worktrees.
func (a *app) worktreeStore() (*store.Store, []string, error) {
	engine, err := a.engine()
	if err != nil {
		return nil, nil, err
	}
	cfg, err := engine.Config()
	return engine.Store, cfg.Worktree.Copy, err
}

func (a *app) listWorktrees(ctx context.Context, name string, asJSON bool) error {
	st, copied, err := a.worktreeStore()
	if err == nil && name != "" {
		name, err = st.Resolve(name)
	}
	if err != nil {
		return err
	}
	listed := []stages.Worktree{}
	for _, task := range st.Tasks() {
		if name != "" && task.Key != name {
			continue
		}
		worktrees, err := stages.Worktrees(ctx, st, task.Key, copied)
		if err != nil {
			return host.Failure{Err: err}
		}
		listed = append(listed, worktrees...)
	}
	a.nameKept(listed)
	switch {
	case asJSON:
		return a.printJSON(listed)
	case len(listed) == 0:
		a.say("No worktrees. An implementation run makes one for its stage.")
		return nil
	}
	return a.printTable(schemas.NewTable([]string{"Branch", "Work", "Folder"}, listed, func(w stages.Worktree) []string {
		if w.Project != "" {
			w.Branch = "[" + w.Project + "] " + w.Branch
		}
		return []string{w.Branch, cmp.Or(w.Work(), "all merged"), w.Dir}
	}))
}

func (a *app) removeWorktrees(ctx context.Context, name string) error {
	st, copied, err := a.worktreeStore()
	if err != nil {
		return err
	}
	task, err := st.Resolve(name)
	if err != nil {
		return err
	}
	removed, err := stages.RemoveWorktrees(ctx, st, task, copied)
	if a.nameKept(removed); err != nil {
		return host.Failure{Err: err}
	}
	a.say("Removed %s of task %s. No branch was deleted.", text.Count(len(removed), "worktree"), task)
	return nil
}

func (a *app) nameKept(worktrees []stages.Worktree) {
	for _, w := range worktrees {
		for _, kept := range w.Kept {
			a.say("A commit was made outside %s: %s.", w.Branch, kept)
		}
	}
}

func newStageCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "stage", Short: "Settle a stage of a plan by hand", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	var reason string
	closing := &cobra.Command{
		Use:   "close TASK N COMMIT",
		Short: "Record a commit made outside okstra as a stage's work",
		Long: "Record a commit made outside okstra as a stage's work. The stages that depend on it then build on that commit.\n" +
			"No worker starts. The stage's commands run on the commit; if one fails, closing it takes --reason, which the final verification is shown.",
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
			request := run.Request{Type: stages.Implementation, Task: task, Options: map[string]string{"stage": args[1], "close": args[2], "reason": reason}}
			return a.attend(cmd.Context(), host.New(cmd.Context(), engine, a.operator(engine.Store, true)), tui.Options{Start: &request}, true)
		},
	}
	closing.Flags().StringVar(&reason, "reason", "", "the `TEXT` that says why the stage is closed although a check fails")
	cmd.AddCommand(closing)
	return cmd
}
