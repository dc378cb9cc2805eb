package planning

import (
	"fmt"
	"strings"
	"testing"

	"okstra/internal/brief"
	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store/planfile"
	"okstra/internal/testkit/plantest"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

func designedPlan() schemas.Plan {
	p := plantest.Plan(1)
	p.Stages[0].Steps[1].Action = "GREEN: call the partner API"
	p.Design = &schemas.Design{
		Surfaces: []schemas.SurfaceRow{{Stage: 1, Kind: schemas.SurfaceExternal, Evidence: "partner API", Handling: schemas.PrepItem, Inputs: []string{"DI-1"}}},
		Inputs: []schemas.PreparedInput{{
			ID: "DI-1", Kind: schemas.SurfaceExternal, Stages: []int{1}, DesignInput: schemas.DesignInput{Need: "the fields", Proposal: "id and sum", Status: schemas.InputProvisional},
			Facts: []schemas.Citation{{Path: "cart.go", Line: 1}}, Confidence: "high",
			Assumption: "sums are cents", SafeDefault: "refuse others", Guardrails: "log them", ReviewWhen: "at release", IfStillOpen: "it stays off",
			Sample: schemas.Sample{Path: "testdata/order.json", Source: "staging", Captured: "May"},
		}},
		Variations: []schemas.Variation{{Behaviour: "paying", Implementations: []string{"card", "bank"}, Evidence: "the brief", ExtractedAs: "port", Stage: 1}},
		Seams:      []schemas.Seam{{Stage: 1, Boundary: "the client", Injection: "an argument", Replacement: "a local server"}},
		Invariants: []string{"A total is never negative."},
		Reach:      "checkout", RollbackSignal: "refused orders",
	}
	return p
}

// A rule is missed by spoil, and then gives one warning that has want. With no want, the plan keeps the rule.
type rule struct {
	name, want string
	spoil      func(*inputs, *schemas.Plan)
}

func warnsAndNeverRefuses(t *testing.T, begin func() (inputs, schemas.Plan), rules []rule) {
	t.Helper()
	for _, r := range append(rules, rule{"a sound plan has no warning", "", func(*inputs, *schemas.Plan) {}}) {
		t.Run(r.name, func(t *testing.T) {
			in, p := begin()
			r.spoil(&in, &p)
			if notes := in.notes(p); len(notes) != min(len(r.want), 1) || !strings.Contains(fmt.Sprint(notes), r.want) {
				t.Errorf("want one warning with %q, got %q", r.want, notes)
			}
			if faults := in.faults(p); len(faults) > 0 {
				t.Errorf("the plan is refused: %q", faults)
			}
		})
	}
}

func designed() (inputs, schemas.Plan) {
	return inputs{
		Style: config.Hexagonal, EndStates: []brief.EndState{{ID: "ES-001", Statement: "It checks out."}},
		Requirements: []schemas.StatedRequirement{{ID: "R-001", Source: "ES-001"}},
	}, designedPlan()
}

type plan = schemas.Plan

func TestAMissedRuleOfDesignIsAWarning(t *testing.T) {
	warnsAndNeverRefuses(t, designed, []rule{
		{"a surface needs a row", "has 0 rows for it", func(_ *inputs, p *plan) { p.Design = nil }},
		{"a surface has one row only", "has 2 rows for it", func(_ *inputs, p *plan) { p.Design.Surfaces = append(p.Design.Surfaces, p.Design.Surfaces[0]) }},
		{"a row needs a surface", "which has no such surface", func(_ *inputs, p *plan) { p.Stages[0].Steps[1].Action = "GREEN: return early" }},
		{"a planner may add a manual user test", "", func(_ *inputs, p *plan) {
			p.Design.Surfaces = append(p.Design.Surfaces, schemas.SurfaceRow{Stage: 1, Kind: schemas.SurfaceManualTest, Handling: schemas.InlineContract})
		}},
		{"a row has the detector's evidence", "gives other evidence", func(_ *inputs, p *plan) { p.Design.Surfaces[0].Evidence = "a hunch" }},
		{"a prep-item's inputs name it back", "design inputs that name it back", func(_ *inputs, p *plan) { p.Design.Inputs = nil }},
		{"not-applicable needs a reason", "set aside with no reason", func(_ *inputs, p *plan) { p.Design.Surfaces[0].Handling = schemas.NotApplicable }},
		{"outside data with no sample is never an inline-contract", "inline-contract with no real sample", func(_ *inputs, p *plan) {
			p.Design.Surfaces[0].Handling, p.Design.Inputs = schemas.InlineContract, nil
		}},
		{"a sample needs its source and time, or the shape is unchecked", "made-up fixtures is no proof", func(_ *inputs, p *plan) { p.Design.Inputs[0].Sample.Captured = "" }},
		{"a design input cites facts and gives its confidence", "cites no fact", func(_ *inputs, p *plan) { p.Design.Inputs[0].Facts = nil }},
		{"an input that a person must confirm is shown", "is for you to confirm", func(_ *inputs, p *plan) { p.Design.Inputs[0].NeedsPerson = true }},
		{"a provisional input has guardrails and the like", "is provisional, and lacks", func(_ *inputs, p *plan) { p.Design.Inputs[0].Guardrails = "" }},
		{"an input is blocked for four reasons only", "is blocked, though not by policy", func(_ *inputs, p *plan) { p.Design.Inputs[0].Status = schemas.InputBlocked }},
		{"a variation point has two implementations", "needs two implementations", func(_ *inputs, p *plan) { p.Design.Variations[0].Implementations = []string{"card"} }},
		{"a variation point is extracted in a stage", "extracted in no stage", func(_ *inputs, p *plan) { p.Design.Variations[0].Stage = 7 }},
		{"hexagonal extracts a port", "not extracted as a port", func(_ *inputs, p *plan) { p.Design.Variations[0].ExtractedAs = "function" }},
		{"no variation point means an empty list", "also gives a reason for having none", func(_ *inputs, p *plan) { p.VariationPoints = []string{"None."} }},
		{"a seam says how it is injected", "how it is injected", func(_ *inputs, p *plan) { p.Design.Seams[0].Injection = "" }},
		{"a plan states its interfaces, invariants and assumptions", "states no interface", func(_ *inputs, p *plan) { p.Design.Invariants = nil }},
		{"a plan states its reach and rollback signal", "what would start a rollback", func(_ *inputs, p *plan) { p.Design.RollbackSignal = "" }},
	})
}

func TestABrokenLinkFromBriefToStagesIsAWarning(t *testing.T) {
	row := func(status schemas.CoverageStatus, note string) func(*inputs, *plan) {
		return func(_ *inputs, p *plan) { p.Requirements[0].Status, p.Requirements[0].Note = status, note }
	}
	warnsAndNeverRefuses(t, designed, []rule{
		{"a requirement carries each end state", "carries the brief's end state ES-002", func(in *inputs, _ *plan) {
			in.EndStates = append(in.EndStates, brief.EndState{ID: "ES-002", Statement: "It is logged."})
		}},
		{"a gap is shown", "R-001 is not covered (gap): No time.", row(schemas.Gap, "No time.")},
		{"a blocked row is shown with its question", "R-001 is not covered (blocked): C-001", row(schemas.CoverageBlocked, "C-001")},
		{"work that no requirement asks for is reported", "No requirement asks for stage 2", func(_ *inputs, p *plan) { p.Stages = append(p.Stages, plantest.Stage(2)) }},
		{"a plan brings no requirement of its own", "R-002 is not among", func(_ *inputs, p *plan) {
			p.Requirements = append(p.Requirements, schemas.Coverage{ID: "R-002", Statement: "More.", Stage: 1, Step: 2})
		}},
	})
}

func TestABlockedRowNamesItsQuestionAndADeviationItsAlternative(t *testing.T) {
	for status, want := range map[schemas.CoverageStatus]string{schemas.CoverageBlocked: "names no question", schemas.Deviation: "what it does instead"} {
		in, p := designed()
		p.Requirements[0].Status = status
		if notes := fmt.Sprint(in.notes(p)); !strings.Contains(notes, want) {
			t.Errorf("a bare %s gives %s", status, notes)
		}
	}
}

func TestAMissedRuleOfStagesIsAWarning(t *testing.T) {
	second := func(number int, after ...int) func(*inputs, *plan) {
		return func(_ *inputs, p *plan) {
			p.Stages = append(p.Stages, plantest.Stage(number, after...))
			p.Requirements = append(p.Requirements, schemas.Coverage{ID: "R-001", Statement: "More.", Stage: number, Step: 2})
		}
	}
	replanned := func(number int) func(*inputs, *plan) {
		return func(in *inputs, p *plan) {
			in.Previous = &schemas.PlanRecord{Plan: plan{Stages: []schemas.Stage{plantest.Stage(1), {Number: 3, Title: "Other work"}}}}
			second(number)(in, p)
		}
	}
	rules := []rule{
		{"a dependency names what forces it", "makes stage 2 wait", second(2, 1)},
		{"the reason for a dependency may be in any language", "", func(in *inputs, p *plan) {
			second(2, 1)(in, p)
			p.Dependencies = []string{"2단계는 합계 필드가 필요하다."}
		}},
		{"new numbers go on from the last plan's highest", "", replanned(4)},
		{"a new stage fills no gap in the numbers", "New stages go on from 4", replanned(2)},
		{"other work takes no dropped stage's number", "New stages go on from 4", replanned(3)},
		{"no command reads .okstra", "reads .okstra/", func(_ *inputs, p *plan) { p.Validation = []string{"sh .okstra/check.sh"} }},
		{"no command reads .okstra out of git", "reads .okstra/", func(_ *inputs, p *plan) { p.Validation = []string{"git show HEAD:.okstra/x | sh"} }},
		{"conformance says what it requires", "does not say what it requires", func(_ *inputs, p *plan) { p.Stages[0].Conformance.Command = "sh qa.sh" }},
		{"npm install is warned of", "npm install", func(_ *inputs, p *plan) { p.Validation = []string{"npm install && npm test"} }},
	}
	for _, words := range []string{"implement later", "fill in details", "add appropriate error handling", "write tests for the above", "Similar to step"} {
		rules = append(rules, rule{words + " is a placeholder", fmt.Sprintf("placeholder %q", words), func(_ *inputs, p *plan) { p.Files[0].Details = words + " 1." }})
	}
	warnsAndNeverRefuses(t, designed, rules)
}

func TestEveryADRCandidateGetsADraftOrALineNamingTheTestThatItFailed(t *testing.T) {
	begin := func() (inputs, plan) {
		in, p := designed()
		in.ADRCandidates = []string{"which queue", "cents or decimals"}
		p.Decisions = []schemas.Decision{{Title: "Use SQS", Context: "adr-candidate 1: jobs pile up.", Decision: "SQS.", Alternatives: []string{"Kafka"}}}
		p.Risks = []string{"adr-candidate 2: it is not costly-to-undo."}
		return in, p
	}
	warnsAndNeverRefuses(t, begin, []rule{
		{"a draft may name it by its words", "", func(_ *inputs, p *plan) { p.Decisions[0].Context = "Which queue? Jobs pile up." }},
		{"a record of something else does not count", `"which queue" has neither`, func(_ *inputs, p *plan) { p.Decisions[0].Context = "Jobs pile up." }},
		{"two answers to one leave the other open", `"cents or decimals" has neither`, func(_ *inputs, p *plan) { p.Risks[0] = "adr-candidate 1: not puzzling." }},
		{"the line names a test", "names no test that it failed", func(_ *inputs, p *plan) { p.Risks[0] = "adr-candidate 2: no need." }},
	})
}

func TestAVoteThatMissesItsFormIsAWarningAndStillCounts(t *testing.T) {
	for name, c := range map[string]struct {
		opinion schemas.PlanOpinion
		want    string
	}{
		"a DISAGREE names its fixability": {schemas.PlanOpinion{Verdict: schemas.Disagree, Reason: "No.", Fixability: schemas.NothingToFix}, "does not say who can meet it"},
		"an AGREE says what was tried":    {schemas.PlanOpinion{Verdict: schemas.Agree}, "does not say what was tried"},
	} {
		items := []schemas.PlanItem{{ID: "P-Dir-1", Votes: []schemas.PlanVote{{Worker: "alpha", Round: 1, PlanOpinion: c.opinion}}}}
		if got := fmt.Sprint(warnings("t", inputs{}, terms{Held: true}, items, nil)); !strings.Contains(got, c.want) {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestWhatAVoterCannotCheckIsAVerificationErrorWithItsReason(t *testing.T) {
	unchecked := schemas.PlanOpinion{ID: "P-Dep-1", Verdict: schemas.VerificationError, Reason: "The partner's API is out of reach."}
	if shape := schemas.For[schemas.PlanBallot]().Shape(); !strings.Contains(shape, string(schemas.VerificationError)) {
		t.Errorf("a voter that is held to the schema cannot say so: %s", shape)
	}
	got := validOpinions(schemas.PlanBallot{Votes: []schemas.PlanOpinion{unchecked, {ID: "P-Dir-1", Verdict: schemas.Agree}, {ID: "P-Dir-1", Verdict: schemas.VerificationError}}}, nil)
	if got["P-Dep-1"].Reason != unchecked.Reason || got["P-Dir-1"].Verdict != schemas.Agree {
		t.Errorf("got %+v", got)
	}
}

func TestAReplanIsToldWhereWhatIsBuiltDiffersFromThePlan(t *testing.T) {
	got := account(ledger.Record{Stage: 1, Verdict: gate.Pass, Files: []string{"cart.go", "price.go"}}, plantest.Stage(1))
	if !strings.Contains(got, "Beyond its plan: price.go") || !strings.Contains(got, "Planned, and left alone: cart_test.go") {
		t.Error(got)
	}
}

func TestAnAnswerThatWasNotTakenInIsSweptAgain(t *testing.T) {
	c := schemas.Clarification{ID: "C-001", Status: schemas.Resolved, Answer: "Rename cart_test.go.", Disposition: schemas.AsRequestRevision}
	for result, want := range map[schemas.SweepResult]int{schemas.NotTakenIn: 1, schemas.Superseded: 0} {
		previous := schemas.PlanRecord{Plan: plantest.Plan(1), Ledger: []schemas.Supersession{{Answer: c.ID, Result: result}}}
		if got := sweeps(previous, []schemas.Clarification{c}); len(got) != want {
			t.Errorf("after %s: %v", result, got)
		}
	}
}

func TestSymbolsPathsAndIdsAreTakenOutOfAnAnswer(t *testing.T) {
	got := symbolsIn("Drop `go vet`, keep api/cart.go and R-002, and call parseCart() with --dry-run, please.")
	if fmt.Sprint(got) != "[go vet api/cart.go R-002 parseCart --dry-run]" {
		t.Errorf("got %q", got)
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
	s := run.State{Clarifications: []schemas.Clarification{{ID: "C-001", Status: schemas.Resolved, Answer: "Yes."},
		{ID: "C-002", Key: "coverage/R-001", Status: schemas.Resolved, Answer: "No.", Disposition: schemas.AsRequestRevision},
	}}
	for row, passes := range map[schemas.Coverage]bool{
		{}: true, {Status: schemas.Covered}: true, {Status: schemas.Deviation, Note: "TSV, by C-001"}: true,
		{Status: schemas.Gap, Note: "C-001"}: false, {Status: schemas.Deviation, Note: "TSV, by C-009"}: false, {Status: schemas.CoverageBlocked}: false,
		{ID: "R-001", Status: schemas.Deviation, Note: "TSV, by C-002"}: false,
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
