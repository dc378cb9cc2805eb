package released

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// The answers are text, so that they stay what a worker of the release would send when the Go types grow.
const (
	noFindings = `{"findings": []}`
	division   = `{"id": "1", "title": "An empty cart divides by zero", "detail": "It has no prices.", "severity": "major",
		"evidence": [{"path": "lib/cart.sh", "line": 1, "quote": "cart_average"}]}`
	silence = `{"id": "1", "title": "The checkout hides its errors", "detail": "They are thrown away.", "severity": "major",
		"evidence": [{"path": "checkout.sh", "line": 1, "quote": "2>/dev/null"}]}`
	noPrice = `{"id": "1", "title": "The part has no price", "detail": "It would be given away.", "severity": "critical",
		"evidence": [{"path": "part.txt", "line": 1, "quote": "the part"}]}`
	met = `"requirements": [{"id": "R-001", "status": "met", "evidence": [{"path": "part.txt", "line": 1, "quote": "the part"}]}]`

	diagnosis = `{"summary": "An empty cart divides by zero.", "next": {"phase": "implementation-option-selection", "rationale": "The cause is known."},
		"body": {"leadingCause": "EA-001", "causes": [{"id": "EA-001", "statement": "Division by zero.", "findings": ["F-001"]}]}}`
	comparison = `{"summary": "Either would do.", "next": {"phase": "implementation-planning", "rationale": "Both can be planned."}, "body": {"candidates": [
		{"finding": "F-001", "covers": ["R-001"], "benefit": "It is small.", "cost": "Errors stay hidden.",
			"scores": {"correctness": 5, "fit": 5, "simplicity": 4, "testability": 5, "reversibility": 5}},
		{"finding": "F-002", "covers": ["R-001"], "benefit": "Errors show.", "cost": "Logs grow.",
			"scores": {"correctness": 3, "fit": 3, "simplicity": 5, "testability": 4, "reversibility": 5}}]}}`
	plan = `{"summary": "One stage adds the part.", "next": {"phase": "implementation", "rationale": "It is planned."}, "body": {
		"direction": "Add the part.", "testSeams": ["the file"], "noVariationReason": "There is one way.",
		"files": [{"path": "part.txt", "action": "create", "summary": "The part."}, {"path": "test/part.sh", "action": "create", "summary": "Its test."}],
		"stages": [{"number": 1, "title": "Add the part", "exemption": "none", "exitContract": "The part is there.", "validation": ["sh test/part.sh"],
			"conformance": {"exemption": "It has no interface."}, "steps": [
			{"action": "RED: test the part", "files": ["test/part.sh"], "command": "sh test/part.sh", "outcome": "FAIL",
				"cases": {"success": "there", "boundary": "empty", "failure": "absent"}},
			{"action": "GREEN: write the part", "files": ["part.txt"], "command": "sh test/part.sh", "outcome": "PASS"}]}],
		"validation": ["sh test/part.sh"], "rollback": ["Revert the commit."],
		"requirements": [{"id": "R-001", "statement": "There is a part.", "stage": 1, "step": 2}]}}`
)

func part(text string) gittest.Files {
	return gittest.Files{"test/part.sh": "grep -q 'the part' part.txt\n", "part.txt": text}
}

// agreeable plays workers who do good work and agree.
func agreeable(t *testing.T) func(*rig.Call) any {
	return func(c *rig.Call) any {
		switch c.Step {
		case schemas.StepVote, schemas.StepPlanVote:
			return c.AgreeAll()
		case schemas.StepExecute:
			gittest.At(t, c.Dir).Write(part("the part\n"))
			return rig.Raw(`{"summary": "Done.", "checks": [], "commitMessage": "feat: add the part"}`)
		case schemas.StepVerify:
			return rig.Raw(`{"findings": [], "verdict": "PASS"}`)
		case schemas.StepReport:
			return draft(c.Input.TaskType)
		default:
			return analysis(c)
		}
	}
}

func analysis(c *rig.Call) rig.Raw {
	switch {
	case c.Input.TaskType == finalVerification:
		return `{"findings": [], ` + met + `}`
	case c.Input.TaskType == planning:
		return noFindings
	case c.Worker == "alpha":
		return `{"findings": [` + division + `]}`
	default:
		return `{"findings": [` + silence + `]}`
	}
}

func draft(taskType string) rig.Raw {
	switch taskType {
	case errorAnalysis:
		return diagnosis
	case optionSelection:
		return comparison
	case planning:
		return plan
	default:
		return `{"summary": "The part is added."}`
	}
}

// divided plays a final verification in which alpha raises a critical finding, and beta denies it.
func divided(t *testing.T) func(*rig.Call) any {
	return func(c *rig.Call) any {
		switch {
		case c.Step == schemas.StepAnalyse && c.Worker == "alpha":
			return rig.Raw(`{"findings": [` + noPrice + `], ` + met + `}`)
		case c.Step == schemas.StepVote:
			return c.Ballot(func(rig.Item) schemas.Opinion {
				return schemas.Opinion{Verdict: schemas.Disagree, Reason: "It needs none."}
			})
		default:
			return agreeable(t)(c)
		}
	}
}
