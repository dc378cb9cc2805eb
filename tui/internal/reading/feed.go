package reading

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/progress"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
)

// Sentence says what a PROGRESS line does, in the operator's words. It is empty for
// one that is only bookkeeping, and a line that it does not know stays as it is.
func Sentence(checkpoint string, s run.State) string {
	name, rest, _ := strings.Cut(checkpoint, " ")
	value := func(key string) string { return progress.Value(rest, key) }
	count := func(key, noun string) string {
		n, _ := strconv.Atoi(value(key))
		return text.Count(n, noun)
	}
	switch name {
	case "phase-1-intake":
		if rest == "complete" {
			return ""
		}
		return "Reading the brief."
	case "phase-2-prompts", "phase-3-team-create", "phase-5-poll", "phase-batch-cleanup":
		return ""
	case "phase-4-dispatch":
		return value("worker") + " " + startsTo(s, value("worker")) + "."
	case "phase-5-collect":
		return value("worker") + " " + endedAs(schemas.DispatchStatus(value("status"))) + "."
	case "phase-5.5-convergence":
		return fmt.Sprintf("Round %s of votes: the workers check %s against the code.", value("round"), count("queue", "finding"))
	case "phase-5.6-critic":
		return fmt.Sprintf("The critic looked for what the others missed, and raised %s.", count("gaps", "finding"))
	case "phase-6-synthesis":
		return "The report is being written."
	case "phase-5.5.9-plan-verify":
		return fmt.Sprintf("Round %s of votes on the plan: %s to check.", value("round"), count("items", "item"))
	case "user-confirm":
		id, statement, _ := strings.Cut(rest, " ")
		return "You are asked (" + id + "): " + statement
	case "phase-7-persist":
		return "Saving the report."
	case "phase-7-teardown":
		return "Closing the workers' panes."
	case "complete":
		return "Done. The report is in " + strings.TrimPrefix(rest, "final-report=")
	default:
		return checkpoint
	}
}

func startsTo(s run.State, worker string) string {
	for _, d := range slices.Backward(s.Dispatches) {
		switch {
		case d.Worker != worker:
		case d.Step == schemas.StepExecute:
			return "starts to change the code"
		case d.Step == schemas.StepVerify:
			return "starts to review the change"
		}
	}
	return "starts to read the code"
}

func endedAs(status schemas.DispatchStatus) string {
	switch status {
	case schemas.DispatchCompleted:
		return "has answered"
	case schemas.DispatchTimeout:
		return "ran out of time"
	case schemas.DispatchNotRun:
		return "could not be started"
	default:
		return "failed"
	}
}

// Left says which rounds a live run has before it, or is empty once it has none.
func Left(s run.State) string {
	at := slices.Index(s.Phases, s.Phase)
	ahead := func(phase run.Phase) bool { return slices.Index(s.Phases, phase) > at }
	if s.Outcome != nil || (at < 0 && s.Draft != nil) {
		return ""
	}
	var parts []string
	if voting := s.Phase == run.PhaseVote; (voting || ahead(run.PhaseVote)) && s.Rounds > 0 && len(s.Active(run.RoleAnalyser))+len(s.Active(run.RoleCritic)) > 1 {
		// What a critic raises gets one round of its own.
		rounds, noun := s.Rounds+min(len(s.Active(run.RoleCritic)), 1)-s.Round, "round"
		if voting {
			noun = "more round"
		}
		if rounds > 0 {
			parts = append(parts, "at most "+text.Count(rounds, noun)+" of votes")
		}
	}
	if ahead(run.PhaseReport) {
		parts = append(parts, "the report")
	}
	if ahead(run.PhasePlanVote) {
		parts = append(parts, "the votes on the plan")
	}
	return strings.Join(parts, ", then ")
}
