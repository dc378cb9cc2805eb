package schemas

import "slices"

// A Finding is a claim on record, with what the lead and the voters made of it.
type Finding struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Detail   string   `json:"detail"`
	Severity Severity `json:"severity"`
	// Class is empty while the finding is in the queue.
	Class Class `json:"class"`
	// Authors are worker ids, and Sources their own names for it, as "<worker>:<id>".
	Authors []string `json:"authors"`
	Sources []string `json:"sources"`
	// Merged lists the ids of the findings that were folded into this one.
	Merged []string `json:"merged,omitempty"`
	// Providers counts the distinct providers among those who agree.
	Providers int        `json:"providers"`
	Evidence  []Evidence `json:"evidence"`
	Votes     []Vote     `json:"votes"`
}

// Class is the outcome of the vote on a finding.
type Class string

// The classes.
const (
	FullConsensus    Class = "full-consensus"
	PartialConsensus Class = "partial-consensus"
	WorkerUnique     Class = "worker-unique"
	Contested        Class = "contested"
	Unverified       Class = "unverified"
)

// Rejected reports whether f was voted down, or cites only what does not exist.
func (f Finding) Rejected() bool {
	return f.Class == WorkerUnique || (len(f.Evidence) > 0 && !slices.ContainsFunc(f.Evidence, func(e Evidence) bool { return !e.Invented() }))
}

// Upheld reports whether a gate may rest on f.
func (f Finding) Upheld() bool {
	return (f.Class == FullConsensus || f.Class == PartialConsensus) && !f.Rejected()
}

// Undecided reports whether f is neither upheld nor rejected, which leaves it to the operator.
func (f Finding) Undecided() bool { return !f.Upheld() && !f.Rejected() }

// Is reports whether id names f, or a finding merged into it.
func (f Finding) Is(id string) bool { return f.ID == id || slices.Contains(f.Merged, id) }

// Evidence is a citation that the lead has checked.
type Evidence struct {
	Citation
	Check Check `json:"check"`
	// Excerpt holds the lines around the quote, the first of which is line ExcerptLine.
	Excerpt     []string `json:"excerpt,omitempty"`
	ExcerptLine int      `json:"excerptLine,omitempty"`
}

// Holds reports whether the quote is really in the file. Only such evidence proves or refutes anything.
func (e Evidence) Holds() bool { return e.Check == CheckOK || e.Check == CheckMoved }

// Invented reports whether the citation points at nothing. Evidence may neither hold nor be invented.
func (e Evidence) Invented() bool { return e.Check == CheckNotFound }

// Check is what the lead found where a citation points.
type Check string

// The results of a check. With CheckMoved the citation's line has been corrected.
const (
	CheckOK       Check = "ok"
	CheckMoved    Check = "moved"
	CheckNotFound Check = "not-found"
	// CheckRemoved is for a quote of what the change under review removed. The line is one of the old file.
	CheckRemoved Check = "removed"
	// CheckPlaceOnly is for a place that exists, with a quote too empty or too common to show more.
	CheckPlaceOnly Check = "place-only"
)

// A Vote is one worker's verdict on one finding in one round.
type Vote struct {
	Finding         string     `json:"finding"`
	Worker          string     `json:"worker"`
	Round           int        `json:"round"`
	Verdict         Verdict    `json:"verdict"`
	Reason          string     `json:"reason"`
	SameAs          string     `json:"sameAs,omitempty"`
	CounterEvidence []Evidence `json:"counterEvidence,omitempty"`
}
