package main

import (
	"strings"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/dispatch/provider"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/phases/lead"
)

const noFiles = cobra.ShellCompDirectiveNoFileComp

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete)) // it fails only for a flag that does not exist
}

func fixed[T ~string](choices ...T) cobra.CompletionFunc {
	words := list.Map(choices, func(choice T) string { return string(choice) })
	return cobra.FixedCompletions(words, noFiles)
}

func (a *app) completeRunFlags(cmd *cobra.Command) {
	for _, name := range []string{"workers", "writer", "critic", "executor"} {
		completeFlag(cmd, name, a.completeProviders)
	}
	completeFlag(cmd, "task", func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return a.completeTasks(cmd, nil, typed)
	})
}

func completeTypes(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 && cmd.Flags().Lookup("type") == nil {
		return nil, noFiles
	}
	words := list.Map(host.TaskTypes(), func(t lead.TaskType) string { return cobra.CompletionWithDesc(t.Name, t.About) })
	return words, noFiles
}

// completeProviders completes the last of a comma-separated list.
func (a *app) completeProviders(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	names := provider.Names()
	if engine, err := a.engine(); err == nil {
		cfg, _ := engine.Config()
		names = phases.KnownProviders(cfg)
	}
	before := typed[:strings.LastIndex(typed, ",")+1]
	for i, name := range names {
		names[i] = before + name
	}
	return names, noFiles
}

func (a *app) completeTasks(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	engine, err := a.engine()
	if err != nil || len(args) > 0 {
		return nil, noFiles
	}
	words := list.Map(engine.Store.Tasks(), func(task store.Task) string { return cobra.CompletionWithDesc(task.Key, text.Line(task.Title)) })
	return words, noFiles
}

func (a *app) completeQuestions(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return a.completeTasks(cmd, args, typed)
	}
	_, history, err := a.history(args[0])
	if err != nil {
		return nil, noFiles
	}
	var words []string
	for _, need := range history[len(history)-1].Needs() {
		if need.Kind == run.NeedAnswer {
			words = append(words, cobra.CompletionWithDesc(need.Question, text.Line(need.Title)))
		}
	}
	return words, noFiles
}
