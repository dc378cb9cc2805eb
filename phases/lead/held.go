package lead

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os/user"
	"time"

	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/recorder"
	"okstra/internal/text"
	"okstra/panes"
	"okstra/phases/internal/supervisor"
	"okstra/schemas"
)

// A Held is a run whose journal this process may write. That is all it takes to record a decision or to write a report.
type Held struct {
	journal  *recorder.Recorder
	taskType TaskType
}

// Decide records a command that needs no lead to carry it out, or says why not.
func (r Held) Decide(c run.Command) error {
	c.Text = r.journal.Redact(c.Text)
	s := r.journal.State()
	if err := s.Check(c); err != nil {
		return err
	}
	switch c = s.AsWaiver(c); c.Verb {
	case run.Waive:
		return r.waive(c)
	case run.Answer:
		return r.takeIn(answered(s, c))
	case run.Object:
		return r.object(c)
	case run.EditPlan:
		return r.editPlan(c.Text)
	case run.Address:
		return r.address()
	case run.Approve:
		if err := r.refuseOverHandEdits(); err != nil {
			return err
		}
		return r.takeIn(run.PlanApproved{Approval: schemas.Approval{By: OperatorName(), At: time.Now(), Digest: s.Plan().Digest}})
	case run.Keep:
		return r.journal.Record(run.TeardownChosen{Choice: run.TeardownKeep})
	case run.Clean:
		return r.journal.Record(run.TeardownChosen{Choice: run.TeardownClean})
	case run.Note:
		return r.journal.Record(run.NoteAdded{Text: c.Text, Worker: c.Worker})
	case run.TakeOver:
		return r.journal.Record(run.TakeOverOrdered{Worker: c.Worker})
	case run.Retry:
		return r.journal.Record(run.RetryOrdered{Worker: c.Worker})
	case run.Stop:
		return r.journal.Record(run.StopOrdered{Worker: c.Worker, Dispatch: c.Dispatch})
	default:
		return store.ErrNoLead
	}
}

// takeIn records a decision, which counts in the report if there is one already.
func (r Held) takeIn(decision run.Event) error {
	if err := r.journal.Record(decision); err != nil || r.journal.State().Outcome == nil {
		return err
	}
	return r.conclude(r.taskType.outcomeAfterDecision(r.journal.State()))
}

func answered(s run.State, c run.Command) run.QuestionAnswered {
	question, _ := s.Clarification(c.Question)
	event := run.QuestionAnswered{ID: c.Question, Answer: c.Text, Disposition: cmp.Or(c.Disposition, schemas.AsAnswer)}
	if !c.Disposition.Objects() || question.Scope == schemas.ScopeRun {
		event.Picked, _ = question.Pick(c.Text) // Check has let it through
	}
	if event.Disposition == schemas.AsAnswer && question.Form != schemas.FormFree {
		event.Disposition = schemas.AsSelect
	}
	if event.Disposition == schemas.AsSelect && question.Category != "" && question.Category != schemas.UserDecision {
		event.Disposition = schemas.AsAcceptRisk
	}
	return event
}

// object puts an objection on the task's list as a question and its answer, which is how it reaches the next run.
func (r Held) object(c run.Command) error {
	question, err := r.journal.Raise(schemas.Clarification{
		Key: "objection/" + text.Digest(string(c.Disposition)+c.Text), Scope: schemas.ScopeReport,
		Question: schemas.Question{Statement: say.F("Should the result of %s stand?", r.taskType.Name)},
	})
	if err != nil {
		return err
	}
	return r.takeIn(run.QuestionAnswered{ID: question.ID, Answer: cmp.Or(c.Text, "No."), Disposition: c.Disposition})
}

// OperatorName is the name under which a decision goes on record.
func OperatorName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "operator"
}

// conclude gives the run its outcome.
func (r Held) conclude(outcome run.Outcome) error {
	if publish := r.taskType.Publish; publish != nil {
		if err := publish(r.journal.Store, r.journal.State()); err != nil {
			return err
		}
	}
	if err := r.journal.Record(run.Concluded{Outcome: outcome}); err != nil {
		return err
	}
	return r.redraw()
}

// Refresh writes a concluded run's report again, without judging it. Only a decision
// whose process died before it could conclude is taken in first.
func (r Held) Refresh() error {
	s := r.journal.State()
	if !s.DecidedSinceConcluded() {
		return r.redraw()
	}
	// Format 1 recorded no outcome after a decision that left it as it was.
	outcome := r.taskType.outcomeAfterDecision(s)
	if outcome.Status == s.Outcome.Status && outcome.Verdict == s.Outcome.Verdict && outcome.Next.Phase == s.Outcome.Next.Phase && s.Workflow != r.taskType.Number() {
		return r.redraw()
	}
	return r.conclude(outcome)
}

// redraw writes out all that follows from the stored outcome. It can be done any number of times.
func (r Held) redraw() error {
	if _, err := r.keepHandEdits(); err != nil {
		return err
	}
	s := r.journal.State()
	for _, followUp := range s.Outcome.FollowUps {
		if followUp.Picked {
			if err := r.journal.Store.Adopt(followUp); err != nil {
				return err
			}
		}
	}
	final := ConcludedReport(s)
	final.ReportPath = r.reportPath()
	if err := report.AsStored(s).Save(r.journal.Dir(), final); err != nil {
		return err
	}
	if !s.Finished {
		return nil
	}
	return r.share()
}

// share gives the run's conclusion to its group. It is the last of the closing steps, so a run that fails one adds nothing.
func (r Held) share() error {
	if s := r.journal.State(); concludes(*s.Outcome) {
		return r.journal.Store.AddConclusion(ConcludedReport(s))
	}
	return nil
}

// ConcludedReport is the report of a run that has an outcome, even if its lead has yet to finish.
func ConcludedReport(s run.State) schemas.Report {
	concluded := s.Report()
	concluded.Status = s.Outcome.Status
	return concluded
}

func (r Held) reportPath() string { return r.journal.Store.Rel(r.journal.Dir().Report("md")) }

// BareSupervisor reaches the panes that the run has on record, and starts nothing.
func (r Held) BareSupervisor() *supervisor.Supervisor {
	return supervisor.New(r.journal, nil, config.Config{}, panes.NewPty())
}

// Hold makes a run of taskType, whose journal this process has opened, a held one.
func Hold(journal *recorder.Recorder, taskType TaskType) Held { return Held{journal, taskType} }

// Journal is the run's own.
func (r Held) Journal() *recorder.Recorder { return r.journal }

// Type is the run's task type.
func (r Held) Type() TaskType { return r.taskType }

// editPlan puts the operator's plan in the place of the run's, if it passes the type's checks.
func (r Held) editPlan(body string) error {
	s := r.journal.State()
	var plan schemas.Plan
	if err := json.Unmarshal([]byte(body), &plan); err != nil {
		return fmt.Errorf("the edited plan cannot be read: %w", err)
	}
	if r.taskType.Edit == nil || r.taskType.outcome(s.AsConcluded()).Verdict != s.Outcome.Verdict {
		return run.Refuse(schemas.Blocked, "this okstra cannot judge run %s again, so it takes no edit; send it back with `okstra approve %s --revise NOTE`", s.Ref, s.Task)
	}
	history, err := r.journal.Store.History(s.Task)
	if err != nil {
		return err
	}
	if latest, _ := history.Plan(); latest.Ref != s.Ref {
		return fmt.Errorf("run %s has replaced this plan; edit that one", latest.Ref)
	}
	for _, other := range history {
		if other.Ref != s.Ref && other.Status == schemas.Running {
			return run.Refuse(schemas.Blocked, "run %s is at work on this plan; let it end, or stop it, and then edit", other.Ref)
		}
	}
	obsolete, err := r.taskType.Edit(s, history, plan)
	if err != nil {
		return err
	}
	return r.takeIn(run.PlanEdited{Plan: JSON(plan), By: OperatorName(), Obsolete: obsolete})
}

// address sends the plan back, for the next run to rewrite what the planners object to.
func (r Held) address() error {
	question, err := r.journal.Raise(schemas.Clarification{
		Key: run.AddressKey, Scope: schemas.ScopeReport, Question: schemas.Question{Statement: "Should the plan stand, with the planners' objections?"},
	})
	if err != nil {
		return err
	}
	return r.takeIn(run.QuestionAnswered{ID: question.ID, Answer: "No. Rewrite what they object to.", Disposition: schemas.AsRequestRevision})
}

// keepHandEdits sets aside each report file of a plan that someone has changed, says so in the report, and returns the last such notice.
func (r Held) keepHandEdits() (notice string, _ error) {
	s := r.journal.State()
	if s.Plan() == nil {
		return "", nil
	}
	written := s.Plan().Plan
	if s.Edit != nil { // until it is drawn again, the report has the plan from before the edit
		written = schemas.Plan{}
		if err := json.Unmarshal(s.Edit.Written, &written); err != nil {
			return "", err
		}
	}
	kept, err := report.KeepEdited(r.journal.Dir(), written)
	if err != nil {
		return "", err
	}
	for _, path := range kept {
		notice = say.F("A report file was changed by hand, which does not change the plan. Your version is kept as %s. "+
			"To change the plan: okstra approve %s --edit", r.journal.Store.Rel(path), s.Task)
		if err := r.journal.Notice("%s", notice); err != nil {
			return "", err
		}
	}
	return notice, nil
}

// refuseOverHandEdits stops an approval once, since the operator may take the edited report for the plan.
func (r Held) refuseOverHandEdits() error {
	notice, err := r.keepHandEdits()
	if err != nil || notice == "" {
		return err
	}
	if err := r.redraw(); err != nil {
		return err
	}
	return run.Refuse(schemas.AwaitingInput, "nothing was approved. %s\nto approve it as it was published, approve again", notice)
}

// Redraft replaces the body of the run's draft, once for each key. It is for a body that several answers add up to.
func (l *Lead) Redraft(key string, body json.RawMessage) error {
	draft := *l.State().Draft
	draft.Body = body
	return l.journal.Once("draft/"+key, run.Drafted{Draft: draft})
}

// HoldApproval makes open questions block the approval of the run's plan. Only its first call with any counts.
func (l *Lead) HoldApproval(ids ...string) error {
	if len(ids) == 0 {
		return nil
	}
	return l.journal.Once("hold-approval", run.QuestionsSettled{BlockApproval: ids})
}
