package reading

import (
	"testing"

	"okstra/internal/lang"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/schemas"
)

func TestSentence(t *testing.T) {
	s := run.State{Dispatches: []run.Dispatch{{DispatchStarted: run.DispatchStarted{Worker: "codex", Step: schemas.StepExecute}}}}
	for checkpoint, want := range map[string]string{
		"phase-4-dispatch worker=claude model=default": "claude starts to read the code.",
		"phase-4-dispatch worker=codex model=default":  "codex starts to change the code.",
		"phase-5-collect worker=claude status=timeout": "claude ran out of time.",
		"phase-5-poll pending=1 done=1":                "",
		"phase-5.5-convergence round=1 queue=5":        "Round 1 of votes: the workers check 5 findings against the code.",
		"phase-5.5.9-plan-verify round=2 items=1":      "Round 2 of votes on the plan: 1 item to check.",
		"phase-5.6-critic provider=codex gaps=2":       "The critic looked for what the others missed, and raised 2 findings.",
		"user-confirm C-001 Is round=2 right?":         "You are asked (C-001): Is round=2 right?",
		"complete final-report=.okstra/my report.md":   "Done. The report is in .okstra/my report.md",
		"phase-9-unheard-of something=else":            "phase-9-unheard-of something=else",
	} {
		if got := Sentence(lang.English, report.Reader{}, checkpoint, s); got != want {
			t.Errorf("%q reads %q, want %q", checkpoint, got, want)
		}
	}
}

func TestAShipReadsNoBrief(t *testing.T) {
	var s run.State
	s.Type = "ship"
	if got := Sentence(lang.English, report.Reader{}, "phase-1-intake reading", s); got != "Reading the change." {
		t.Errorf("a ship begins with %q", got)
	}
}

func TestLeft(t *testing.T) {
	phases := []run.Phase{run.PhaseIntake, run.PhaseAnalyse, run.PhaseVote, run.PhaseReport, run.PhasePlanVote, run.PhasePersist}
	const rest = "the report, then the votes on the plan"
	for _, tt := range []struct {
		phase run.Phase
		round int
		roles []run.Role
		want  string
	}{
		{run.PhaseAnalyse, 0, []run.Role{run.RoleAnalyser, run.RoleAnalyser}, "at most 2 rounds of votes, then " + rest},
		{run.PhaseAnalyse, 0, []run.Role{run.RoleAnalyser}, rest},
		{run.PhaseVote, 1, []run.Role{run.RoleAnalyser, run.RoleAnalyser}, "at most 1 more round of votes, then " + rest},
		{run.PhaseVote, 2, []run.Role{run.RoleAnalyser, run.RoleAnalyser}, rest},
		{run.PhaseVote, 2, []run.Role{run.RoleAnalyser, run.RoleAnalyser, run.RoleCritic}, "at most 1 more round of votes, then " + rest},
		{run.PhaseReport, 1, nil, "the votes on the plan"},
		{run.PhasePlanVote, 1, nil, ""},
		{"ship", 0, []run.Role{run.RoleAnalyser, run.RoleAnalyser}, ""},
	} {
		s := run.State{Setup: run.Setup{Phases: phases, Rounds: 2}, Phase: tt.phase, Round: tt.round}
		for _, role := range tt.roles {
			s.Workers = append(s.Workers, run.Worker{Role: role})
		}
		if got := Left(lang.English, s); got != tt.want {
			t.Errorf("in %s, round %d, with %v: %q, want %q", tt.phase, tt.round, tt.roles, got, tt.want)
		}
		s.Request.Options = map[string]string{run.RecheckOption: "true"}
		if got := Left(lang.English, s); got != "" && tt.phase != run.PhaseVote {
			t.Errorf("in %s of a recheck: %q", tt.phase, got)
		}
	}
}

func TestARepairCountsItsOwnRounds(t *testing.T) {
	s := run.State{Round: 2, Setup: run.Setup{
		Phases: []run.Phase{"execute", "check", "verify", run.PhaseVote}, Rounds: 2, Workers: []run.Worker{{Role: run.RoleAnalyser}, {Role: run.RoleAnalyser}},
	}}
	s.Phase = run.PhaseIntake
	if got := Left(lang.English, s); got != "" {
		t.Errorf("before anyone has written: %q", got)
	}
	s.Phase = "execute"
	if got := Left(lang.English, s); got != "the review, then at most 2 rounds of votes" {
		t.Errorf("during the repair: %q", got)
	}
	s.Phase, s.Round = run.PhaseVote, 3
	if got := Left(lang.English, s); got != "at most 1 more round of votes" || VoteRound(s) != 1 {
		t.Errorf("in its first vote, which is counted as %d: %q", VoteRound(s), got)
	}
}
