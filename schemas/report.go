package schemas

import (
	"encoding/json"
	"time"
)

// Report is the content of report.json, and what `okstra show --json` prints.
type Report struct {
	SchemaVersion int    `json:"schemaVersion"`
	Task          string `json:"task"`
	TaskType      string `json:"taskType"`
	Run           int    `json:"run"`
	// Workflow numbers the way in which the task type went about the run, and Build is the okstra that did so.
	Workflow   int       `json:"workflow"`
	Build      string    `json:"build,omitempty"`
	Title      string    `json:"title"`
	Status     Status    `json:"status"`
	Backend    string    `json:"backend"`
	ReportPath string    `json:"reportPath"`
	Started    time.Time `json:"started"`
	Ended      time.Time `json:"ended,omitzero"`
	Language   string    `json:"language,omitempty"`
	Brief      string    `json:"brief"`
	// Directive and Related are what the run was started with, beside its brief.
	Directive string   `json:"directive,omitempty"`
	Related   []string `json:"related,omitempty"`
	Conclusion
	// Notices are what a reader should know about how the run went, such as reduced confidence.
	Notices        []string        `json:"notices"`
	Workers        []WorkerReport  `json:"workers"`
	Findings       []Finding       `json:"findings"`
	Clarifications []Clarification `json:"clarifications"`
	Timeline       []Span          `json:"timeline"`
	Usage          Usage           `json:"usage"`
}

// UnmarshalJSON reads a report. One that names no workflow is of the first.
func (r *Report) UnmarshalJSON(data []byte) error {
	type plain Report
	r.Workflow = 1
	return json.Unmarshal(data, (*plain)(r))
}

// A Conclusion is what a task type makes of a run.
type Conclusion struct {
	// Verdict is a word or a token, such as "accepted" or "FAIL".
	Verdict string `json:"verdict"`
	Summary string `json:"summary"`
	Next    Next   `json:"next"`
	// Rerun lists the answers that depart from what the report was built on.
	Rerun []string `json:"rerun,omitempty"`
	// Commit is the one that the run looked at or made.
	Commit string `json:"commit,omitempty"`
	// Body is the task type's own data, and Sections is how it reads.
	Body      json.RawMessage `json:"body,omitempty"`
	Sections  []Section       `json:"sections,omitempty"`
	Plan      *PlanRecord     `json:"plan,omitempty"`
	FollowUps []FollowUp      `json:"followUps,omitempty"`
	// Diff names a unified diff in the run's folder.
	Diff string `json:"diff,omitempty"`
	// Proof comes with every verdict on code. Unheld are the hunks of the diff that can be undone with no new test failing.
	Proof  Proof   `json:"proof,omitempty"`
	Unheld []Lines `json:"unheld,omitempty"`
}

// Status is where a run stands.
type Status string

// The statuses of a run.
const (
	Running          Status = "running"
	Interrupted      Status = "interrupted"
	Cancelled        Status = "cancelled"
	Completed        Status = "completed"
	AwaitingInput    Status = "awaiting-input"
	Blocked          Status = "blocked"
	ContractViolated Status = "contract-violated"
)

// Next is the step that follows a run.
type Next struct {
	Phase     string     `json:"phase"`
	Status    NextStatus `json:"status"`
	Rationale string     `json:"rationale"`
}

// Done is the phase after a task's last.
const Done = "done"

// NextStatus says whether the next step can be taken.
type NextStatus string

// The statuses of a next step.
const (
	NextReady    NextStatus = "ready"
	NextPending  NextStatus = "pending"
	NextBlocked  NextStatus = "blocked"
	NextTerminal NextStatus = "terminal"
)

// A FollowUp is work that can become a task of its own.
type FollowUp struct {
	Idea
	// Task is the key that the task has or would have, and Type the task type to start it with.
	Task string `json:"task"`
	Type string `json:"type,omitempty"`
	// After lists the keys of the tasks that should come first.
	After []string `json:"after,omitempty"`
	// Picked marks one that the operator chose, and that therefore exists as a task.
	Picked bool `json:"picked,omitempty"`
	// Origin is empty in a report that the first release wrote.
	Origin Origin `json:"origin,omitempty"`
}

// Origin is how a follow-up came about.
type Origin string

// The origins.
const (
	OutOfPlan         Origin = "out-of-plan"        // it was found outside the task's scope
	PhaseContinuation Origin = "phase-continuation" // the task's own work goes on in it
	AdviceNotTaken    Origin = "advice-not-taken"   // a finding that is true, and was left as it is
	OpenQuestion      Origin = "open-question"      // a question that was still open when the plan was approved
)

// WorkerReport is one worker's part in a run. Its status is that of its last dispatch.
type WorkerReport struct {
	ID       string         `json:"id"`
	Role     string         `json:"role"`
	Provider string         `json:"provider"`
	Model    string         `json:"model"`
	Status   DispatchStatus `json:"status"`
	Reason   string         `json:"reason"`
	Seconds  float64        `json:"seconds"`
	Usage    Usage          `json:"usage"`
}

// DispatchStatus is how a dispatch ended.
type DispatchStatus string

// The statuses of a dispatch.
const (
	DispatchRunning   DispatchStatus = "running"
	DispatchCompleted DispatchStatus = "completed"
	DispatchTimeout   DispatchStatus = "timeout"
	DispatchError     DispatchStatus = "error"
	DispatchNotRun    DispatchStatus = "not-run"
	DispatchPaused    DispatchStatus = "paused"
)

// Status returns the status of a dispatch that ended with f, which is empty for success.
func (f Failure) Status() DispatchStatus {
	switch f {
	case "":
		return DispatchCompleted
	case FailureTimeout, FailureStalled:
		return DispatchTimeout
	case FailurePaused:
		return DispatchPaused
	case FailureNotRun:
		return DispatchNotRun
	default:
		return DispatchError
	}
}

// A Span is one dispatch on a report's timeline.
type Span struct {
	Worker string         `json:"worker"`
	Step   Step           `json:"step"`
	Status DispatchStatus `json:"status"`
	Reason string         `json:"reason,omitempty"`
	// Trouble is what the worker itself says went wrong for it. No verdict rests on it.
	Trouble string    `json:"trouble,omitempty"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
}

// Failure is the kind of reason why a dispatch gave no valid answer.
type Failure string

// The kinds of failure.
const (
	FailureNotRun    Failure = "not-run"     // the program is missing or could not start
	FailureLogin     Failure = "login"       // never retried by itself
	FailureRateLimit Failure = "rate-limit"  // a rate limit or overload; retried with back-off
	FailureSandbox   Failure = "sandbox"     // the CLI's sandbox does not work on this machine
	FailureTimeout   Failure = "timeout"     // the dispatch's time ran out
	FailureInvalid   Failure = "invalid"     // it ended well, without a valid answer; gets one repair
	FailureCrash     Failure = "crash"       // any other error of the CLI
	FailureStopped   Failure = "stopped"     // the operator stopped it
	FailureLost      Failure = "interrupted" // its pane or its launcher was ended
	FailureStalled   Failure = "stalled"     // it said and did nothing for too long; tried again once
	FailurePaused    Failure = "paused"      // for a note or a take-over; the next dispatch goes on with its work
)

// Usage is what one or more dispatches consumed.
type Usage struct {
	// Input counts the tokens that were not read from the provider's cache.
	Input  int `json:"inputTokens"`
	Cached int `json:"cachedTokens"`
	Output int `json:"outputTokens"`
	// Cost is in US dollars. It is nil when unknown, which is not the same as free.
	Cost *float64 `json:"costUsd"`
	// Unpriced marks a sum with a part of unknown cost, which makes Cost a lower bound.
	Unpriced bool `json:"unpriced,omitempty"`
}

// Tokens is the count of all tokens.
func (u Usage) Tokens() int { return u.Input + u.Cached + u.Output }

// Add returns the sum of u and v.
func (u Usage) Add(v Usage) Usage {
	sum := Usage{
		Input:    u.Input + v.Input,
		Cached:   u.Cached + v.Cached,
		Output:   u.Output + v.Output,
		Unpriced: u.lacksPrice() || v.lacksPrice(),
	}
	if u.Cost != nil || v.Cost != nil {
		sum.Cost = new(u.Dollars() + v.Dollars())
	}
	return sum
}

// Dollars is the known part of the cost.
func (u Usage) Dollars() float64 {
	if u.Cost == nil {
		return 0
	}
	return *u.Cost
}

func (u Usage) lacksPrice() bool { return u.Unpriced || (u.Cost == nil && u.Tokens() > 0) }

// A Section is a part of a report, laid out once for Markdown, HTML and the console.
// Every string in it is plain text, never markup.
type Section struct {
	Title  string  `json:"title"`
	Blocks []Block `json:"blocks"`
}

// A Block is one piece of a section. At most one of its contents is set, and one with none is not shown.
type Block struct {
	// Caption, if any, stands above the content.
	Caption string   `json:"caption,omitempty"`
	Text    string   `json:"text,omitempty"`
	Code    string   `json:"code,omitempty"`
	Items   []string `json:"items,omitempty"`
	Table   *Table   `json:"table,omitempty"`
	Graph   []Node   `json:"graph,omitempty"`
}

// Empty reports whether b has nothing to show.
func (b Block) Empty() bool {
	return b.Text == "" && b.Code == "" && len(b.Items) == 0 && len(b.Graph) == 0 && (b.Table == nil || len(b.Table.Rows) == 0)
}

// A Table has one cell in each row for each heading.
type Table struct {
	Head []string   `json:"head"`
	Rows [][]string `json:"rows"`
}

// NewTable returns a table with a row for each item.
func NewTable[T any](head []string, items []T, row func(T) []string) *Table {
	table := &Table{Head: head, Rows: make([][]string, len(items))}
	for i, item := range items {
		table.Rows[i] = row(item)
	}
	return table
}

// A Node is one box of a dependency graph.
type Node struct {
	ID    string   `json:"id"`
	Label string   `json:"label"`
	After []string `json:"after,omitempty"`
}
