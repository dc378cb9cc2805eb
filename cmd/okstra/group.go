package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"okstra/internal/run/next"
	"okstra/internal/store"
	"okstra/phases"
)

func newGroupCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "group", Short: "Write and check the context that a group's tasks share"}
	sub := func(use, short, long string, do func(project *store.Store, group, path string) error) {
		cmd.AddCommand(&cobra.Command{
			Use: use, Short: short, Long: long, Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
			RunE: a.inProject(func(_ *cobra.Command, engine *phases.Engine, args []string) error {
				group := strings.TrimSuffix(args[0], "/")
				path, err := engine.Store.ContextPath(group)
				if err != nil {
					return err
				}
				return do(engine.Store, group, path)
			}),
		})
	}
	sub("edit GROUP", "Open a group's context in your editor, from a skeleton if it has none",
		"Open a group's context in your editor, and check it. A skeleton goes above what the file holds, unless it has one.\nWith no terminal, the file's path is printed.", a.editGroup)
	sub("check GROUP", "Say by line what a run would warn of in a group's context",
		"Check a group's context as a run does. It exits 0 if nothing is amiss, 1 for warnings, and 2 for a file that cannot be read.", a.checkGroup)
	return cmd
}

func (a *app) editGroup(project *store.Store, group, path string) error {
	if err := project.StartContext(group); err != nil {
		return err
	}
	if !a.interactive() {
		_, err := fmt.Fprintln(a.stdout, path)
		return err
	}
	if err := a.edit(path); err != nil {
		return err
	}
	return a.checkGroup(project, group, path)
}

func (a *app) checkGroup(project *store.Store, group, path string) error {
	written, err := project.GroupContext(group)
	if err != nil {
		return err
	}
	if !written.FromSkeleton() {
		a.say("Group %s has no context with the four sections, and needs none. To start one: okstra group edit %[1]s", group)
		return nil
	}
	for i, together := range project.Order(group) {
		fmt.Fprintf(a.stdout, "%d. %s\n", i+1, strings.Join(together, ", "))
	}
	return a.printRemarks(project.Rel(path), written.Check(group))
}

// sayGroupNext names the task that the group goes on with, unless step waits for the operator or has named it.
func (a *app) sayGroupNext(project *store.Store, step next.Step) {
	if step.Kind != next.Done && step.Kind != next.Start {
		return
	}
	switch other := project.NextInGroup(step.Run.Task); {
	case other == "" || slices.Contains(strings.Fields(step.Why), other):
	case project.Exists(other):
		a.say("The group's next task: okstra run --task %s", other)
	default:
		a.say("The group's next task is %s, which has no brief yet.", other)
	}
}
