package schemas

import (
	"slices"
	"strings"
)

// Step is the kind of work that a dispatch asks for.
type Step string

// The steps. StepCommand is the lead's own, and goes to no worker.
const (
	StepAnalyse  Step = "analyse"
	StepVote     Step = "vote"
	StepCritic   Step = "critic"
	StepReport   Step = "report"
	StepPlanVote Step = "plan-vote"
	StepExecute  Step = "execute"
	StepVerify   Step = "verify"
	StepCommand  Step = "command"
)

// Analysis answers the analyse and critic steps. A task type that asks for more embeds it.
type Analysis struct {
	Findings  []Claim    `json:"findings" main:"true"`
	Questions []Question `json:"questions"`
	Trouble   string     `json:"trouble,omitempty" lenient:"true" doc:"a tool or file that failed you, if any"`
}

// Common returns the part that all analyses share, also of a type that embeds it.
func (a Analysis) Common() Analysis { return a }

// A Claim is a finding as its author words it.
type Claim struct {
	ID       string     `json:"id" doc:"your own: 1, 2, 3"`
	Title    string     `json:"title" doc:"the claim, in one line"`
	Detail   string     `json:"detail" doc:"why it holds"`
	Severity Severity   `json:"severity"`
	Evidence []Citation `json:"evidence"`
	Check    ClaimCheck `json:"check,omitzero"`
}

// A ClaimCheck is a way to settle a claim by running something: its command fails if the claim is true.
type ClaimCheck struct {
	Files   []CheckFile `json:"files"`
	Command string      `json:"command" doc:"optional; at the root, with the files added, it fails only if the finding is true"`
}

// IsZero reports whether there is nothing to run.
func (c ClaimCheck) IsZero() bool { return strings.TrimSpace(c.Command) == "" }

// Same reports whether c and other write and run the same.
func (c ClaimCheck) Same(other ClaimCheck) bool {
	return strings.TrimSpace(c.Command) == strings.TrimSpace(other.Command) && slices.Equal(c.Files, other.Files)
}

// A Dispute is an author's word against a check that its change was to pass.
type Dispute struct {
	ID     string `json:"id" doc:"a finding whose check pins what you were asked to change"`
	Reason string `json:"reason"`
}

// A CheckFile is a file that a check needs, such as a test.
type CheckFile struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// A Citation points at text in the project.
type Citation struct {
	Path  string `json:"path" doc:"from the project root"`
	Line  int    `json:"line"`
	Quote string `json:"quote" doc:"copied exactly from that line"`
}

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	Major    Severity = "major"
	Minor    Severity = "minor"
)

func (Severity) values() []string { return names(Critical, Major, Minor) }

// Ballot answers the vote step.
type Ballot struct {
	Votes   []Opinion `json:"votes" main:"true"`
	Replies []Reply   `json:"replies,omitempty"`
	Trouble string    `json:"trouble,omitempty" lenient:"true" doc:"a tool or file that failed you, if any"`
}

// An Opinion is a vote as its voter words it.
type Opinion struct {
	ID              string     `json:"id" doc:"the item's id"`
	Reason          string     `json:"reason" doc:"what you checked, and what you saw"`
	Verdict         Verdict    `json:"verdict"`
	Severity        Severity   `json:"severity,omitempty"`
	Relevance       Relevance  `json:"relevance,omitempty"`
	SameAs          string     `json:"sameAs" lenient:"true" doc:"id of your own finding that says the same, or empty"`
	CounterEvidence []Citation `json:"counterEvidence"`
	Check           ClaimCheck `json:"check,omitzero"`
}

// Relevance is what a true finding has to do with the matter in hand.
type Relevance string

// The kinds of relevance.
const (
	Relevant          Relevance = "relevant"
	NotFromThisChange Relevance = "not-from-this-change"
	NotTheCause       Relevance = "not-the-cause"
)

func (Relevance) values() []string { return names(Relevant, NotFromThisChange, NotTheCause) }

// A Reply is an author's answer to what was said against its finding.
type Reply struct {
	ID       string     `json:"id" doc:"from disputed"`
	Reason   string     `json:"reason"`
	Stand    Stand      `json:"stand"`
	Severity Severity   `json:"severity,omitempty"`
	Evidence []Citation `json:"evidence"`
	Check    ClaimCheck `json:"check,omitzero"`
}

// Stand is what an author does with its finding: [Defend] or [Withdraw].
type Stand Verdict

func (Stand) values() []string { return names(Defend, Withdraw) }

// Verdict is a voter's stand on one item.
type Verdict string

// The verdicts. The lead records VerificationError for a voter that gave none.
const (
	Agree             Verdict = "AGREE"
	Disagree          Verdict = "DISAGREE"
	Supplement        Verdict = "SUPPLEMENT"
	VerificationError Verdict = "verification-error"
	// Only a finding's author gives these, so that no vote can be taken for a withdrawal.
	Defend   Verdict = "DEFEND"
	Withdraw Verdict = "WITHDRAW"
)

func (Verdict) values() []string { return names(Agree, Disagree, Supplement) }

// Agrees reports whether v is on the item's side.
func (v Verdict) Agrees() bool { return v == Agree || v == Supplement }

// Counts reports whether v is a valid vote.
func (v Verdict) Counts() bool { return v.Agrees() || v == Disagree }

// Replies reports whether v is an author's.
func (v Verdict) Replies() bool { return v == Defend || v == Withdraw }

// Draft answers the report step. Each task type has its own Body.
type Draft[Body any] struct {
	Summary   string     `json:"summary" main:"true" doc:"the conclusion first, in a few sentences"`
	Body      Body       `json:"body"`
	Questions []Question `json:"questions"`
	Obsolete  []string   `json:"obsolete" doc:"id of an earlier question that no longer applies"`
	FollowUps []Idea     `json:"followUps"`
	Next      Route      `json:"next"`
}

// A Route is the report writer's pick of the next task type.
type Route struct {
	Phase     string `json:"phase" doc:"one of the routes offered"`
	Rationale string `json:"rationale" doc:"one sentence"`
}

// An Idea is work that lies outside the task.
type Idea struct {
	Title string `json:"title"`
	Brief string `json:"brief" doc:"enough to start a task of its own"`
	Scope string `json:"scope,omitempty" lenient:"true" doc:"paths"`
	Why   string `json:"why,omitempty" lenient:"true" doc:"why not in this task"`
	// StartWith is its author's pick. A [FollowUp] has the outcome as its Type.
	StartWith FirstType `json:"startWith,omitempty" lenient:"true"`
}

// FirstType is a task type that needs nothing but a brief.
type FirstType string

func (FirstType) values() []string {
	return []string{"requirements-discovery", "error-analysis", "fix"}
}
