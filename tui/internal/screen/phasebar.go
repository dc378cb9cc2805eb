package screen

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/look"
)

func (r *Run) phaseBar(width int) string {
	s, t := r.run.State, r.env.Theme
	phases := s.Phases
	if s.Phase != "" && !slices.Contains(phases, s.Phase) {
		// A phase that the type does not list stands before the report, since that is the last to be worked on.
		at := slices.Index(phases, run.PhaseReport)
		if at < 0 {
			at = len(phases)
		}
		phases = slices.Insert(slices.Clone(phases), at, s.Phase)
	}
	at := slices.Index(phases, s.Phase)
	if s.Finished {
		at = len(phases)
	}
	var full, short []string
	for i, phase := range phases {
		name, glyph := text.Line(t.Name("run.Phase", string(phase))), t.Status("")
		switch {
		case i < at:
			glyph = t.Dispatch(passed(s, phase))
		case i == at:
			current := t.Status(s.Status).With(name + r.round())
			full, short = append(full, current), append(short, current)
			continue
		}
		full, short = append(full, glyph.String()+" "+t.Dim.Render(name)), append(short, glyph.String())
	}
	if bar := strings.Join(full, t.Border.Render(" ─ ")); look.Width(bar) <= width {
		return bar
	}
	return strings.Join(short, " ")
}

// passed says how the run got past a phase. One that is named after a step needs a worker's answer to it.
func passed(s run.State, phase run.Phase) schemas.DispatchStatus {
	step := schemas.Step(phase)
	workersSteps := []schemas.Step{schemas.StepAnalyse, schemas.StepExecute, schemas.StepVerify, schemas.StepVote, schemas.StepReport, schemas.StepPlanVote}
	if !slices.Contains(workersSteps, step) || len(s.Batches) == 0 { // a state read from PROGRESS lines has no batches
		return schemas.DispatchCompleted
	}
	status := schemas.DispatchNotRun
	for _, d := range s.Dispatches {
		if d.Step == step && d.Status == schemas.DispatchCompleted {
			return d.Status
		} else if d.Step == step {
			status = schemas.DispatchError
		}
	}
	return status
}

func (r *Run) round() string {
	switch s := r.run.State; {
	case s.Round == 0 || (s.Phase != run.PhaseVote && s.Phase != run.PhasePlanVote):
		return ""
	case s.Phase == run.PhaseVote && s.Rounds >= s.Round:
		return fmt.Sprintf(" %d/%d", s.Round, s.Rounds)
	default:
		return fmt.Sprintf(" %d", s.Round)
	}
}
