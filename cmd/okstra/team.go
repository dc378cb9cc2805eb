package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"okstra/app/host"
	"okstra/app/team"
	"okstra/internal/run"
	"okstra/internal/sys/proc"
	"okstra/phases"
)

func newTeamCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "team", Short: "Drive runs from inside Claude Code or Codex", Args: cobra.NoArgs,
		Long: "Drive runs from inside an agent session, the host. `okstra skill` prints the instructions for it.",
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newTeamDispatchCommand(a), newTeamAwaitCommand(a), newTeamReclaimCommand(a), newTeamStatusCommand(a))
	return cmd
}

func newTeamDispatchCommand(a *app) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use: "dispatch [task-type] [brief text]", Short: "Start a run with a detached lead, and return",
		Long: `Start a run with a detached lead, and return. With --task and no type, take the task's next step.
It takes the flags of okstra run, but for those that approve, accept a risk or publish: they are the operator's.

Task types:
` + typeList(host.TaskTypes()),
		Example:           `  okstra team dispatch error-analysis "checkout returns 500 when the cart is empty"`,
		ValidArgsFunction: completeTypes,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.readFlags(cmd)
			return a.teamDispatch(cmd.Context(), o, args)
		},
	}
	a.addRunFlags(cmd, &o)
	addTypeOptions(cmd)
	// The operator's flags are still parsed, so that their refusal can say why.
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		_, ofAType := f.Annotations[typeOption]
		f.Hidden = (ofAType && !team.MayGive(f.Name)) || f.Name == team.RunChecksFlag || f.Name == "plain" || f.Name == "detach" || f.Name == "json"
	})
	return cmd
}

func (a *app) teamDispatch(ctx context.Context, o runOptions, args []string) error {
	if o.json {
		return errors.New("a host reads fixed text, never JSON; leave --json out")
	}
	engine, err := a.engine()
	if err != nil {
		return err
	}
	if err := team.CheckFiles(ctx, engine.Store.Root(), o.briefFile, o.request.Attach); err != nil {
		return err
	}
	if err := a.readArguments(ctx, &o, args, engine); err != nil {
		return err
	}
	ctx = proc.WithLineage(ctx, proc.Ancestors())
	preview, err := team.Admit(ctx, engine, o.request)
	if err != nil {
		return err
	}
	if o.dryRun {
		return a.dryRun(ctx, engine, o)
	}
	o.request.ByHost = true
	h := host.New(ctx, engine, nil)
	h.Settings = o.request.Settings()
	ref, err := h.Start(ctx, o.request)
	if err == nil {
		fmt.Fprint(a.stdout, team.Started(ref, preview.Notices))
	}
	return err
}

func newTeamAwaitCommand(a *app) *cobra.Command {
	var wait time.Duration
	cmd := &cobra.Command{
		Use: "await [task]", Short: "Wait for the next batch's end, a question, or the run's end",
		Long: `Wait for the next batch's end, a question, or the run's end. The first line says which: "state: working" with exit
code 0, "state: question" with 3, or "state: ended" with the code of plain mode. Ending this command leaves the run going.`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: func(cmd *cobra.Command, args []string) error { return a.teamAwait(cmd.Context(), optional(args), wait) },
	}
	cmd.Flags().DurationVar(&wait, "wait", 0, "return after this `TIME` at the latest, with the run as it stands")
	return cmd
}

func (a *app) teamAwait(ctx context.Context, task string, wait time.Duration) error {
	if wait < 0 {
		return errors.New("--wait takes a length of time above zero, as in 9m")
	}
	engine, history, err := a.history(task)
	if err != nil {
		return err
	}
	if wait > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, wait)
		defer cancel()
	}
	news, err := team.Await(ctx, engine.Store, history[0].Task)
	if err != nil {
		return host.Failure{Err: err}
	}
	fmt.Fprint(a.stdout, news.String())
	if news.Fault != nil {
		return news.Fault
	}
	return ended(news.Status())
}

func newTeamReclaimCommand(a *app) *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use: "reclaim [task]", Short: "Close the panes of a task's ended workers, and never the host's own",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTasks,
		RunE: a.onRuns(func(cmd *cobra.Command, engine *phases.Engine, history run.History) error {
			words, err := team.Reclaim(cmd.Context(), engine, history, dryRun)
			fmt.Fprint(a.stdout, words)
			return err
		}),
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "count the panes, and close none")
	return cmd
}

func newTeamStatusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "List the runs that still have a lead or workers", Args: cobra.NoArgs,
		RunE: a.inProject(func(cmd *cobra.Command, engine *phases.Engine, _ []string) error {
			words, err := team.Status(cmd.Context(), engine)
			fmt.Fprint(a.stdout, words)
			return err
		}),
	}
}

func newSkillCommand(a *app) *cobra.Command {
	var install bool
	cmd := &cobra.Command{
		Use: "skill", Short: "Print the instructions with which Claude Code or Codex drives okstra", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if !install {
				_, err := fmt.Fprint(a.stdout, team.Skill)
				return err
			}
			paths, err := team.Install()
			for _, path := range paths {
				a.say("Installed %s", path)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&install, "install", false, "put them in ~/.claude/skills and ~/.agents/skills, where those two look")
	return cmd
}
