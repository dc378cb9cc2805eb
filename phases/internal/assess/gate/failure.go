package gate

// A Failure is something that the lead found itself, and that keeps a change from passing.
type Failure struct {
	Kind FailureKind `json:"kind"`
	// Text is for people. Code goes by the other fields.
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
	// Stages are those whose check it is.
	Stages      []int  `json:"stages,omitempty"`
	Requirement string `json:"requirement,omitempty"`
	// Output is what the failing tests said, or else the end of what the command printed.
	Output string `json:"output,omitempty"`
	// Hit is set for a failure that the operator may waive.
	Hit *Hit `json:"hit,omitempty"`
	// Unmendable marks a hit that is for the operator to decide, and for no worker to repair.
	Unmendable bool `json:"unmendable,omitempty"`
}

func (f Failure) String() string { return f.Text }

// Mendable reports whether the change's author can do anything about f. A record that okstra lacks is none of its business.
func (f Failure) Mendable() bool { return !f.Unmendable && f.Kind != NotShown }

// FailureKind is the kind of a [Failure].
type FailureKind string

// The kinds that are a fault of the change.
const (
	CheckFailed FailureKind = "check-failed"
	FalseClaim  FailureKind = "false-claim"
	OwnFile     FailureKind = "okstra-file"
	NoEvidence  FailureKind = "no-evidence"
	NoChange    FailureKind = "no-change"
	WeakTest    FailureKind = "weak-test"
	Secret      FailureKind = "secret"
)

// The kinds that leave the change unproven.
const (
	CheckInconclusive FailureKind = "check-inconclusive"
	NotShown          FailureKind = "not-shown"
	BlindChecks       FailureKind = "blind-checks"
)

func (f Failure) faultsChange() bool {
	return f.Kind != CheckInconclusive && f.Kind != NotShown && f.Kind != BlindChecks
}
