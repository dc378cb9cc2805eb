// Package survey is what the three analyses share: project, feature and change impact. Each
// describes the code as it is, may build on an earlier analysis, and ends with the operator's review.
package survey

import (
	"context"
	"fmt"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/prompts"
	"okstra/schemas"
)

// A Kind is what sets one analysis apart. Body is the report writer's part of it.
type Kind[Body any] struct {
	// Profile is the text of the type's profile.yaml.
	Profile string
	// BuildsOn is the task type of the analysis before it.
	BuildsOn string
	// Topics sorts a draft's points under their headings.
	Topics func(Body) []Topic
	// Subject, if set, says what is to be analysed where the brief alone does not. The basis may be nil.
	Subject func(request run.Request, brief string, basis *Basis) (string, error)
}

// A Topic is the points of a draft under one heading.
type Topic struct {
	Title  string
	Points []schemas.SurveyPoint
	// Prefix, if set, gives each point an id, as "PF" does PF-001.
	Prefix string
}

// Type returns the task type.
func (k Kind[Body]) Type() phases.TaskType {
	profile := phases.MustProfile(k.Profile)
	return phases.TaskType{
		Profile: profile, Admit: k.admit, Conduct: k.conduct, Conclude: k.conclude,
		Steps: []run.AnyStep{inputsStep, product(profile.Name)}, Choices: []schemas.Choice{acceptOption, rejectOption},
		Answers: func() []*schemas.Schema { return []*schemas.Schema{schemas.For[schemas.Draft[Body]]()} },
	}
}

// product is what the analyses of one task type leave for later ones to build on.
func product(taskType string) run.Product[Analysis] {
	return run.Product[Analysis]{Name: "analysis", Type: taskType}
}

var inputsStep = run.Step[inputs]{Key: "footing"}

// The inputs are what a run starts from.
type inputs struct {
	Code    version `json:"code"`
	Basis   *Basis  `json:"basis,omitempty"`
	Subject string  `json:"subject,omitempty"`
}

func (k Kind[Body]) admit(_ context.Context, a *phases.Admission) error {
	basis, err := findBasis(a.Engine.Store, k.BuildsOn, a.Request)
	if err == nil && k.Subject != nil {
		_, err = k.Subject(a.Request, a.Brief.Text, basis)
	}
	return err
}

func (k Kind[Body]) conduct(ctx context.Context, l *phases.Lead) error {
	snapshot, err := l.Snapshot(ctx)
	if err != nil {
		return err
	}
	start, err := phases.Do(l, inputsStep, func() (inputs, error) {
		return k.inputs(l, version{Commit: snapshot.Commit, Tree: snapshot.Baseline.Tree})
	})
	if err != nil {
		return err
	}
	given := start.attachments()
	if _, err := phases.Analyse(ctx, l, phases.Batch[schemas.Analysis]{Assign: phases.Everyone(phases.Assignment{Attachments: given})}); err != nil {
		return err
	}
	if err := l.Converge(ctx); err != nil {
		return err
	}
	draft, err := phases.Write(ctx, l, phases.Writing[Body]{Attachments: given})
	if err != nil || draft == nil {
		return err
	}
	return askForReview(l, draft.Summary, assemble(l.State(), start, k.Topics(draft.Body)))
}

func (k Kind[Body]) inputs(l *phases.Lead, code version) (inputs, error) {
	s, start := l.State(), inputs{Code: code}
	basis, err := findBasis(l.Store, k.BuildsOn, s.Request)
	if err == nil && k.Subject != nil {
		start.Subject, err = k.Subject(s.Request, s.Brief, basis)
	}
	if err != nil { // what let the run in has been rejected since
		return start, run.Refuse(schemas.Blocked, "%v", err)
	}
	if start.Basis = basis; basis != nil {
		basis.Freshness = Stale
		if basis.Code == code {
			basis.Freshness = Exact
		}
	}
	return start, nil
}

func (in inputs) attachments() []prompts.Attachment {
	var attachments []prompts.Attachment
	if in.Subject != "" {
		attachments = append(attachments, prompts.Attachment{Title: "What to analyse", Text: in.Subject})
	}
	if b := in.Basis; b != nil {
		advice := "It saw this very code. Use what bears on your job as a guide, and cite the files yourself."
		if b.Freshness == Stale {
			advice = "The code has changed since. Use what bears on your job as a guide, and check each point before you rely on it."
		}
		attachments = append(attachments, prompts.Attachment{
			Title: fmt.Sprintf("An earlier %s (%s)", b.Type, b.Freshness), Text: advice + "\n\n" + b.Summary + "\n" + outline(b.Parts),
		})
	}
	return attachments
}

func (k Kind[Body]) conclude(s run.State) run.Outcome {
	o, body, drafted := phases.Drafted[Body](s)
	if !drafted {
		return o
	}
	start, err := inputsStep.Result(s)
	if err != nil {
		return phases.Lacking(s, err)
	}
	analysis := assemble(s, start, k.Topics(body))
	o.Body, o.Sections = phases.JSON(analysis), analysis.sections()
	review(s, &o)
	return o
}
