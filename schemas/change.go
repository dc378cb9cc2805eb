package schemas

// A ChangeKind is what a change claims to be. The gate holds it to that claim. The empty one is [Behaviour].
type ChangeKind string

// The kinds of change.
const (
	Behaviour ChangeKind = "behaviour"
	Refactor  ChangeKind = "refactor"
	TestsOnly ChangeKind = "tests"
	Prose     ChangeKind = "prose"
)

// A Proof is how far running the tests bore a change out.
type Proof string

// The proofs. Shown: a test fails on the old code for its behaviour, and passes now. Kept: the tests pass, and none tells new from old.
const (
	ProofShown Proof = "shown"
	ProofKept  Proof = "kept"
	ProofNone  Proof = "none"
)
