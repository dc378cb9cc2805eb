package survey

import (
	"context"

	"okstra/internal/lang/say"
	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/phases/internal/projectmap"
	"okstra/phases/internal/questions"
	"okstra/schemas"
)

// The verdicts, which say what the operator made of the analysis.
const (
	unreviewed        = "unreviewed"
	accepted          = projectmap.Accepted
	rejected          = "rejected"
	revisionRequested = "revision-requested"
)

const reviewKey = "review"

var (
	acceptOption = schemas.Choice{ID: "accept", Label: "accept"}
	rejectOption = schemas.Choice{ID: "reject", Label: "reject"}
)

// askForReview shows the analysis in the question itself, since that comes before the report.
func askForReview(ctx context.Context, l *lead.Lead, summary string, analysis Analysis) error {
	_, err := l.Ask(ctx, schemas.Clarification{
		Key: reviewKey, Scope: schemas.ScopeReport, Form: schemas.FormOne, Detail: analysis.forReview(summary), Reviewable: reviewable(analysis.Parts),
		Question: schemas.Question{
			Statement: say.F("Do you accept this %s? You can also request a revision, and name the ids of what should change.", l.State().Type),
		},
	}.Offering(acceptOption, rejectOption), questions.Leave)
	return err
}

// review gives o the operator's verdict.
func review(s run.State, o *run.Outcome) {
	switch o.Verdict = verdict(s); o.Verdict {
	case rejected:
		// With no body it reaches no later prompt. Its sections still show what was rejected.
		o.Body, o.HandsOn = nil, lead.JSON(struct{}{})
		o.Next = lead.Ready(s.Type, "You rejected the analysis, so nothing is built on it. A new run starts afresh.")
	case revisionRequested:
		o.Next = lead.Ready(s.Type, "A new run takes in the revision that you asked for.")
	default:
		o.Next = lead.Ready(schemas.Done, "The analysis is on record, and later ones can build on it.")
	}
}

// verdict lets an objection outweigh an acceptance, since the report can be sent back after its question was answered.
func verdict(s run.State) string {
	question, asked := s.Asked(reviewKey)
	if asked && question.Took(rejectOption) {
		return rejected
	}
	verdict := unreviewed
	if asked && question.Took(acceptOption) {
		verdict = accepted
	}
	for _, c := range s.Clarifications {
		switch {
		case c.Inherited || !c.Holding():
		case c.Disposition == schemas.AsReject:
			return rejected
		default:
			verdict = revisionRequested
		}
	}
	return verdict
}
