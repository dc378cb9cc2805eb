package main

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"okstra/internal/config"
	"okstra/internal/report"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases"
	"okstra/phases/check"
)

func newInitCommand(a *app) *cobra.Command {
	var yes, noTry bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Propose the commands that set up and check this project",
		Long: `Recognise how the project is set up and tested, and propose worktree.setup and qa for
.okstra/config.yaml. It tries them first, confined and in a copy of your files, and leaves out
a suite that finds no tests. A key that is set stays as it is.

At a terminal it asks first. Without one it writes the proposal, which then awaits
okstra trust. With --yes it writes and trusts it.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.initProject(cmd.Context(), yes, !noTry) },
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "save and trust the proposal without asking")
	cmd.Flags().BoolVar(&noTry, "no-try", false, "run none of the commands")
	return cmd
}

func (a *app) initProject(ctx context.Context, yes, try bool) error {
	engine, err := a.engine()
	if err != nil {
		return err
	}
	root := engine.Store.Root()
	recognised := toolchain.Recognise(ctx, root)
	proposal, err := recognised.Unset(root)
	switch {
	case err != nil:
		return err
	case recognised.Empty():
		a.say("Found no tests that okstra knows how to run in %s.\n%s", root, nameThemYourself)
		return nil
	case proposal.Empty():
		a.say("Nothing to add: your config already sets what okstra would propose.")
		return a.remindOfTrust(root)
	}
	fmt.Fprintf(a.stdout, "Recognised: %s.\n", strings.Join(proposal.Kinds, ", "))
	for _, lack := range proposal.Lacking {
		fmt.Fprintf(a.stdout, "Left out: %s, since %s is not on the PATH.\n", text.Clean(lack.Kind), lack.Program)
	}
	if try {
		if proposal, err = a.try(ctx, engine.Store, proposal); err != nil || proposal.Empty() {
			return err
		}
	}
	fmt.Fprintf(a.stdout, "Proposed for .okstra/config.yaml:\n\n  %s\n\n", text.Clean(strings.Join(proposal.Lines(), "\n  ")))
	save := config.Accept
	if !yes && !term.IsTerminal(int(a.stdin.Fd())) {
		save = config.Save
	} else if !yes {
		if agreed, err := a.agrees(ctx, "Save these, and let okstra run them in its worktrees?"); err != nil || !agreed {
			a.say("Nothing was saved.")
			if err != nil {
				return err
			}
			return config.Decline(root, proposal)
		}
	}
	if err := save(root, proposal); err != nil {
		return err
	}
	a.say("Saved in .okstra/config.yaml, which is meant to be committed.")
	return a.remindOfTrust(root)
}

const nameThemYourself = "Name its checks yourself, in .okstra/config.yaml:\n\n  qa:\n    test: YOUR COMMAND"

// try says what each of the proposed checks shows, and returns the proposal less those that are of no use.
func (a *app) try(ctx context.Context, project *store.Store, p config.Proposal) (config.Proposal, error) {
	fmt.Fprintln(a.stdout, "Trying its commands, confined, in a copy of your files. --no-try skips this.")
	ticker := newTicker(a, report.Apart(consoleLanguage(project), false))
	trials, err := check.Try(ctx, project, p, ticker)
	if ticker.end(); ctx.Err() != nil {
		return p, context.Cause(ctx)
	}
	hadSuite := slices.ContainsFunc(p.QA, toolchain.IsSuite)
	for _, t := range trials {
		words := showingOf(t)
		if !t.Fit() {
			words += " It is left out."
			p.QA = slices.DeleteFunc(slices.Clone(p.QA), func(c config.Check) bool { return c == t.Check })
		}
		fmt.Fprintf(a.stdout, "  qa.%s: %s\n", t.Name, text.Clean(words))
		if t.Showing == check.Fails {
			fmt.Fprintln(a.stdout, endOf(t.Why))
		}
	}
	if err != nil {
		reason, output, _ := strings.Cut(err.Error(), "\n")
		fmt.Fprintf(a.stdout, "  They could not be tried: %s\n%s\n", text.Clean(reason), endOf(output))
	}
	if hadSuite && !slices.ContainsFunc(p.QA, toolchain.IsSuite) {
		// With qa set, no suite would be proposed once there is one.
		p.QA = nil
		a.say("That leaves no suite. Run `okstra init` again once there are tests. If there are some:\n%s", nameThemYourself)
	}
	return p, nil
}

func showingOf(t check.Trial) string {
	found := "found " + text.Count(t.Counts.Passed+t.Counts.Failed+t.Counts.Skipped, "test")
	switch counted := t.Counts != (testoutput.Counts{}); {
	case t.Showing == check.FindsNoTests:
		return "found no tests."
	case t.Showing == check.Lacks:
		return "could not start. " + t.Why
	case t.Showing == check.DidNotEnd:
		return "did not end: " + t.Why
	case t.Counts.Failed > 0:
		return fmt.Sprintf("%s, of which %d failed.", found, t.Counts.Failed)
	case t.Showing == check.Fails && counted:
		return found + ", and failed."
	case t.Showing == check.Fails:
		return "failed."
	case counted:
		return found + ", and passed."
	case toolchain.IsSuite(t.Check):
		return "passed, but okstra cannot count its tests."
	}
	return "passed."
}

// endOf returns the last lines of an output that are not blank, indented.
func endOf(output string) string {
	const most, indent = 6, "      "
	lines := slices.DeleteFunc(strings.Split(text.Clean(text.Tail(toolchain.WithoutStockAdvice(output), 600)), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	return indent + strings.Join(lines[max(len(lines)-most, 0):], "\n"+indent)
}

func (a *app) remindOfTrust(root string) error {
	cfg, err := config.Load(root)
	if err == nil && cfg.Untrusted != nil {
		a.say("None of its commands runs until you have read them and run `okstra trust`.")
	}
	return err
}

// agrees asks until it is told yes or no. The end of the input is no.
func (a *app) agrees(ctx context.Context, question string) (bool, error) {
	for input := bufio.NewReader(a.stdin); ; {
		fmt.Fprint(a.stderr, question+" [y/n] ")
		typed, err := interruptibly(ctx, func() (string, error) { return input.ReadString('\n') })
		if err != nil {
			fmt.Fprintln(a.stderr)
			return false, ctx.Err()
		}
		if typed = strings.ToLower(strings.TrimSpace(typed)); slices.Contains([]string{"y", "yes", "n", "no"}, typed) {
			return typed[0] == 'y', nil
		}
	}
}

func newTrustCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Allow the commands in this project's config to run",
		Long: `Allow the commands in .okstra/config.yaml to run, and print them. The file may have come
with a clone, so okstra runs nothing from it until then, and asks again when a command changes.`,
		Args: cobra.NoArgs,
		RunE: a.inProject(func(_ *cobra.Command, engine *phases.Engine, _ []string) error {
			cfg, err := engine.Config()
			if err != nil {
				return err
			}
			if unused := config.Unused(engine.Store.Root(), engine.Folder); unused != "" {
				a.say("%s", unused)
			}
			if cfg.Untrusted == nil {
				a.say("Nothing in this project's config awaits your trust.")
				return nil
			}
			if err := config.Trust(engine.Store.Root(), cfg.Untrusted.Digest); err != nil {
				return err
			}
			a.say("Trusted, in %s:\n  %s", cfg.Untrusted.Path, strings.Join(cfg.Untrusted.Commands, "\n  "))
			return nil
		}),
	}
}
