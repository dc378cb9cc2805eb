package run

import (
	"encoding/json"
	"time"

	"okstra/internal/sys/sandbox"
	"okstra/schemas"
)

// An Event is something that happened in a run. What each does to the state is in fold.go.
type Event interface {
	apply(s *State, r Record)
}

// The life of a run.
type (
	// Started is the first event of every journal.
	Started struct {
		Setup
		Inherited []schemas.Clarification `json:"inherited,omitempty"`
	}
	// Resumed says that a new lead has taken the run over.
	Resumed struct {
		Settings Settings `json:"settings,omitzero"`
	}
	// IntakeDone says that the inputs have been read.
	IntakeDone struct{}
	// PhaseEntered moves the phase bar.
	PhaseEntered struct {
		Phase Phase `json:"phase"`
	}
	// Remembered holds the result of a step, under its record's key.
	Remembered struct {
		Value json.RawMessage `json:"value"`
	}
	// Noticed is something that the report's reader should know.
	Noticed struct {
		Text string `json:"text"`
	}
	// Violated says that a worker did what its role forbids.
	Violated struct {
		Reason string `json:"reason"`
	}
	// Persisting says that the report is about to be written.
	Persisting struct{}
	// Concluded holds the outcome.
	Concluded struct{ Outcome }
	// TeardownAsked lists the workers whose panes are left.
	TeardownAsked struct {
		Workers []string `json:"workers"`
	}
	// TeardownChosen says what happens to them.
	TeardownChosen struct {
		Choice Teardown `json:"choice"`
	}
	// Finished ends a run that went all the way.
	Finished struct {
		ReportPath string `json:"reportPath"`
	}
	// Parked says that the lead has exited, having only a person to wait for. The run stays live: a decision starts a new lead.
	Parked struct {
		// Skipped holds the questions that nobody will answer.
		Skipped []string `json:"skipped,omitempty"`
		// Attended says that a console started the run, and may be asked about its last panes.
		Attended bool `json:"attended,omitempty"`
	}
	// Halted ends a lead's work on a run that can be resumed.
	Halted struct {
		Status schemas.Status `json:"status"`
		Reason string         `json:"reason"`
		// Void marks a run that will not be resumed; see [ErrOvertaken].
		Void bool `json:"void,omitempty"`
	}
)

// Batches and dispatches.
type (
	// PromptsPrepared counts the prompts of the first batch.
	PromptsPrepared struct {
		Count int `json:"count"`
	}
	// BackendChosen names the backend of the panes to come.
	BackendChosen struct {
		Backend string `json:"backend"`
	}
	// BatchOpened fixes who is in a batch.
	BatchOpened struct{ Batch }
	// DispatchStarted is recorded before the process starts.
	DispatchStarted struct {
		Name   string       `json:"name"`
		Batch  string       `json:"batch"`
		Worker string       `json:"worker"`
		Step   schemas.Step `json:"step"`
		// Repair marks a dispatch that is shown the faults of an earlier answer.
		Repair bool `json:"repair,omitempty"`
		// Occasion says why it follows one that gave no answer, and Notes counts those of the run's that it is past.
		Occasion Occasion `json:"occasion,omitempty"`
		Notes    int      `json:"notes,omitempty"`
		// Command is what the lead runs, with [schemas.StepCommand].
		Command string `json:"command,omitempty"`
		// Checkout is the folder of the tree in which it runs, if that is one of the runner's.
		Checkout string `json:"checkout,omitempty"`
		// Confined says how a command is confined. It is nil for a set-up, and in runs that did not record it.
		Confined *Confinement `json:"confined,omitempty"`
		// Warm says that it runs on altered files, beside something that was built from the unaltered ones.
		Warm bool `json:"warm,omitempty"`
		// Remembered, unless nil, says that nothing starts: the result, or what a set-up made, comes from there.
		Remembered *Origin `json:"remembered,omitempty"`
	}
	// PaneOpened says where a dispatch runs.
	PaneOpened struct {
		Dispatch string `json:"dispatch"`
		Pane     Pane   `json:"pane"`
		Fallback string `json:"fallback,omitempty"`
	}
	// DispatchEnded holds a result that the lead has checked.
	DispatchEnded struct {
		Dispatch string `json:"dispatch"`
		Result
	}
	// BackedOff says when a rate-limited dispatch is tried again.
	BackedOff struct {
		Dispatch string    `json:"dispatch"`
		Until    time.Time `json:"until"`
	}
	// Collected says that a worker's result in a batch is final, unless the operator retries it.
	Collected struct {
		Dispatch string `json:"dispatch"`
	}
	// BatchClosed ends the time in which a batch's workers can be retried or stopped.
	BatchClosed struct {
		Batch string `json:"batch"`
	}
	// Reclaimed lists the dispatches whose panes are gone, of which the lead closed Count.
	Reclaimed struct {
		Dispatches []string `json:"dispatches"`
		Count      int      `json:"count"`
		// Boundary marks the reclaim that comes before a batch.
		Boundary bool `json:"boundary,omitempty"`
	}
)

// A Result is how a dispatch ended.
type Result struct {
	Failure schemas.Failure `json:"failure,omitempty"`
	Reason  string          `json:"reason,omitempty"`
	// Answer is valid, and empty after a failure.
	Answer json.RawMessage `json:"answer,omitempty"`
	// Refused is an answer that had Faults.
	Refused string   `json:"refused,omitempty"`
	Faults  []string `json:"faults,omitempty"`
	// ExitCode and Output are those of one of the lead's own commands.
	ExitCode int           `json:"exitCode,omitempty"`
	Output   string        `json:"output,omitempty"`
	Commands []string      `json:"commands,omitempty"`
	Model    string        `json:"model,omitempty"`
	Usage    schemas.Usage `json:"usage,omitzero"`
	Waited   time.Duration `json:"waited,omitempty"`
	// ResetsAt is when a usage limit ends, if the CLI said.
	ResetsAt  time.Time  `json:"resetsAt,omitzero"`
	ToolCalls []ToolCall `json:"toolCalls,omitempty"`
	// Conversation is set if the CLI has saved one that a later dispatch can continue.
	Conversation *Conversation `json:"conversation,omitempty"`
}

// A Conversation is an author's, as its CLI knows it.
type Conversation struct {
	ID string `json:"id"`
	// Used is what all its dispatches have used, if the CLI adds that up.
	Used schemas.Usage `json:"used,omitzero"`
}

// Findings, votes and the report.
type (
	// FindingsRaised adds findings whose citations have been checked.
	FindingsRaised struct {
		Findings []schemas.Finding `json:"findings"`
	}
	// RoundOpened starts a round of votes on findings.
	RoundOpened struct {
		Round int `json:"round"`
		Queue int `json:"queue"`
	}
	// VotesCast holds one voter's votes of one round.
	VotesCast struct {
		Votes []schemas.Vote `json:"votes"`
	}
	// Tallied holds the findings as merged and classed after a round.
	Tallied struct {
		Findings []schemas.Finding `json:"findings"`
	}
	// CriticHeard says how much the critic raised.
	CriticHeard struct {
		Provider string `json:"provider"`
		Gaps     int    `json:"gaps"`
	}
	// WriterCalled says that the report writer is about to start.
	WriterCalled struct{}
	// Drafted holds the report writer's answer.
	Drafted struct {
		Draft schemas.Draft[json.RawMessage] `json:"draft"`
	}
	// PlanRoundOpened starts a round of votes on a plan.
	PlanRoundOpened struct {
		Round int `json:"round"`
		Items int `json:"items"`
	}
)

// The operator.
type (
	// QuestionRaised adds a clarification.
	QuestionRaised struct {
		Clarification schemas.Clarification `json:"clarification"`
	}
	// QuestionAnswered holds the operator's words.
	QuestionAnswered struct {
		ID          string              `json:"id"`
		Answer      string              `json:"answer"`
		Picked      []string            `json:"picked,omitempty"`
		Disposition schemas.Disposition `json:"disposition"`
	}
	// QuestionsSettled marks clarifications as taken in, or as beside the point.
	QuestionsSettled struct {
		Resolved []string `json:"resolved,omitempty"`
		Obsolete []string `json:"obsolete,omitempty"`
		// BlockApproval holds open ones that the run's plan cannot do without.
		BlockApproval []string `json:"blockApproval,omitempty"`
	}
	// PlanApproved holds the operator's consent.
	PlanApproved struct{ schemas.Approval }
	// RetryOrdered gives a worker another dispatch, or its place in the next batch.
	RetryOrdered struct {
		Worker string `json:"worker"`
	}
	// StopOrdered takes a worker out, or ends the lead's command that Dispatch names.
	StopOrdered struct {
		Worker   string `json:"worker"`
		Dispatch string `json:"dispatch,omitempty"`
	}
)

// An Origin is where and when a command really ran.
type Origin struct {
	Run  Ref           `json:"run"`
	At   time.Time     `json:"at"`
	Took time.Duration `json:"took"`
}

// A Confinement is the sandbox of a command.
type Confinement struct {
	// Kind is empty for none, and Gaps are what it cannot stop.
	Kind sandbox.Kind  `json:"kind,omitempty"`
	Gaps []sandbox.Gap `json:"gaps,omitempty"`
	// Opened names the keys of the config that widen it.
	Opened []string `json:"opened,omitempty"`
}
