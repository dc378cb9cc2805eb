package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"okstra/app/host"
	"okstra/internal/brief"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/store"
	"okstra/internal/sys/desktop"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/schemas"
)

func newBriefCommand(a *app) *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use: "brief [task-type]", Short: "Write a brief from a task type's template",
		Long: `Open a task type's template in your editor, save it as brief.md, and check it. With no type it is that of
` + brief.Types()[0] + `. A file that exists is never replaced. With no terminal and no --file, the template is printed.`,
		Example: `  okstra brief error-analysis
  okstra brief fix --file bug.md
  okstra brief > request.md`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: fixed(brief.Types()...),
		RunE: func(cmd *cobra.Command, args []string) error {
			taskType := append(args, brief.Types()[0])[0]
			template, known := brief.Template(taskType)
			switch {
			case !known:
				return noTemplate(taskType)
			case !a.interactive() && !cmd.Flags().Changed("file"):
				_, err := fmt.Fprint(a.stdout, template)
				return err
			}
			return a.writeBrief(cmd.Context(), file, taskType, template)
		},
	}
	cmd.Flags().StringVar(&file, "file", "brief.md", "save the brief as `FILE`")
	cmd.AddCommand(&cobra.Command{
		Use: "check FILE", Short: "Say by line what a run would warn of in a brief, and what it would ask",
		Long: `Read a brief as a run does, from stdin with -. It exits 0 if nothing is amiss, 1 for warnings, with which
a run still starts, and 2 for a brief that a run would refuse.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.checkBrief(cmd.Context(), args[0]) },
	})
	return cmd
}

func noTemplate(taskType string) error {
	var hint string
	if closest := text.Closest(taskType, brief.Types()); closest != "" {
		hint = fmt.Sprintf(" (did you mean %s?)", closest)
	}
	return fmt.Errorf("no task starts with the type %.60q%s, so it has no template; choose from: %s", taskType, hint, strings.Join(brief.Types(), ", "))
}

func (a *app) writeBrief(ctx context.Context, path, taskType, template string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is left as it is; name another with --file, or check it: okstra brief check %s", path, text.ShellQuote(path))
	}
	if err == nil {
		_, err = file.WriteString(template)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot save the brief: %w", err)
	}
	start := fmt.Sprintf("okstra run %s --brief %s", taskType, text.ShellQuote(path))
	if !a.interactive() {
		a.say("The template is in %s. Once it is filled in: %s", path, start)
		return nil
	}
	if err := a.edit(path); err != nil {
		return err
	}
	err = a.checkBrief(ctx, path)
	if exitCode(err) != exitUsage {
		a.say("To start: %s", start)
	}
	return err
}

// edit returns when the operator has left their editor.
func (a *app) edit(path string) error {
	editor := desktop.Editor(path, 0)
	editor.Stdin, editor.Stdout, editor.Stderr = a.stdin, a.stdout, a.stderr
	if err := editor.Run(); err != nil {
		return fmt.Errorf("editor %q: %s; check $VISUAL and $EDITOR. What it saved is in %s", desktop.EditorName(), err.Error(), path)
	}
	return nil
}

func (a *app) checkBrief(ctx context.Context, path string) error {
	source, err := interruptibly(ctx, func() (string, error) { return a.readBrief(path) })
	if err != nil {
		return err
	}
	b, err := brief.Parse(source)
	if err != nil {
		return err
	}
	var glossary string
	if engine, err := host.EngineAt(".", versionLine()); err == nil { // outside a project there is none
		glossary = engine.Store.Glossary()
	}
	fmt.Fprintf(a.stdout, "Title: %s\n", b.Title)
	for _, state := range b.EndStates() {
		fmt.Fprintf(a.stdout, "%s: %s\n", state.ID, state.Statement)
	}
	for _, guess := range b.Guesses() {
		fmt.Fprintf(a.stdout, "%s:%d: guess: %s\n", path, guess.Line, text.Line(guess.Words))
	}
	for _, q := range b.Questions(glossary) {
		kind := "question"
		if q.Blocks {
			kind = "blocking question"
		}
		fmt.Fprintf(a.stdout, "%s:%d: %s: %s\n", path, q.Line, kind, text.Line(q.String()))
	}
	return a.printRemarks(path, b.Check())
}

// printRemarks lists remarks as a compiler would, and ends the command with exit code 1 if there are any.
func (a *app) printRemarks(path string, remarks []brief.Remark) error {
	for _, remark := range remarks {
		fmt.Fprintf(a.stdout, "%s:%d: warning: %s\n", path, max(remark.Line, 1), text.Line(remark.Text))
	}
	if len(remarks) == 0 {
		a.say("No warnings.")
		return nil
	}
	a.say("%s. A run still starts, and repeats them.", text.Count(len(remarks), "warning"))
	return ended(schemas.Blocked)
}

// addDirectionFlags gives a command the flags that tell workers more than the brief does.
func addDirectionFlags(cmd *cobra.Command, r *run.Request) {
	cmd.Flags().StringVar(&r.Directive, "directive", "", "tell every worker of this run `TEXT`, beside the brief")
	cmd.Flags().StringSliceVar(&r.Related, "related", nil, "give the workers what these `TASKS` concluded, from now on; none ends that")
}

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
