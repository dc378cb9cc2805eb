package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/report/reviewnote"
	"okstra/internal/run"
	"okstra/phases/internal/projectmap"
	"okstra/phases/internal/questions"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

// revised is an analysis that the operator asked to have revised.
type revised struct {
	run.Ref
	Parts []Part `json:"parts"`
	// Review is the operator's words, and About what they name: entries, or else the question that they answer.
	Review string               `json:"review"`
	About  []schemas.Reviewable `json:"about"`
	// Overtaken is set when a later run came to no analysis, and the prompts have that as the earlier report.
	Overtaken bool `json:"overtaken,omitempty"`
}

func revisedOf(before run.State) *revised {
	analysis, _ := product(before.Type).Of(before) // with none, the review is answered as a whole
	r := &revised{Ref: before.Ref, Parts: analysis.Parts}
	for _, c := range before.Clarifications {
		if c.Inherited || !c.Holding() {
			continue
		}
		named, _ := reviewnote.Named(reviewable(r.Parts), c.Answer)
		if len(named) == 0 {
			named = []schemas.Reviewable{{ID: c.ID, Name: "the review as a whole"}}
		}
		r.About = list.Add(r.About, named...)
		r.Review = strings.TrimSpace(r.Review + "\n" + c.Answer)
	}
	return r
}

func (r revised) attachment(role run.Role) prompts.Attachment {
	job := "This run revises the earlier report on this task. Cover the whole scope again, not only what the review names: what you leave out is lost. " +
		"Check each point of the review against the code, since it may be wrong, and give a finding that settles it."
	if role == run.RoleWriter {
		job = "This run revises the earlier report on this task. Write the whole report again, and give an entry that is still there exactly the name that it had. " +
			"Its findings had other ids: cite only those in the input. Give `body.revision` one row for each id below."
	}
	if r.Overtaken {
		job += "\n" + outline(r.Parts)
	}
	return prompts.Attachment{
		Title: "The operator's review",
		Text:  fmt.Sprintf("%s\n\nThe review:\n%s\n\nIt is about:\n- %s", job, r.Review, strings.Join(reviewnote.Labels(r.About), "\n- ")),
	}
}

// A Reply is a revision's row for one id of the review. Its answer is empty if the writer gave none.
type Reply struct {
	schemas.ReviewReply
	Name string `json:"name"`
	// Now is what okstra sees became of the entry, whatever the answer says. It is empty for a review as a whole.
	Now Fate `json:"now,omitempty"`
}

// Fate is what a revision did with an entry.
type Fate string

// The fates.
const (
	Changed   Fate = "changed"
	Unchanged Fate = "unchanged"
	Gone      Fate = "gone"
)

// hold holds a revision against its review: each id gets one row, and no entry goes unremarked.
func (r revised) hold(s run.State, a *Analysis, written []schemas.ReviewReply) {
	a.Revises = &r.Ref
	was, now := entriesOf(r.Parts), entriesOf(a.Parts)
	for _, about := range r.About {
		reply := Reply{ReviewReply: schemas.ReviewReply{ID: about.ID}, Name: about.Name, Now: fate(about.ID, was, now)}
		for _, row := range written {
			if named, _ := reviewnote.Named(r.About, row.ID); slices.Contains(named, about) || strings.EqualFold(strings.TrimSpace(row.ID), about.ID) {
				reply.Answer, reply.Findings = strings.TrimSpace(say.F("%s %s", reply.Answer, row.Answer)), append(reply.Findings, row.Findings...)
			}
		}
		if reply.Findings = lead.Cited(s, reply.Findings); reply.Answer == "" {
			a.warnings = append(a.warnings, say.F("The revision does not answer %s, which your review named.", about.ID))
		}
		a.Revision = append(a.Revision, reply)
	}
	lost := slices.DeleteFunc(reviewable(r.Parts), func(e schemas.Reviewable) bool { return slices.Contains(r.About, e) || fate(e.ID, was, now) != Gone })
	if len(lost) > 0 {
		a.warnings = append(a.warnings, say.F("The revision has dropped or renamed entries that your review did not name: %s.", strings.Join(reviewnote.Labels(lost), ", ")))
	}
}

func fate(id string, was, now []Entry) Fate {
	has := func(e Entry) bool { return e.ID == id }
	switch before, after := slices.IndexFunc(was, has), slices.IndexFunc(now, has); {
	case before < 0:
		return ""
	case after < 0:
		return Gone
	case was[before].Statement == now[after].Statement && slices.Equal(was[before].Places, now[after].Places):
		return Unchanged
	default:
		return Changed
	}
}

func (r Reply) answer() string { return cmp.Or(r.Answer, "not answered") }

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
