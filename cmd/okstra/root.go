package main

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"okstra/app/host"
	"okstra/tui"
)

// version is set by the linker for a release.
var version string

func newRootCommand(a *app) *cobra.Command {
	var wantsVersion bool // cobra's own flag would link text/template; see package prompts
	root := &cobra.Command{
		Use:   "okstra",
		Short: "Give one task to several coding agents, and have them check each other",
		Long: `okstra proves changes by running them, and has coding agents check each other.
From free to dear:

  okstra check     what do the tests show of my change?    no agent
  okstra review    what is wrong with it?                  one round
  okstra ship      the same, and then its pull request     one round
  okstra fix "…"   have the change made for me             two rounds

With no command it opens the console: your tasks, what needs you, a new task.
Without any agent CLI or key, okstra demo shows a run.`,
		SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if wantsVersion {
				return nil
			}
			return refuseWorkers(cmd)
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if wantsVersion {
				_, err := fmt.Fprintln(a.stdout, versionLine())
				return err
			}
			if !a.interactive() {
				return cmd.Help()
			}
			engine, err := a.engine()
			if err != nil {
				return err
			}
			a.register(engine.Store)
			_, err = a.console(cmd.Context(), host.New(cmd.Context(), engine, nil), tui.Options{})
			return err
		},
	}
	cobra.EnableCommandSorting = false // each group has what is used most first
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.Flags().BoolVarP(&wantsVersion, "version", "v", false, "version for okstra")
	root.SetFlagErrorFunc(listValidFlags)
	addGroup(root, "Start work", newCheckCommand(a), newReviewCommand(a), newShipCommand(a), newFixCommand(a), newReviseCommand(a), newRunCommand(a), newBriefCommand(a), newGroupCommand(a))
	addGroup(root, "Decide and go on", newAnswerCommand(a), newApproveCommand(a), newNoteCommand(a), newTakeOverCommand(a),
		newResumeCommand(a), newFollowCommand(a), newQueueCommand(a), newRecheckCommand(a), newStageCommand(a), newContainerCommand(a))
	addGroup(root, "Read", newListCommand(a), newShowCommand(a), newWatchCommand(a), newLogsCommand(a), newAskCommand(a), newRecapCommand(a), newScheduleCommand(a),
		newManagerCommand(a), newTranslateCommand(a), newVerifyCommand(a), newStatsCommand(a), newContractsCommand(a), newWorktreesCommand(a))
	addGroup(root, "Tidy up", newArchiveCommand(a), newUnarchiveCommand(a), newRenameCommand(a), newDeleteCommand(a), newGCCommand(a), newReclaimCommand(a))
	addGroup(root, "From inside another agent", newSkillCommand(a), newTeamCommand(a))
	setUp := addGroup(root, "Set up", newDemoCommand(a), newDoctorCommand(a), newInitCommand(a), newTrustCommand(a), newVersionCommand(a))
	root.SetHelpCommandGroupID(setUp)
	root.SetCompletionCommandGroupID(setUp)
	root.AddCommand(newDetachedLeadCommand(a), newScriptedWorkerCommand(a), newScriptedForgeCommand(a))
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Args, completion.RunE = cobra.ArbitraryArgs, func(*cobra.Command, []string) error {
			return errors.New("name your shell: okstra completion bash|zsh|fish|powershell")
		}
	}
	return root
}

// addGroup adds commands that the help lists under one title, and returns the group's id.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) string {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
	return title
}

func listValidFlags(cmd *cobra.Command, err error) error {
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			names = append(names, "--"+f.Name)
		}
	})
	return fmt.Errorf("%w; `%s` takes: %s", err, cmd.CommandPath(), strings.Join(names, ", "))
}

func newVersionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print okstra's version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Fprintln(a.stdout, versionLine()) },
	}
}

func versionLine() string {
	name := version
	if info, ok := debug.ReadBuildInfo(); name == "" && ok {
		name = info.Main.Version
	}
	return fmt.Sprintf("okstra %s %s/%s", name, runtime.GOOS, runtime.GOARCH)
}
