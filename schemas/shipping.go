package schemas

import "okstra/internal/lang/say"

// Execution answers the execute step.
type Execution struct {
	Summary       string         `json:"summary" main:"true" doc:"what you changed, and where you left the plan"`
	Checks        []ClaimedCheck `json:"checks"`
	NewNames      []string       `json:"newNames" doc:"function, type, flag or file that later stages can use"`
	Conventions   string         `json:"conventionsApplied,omitempty" lenient:"true" doc:"in a line"`
	Covered       []string       `json:"filesReadOver,omitempty" lenient:"true"`
	Outside       []OutsideEdit  `json:"outsidePlan,omitempty" lenient:"true"`
	Confirmed     Confirmations  `json:"confirmed,omitzero" lenient:"true"`
	Flag          string         `json:"featureFlag,omitempty" lenient:"true" doc:"if the change is behind one"`
	CommitMessage string         `json:"commitMessage" doc:"for whatever you could not commit"`
	Questions     []Question     `json:"questions"`
	Disputes      []Dispute      `json:"disputes,omitempty" lenient:"true"`
	Trouble       string         `json:"trouble,omitempty" lenient:"true" doc:"a tool or file that failed you, if any"`
}

// An OutsideEdit is a file that an executor changed and its stage does not name.
type OutsideEdit struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Confirmations are an executor's evidence for each rule of form.
type Confirmations struct {
	Length   string `json:"length"`
	Names    string `json:"names"`
	Comments string `json:"comments"`
	Tests    string `json:"tests"`
	Litter   string `json:"litter"`
}

// A ClaimedCheck is what an executor says that a command gave.
type ClaimedCheck struct {
	Command string   `json:"command" doc:"exactly as in the plan"`
	Result  PassFail `json:"result"`
}

// PassFail is a worker's word on a command or a stage.
type PassFail string

// The two words.
const (
	Pass PassFail = "PASS"
	Fail PassFail = "FAIL"
)

func (PassFail) values() []string { return names(Pass, Fail) }

// StageReview answers the verify step.
type StageReview struct {
	Analysis
	Verdict PassFail `json:"verdict"`
}

// A FinalReview answers the verify step of a plan's only stage, where that stands for the final verification too.
type FinalReview struct {
	StageReview
	Requirements []RequirementCheck `json:"requirements"`
	Conditions   []ReleaseCondition `json:"conditions" lenient:"true"`
}

// StageNotes is the report writer's part of an implementation report.
type StageNotes struct {
	Changes []string `json:"changes" doc:"one change in behaviour, in a line"`
}

// Acceptance answers the analyse step of a final verification.
type Acceptance struct {
	Analysis
	Requirements []RequirementCheck `json:"requirements"`
}

// A RequirementCheck is one worker's view of one requirement.
type RequirementCheck struct {
	ID       string     `json:"id" doc:"as in the input"`
	Status   Fulfilment `json:"status"`
	Evidence []Citation `json:"evidence"`
}

// Fulfilment says whether the code does what a requirement asks.
type Fulfilment string

// The fulfilments. NeedsService is for what only an outside service could show.
const (
	Met          Fulfilment = "met"
	Unmet        Fulfilment = "unmet"
	NeedsService Fulfilment = "needs-service"
)

func (Fulfilment) values() []string { return names(Met, Unmet, NeedsService) }

// AcceptanceNotes is the report writer's part of a final verification.
type AcceptanceNotes struct {
	Conditions    []ReleaseCondition `json:"conditions"`
	ResidualRisks []string           `json:"residualRisks"`
	// RiskTerms has an entry for each of ResidualRisks, in order.
	RiskTerms []RiskTerms `json:"riskTerms,omitempty" lenient:"true"`
	MendIn    []Mending   `json:"mendIn,omitempty" lenient:"true"`
}

// RiskTerms say who watches a residual risk, and what would make it a blocker.
type RiskTerms struct {
	Owner    string `json:"owner"`
	BlocksIf string `json:"blocksIf"`
}

// A Mending names the task type that can mend a finding.
type Mending struct {
	Finding string `json:"finding" doc:"F-001"`
	Phase   string `json:"phase"`
}

// A ReleaseCondition is something that has to be done for the work to be accepted.
type ReleaseCondition struct {
	Statement     string `json:"statement"`
	BlocksRelease bool   `json:"blocksRelease"`
}

func (c ReleaseCondition) String() string {
	if c.BlocksRelease {
		return say.F("%s (blocks release)", c.Statement)
	}
	return say.F("%s (does not block release)", c.Statement)
}
