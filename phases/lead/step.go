package lead

import (
	"fmt"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store/recorder"
	"okstra/schemas"
)

// Do takes a step: it returns what do gave when it first succeeded in this run.
// A crash can come between do and its record, so do must be safe to run again.
func Do[T any](l *Lead, step run.Step[T], do func() (T, error)) (T, error) {
	if _, listed := run.SpecOf(l.taskType.AllSteps(), step.Key); !listed {
		return *new(T), fmt.Errorf("okstra has a bug: %s does not list its step %q", l.taskType.Name, step.Key)
	}
	return recorder.Take(l.journal, step, do)
}

// Lacking is the outcome of a run whose conclusion needs a step that it has no result of. Missing evidence blocks.
func Lacking(s run.State, err error) run.Outcome {
	return deadEnd(s, schemas.Blocked, say.F("The run cannot be judged: %v.", err),
		say.F("Run it again: okstra run %s --task %s", s.Type, s.Task))
}
