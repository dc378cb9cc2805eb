package gate

import (
	"slices"
	"strings"

	"okstra/internal/code/testscan"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/secret"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

// A Scan is what reading the changed tests showed.
type Scan struct {
	// Scanned and Skipped account for every changed test file.
	Scanned []string        `json:"scanned,omitempty"`
	Skipped []testscan.Skip `json:"skipped,omitempty"`
	Hits    []testscan.Hit  `json:"hits,omitempty"`
	// Retired are the tests that were removed or skipped as the plan says.
	Retired []testscan.Hit `json:"retired,omitempty"`
	// Secrets are those that the change's commits add, in any file.
	Secrets []secret.Hit `json:"secrets,omitempty"`
}

// Mutation is how mutants count for a change.
type Mutation string

// The modes. A change that is proven had them tried stage by stage.
const (
	MutationOn     Mutation = "on"
	MutationStrict Mutation = "strict"
	MutationOff    Mutation = "off"
	Proven         Mutation = "proven"
)

// probe returns the evidence's, or an empty one.
func (e Evidence) probe() Probe {
	if e.Probe == nil {
		return Probe{}
	}
	return *e.Probe
}

// seen reports whether the checks were shown to see the changed code, or had none to see.
func (e Evidence) seen() bool {
	bearing := e.probe().Bearing
	return len(e.Asked.Break) == 0 || bearing != Blind && bearing.known()
}

func (b Bearing) known() bool {
	return slices.Contains([]Bearing{Shown, Unproved, Missed, Unbuilt, Searched, Marked, Blind, Untold, Idle, Untried}, b)
}

// weighProof asks whether the checks that passed could have failed.
func (j *Judgement) weighProof(e Evidence) {
	// Nothing more was run on a change whose own checks failed.
	failed := slices.ContainsFunc(e.Checks, Check.Stops)
	j.weighScan(e)
	j.weighKind(e)
	if !failed {
		j.weighProbe(e)
	}
}

// Stops reports whether c keeps the change from passing, whatever is waived.
func (c Check) Stops() bool { return !c.Advisory && c.Result != Passed && c.Failure().Hit == nil }

func (j *Judgement) weighScan(e Evidence) {
	if e.Scan == nil {
		j.fail(NotShown, "the scan of the tests is not on record")
		return
	}
	for _, file := range e.Asked.TestFiles {
		if !slices.Contains(e.Scan.Scanned, file) && !slices.ContainsFunc(e.Scan.Skipped, func(s testscan.Skip) bool { return s.File == file }) {
			j.fail(NotShown, "the scan does not account for %s", file)
		}
	}
	j.weighSecrets(e.Scan.Secrets)
	for _, h := range e.Scan.Hits {
		if c := e.Compared; c != nil && h.Signal.Retires() && slices.Contains(c.Judged, h.File) { // the old tests have been run, which settles it
			if len(c.Gone)+len(c.Old) == 0 {
				j.warn("%s:%d: %s", h.File, h.Line, strings.TrimSuffix(h.Detail, "."))
			}
			continue
		}
		if e.Asked.Unplanned && h.Signal == testscan.SkippedNewTest { // it was not promised, and may be for another system
			j.warn("%s:%d: %s", h.File, h.Line, strings.TrimSuffix(h.Detail, "."))
			continue
		}
		j.hit(WeakTest, Hit{Signal: Signal(h.Signal), File: h.File, Line: h.Line, About: strings.TrimPrefix(h.Test+": "+h.Detail, ": ")}, "%s:%d: %s", h.File, h.Line, strings.TrimSuffix(h.Detail, "."))
	}
	for _, h := range e.Scan.Retired {
		j.warn("%s:%d: %s, as planned", h.File, h.Line, strings.TrimSuffix(h.Detail, "."))
	}
}

// weighKind holds a change to what it claims to be.
func (j *Judgement) weighKind(e Evidence) {
	hit := Hit{Signal: WrongKind, About: strings.Join(e.Asked.Belying, " ")}
	switch kind := e.Asked.Kind; {
	case len(e.Asked.Belying) > 0:
		j.hit(FalseClaim, hit, "the change claims the kind %s, yet alters what %s does", kind, some(e.Asked.Belying))
	case kind == schemas.Refactor && e.probe().Bearing == Shown && !e.revisesOldTest(): // which is a hit already
		hit.About = string(kind)
		j.hit(FalseClaim, hit, "the change claims to be a refactor, yet a test fails on the old code for its behaviour, and passes now")
	}
}

// weighProbe holds back work whose tests were promised to bear it out, and do not. Of other work it only says so.
func (j *Judgement) weighProbe(e Evidence) {
	p, d := e.probe(), e.Asked
	promised := slices.ContainsFunc(d.Checks, func(c Check) bool { return c.Kind == Red })
	planned := !d.Unplanned && d.Kind.IsBehaviour()
	weak := func(signal Signal, format string, args ...any) {
		if promised || planned && !d.NoNewTest && (signal == NoMutantCaught || signal == UnbuiltRed) {
			j.hit(WeakTest, Hit{Signal: signal, About: strings.Join(p.About, ", ")}, format, args...)
		} else {
			j.warn(format, args...)
		}
	}
	survivors := p.With(Mutated, Survived)
	switch p.Bearing {
	case Shown:
	case Unproved:
		j.warn("a test fails without the change, but okstra could make no fault that shows it to judge behaviour")
	case Missed:
		if d.Mutation != MutationStrict || len(survivors) == 0 {
			weak(NoMutantCaught, "the tests caught none of the faults that okstra put into the new code, so they may assert nothing: %s", some(p.About))
			survivors = nil
		}
	case Unbuilt:
		weak(UnbuiltRed, "without the change `%s` only fails to import or compile, and no caught mutant shows that its tests assert anything", some(p.About))
	case Searched:
		weak(SourceSearch, "the tests answer to comments in %s, so they search the source and do not run it", some(p.About))
	case Marked:
		weak(MarkerFile, "the tests only look for %s, which shows nothing of what the code does", some(p.About))
	case Blind:
		blind := say.F("the checks pass with %s broken, so they do not test this code. %s", some(p.About), strings.TrimSuffix(p.Cause, "."))
		if planned {
			j.hit(BlindChecks, Hit{Signal: Unseen, About: strings.Join(p.About, " ")}, "%s", blind)
		} else {
			j.risk(blind, "a test that does load this code fails")
		}
	case Idle:
		if promised {
			weak(NoBehaviour, "the change alters only comments or tests, so no test can fail for its behaviour. If that is all the job, give its kind as prose or tests")
		}
	case Untold, Untried:
		if promised {
			weak(NoBehaviour, "no test both fails without the change and passes with it")
		}
	default:
		j.fail(NotShown, "it is not on record what the tests did with the change undone")
	}
	for _, t := range survivors {
		if d.Mutation == MutationStrict {
			j.hit(WeakTest, Hit{Signal: Survivor, About: t.Mutant}, "%s", t)
		} else {
			j.warn("%s", t)
		}
	}
	for _, id := range d.Strict {
		if !slices.ContainsFunc(p.Trials, func(t Trial) bool { return t.Mutant == id && t.Kind == Mutated && t.Fate.known() }) && (p.Bearing == Shown || p.Bearing == Missed) {
			j.fail(NotShown, "the trial of the mutant %s is not on record", id)
		}
	}
	if j.Unheld = p.Unheld; len(p.Unheld) > 0 && p.Bearing == Shown {
		j.warn("no new test fails with these lines undone: %s", some(list.Map(p.Unheld, Lines.String)))
	}
}

func (f Fate) known() bool { return slices.Contains([]Fate{Caught, Survived, Dropped, OutOfTime}, f) }

// proofOf says how far the tests bore out a change against which failures stand.
func proofOf(e Evidence, failures []Failure) schemas.Proof {
	has := func(kinds ...FailureKind) bool {
		return slices.ContainsFunc(failures, func(f Failure) bool { return slices.Contains(kinds, f.Kind) })
	}
	switch bearing := e.probe().Bearing; {
	case !slices.ContainsFunc(e.Checks, Check.passedTests), slices.ContainsFunc(e.Checks, Check.Stops), has(CheckFailed, CheckInconclusive):
		return schemas.ProofNone
	case e.Asked.Bar != Full:
		return schemas.ProofKept
	case bearing == Blind, !bearing.known():
		return schemas.ProofNone
	case len(failures) == 0 && (bearing == Shown || bearing == Untried && e.Asked.Inherited == schemas.ProofShown):
		return schemas.ProofShown
	default:
		return schemas.ProofKept
	}
}

// passedTests reports whether c passed at the head, and ran tests or may have.
func (c Check) passedTests() bool {
	tested := c.Passes > 0 || c.ByExitCode || c.Tests.Outcome == testoutput.Passed || c.Kind != QA
	return c.Kind != Red && !c.Advisory && c.Result == Passed && c.Tests.Outcome != testoutput.NoTests && tested
}

// Some lists the first few of names.
func Some(names []string) string { return some(names) }

// some lists the first few of names.
func some(names []string) string {
	const few = 3
	if len(names) > few {
		return say.F("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return say.Join(names, ", ")
}
