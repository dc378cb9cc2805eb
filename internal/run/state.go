// Package run is what the lead and the console share: the events of a run, the
// state that they fold to, and the operator's side of it.
//
//	lead ──events──▶ journal ──fold──▶ State ──▶ console, PROGRESS lines, report
//	  ▲                                             │
//	  └──────────────────── Command ────────────────┘
//
// Nothing here reads a clock, a file or a process.
package run

import (
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/text"
	"okstra/schemas"
)

// State is everything known about a run. [State.Apply] copies whatever it
// changes, so a State can be handed to another goroutine; treat it as read-only.
type State struct {
	Setup
	Status schemas.Status
	// Reason says why a run that has not finished is not running.
	Reason string
	// Parked is set while a live run has no lead, since it only waits for a person.
	Parked *Parked
	// Void marks a run that does not count among its task's; see [ErrOvertaken].
	Void bool
	// Finished is set once the run has said that it is complete. Any other run can be resumed.
	Finished   bool
	Started    time.Time
	Updated    time.Time
	Ended      time.Time
	Backend    string
	ReportPath string

	Phase Phase
	// Round is the latest voting round, on findings or on a plan.
	Round      int
	Batches    []Batch
	Dispatches []Dispatch
	Feed       []Checkpoint

	// Raised and Votes are the record, and Findings is what they come to so far.
	Raised   []schemas.Finding
	Votes    []schemas.Vote
	Findings []schemas.Finding
	// Terms is nil until the vote opens, and in a run of workflow 1.
	Terms *schemas.VoteTerms
	// Checks holds those of the workers that were run, or refused.
	Checks  []schemas.CheckRun
	Waivers []schemas.Waiver

	Clarifications []schemas.Clarification
	Notes          []NoteAdded
	Violations     []string
	// Draft is nil until the report writer's answer is in.
	Draft    *schemas.Draft[json.RawMessage]
	Approval *schemas.Approval
	// Edit is set once the operator has edited the plan in Draft.
	Edit *Edit
	// Outcome is nil until the run is concluded. A later answer or approval replaces it.
	Outcome *Outcome
	// Leftovers lists the workers whose panes await the operator's keep or clean, and Teardown is that choice.
	Leftovers []string
	Teardown  Teardown

	// Contracts and Commands are what the run froze. Commands is nil for one that froze none.
	Contracts []Contract
	Commands  *CommandsFrozen

	// Said has the id and the arguments of each of the lead's sentences in the journal.
	Said say.Sentences

	// Records counts the records folded so far.
	Records int
	// worked is when the run last recorded anything but the closing of panes.
	worked time.Time
	keys   map[string]json.RawMessage
	// interim is the key of the latest [Interim] step.
	interim string
	// concluded is the state as it was when it got its outcome.
	concluded *State
}

// Setup is what is fixed when a run starts, but for Workers and Notices, which go on changing.
type Setup struct {
	Ref
	// Workflow is the number of its type's workflow, and Build the okstra that started it or carried it over.
	Workflow int    `json:"workflow,omitempty"`
	Build    string `json:"build,omitempty"`
	// SaidByID is unset for a run that has, or may quote, sentences which a release stored without their ids.
	SaidByID bool `json:"saidById,omitempty"`
	// Lean marks a run that a chain started. It leaves out the rounds that would decide nothing.
	Lean bool `json:"lean,omitempty"`
	// Owner marks the run's panes and processes.
	Owner   string  `json:"owner"`
	Request Request `json:"request"`
	// Spent is what the earlier runs of its chain consumed, which counts against its budget.
	Spent schemas.Usage `json:"spent,omitzero"`
	Title string        `json:"title"`
	Brief string        `json:"brief"`
	// Project names the project that the run works in, and Checkout is where that was. Both are empty for the task's own.
	Project  string `json:"project,omitempty"`
	Checkout string `json:"checkout,omitempty"`
	// Folder is where in the project the operator started, and empty at its root.
	Folder      string   `json:"folder,omitempty"`
	Workers     []Worker `json:"workers"`
	Phases      []Phase  `json:"phases"`
	Adversarial bool     `json:"adversarial"`
	Rounds      int      `json:"rounds"`
	Notices     []string `json:"notices,omitempty"`
	// Servers are the MCP servers that its brief lists.
	Servers []Server `json:"mcpServers,omitempty"`
}

// An Outcome is how a run ends.
type Outcome struct {
	Status schemas.Status `json:"status"`
	schemas.Conclusion
	// Then is a run to start at once, as when stages are chained.
	Then *Request `json:"then,omitempty"`
	// HandsOn, if set, is all that the workers of other task types are told of the run, besides its verdict.
	HandsOn json.RawMessage `json:"handsOn,omitempty"`
}

// A Worker is one seat of the roster, and one tile of the console.
type Worker struct {
	ID       string `json:"id"`
	Role     Role   `json:"role"`
	Provider string `json:"provider"`
	// Model is the one asked for, and empty for the provider's default.
	Model string `json:"model,omitempty"`
	// Effort is the reasoning effort asked for, and empty for the default.
	Effort string `json:"effort,omitempty"`
	// Out marks a worker that gets no further dispatch unless the operator retries it.
	Out bool `json:"out,omitempty"`
}

// The ids of the workers that are not named after their provider.
const (
	WriterID = "report-writer"
	LeadID   = "lead"
	// OperatorID stands for the author of a candidate that is the operator's own change.
	OperatorID = "you"
)

// A Batch is a set of dispatches that start together and are waited for together.
type Batch struct {
	Key     string       `json:"key"`
	Step    schemas.Step `json:"step"`
	Workers []string     `json:"workers"`
	// Collected lists the workers whose result is final.
	Collected []string `json:"-"`
	Closed    bool     `json:"-"`
}

// Leading reports whether b is its workers' first, and so is followed worker by worker in the checkpoints.
func (b Batch) Leading() bool {
	return b.Step == schemas.StepAnalyse || b.Step == schemas.StepExecute || b.Step == schemas.StepVerify
}

// A Dispatch is one process started for one worker.
type Dispatch struct {
	DispatchStarted
	Result
	Status  schemas.DispatchStatus
	Started time.Time
	Ended   time.Time
	// Pane is set from its opening until it is reclaimed.
	Pane *Pane
	// Fallback says why the dispatch ran in a pty instead of a pane.
	Fallback string
	// Retry, Stop and TakeOver are the operator's latest order on it.
	Retry, Stop, TakeOver bool
	// Delivery says what became of the latest note that came while it ran.
	Delivery Delivery
	// RetryAt is when a rate-limited dispatch is tried again.
	RetryAt time.Time
}

// Running reports whether d has not ended.
func (d Dispatch) Running() bool { return d.Status == schemas.DispatchRunning }

// PulseName is that under which its [Pulse] is kept. A worker has one dispatch at a time, and the lead has several.
func (d DispatchStarted) PulseName() string {
	if d.Worker == LeadID {
		return d.Name
	}
	return d.Worker
}

var exported = text.Pattern(`^export \w+=(?:'[^']*'|"[^"]*"|\\.|[^\s;'"\\])*; `)

// Gist is the command on one line, without the variable that narrows it to some tests, which would crowd out the rest.
func (d DispatchStarted) Gist() string { return text.Line(exported().ReplaceAllString(d.Command, "")) }

// A Pane is where a dispatch runs.
type Pane struct {
	Backend string `json:"backend"`
	ID      string `json:"id"`
	Server  string `json:"server,omitempty"`
}

// Worker returns the worker called id.
func (s State) Worker(id string) (Worker, bool) {
	return list.Find(s.Workers, func(w Worker) bool { return w.ID == id })
}

// Active returns the workers of role that still take dispatches, in roster order.
func (s State) Active(role Role) []Worker {
	return slices.DeleteFunc(slices.Clone(s.Workers), func(w Worker) bool { return w.Role != role || w.Out })
}

// Batch returns the batch with key.
func (s State) Batch(key string) (Batch, bool) {
	return list.Find(s.Batches, func(b Batch) bool { return b.Key == key })
}

// Dispatch returns the dispatch called name.
func (s State) Dispatch(name string) (Dispatch, bool) {
	return list.Find(s.Dispatches, func(d Dispatch) bool { return d.Name == name })
}

// Latest returns a worker's most recent dispatch.
func (s State) Latest(worker string) (Dispatch, bool) {
	return findLast(s.Dispatches, func(d Dispatch) bool { return d.Worker == worker })
}

// RunningCommands returns the lead's commands that are under way, oldest first.
func (s State) RunningCommands() []Dispatch {
	return list.Where(s.Dispatches, func(d Dispatch) bool { return d.Worker == LeadID && d.Running() && d.Remembered == nil })
}

// Attempts returns a worker's dispatches in one batch, oldest first.
func (s State) Attempts(batch, worker string) []Dispatch {
	return list.Where(s.Dispatches, func(d Dispatch) bool { return d.Batch == batch && d.Worker == worker })
}

// LastAttempt returns the newest of a worker's dispatches in one batch.
func (s State) LastAttempt(batch, worker string) (Dispatch, bool) {
	return findLast(s.Dispatches, func(d Dispatch) bool { return d.Batch == batch && d.Worker == worker })
}

// Finding returns the finding called id, or the one that it was merged into.
func (s State) Finding(id string) (schemas.Finding, bool) {
	return list.Find(s.Findings, func(f schemas.Finding) bool { return f.Is(id) })
}

// Clarification returns the clarification called id.
func (s State) Clarification(id string) (schemas.Clarification, bool) {
	return list.Find(s.Clarifications, func(c schemas.Clarification) bool { return c.ID == id })
}

// Asked returns the clarification that this run raised under key.
func (s State) Asked(key string) (schemas.Clarification, bool) {
	return list.Find(s.Clarifications, func(c schemas.Clarification) bool { return c.Key == key && !c.Inherited })
}

// Usage sums what the given workers consumed, or all of them when none is given.
func (s State) Usage(workers ...string) schemas.Usage {
	var sum schemas.Usage
	for _, d := range s.Dispatches {
		if len(workers) == 0 || slices.Contains(workers, d.Worker) {
			sum = sum.Add(d.Usage)
		}
	}
	return sum
}

// Plan returns the plan that the run published, if any.
func (s State) Plan() *schemas.PlanRecord {
	if s.Outcome == nil {
		return nil
	}
	return s.Outcome.Plan
}

// AsConcluded returns the run as it was when it last got its outcome, before any decision that has come since.
func (s State) AsConcluded() State {
	if s.concluded == nil {
		return s
	}
	return *s.concluded
}

// DecidedSinceConcluded reports whether the operator has decided something that the run's outcome has not taken in.
func (s State) DecidedSinceConcluded() bool {
	then := s.AsConcluded()
	return s.Approval != then.Approval || s.Edit != then.Edit || len(s.Waivers) != len(then.Waivers) || !reflect.DeepEqual(s.Clarifications, then.Clarifications)
}

// Has reports whether the journal holds a record with key.
func (s State) Has(key string) bool {
	_, ok := s.keys[key]
	return ok
}

// Body returns the task type's own part of a concluded run's report.
func Body[T any](s State) (T, bool) {
	var body T
	ok := s.Outcome != nil && json.Unmarshal(s.Outcome.Body, &body) == nil
	return body, ok
}

func findLast[T any](items []T, match func(T) bool) (T, bool) {
	for _, item := range slices.Backward(items) {
		if match(item) {
			return item, true
		}
	}
	var none T
	return none, false
}

// A Server is an MCP server as a run began with it. Its command and environment may hold secrets, and are not stored.
type Server struct {
	Name  string   `json:"name"`
	Tools []string `json:"tools"`
	// Digest is the SHA-256 of its command.
	Digest string `json:"digest"`
}

// A ToolCall is a call to an MCP server that succeeded. What it returned is not stored.
type ToolCall struct {
	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// ToolCalls returns those that a worker has made in this run, or with "" those of all workers.
func (s State) ToolCalls(worker string) []ToolCall {
	var calls []ToolCall
	for _, d := range s.Dispatches {
		if worker == "" || d.Worker == worker {
			calls = append(calls, d.ToolCalls...)
		}
	}
	return calls
}

// Led is as [Summary.Led].
func (s State) Led() bool { return s.Status == schemas.Running && s.Parked == nil }
