package planning

import (
	"fmt"
	"strings"
	"testing"

	"okstra/internal/brief"
	"okstra/internal/config"
	"okstra/internal/planfile"
	"okstra/internal/run"
	"okstra/internal/testkit/plantest"
	"okstra/schemas"
)

func designedPlan() schemas.Plan {
	p := plantest.Plan(1)
	p.Stages[0].Steps[1].Action = "GREEN: call the partner API"
	p.Design = &schemas.Design{
		Surfaces: []schemas.SurfaceRow{{Stage: 1, Kind: schemas.SurfaceExternal, Evidence: "partner API", Handling: schemas.PrepItem, Inputs: []string{"DI-1"}}},
		Inputs: []schemas.PreparedInput{{
			ID: "DI-1", Kind: schemas.SurfaceExternal, Stages: []int{1}, DesignInput: schemas.DesignInput{Need: "the fields", Proposal: "id and sum", Status: schemas.InputProvisional},
			Assumption: "sums are cents", SafeDefault: "refuse others", Guardrails: "log them", ReviewWhen: "at release", IfStillOpen: "it stays off",
			Sample: schemas.Sample{Path: "testdata/order.json", Source: "staging", Captured: "May"},
		}},
		Variations: []schemas.Variation{{Behaviour: "paying", Implementations: []string{"card", "bank"}, Evidence: "the brief", ExtractedAs: "port", Stage: 1}},
		Seams:      []schemas.Seam{{Stage: 1, Boundary: "the client", Injection: "an argument", Replacement: "a local server"}},
		Reach:      "checkout", RollbackSignal: "refused orders",
	}
	return p
}

func TestAMissedRuleIsAWarningAndNoRefusal(t *testing.T) {
	type plan = schemas.Plan
	for want, spoil := range map[string]func(*inputs, *plan){
		"":                                    func(*inputs, *plan) {},
		"has 0 rows for it":                   func(_ *inputs, p *plan) { p.Design = nil },
		"has 2 rows for it":                   func(_ *inputs, p *plan) { p.Design.Surfaces = append(p.Design.Surfaces, p.Design.Surfaces[0]) },
		"which has no such surface":           func(_ *inputs, p *plan) { p.Stages[0].Steps[1].Action = "GREEN: return early" },
		"gives other evidence":                func(_ *inputs, p *plan) { p.Design.Surfaces[0].Evidence = "a hunch" },
		"design inputs that name it back":     func(_ *inputs, p *plan) { p.Design.Inputs = nil },
		"set aside with no reason":            func(_ *inputs, p *plan) { p.Design.Surfaces[0].Handling = schemas.NotApplicable },
		"inline-contract with no real sample": func(_ *inputs, p *plan) { p.Design.Surfaces[0].Handling, p.Design.Inputs = schemas.InlineContract, nil },
		"made-up fixtures is no proof":        func(_ *inputs, p *plan) { p.Design.Inputs[0].Sample.Captured = "" },
		"is provisional, and lacks":           func(_ *inputs, p *plan) { p.Design.Inputs[0].Guardrails = "" },
		"is blocked, though not by policy":    func(_ *inputs, p *plan) { p.Design.Inputs[0].Status = schemas.InputBlocked },
		"needs two implementations":           func(_ *inputs, p *plan) { p.Design.Variations[0].Implementations = []string{"card"} },
		"not extracted as a port":             func(_ *inputs, p *plan) { p.Design.Variations[0].ExtractedAs = "function" },
		"how it is injected":                  func(_ *inputs, p *plan) { p.Design.Seams[0].Injection = "" },
		"what would start a rollback":         func(_ *inputs, p *plan) { p.Design.RollbackSignal = "" },
		"carries the brief's end state ES-002": func(in *inputs, _ *plan) {
			in.EndStates = append(in.EndStates, brief.EndState{ID: "ES-002", Statement: "It is logged."})
		},
		"R-001 is not covered (gap): No time.": func(_ *inputs, p *plan) {
			p.Requirements[0].Status, p.Requirements[0].Note, p.Requirements[0].Step = schemas.Gap, "No time.", 0
		},
		"No requirement asks for stage 2": func(_ *inputs, p *plan) { p.Stages = append(p.Stages, plantest.Stage(2)) },
		"R-002 is not among": func(_ *inputs, p *plan) {
			p.Requirements = append(p.Requirements, schemas.Coverage{ID: "R-002", Statement: "More.", Stage: 1, Step: 2})
		},
		`placeholder "add appropriate error`:  func(_ *inputs, p *plan) { p.Files[0].Details = "Then add appropriate error handling." },
		`placeholder "Similar to step"`:       func(_ *inputs, p *plan) { p.Files[0].Details = "Similar to step 1." },
		"reads .okstra/":                      func(_ *inputs, p *plan) { p.Validation = []string{"sh .okstra/check.sh"} },
		"does not say what it requires":       func(_ *inputs, p *plan) { p.Stages[0].Conformance.Command = "sh qa.sh" },
		"neither a draft record nor a reason": func(in *inputs, _ *plan) { in.ADRCandidates = []string{"which queue"} },
	} {
		p := designedPlan()
		in := inputs{
			Style: config.Hexagonal, EndStates: []brief.EndState{{ID: "ES-001", Statement: "It checks out."}},
			Requirements: []schemas.StatedRequirement{{ID: "R-001", Source: "ES-001"}},
		}
		spoil(&in, &p)
		if notes := in.notes(p); len(notes) != min(len(want), 1) || !strings.Contains(fmt.Sprint(notes), want) {
			t.Errorf("want one warning with %q, got %q", want, notes)
		}
		if faults := in.faults(p); len(faults) > 0 {
			t.Errorf("with %q the plan is refused: %q", want, faults)
		}
	}
}

func TestADesignComesBackFromTheEditorAsItWas(t *testing.T) {
	data, err := planfile.Encode(designedPlan())
	if err != nil {
		t.Fatal(err)
	}
	if back, err := planfile.Decode(string(data), "plan"); err != nil || !alike(back, designedPlan()) {
		t.Errorf("came back as %+v: %v", back, err)
	}
}

func TestOnlyCoveredRowsAndConfirmedDeviationsPass(t *testing.T) {
	s := run.State{Clarifications: []schemas.Clarification{{ID: "C-001", Status: schemas.Resolved, Answer: "Yes."}}}
	for row, passes := range map[schemas.Coverage]bool{
		{}: true, {Status: schemas.Covered}: true, {Status: schemas.Deviation, Note: "TSV, by C-001"}: true,
		{Status: schemas.Gap, Note: "C-001"}: false, {Status: schemas.Deviation, Note: "TSV, by C-009"}: false, {Status: schemas.CoverageBlocked}: false,
	} {
		if got := len(uncovered(s, schemas.Plan{Requirements: []schemas.Coverage{row}})) == 0; got != passes {
			t.Errorf("%+v passes: %t", row, got)
		}
	}
}

func TestTheLedgerSaysWhatEachAnswerSuperseded(t *testing.T) {
	previous, next := &schemas.PlanRecord{Plan: plantest.Plan(1)}, plantest.Plan(1)
	next.Stages[0].Validation = []string{"make lint"}
	for answer, want := range map[string]string{
		"Do not use `go vet`.":   "[{C-001 superseded [P-Val-1] []}] 0",
		"Be quick, as in other.": "[{C-001 no-dependent-statement [] []}] 0",
		"Rename cart_test.go.":   "[{C-001 not-taken-in [] [P-Step-1.1]}] 1",
	} {
		c := schemas.Clarification{ID: "C-001", Status: schemas.Answered, Answer: answer, Disposition: schemas.AsRequestRevision}
		rows, warnings := inputs{Previous: previous, Sweeps: sweeps(*previous, []schemas.Clarification{c})}.ledger(next)
		if got := fmt.Sprint(rows, len(warnings)); got != want {
			t.Errorf("%q gives %s, want %s", answer, got, want)
		}
	}
}
