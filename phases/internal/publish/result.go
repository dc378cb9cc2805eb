package publish

import (
	"strconv"

	"okstra/internal/lang/say"
	"okstra/phases/internal/ledger"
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
	Landed     Verdict = "landed"
	Skipped    Verdict = "skipped"
	Cancelled  Verdict = "cancelled"
)

// A Result is how publishing ended.
type Result struct {
	ledger.Shipment
	Verdict Verdict `json:"verdict"`
	Summary string  `json:"summary"`
	// ToDo is what is left to the operator's own hands, and Command one way to do it.
	ToDo    string `json:"toDo,omitempty"`
	Command string `json:"command,omitempty"`
	Text    string `json:"text,omitempty"`
	// Revise says that the operator wants the work mended first.
	Revise bool `json:"revise,omitempty"`
}

func (p *Publisher) result(verdict Verdict, summary string) Result {
	return Result{Verdict: verdict, Summary: summary, Shipment: ledger.Shipment{Branch: p.Branch, Commit: p.Commit}}
}

// Unchanged is the result of skipping or cancelling.
func (p *Publisher) Unchanged(verdict Verdict) Result {
	r := p.result(verdict, say.F("Nothing was changed. The verified work stays on branch %s.", p.Work.Branch))
	if r.Branch = p.Work.Branch; p.Create {
		r.Summary = say.F("Nothing was changed. To put the verified work on branch %s, run this there: git merge --ff-only %s", r.Branch, "--no-overwrite-ignore "+ledger.Short(p.Commit))
	}
	return r
}

// Section lays the result out.
func (r Result) Section() schemas.Section {
	left := schemas.Block{Caption: "Still to ship"}
	if len(r.Left) > 0 {
		left.Text = ledger.Name(r.Left...)
	}
	blocks := []schemas.Block{{Caption: "Branch", Text: r.Branch}, {Caption: "Pull request", Text: r.PR}}
	if len(r.Pushes) > 1 {
		blocks = []schemas.Block{{Table: schemas.NewTable([]string{"Stage", "Branch", "Goes into", "Pull request"}, r.Pushes, func(p ledger.Push) []string {
			return []string{strconv.Itoa(p.Stages[0]), p.Branch, p.Base, p.PR}
		})}}
	} else if len(r.Shipped) > 1 {
		merges := make([]string, len(r.Merges))
		for i, c := range r.Merges {
			merges[i] = say.F("%s %s", ledger.Short(c.ID), c.Subject)
		}
		blocks = append(blocks, schemas.Block{Caption: "It holds", Text: ledger.Name(r.Shipped...)}, schemas.Block{Caption: "Merges", Items: merges})
	}
	return schemas.Section{Title: "Handoff", Blocks: append(blocks, schemas.Block{Caption: "To open it", Code: r.Command}, left, schemas.Block{Caption: "Its text", Code: r.Text})}
}
