package schemas

import (
	"cmp"
	"slices"
	"strings"
)

// A Choice is an option of one of okstra's own questions. Code goes by its id; its label is for people, and may be reworded.
type Choice struct{ ID, Label string }

// Offering returns c with choices as its options.
func (c Clarification) Offering(choices ...Choice) Clarification {
	c.Options, c.OptionIDs = make([]string, len(choices)), make([]string, len(choices))
	for i, choice := range choices {
		c.Options[i], c.OptionIDs[i] = choice.Label, choice.ID
	}
	return c
}

// PickedIDs returns the ids of the options that the operator picked.
func (c Clarification) PickedIDs() []string {
	var ids []string
	for _, label := range c.Picked {
		if i := slices.Index(c.Options, label); i >= 0 && i < len(c.OptionIDs) {
			ids = append(ids, c.OptionIDs[i])
		} else {
			ids = append(ids, format1OptionID(label))
		}
	}
	return ids
}

// Took reports whether the operator picked choice, however it was worded when they did.
func (c Clarification) Took(choice Choice) bool { return slices.Contains(c.PickedIDs(), choice.ID) }

// format1OptionID gives ids to the labels that format 1 stored without any.
// They are history, and stay as they are when a question is reworded.
func format1OptionID(label string) string {
	ids := map[string]string{
		"It holds":                           "holds",
		"It does not hold":                   "does-not-hold",
		"Run one more batch, then ask again": "one-more",
		"Finish the run, whatever it costs":  "finish",
		"Stop the run":                       "stop",
		"Wait and keep trying":               "wait",
		"Go on without this worker":          "without",
		"Yes, make a task of each part":      "split",
		"No, keep it as one task":            "whole",
		"the whole project":                  "whole-project",
	}
	first, _, _ := strings.Cut(label, " ") // the others began with their id, as "push: push the branch" did
	return cmp.Or(ids[label], strings.TrimRight(first, ":"))
}
