package schemas

import "fmt"

// A ChangeKind is what a change claims to be. The gate holds it to that claim. The empty one is [Behaviour].
type ChangeKind string

// The kinds of change.
const (
	Behaviour ChangeKind = "behaviour"
	Refactor  ChangeKind = "refactor"
	TestsOnly ChangeKind = "tests"
	Prose     ChangeKind = "prose"
)

func (ChangeKind) values() []string { return names(Behaviour, Refactor, TestsOnly, Prose) }

// IsBehaviour reports whether a change of kind k owes a test that fails without it.
func (k ChangeKind) IsBehaviour() bool { return k == "" || k == Behaviour }

// Lines are those of a file at the head, from First to Last. Where a hunk only removes, they are the line after it.
type Lines struct {
	File  string `json:"file"`
	First int    `json:"first"`
	Last  int    `json:"last"`
}

func (l Lines) String() string {
	if l.First == l.Last {
		return fmt.Sprintf("%s:%d", l.File, l.First)
	}
	return fmt.Sprintf("%s:%d-%d", l.File, l.First, l.Last)
}

// A Proof is how far running the tests bore a change out.
type Proof string

// The proofs. Shown: a test fails on the old code for its behaviour, and passes now. Kept: the tests pass, and none tells new from old.
const (
	ProofShown Proof = "shown"
	ProofKept  Proof = "kept"
	ProofNone  Proof = "none"
)
