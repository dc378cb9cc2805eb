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
	"okstra/phases/internal/stages"
	"okstra/prompts"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// The keys of the steps that the conclusion reads.
const (
	scopeKey  = "scope"
	proofsKey = "proofs"
)

// Type returns the task type.
func Type() phases.TaskType {
	return phases.TaskType{
		Profile: phases.MustProfile(profile), Admit: admit, Conduct: conduct, Conclude: conclude,
		Answers: func() []*schemas.Schema {
			return []*schemas.Schema{schemas.For[schemas.Acceptance](), schemas.For[schemas.Draft[schemas.AcceptanceNotes]]()}
		},
	}
}

func conduct(ctx context.Context, l *phases.Lead) error {
	sc, err := phases.Step(l, scopeKey, func() (scope, error) { return scopeOf(l) })
	if err != nil {
		return err
	}
	subject, err := phases.Step(l, stages.SubjectKey, func() (stages.Subject, error) { return fixSubject(ctx, l, sc) })
	if err != nil {
		return err
	}
	diff, err := stages.SaveDiff(ctx, l, subject.Base, subject.Commit)
	if err != nil {
		return err
	}
	return stages.OnBench(ctx, l, "subject", subject.Commit, func(bench git.Repo) error {
		checks, err := phases.Step(l, stages.ChecksKey, func() (stages.Checks, error) {
			return runChecks(ctx, l, slices.Concat(sc.Checks, stages.QAChecks(l.Config)), bench.Dir)
		})
		if err != nil {
			return err
		}
		if err := l.Guard(ctx, "guard", bench.Dir); err != nil {
			return err
		}
		return review(ctx, l, sc, []prompts.Attachment{diff, checks.Attachment()})
	})
}

// runChecks leaves the tree as it found it, so that the workers read the very commit.
func runChecks(ctx context.Context, l *phases.Lead, checks stages.Checks, dir string) (stages.Checks, error) {
	if err := l.Enter("check"); err != nil || len(checks) == 0 {
		return nil, err
	}
	clean, err := phases.Step(l, "clean", func() (git.Baseline, error) { return git.Mark(ctx, dir, l.Config.Worktree.Copy) })
	if err != nil {
		return nil, err
	}
	if err := l.SetUp(ctx, "setup", dir); err != nil {
		return nil, err
	}
	if checks, err = checks.Run(ctx, l, "check", dir); err != nil {
		return nil, err
	}
	return checks, git.Restore(ctx, dir, clean)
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
	if _, err := phases.Step(l, proofsKey, func() (map[string]proof, error) { return proofs(l, answers), nil }); err != nil {
		return err
	}
	if err := l.Converge(ctx, evidence...); err != nil {
		return err
	}
	return report(ctx, l, evidence)
}

func report(ctx context.Context, l *phases.Lead, evidence []prompts.Attachment) error {
	verification := judge(l.State(), schemas.AcceptanceNotes{})
	if verification.Verdict != stages.Blocked {
		for _, f := range undecided(l.State()) {
			if err := l.Refer(f, "If it holds, the release is blocked."); err != nil {
				return err
			}
		}
	}
	draft, err := phases.Write(ctx, l, phases.Writing[schemas.AcceptanceNotes]{Material: verification, Attachments: evidence})
	if err != nil || draft == nil || verification.Verdict == stages.Blocked {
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

// A proof is what the workers, taken together, have for one requirement.
type proof struct {
	// Cited is a place that meets it, and that the lead found as quoted.
	Cited        string `json:"cited,omitempty"`
	NeedsService bool   `json:"needsService,omitempty"`
	// Doubted is set when a worker says that it is unmet, or that it is met by code which is not there.
	Doubted bool `json:"doubted,omitempty"`
}

func proofs(l *phases.Lead, answers []phases.Answer[schemas.Acceptance]) map[string]proof {
	files, byID := l.Files(), map[string]proof{}
	for _, answer := range answers {
		for _, r := range answer.Value.Requirements {
			p, evidence := byID[r.ID], files.CheckAll(r.Evidence)
			switch i := slices.IndexFunc(evidence, schemas.Evidence.Holds); {
			case r.Status == schemas.Met && i >= 0:
				p.Cited = fmt.Sprintf("%s:%d", evidence[i].Path, evidence[i].Line)
			case r.Status == schemas.NeedsService:
				p.NeedsService = true
			case r.Status == schemas.Unmet || len(evidence) > 0:
				p.Doubted = true
			}
			byID[r.ID] = p
		}
	}
	return byID
}

// undecided returns the findings that would block, and that only the operator can settle.
func undecided(s run.State) []schemas.Finding {
	_, findings := stages.Weigh(s)
	return slices.DeleteFunc(findings, func(f schemas.Finding) bool { return len(f.Evidence) == 0 })
}
