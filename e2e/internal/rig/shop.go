package rig

import (
	"testing"

	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// Brief is a brief that fits [Shop].
const Brief = "checkout returns 500 when the cart is empty"

// ShopFiles returns a tiny project with a bug.
func ShopFiles() gittest.Files {
	return gittest.Files{"cart.go": "package shop\n\nfunc average(total, count int) int {\n\treturn total / count\n}\n"}
}

// Shop returns a project of [ShopFiles], whose workers answer as [Diagnose] does.
func Shop(t testing.TB) *Project {
	t.Helper()
	p := New(t, ShopFiles())
	p.Script(Diagnose)
	return p
}

// Claim returns a finding that cites the shop's bug.
func Claim(id, title string) schemas.Claim {
	return schemas.Claim{
		ID: id, Title: title, Detail: "An empty cart has a count of 0.", Severity: schemas.Major,
		Evidence: []schemas.Citation{{Path: "cart.go", Line: 4, Quote: "return total / count"}},
	}
}

// Diagnosis returns a report whose leading cause rests on F-001, and that asks questions.
func Diagnosis(questions ...schemas.Question) schemas.Draft[schemas.Diagnosis] {
	return schemas.Draft[schemas.Diagnosis]{
		Summary: "An empty cart divides by zero.", Questions: questions,
		Next: schemas.Route{Phase: "implementation-option-selection", Rationale: "The cause is known."},
		Body: schemas.Diagnosis{LeadingCause: "EA-001", Causes: []schemas.Cause{{ID: "EA-001", Statement: "Division by zero.", Findings: []string{"F-001"}}}},
	}
}

// Diagnose plays an error analysis in which each worker finds one thing, and all agree.
func Diagnose(c *Call) any {
	c.Say("working on the " + string(c.Step) + " step")
	switch c.Step {
	case schemas.StepVote:
		return c.AgreeAll()
	case schemas.StepReport:
		return Diagnosis()
	default:
		return schemas.Analysis{Findings: []schemas.Claim{Claim("1", "average divides by zero")}}
	}
}
