package screen

import (
	"testing"

	"okstra/internal/run"
	"okstra/schemas"
)

func TestAPhaseIsTickedOnlyIfAWorkerAnswered(t *testing.T) {
	dispatch := func(step schemas.Step, status schemas.DispatchStatus) run.Dispatch {
		return run.Dispatch{DispatchStarted: run.DispatchStarted{Step: step}, Status: status}
	}
	s := run.State{Batches: make([]run.Batch, 2), Dispatches: []run.Dispatch{
		dispatch(schemas.StepAnalyse, schemas.DispatchTimeout),
		dispatch(schemas.StepAnalyse, schemas.DispatchCompleted),
		dispatch(schemas.StepReport, schemas.DispatchError),
	}}
	for phase, want := range map[run.Phase]schemas.DispatchStatus{
		run.PhaseIntake: schemas.DispatchCompleted, run.PhaseAnalyse: schemas.DispatchCompleted,
		run.PhaseVote: schemas.DispatchNotRun, run.PhaseReport: schemas.DispatchError,
	} {
		if got := passed(s, phase); got != want {
			t.Errorf("%s is %s, want %s", phase, got, want)
		}
	}
	landed := run.State{Setup: run.Setup{Workflow: 3}, Outcome: &run.Outcome{}}
	for _, phase := range []run.Phase{"check", run.PhaseAnalyse, run.PhaseReport} {
		if got := passed(landed, phase); got != schemas.DispatchNotRun {
			t.Errorf("with no dispatch, %s is %s", phase, got)
		}
	}
}
