package run

import (
	"slices"
	"testing"

	"okstra/schemas"
)

func TestARetryAddsNoCheckpoint(t *testing.T) {
	var s State
	for _, event := range []Event{
		Started{Setup: Setup{Workers: []Worker{{ID: "a", Model: "big"}, {ID: "b"}}}},
		BatchOpened{Batch{Key: "1", Step: schemas.StepAnalyse, Workers: []string{"a", "b"}}},
		DispatchStarted{Name: "a1", Batch: "1", Worker: "a"},
		DispatchStarted{Name: "b1", Batch: "1", Worker: "b"},
		DispatchStarted{Name: "a2", Batch: "1", Worker: "a"},
		DispatchEnded{Dispatch: "a2"},
		Collected{Dispatch: "a2"},
		Reclaimed{Count: 1},
		QuestionRaised{schemas.Clarification{ID: "C-001", Question: schemas.Question{Statement: "one\n\x1b[1mline?"}}},
		TeardownChosen{Choice: TeardownKeep},
	} {
		s = s.Apply(Record{Event: event})
	}
	want := []string{
		"phase-1-intake reading task bundle", "phase-4-dispatch worker=a model=big", "phase-4-dispatch worker=b model=default",
		"phase-5-poll pending=2 done=0", "phase-5-collect worker=a status=completed", "phase-5-poll pending=1 done=1",
		"user-confirm C-001 one line?",
	}
	if !slices.EqualFunc(s.Feed, want, func(c Checkpoint, text string) bool { return c.Text == text }) {
		t.Errorf("got %v", s.Feed)
	}
}
