package gate

import (
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

// Lines are those of a hunk.
type Lines = schemas.Lines

// A Probe is what the tests did on the old code, and on the new with parts undone or faults put in.
type Probe struct {
	Bearing Bearing `json:"bearing"`
	// About names what the bearing is about: files, mutants or a command. Cause is the likely reason for Blind.
	About []string `json:"about,omitempty"`
	Cause string   `json:"cause,omitempty"`
	// Old is what became of the old code, as of a mutant. It is empty if the tests were not run on that.
	Old Fate `json:"old,omitempty"`
	// Telling are the first of the tests that fail on the old code and pass now, where the runner names them.
	Telling []testoutput.ID `json:"telling,omitempty"`
	Trials  []Trial         `json:"trials,omitempty"`
	// Hunks counts those of production code. Of these, Loose were undone with none of those tests failing, and Untried were not reached in time.
	Hunks   int `json:"hunks,omitempty"`
	Loose   int `json:"loose,omitempty"`
	Untried int `json:"untried,omitempty"`
	// Unheld are the first of the loose ones.
	Unheld []Lines `json:"unheld,omitempty"`
}

// A Bearing is how the tests bear on a change.
type Bearing string

// The bearings of tests that fail on the old code.
const (
	// Shown tests fail for what the code does.
	Shown Bearing = "shown"
	// Unproved ones may, but okstra could make no fault that would show it.
	Unproved Bearing = "unproved"
	// Missed ones pass on every mutant, and Unbuilt ones with the new functions emptied.
	Missed  Bearing = "missed"
	Unbuilt Bearing = "unbuilt"
	// Searched ones answer to the text of the source, and Marked ones to a file that is beside the point.
	Searched Bearing = "searched"
	Marked   Bearing = "marked"
)

// The other bearings.
const (
	// Blind tests pass with the changed code broken.
	Blind Bearing = "blind"
	// Untold ones do not tell the new code from the old.
	Untold Bearing = "untold"
	// Idle is for a change that leaves the product as it was, but for comments.
	Idle Bearing = "idle"
	// Untried is for one with no test to run, or whose stages have each been probed.
	Untried Bearing = "untried"
)

// A Trial is a run of the tests on the head with something altered.
type Trial struct {
	Kind TrialKind `json:"kind,omitempty"`
	// Mutant is its id, or the places that were altered.
	Mutant string `json:"mutant"`
	// Before and After are the line that a mutant changes.
	Before string `json:"before"`
	After  string `json:"after"`
	Fate   Fate   `json:"fate"`
}

// TrialKind is what a trial alters.
type TrialKind string

// The kinds. A Slight mutant changes a text or a number that good tests may well miss. Remarked code has only gained comments, and so must survive.
const (
	Mutated  TrialKind = ""
	Slight   TrialKind = "slight"
	Emptied  TrialKind = "emptied"
	Undone   TrialKind = "undone"
	Broken   TrialKind = "broken"
	Remarked TrialKind = "remarked"
)

// Fate is what the tests did.
type Fate string

// The fates. What does not build, or lacks something that the tests need, is dropped.
const (
	Caught    Fate = "caught"
	Survived  Fate = "survived"
	Dropped   Fate = "dropped"
	OutOfTime Fate = "out-of-time"
)

func (t Trial) String() string {
	return say.F("the tests still pass with the mutant %s (`%s`)", t.Mutant, t.After)
}

// Happened says in words what the tests did.
func (t Trial) Happened() string {
	switch t.Fate {
	case Caught:
		return "a test failed"
	case Survived:
		return "the tests passed"
	case OutOfTime:
		return "not run: out of time"
	default:
		return "it did not build"
	}
}

// Alteration says in words what was altered.
func (t Trial) Alteration() string {
	switch t.Kind {
	case Undone:
		return say.F("undone: %s", t.Mutant)
	case Broken:
		return say.F("broken: %s", t.Mutant)
	case Remarked:
		return say.F("comments added: %s", t.Mutant)
	default:
		return "`" + t.Mutant + "`"
	}
}

// With returns the trials of a kind that met fate.
func (p Probe) With(kind TrialKind, fate Fate) []Trial {
	return list.Where(p.Trials, func(t Trial) bool { return t.Kind == kind && t.Fate == fate })
}
