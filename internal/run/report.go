package run

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/schemas"
)

// Report returns what the run has to say so far.
func (s State) Report() schemas.Report {
	report := schemas.Report{
		SchemaVersion: schemas.Version, Task: s.Task, TaskType: s.Type, Run: s.Seq, Title: s.Title,
		Workflow: s.Workflow, Build: s.Build,
		Status: s.Status, Backend: s.Backend, ReportPath: s.ReportPath, Started: s.Started, Ended: s.Ended,
		Language: s.Request.Language, Brief: s.Brief, Usage: s.Usage(),
		Directive: s.Request.Directive, Related: s.Request.Related,
		Notices:        append([]string{}, slices.Concat(s.Violations, s.Notices)...),
		Findings:       append([]schemas.Finding{}, s.Findings...),
		Clarifications: append([]schemas.Clarification{}, s.Clarifications...),
		Workers:        []schemas.WorkerReport{},
		Timeline:       []schemas.Span{},
	}
	switch soFar, known := s.SoFar(); {
	case s.Outcome != nil:
		report.Conclusion = soFar
	case known && s.Status == schemas.AwaitingInput:
		report.Conclusion = soFar
		report.Summary, report.Next = say.F("%s\n%s", soFar.Summary, s.Reason), s.Next()
	default:
		report.Summary, report.Next = s.Reason, s.Next()
	}
	for _, w := range s.Workers {
		if w.Role != RoleLead {
			report.Workers = append(report.Workers, s.workerReport(w))
		}
	}
	for _, d := range s.Dispatches {
		report.Timeline = append(report.Timeline, schemas.Span{
			Worker: d.Worker, Step: d.Step, Status: d.Status, Reason: d.Reason, Started: d.Started, Ended: d.Ended, Trouble: d.trouble(),
		})
	}
	return report
}

const longestTrouble = 600

// trouble returns what a dispatch's answer says went wrong for its worker.
func (d Dispatch) trouble() string {
	var said struct{ Trouble string }
	if !bytes.Contains(d.Answer, []byte(`"trouble":`)) || json.Unmarshal(d.Answer, &said) != nil {
		return ""
	}
	if slices.Contains([]string{"none", "nothing", "n/a", "no", "false", ""}, strings.ToLower(strings.Trim(said.Trouble, " .-\n"))) {
		return ""
	}
	return text.Head(text.Line(said.Trouble), longestTrouble)
}

// Next returns the step that follows the run, which for an unfinished one is to finish it.
func (s State) Next() schemas.Next {
	if s.Outcome != nil {
		return s.Outcome.Next
	}
	if s.Void {
		return schemas.Next{Phase: s.Type, Status: schemas.NextBlocked, Rationale: say.F("This run did nothing, and is not kept. To follow the other: okstra watch %s", s.Task)}
	}
	next := schemas.Next{Phase: s.Type, Status: schemas.NextPending, Rationale: "The run is still going."}
	if s.Status != schemas.Running {
		next.Rationale = say.F("The run has not finished: `okstra resume %s` goes on with it.", s.Task)
	}
	return next
}

func (s State) workerReport(w Worker) schemas.WorkerReport {
	report := schemas.WorkerReport{
		ID: w.ID, Role: string(w.Role), Provider: w.Provider, Model: w.Model, Usage: s.Usage(w.ID),
		Status: schemas.DispatchNotRun, Reason: "the run did not reach its step",
	}
	for _, d := range s.Dispatches {
		if d.Worker != w.ID {
			continue
		}
		report.Status, report.Reason, report.Model = d.Status, d.Reason, cmp.Or(d.Model, report.Model)
		if !d.Running() {
			report.Seconds += d.Ended.Sub(d.Started).Round(time.Millisecond).Seconds()
		}
	}
	return report
}

// A Summary is the little that a list of tasks needs to know of a run.
type Summary struct {
	Ref
	Status   schemas.Status `json:"status"`
	Finished bool           `json:"finished"`
	Phase    Phase          `json:"phase"`
	Verdict  string         `json:"verdict,omitempty"`
	Next     schemas.Next   `json:"next"`
	Started  time.Time      `json:"started"`
	Ended    time.Time      `json:"ended,omitzero"`
	// Stopped is when a run that has not finished, and is not live, was last at work.
	Stopped time.Time `json:"stopped,omitzero"`
	// Reopened is when the operator last acted on a finished run that was sent back, or whose plan awaits approval.
	Reopened time.Time     `json:"reopened,omitzero"`
	Usage    schemas.Usage `json:"usage"`
	Needs    []Need        `json:"needs,omitempty"`
	Void     bool          `json:"-"`
	SaidByID bool          `json:"-"`
	// Parked marks a live run that has no lead, since it only waits for a person.
	Parked bool `json:"parked,omitempty"`
	// SharedBudget is that of its request.
	SharedBudget string `json:"sharedBudget,omitempty"`
	// LastQuestion is the highest number among its clarifications.
	LastQuestion int `json:"lastQuestion,omitempty"`
	// Tips has the commits at which each branch of its verdict may stand. It is nil for a run with no verdict on a branch.
	Tips map[string][]string `json:"tips,omitzero"`
}

// Summary returns the run's summary.
func (s State) Summary() Summary {
	summary := Summary{
		Ref: s.Ref, Status: s.Status, Finished: s.Finished, Phase: s.Phase, Next: s.Next(),
		Started: s.Started, Ended: s.Ended, Usage: s.Usage(), Needs: s.Needs(), Void: s.Void, SaidByID: s.SaidByID,
		Parked:       s.Parked != nil,
		SharedBudget: s.Request.SharedBudget,
	}
	if s.Finished && len(s.Leftovers) > 0 { // panes that nobody has chosen for simply stay, and hold up no task
		if summary.Needs = slices.DeleteFunc(summary.Needs, func(n Need) bool { return n.Kind == NeedTeardown }); len(summary.Needs) == 0 {
			summary.Needs = nil
		}
	}
	if !s.Finished && s.Status != schemas.Running {
		summary.Stopped = s.worked
	}
	awaitsApproval := slices.ContainsFunc(summary.Needs, func(n Need) bool { return n.Kind == NeedApproval })
	if s.Finished && s.worked.After(s.Ended) && (awaitsApproval || slices.ContainsFunc(s.Clarifications, schemas.Clarification.Holding)) {
		summary.Reopened = s.worked
	}
	if s.Outcome != nil {
		summary.Verdict = s.Outcome.Verdict
	}
	if s.Finished || summary.AsksToShip() {
		summary.Tips = s.tips()
	}
	for _, c := range s.Clarifications {
		var number int
		if _, err := fmt.Sscanf(c.ID, "C-%d", &number); err == nil {
			summary.LastQuestion = max(summary.LastQuestion, number)
		}
	}
	return summary
}

// Led reports whether the run is live and not parked, so that it should have a lead.
func (s Summary) Led() bool { return s.Status == schemas.Running && !s.Parked }

// AsksToShip reports whether the run waits to hear what is to be done with a change that has passed.
func (s Summary) AsksToShip() bool {
	return slices.ContainsFunc(s.Needs, func(n Need) bool { return n.Ships })
}

// tips reads the keys that the body of every verdict on a branch has. A revision that waits beside its branch has left that behind.
func (s State) tips() map[string][]string {
	var body struct {
		Tips  map[string]string
		Waits struct{ Behind string }
	}
	if c, _ := s.SoFar(); json.Unmarshal(c.Body, &body) != nil || body.Tips == nil {
		return nil
	}
	tips := map[string][]string{}
	for branch, commit := range body.Tips {
		if s.Project == "" {
			tips[branch] = strings.Fields(commit + " " + body.Waits.Behind)
		}
	}
	return tips
}
