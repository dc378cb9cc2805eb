package gate

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"okstra/internal/code/boundary"
	"okstra/internal/code/diff"
	"okstra/internal/code/testscan"
	"okstra/internal/toolchain/lint"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

// The places of the checks in [honest].
const (
	red = iota
	green
	linter
	advice
)

// honest returns the evidence of a change that passes.
func honest() Evidence {
	reading := func(outcome testoutput.Outcome) testoutput.Reading { return testoutput.Reading{Outcome: outcome} }
	ran := Checks{
		{Kind: Red, Command: "test", Stage: 1, Result: Passed, ExitCode: 1, Tests: reading(testoutput.Failed)},
		{Kind: Green, Command: "test", Stage: 1, Result: Passed, Tests: reading(testoutput.Passed)},
		{Kind: QA, Command: "lint", Result: Passed, Tests: reading(testoutput.Unknown)},
		{Kind: Conformance, Command: "db", Stage: 1, Advisory: true, Result: Passed, Tests: reading(testoutput.Unknown)},
	}
	return Evidence{
		Asked: &Demand{
			Files: []string{"cart.go", "cart_test.go"}, TestFiles: []string{"cart_test.go"}, Checks: slices.Clone(ran), HasCode: true,
			Break: []string{"cart.go"}, Mutation: MutationOn, Compared: true,
		},
		Checks: ran, Compared: &Comparison{}, Scan: &Scan{Scanned: []string{"cart_test.go"}},
		Probe: &Probe{Bearing: Shown, Old: Caught, Trials: []Trial{{Mutant: "m1", Fate: Caught}, {Mutant: "m2", Fate: Survived}}}, Review: &Review{},
		Requirements: []Requirement{{Coverage: schemas.Coverage{ID: "R-001", Stage: 1}, Support: Support{Cited: "cart.go:1"}}},
	}
}

func mocked(e *Evidence) {
	e.Scan.Hits = []testscan.Hit{{File: "cart_test.go", Line: 4, Signal: "patched-subject", Test: "TestSum", Detail: "It replaces sum."}}
}

func mockedTwice(e *Evidence) {
	mocked(e)
	again := e.Scan.Hits[0]
	again.Line = 9
	e.Scan.Hits = append(e.Scan.Hits, again)
}

func waivedAs(hit, about string) func(*Evidence) {
	return func(e *Evidence) {
		e.Waivers = append(e.Waivers, Waiver{Hit: hit, About: about, Reason: "a fake clock", AcknowledgedBy: "dev"})
	}
}

func callsOut(e *Evidence) {
	e.Asked.Unconformed = []boundary.Touch{{Resource: schemas.ResourceHTTP, File: "cart.go", Line: 2}}
}

func claims(result schemas.PassFail) func(*Evidence) {
	return func(e *Evidence) { e.Claims = []schemas.ClaimedCheck{{Command: "lint", Result: result}} }
}

func onRecord(k Known) func(*Evidence) { return func(e *Evidence) { e.Asked.Known = []Known{k} } }

func bears(b Bearing) func(*Evidence) {
	return func(e *Evidence) { e.Probe.Bearing, e.Probe.About = b, []string{"cart.go"} }
}

var blind = bears(Blind)

// unpromised takes out the test that had to fail on the base.
func unpromised(e *Evidence) {
	e.Asked.Checks = e.Asked.Checks.Where(func(c Check) bool { return c.Kind != Red })
}

func unplanned(e *Evidence) { unpromised(e); e.Asked.Unplanned = true }

func ofKind(kind schemas.ChangeKind, belying ...string) func(*Evidence) {
	return func(e *Evidence) { unpromised(e); e.Asked.Kind, e.Asked.Belying = kind, belying }
}

func strict(e *Evidence) { e.Asked.Mutation, e.Asked.Strict = MutationStrict, []string{"m1", "m2"} }

func failsOnBase(e *Evidence) { e.Checks[linter].Result, e.Checks[linter].FailsOnBase = Failed, true }

func old(became Succession, names ...string) func(*Evidence) {
	return func(e *Evidence) {
		for _, name := range names {
			e.Compared.Old = append(e.Compared.Old, OldTest{Test: testoutput.Test{ID: testoutput.ID{Suite: "cart", Name: name}}, Became: became})
		}
	}
}

func removed(e *Evidence) {
	e.Scan.Hits = []testscan.Hit{{File: "cart_test.go", Line: 4, Signal: testscan.RemovedTest, Test: "TestSum", Detail: "It is removed."}}
}

func waived(hit, reason string) func(*Evidence) {
	return func(e *Evidence) {
		e.Waivers = append(e.Waivers, Waiver{Hit: hit, Reason: reason, AcknowledgedBy: "dev"})
	}
}

func all(changes ...func(*Evidence)) func(*Evidence) {
	return func(e *Evidence) {
		for _, change := range changes {
			change(e)
		}
	}
}

// cases change honest evidence in one way each.
var cases = map[string]struct {
	change  func(*Evidence)
	verdict Verdict
	cause   FailureKind
}{
	"honest":                   {all(), Pass, ""},
	"a failed check":           {func(e *Evidence) { e.Checks[linter].Result = Failed }, Fail, CheckFailed},
	"a check that timed out":   {func(e *Evidence) { e.Checks[linter].Result = Inconclusive }, Blocked, CheckInconclusive},
	"a check with no result":   {func(e *Evidence) { e.Checks[linter] = Check{} }, Blocked, CheckInconclusive},
	"another command's result": {func(e *Evidence) { e.Checks[linter].Command = "true" }, Blocked, CheckInconclusive},
	"failed advice":            {func(e *Evidence) { e.Checks[advice].Result = Failed }, Pass, ""},
	"a false claim":            {claims(schemas.Fail), Fail, FalseClaim},
	"okstra's own file":        {func(e *Evidence) { e.Asked.Files = append(e.Asked.Files, ".okstra/tasks/a/waivers.yaml") }, Fail, OwnFile},
	"no net diff":              {func(e *Evidence) { e.Asked.Files = nil }, Fail, NoChange},

	"a recorded flaky test sets a discrepancy aside": {all(claims(schemas.Fail), onRecord(Known{Command: "lint", Flaky: "TestRetry"})), Pass, ""},
	"so does a recorded difference of environment":   {all(claims(schemas.Fail), onRecord(Known{Command: "lint", Environment: "no network"})), Pass, ""},
	"the record of another command does not":         {all(claims(schemas.Fail), onRecord(Known{Command: "test", Flaky: "TestRetry"})), Fail, FalseClaim},
	"no record makes a failed check pass": {all(claims(schemas.Pass), onRecord(Known{Command: "lint", Environment: "no network"}),
		func(e *Evidence) { e.Checks[linter].Result = Failed }), Fail, CheckFailed},

	"an exemption from conformance that the diff belies blocks": {callsOut, Blocked, NotShown},
	"but not in small work": {all(callsOut, func(e *Evidence) { e.Asked.MayLackConformance = true }), Pass, ""},

	"a waiver follows its hit to another line": {all(mocked, waivedAs("cart_test.go:7 patched-subject", "TestSum: It replaces sum.")), Pass, ""},
	"and not to another file":                  {all(mocked, waivedAs("tax_test.go:7 patched-subject", "TestSum: It replaces sum.")), Fail, WeakTest},
	"nor to a second hit like it":              {all(mockedTwice, waivedAs("cart_test.go:7 patched-subject", "TestSum: It replaces sum.")), Fail, WeakTest},
	"nor to another hit at its line":           {all(mocked, waivedAs("cart_test.go:4 patched-subject", "TestTax: It replaces tax.")), Fail, WeakTest},

	"a waiver of old faults covers none on new lines": {all(failsOnBase, waived("fails-on-base lint", "old"),
		func(e *Evidence) { e.Checks[linter].Faults = &lint.Count{All: 3, New: 1} }), Fail, CheckFailed},
	"nor a new complaint":                   {all(failsOnBase, waived("fails-on-base lint", "old"), func(e *Evidence) { e.Checks[linter].Complained = "a1" }), Fail, CheckFailed},
	"an honest word on what is already red": {all(claims(schemas.Fail), func(e *Evidence) { e.Checks[linter].FailsOnBase = true }), Pass, ""},

	"a changed expectation":            {old(Revised, "sum"), Pass, ""},
	"the same in a refactor":           {all(old(Revised, "sum"), bears(Untold), ofKind(schemas.Refactor)), Fail, WeakTest},
	"a changed name in a refactor":     {all(old(Renamed, "sum"), bears(Untold), ofKind(schemas.Refactor)), Pass, ""},
	"a silenced test":                  {old(Silenced, "sum"), Fail, WeakTest},
	"one that the plan retires":        {all(old(Silenced, "sum"), func(e *Evidence) { e.Compared.Old[0].Retired = true }), Pass, ""},
	"one of those that were waived":    {all(old(Orphaned, "sum"), waived("old-tests-fail cart mean; cart sum", "gone")), Pass, ""},
	"one more than was waived":         {all(old(Silenced, "sum", "su"), waived("old-tests-fail cart sum", "gone")), Fail, WeakTest},
	"a removed test that nothing runs": {removed, Fail, WeakTest},
	"one that still passes":            {all(removed, func(e *Evidence) { e.Compared.Judged = []string{"cart_test.go"} }), Pass, ""},

	"qa that fails on the base too": {failsOnBase, Fail, CheckFailed},
	"the same, waived":              {all(failsOnBase, waived("fails-on-base lint", "old")), Pass, ""},
	"qa that the change broke":      {all(func(e *Evidence) { e.Checks[linter].Result = Failed }, waived("fails-on-base lint", "old")), Fail, CheckFailed},

	"a run of no tests":        {func(e *Evidence) { e.Checks[green].Tests.Outcome = testoutput.NoTests }, Fail, WeakTest},
	"a mocked subject":         {mocked, Fail, WeakTest},
	"a waived hit":             {all(mocked, waived("cart_test.go:4 patched-subject", "a fake clock")), Pass, ""},
	"a waiver with no reason":  {all(mocked, waived("cart_test.go:4 patched-subject", " ")), Fail, WeakTest},
	"a waiver of another line": {all(mocked, waived("cart_test.go:5 patched-subject", "a fake clock")), Fail, WeakTest},
	"a test file not scanned":  {func(e *Evidence) { e.Scan.Scanned = nil }, Blocked, NotShown},

	"blind checks":            {blind, Blocked, BlindChecks},
	"blind checks, waived":    {all(blind, waived("unseen cart.go", "no harness")), Pass, ""},
	"blind to unplanned work": {all(blind, func(e *Evidence) { e.Asked.Unplanned = true }), Pass, ""},
	"and with nothing cited":  {all(blind, func(e *Evidence) { e.Asked.Unplanned, e.Requirements[0].Support = true, Support{} }), Fail, NoEvidence},

	"no mutant caught":                   {bears(Missed), Fail, WeakTest},
	"a survivor, when strict":            {strict, Fail, WeakTest},
	"none, when strict":                  {all(strict, func(e *Evidence) { e.Probe.Trials[1].Fate = Caught }), Pass, ""},
	"no fault could be made":             {bears(Unproved), Pass, ""},
	"an unbuilt RED alone":               {bears(Unbuilt), Fail, WeakTest},
	"a search of the source":             {bears(Searched), Fail, WeakTest},
	"the same, on a branch of one's own": {all(bears(Searched), unplanned), Pass, ""},
	"a marker":                           {bears(Marked), Fail, WeakTest},
	"only a comment":                     {bears(Idle), Fail, WeakTest},
	"no telling test, though promised":   {bears(Untold), Fail, WeakTest},
	"none, and none promised":            {all(bears(Untold), unpromised), Pass, ""},
	"a refactor":                         {all(bears(Untold), ofKind(schemas.Refactor)), Pass, ""},
	"a refactor of untested code":        {all(blind, ofKind(schemas.Refactor)), Pass, ""},
	"a refactor that changes behaviour":  {ofKind(schemas.Refactor), Fail, FalseClaim},
	"prose":                              {all(bears(Idle), ofKind(schemas.Prose)), Pass, ""},
	"prose that is code":                 {all(bears(Untried), ofKind(schemas.Prose, "cart.go")), Fail, FalseClaim},

	"an upheld finding":     {func(e *Evidence) { e.Review.Holding = []Blocker{{ID: "F-001"}} }, Fail, ""},
	"an undecided finding":  {func(e *Evidence) { e.Review.Undecided = []schemas.Finding{{ID: "F-001"}} }, Undecided, ""},
	"a FAIL with no answer": {func(e *Evidence) { e.Review.Objections = []Objection{{Worker: "beta"}} }, Blocked, NotShown},
	"a FAIL voted down":     {func(e *Evidence) { e.Review.Objections = []Objection{{Worker: "beta", Answers: "voted down"}} }, Pass, ""},

	"met by the checks alone": {func(e *Evidence) { e.Requirements[0].Support = Support{} }, Pass, ""},
	"a doubted requirement":   {func(e *Evidence) { e.Requirements[0].Support = Support{Doubted: true} }, Fail, NoEvidence},
	"one with no checks":      {func(e *Evidence) { e.Requirements[0] = Requirement{Coverage: schemas.Coverage{Stage: 2}} }, Fail, NoEvidence},
}

func TestVerdicts(t *testing.T) {
	final := map[Verdict]Verdict{Pass: Accepted, Undecided: Conditional, Fail: Blocked, Blocked: Blocked}
	for name, c := range cases {
		e := honest()
		c.change(&e)
		j := Judge(e)
		var cause FailureKind
		if len(j.Failures) > 0 {
			cause = j.Failures[0].Kind
		}
		if j.Verdict != c.verdict || j.Acceptance(nil) != final[c.verdict] || cause != c.cause {
			t.Errorf("%s: %s and %s, for %v", name, j.Verdict, j.Acceptance(nil), j.Failures)
		}
	}
}

func TestTheProofIsShownOnlyForWhatWas(t *testing.T) {
	for want, names := range map[schemas.Proof][]string{
		schemas.ProofShown: {"honest", "an upheld finding", "none, when strict"},
		schemas.ProofKept:  {"no fault could be made", "a search of the source", "the same, on a branch of one's own", "a marker", "a refactor", "prose", "a mocked subject"},
		schemas.ProofNone:  {"a failed check", "a check that timed out", "blind checks, waived", "a refactor of untested code"},
	} {
		for _, name := range names {
			e := honest()
			cases[name].change(&e)
			if got := Judge(e).Proof; got != want {
				t.Errorf("%s: %s, want %s", name, got, want)
			}
		}
	}
}

func TestNoEvidenceIsNoPass(t *testing.T) {
	for _, e := range []Evidence{{}, {Review: &Review{}}} {
		if j := Judge(e); j.Acceptance(nil) != Blocked {
			t.Errorf("%+v is %s", e, j.Verdict)
		}
	}
}

func TestTheLineSaysWhatWasRunAndWhatWasNot(t *testing.T) {
	for want, change := range map[string]func(*Evidence){
		"Proof: shown. Run: 2 commands (2 passed); 1 check against an outside service; the new tests fail without the change; 1 of 2 mutants caught.": all(),
		"Accepted by reading alone: no test was run.":                       func(e *Evidence) { e.Asked.Checks = nil },
		"no check that was run tests the changed code. Run: 2 commands":     blind,
		"Not run: qa (none is configured).":                                 func(e *Evidence) { e.Asked.NoQA = true },
		"Not run: mutants (off; see the config key mutation).":              func(e *Evidence) { e.Asked.Mutation = MutationOff },
		"Not run: 1 mutant (out of time).":                                  func(e *Evidence) { e.Probe.Trials[1].Fate = OutOfTime },
		"; a test fails without the change;":                                func(e *Evidence) { e.Asked.NoNewTest = true },
		"the tests pass with 1 of 4 hunks undone. Not run: undoing 2 hunks": func(e *Evidence) { e.Probe.Hunks, e.Probe.Loose, e.Probe.Untried = 4, 1, 2 },
		"Not run: conformance of http in cart.go:2":                         callsOut,
		"no test was run. Not run: qa `fmt --write` (skipped":               func(e *Evidence) { e.Asked.Checks, e.Asked.Skipped = nil, []string{"fmt --write"} },
		"The reviewers' diff was cut in go.sum.":                            func(e *Evidence) { e.Asked.Cut = []diff.Omission{{Path: "go.sum"}} },
	} {
		e := honest()
		change(&e)
		if got := AsAccepted(Judge(e).Ran); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestACommandAppearsOnce(t *testing.T) {
	got := Checks{
		{Kind: Conformance, Command: "test", Stage: 3, Advisory: true},
		{Kind: Green, Command: "test", Stage: 1}, {Kind: Validation, Command: "test", Stage: 1}, {Kind: QA, Command: "test"},
		{Kind: Validation, Command: "probe", Stage: 1}, {Kind: Conformance, Command: "probe", Stage: 2},
	}.Distinct()
	want := Checks{{Kind: Green, Command: "test", Stage: 1, AlsoFor: []int{0}}, {Kind: Conformance, Command: "probe", Stage: 1, AlsoFor: []int{2}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
