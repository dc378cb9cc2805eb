package analysis

import (
	"fmt"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestWhatWasNotAskedCostsNothing(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(func(c *rig.Call) any {
		switch {
		case c.Worker == "gamma" && c.Step == schemas.StepAnalyse:
			return rig.Raw(`{"findings": null}`)
		case c.Step == schemas.StepVote:
			var votes strings.Builder
			for _, item := range c.Input.Items {
				fmt.Fprintf(&votes, `{"id": %q, "verdict": "agree"}, `, item.ID)
			}
			return rig.Raw(`{"votes": [` + votes.String() + `{"id": "F-999", "verdict": "ABSTAIN", "counterEvidence": "junk"}, 7]}`)
		default:
			return rig.Diagnose(c)
		}
	})
	analyse(p, "--workers", "alpha,beta,gamma").Want(0)
	rig.Equal(t, "classes", classes(p.Show()), map[string]schemas.Class{"F-001": schemas.FullConsensus, "F-002": schemas.FullConsensus})
	rig.Equal(t, "dispatches", len(p.Calls()), 7)
}

func TestSameAsMeansTheIDThatTheVoterWasShown(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(func(c *rig.Call) any {
		switch {
		case c.Worker != "beta":
			return rig.Diagnose(c)
		case c.Step == schemas.StepAnalyse: // which the lead numbers F-002 and F-003
			return schemas.Analysis{Findings: []schemas.Claim{rig.Claim("F-001", "the same"), rig.Claim("F-002", "another")}}
		default:
			return c.Ballot(func(rig.Item) schemas.Opinion { return schemas.Opinion{Verdict: schemas.Agree, SameAs: "F-002"} })
		}
	})
	analyse(p).Want(0)
	rig.Equal(t, "merged into F-001", p.Show().Findings[0].Merged, []string{"F-002"})
}

func TestThePrintedCommandGivesTheRecommendedAnswer(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(unless("report-writer", schemas.StepReport, func(*rig.Call) any {
		return rig.Diagnosis(schemas.Question{Statement: "How many retries?", Options: []string{"30", "60", "1"}, Recommended: "30"})
	}))
	analyse(p).Want(0, "okstra answer shop/bug C-001 30")
}

func TestADroppedBlockingQuestionIsNamed(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(unless("beta", schemas.StepAnalyse, func(*rig.Call) any {
		return schemas.Analysis{Questions: []schemas.Question{{Statement: "Which region?", Blocks: schemas.BlocksNextPhase}}}
	}))
	analyse(p).Want(0, "held to be blocking: Which region?")
}

func TestTheWayOnNeedsALeadingCauseThatHolds(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	draft := rig.Diagnosis()
	draft.Body.LeadingCause, draft.Body.Causes[0].ID = "", ""
	p.Script(unless("report-writer", schemas.StepReport, func(*rig.Call) any { return draft }))
	analyse(p).Want(0)
	rig.Equal(t, "next phase with no leading cause", p.Show().Next.Phase, "error-analysis")

	contested := rig.Diagnosis()
	contested.Body.Causes[0].Findings = []string{"F-001", "F-002"}
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepVote {
			return c.Ballot(func(rig.Item) schemas.Opinion { return schemas.Opinion{Verdict: schemas.Disagree} })
		}
		return unless("report-writer", schemas.StepReport, func(*rig.Call) any { return contested })(c)
	})
	analyse(p).Want(3, "left F-001 contested", "left F-002 contested")
}

func TestACriticIsAmongTheSuspects(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	written := make(chan struct{})
	p.Script(func(c *rig.Call) any {
		switch c.Step {
		case schemas.StepCritic:
			gittest.At(t, c.Dir).Write(gittest.Files{"cart.go": "tampered\n"})
			close(written)
		case schemas.StepVote:
			<-written
		default:
		}
		return rig.Diagnose(c)
	})
	analyse(p, "--critic", "gamma").Want(1, "changed cart.go")
	rig.Contains(t, "the summary", p.Show().Summary, "alpha", "beta", "gamma")
}
