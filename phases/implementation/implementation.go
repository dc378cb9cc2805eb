// Package implementation is the task type that turns one stage of an approved plan into verified commits.
//
//	claim ─▶ drift ─▶ worktree ─▶ executor ─▶ commit ─▶ the lead's checks ─▶ verifiers ─▶ vote ─▶ report
package implementation

import (
	"context"
	_ "embed"
	"errors"
	"slices"

	"okstra/phases/lead"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/questions"
	"okstra/prompts"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// executeKey is the key of the executor's batch.
const executeKey = "execute"

var (
	driftStep       = run.Step[drift]{Key: driftKey}
	assignmentStep  = run.Step[assignment]{Key: "assignment"}
	beforeSetupStep = run.Step[[]string]{Key: "setup/before"}
	messageStep     = run.Step[string]{Key: "commit/intent"}
	changeStep      = run.Step[change]{Key: "change"}
	closedStep      = run.Step[change]{Key: "closed"}
	closingStep     = run.Step[gate.Checks]{Key: "closing-checks"}
	remainingStep   = run.Step[[]int]{Key: "remaining"}
)

// Type returns the task type.
func Type() lead.TaskType {
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Admit: admit, Conduct: conduct, Conclude: conclude,
		Steps: append(proof.Steps(), ledger.ClaimStep, driftStep, assignmentStep, beforeSetupStep, ledger.WorkspaceStep,
			messageStep, changeStep, closedStep, closingStep, remainingStep, ledger.KnowledgeStep, ledger.RecheckStep, ledger.Records),
		Choices: append(proof.Choices(), driftReplan, driftAccept),
		Publish: func(st *store.Store, s run.State) error { return proof.SaveWaivers(st, s) },
		Answers: func() []*schemas.Schema {
			return []*schemas.Schema{
				schemas.For[schemas.Execution](), schemas.For[schemas.StageReview](), schemas.For[schemas.Draft[schemas.StageNotes]](),
			}
		},
	}
}

// An attempt is one run's work on the stage that it has claimed.
type attempt struct {
	*lead.Lead
	claim ledger.Claim
	stage schemas.Stage
	// history is the task's other runs as they are with the claim held.
	history run.History
	project git.Repo
}

func conduct(ctx context.Context, l *lead.Lead) error {
	a, err := claimStage(ctx, l)
	if err != nil {
		return err
	}
	if commit := l.Option("close"); commit != "" {
		return a.close(ctx, commit)
	}
	if l.Option(ledger.RecheckOption) != "" {
		return a.recheck(ctx)
	}
	if goOn, err := a.checkDrift(ctx); !goOn || err != nil {
		return err
	}
	if err := proof.Prepare(ctx, l); err != nil {
		return err
	}
	job, err := lead.Do(l, assignmentStep, func() (assignment, error) { return a.assignment(), nil })
	if err != nil {
		return err
	}
	var evidence []prompts.Attachment
	change, err := a.build(ctx, job)
	if err == nil && len(l.State().Violations) == 0 {
		evidence, err = a.gatherEvidence(ctx, change)
	}
	if err != nil || len(l.State().Violations) > 0 {
		return err
	}
	if err := a.verify(ctx, job, change.Base, evidence); err != nil {
		return err
	}
	return a.report(ctx, evidence)
}

func (a attempt) verify(ctx context.Context, job assignment, base string, evidence []prompts.Attachment) error {
	if err := a.Guard(ctx, "guard", a.claim.Dir); err != nil {
		return err
	}
	before, err := judge(a.State())
	if err != nil {
		return err
	}
	failed := len(before.Failures) > 0
	_, err = lead.Analyse(ctx, a.Lead, lead.Batch[schemas.StageReview]{
		Step:   schemas.StepVerify,
		Assign: lead.Everyone(lead.Assignment{Data: job, Attachments: evidence}),
		Check:  func(review schemas.StageReview) []string { return reviewFaults(review, failed) },
	})
	// With no verdict at all the run is concluded all the same, so that its report keeps the lead's evidence.
	if refusal, _ := errors.AsType[run.Refusal](err); refusal.Status == schemas.Blocked && unreviewed(a.State()) {
		return nil
	}
	if err != nil {
		return err
	}
	return a.Converge(ctx, schemas.VoteTerms{Subject: schemas.SubjectChange, Base: base}, evidence...)
}

// reviewFaults makes sure that a FAIL comes with something to vote on, or it would count for nothing.
func reviewFaults(review schemas.StageReview, checksFailed bool) []string {
	blocking := slices.ContainsFunc(review.Findings, func(c schemas.Claim) bool { return c.Severity != schemas.Minor })
	switch {
	case review.Verdict == "":
		return []string{"verdict is missing, and must be PASS or FAIL"}
	case review.Verdict == schemas.Fail && !blocking && !checksFailed:
		return []string{"verdict is FAIL, but no finding is critical or major; raise what blocks as a finding, or answer PASS"}
	default:
		return nil
	}
}

func unreviewed(s run.State) bool {
	return len(lead.Answers[schemas.StageReview](s, lead.AnalyseKey)) == 0
}

func (a attempt) report(ctx context.Context, evidence []prompts.Attachment) error {
	if unreviewed(a.State()) {
		return nil
	}
	r, err := a.askOperator(ctx)
	if err != nil {
		return err
	}
	if _, err := lead.Write(ctx, a.Lead, lead.Writing[schemas.StageNotes]{Material: r.Record, Attachments: evidence}); err != nil {
		return err
	}
	if r, err = judge(a.State()); err != nil {
		return err
	}
	return a.finish(r.Done())
}

// askOperator raises what only the operator can settle: the hits, and the undecided findings if the verdict may come to hang on them.
func (a attempt) askOperator(ctx context.Context) (result, error) {
	r, err := judge(a.State())
	if err != nil {
		return r, err
	}
	if j := r.judgement; len(j.Holding) == 0 && j.OnlyWaivable() {
		for _, f := range j.Undecided {
			if _, err := a.Ask(ctx, lead.Refer(a.State(), f, "If it holds, the stage fails."), questions.Leave); err != nil {
				return r, err
			}
		}
	}
	return r, proof.AskWaivers(ctx, a.Lead, "", r.judgement)
}

// finish notes which other stages remain, now that runs beside this one may have ended.
func (a attempt) finish(done bool) error {
	_, err := lead.Do(a.Lead, remainingStep, func() ([]int, error) {
		history, err := others(a.Lead)
		finished := ledger.Done(history)
		finished[a.stage.Number] = ledger.Record{}
		return ledger.Remaining(a.claim.Plan, finished), err
	})
	if err != nil || (!done && len(ledger.Done(a.history)) == 0) {
		return err
	}
	return ledger.SaveKnowledge(a.Lead, a.claim.Plan, a.claim.PlanDigest)
}
