package schemas

// VoteTerms say what a run's vote on findings is about.
type VoteTerms struct {
	Subject Subject `json:"subject,omitempty"`
	// Base is the commit that a change was made on.
	Base string `json:"base,omitempty"`
	// BlockingOnly leaves minor findings unverified, and asks nobody about them.
	BlockingOnly bool `json:"blockingOnly,omitempty"`
}

// Subject is what findings are about. When it is empty they are claims about the code as it is.
type Subject string

// The subjects.
const (
	SubjectChange    Subject = "change"    // faults of a change, which a critical or major one blocks
	SubjectCause     Subject = "cause"     // causes of an error
	SubjectProposals Subject = "proposals" // things yet to be built, of which no check can show anything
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
