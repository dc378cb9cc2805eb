package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/schemas"
)

// A listedContract is a row of `okstra contracts --json`.
type listedContract struct {
	TaskType string `json:"taskType"`
	run.Contract
}

func newContractsCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "contracts [task-type]", Short: "List the prompt templates that a task type needs, or that each does",
		Long: "List the prompt templates that a task type needs, each with its path, schema version and SHA-256.\nA run copies these when it starts, and resumes with its copies.",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeTypes,
		RunE: a.inProject(func(_ *cobra.Command, engine *phases.Engine, names []string) error {
			if len(names) == 0 {
				for _, t := range engine.Types {
					names = append(names, t.Name)
				}
			}
			listed := []listedContract{}
			for _, name := range names {
				contracts, err := engine.Contracts(name)
				if err != nil {
					return err
				}
				for _, c := range contracts {
					listed = append(listed, listedContract{name, c})
				}
			}
			if asJSON {
				return a.printJSON(listed)
			}
			return a.printTable(schemas.NewTable([]string{"Task type", "Path", "Schema", "SHA-256"}, listed, func(c listedContract) []string {
				return []string{c.TaskType, c.Path, strconv.Itoa(c.SchemaVersion), c.SHA256}
			}))
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
