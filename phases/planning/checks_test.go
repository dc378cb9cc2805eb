package planning

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"okstra/internal/code/source"
	"okstra/internal/testkit/plantest"
	"okstra/schemas"
)

func TestEachFaultOfFormIsNamed(t *testing.T) {
	type plan = schemas.Plan
	for want, spoil := range map[string]func(*plan){
		"cycle, so stages [1 2]":         func(p *plan) { p.Stages[0].DependsOn, p.Stages[1].DependsOn = []int{2}, []int{1} },
		"cycle, so stages [2]":           func(p *plan) { p.Stages[1].DependsOn = []int{2} },
		"stage 7, which does not exist":  func(p *plan) { p.Stages[1].DependsOn = []int{7} },
		"a number of its own":            func(p *plan) { p.Stages[1].Number = 1 },
		"has 9 steps":                    func(p *plan) { p.Stages[0].Steps = slices.Repeat(p.Stages[0].Steps, 5)[:9] },
		"has 0 steps":                    func(p *plan) { p.Stages[1].Steps = nil },
		"step 2 needs an action":         func(p *plan) { p.Stages[0].Steps[1].Command = " " },
		"a first step of the kind red":   func(p *plan) { p.Stages[0].Steps[0].Kind = schemas.StepOther },
		"its action says red":            func(p *plan) { p.Stages[0].Steps[1].Action = "RED: more" },
		"stage 1, retires":               func(p *plan) { p.Stages[0].Retires = []schemas.Retirement{{File: "tests/*"}} },
		"a later step of the kind green": func(p *plan) { p.Stages[0].Steps[1].Kind = schemas.StepOther },
		"only test files":                func(p *plan) { p.Stages[0].Steps[0].Files = []string{"cart_test.go", "cart.go"} },
		"a boundary":                     func(p *plan) { p.Stages[0].Steps[0].Cases.Boundary = "" },
		"no exitContract":                func(p *plan) { p.Stages[0].ExitContract = "" },
		"stage 2 has no validation":      func(p *plan) { p.Stages[1].Validation = nil },
		"neither a conformance":          func(p *plan) { p.Stages[0].Conformance.Exemption = "" },
		`risks[0] holds the placeholder`: func(p *plan) { p.Risks = []string{"Locking is TBD."} },
		`placeholder "TODO"`:             func(p *plan) { p.Validation = []string{"echo TODO"} },
		"holds a shortened path":         func(p *plan) { p.Files[0].Details = "see src/.../cart.go" },
		"not one from the project root":  func(p *plan) { p.Files[0].Path = "../cart.go" },
		"has 121 characters":             func(p *plan) { p.Files[0].Summary = strings.Repeat("가", 121) },
		"stage 1, step 3, which":         func(p *plan) { p.Requirements[0].Step = 3 },
		"R-001 has no row":               func(p *plan) { p.Requirements[0].ID = "R-009" },
		"neither variationPoints":        func(p *plan) { p.NoVariationReason = "" },
		"no rollback":                    func(p *plan) { p.Rollback = nil },
		"a proposal":                     func(p *plan) { p.DesignInputs = []schemas.DesignInput{{Need: "a limit"}} },
		"a real alternative":             func(p *plan) { p.Decisions = []schemas.Decision{{Title: "Guard", Decision: "Guard"}} },
		"rewrites files (--fix)":         func(p *plan) { p.Validation = []string{"eslint --fix ."} },
		"rewrites files (-u)":            func(p *plan) { p.Stages[0].Steps[0].Command = "jest -u" },
		"rewrites files (-w)":            func(p *plan) { p.Stages[1].Validation = []string{"gofmt -w ."} },
		"step 3 is red and": func(p *plan) {
			p.Stages[0].Steps = append(p.Stages[0].Steps, schemas.PlanStep{Kind: schemas.StepRed, Action: "more", Files: []string{"cart.go"}, Command: "go test", Outcome: "FAIL"})
		},
		"cannot be PASS": func(p *plan) { p.Stages[0].Exemption, p.Stages[0].Steps[0].Outcome = schemas.ExemptRefactor, "PASS" },
		"never does":     func(p *plan) { p.Validation = []string{"git push origin main"} },
	} {
		p := plantest.Plan(2)
		spoil(&p)
		faults := inputs{Requirements: []schemas.StatedRequirement{{ID: "R-001"}}}.faults(p)
		if len(faults) != 1 || !strings.Contains(faults[0], want) {
			t.Errorf("want one fault with %q, got %q", want, faults)
		}
	}
}

func TestSoundPlansPass(t *testing.T) {
	for name, vary := range map[string]func(*schemas.Plan){
		"as it is":    func(*schemas.Plan) {},
		"eight steps": func(p *schemas.Plan) { p.Stages[0].Steps = slices.Repeat(p.Stages[0].Steps, 4) },
		"exempt": func(p *schemas.Plan) {
			p.Stages[1].Exemption, p.Stages[1].Steps = schemas.ExemptRefactor, p.Stages[1].Steps[1:]
		},
		"about to-dos": func(p *schemas.Plan) {
			p.Risks = []string{"The todo list in TODO.md goes, and so does each `TODO` comment."}
			p.Validation = []string{"! grep -rn TODO src", "go test ./cart/..."}
		},
		"outcomes in prose": func(p *schemas.Plan) {
			p.Stages[0].Steps[0].Outcome, p.Stages[0].Steps[1].Outcome = "Fails: it divides by zero", "passes"
		},
		"a step that formats": func(p *schemas.Plan) { p.Stages[0].Steps[1].Command = "gofmt -w cart.go" },
		"a catch-all route":   func(p *schemas.Plan) { p.Files[0].Path = "app/[...slug]/page.tsx" },
		"120 wide letters":    func(p *schemas.Plan) { p.Files[0].Summary = strings.Repeat("가", 120) },
	} {
		p := plantest.Plan(2)
		vary(&p)
		if faults := (inputs{}).faults(p); len(faults) > 0 {
			t.Errorf("%s: %q", name, faults)
		}
	}
}

func TestPlaceholdersAreFoundHoweverTheyAreWritten(t *testing.T) {
	for _, words := range []string{"TODO", "todo", "Then TODO.", "TODO: decide", "tbd", "Handle edge cases", "handle the edge-cases", "to be determined", "(FIXME)"} {
		p := plantest.Plan(1)
		if p.Stages[0].ExitContract = words; len(inputs{}.faults(p)) != 1 {
			t.Errorf("%q gave %q", words, inputs{}.faults(p))
		}
	}
}

func TestTestFilesAreToldByName(t *testing.T) {
	for want, paths := range map[bool]string{
		true: "cart_test.go test.sh tests/cart.rs src/cart.spec.ts a/__tests__/b.js test_cart.py conftest.py CartTest.java Shop.Tests/Cart.cs " +
			"spec/cart_spec.rb a/testdata/x.json t/cart.t cart.bats TestCart.java cart.cy.ts main.tftest.hcl t/0001-cart.sh cart.golden",
		false: "cart.go latest.go contest/main.py src/attest.rs inspector.ts Protest.java special.rb",
	} {
		for path := range strings.FieldsSeq(paths) {
			if source.NamedLikeTest(path) != want {
				t.Errorf("NamedLikeTest(%q) = %t", path, !want)
			}
		}
	}
}

func TestAReplanBuildsOnFinishedStagesAndNeverReusesTheirNumbers(t *testing.T) {
	in, p := inputs{Finished: []int{1}}, plantest.Plan(2)
	if faults := in.faults(p); len(faults) != 1 || !strings.Contains(faults[0], "stage 1 is finished") {
		t.Errorf("reusing a number gave %q", faults)
	}
	p.Stages = []schemas.Stage{plantest.Stage(2, 1)}
	if faults := in.faults(p); len(faults) > 0 {
		t.Errorf("depending on a finished stage gave %q", faults)
	}
}

func TestAStageMapIsRefusedExactlyWhenAStageDependsOnItself(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	rapid.Check(t, func(t *rapid.T) {
		p := plantest.Plan(rapid.IntRange(1, 6).Draw(t, "stages"))
		for i := range p.Stages {
			p.Stages[i].DependsOn = rapid.SliceOfN(rapid.IntRange(1, len(p.Stages)), 0, 2).Draw(t, "dependsOn")
		}
		cyclic := slices.ContainsFunc(p.Stages, func(s schemas.Stage) bool {
			dependants := withDependants([]int{s.Number}, p.Stages)
			return slices.ContainsFunc(s.DependsOn, func(n int) bool { return slices.Contains(dependants, n) })
		})
		p.Stages = rapid.Permutation(p.Stages).Draw(t, "order")
		if faults := (inputs{}).faults(p); cyclic != (len(faults) > 0) {
			t.Fatalf("cyclic is %t, and the faults are %q", cyclic, faults)
		}
	})
}
