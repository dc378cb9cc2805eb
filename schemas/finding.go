package schemas

import (
	"slices"
	"strings"
	"time"
)

// A Finding is a claim on record, with what the lead and the voters made of it.
type Finding struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	// Severity is the one that the vote gave it. RaisedAs is its authors' own, where that differs.
	Severity Severity `json:"severity"`
	RaisedAs Severity `json:"raisedAs,omitempty"`
	// Class is empty while the finding is in the queue.
	Class Class `json:"class"`
	// Ruling is set where more than the count of votes decides whether it is upheld.
	Ruling Ruling `json:"ruling,omitempty"`
	// Weight is set where the vote was also on whether the finding matters, and Relevance where voters said why it does not.
	Weight    Weight    `json:"weight,omitempty"`
	Relevance Relevance `json:"relevance,omitempty"`
	// Candidate names the change that it is about, in a run that has several.
	Candidate string `json:"candidate,omitempty"`
	// Authors are worker ids, and Sources their own names for it, as "<worker>:<id>".
	Authors []string `json:"authors"`
	Sources []string `json:"sources"`
	// Merged lists the ids of the findings that were folded into this one.
	Merged []string `json:"merged,omitempty"`
	// Providers counts the distinct providers among those who agree.
	Providers int        `json:"providers"`
	Evidence  []Evidence `json:"evidence"`
	Votes     []Vote     `json:"votes"`
	// Checks holds those that its authors and voters gave, oldest first.
	Checks []CheckRun `json:"checks,omitempty"`
	Waiver *Waiver    `json:"waiver,omitempty"`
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
	// Reproduced is the class of a finding that the votes did not uphold, and a check did.
	Reproduced Class = "reproduced"
)

// Ruling is what decides a finding besides the count of votes.
type Ruling string

// The rulings.
const (
	RulingReproduced  Ruling = "reproduced"         // upheld: a check failed, as the finding says it would
	RulingWithdrawn   Ruling = "withdrawn"          // rejected: its authors took it back
	RulingCheckPassed Ruling = "own-check-passed"   // undecided: its author's check did not show it
	RulingUncited     Ruling = "citation-not-found" // undecided: it is grave and unopposed or upheld, but cites nothing that is there
)

// Weight is whether a finding counts against a change, or as the cause of an error, if it is true.
type Weight string

// The weights.
const (
	WeightFull  Weight = "counts"
	WeightNone  Weight = "does-not-count"
	WeightSplit Weight = "split"
)

// Uncited reports whether f cites only what does not exist.
func (f Finding) Uncited() bool {
	return len(f.Evidence) > 0 && !slices.ContainsFunc(f.Evidence, func(e Evidence) bool { return !e.Invented() })
}

// Rejected reports whether f was withdrawn or voted down, or is uncited with no ruling to keep it.
func (f Finding) Rejected() bool {
	if f.Ruling != "" {
		return f.Ruling == RulingWithdrawn
	}
	return f.Class == WorkerUnique || f.Uncited()
}

// Upheld reports whether f is shown to be true.
func (f Finding) Upheld() bool {
	if f.Ruling != "" {
		return f.Ruling == RulingReproduced
	}
	return (f.Class == FullConsensus || f.Class == PartialConsensus || f.Class == Reproduced) && !f.Rejected()
}

// Undecided reports whether f is neither upheld nor rejected, which leaves it to the operator.
func (f Finding) Undecided() bool { return !f.Upheld() && !f.Rejected() }

// MayBlock reports whether f, about a change, holds that change up unless the operator says otherwise.
func (f Finding) MayBlock() bool {
	return !f.Rejected() && f.Severity != Minor && f.Weight != WeightNone
}

// Proofs returns the checks that uphold f, about a change, with no vote.
func (f Finding) Proofs() (proofs []ClaimCheck) {
	for _, c := range f.Checks {
		if c.Proves() && !slices.ContainsFunc(proofs, c.Same) {
			proofs = append(proofs, c.ClaimCheck)
		}
	}
	return proofs
}

// Is reports whether id names f, or a finding merged into it.
func (f Finding) Is(id string) bool { return f.ID == id || slices.Contains(f.Merged, id) }

// A Vote is one worker's verdict on one finding in one round. An author's is [Defend] or [Withdraw].
type Vote struct {
	Finding         string     `json:"finding"`
	Worker          string     `json:"worker"`
	Round           int        `json:"round"`
	Verdict         Verdict    `json:"verdict"`
	Reason          string     `json:"reason"`
	Severity        Severity   `json:"severity,omitempty"`
	Relevance       Relevance  `json:"relevance,omitempty"`
	SameAs          string     `json:"sameAs,omitempty"`
	CounterEvidence []Evidence `json:"counterEvidence,omitempty"`
	// Evidence is what an author cites in defence.
	Evidence []Evidence `json:"evidence,omitempty"`
	// Check is on the record of votes. Under a finding it is among the finding's own Checks.
	Check ClaimCheck `json:"check,omitzero"`
}

// Twins returns the ids in SameAs, which commas part.
func (v Vote) Twins() []string {
	return strings.FieldsFunc(v.SameAs, func(r rune) bool { return r == ',' || r == ' ' })
}

// A CheckRun is a worker's check of a finding, with what came of running it.
type CheckRun struct {
	// Finding is the id of the finding, or of the fact that an experiment tests.
	Finding string `json:"finding"`
	Worker  string `json:"worker"`
	// Round is that of the vote which carried it, and 0 for one that came with the finding. For an experiment it is its place in the answer.
	Round int `json:"round"`
	ClaimCheck
	// Result is nil while there has been no call to run it. OnBase is set too for a change on which it failed.
	Result *CheckResult `json:"result,omitempty"`
	OnBase *CheckResult `json:"onBase,omitempty"`
	// PassesOn names another candidate on which it passed, where it did not on the base.
	PassesOn string `json:"passesOn,omitempty"`
	// Owed marks one that proved a fault of earlier work, which this change is to mend.
	Owed bool `json:"owed,omitempty"`
	// Disputed is why a change's author holds that it pins behaviour which the brief asks to change.
	Disputed string `json:"disputed,omitempty"`
}

// Tells reports whether c failed on a change, and is known to be one that right code passes.
func (c CheckRun) Tells() bool {
	return c.Result.Failed() && (c.OnBase.Passed() || c.PassesOn != "" || c.Owed)
}

// Proves reports whether c leaves nothing to vote on.
func (c CheckRun) Proves() bool { return c.Tells() && c.Disputed == "" }

// Is reports whether c and other are one check, run or not.
func (c CheckRun) Is(other CheckRun) bool {
	return c.Finding == other.Finding && c.Worker == other.Worker && c.Round == other.Round && c.Command == other.Command
}

// A CheckResult is how a check ended.
type CheckResult struct {
	// NotRun, if set, says why it did not run to its end. It then shows nothing.
	NotRun   string `json:"notRun,omitempty"`
	ExitCode int    `json:"exitCode"`
	Output   string `json:"output,omitempty"`
}

// Passed reports whether the check ran, and exited with 0.
func (r *CheckResult) Passed() bool { return r != nil && r.NotRun == "" && r.ExitCode == 0 }

// Failed reports whether the check ran, and exited with another code.
func (r *CheckResult) Failed() bool { return r != nil && r.NotRun == "" && r.ExitCode != 0 }

// A Waiver is the operator's decision to go on in spite of a finding.
type Waiver struct {
	Finding string    `json:"finding"`
	Reason  string    `json:"reason"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
}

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

// Citations returns what f cites, less what was not found.
func (f Finding) Citations() (cited []Citation) {
	for _, e := range f.Evidence {
		if !e.Invented() {
			cited = append(cited, e.Citation)
		}
	}
	return cited
}

// VoteTerms say what a run's vote on findings is about.
type VoteTerms struct {
	Subject Subject `json:"subject,omitempty"`
	// Base is the commit that a change was made on.
	Base string `json:"base,omitempty"`
	// BlockingOnly leaves minor findings unverified, and asks nobody about them.
	BlockingOnly bool `json:"blockingOnly,omitempty"`
	// ChecksFirst has checks run before any vote, which is then held only on what they leave at stake. Releases stored none.
	ChecksFirst bool `json:"checksFirst,omitempty"`
	// Lean has only what is in doubt voted on. Two workers who each block a change on the same line are taken to agree.
	Lean bool `json:"lean,omitempty"`
}

// Subject is what findings are about. When it is empty they are claims about the code as it is.
type Subject string

// The subjects.
const (
	SubjectChange       Subject = "change"       // faults of a change, which a critical or major one blocks
	SubjectCause        Subject = "cause"        // causes of an error
	SubjectProposals    Subject = "proposals"    // things yet to be built, of which no check can show anything
	SubjectRequirements Subject = "requirements" // what a brief asks for, which is no fault and so has no severity
)

// Excuse returns what a voter says of a true finding that does not count here, if there is such a thing.
func (s Subject) Excuse() Relevance {
	switch s {
	case SubjectChange:
		return NotFromThisChange
	case SubjectCause:
		return NotTheCause
	default:
		return ""
	}
}
