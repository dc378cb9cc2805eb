// Package blockers says which of a run's findings stand against the code.
package blockers

import (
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
				if !e.Invented() {
					blocker.Evidence = append(blocker.Evidence, e.Citation)
				}
			}
			holding = append(holding, blocker)
		}
	}
	return holding, undecided
}
