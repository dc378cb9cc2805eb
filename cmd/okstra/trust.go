package main

import (
	"strings"

	"github.com/spf13/cobra"

	"okstra/internal/config"
)

func newTrustCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Allow the commands in this project's config to run",
		Long: `Allow the commands in .okstra/config.yaml to run, and print them. The file may have come
with a clone, so okstra runs nothing from it until then, and asks again when a command changes.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			engine, err := a.engine()
			if err != nil {
				return err
			}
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
		},
	}
}
