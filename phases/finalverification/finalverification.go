// Package finalverification is the task type that decides whether one commit can be
// released: that of a stage, of all stages merged, or of a branch that the operator wrote.
package finalverification

import (
	"context"
	_ "embed"
	"fmt"
	"slices"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/internal/checks"
	"okstra/phases/internal/gate"
	"okstra/phases/internal/shipping"
	"okstra/phases/internal/worktree"
	"okstra/prompts"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

var (
	scopeStep   = run.Step[scope]{Key: "scope"}
	supportStep = run.Step[map[string]gate.Support]{Key: "proofs"}
)

// Type returns the task type.
func Type() phases.TaskType {
	return phases.TaskType{
		Profile: phases.MustProfile(profile), Admit: admit, Conduct: conduct, Conclude: conclude,
		Steps:   append(checks.Steps(), scopeStep, shipping.KnowledgeStep, shipping.SubjectStep, supportStep, shipping.Verifications),
		Choices: []schemas.Choice{conditionMet, conditionOpen},
		Answers: func() []*schemas.Schema {
			return []*schemas.Schema{schemas.For[schemas.Acceptance](), schemas.For[schemas.Draft[schemas.AcceptanceNotes]]()}
		},
	}
}

func conduct(ctx context.Context, l *phases.Lead) error {
	sc, err := phases.Do(l, scopeStep, func() (scope, error) { return scopeOf(l) })
	if err != nil {
		return err
	}
	subject, err := phases.Do(l, shipping.SubjectStep, func() (shipping.Subject, error) { return fixSubject(ctx, l, sc) })
	if err != nil {
		return err
	}
	diff, err := worktree.SaveDiff(ctx, l, subject.Base, subject.Commit)
	if err != nil {
		return err
	}
	if err := l.Enter("check"); err != nil {
		return err
	}
	e, err := checks.Run(ctx, l, checks.Change{Base: subject.Base, Head: subject.Commit, Checks: sc.Checks})
	if err != nil {
		return err
	}
	return worktree.WithCheckout(ctx, l, "subject", subject.Commit, func(tree git.Repo) error {
		if err := l.Guard(ctx, "guard", tree.Dir); err != nil {
			return err
		}
		return review(ctx, l, sc, []prompts.Attachment{diff, checks.Attachment(e.Checks)})
	})
}

func review(ctx context.Context, l *phases.Lead, sc scope, evidence []prompts.Attachment) error {
	input := struct {
		Requirements  []schemas.Coverage `json:"requirements"`
		ExitContracts []string           `json:"exitContracts,omitempty"`
	}{sc.Requirements, sc.ExitContracts}
	answers, err := phases.Analyse(ctx, l, phases.Batch[schemas.Acceptance]{
		Assign: phases.Everyone(phases.Assignment{Data: input, Attachments: evidence}), Check: acceptanceFaults,
	})
	if err != nil {
		return err
	}
	if _, err := phases.Do(l, supportStep, func() (map[string]gate.Support, error) { return support(l, answers), nil }); err != nil {
		return err
	}
	if err := l.Converge(ctx, evidence...); err != nil {
		return err
	}
	return report(ctx, l, evidence)
}

func report(ctx context.Context, l *phases.Lead, evidence []prompts.Attachment) error {
	r, err := judge(l.State(), schemas.AcceptanceNotes{})
	if err != nil {
		return err
	}
	if r.Verdict != gate.Blocked {
		for _, f := range r.judgement.Undecided {
			if err := l.Refer(f, "If it holds, the release is blocked."); err != nil {
				return err
			}
		}
	}
	draft, err := phases.Write(ctx, l, phases.Writing[schemas.AcceptanceNotes]{Material: r.Verification, Attachments: evidence})
	if err != nil || draft == nil || r.Verdict == gate.Blocked {
		return err
	}
	return askAboutConditions(l, draft.Body.Conditions)
}

// acceptanceFaults makes sure that an unmet requirement is put to the vote.
func acceptanceFaults(a schemas.Acceptance) []string {
	if slices.ContainsFunc(a.Findings, func(c schemas.Claim) bool { return c.Severity != schemas.Minor }) {
		return nil
	}
	var faults []string
	for _, r := range a.Requirements {
		if r.Status == schemas.Unmet {
			faults = append(faults, fmt.Sprintf("%s is unmet, but no finding is critical or major; raise one that shows it", r.ID))
		}
	}
	return faults
}

// support gathers what the workers have for each requirement.
func support(l *phases.Lead, answers []phases.Answer[schemas.Acceptance]) map[string]gate.Support {
	files, byID := l.Files(), map[string]gate.Support{}
	for _, answer := range answers {
		for _, r := range answer.Value.Requirements {
			p, evidence := byID[r.ID], files.CheckAll(r.Evidence)
			switch i := slices.IndexFunc(evidence, schemas.Evidence.Holds); {
			case r.Status == schemas.Met && i >= 0:
				p.Cited = fmt.Sprintf("%s:%d", evidence[i].Path, evidence[i].Line)
			case r.Status == schemas.NeedsService:
				p.NeedsService = true
			case r.Status == schemas.Unmet || (i < 0 && slices.ContainsFunc(evidence, schemas.Evidence.Invented)):
				p.Doubted = true
			}
			byID[r.ID] = p
		}
	}
	return byID
}
