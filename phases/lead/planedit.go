package lead

import (
	"encoding/json"
	"fmt"

	"okstra/internal/lang/say"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/schemas"
)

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
	if latest, _ := run.History(history).Plan(); latest.Ref != s.Ref {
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
	return r.takeIn(run.PlanEdited{Plan: JSON(plan), By: operatorName(), Obsolete: obsolete})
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
