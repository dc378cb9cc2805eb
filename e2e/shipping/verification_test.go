package shipping

import (
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func acceptance(status schemas.Fulfilment, quote string, findings ...schemas.Claim) schemas.Acceptance {
	return schemas.Acceptance{
		Analysis:     review("", findings...).Analysis,
		Requirements: []schemas.RequirementCheck{{ID: "R-001", Status: status, Evidence: []schemas.Citation{{Path: "part1.txt", Line: 1, Quote: quote}}}},
	}
}

func conditions(blocks bool) func(*rig.Call) any {
	return always(schemas.Draft[schemas.AcceptanceNotes]{Summary: "Fine.", Next: schemas.Route{Phase: handoff}, Body: schemas.AcceptanceNotes{
		Conditions: []schemas.ReleaseCondition{{Statement: "Tell the shops", BlocksRelease: blocks}},
	}})
}

// ownBranch returns a shop whose operator has written part 1 on a branch.
func ownBranch(t *testing.T) *shop {
	t.Helper()
	s := newShop(t)
	s.Git("switch", "--quiet", "-c", "mine")
	s.Commit("feat: add part 1", work(1))
	s.act(acts{schemas.StepAnalyse: always(acceptance(schemas.Met, "part 1"))})
	return s
}

func (s *shop) reviewBranch() rig.Result {
	s.t.Helper()
	return s.run(finalVerification, "Add part 1", "--base", "main")
}

func TestTheLeadComputesTheVerdictOnTheOperatorsBranch(t *testing.T) {
	met := acceptance(schemas.Met, "part 1")
	for name, c := range map[string]struct {
		answer              schemas.Acceptance
		writer              func(*rig.Call) any
		config              string
		code                int
		verdict, next, says string
	}{
		"met":                   {answer: met, verdict: "accepted", next: handoff, says: "met: part1.txt:1"},
		"with no report writer": {answer: met, writer: always(rig.Exit(1)), verdict: "accepted", next: handoff, says: "report writer failed"},
		"invented evidence": {
			answer: acceptance(schemas.Met, "not there"), config: "qa: {test: 'true'}", code: 1, verdict: "blocked", next: "error-analysis", says: "R-001 has no evidence",
		},
		"needs a service": {answer: acceptance(schemas.NeedsService, ""), verdict: "accepted", next: handoff, says: "only with an outside service"},
		"a blocker that the writer would release": {
			answer: acceptance(schemas.Met, "part 1", finding(schemas.Major)), writer: conditions(false), code: 1, verdict: "blocked", next: "error-analysis", says: "has no price",
		},
		"a blocker with no evidence": {
			answer: acceptance(schemas.Met, "part 1", schemas.Claim{Title: "may be slow", Severity: schemas.Major}), code: 1, verdict: "blocked", next: "error-analysis", says: "may be slow",
		},
		"a condition":          {answer: met, writer: conditions(false), verdict: "conditional-accept", next: handoff, says: "does not block release"},
		"a blocking condition": {answer: met, writer: conditions(true), code: 1, verdict: "conditional-accept", next: "error-analysis", says: "blocks release"},
		"failing qa":           {answer: met, config: "qa: {test: 'false'}", code: 1, verdict: "blocked", next: "final-verification", says: "exit code 1"},
		"a broken environment": {answer: met, config: "qa: {test: no-such-program}", code: 1, verdict: "blocked", next: finalVerification, says: "exit code 127"},
	} {
		t.Run(name, func(t *testing.T) {
			s := ownBranch(t)
			s.Configure("workers: [alpha, beta]\n" + c.config)
			s.act(acts{schemas.StepAnalyse: always(c.answer), schemas.StepReport: c.writer})
			s.reviewBranch().Want(c.code)
			r := s.want(c.verdict, c.next)
			rig.Equal(t, "commit", r.Commit, s.Head())
			rig.Contains(t, "the report", r.Summary+string(r.Body), c.says)
			s.run(handoff, "--action", "skip").Want(c.code)
			rig.Equal(t, "worktrees that git knows", strings.Count(s.Git("worktree", "list", "--porcelain"), "worktree "), 1)
		})
	}
}

func TestABlockingConditionIsLiftedOnlyByTheOperatorsYes(t *testing.T) {
	for answer, code := range map[string]int{"yes": 0, "no": 1} {
		t.Run(answer, func(t *testing.T) {
			s := ownBranch(t)
			s.act(acts{schemas.StepAnalyse: always(acceptance(schemas.Met, "part 1")), schemas.StepReport: conditions(true)})
			s.reviewBranch().Want(1, "okstra answer "+task+" C-001 yes")
			s.Okstra("answer", task, "C-001", answer).Want(0)
			s.Okstra("verify", task).Want(0)
			s.run(handoff, "--action", "skip").Want(code)
		})
	}
}

func TestARequirementWithNoEvidenceReopensItsOwnStage(t *testing.T) {
	s := built(t, stage(1), stage(2))
	s.act(acts{schemas.StepAnalyse: always(acceptance(schemas.Met, "not there"))})
	s.run(finalVerification).Want(1, "R-001 has no evidence")
	s.Okstra("run", "--task", task).Want(0, "Stage 1 (add part 1) passed")
}

func TestThereMustBeSomethingToVerify(t *testing.T) {
	s := newShop(t)
	s.run(finalVerification, "Review it").Want(1, "add --base REF")
	s.reviewBranch().Want(1, "nothing to review")
	s.run(finalVerification, "Review it", "--base", "nowhere").Want(2, "no such commit")
	s.run(handoff, "Ship it").Want(1, "okstra run final-verification")
}

func TestABlockedVerificationReopensTheStageThatItCites(t *testing.T) {
	s := built(t, stage(1), stage(2))
	s.act(acts{schemas.StepAnalyse: always(acceptance(schemas.Unmet, "part 1", finding(schemas.Critical)))})
	s.run(finalVerification).Want(1)
	s.want("blocked", implementation)
	rig.Contains(t, "the prompt", s.Calls(schemas.StepAnalyse)[0].Prompt, "+part 1", "+part 2", "for t in tests")

	s.act(s.writes(gittest.Files{"part1.txt": "part 1, for 5\n"}))
	s.Okstra("run", "--task", task).Want(0, "Stage 1 (add part 1) passed")
	rig.Contains(t, "the fix run's prompt", s.Calls(schemas.StepExecute)[0].Prompt, `"fix"`, "the part has no price")
	s.Okstra("run", "--task", task).Want(0)
	r := s.want("accepted", handoff)
	rig.Equal(t, "what was verified", s.Git("show", r.Commit+":part1.txt", r.Commit+":part2.txt"), "part 1, for 5\npart 2")
}
