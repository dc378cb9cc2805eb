package schemas

import "time"

// A PlanRecord is a published plan with the vote on it and its approval.
type PlanRecord struct {
	Plan   Plan       `json:"content"`
	Digest string     `json:"digest"`
	Items  []PlanItem `json:"items"`
	Gate   Gate       `json:"gate"`
	// Warnings lead the approval modal: a vote that was only advice, uncommitted work, and the like.
	Warnings []string `json:"warnings,omitempty"`
	// Changes says what differs from the task's previous plan, a line each.
	Changes []string `json:"changes,omitempty"`
	// Ledger says what became of each answer since the previous plan.
	Ledger []Supersession `json:"ledger,omitempty"`
	// Edit is set if the operator has changed the plan since it was voted on.
	Edit *PlanEdit `json:"edit,omitempty"`
	// Projects are those that the planners saw, if the config names any beside the task's own.
	Projects []PlanProject `json:"projects,omitempty"`
	// Order says, for a plan across several projects, what runs side by side, what waits, and why.
	Order string `json:"order,omitempty"`
	// Commands lists everything that okstra will run for this plan, the config's commands included.
	Commands []string  `json:"commands"`
	Approved bool      `json:"approved"`
	Approval *Approval `json:"approval,omitempty"`
}

// A PlanProject is a repository that a plan's stages may live in.
type PlanProject struct {
	Name string `json:"name"`
	// Own marks the project that holds the task.
	Own    bool   `json:"own,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// A Supersession is what a re-plan made of one answer. Changed and Kept are the passages of the previous plan that the answer names.
type Supersession struct {
	Answer  string      `json:"answer"`
	Result  SweepResult `json:"result"`
	Changed []string    `json:"changed,omitempty"`
	Kept    []string    `json:"kept,omitempty"`
}

// SweepResult is the result of a [Supersession].
type SweepResult string

// The results.
const (
	Superseded           SweepResult = "superseded"
	NoDependentStatement SweepResult = "no-dependent-statement"
	NotTakenIn           SweepResult = "not-taken-in" // the answer sent the plan back, and what it names is as it was
)

// A PlanEdit is what the operator has changed in a plan.
type PlanEdit struct {
	By      string    `json:"by"`
	At      time.Time `json:"at"`
	Changes []string  `json:"changes"`
	// Lapsed holds the items whose words the plan no longer has, with the votes that no longer count.
	Lapsed []PlanItem `json:"lapsed,omitempty"`
}

// An Approval is an operator's consent to one exact plan.
type Approval struct {
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Digest string    `json:"digest"`
}

// Gate is the outcome of the vote on a whole plan.
type Gate string

// The gates.
const (
	GateAborted     Gate = "aborted-non-result"
	GateBlocked     Gate = "blocked-by-disagreement"
	GateWithDissent Gate = "passed-with-dissent"
	GatePassed      Gate = "passed"
)

// A PlanItem is one part of a plan that is voted on.
type PlanItem struct {
	ID string `json:"id"`
	// Stage is 0 for an item that concerns the whole plan.
	Stage int        `json:"stage,omitempty"`
	Text  string     `json:"text"`
	Class ItemClass  `json:"class"`
	Votes []PlanVote `json:"votes"`
}

// ItemClass is the outcome of the vote on a plan item.
type ItemClass string

// The classes of a plan item.
const (
	ItemAgreed           ItemClass = "agreed"
	ItemDissent          ItemClass = "dissent"
	ItemContested        ItemClass = "contested"
	ItemMajorityDisagree ItemClass = "majority-disagree"
	ItemReproduced       ItemClass = "reproduced" // a lone objection whose probe the lead reproduced
	ItemUnverified       ItemClass = "unverified"
)

// A PlanVote is one planner's verdict on one plan item in one round.
type PlanVote struct {
	Worker string `json:"worker"`
	Round  int    `json:"round"`
	PlanOpinion
	// Reproduced is the lead's own result of the probe.
	Reproduced bool `json:"reproduced"`
}

// PlanBallot answers the plan-vote step.
type PlanBallot struct {
	Votes   []PlanOpinion `json:"votes" main:"true"`
	Trouble string        `json:"trouble,omitempty" lenient:"true" doc:"a tool or file that failed you, if any"`
}

// A PlanOpinion is a vote on a plan item as its voter words it.
type PlanOpinion struct {
	ID         string        `json:"id" doc:"the item's id"`
	Reason     string        `json:"reason" doc:"what you opened, and what you saw"`
	Verdict    Verdict       `json:"verdict" also:"verification-error"`
	Kind       ObjectionKind `json:"kind"`
	Fixability Fixability    `json:"fixability"`
	Probe      Probe         `json:"probe"`
}

// ObjectionKind is what a voter holds against a plan item.
type ObjectionKind string

// The kinds of objection.
const (
	ObjectionNone          ObjectionKind = "none"
	ObjectionContradiction ObjectionKind = "a"
	ObjectionUnrunnable    ObjectionKind = "b"
	ObjectionUnobservable  ObjectionKind = "c"
	ObjectionRollback      ObjectionKind = "d"
	ObjectionDirection     ObjectionKind = "e"
	ObjectionUncovered     ObjectionKind = "f"
)

func (ObjectionKind) values() []string {
	return names(ObjectionNone, ObjectionContradiction, ObjectionUnrunnable, ObjectionUnobservable,
		ObjectionRollback, ObjectionDirection, ObjectionUncovered)
}

// Fixability is who can meet an objection.
type Fixability string

// The fixabilities.
const (
	NothingToFix   Fixability = "none"
	PlannerFixable Fixability = "planner-fixable"
	NeedsUserInput Fixability = "needs-user-input"
)

func (Fixability) values() []string { return names(NothingToFix, PlannerFixable, NeedsUserInput) }

// A Probe is a fact behind an objection that the lead can check by itself.
type Probe struct {
	Kind    ProbeKind `json:"kind"`
	Path    string    `json:"path"`
	Literal string    `json:"literal"`
	// Citations are the two that differ, with ProbeCitationsDiffer.
	Citations []Citation `json:"citations"`
}

// ProbeKind is what a probe asserts.
type ProbeKind string

// The kinds of probe.
const (
	ProbeNone            ProbeKind = "none"
	ProbePathExists      ProbeKind = "path-exists"
	ProbePathAbsent      ProbeKind = "path-absent"
	ProbeLiteralPresent  ProbeKind = "literal-present"
	ProbeLiteralAbsent   ProbeKind = "literal-absent"
	ProbeCitationsDiffer ProbeKind = "citations-differ"
)

func (ProbeKind) values() []string {
	return names(ProbeNone, ProbePathExists, ProbePathAbsent, ProbeLiteralPresent, ProbeLiteralAbsent, ProbeCitationsDiffer)
}
