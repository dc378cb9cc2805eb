package proof

import (
	"strings"

	"okstra/internal/config"
	"okstra/phases/internal/assess/gate"
	"okstra/schemas"
)

// OfStage returns the validation and conformance checks of a stage.
func OfStage(stage schemas.Stage) gate.Checks {
	var checks gate.Checks
	for _, command := range stage.Validation {
		checks = append(checks, gate.Check{Kind: gate.Validation, Command: command, Stage: stage.Number})
	}
	if c := stage.Conformance; c.Command != "" {
		checks = append(checks, gate.Check{Kind: gate.Conformance, Command: c.Command, Stage: stage.Number, Advisory: c.Advises()})
	}
	return checks
}

// OfTask returns the checks of the finished task.
func OfTask(plan schemas.Plan) gate.Checks {
	var checks gate.Checks
	for _, command := range plan.Validation {
		checks = append(checks, gate.Check{Kind: gate.Validation, Command: command})
	}
	return checks
}

// TestsOf returns the tests of a stage's red steps.
func TestsOf(stage schemas.Stage) []Test {
	var tests []Test
	for _, step := range stage.Red() {
		tests = append(tests, Test{Command: step.Command, Files: step.Files, Stage: stage.Number})
	}
	return tests
}

// ForStage returns what a stage is held to, as a change that still lacks its commits.
func ForStage(stage schemas.Stage) Change {
	c := Change{Tests: TestsOf(stage), Checks: OfStage(stage), Exempt: stage.Conformance.Command == ""}
	for _, command := range stage.Pre {
		if strings.TrimSpace(command) != "" {
			c.Pre = append(c.Pre, gate.Check{Kind: gate.Pre, Command: command, Stage: stage.Number})
		}
	}
	return c
}

// QA returns the config's checks.
func QA(cfg config.Config) gate.Checks {
	var checks gate.Checks
	for _, qa := range cfg.QA {
		checks = append(checks, gate.Check{Kind: gate.QA, Command: qa.Command})
	}
	return checks
}
