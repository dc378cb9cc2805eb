package stats

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/run"
	"okstra/schemas"
)

func TestOf(t *testing.T) {
	invented := []schemas.Evidence{{Check: schemas.CheckNotFound}}
	by := func(id, author string) schemas.Finding { return schemas.Finding{ID: id, Authors: []string{author}} }
	var s run.State
	for i, event := range []run.Event{
		run.Started{Setup: run.Setup{Workers: []run.Worker{
			{ID: "b", Provider: "b", Model: "small"}, {ID: "a", Provider: "a"}, {ID: "a-2", Provider: "a"}, {ID: "idle", Provider: "c"},
		}}},
		run.DispatchStarted{Name: "1", Worker: "a"},
		run.DispatchEnded{Dispatch: "1", Result: run.Result{Failure: schemas.FailureLost}},
		run.DispatchStarted{Name: "2", Worker: "a"},
		run.DispatchEnded{Dispatch: "2", Result: run.Result{Model: "big", Usage: schemas.Usage{Input: 5, Cost: new(0.5)}}},
		run.DispatchStarted{Name: "3", Worker: "a-2"},
		run.DispatchEnded{Dispatch: "3", Result: run.Result{Model: "big", Failure: schemas.FailureTimeout}},
		run.DispatchStarted{Name: "4", Worker: "b"},
		run.DispatchStarted{Name: "5", Worker: run.LeadID},
		run.FindingsRaised{Findings: []schemas.Finding{
			by("F-001", "a"), by("F-002", "b"), by("F-003", "a-2"), {ID: "F-004", Authors: []string{"b"}, Evidence: invented},
		}},
		run.VotesCast{Votes: []schemas.Vote{{Finding: "F-003", Worker: "b", CounterEvidence: invented}}},
		run.Tallied{Findings: []schemas.Finding{
			{ID: "F-001", Merged: []string{"F-002"}, Class: schemas.FullConsensus},
			{ID: "F-003", Class: schemas.Contested},
			{ID: "F-004", Class: schemas.FullConsensus, Evidence: invented},
		}},
	} {
		s = s.Apply(run.Record{At: time.Unix(int64(i), 0), Event: event})
	}
	want := []Row{
		{Provider: "a", Model: "big", Runs: 2, Dispatches: 6, Raised: 4, Upheld: 2, Failures: 2, Seconds: 4, Usage: schemas.Usage{Input: 10, Cost: new(1.0)}},
		{Provider: "b", Model: "small", Runs: 2, Dispatches: 2, Raised: 4, Upheld: 2, Refuted: 2, Invented: 4},
	}
	if diff := cmp.Diff(want, Of([]run.State{s, s})); diff != "" {
		t.Error(diff)
	}
	if Of(nil) == nil {
		t.Error("no rows would print as null")
	}
}
