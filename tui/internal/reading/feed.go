package reading

import (
	"slices"
	"strconv"
	"strings"

	"okstra/internal/lang"
	"okstra/internal/list"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/run/progress"
	"okstra/schemas"
)

// Sentence says what a PROGRESS line does, in the operator's words. It is empty for
// one that is only bookkeeping, and a line that it does not know stays as it is.
func Sentence(l lang.Language, rd report.Reader, checkpoint string, s run.State) string {
	name, rest, _ := strings.Cut(checkpoint, " ")
	value := func(key string) string { return progress.Value(rest, key) }
	number := func(key string) int {
		n, _ := strconv.Atoi(value(key))
		return n
	}
	switch name {
	case "phase-1-intake":
		if rest == "complete" {
			return ""
		}
		if s.Type == "ship" { // it has no brief
			return l.T("Reading the change.")
		}
		return l.T("Reading the brief.")
	case "phase-2-prompts", "phase-3-team-create", "phase-5-poll", "phase-batch-cleanup":
		return ""
	case "phase-4-dispatch":
		return started(l, s, value("worker"))
	case "phase-5-collect":
		return ended(l, s, value("worker"), schemas.DispatchStatus(value("status")))
	case "phase-5.5-convergence":
		return l.T("Round %s of votes: the workers check %s against the code.", strconv.Itoa(inReview(s, number("round"))), l.N(number("queue"), "%d finding", "%d findings"))
	case "phase-5.6-critic":
		return l.T("The critic looked for what the others missed, and raised %s.", l.N(number("gaps"), "%d finding", "%d findings"))
	case "phase-6-synthesis":
		return l.T("The report is being written.")
	case "phase-5.5.9-plan-verify":
		return l.T("Round %s of votes on the plan: %s to check.", value("round"), l.N(number("items"), "%d item", "%d items"))
	case "user-confirm":
		id, statement, _ := strings.Cut(rest, " ")
		return l.T("You are asked (%s): %s", id, rd.Words(statement))
	case "phase-7-persist":
		return l.T("Saving the report.")
	case "phase-7-teardown":
		return l.T("Closing the workers' panes.")
	case "complete":
		return l.T("Done. The report is in %s", strings.TrimPrefix(rest, "final-report="))
	default:
		return checkpoint
	}
}

func started(l lang.Language, s run.State, worker string) string {
	for _, d := range slices.Backward(s.Dispatches) {
		switch {
		case d.Worker != worker:
		case d.Step == schemas.StepExecute:
			return l.T("%s starts to change the code.", worker)
		case d.Step == schemas.StepVerify:
			return l.T("%s starts to review the change.", worker)
		}
	}
	return l.T("%s starts to read the code.", worker)
}

func ended(l lang.Language, s run.State, worker string, status schemas.DispatchStatus) string {
	switch status {
	case schemas.DispatchCompleted:
		return l.T("%s has answered.", worker)
	case schemas.DispatchTimeout:
		if had := list.Where(s.Dispatches, func(d run.Dispatch) bool { return d.Worker == worker && d.Status == status }); len(had) > 0 &&
			!slices.ContainsFunc(had, func(d run.Dispatch) bool { return d.Failure != schemas.FailureStalled }) {
			return l.T("%s stalled.", worker)
		}
		return l.T("%s ran out of time.", worker)
	case schemas.DispatchNotRun:
		return l.T("%s could not be started.", worker)
	default:
		return l.T("%s failed.", worker)
	}
}

// VoteRound says which round of votes on the present findings is under way, or 0 for none. A run's own count
// goes on through each of its reviews.
func VoteRound(s run.State) int {
	if s.Phase != run.PhaseVote {
		return 0
	}
	return inReview(s, s.Round)
}

func inReview(s run.State, round int) int {
	if round == 0 || s.Rounds == 0 || len(s.Active(run.RoleCritic)) > 0 { // a critic's round comes on top, and such a run reviews once
		return round
	}
	return (round-1)%s.Rounds + 1
}

// Left says which rounds a live run has before it, or is empty once it has none.
func Left(l lang.Language, s run.State) string {
	at := slices.Index(s.Phases, s.Phase)
	ahead := func(phase run.Phase) bool { return slices.Index(s.Phases, phase) > at }
	// A recheck keeps the earlier review, so as a rule it has no rounds.
	rechecking := s.Request.Options[run.RecheckOption] != "" && s.Phase != run.PhaseVote
	// At intake nobody has written yet, and what follows is not known.
	if s.Outcome != nil || rechecking || s.Phase == run.PhaseIntake && ahead("verify") || s.Phase == "ship" || (at < 0 && s.Draft != nil) {
		return ""
	}
	var parts []string
	if ahead("verify") {
		parts = append(parts, l.T("the review"))
	}
	if voting := s.Phase == run.PhaseVote; (voting || ahead(run.PhaseVote)) && s.Rounds > 0 && len(s.Active(run.RoleAnalyser))+len(s.Active(run.RoleCritic)) > 1 {
		// What a critic raises gets one round of its own.
		switch rounds := s.Rounds + min(len(s.Active(run.RoleCritic)), 1) - VoteRound(s); {
		case rounds <= 0:
		case voting:
			parts = append(parts, l.N(rounds, "at most %d more round of votes", "at most %d more rounds of votes"))
		default:
			parts = append(parts, l.N(rounds, "at most %d round of votes", "at most %d rounds of votes"))
		}
	}
	if ahead(run.PhaseReport) {
		parts = append(parts, l.T("the report"))
	}
	if ahead(run.PhasePlanVote) {
		parts = append(parts, l.T("the votes on the plan"))
	}
	return strings.Join(parts, l.T(", then "))
}
