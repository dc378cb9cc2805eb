package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"okstra/app/host"
	"okstra/internal/report"
	"okstra/internal/report/page"
	"okstra/phases/check"
)

func newCheckCommand(a *app) *cobra.Command {
	var request check.Request
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check [commit|branch|range|pull request]",
		Short: "Find out what a change's tests show, with no agent and no config",
		Long: `Run the project's tests on a change and on the code before it, and say what they show. With no argument, the
change is everything since the merge base with the default branch, uncommitted and untracked work included.
It needs no agent CLI and no config, asks nothing, and leaves your checkout as it is.

It exits 0 if the change passes, 1 if it fails or is held for your decision, and 2 if it could not be checked.`,
		Example: `  okstra check
  okstra check HEAD
  okstra check --base origin/main --json`,
		Args: oneChange,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("waive") && strings.TrimSpace(request.Waive) == "" {
				return errors.New("--waive needs your reason, as in --waive 'the feature is gone'")
			}
			// An agent has no terminal, and so cannot waive for the hook that checks it.
			request.What, request.KeepWaiver = optional(args), term.IsTerminal(int(a.stdin.Fd()))
			return a.check(cmd, request, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&request.Base, "base", "", "check everything since the merge base with `REF` (default: the default branch)")
	flags.BoolVar(&request.Staged, "staged", false, "check only what is staged")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	flags.BoolVar(&request.RunCode, "run-code", false, "run the code even with no sandbox, and give others' code what the config gives yours")
	flags.BoolVar(&request.Recheck, "recheck", false, "set up and run everything again, whatever is remembered")
	flags.StringVar(&request.Waive, "waive", "", "let a held change pass, for this `REASON`; at a terminal, later checks remember it")
	return cmd
}

func (a *app) check(cmd *cobra.Command, request check.Request, asJSON bool) error {
	result, screen := check.Result{}, a.screen()
	engine, err := host.EngineAt(".", versionLine())
	if err == nil {
		screen.Reader = report.Apart(consoleLanguage(engine.Store), false)
		ticker := newTicker(a, screen.Reader)
		result, err = check.Run(cmd.Context(), engine.Store, request, ticker)
		ticker.end()
	}
	if err != nil {
		result = result.Stopped(err)
		a.say("okstra: %s", screen.Reader.Words(err.Error()))
	}
	if a.interactive() {
		screen.Request = &request
	}
	var unwritten error
	if asJSON {
		unwritten = a.printJSON(result)
	} else if err == nil {
		_, unwritten = fmt.Fprintln(a.stdout, strings.Join(screen.Lines(result), "\n"))
	}
	switch {
	case cmd.Context().Err() != nil:
		return exited(exitInterrupted)
	case unwritten != nil:
		return unwritten
	case result.Verdict == check.Pass, result.Verdict == check.NoChange:
		return nil
	case result.Verdict == check.Blocked:
		return exited(exitUsage)
	default:
		return exited(exitBlocked)
	}
}

// screen is stdout, less a line for the prompt. A pipe gets two screenfuls.
func (a *app) screen() check.Screen {
	s := check.Screen{Width: a.width(), Height: 48}
	if _, height, err := term.GetSize(int(a.stdout.Fd())); err == nil && height > 0 {
		s.Height = height - 1
	}
	if a.drawable() && os.Getenv("NO_COLOR") == "" {
		s.Palette = page.Palette{page.Strong: "\x1b[1m", page.Dim: "\x1b[2m", page.Good: "\x1b[32m", page.Warn: "\x1b[33m", page.Bad: "\x1b[31m"}
	}
	return s
}
