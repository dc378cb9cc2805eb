package main

import (
	"testing"

	"okstra/internal/run"
	"okstra/schemas"
)

func TestAPauseForANoteOrATakeOverIsNoFailure(t *testing.T) {
	var s run.State
	s.Dispatches = make([]run.Dispatch, 2)
	s.Dispatches[0].Failure, s.Dispatches[1].Failure = schemas.FailurePaused, schemas.FailureStalled
	if got := failuresOf(s); len(got) != 1 || got[0].Kind != string(schemas.FailureStalled) {
		t.Errorf("the failures are %+v, and should be the stall alone", got)
	}
}
