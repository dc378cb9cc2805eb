package gate

import (
	"slices"
	"strings"

	"okstra/internal/code/testscan"
	"okstra/internal/lang/say"
	"okstra/internal/secret"
	"okstra/internal/toolchain/testoutput"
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

// A Sight is what the checks did with the changed production files broken.
type Sight struct {
	Result SightResult `json:"result"`
	// Command is the one that noticed, and Cause the likely reason why none did.
	Command string `json:"command,omitempty"`
	Cause   string `json:"cause,omitempty"`
}

// SightResult says whether the checks see the tree that they run in.
type SightResult string

// The results.
const (
	Seen  SightResult = "seen"
	Blind SightResult = "blind"
)

// Mutation is how mutants count for a change.
type Mutation string

// The modes. Without new tests there is nothing to try mutants on, and a change that is proven had them tried stage by stage.
const (
	MutationOn     Mutation = "on"
	MutationStrict Mutation = "strict"
	MutationOff    Mutation = "off"
	NoNewTests     Mutation = "no-new-tests"
	Proven         Mutation = "proven"
)

// A Trial is a run of the tests on one mutant.
type Trial struct {
	Mutant string `json:"mutant"`
	// Before and After are the line that it changes.
	Before string `json:"before"`
	After  string `json:"after"`
	Fate   Fate   `json:"fate"`
}

// Fate is what became of a mutant.
type Fate string

// The fates. One that does not build is dropped.
const (
	Caught    Fate = "caught"
	Survived  Fate = "survived"
	Dropped   Fate = "dropped"
	OutOfTime Fate = "out-of-time"
	NotRun    Fate = "not-run"
)

func (t Trial) String() string {
	return say.F("the tests still pass with the mutant %s (`%s`)", t.Mutant, t.After)
}

// trials returns those of the mutants that were asked for and met fate.
func (e Evidence) trials(fate Fate) []Trial {
	return slices.DeleteFunc(slices.Clone(e.Trials), func(t Trial) bool { return t.Fate != fate || !slices.Contains(e.Asked.Mutants, t.Mutant) })
}

func (e Evidence) spareCaught() bool {
	return slices.ContainsFunc(e.Trials, func(t Trial) bool { return t.Fate == Caught && slices.Contains(e.Asked.Spares, t.Mutant) })
}

// seen reports whether the checks were shown to see the changed code, or had none to see.
func (e Evidence) seen() bool {
	return len(e.Asked.Break) == 0 || (e.Sight != nil && e.Sight.Result == Seen)
}

// weighProof asks whether the checks that passed could have failed.
func (j *Judgement) weighProof(e Evidence) {
	// Nothing more was run on a change whose own checks failed.
	failed := slices.ContainsFunc(e.Checks, Check.Stops)
	j.weighScan(e)
	if !failed {
		j.weighSight(e)
		j.weighMutants(e)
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
		j.hit(WeakTest, Hit{Signal: Signal(h.Signal), File: h.File, Line: h.Line, About: strings.TrimPrefix(h.Test+": "+h.Detail, ": ")}, "%s:%d: %s", h.File, h.Line, strings.TrimSuffix(h.Detail, "."))
	}
	for _, h := range e.Scan.Retired {
		j.warn("%s:%d: %s, as planned", h.File, h.Line, strings.TrimSuffix(h.Detail, "."))
	}
}

func (j *Judgement) weighSight(e Evidence) {
	if e.seen() {
		return
	}
	if e.Sight == nil || e.Sight.Result != Blind {
		j.fail(NotShown, "it is not on record that the checks see the changed code")
		return
	}
	blind := say.F("the checks pass with %s broken, so they do not test this code. %s", some(e.Asked.Break), strings.TrimSuffix(e.Sight.Cause, "."))
	if e.Asked.MayBeBlind {
		j.risk(blind, "a test that does load this code fails")
	} else {
		j.hit(BlindChecks, Hit{Signal: Unseen, About: strings.Join(e.Asked.Break, " ")}, "%s", blind)
	}
}

func (j *Judgement) weighMutants(e Evidence) {
	// Only a change whose checks are blind has mutants that were not run.
	fates := []Fate{Caught, Survived, Dropped, OutOfTime}
	if !e.seen() {
		fates = append(fates, NotRun)
	}
	for _, id := range e.Asked.Mutants {
		if !slices.ContainsFunc(e.Trials, func(t Trial) bool { return t.Mutant == id && slices.Contains(fates, t.Fate) }) {
			j.fail(NotShown, "the trial of the mutant %s is not on record", id)
		}
	}
	caught, survivors := len(e.trials(Caught)) > 0, e.trials(Survived)
	switch {
	case e.Asked.Mutation == MutationStrict:
		for _, t := range survivors {
			j.hit(WeakTest, Hit{Signal: Survivor, About: t.Mutant}, "%s", t)
		}
	case !caught && len(survivors) > 0:
		ids := make([]string, len(survivors))
		for i, t := range survivors {
			ids[i] = t.Mutant
		}
		j.hit(WeakTest, Hit{Signal: NoMutantCaught, About: strings.Join(ids, ", ")},
			"the tests caught none of the faults that okstra put into the new code, so they may assert nothing: %s", some(ids))
	default:
		for _, t := range survivors {
			j.warn("%s", t)
		}
	}
	j.weighUnbuilt(e)
}

// Unbacked returns the new tests that have not been seen to fail an assertion, on the base or on any mutant, while no mutant has survived either.
func (e Evidence) Unbacked() Checks {
	if len(e.trials(Caught))+len(e.trials(Survived)) > 0 || e.spareCaught() || !e.seen() {
		return nil
	}
	return e.Checks.Where(func(c Check) bool {
		return c.Kind == Red && (c.Tests.Outcome == testoutput.NotBuilt || c.Tests.Outcome == testoutput.NoTests)
	})
}

func (j *Judgement) weighUnbuilt(e Evidence) {
	for _, c := range e.Unbacked() {
		unproven := say.F("without the change `%s` only fails to import or compile, and no caught mutant shows that its tests assert anything", c.Command)
		if e.Asked.Mutation == MutationOff {
			j.warn("%s", unproven)
		} else {
			j.hit(WeakTest, Hit{Signal: UnbuiltRed, About: c.Command}, "%s", unproven)
		}
	}
}

// some lists the first few of names.
func some(names []string) string {
	const few = 3
	if len(names) > few {
		return say.F("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return say.Join(names, ", ")
}
