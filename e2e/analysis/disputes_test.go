package analysis

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

// disputed returns a shop in which alpha raises claim, beta disagrees, and alpha gives reply when it is asked.
func disputed(t *testing.T, claim schemas.Claim, reply any) *rig.Project {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(func(c *rig.Call) any {
		switch {
		case c.Step == schemas.StepAnalyse && c.Worker == "alpha":
			return schemas.Analysis{Findings: []schemas.Claim{claim}}
		case c.Step == schemas.StepAnalyse:
			return schemas.Analysis{Findings: []schemas.Claim{}}
		case c.Step == schemas.StepVote && c.Worker == "alpha":
			return reply
		case c.Step == schemas.StepVote:
			return c.Ballot(func(rig.Item) schemas.Opinion {
				return schemas.Opinion{Verdict: schemas.Disagree, Reason: "Callers never pass 0.", CounterEvidence: []schemas.Citation{
					{Path: "cart.go", Line: 3, Quote: "func average(total, count int) int {"}, claim.Evidence[0],
				}}
			})
		default:
			return rig.Diagnose(c)
		}
	})
	return p
}

func checked(command string, files ...schemas.CheckFile) schemas.Claim {
	claim := rig.Claim("1", "average divides by zero")
	claim.Check = schemas.ClaimCheck{Command: command, Files: files}
	return claim
}

func voters(p *rig.Project) string {
	var asked []string
	for _, c := range p.Calls(schemas.StepVote) {
		asked = append(asked, fmt.Sprint(c.Worker, c.Input.Round))
	}
	return strings.Join(asked, " ")
}

const withdrawal = rig.Raw(`{"replies": [{"id": "F-001", "stand": "withdraw", "reason": "I misread it."}]}`)

func TestAnAuthorSeesTheObjectionAndWithdraws(t *testing.T) {
	p := disputed(t, checked(""), withdrawal)
	analyse(p).Want(0)
	rig.Equal(t, "who was asked", voters(p), "beta1 alpha2")
	second := p.Calls(schemas.StepVote)[1]
	rig.Contains(t, "the author's prompt", second.Prompt, "Callers never pass 0.", "func average", "WITHDRAW")
	rig.Equal(t, "naming the objector", strings.Contains(second.Prompt, "beta"), false)
	report := p.Show()
	rig.Equal(t, "rejected", report.Findings[0].Rejected(), true)
	rig.Equal(t, "verdict and questions", fmt.Sprint(report.Verdict, len(report.Clarifications)), "inconclusive0")
	p.Okstra("verify").Want(0)
}

func TestADefendedFindingGoesToTheOperatorWithBothSidesOnce(t *testing.T) {
	p := disputed(t, checked(""), schemas.Ballot{Votes: []schemas.Opinion{}, Replies: []schemas.Reply{
		{ID: "F-001", Stand: schemas.Stand(schemas.Defend), Reason: "Checkout passes the cart's size."},
	}})
	analyse(p).Want(3, "The workers disagree")
	detail := p.Show().Clarifications[0].Detail
	for _, part := range []string{"Callers never pass 0.", "Checkout passes the cart's size.", "cart.go:3", "cart.go:4"} {
		rig.Equal(t, "times that the question shows "+part, strings.Count(detail, part), 1)
	}
	p.Okstra("answer", "bug", "F-001", "--as", "accept-risk", "No matter.").Want(2, "blocks nothing")
}

func TestAWorkerThatOnlyVotesNeverWithdraws(t *testing.T) {
	p := disputed(t, checked(""), rig.Raw(`{"votes": [{"id": "F-001", "verdict": "DISAGREE"}]}`))
	analyse(p).Want(3)
	rig.Equal(t, "class", p.Show().Findings[0].Class, schemas.Contested)
}

func TestACheckThatFailsSettlesTheDispute(t *testing.T) {
	p := disputed(t, checked("t/check.sh", schemas.CheckFile{
		Path: "t/check.sh", Content: "#!/bin/sh\necho \"token ${SHOP_TOKEN-unset}, shop $SHOP_NAME, $(cat made)\"\n! grep 'total / count' cart.go\n",
	}), withdrawal)
	p.Env = append(p.Env, "SHOP_TOKEN=a-made-up-secret", "SHOP_NAME=corner")
	p.Configure("workers: [alpha, beta]\nworktree: {setup: echo ready > made}")
	analyse(p, "--run-checks").Want(0)
	rig.Equal(t, "who was asked", voters(p), "beta1")
	report := p.Show()
	f := report.Findings[0]
	rig.Equal(t, "the outcome", fmt.Sprint(f.Class, " ", report.Verdict), "reproduced cause-found")
	rig.Contains(t, "the output", f.Checks[0].Result.Output, "token unset, shop corner, ready")
	rig.Contains(t, "the writer's prompt", p.Calls(schemas.StepReport)[0].Prompt, "token unset")
	rig.Equal(t, "git status", p.Git("status", "--porcelain"), "")
	left, _ := filepath.Glob(filepath.Join(p.Home, ".local/state/okstra/worktrees/*/benches/*"))
	rig.Equal(t, "trees left", len(left), 0)
	p.Okstra("verify").Want(0)
}

func TestAFindingWhoseOwnCheckPassesGoesBackToItsAuthor(t *testing.T) {
	p := disputed(t, checked("echo all is $((1+1))"), withdrawal)
	analyse(p).Want(0)
	rig.Equal(t, "who was asked", voters(p), "beta1 alpha2")
	rig.Contains(t, "the author's prompt", p.Calls(schemas.StepVote)[1].Prompt, "all is 2")
}

func TestUnconfinedChecksDoNotRunUnseen(t *testing.T) {
	mark := filepath.Join(t.TempDir(), "ran")
	p := disputed(t, checked("touch "+mark+"; false"), withdrawal)
	p.Configure("workers: [alpha, beta]\nsandbox: {enabled: false}")
	p.Write(map[string]string{".okstra/config.yaml": "run-checks: true"})
	analyse(p).Want(2, "okstra trust", "run-checks")
	p.Write(map[string]string{".okstra/config.yaml": ""})
	analyse(p).Want(0)
	if _, err := os.Stat(mark); err == nil {
		t.Error("the check ran")
	}
	rig.Contains(t, "the notices", strings.Join(p.Show().Notices, "\n"), "Not run: 1 check", "--run-checks")
}

func TestACheckThatCannotRunShowsNothing(t *testing.T) {
	t.Parallel()
	for reason, claim := range map[string]schemas.Claim{
		"could not be started":   checked("no-such-program"),
		"not one of the project": checked("false", schemas.CheckFile{Path: "../outside"}),
		"its command":            checked("git push; false"),
	} {
		t.Run(reason, func(t *testing.T) {
			p := disputed(t, claim, withdrawal)
			analyse(p, "--run-checks").Want(0)
			f := p.Show().Findings[0]
			rig.Contains(t, "why it did not run", f.Checks[0].Result.NotRun, reason)
			rig.Equal(t, "ruling", f.Ruling, schemas.RulingWithdrawn)
		})
	}
}

func TestALongBallotIsSplit(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepAnalyse {
			return rig.Diagnose(c)
		}
		count := map[string]int{"alpha": 1000, "beta": 1}[c.Worker]
		return json.RawMessage(`{"findings": [` + strings.TrimSuffix(strings.Repeat(`{"title": "t"},`, count), ",") + `]}`)
	})
	analyse(p, "--workers", "alpha,beta,gamma").Want(0)
	rig.Equal(t, "dispatches", len(p.Calls(schemas.StepVote)), 4)
	findings := p.Show().Findings
	rig.Equal(t, "votes on the last finding", len(findings[1000].Votes), 2)
	rig.Equal(t, "its class", findings[1000].Class, schemas.FullConsensus)
}
