package lead

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/questions"
	"okstra/prompts"
	"okstra/schemas"
)

const (
	// reportKey is the key of the report writer's first batch.
	reportKey = "report"
	// assembledKey stands for it where no writer is called.
	assembledKey = "assembled"
)

// Writing is what a task type asks of the report writer.
type Writing[Body any] struct {
	// Key and Duty are set only for a rewrite, whose draft then replaces the first.
	Key, Duty string
	// Material is the type's own part of the input, or nil.
	Material    any
	Attachments []prompts.Attachment
	// Check, if set, lists the faults of a draft. It goes back once with them, and is then refused.
	Check func(schemas.Draft[Body]) []string
	// Assembled, if set, is what code can make of the report. A lean run takes it, unless a worker's question would stop the task.
	Assembled *schemas.Draft[Body]
}

type writerInput struct {
	Findings  []judgedItem       `json:"findings"`
	Questions []schemas.Question `json:"questions"`
	Routes    []string           `json:"routes"`
	Material  any                `json:"material,omitempty"`
}

type judgedItem struct {
	item
	Class schemas.Class `json:"class"`
	// Standing is "upheld", "rejected", "unvoted" or "undecided".
	Standing  string            `json:"standing"`
	Relevance schemas.Relevance `json:"relevance,omitempty"`
}

// Write has the report writer draft the report, and raises the draft's questions.
// The draft is nil if the writer failed; the workers' own questions are then raised as they are.
func Write[Body any](ctx context.Context, l *Lead, w Writing[Body]) (*schemas.Draft[Body], error) {
	s := l.State()
	if _, called := s.Batch(reportKey); w.Assembled != nil && s.Lean && !called && !slices.ContainsFunc(workerQuestions(s), schemas.Question.StopsTask) {
		return w.Assembled, assemble(ctx, l, *w.Assembled)
	}
	batch := Batch[schemas.Draft[Body]]{
		Key: w.Key, Step: schemas.StepReport, Workers: s.Active(run.RoleWriter),
		Assign: Everyone(Assignment{Duty: w.Duty, Data: inputForWriter(l, w.Material), Attachments: w.Attachments}),
		Check: func(draft schemas.Draft[Body]) []string {
			faults := draftFaults(l, draft.Summary, draft.Next)
			if w.Check != nil {
				faults = append(faults, w.Check(draft)...)
			}
			return faults
		},
	}
	if w.Key == "" {
		batch.Key, batch.Announce = reportKey, run.WriterCalled{}
	}
	answers, err := Gather(ctx, l, batch)
	switch {
	case err != nil:
		return nil, err
	case len(answers) > 0:
		return &answers[0].Value, takeDraft(ctx, l, batch.Key, Answers[schemas.Draft[json.RawMessage]](l.State(), batch.Key)[0].Value)
	case w.Key == "":
		return nil, raiseAll(ctx, l, workerQuestions(s))
	default:
		return nil, nil
	}
}

// assemble takes a draft that no writer made, with the workers' questions as they are.
func assemble[Body any](ctx context.Context, l *Lead, d schemas.Draft[Body]) error {
	if err := l.Enter(run.PhaseReport); err != nil {
		return err
	}
	return takeDraft(ctx, l, assembledKey, schemas.Draft[json.RawMessage]{Summary: d.Summary, Body: JSON(d.Body), Questions: workerQuestions(l.State()), Next: d.Next})
}

func inputForWriter(l *Lead, material any) writerInput {
	s := l.State()
	input := writerInput{Findings: []judgedItem{}, Questions: workerQuestions(s), Routes: l.taskType.Routes, Material: material}
	for _, f := range s.Findings {
		blind := itemOf(f)
		blind.Reasons = reasons(f)
		input.Findings = append(input.Findings, judgedItem{item: blind, Class: f.Class, Standing: standing(s, f), Relevance: f.Relevance})
	}
	return input
}

// workerQuestions returns the questions in the answers of all workers but the writer.
func workerQuestions(s run.State) []schemas.Question {
	questions := []schemas.Question{}
	for _, batch := range s.Batches {
		if batch.Step == schemas.StepReport {
			continue
		}
		for _, answer := range Answers[struct{ Questions []schemas.Question }](s, batch.Key) {
			for _, q := range answer.Value.Questions {
				if batch.Step != schemas.StepExecute || !wasPut(s, q, "worker") { // an author's may have been answered on the spot
					questions = append(questions, q)
				}
			}
		}
	}
	return questions
}

func draftFaults(l *Lead, summary string, next schemas.Route) []string {
	var faults []string
	if strings.TrimSpace(summary) == "" {
		faults = append(faults, "summary is empty")
	}
	if routes := l.taskType.Routes; next.Phase != "" && !slices.Contains(routes, next.Phase) {
		faults = append(faults, fmt.Sprintf("next.phase is %.40q, and must be one of: %s", next.Phase, strings.Join(routes, ", ")))
	}
	return faults
}

// takeDraft journals a draft, which has taken in the answers that the run inherited.
func takeDraft(ctx context.Context, l *Lead, batch string, draft schemas.Draft[json.RawMessage]) error {
	var settled run.QuestionsSettled
	for _, c := range l.State().Clarifications {
		switch {
		case !c.Inherited || c.Status != schemas.Answered:
		case slices.Contains(draft.Obsolete, c.ID) && !c.Disposition.Objects() && c.Disposition != schemas.AsAcceptRisk: // an objection is never dropped
			settled.Obsolete = append(settled.Obsolete, c.ID)
		default:
			settled.Resolved = append(settled.Resolved, c.ID)
		}
	}
	records := []run.Record{{Key: "draft/" + batch, Event: run.Drafted{Draft: draft}}}
	if len(settled.Obsolete)+len(settled.Resolved) > 0 {
		records = append(records, run.Record{Key: "settled/" + batch, Event: settled})
	}
	if err := l.journal.Append(records...); err != nil {
		return err
	}
	if batch == reportKey && len(draft.Questions) == 0 {
		return noticeDropped(l)
	}
	return raiseAll(ctx, l, draft.Questions)
}

// noticeDropped keeps a writer that asks nothing from removing a gate unseen. It may be right, as when the findings settle the matter.
func noticeDropped(l *Lead) error {
	for _, q := range workerQuestions(l.State()) {
		if q.StopsTask() {
			if err := l.Notice("The report writer left out a question that a worker held to be blocking: %s", q.Statement); err != nil {
				return err
			}
		}
	}
	return nil
}

// raiseAll raises those of questions that the task's list does not have in the same words.
func raiseAll(ctx context.Context, l *Lead, asked []schemas.Question) error {
	for _, q := range asked {
		key := "worker/" + text.Digest(q.Statement)
		known := slices.ContainsFunc(l.State().Clarifications, func(c schemas.Clarification) bool { return c.Key == key })
		if known || strings.TrimSpace(q.Statement) == "" {
			continue
		}
		q.Options = slices.DeleteFunc(slices.Clone(q.Options), func(option string) bool { return strings.TrimSpace(option) == "" })
		if _, err := l.Ask(ctx, schemas.Clarification{Key: key, Question: q, Lacks: questions.Lacks(q, l.Files())}, questions.Leave); err != nil {
			return err
		}
	}
	return l.Warn(questionWarnings(l.State()))
}

// questionWarnings says what the questions of this run's workers lack.
func questionWarnings(s run.State) (warnings []string) {
	for _, c := range s.Clarifications {
		if c.Inherited {
			continue
		}
		for _, lack := range c.Lacks {
			warnings = append(warnings, say.F("Question %s: %s", c.ID, lack))
		}
	}
	return warnings
}
