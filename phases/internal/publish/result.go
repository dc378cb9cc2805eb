package publish

import (
	"fmt"

	"okstra/phases/internal/shipping"
	"okstra/schemas"
)

// A Verdict is what became of verified work.
type Verdict string

// The verdicts.
const (
	Opened     Verdict = "pr-opened"
	Updated    Verdict = "pr-updated"
	Pushed     Verdict = "pushed"
	CheckedOut Verdict = "checked-out"
	Skipped    Verdict = "skipped"
	Cancelled  Verdict = "cancelled"
)

// A Result is how publishing ended.
type Result struct {
	shipping.Shipment
	Verdict Verdict `json:"verdict"`
	Summary string  `json:"summary"`
	// ToDo is what is left to the operator's own hands, and Command one way to do it.
	ToDo    string `json:"toDo,omitempty"`
	Command string `json:"command,omitempty"`
	Text    string `json:"text,omitempty"`
}

func (p *Publisher) result(verdict Verdict, summary string) Result {
	return Result{Verdict: verdict, Summary: summary, Shipment: shipping.Shipment{Branch: p.Branch, Commit: p.Commit}}
}

// Unchanged is the result of skipping or cancelling.
func (p *Publisher) Unchanged(verdict Verdict) Result {
	r := p.result(verdict, fmt.Sprintf("Nothing was changed. The verified work stays on branch %s.", p.Work.Branch))
	r.Branch = p.Work.Branch
	return r
}

// Section lays the result out.
func (r Result) Section() schemas.Section {
	left := schemas.Block{Caption: "Still to ship"}
	if len(r.Left) > 0 {
		left.Text = shipping.Name(r.Left...)
	}
	return schemas.Section{Title: "Handoff", Blocks: []schemas.Block{
		{Caption: "Branch", Text: r.Branch}, {Caption: "Pull request", Text: r.PR}, {Caption: "To open it", Code: r.Command}, left,
		{Caption: "Its text", Code: r.Text},
	}}
}
