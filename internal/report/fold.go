package report

import (
	"slices"

	"okstra/internal/report/page"
	"okstra/internal/run"
	"okstra/schemas"
)

// fold leaves open only what it takes to act on a review or a fix, whose summaries name all that stands against
// the change. In any other report the sections are the result, so they stay open.
func fold(r schemas.Report, all []part) {
	if !slices.Contains([]string{"review", "ship", "fix"}, r.TaskType) || r.Verdict == "" {
		return
	}
	for i, p := range all {
		all[i].folded = p.kind != kindVerdict && p.kind != kindNotices
	}
	if r.Status == schemas.Blocked { // the next step says how to waive
		return
	}
	for _, c := range r.Clarifications {
		if c.Status == schemas.Open {
			asked := []schemas.Block{{Caption: c.ID, Text: c.Prefixed()}, {Items: options(c)}, {Code: run.AnswerCommand(r.Task, c)}}
			all[0].Blocks = append(all[0].Blocks, slices.DeleteFunc(asked, schemas.Block.Empty)...)
		}
	}
}

// opens and closes report whether a fold starts or ends with the part at i. A section's entries are in its fold.
func (d Document) opens(i int) bool { return d.parts[i].folded && d.parts[i].kind != kindEntry }

func (d Document) closes(i int) bool {
	return d.parts[i].folded && (i+1 == len(d.parts) || d.parts[i+1].kind != kindEntry)
}

// Lead is [Reader.Text] without what is folded, which its last line counts.
func (rd Reader) Lead(r schemas.Report, width int) string {
	d := rd.Lay(r)
	whole := len(rd.draw(d, nil, width).Lines())
	d.parts = slices.DeleteFunc(d.parts, func(p part) bool { return p.folded })
	p := rd.draw(d, nil, width)
	if more := whole - len(p.Lines()); more > 0 {
		p.Prose(page.Dim, rd.language.T("… %d more lines: add --all to read them.", more))
	}
	return plain(p.Lines())
}
