package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"okstra/app/doctor"
	"okstra/internal/report/page"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
)

func newDoctorCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the agent CLIs, config, git, gh and the pane backend",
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
