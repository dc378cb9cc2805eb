package checks

import (
	"fmt"
	"strings"

	"okstra/phases/internal/gate"
	"okstra/prompts"
	"okstra/schemas"
)

// Attachment gives the checks to a worker, who may be unable to run anything.
func Attachment(checks gate.Checks) prompts.Attachment {
	var all strings.Builder
	for _, c := range checks {
		fmt.Fprintf(&all, "## %s\n%s\n\n", c, c.Output)
	}
	return prompts.Attachment{Title: "What okstra ran itself: " + checks.Tally(), Text: strings.TrimSpace(all.String())}
}

// Section lays the checks out, with the output of those that did not pass.
func Section(checks gate.Checks) schemas.Section {
	blocks := []schemas.Block{{Table: schemas.NewTable([]string{"Check", "Command", "Result", "Why"}, checks, func(c gate.Check) []string {
		if c.Advisory {
			c.Kind += " (advice)"
		}
		return []string{string(c.Kind), c.Command, string(c.Result), c.Reason}
	})}}
	for _, c := range checks {
		if c.Result != gate.Passed {
			blocks = append(blocks, schemas.Block{Caption: fmt.Sprintf("%s: %s", c.Kind, c.Command), Code: c.Output})
		}
	}
	if len(checks) == 0 {
		blocks = []schemas.Block{{Text: "Nothing: neither a plan nor the config's qa names a command, and okstra guesses none."}}
	}
	return schemas.Section{Title: "What okstra ran", Blocks: blocks}
}
