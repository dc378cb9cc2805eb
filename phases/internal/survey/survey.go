// Package survey is what the three analyses share: project, feature and change impact. Each
// describes the code as it is, may build on an earlier analysis, and ends with the operator's review.
package survey

import (
	"context"

	"okstra/internal/run"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A Kind is what sets one analysis apart. Body is the report writer's part of it.
type Kind[Body any] struct {
	// Profile is the text of the type's profile.yaml.
	Profile string
	// BuildsOn is the task type of the analysis before it.
	BuildsOn string
	Sort     func(Body) Sorted
	// Subject, if set, says what is to be analysed where the brief alone does not. The basis may be nil.
	Subject func(request run.Request, brief string, basis *Basis) (string, error)
	// HandOn, if set, returns all that later task types are told of an analysis.
	HandOn func([]Part) any
}

// Sorted is a draft's points under their headings, and what it replies to a review.
type Sorted struct {
	Topics  []Topic
	Replies []schemas.ReviewReply
}

// A Topic is the points of a draft under one heading.
type Topic struct {
	Title string
	// Prefix gives each point an id, as "PF" does PF-001.
	Prefix string
	Points []schemas.SurveyPoint
	// Links stand in for Points, and must join entries of the first topic.
	Links []schemas.SurveyLink
	// Entered marks entry points.
	Entered bool
}

// Type returns the task type.
func (k Kind[Body]) Type() lead.TaskType {
	profile := lead.MustProfile(k.Profile)
	return lead.TaskType{
		Profile: profile, Admit: k.admit, Conduct: k.conduct, Conclude: k.conclude,
		Steps: []run.AnyStep{inputsStep, product(profile.Name)}, Choices: []schemas.Choice{acceptOption, rejectOption},
		Answers: []func() *schemas.Schema{schemas.For[schemas.Draft[Body]]},
	}
}

// product is what the analyses of one task type leave for later ones to build on.
func product(taskType string) run.Product[Analysis] {
	return run.Product[Analysis]{Name: "analysis", Type: taskType}
}

func (k Kind[Body]) admit(_ context.Context, a *lead.Admission) error {
	_, err := k.read(a.Home.Store, a.Folder, a.Request, a.Brief)
	return err
}

func (k Kind[Body]) conduct(ctx context.Context, l *lead.Lead) error {
	snapshot, err := l.Snapshot(ctx)
	if err != nil {
		return err
	}
	start, err := lead.Do(l, inputsStep, func() (inputs, error) {
		return k.inputs(l, version{Commit: snapshot.Commit, Tree: snapshot.Baseline.Tree})
	})
	if err != nil {
		return err
	}
	if err := l.Warn(start.warnings()); err != nil {
		return err
	}
	assignment := lead.Assignment{Attachments: start.attachments(run.RoleAnalyser)}
	if err := lead.Investigate[schemas.Analysis](ctx, l, assignment, schemas.VoteTerms{}); err != nil {
		return err
	}
	draft, err := lead.Write(ctx, l, lead.Writing[Body]{Attachments: start.attachments(run.RoleWriter)})
	if err != nil || draft == nil {
		return err
	}
	analysis := assemble(l.State(), start, k.Sort(draft.Body))
	if err := l.Warn(analysis.warnings); err != nil {
		return err
	}
	return askForReview(ctx, l, draft.Summary, analysis)
}

func (k Kind[Body]) conclude(s run.State) run.Outcome {
	o, body, drafted := lead.Drafted[Body](s)
	if !drafted {
		return o
	}
	start, err := inputsStep.Result(s)
	if err != nil {
		return lead.Lacking(s, err)
	}
	analysis := assemble(s, start, k.Sort(body))
	o.Body, o.Sections = lead.JSON(analysis), analysis.sections()
	if k.HandOn != nil {
		o.HandsOn = lead.JSON(k.HandOn(analysis.Parts))
	}
	review(s, &o)
	return o
}
