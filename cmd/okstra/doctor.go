package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"okstra/app/doctor"
	"okstra/internal/report/page"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/schemas"
)

func newDoctorCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the agent CLIs, config, git, gh or glab, and the pane backend",
		Long: `Check all that a run needs, and say how to mend each fault. It exits 1 if there is one.
No model request is made, so a login that is present may still have expired.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checks := doctor.Examine(cmd.Context(), ".")
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			faults := slices.DeleteFunc(slices.Clone(checks), func(c doctor.Check) bool { return c.Status != doctor.Fault })
			var err error
			if asJSON {
				err = a.printJSON(checks)
			} else {
				err = a.printChecks(checks, faults)
			}
			if err == nil && len(faults) > 0 {
				err = run.Refuse(schemas.Blocked, "there is something to mend")
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) printChecks(checks, faults []doctor.Check) error {
	marks := map[doctor.Status]string{doctor.OK: page.Done, doctor.Absent: page.Absent, doctor.Fault: page.Failed}
	table := schemas.NewTable(nil, checks, func(c doctor.Check) []string {
		return []string{marks[c.Status] + " " + c.Subject, c.Check, c.Version + " " + c.Detail}
	})
	if err := a.printTable(table); err != nil || len(faults) == 0 {
		return err
	}
	// Remedies stand apart and unwrapped, so that their commands can be copied.
	remedies := []string{"\nTo mend:"}
	for _, c := range faults {
		remedies = append(remedies, fmt.Sprintf("  %s: %s.", text.Line(c.Subject), text.Line(c.Remedy)))
	}
	_, err := fmt.Fprintln(a.stdout, strings.Join(remedies, "\n"))
	return err
}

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
