// Package finalverification is the task type that decides whether one commit can be
// released: that of a stage, of all stages merged, or of a branch that the operator wrote.
package finalverification

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"okstra/phases/lead"

	"okstra/internal/code/cite"
	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/questions"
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
func Type() lead.TaskType {
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Admit: admit, Conduct: conduct, Conclude: conclude,
		Steps:   append(proof.Steps(), scopeStep, inventoryStep, ledger.KnowledgeStep, ledger.RecheckStep, ledger.SubjectStep, supportStep, ledger.Verifications),
		Choices: append(proof.Choices(), conditionMet, conditionOpen),
		Publish: func(st *store.Store, s run.State) error { return proof.SaveWaivers(st, s) },
		Answers: func() []*schemas.Schema {
			return []*schemas.Schema{schemas.For[schemas.Acceptance](), schemas.For[schemas.Draft[schemas.AcceptanceNotes]]()}
		},
	}
}

func conduct(ctx context.Context, l *lead.Lead) error {
	if l.Option(ledger.RecheckOption) != "" {
		return recheck(ctx, l)
	}
	sc, err := lead.Do(l, scopeStep, func() (scope, error) { return scopeOf(l) })
	if err != nil {
		return err
	}
	subject, err := lead.Do(l, ledger.SubjectStep, func() (ledger.Subject, error) { return fixSubject(ctx, l, sc) })
	if err != nil {
		return err
	}
	material, err := check(ctx, l, sc, subject)
	if err != nil {
		return err
	}
	return worktree.WithCheckout(ctx, l, "subject", subject.Commit, func(tree git.Repo) error {
		if err := l.Guard(ctx, "guard", tree.Dir); err != nil {
			return err
		}
		return review(ctx, l, sc, subject.Base, material)
	})
}

// check runs the lead's own checks, and returns all that a reviewer needs to see.
func check(ctx context.Context, l *lead.Lead, sc scope, subject ledger.Subject) ([]prompts.Attachment, error) {
	files, err := worktree.Project(l.Store).DiffNames(ctx, subject.Base, subject.Commit)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, run.Refuse(schemas.Blocked, "There is nothing to accept: the commits of %s add up to no change against %s.", subject.Name(), ledger.Short(subject.Base))
	}
	if err := proof.Prepare(ctx, l); err != nil {
		return nil, err
	}
	if err := l.Enter("check"); err != nil {
		return nil, err
	}
	change := sc.change(l, subject)
	if _, err := proof.Run(ctx, l, change); err != nil {
		return nil, err
	}
	inv, err := lead.Do(l, inventoryStep, func() (inventory, error) { return takeInventory(ctx, l, sc, subject, files) })
	if err != nil {
		return nil, err
	}
	material, err := proof.Material(ctx, l, change)
	if listed := proof.Listed(inv.blocks()...); listed != "" {
		material = append(material, prompts.Attachment{Title: "What the change adds and configures", Text: listed})
	}
	if warnings := sc.warnings(); len(warnings) > 0 {
		material = append(material, prompts.Attachment{Title: "Warnings from when the stages were built", Text: strings.Join(warnings, "\n")})
	}
	if waived := ledger.Lines(sc.waived(nil)); len(waived) > 0 {
		material = append(material, prompts.Attachment{Title: "What the operator has waived, which need not be raised again", Text: strings.Join(waived, "\n")})
	}
	return material, err
}

func review(ctx context.Context, l *lead.Lead, sc scope, base string, evidence []prompts.Attachment) error {
	input := struct {
		Requirements  []schemas.Coverage `json:"requirements"`
		ExitContracts []string           `json:"exitContracts,omitempty"`
	}{sc.Requirements, sc.ExitContracts}
	answers, err := lead.Analyse(ctx, l, lead.Batch[schemas.Acceptance]{
		Assign: lead.Everyone(lead.Assignment{Data: input, Attachments: evidence}), Check: acceptanceFaults,
	})
	if err != nil {
		return err
	}
	if _, err := lead.Do(l, supportStep, func() (map[string]gate.Support, error) { return support(l, answers), nil }); err != nil {
		return err
	}
	if err := l.Converge(ctx, schemas.VoteTerms{Subject: schemas.SubjectChange, Base: base}, evidence...); err != nil {
		return err
	}
	return report(ctx, l, evidence)
}

func report(ctx context.Context, l *lead.Lead, evidence []prompts.Attachment) error {
	r, mayPass, err := askOperator(ctx, l)
	if err != nil {
		return err
	}
	draft, err := lead.Write(ctx, l, lead.Writing[schemas.AcceptanceNotes]{Material: r.Verification, Attachments: evidence})
	if err != nil || draft == nil || !mayPass {
		return err
	}
	return askAboutConditions(ctx, l, draft.Body.Conditions)
}

// askOperator raises the hits, and the undecided findings if the operator's answers alone may lead to a release.
func askOperator(ctx context.Context, l *lead.Lead) (r result, mayPass bool, err error) {
	if r, err = judge(l.State()); err != nil {
		return r, false, err
	}
	j := r.judgement
	if mayPass = len(j.Holding) == 0 && j.OnlyWaivable(); mayPass {
		for _, f := range j.Undecided {
			if _, err := l.Ask(ctx, lead.Refer(l.State(), f, "If it holds, the release is blocked."), questions.Leave); err != nil {
				return r, false, err
			}
		}
	}
	return r, mayPass, proof.AskWaivers(ctx, l, "", j)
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
func support(l *lead.Lead, answers []lead.Answer[schemas.Acceptance]) map[string]gate.Support {
	files, byID := l.Files(), map[string]gate.Support{}
	for _, answer := range answers {
		for _, r := range answer.Value.Requirements {
			p, evidence := byID[r.ID], files.Queried(l.State().ToolCalls(answer.Worker.ID)).CheckAll(r.Evidence)
			switch i := slices.IndexFunc(evidence, schemas.Evidence.Holds); {
			case r.Status == schemas.Met && i >= 0:
				p.Cited = cite.Place(evidence[i].Citation)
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
