package shipping

import (
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

func fault(title, quote string, check string) schemas.Claim {
	return schemas.Claim{
		Title: title, Severity: schemas.Critical, Evidence: []schemas.Citation{{Path: "part1.txt", Line: 1, Quote: quote}},
		Check: schemas.ClaimCheck{Command: check},
	}
}

// disputing has alpha raise claims on the operator's branch, and the others vote as judge says.
func disputing(t *testing.T, judge func(rig.Item) schemas.Opinion, claims ...schemas.Claim) *shop {
	s := ownBranch(t)
	s.Configure("workers: [alpha, beta, gamma]\nrun-checks: true\nqa: {test: sh tests/part1.sh}")
	s.act(acts{
		schemas.StepAnalyse: func(c *rig.Call) any {
			if c.Worker == "alpha" {
				return acceptance(schemas.Met, "part 1", claims...)
			}
			return acceptance(schemas.Met, "part 1")
		},
		schemas.StepVote: func(c *rig.Call) any { return c.Ballot(judge) },
	})
	return s
}

func TestAReproducedFindingBlocksUntilItIsWaived(t *testing.T) {
	s := disputing(t, func(item rig.Item) schemas.Opinion {
		if item.Title == "misquoted" {
			return schemas.Opinion{Verdict: schemas.Agree}
		}
		return schemas.Opinion{Verdict: schemas.Disagree, Reason: "It is fine."}
	}, fault("a part is exposed", "part 1", "test ! -e part1.txt"), fault("misquoted", "return nothing(like, this)", ""))
	s.reviewBranch().Want(1)
	check := s.Show().Findings[0].Checks[0]
	rig.Equal(t, "failing on the change alone", check.Result.Failed() && check.OnBase.Passed(), true)

	s.Okstra("answer", task, "F-001", "It is public.").Want(2, "--as accept-risk")
	s.Okstra("answer", task, "F-009", "--as", "accept-risk", "x").Want(2, "no finding")
	s.Okstra("answer", task, "F-001", "--as", "accept-risk", " ").Want(2, "needs a reason")
	s.Okstra("answer", task, "f-001", "--as", "accept-risk", "It is public.").Want(0, "is waived")
	report := s.Show()
	rig.Equal(t, "the status while an uncited finding is open", report.Status, schemas.AwaitingInput)
	question := report.Clarifications[len(report.Clarifications)-1]
	rig.Contains(t, "the question", question.Statement, "F-002", "cannot find the code")

	s.Okstra("answer", task, question.ID, "--as", "accept-risk", "We ship behind a flag.").Want(0)
	report = s.Show()
	rig.Equal(t, "the next step", report.Next.Phase+" "+string(report.Next.Status), handoff+" ready")
	rig.Equal(t, "the second waiver", report.Findings[1].Waiver.Reason, "We ship behind a flag.")
	s.Okstra("show").Want(0, "It is public.")
	s.Okstra("verify").Want(0)

	s.run(handoff, "--action", "push", "--base", "main").Want(3)
	rig.Contains(t, "the pull request's text", s.question().Prefill, "It is public.", "We ship behind a flag.")
}

func TestWhatMostCallHarmlessOrOlderDoesNotBlock(t *testing.T) {
	s := disputing(t, func(item rig.Item) schemas.Opinion {
		if item.Title == "older" {
			return schemas.Opinion{Verdict: schemas.Agree, Relevance: schemas.NotFromThisChange}
		}
		return schemas.Opinion{Verdict: schemas.Agree, Severity: schemas.Minor}
	}, fault("harmless", "part 1", ""), fault("older", "part 1", "false"))
	s.reviewBranch().Want(0)
	findings := s.Show().Findings
	rig.Equal(t, "severities", strings.Join([]string{string(findings[0].Severity), string(findings[0].RaisedAs)}, " "), "minor critical")
	rig.Equal(t, "failing on the base too", findings[1].Checks[0].OnBase.Failed(), true)
	rig.Contains(t, "the voters' prompt", s.Calls(schemas.StepVote)[0].Prompt, "at least half", "not-from-this-change")
}
