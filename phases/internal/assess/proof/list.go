package proof

import (
	"regexp"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/list"
	"okstra/internal/toolchain"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

// OfStage returns the validation and conformance checks of a stage.
func OfStage(stage schemas.Stage) gate.Checks {
	var checks gate.Checks
	for _, command := range stage.Validation {
		checks = append(checks, gate.Check{Kind: gate.Validation, Command: command, Stage: stage.Number})
	}
	if c := stage.Conformance; c.Command != "" {
		checks = append(checks, gate.Check{Kind: gate.Conformance, Command: c.Command, Stage: stage.Number, Requires: c.Requires.List, Advisory: c.Advises()})
	}
	return checks
}

// served returns checks in which a conformance script counts if the config's services give it what it needs.
func served(checks gate.Checks, cfg config.Config) gate.Checks {
	return list.Map(checks, func(c gate.Check) gate.Check {
		c.Advisory = c.Advisory && !cfg.Services.Provide(c.Requires)
		return c
	})
}

// Binding leaves out the checks that would only advise.
func Binding(checks gate.Checks, cfg config.Config) gate.Checks {
	return served(checks, cfg).Where(func(c gate.Check) bool { return !c.Advisory })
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
	return list.Map(stage.Red(), func(step schemas.PlanStep) Test {
		return Test{Command: step.Command, Files: step.Files, Stage: stage.Number}
	})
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

// An Intent is what an approved plan lets a change do. Work with no plan has none.
type Intent struct {
	// Files are those that it may touch.
	Files   []string
	Retires []schemas.Retirement
}

// Add takes in a stage of a plan. A file that is to be deleted takes its tests with it.
func (in *Intent) Add(plan schemas.Plan, stage schemas.Stage) {
	in.Retires = append(in.Retires, stage.Retires...)
	for _, step := range stage.Steps {
		in.Files = append(in.Files, step.Files...)
	}
	for _, file := range plan.Files {
		if in.Files = append(in.Files, file.Path); file.Action == schemas.FileDelete {
			in.Retires = append(in.Retires, schemas.Retirement{File: file.Path})
		}
	}
}

func (in Intent) retires(file, test string) bool {
	return slices.ContainsFunc(in.Retires, func(r schemas.Retirement) bool {
		inFile := ledger.Covers([]string{r.File}, file)
		if r.Test == "" {
			return inFile
		}
		return r.Test == test && (inFile || r.File == "")
	})
}

// mayBringTools reports whether the change may add a tool to the project.
func (in Intent) mayBringTools() bool { return slices.ContainsFunc(in.Files, toolchain.IsManifest) }

func (in Intent) writesPartOf(command string) bool {
	return slices.ContainsFunc(in.Files, func(file string) bool {
		found, _ := regexp.MatchString(`(^|\W)`+regexp.QuoteMeta(file)+`($|\W)`, command)
		return found
	})
}
