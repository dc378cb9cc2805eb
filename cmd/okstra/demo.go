package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"okstra/app/demo"
	"okstra/app/host"
	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/tui"
)

type demoOptions struct {
	dir              string
	plain, fast, yes bool
}

func newDemoCommand(a *app) *cobra.Command {
	var o demoOptions
	cmd := &cobra.Command{
		Use:   "demo [task-type|follow|all]",
		Short: "See a run on a sample project, with scripted workers",
		Long: `See a run on a sample project with a real bug. It needs no agent CLI and no key: the workers'
answers are scripted, and all else is real. It opens on fix; "all" goes from a diagnosis, through a plan
and its stages, to pushed branches, and ends with "ship" and "follow", whose GitHub is scripted too.
With the --dir of an earlier demo, it goes on where that one stopped.`,
		Args: cobra.MaximumNArgs(1), ValidArgs: demo.Goals(),
		RunE: func(cmd *cobra.Command, args []string) error { return a.demo(cmd.Context(), o, optional(args)) },
	}
	cmd.Flags().StringVar(&o.dir, "dir", "", "make the sample in `DIR`/project (default: a new temporary folder)")
	cmd.Flags().BoolVar(&o.plain, "plain", false, "print PROGRESS lines instead of opening the console")
	cmd.Flags().BoolVar(&o.fast, "fast", false, "have the workers answer at once")
	cmd.Flags().BoolVar(&o.yes, "yes", false, "have a scripted operator take each recommendation, and approve")
	return cmd
}

func (a *app) demo(ctx context.Context, o demoOptions, goal string) error {
	opening, err := demo.Opening(goal)
	if err != nil {
		return err
	}
	if o.dir == "" {
		if o.dir, err = os.MkdirTemp("", "okstra-demo-"); err != nil {
			return err
		}
	}
	project, err := demo.SetUp(ctx, o.dir, o.fast)
	if err == nil {
		err = demo.Prepare(ctx, project, goal)
	}
	if err == nil && goal == demo.Follow {
		err = demo.UseForge(project)
	}
	if err != nil {
		return err
	}
	engine, err := host.EngineAt(project, versionLine())
	if err != nil {
		return err
	}
	plain := o.plain || !a.interactive()
	if plain && !o.yes && opening.Type == fixType && goal != demo.Follow { // nobody will answer, and a demo should end
		opening.Options = map[string]string{"action": "skip"}
	}
	if plain && !o.yes && opening.Type == shipType {
		opening.Options["action"] = "skip"
	}
	if plain {
		a.say("%s", demo.Banner)
	}
	defer a.say("\nThe sample is in %s; okstra's other commands work there.", project)

	history, err := engine.Store.History(opening.Task)
	if err != nil {
		return err
	}
	opening = demo.First(goal, opening, history)
	h := host.New(ctx, engine, a.operator(engine.Store, plain))
	// A person at the console takes each step of "all" with a key, having read the report.
	h.Demo = &host.Demo{Goal: goal, Steps: goal != demo.All || plain || o.yes, Yes: o.yes}
	if followScript(h); plain {
		h.Looked = func(key, why string) { a.say("\n%s: %s", key, why) }
	}
	banner := consoleLanguage(engine.Store).T(demo.Banner)
	return a.attend(ctx, h, tui.Options{Start: &opening, Banner: banner}, plain)
}

// followScript makes h the host of its demo, in the command and in a detached lead alike.
func followScript(h *host.Host) {
	h.Engine.Config = func() (config.Config, error) { return demo.Config(h.Engine.Store.Root()) }
	h.Then = demo.Then(h.Engine.Store.Root(), h.Demo.Goal, h.Demo.Steps)
	if h.Demo.Yes && h.Operator != nil {
		h.Operator = scriptedOperator{h.Operator}
	}
}

// A scriptedOperator witnesses like the one that it wraps, and decides by the demo's script.
type scriptedOperator struct{ run.Operator }

func (scriptedOperator) Decide(s run.State, need run.Need) run.Command { return demo.Decide(s, need) }

func newScriptedForgeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: demo.ForgeCommand, Hidden: true, DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error { return demo.Forge(cmd.Context(), args, a.stdout) },
	}
}

func newScriptedWorkerCommand(a *app) *cobra.Command {
	var fast bool
	cmd := &cobra.Command{
		Use: demo.WorkerCommand, Hidden: true,
		RunE: func(*cobra.Command, []string) error { return demo.Work(a.stdin, a.stdout, fast) },
	}
	cmd.Flags().BoolVar(&fast, "fast", false, "answer at once")
	return cmd
}
