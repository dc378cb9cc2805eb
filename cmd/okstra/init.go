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
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/phases"
)

func newInitCommand(a *app) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Propose the commands that set up and check this project",
		Long: `Recognise a Go, npm, pnpm, yarn, Python, Cargo or make project, and propose worktree.setup
and qa for .okstra/config.yaml. It runs none of them, and leaves a key that is set as it is.

At a terminal it asks first. Without one it writes the proposal, which then awaits
okstra trust. With --yes it writes and trusts it.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.initProject(cmd.Context(), yes) },
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "save and trust the proposal without asking")
	return cmd
}

func (a *app) initProject(ctx context.Context, yes bool) error {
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
		a.say("Found no Go, npm, pnpm, yarn, Python, Cargo or make project with tests in %s.\nName its checks yourself, in .okstra/config.yaml:\n\n  qa:\n    test: YOUR COMMAND", root)
		return nil
	case proposal.Empty():
		a.say("Nothing to add: your config already sets what okstra would propose.")
		return a.remindOfTrust(root)
	}
	fmt.Fprintf(a.stdout, "Recognised: %s. Proposed for .okstra/config.yaml:\n\n  %s\n\n",
		strings.Join(proposal.Kinds, ", "), text.Clean(strings.Join(proposal.Lines(), "\n  ")))
	save := config.Accept
	if !yes && !term.IsTerminal(int(a.stdin.Fd())) {
		save = config.Save
	} else if !yes {
		if agreed, err := a.agrees(ctx, "Save these, and let okstra run them in its worktrees?"); err != nil || !agreed {
			a.say("Nothing was saved.")
			return err
		}
	}
	if err := save(root, proposal); err != nil {
		return err
	}
	a.say("Saved in .okstra/config.yaml, which is meant to be committed.")
	return a.remindOfTrust(root)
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
