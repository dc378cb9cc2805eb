package supervisor

import (
	"testing"
	"time"

	"okstra/internal/run"
	"okstra/schemas"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func ended(failure schemas.Failure, changes ...func(*run.Dispatch)) run.Dispatch {
	d := run.Dispatch{Status: failure.Status(), Result: run.Result{Failure: failure}, Ended: noon}
	for _, change := range changes {
		change(&d)
	}
	return d
}

func running(d *run.Dispatch) { d.Status = schemas.DispatchRunning }
func repair(d *run.Dispatch)  { d.Repair = true }
func retried(d *run.Dispatch) { d.Retry = true }
func stopped(d *run.Dispatch) { d.Stop = true }
func wanted(d *run.Dispatch)  { d.TakeOver = true }
func byHand(d *run.Dispatch)  { d.Occasion = run.ByHand }
func asked(d *run.Dispatch)   { d.Name = "asked" }

func backedOff(wait time.Duration) func(*run.Dispatch) {
	return func(d *run.Dispatch) { d.RetryAt = noon.Add(wait) }
}

func resetsIn(wait time.Duration) func(*run.Dispatch) {
	return func(d *run.Dispatch) { d.ResetsAt = noon.Add(wait) }
}

func TestAKnownResetSetsTheNextTry(t *testing.T) {
	for reset, want := range map[time.Duration]time.Duration{5 * time.Hour: 5*time.Hour + firstBackOff, -time.Hour: firstBackOff} {
		if got := retryTime(run.State{}, []run.Dispatch{ended(schemas.FailureRateLimit, resetsIn(reset))}, noon); got.Sub(noon) != want {
			t.Errorf("with a reset in %s, the next try is in %s", reset, got.Sub(noon))
		}
	}
}

func TestNextMove(t *testing.T) {
	const limit, invalid = schemas.FailureRateLimit, schemas.FailureInvalid
	const stalled, paused = schemas.FailureStalled, schemas.FailurePaused
	type attempts = []run.Dispatch
	for name, tc := range map[string]struct {
		attempts attempts
		// picked is the answer to the question about the dispatch marked as asked.
		picked schemas.Choice
		want   move
	}{
		"not started":                        {want: moveStart},
		"running":                            {attempts: attempts{ended("", running)}, want: moveWait},
		"told to stop":                       {attempts: attempts{ended("", running, stopped)}, want: moveEnd},
		"told to start over":                 {attempts: attempts{ended("", running, retried)}, want: moveEnd},
		"a result is never paid for twice":   {attempts: attempts{ended("", retried)}, want: moveDone},
		"an invalid answer is repaired":      {attempts: attempts{ended(invalid)}, want: moveRepair},
		"but only once":                      {attempts: attempts{ended(invalid), ended(invalid, repair)}, want: moveDone},
		"and not after a stop":               {attempts: attempts{ended(invalid, stopped)}, want: moveDone},
		"a lost repair is a repair again":    {attempts: attempts{ended(invalid), ended(schemas.FailureLost, repair, retried)}, want: moveRepair},
		"a login failure is final":           {attempts: attempts{ended(schemas.FailureLogin)}, want: moveDone},
		"until the operator retries":         {attempts: attempts{ended(schemas.FailureLogin, retried)}, want: moveStart},
		"a timeout is final":                 {attempts: attempts{ended(schemas.FailureTimeout)}, want: moveDone},
		"a stall is tried again":             {attempts: attempts{ended(stalled)}, want: moveStart},
		"once":                               {attempts: attempts{ended(stalled), ended(paused), ended(stalled)}, want: moveDone},
		"and once more after a retry":        {attempts: attempts{ended(stalled), ended(stalled, retried), ended(stalled)}, want: moveStart},
		"a paused repair is a repair again":  {attempts: attempts{ended(invalid), ended(paused, repair)}, want: moveRepair},
		"it makes way for the operator":      {attempts: attempts{ended("", running, wanted)}, want: moveEnd},
		"who is then dispatched":             {attempts: attempts{ended(paused, wanted)}, want: moveHandOver},
		"unless it has just answered":        {attempts: attempts{ended("", wanted)}, want: moveDone},
		"it goes on however they leave":      {attempts: attempts{ended(schemas.FailureLost, byHand)}, want: moveStart},
		"but not if they stop it":            {attempts: attempts{ended(schemas.FailureStopped, byHand, stopped)}, want: moveDone},
		"a rate limit backs off":             {attempts: attempts{ended(limit)}, want: moveBackOff},
		"sleeps":                             {attempts: attempts{ended(limit, backedOff(time.Minute))}, want: moveSleep},
		"and tries again":                    {attempts: attempts{ended(limit, backedOff(time.Second))}, want: moveStart},
		"after two minutes it asks":          {attempts: attempts{ended(limit, backedOff(2*time.Minute)), ended(limit)}, want: moveAskLimit},
		"the CLI's own waiting counts":       {attempts: attempts{ended(limit, func(d *run.Dispatch) { d.Waited = 2 * time.Minute })}, want: moveAskLimit},
		"a reset that is near is waited for": {attempts: attempts{ended(limit, resetsIn(time.Minute))}, want: moveBackOff},
		"and a far one asked about at once":  {attempts: attempts{ended(limit, resetsIn(time.Hour))}, want: moveAskLimit},
		"go on without":                      {attempts: attempts{ended(limit, asked)}, picked: limitWithout, want: moveDone},
		"stop the run":                       {attempts: attempts{ended(limit, asked)}, picked: limitStop, want: moveCancel},
		"wait, and be left in peace":         {attempts: attempts{ended(limit, asked, backedOff(5*time.Minute)), ended(limit)}, picked: limitWait, want: moveBackOff},
		"for an hour":                        {attempts: attempts{ended(limit, asked, backedOff(time.Hour)), ended(limit)}, picked: limitWait, want: moveAskLimit},
	} {
		s := run.State{Clarifications: []schemas.Clarification{schemas.Clarification{Key: "limit/asked", Picked: []string{tc.picked.Label}}.Offering(Choices()...)}}
		if got := nextMove(s, tc.attempts, noon.Add(2*time.Second)); got != tc.want {
			t.Errorf("%s: move %d, want %d", name, got, tc.want)
		}
	}
}

func TestBackOffDoublesAndEndsWhenPatienceDoes(t *testing.T) {
	var attempts []run.Dispatch
	for _, want := range []time.Duration{2, 4, 8, 16, 32, 58} {
		attempts = append(attempts, ended(schemas.FailureRateLimit))
		got := backOff(run.State{}, attempts)
		if got != want*time.Second {
			t.Fatalf("back-off %d is %s, want %ds", len(attempts), got, want)
		}
		backedOff(got)(&attempts[len(attempts)-1])
	}
	if got := nextMove(run.State{}, append(attempts, ended(schemas.FailureRateLimit)), noon); got != moveAskLimit {
		t.Errorf("move %d, want the question", got)
	}
}
