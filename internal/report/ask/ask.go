// Package ask holds the operator's questions about a report, and the replies that are kept with the task.
package ask

import (
	"fmt"
	"time"

	"okstra/internal/lang"
	"okstra/internal/report"
	"okstra/internal/report/page"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/schemas"
)

// Step is that of the one dispatch, and the name of its duty.
const Step schemas.Step = "ask"

// A Question is about the report of one run.
type Question struct {
	About run.Ref `json:"about"`
	// Finding, if set, is the one that the operator was looking at.
	Finding string `json:"finding,omitempty"`
	Text    string `json:"question"`
	// Worker is "provider" or "provider:model", and empty for one that took part in the run.
	Worker string `json:"worker"`
}

// An Answer is what the worker gives.
type Answer struct {
	Summary  string             `json:"summary" main:"true" doc:"your reply, in plain words"`
	Evidence []schemas.Citation `json:"evidence"`
}

// A Reply is an answer whose citations have been checked.
type Reply struct {
	Question
	Summary  string             `json:"summary"`
	Evidence []schemas.Evidence `json:"evidence"`
	// Notices say what the reader should know about how it came about.
	Notices []string      `json:"notices"`
	Asked   time.Time     `json:"asked"`
	Usage   schemas.Usage `json:"usage"`
	// ByRelease marks a reply whose notices were stored without their ids.
	ByRelease bool `json:"-"`
}

// Product is how an ask's journal keeps its reply.
var Product = run.Product[Reply]{Name: "reply", Type: store.AskType}

// Replies returns those that a task has had, oldest first.
func Replies(st *store.Store, task string) []Reply {
	replies := []Reply{}
	for _, s := range st.Asks(task) {
		if reply, ok := Product.Of(s); ok && reply.Text != "" { // a translation has no question
			reply.About.Task = task // it may have been renamed since
			reply.ByRelease = !s.SaidByID
			replies = append(replies, reply)
		}
	}
	return replies
}

// Lines returns the question and its reply as painted lines, none wider than width.
func (r Reply) Lines(l lang.Language, palette page.Palette, width int) []string {
	about := fmt.Sprintf("%s #%d", r.About.Type, r.About.Seq)
	if r.Finding != "" {
		about = l.T("%s of %s", r.Finding, about)
	}
	reader := report.Apart(l, r.ByRelease)
	p := reader.Page(palette, width)
	p.Prose(page.Strong, r.Text)
	p.Prose(page.Dim, l.T("On %s. %s replied, and nobody voted on it.", about, r.Worker))
	p.Gap()
	blocks := []schemas.Block{{Text: r.Summary}}
	for _, e := range r.Evidence {
		blocks = append(blocks, reader.Blocks(report.Citation(e))...)
	}
	p.Blocks(blocks)
	for _, notice := range r.Notices {
		p.Gap()
		p.Point(page.Alert, page.Warn, reader.Words(notice))
	}
	return p.Lines()
}
