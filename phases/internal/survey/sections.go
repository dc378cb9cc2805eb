package survey

import (
	"strings"

	"okstra/internal/lang/say"
	"okstra/schemas"
)

// outline lists the entries as plain text, for a prompt or a question.
func outline(parts []Part) string {
	var lines []string
	for _, part := range parts {
		if len(part.Entries) > 0 {
			lines = append(lines, "", part.Title)
		}
		for _, entry := range part.Entries {
			lines = append(lines, say.F("- %s", entry))
		}
	}
	return say.Join(append(lines, ""), "\n")
}

// forReview returns all that the operator should read before accepting a.
func (a Analysis) forReview(summary string) string {
	lines := append([]string{summary}, a.warnings...)
	if len(a.outside) > 0 {
		lines = append(lines, say.F("Left out, since they lie outside the scope: %s", strings.Join(a.outside, "; ")))
	}
	if len(a.Revision) > 0 {
		lines = append(lines, "", "Answers to your review")
	}
	for _, r := range a.Revision {
		about := say.F("%s %s", r.ID, r.Name)
		if r.Now != "" {
			about = say.F("%s (%s)", about, r.Now)
		}
		lines = append(lines, say.F("- %s: %s", about, r.answer()))
	}
	return say.Join(append(lines, outline(a.Parts)), "\n")
}

func (a Analysis) sections() []schemas.Section {
	blocks := []schemas.Block{{Caption: "Subject", Text: a.Subject}}
	if !a.Within.Whole() {
		blocks = append(blocks, schemas.Block{Caption: "Scope", Text: a.Within.String()})
	}
	if b := a.BuildsOn; b != nil {
		seen := "it saw this very code"
		if b.Freshness == Stale {
			seen = "the code has changed since"
		}
		if b.Code.Commit != "" {
			seen = say.F("at commit %.10s; %s", b.Code.Commit, seen)
		}
		blocks = append(blocks, schemas.Block{Caption: "Builds on", Text: say.F("%s: %s (%s)", b.Ref, b.Freshness, seen)})
	}
	if len(a.Revision) > 0 {
		blocks = append(blocks, schemas.Block{
			Caption: "Answers to your review",
			Table: schemas.NewTable([]string{"About", "Now", "Answer", "Rests on"}, a.Revision, func(r Reply) []string {
				return []string{say.F("%s %s", r.ID, r.Name), string(r.Now), r.answer(), say.Join(r.Findings, ", ")}
			}),
		})
	}
	for _, part := range a.Parts {
		blocks = append(blocks, schemas.Block{
			Caption: part.Title,
			Table: schemas.NewTable([]string{"Name", "Statement", "Where", "Rests on"}, part.Entries, func(e Entry) []string {
				return []string{e.label(), e.Statement, say.Join(e.Places, ", "), say.Join(e.Findings, ", ")}
			}),
		})
	}
	return []schemas.Section{{Title: "Analysis", Blocks: append(blocks,
		schemas.Block{Caption: "Left out, since no finding that stands supports them", Items: a.leftOut},
		schemas.Block{Caption: "Left out, since they lie outside the scope", Items: a.outside},
	)}}
}
