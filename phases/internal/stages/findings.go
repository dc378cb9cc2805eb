package stages

import (
	"fmt"
	"strings"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/schemas"
)

// A Blocker is a finding that holds against the code, without its authors, so that a later worker may read it.
type Blocker struct {
	ID       string             `json:"id"`
	Title    string             `json:"title"`
	Detail   string             `json:"detail,omitempty"`
	Evidence []schemas.Citation `json:"evidence,omitempty"`
}

func (b Blocker) String() string { return b.ID + " " + b.Title }

// Weigh sorts the findings that would block into those that hold, and those that nobody has decided.
// Only a minor finding merely advises.
func Weigh(s run.State) (holding []Blocker, undecided []schemas.Finding) {
	for _, f := range s.Findings {
		switch holds, settled := phases.Holds(s, f); {
		case f.Severity == schemas.Minor:
		case !settled:
			undecided = append(undecided, f)
		case holds:
			blocker := Blocker{ID: f.ID, Title: f.Title, Detail: f.Detail}
			for _, e := range f.Evidence {
				if e.Holds() {
					blocker.Evidence = append(blocker.Evidence, e.Citation)
				}
			}
			holding = append(holding, blocker)
		}
	}
	return holding, undecided
}

// Lines returns each item as a line of a list.
func Lines[T fmt.Stringer](items []T) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = item.String()
	}
	return lines
}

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
		return []string{t.Requirement + " " + t.Statement, t.Step, strings.Join(t.Commits, " "), t.Test, t.Verdict}
	})
	return schemas.Section{Title: "Requirement trail", Blocks: []schemas.Block{{Table: table}}}
}
