package ledger

import (
	"fmt"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/schemas"
)

// A Trace follows one requirement from the plan to the verdict.
type Trace struct {
	Requirement string   `json:"requirement"`
	Statement   string   `json:"statement"`
	Step        string   `json:"step,omitempty"`
	Commits     []string `json:"commits,omitempty"`
	Test        string   `json:"test"`
	Verdict     string   `json:"verdict"`
}

// TrailSection lays the traces out.
func TrailSection(trail []Trace) schemas.Section {
	table := schemas.NewTable([]string{"Requirement", "Plan step", "Commit", "Test result", "Verdict"}, trail, func(t Trace) []string {
		return []string{say.F("%s %s", t.Requirement, t.Statement), t.Step, say.Join(t.Commits, " "), t.Test, t.Verdict}
	})
	return schemas.Section{Title: "Requirement trail", Blocks: []schemas.Block{{Table: table}}}
}

// Lines returns each item as a line of a list.
func Lines[T fmt.Stringer](items []T) []string {
	return list.Map(items, T.String)
}
