package report

import (
	"crypto/sha256"
	"encoding/base64"
	"html/template"

	"okstra/internal/report/reviewnote"
	"okstra/internal/text"
	"okstra/schemas"
)

// A reviewForm lets the reader of an analysis export a review, for `okstra answer --review`.
type reviewForm struct {
	Task, Question, Report string
	Entries                []schemas.Reviewable
	// Script is the same in every report, and the page's policy lets nothing else run. It reads its data from the form.
	Script template.JS
}

// newReviewForm returns nil for a report that awaits no review.
func newReviewForm(r schemas.Report) *reviewForm {
	for _, c := range r.Clarifications {
		if c.Status != schemas.Open || len(c.Reviewable) == 0 {
			continue
		}
		script, _ := assets.ReadFile("review.js") // it is embedded
		return &reviewForm{
			Task: r.Task, Question: c.ID, Report: reviewnote.Fingerprint(c), Script: template.JS(script),
			Entries: each(c.Reviewable, func(e schemas.Reviewable) schemas.Reviewable {
				return schemas.Reviewable{ID: text.Line(e.ID), Name: text.Line(e.Name), Statement: text.Line(e.Statement)}
			}),
		}
	}
	return nil
}

// ScriptSum names the script in the page's policy.
func (f reviewForm) ScriptSum() string {
	sum := sha256.Sum256([]byte(f.Script))
	return base64.StdEncoding.EncodeToString(sum[:])
}
