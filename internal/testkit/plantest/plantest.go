// Package plantest makes plans that pass the lead's checks, for tests to use or to spoil.
package plantest

import (
	"fmt"

	"okstra/schemas"
)

// Plan returns a plan for cart.go with that many stages, each of which stands alone.
func Plan(stages int) schemas.Plan {
	plan := schemas.Plan{
		Direction:         "Guard the division.",
		Files:             []schemas.PlanFile{{Path: "cart.go", Action: schemas.FileModify, Summary: "An empty cart averages 0."}},
		TestSeams:         []string{"average is a pure function."},
		NoVariationReason: "There is one way to average.",
		Validation:        []string{"go test ./..."},
		Rollback:          []string{"Revert the fix.", "Revert the tests."},
		Requirements:      []schemas.Coverage{{ID: "R-001", Statement: "An empty cart checks out.", Stage: 1, Step: 2}},
	}
	for n := 1; n <= stages; n++ {
		plan.Stages = append(plan.Stages, Stage(n))
	}
	return plan
}

// Stage returns a stage with a red step and a green one.
func Stage(number int, dependsOn ...int) schemas.Stage {
	command := fmt.Sprintf("go test -run Part%d", number)
	return schemas.Stage{
		Number: number, Title: fmt.Sprintf("Part %d", number), DependsOn: dependsOn,
		Steps: []schemas.PlanStep{
			{
				Kind: schemas.StepRed, Action: "test the empty cart", Files: []string{"cart_test.go"}, Command: command, Outcome: "FAIL",
				Cases: schemas.TestCases{Success: "two items", Boundary: "no items", Failure: "a negative count"},
			},
			{Kind: schemas.StepGreen, Action: "return early", Files: []string{"cart.go"}, Command: command, Outcome: "PASS"},
		},
		ExitContract: "The new test passes.", Validation: []string{"go vet ./..."},
		Conformance: schemas.Conformance{Exemption: "It has no outside interface."},
	}
}
