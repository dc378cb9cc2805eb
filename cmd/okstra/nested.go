package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"okstra/app/demo"
	"okstra/dispatch"
)

// forWorkers are the commands that start no agent and decide nothing.
var forWorkers = []string{
	"list", "show", "recap", "verify", "stats", "contracts", "worktrees", "doctor", "version", "help", "completion",
	cobra.ShellCompRequestCmd, demo.WorkerCommand,
}

// refuseWorkers keeps a worker from starting workers of its own, and from deciding for the operator.
func refuseWorkers(cmd *cobra.Command) error {
	words := strings.Fields(cmd.CommandPath())
	if len(words) > 1 && slices.Contains(forWorkers, words[1]) || !dispatch.InWorker() {
		return nil
	}
	return fmt.Errorf("you are a worker in a run of okstra, and a worker cannot use `%s`; do your task yourself", cmd.CommandPath())
}
