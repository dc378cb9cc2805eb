// Package implementation is the task type that turns one stage of an approved plan into verified commits.
//
//	claim ─▶ drift ─▶ worktree ─▶ executor ─▶ commit ─▶ the lead's checks ─▶ verifiers ─▶ vote ─▶ report
package implementation

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/commits"
	"okstra/phases/internal/ledger"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// executeKey is the key of the executor's batch in a round. Each after the first follows its questions.
func executeKey(round int) string {
	if round == 1 {
		return "execute"
	}
	return fmt.Sprintf("execute-%d", round)
}

var (
	driftStep       = run.Step[drift]{Key: driftKey}
	assignmentStep  = run.Step[assignment]{Key: "assignment"}
	beforeSetupStep = run.Step[[]string]{Key: "setup/before"}
	messageStep     = run.Step[string]{Key: "commit/intent"}
	// startStep is the commit that the executor found. What is beneath it may be the operator's.
	startStep     = run.Step[string]{Key: "executor-start"}
	changeStep    = run.Step[change]{Key: "change"}
	closedStep    = run.Step[change]{Key: "closed"}
	remainingStep = run.Step[[]int]{Key: "remaining"}
)

// Type returns the task type.
func Type() lead.TaskType {
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Admit: admit, Claims: true, Conduct: conduct, Conclude: conclude,
		Steps: slices.Concat([]run.AnyStep{assess.Workflow1Checks, ledger.ClaimStep, driftStep, assignmentStep, beforeSetupStep, ledger.WorkspaceStep,
			messageStep, startStep, changeStep, closedStep, remainingStep, ledger.KnowledgeStep, ledger.FinalStep, ledger.Records}, commits.Steps(), assess.Steps()),
		Choices: append(assess.Choices(), driftReplan, driftAccept),
		Publish: assess.SaveWaivers,
		Answers: []func() *schemas.Schema{schemas.For[schemas.Execution], schemas.For[schemas.StageReview], schemas.For[schemas.FinalReview], schemas.For[schemas.Draft[schemas.StageNotes]]},
		Spared:  func(_, votes int) int { return votes + 1 },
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
	if l.Option(run.RecheckOption) != "" {
		return a.recheck(ctx)
	}
	if goOn, err := a.checkDrift(ctx); !goOn || err != nil {
		return err
	}
	if err := assess.Prepare(ctx, l, assess.Policy{}); err != nil {
		return err
	}
	job, err := lead.Do(l, assignmentStep, func() (assignment, error) { return a.assignment(), nil })
	if err != nil {
		return err
	}
	if a.isFinal() {
		if _, err := lead.Do(l, ledger.FinalStep, func() (bool, error) { return true, nil }); err != nil {
			return err
		}
	}
	change, err := a.build(ctx, job)
	var assessed assess.Assessment
	if err == nil && len(l.State().Violations) == 0 {
		assessed, err = assess.Run(ctx, l, a.policy(job, change), a.toAssess(change))
	}
	// With no verifier's verdict the run is concluded all the same, so that its report keeps the lead's evidence.
	if err != nil || len(l.State().Violations) > 0 || !assessed.Reviewed() {
		return err
	}
	return a.finish()
}

// isFinal reports whether the stage is the whole task, and its review is to stand for the final verification's.
func (a attempt) isFinal() bool {
	others := ledger.Done(a.history)
	delete(others, a.stage.Number)
	return a.State().Lean && len(a.claim.Plan.Stages) == 1 && len(others) == 0
}

// policy has the verifiers look at the stage in its own worktree.
func (a attempt) policy(job assignment, c change) assess.Policy {
	var checksFailed bool
	brief := func(_ context.Context, checked []assess.Assessment) (assess.Brief, error) {
		checksFailed = len(checked[0].Failures) > 0
		b := assess.Brief{Data: job.forVerifiers(), Attachments: []prompts.Attachment{a.observed(c, checked[0].Evidence)}, Dir: a.claim.Dir}
		if before := a.fix(); before != nil && !job.Replanned {
			b.Owed = before.owed
		}
		return b, assess.Dispute(a.Lead, 0, b.Owed, executionOf(a.State()).Disputes)
	}
	p := assess.Policy{Stake: "If it holds, the stage fails.", Report: a.report, Reviewers: assess.Reviewers[schemas.StageReview]{
		Step: schemas.StepVerify, Brief: brief,
		Check: func(review schemas.StageReview) []string { return reviewFaults(review, checksFailed) },
	}}
	if ledger.FinalStep.Taken(a.State()) {
		p.Reviewers = assess.Reviewers[schemas.FinalReview]{Step: schemas.StepVerify, Brief: brief, Check: func(review schemas.FinalReview) []string {
			unmet := assess.AcceptanceFaults(schemas.Acceptance{Analysis: review.Analysis, Requirements: review.Requirements})
			return append(reviewFaults(review.StageReview, checksFailed), unmet...)
		}}
	}
	return p
}

// report needs no writer's judgement for a stage that has passed: there is no way back to pick.
func (a attempt) report(ctx context.Context, shown []prompts.Attachment) error {
	r, err := judge(a.State())
	if err != nil {
		return err
	}
	writing := lead.Writing[schemas.StageNotes]{Material: r.Record, Attachments: shown}
	if r.Verdict == gate.Pass {
		writing.Assembled = &schemas.Draft[schemas.StageNotes]{Summary: executionOf(a.State()).Summary}
	}
	_, err = lead.Write(ctx, a.Lead, writing)
	return err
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

// finish notes which other stages remain, now that runs beside this one may have ended.
func (a attempt) finish() error {
	_, err := lead.Do(a.Lead, remainingStep, func() ([]int, error) {
		history, err := others(a.Lead)
		finished := ledger.Done(history)
		finished[a.stage.Number] = ledger.Record{}
		return ledger.Remaining(a.claim.Plan, finished), err
	})
	if err != nil {
		return err
	}
	if r, err := judge(a.State()); err != nil || (!r.Done() && len(ledger.Done(a.history)) == 0) {
		return err
	}
	return ledger.SaveKnowledge(a.Lead, a.claim.Plan, a.claim.PlanDigest)
}

// close records work that was done outside okstra as the stage's, with what the stage's commands give on it.
// Closing it over a check that fails takes the operator's reason, as a waiver does.
func (a attempt) close(ctx context.Context, commit string) error {
	c, err := lead.Do(a.Lead, closedStep, func() (change, error) {
		base, err := a.project.MergeBase(ctx, a.claim.PlannedAt, commit)
		if err != nil || base == "" {
			base = commit
		}
		return a.describe(ctx, base, commit)
	})
	if err != nil {
		return err
	}
	assessed, err := assess.Run(ctx, a.Lead, assess.Policy{Policy: proof.Policy{Bar: gate.Closing}}, a.toAssess(c))
	if err != nil {
		return err
	}
	if failed := failedChecks(assessed); len(failed) > 0 && strings.TrimSpace(a.Option("reason")) == "" {
		return run.Refuse(schemas.Blocked, "Stage %d was not closed, since %s. To close it all the same: %s", a.stage.Number, say.Join(ledger.Lines(failed), "; "),
			fmt.Sprintf("okstra stage close %s %d %s --reason 'your reason'", a.State().Task, a.stage.Number, ledger.Short(commit)))
	}
	return a.finish()
}

func failedChecks(a assess.Assessment) []gate.Failure {
	return list.Where(a.Failures, func(f gate.Failure) bool { return f.Kind == gate.CheckFailed })
}

// readClosing takes in a stage that was closed by hand.
func (r *result) readClosing(reason string) {
	for _, f := range failedChecks(r.assessed) {
		if waiver := (gate.Waiver{Hit: f.Text, Reason: reason, AcknowledgedBy: "the operator"}); waiver.Whole() { // a stored run may have no reason
			r.Waived = append(r.Waived, gate.Waived{What: f.Text, Waiver: waiver})
		}
	}
	r.Rollback = ledger.Rollback{Status: ledger.RollbackAdvice, Why: "okstra cannot tell which of the commits are the stage's own"}
	r.Warnings = []string{"it was closed by hand, so no verifier saw it as a stage"}
	for _, c := range r.assessed.Evidence.Checks {
		if c.Result != gate.Passed {
			r.Warnings = append(r.Warnings, say.F("when it was closed, %s", c))
		}
	}
}
