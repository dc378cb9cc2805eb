package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"okstra/app/host"
	"okstra/internal/brief"
	"okstra/internal/config"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/panes"
	"okstra/phases"
	"okstra/phases/lead"
	"okstra/tui"
)

type runOptions struct {
	request   run.Request
	settings  run.Settings
	briefFile string
	// briefFiles has every --brief, of which briefFile is the last.
	briefFiles []string
	label      string
	// batches says that the command takes several tasks at once.
	batches                     bool
	plain, detach, dryRun, json bool
}

func newRunCommand(a *app) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run [task-type] [brief text]",
		Short: "Take a task through one task type",
		Long:  "Take a task through one task type. With --task and no type, take the task's next step.\n\nTask types:\n" + typeList(host.TaskTypes()),
		Example: `  okstra run error-analysis "checkout returns 500 when the cart is empty"
  okstra run requirements-discovery --task shop/coupons --brief request.md
  okstra run --task shop/coupons
  okstra run --task shop/coupons --auto --budget 20`,
		ValidArgsFunction: completeTypes,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.readFlags(cmd)
			return a.run(cmd.Context(), o, args)
		},
	}
	a.addRunFlags(cmd, &o)
	addBatchFlags(cmd, &o)
	addTypeOptions(cmd)
	return cmd
}

// addRunFlags gives a command the flags of every task type.
func (a *app) addRunFlags(cmd *cobra.Command, o *runOptions) {
	r, flags := &o.request, cmd.Flags()
	flags.SortFlags = false // those of every task type come first
	flags.Var(briefFlag{o}, "brief", "read the brief from `FILE`, or from stdin with -")
	flags.StringArrayVar(&r.Attach, "attach", nil, "keep the screenshot `FILE` with the task, and show it to the workers; may be repeated")
	flags.StringVar(&r.Task, "task", "", "the task's `KEY`, as group/id; made from the brief if left out")
	flags.StringSliceVar(&r.Workers, "workers", nil, "the analysers, 1 to 16, as a `LIST` like claude:opus,codex@high")
	flags.StringVar(&r.Writer, "writer", "", "the report writer's `PROVIDER` (default: the first worker's)")
	flags.StringVar(&r.Critic, "critic", "", "add a critic from `PROVIDER`")
	flags.StringVar(&r.Executor, "executor", "", "the `PROVIDER` that writes the code (default: the first worker's)")
	addDirectionFlags(cmd, r)
	addSettingsFlags(cmd, &o.settings)
	flags.BoolVar(&r.Auto, "auto", false, autoUsage)
	flags.StringVar(&r.Language, "language", "", "the `LANGUAGE` of the report's prose, such as ko")
	flags.BoolVar(&o.plain, "plain", false, plainUsage)
	addDetachFlag(cmd, &o.detach)
	flags.BoolVar(&o.dryRun, "dry-run", false, "show the roster, the prompts' size and the number of dispatches, and start nothing")
	flags.BoolVar(&o.json, "json", false, "with --dry-run, print JSON")
	a.completeRunFlags(cmd)
}

const plainUsage = "print PROGRESS lines instead of opening the console, and ask nothing"

const autoUsage = "take each next step too, until one needs you: a blocking question, a pick, an approval, the push"

// addSettingsFlags gives a command the flags that a resumed run can take on too.
func addSettingsFlags(cmd *cobra.Command, s *run.Settings) {
	flags := cmd.Flags()
	flags.StringVar(&s.Backend, "backend", "", "the `BACKEND` for panes: auto, tmux-pane, cmux-pane or pty")
	flags.StringVar((*string)(&s.Teardown), "teardown", "", "the `CHOICE` for the last panes: ask, keep or clean")
	flags.DurationVar(&s.Timeout, "timeout", 0, "the `TIME` that one dispatch or command may take (default 30m)")
	flags.BoolVar(&s.RunChecks, "run-checks", false, "run workers' checks and experiments unasked, even with no sandbox")
	flags.DurationVar(&s.Patience, "patience", 0, "the `TIME` to wait out a rate limit before asking (default 2m)")
	flags.StringVar(&s.Budget, "budget", "", "ask before the next batch once this `AMOUNT` is spent: dollars (5) or tokens (500k)")
	completeFlag(cmd, "backend", fixed(panes.Auto, panes.Tmux, panes.Cmux, panes.Pty))
	completeFlag(cmd, "teardown", fixed(run.TeardownAsk, run.TeardownKeep, run.TeardownClean))
}

func typeList(types []lead.TaskType) string {
	var list strings.Builder
	for _, t := range types {
		fmt.Fprintf(&list, "  %-33s%s\n", t.Name, t.About)
	}
	return strings.TrimSuffix(list.String(), "\n")
}

// typeOption annotates a flag that a task type's profile declares.
const typeOption = "type-option"

// addOptionsOf gives the command of one task type that type's flags, but for those that it takes in another way.
func addOptionsOf(cmd *cobra.Command, taskType string, but ...string) {
	types := host.TaskTypes()
	for _, option := range types[slices.IndexFunc(types, func(t lead.TaskType) bool { return t.Name == taskType })].Options {
		if !slices.Contains(but, option.Name) {
			addOption(cmd, option, option.Usage)
		}
	}
}

// addTypeOptions gives the command each task type's own flags. Types may share one, each with its own words for it.
func addTypeOptions(cmd *cobra.Command) {
	var options []run.Option
	takers := map[[2]string][]string{}
	for _, t := range host.TaskTypes() {
		for _, option := range t.Options {
			wording := [2]string{option.Name, option.Usage}
			if takers[wording] == nil {
				options = append(options, option)
			}
			takers[wording] = append(takers[wording], t.Name)
		}
	}
	for _, option := range options {
		usage := strings.Join(takers[[2]string{option.Name, option.Usage}], ", ") + ": " + option.Usage
		if shared := cmd.Flags().Lookup(option.Name); shared != nil {
			shared.Usage += "\n" + strings.ReplaceAll(usage, "`", "")
		} else {
			addOption(cmd, option, usage)
		}
	}
}

func addOption(cmd *cobra.Command, option run.Option, usage string) {
	flags := cmd.Flags()
	switch {
	case option.Switch:
		flags.Bool(option.Name, false, usage)
	case len(option.Choices) > 0:
		flags.String(option.Name, "", usage+": "+strings.Join(option.Choices, ", "))
		completeFlag(cmd, option.Name, fixed(option.Choices...))
	default:
		flags.String(option.Name, "", usage)
	}
	flags.Lookup(option.Name).Annotations = map[string][]string{typeOption: nil}
}

// readFlags completes the request with the settings, and with the task type's options that were given.
func (o *runOptions) readFlags(cmd *cobra.Command) {
	o.request = o.settings.Over(o.request)
	o.request.Options = map[string]string{}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if _, ok := f.Annotations[typeOption]; ok && f.Value.String() != f.DefValue {
			o.request.Options[f.Name] = f.Value.String()
		}
	})
}

func (a *app) run(ctx context.Context, o runOptions, args []string) error {
	engine, err := a.engine()
	if err != nil {
		return err
	}
	if o.isBatch(args) {
		return a.runBatch(ctx, engine, o, args)
	}
	if err := a.readArguments(ctx, &o, args, engine); err != nil {
		return err
	}
	if o.dryRun {
		return a.dryRun(ctx, engine, o)
	}
	attended := a.interactive() || (o.briefFile == "-" && a.drawable())
	plain := o.plain || !attended
	h := host.New(ctx, engine, a.operator(engine.Store, plain))
	h.Settings = o.settings
	if o.detach {
		return a.detach(ctx, h, tui.Options{Start: &o.request})
	}
	return a.attend(ctx, h, tui.Options{Start: &o.request}, plain)
}

func (a *app) readArguments(ctx context.Context, o *runOptions, args []string, engine *phases.Engine) (err error) {
	switch {
	case len(args) == 0 && o.request.Task == "":
		return fmt.Errorf("name a task type and give a brief, or go on with a task by --task KEY. The task types:\n%s", typeList(engine.Types))
	case o.json && !o.dryRun:
		return errors.New("--json goes with --dry-run; for a run's result, use `okstra show --json` afterwards")
	case len(args) > 1 && o.briefFile != "":
		return errors.New("the brief is given twice, as text and with --brief; keep one")
	case len(args) > 0:
		o.request.Type, o.request.Brief = args[0], strings.Join(args[1:], " ")
		if _, err := engine.Type(args[0]); err != nil {
			return err
		}
	}
	if len(args) > 1 && strings.TrimSpace(o.request.Brief) == "" {
		return errors.New("the brief is empty; say what the task is, as text or with --brief FILE")
	}
	if o.briefFile != "" {
		o.request.Brief, err = interruptibly(ctx, func() (string, error) { return a.readBrief(o.briefFile) })
	} else {
		err = readIssue(ctx, engine.Store.Root(), &o.request)
	}
	return err
}

func (a *app) readBrief(path string) (string, error) {
	source, name := a.stdin, "the brief on stdin"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", fmt.Errorf("cannot read the brief: %w", err)
		}
		defer file.Close()
		source, name = file, path
	}
	read, err := brief.Read(source, name)
	return read.Text, err
}

func (a *app) dryRun(ctx context.Context, engine *phases.Engine, o runOptions) error {
	preview, err := engine.Preview(ctx, o.request)
	if err != nil {
		return err
	}
	if o.json {
		return a.printJSON(preview)
	}
	fmt.Fprintf(a.stdout, "%s on task %s\n", preview.Request.Type, preview.Request.Task)
	if preview.Resumes != nil {
		fmt.Fprintf(a.stdout, "Run #%d has not finished and would be resumed, as: %s\n", preview.Resumes.Seq, text.Line(preview.Request.CommandLine()))
	}
	for _, w := range preview.Roster {
		fmt.Fprintf(a.stdout, "  %-16s %-14s %s\n", w.ID, w.Role, config.Worker{Provider: w.Provider, Effort: w.Effort, Model: w.Model})
	}
	a.printEstimate(preview)
	count := fmt.Sprint(preview.Fewest)
	if preview.Most > preview.Fewest {
		count += fmt.Sprintf(" to %d", preview.Most)
	}
	fmt.Fprintf(a.stdout, "%s dispatches, repairs and retries aside. Nothing was started.\n", count)
	if preview.Request.Auto {
		fmt.Fprintln(a.stdout, "The task's next steps would follow by themselves, and are not counted here.")
	}
	for _, notice := range preview.Notices {
		a.say("note: %s", notice)
	}
	return nil
}

// printEstimate says how much a run would have its workers read, and what that alone would cost.
func (a *app) printEstimate(preview run.Preview) {
	if preview.Least == nil {
		return
	}
	const row = "  %-16s %12s %7s %8s %7s %7s %7s\n"
	fmt.Fprintf(a.stdout, "Tokens in each first prompt, about:\n"+row, "", "instructions", "brief", "earlier", "diff", "memory", "all")
	for _, e := range preview.Prompts {
		fmt.Fprintf(a.stdout, row, e.Worker, report.Tokens(e.Instructions), report.Tokens(e.Brief), report.Tokens(e.Earlier),
			report.Tokens(e.Diff), report.Tokens(e.Memory), report.Tokens(e.Tokens()))
	}
	cost := report.Cost(*preview.Least)
	if preview.Least.Cost == nil {
		cost += " (the config has no `prices` for them)"
	}
	fmt.Fprintf(a.stdout, "Least cost: %s. Votes, answers and the files that workers read come on top.\n", cost)
}
