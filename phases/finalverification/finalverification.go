// Package finalverification is the task type that decides whether one commit can be
// released: that of a stage, of all stages merged, or of a branch that the operator wrote.
package finalverification

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/ledger"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

var scopeStep = run.Step[scope]{Key: "scope"}

// Type returns the task type.
func Type() lead.TaskType {
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Admit: admit, Conduct: conduct, Conclude: conclude,
		Steps:   append([]run.AnyStep{assess.Workflow1Checks, scopeStep, inventoryStep, stageReviewStep, ledger.KnowledgeStep, ledger.LandingStep, ledger.SubjectStep, ledger.Verifications}, assess.Steps()...),
		Choices: append(assess.Choices(), conditionMet, conditionOpen),
		Spared:  func(analysers, votes int) int { return analysers + votes + 1 }, // where a stage's review is kept
		Publish: assess.SaveWaivers,
		Answers: []func() *schemas.Schema{schemas.For[schemas.Acceptance], schemas.For[schemas.Draft[schemas.AcceptanceNotes]]},
	}
}

func conduct(ctx context.Context, l *lead.Lead) error {
	again, err := lastAgain(l)
	if err != nil {
		return err
	}
	sc, err := lead.Do(l, scopeStep, func() (scope, error) { return scopeOf(l, again) })
	if err != nil {
		return err
	}
	landing, err := lead.Do(l, ledger.LandingStep, func() (ledger.Landing, error) { return findLanding(ctx, l, sc, again) })
	if err != nil || landing.In != "" {
		return err
	}
	subject, err := lead.Do(l, ledger.SubjectStep, func() (ledger.Subject, error) { return fixSubject(ctx, l, sc, again) })
	if err != nil {
		return err
	}
	inv, err := lead.Do(l, inventoryStep, func() (inventory, error) { return takeInventory(ctx, l, sc, subject) })
	if err != nil {
		return err
	}
	if again == nil {
		if again, err = stageReview(l, sc, subject, inv); err != nil {
			return err
		}
	}
	a, err := assess.Run(ctx, l, assess.Policy{
		Reviewers: assess.Reviewers[schemas.Acceptance]{
			Step: schemas.StepAnalyse, Check: assess.AcceptanceFaults,
			Brief: func(context.Context, []assess.Assessment) (assess.Brief, error) { return sc.brief(subject, inv), nil },
		},
		Stake:  "If it holds, the release is blocked.",
		Report: func(ctx context.Context, shown []prompts.Attachment) error { return report(ctx, l, shown) },
	}, assess.Change{Change: sc.change(l, subject), Terms: assess.Terms{Requirements: sc.Requirements}, Again: again})
	switch {
	case err != nil || len(l.State().Violations) > 0:
		return err
	case !a.Reviewed():
		return lead.NoAnswer(l.State(), lead.AnalyseKey)
	case !a.Clearable():
		return nil
	}
	r, err := judge(l.State())
	if err != nil {
		return err
	}
	return askAboutConditions(ctx, l, r.notes.Conditions)
}

// brief is what reviewers get beside the change and its checks.
func (sc scope) brief(subject ledger.Subject, inv inventory) assess.Brief {
	b := assess.Brief{Commit: subject.Commit, Data: struct {
		Requirements  []schemas.Coverage `json:"requirements"`
		ExitContracts []string           `json:"exitContracts,omitempty"`
	}{sc.Requirements, sc.ExitContracts}}
	b.Attachments = slices.DeleteFunc([]prompts.Attachment{
		{Title: "What the change adds and configures", Text: assess.Listed(inv.blocks()...)},
		{Title: "Warnings from when the stages were built", Text: strings.Join(sc.warnings(), "\n")},
		{Title: "What the operator has waived, which need not be raised again", Text: strings.Join(ledger.Lines(sc.waived(nil)), "\n")},
	}, func(a prompts.Attachment) bool { return a.Text == "" })
	return b
}

func report(ctx context.Context, l *lead.Lead, shown []prompts.Attachment) error {
	r, err := judge(l.State())
	if err == nil {
		_, err = lead.Write(ctx, l, lead.Writing[schemas.AcceptanceNotes]{Material: r.Verification, Attachments: shown})
	}
	return err
}
