// Package stats sums up how each provider and model has done, to help choose a roster.
package stats

import (
	"cmp"
	"slices"

	"okstra/internal/run"
	"okstra/schemas"
)

// A Row is the record of one provider and model.
type Row struct {
	Provider string `json:"provider"`
	// Model is the one that the CLI reported, else the one asked for, else empty.
	Model      string `json:"model"`
	Runs       int    `json:"runs"`
	Dispatches int    `json:"dispatches"`
	// Raised counts its findings, of which Upheld and Refuted went each way and the rest stayed undecided.
	Raised  int `json:"raised"`
	Upheld  int `json:"upheld"`
	Refuted int `json:"refuted"`
	// Invented counts its citations that were not found, in findings and in votes.
	Invented int `json:"inventedCitations"`
	// Failures counts its failed dispatches, but not those that the operator or a crash of okstra cut short.
	Failures int           `json:"failures"`
	Seconds  float64       `json:"seconds"`
	Usage    schemas.Usage `json:"usage"`
}

type key struct{ provider, model string }

// Of returns a row for each provider and model that was dispatched in the given runs, in order of name.
func Of(states []run.State) []Row {
	rows := map[key]*Row{}
	for _, s := range states {
		byWorker := enrol(rows, s)
		countDispatches(byWorker, s)
		countFindings(byWorker, s)
	}
	sorted := make([]Row, 0, len(rows))
	for _, row := range rows {
		sorted = append(sorted, *row)
	}
	slices.SortFunc(sorted, func(a, b Row) int { return cmp.Or(cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.Model, b.Model)) })
	return sorted
}

// enrol returns the row of each worker that had a dispatch in s, and counts the run once for each row.
func enrol(rows map[key]*Row, s run.State) map[string]*Row {
	reported := map[string]string{}
	for _, d := range s.Dispatches {
		reported[d.Worker] = cmp.Or(d.Model, reported[d.Worker])
	}
	byWorker, counted := map[string]*Row{}, map[key]bool{}
	for _, w := range s.Workers {
		model, dispatched := reported[w.ID]
		if !dispatched || w.Role == run.RoleLead {
			continue
		}
		k := key{w.Provider, cmp.Or(model, w.Model)}
		if rows[k] == nil {
			rows[k] = &Row{Provider: k.provider, Model: k.model}
		}
		if !counted[k] {
			counted[k] = true
			rows[k].Runs++
		}
		byWorker[w.ID] = rows[k]
	}
	return byWorker
}

func countDispatches(byWorker map[string]*Row, s run.State) {
	for _, d := range s.Dispatches {
		row := byWorker[d.Worker]
		if row == nil {
			continue
		}
		row.Dispatches++
		row.Usage = row.Usage.Add(d.Usage)
		if d.Failure != "" && d.Failure != schemas.FailureStopped && d.Failure != schemas.FailureLost && d.Failure != schemas.FailurePaused {
			row.Failures++
		}
		// An interrupted dispatch ends when its run is resumed, which may be days later.
		if !d.Running() && d.Failure != schemas.FailureLost {
			row.Seconds += d.Ended.Sub(d.Started).Seconds()
		}
	}
}

func countFindings(byWorker map[string]*Row, s run.State) {
	for _, raised := range s.Raised {
		outcome, _ := s.Finding(raised.ID)
		for _, author := range raised.Authors {
			if row := byWorker[author]; row != nil {
				row.countFinding(raised, outcome)
			}
		}
	}
	for _, vote := range s.Votes {
		if row := byWorker[vote.Worker]; row != nil {
			row.countInvented(slices.Concat(vote.CounterEvidence, vote.Evidence))
		}
	}
}

func (r *Row) countFinding(raised, outcome schemas.Finding) {
	r.Raised++
	r.countInvented(raised.Evidence)
	if outcome.Upheld() {
		r.Upheld++
	} else if outcome.Rejected() || outcome.Uncited() { // one that is left to the operator still cites nothing real
		r.Refuted++
	}
}

func (r *Row) countInvented(citations []schemas.Evidence) {
	for _, e := range citations {
		if e.Invented() {
			r.Invented++
		}
	}
}
