// Package reading renders what the console scrolls through: reports, findings, plans, questions and diffs.
// Its functions are pure, and return styled lines of which none is wider than asked.
package reading

import (
	"slices"
	"strings"

	"okstra/internal/report"
	"okstra/internal/report/ask"
	"okstra/internal/report/page"
	"okstra/schemas"
	"okstra/tui/internal/look"
)

// Report returns a whole report.
func Report(t look.Theme, rd report.Reader, r schemas.Report, width int) []string {
	return rd.Lines(r, palette(t), width)
}

// Finding returns one finding with the code that it cites and the reason for each vote.
func Finding(t look.Theme, rd report.Reader, f schemas.Finding, width int) []string {
	p := rd.Page(palette(t), width)
	p.Subsection(rd.Finding(f))
	return p.Lines()
}

// FindingText is [Finding] for the clipboard: plain, and with its lines whole.
func FindingText(rd report.Reader, f schemas.Finding) string {
	const unwrapped = 1 << 16
	p := rd.Page(nil, unwrapped)
	section := rd.Finding(f)
	p.Prose(page.Plain, section.Title)
	p.Blocks(section.Blocks)
	return strings.Join(p.Lines(), "\n") + "\n"
}

// Reply returns a question about a report, and what a worker replied.
func Reply(t look.Theme, r ask.Reply, width int) []string {
	return r.Lines(t.Language, palette(t), width)
}

// Question returns what to read before answering c. The options themselves are the caller's to draw.
func Question(t look.Theme, rd report.Reader, c schemas.Clarification, width int) []string {
	c = rd.Question(c)
	p := rd.Page(palette(t), width)
	p.Prose(page.Strong, strings.TrimSpace(c.Prefixed()))
	p.Gap()
	// The options say which of them is recommended, so only the reason is left to tell.
	if i := slices.Index(c.Options, c.Recommended); i >= 0 {
		if c.Recommended = ""; c.Why != "" {
			c.Recommended, c.Why = t.T("Option %d. %s", i+1, c.Why), ""
		}
	}
	// A comparison is what the choice rests on, and must not be the part that is out of view.
	p.Blocks([]schemas.Block{{Table: c.Compare}})
	p.Gap()
	c.Compare = nil
	p.Blocks(rd.Background(c))
	return p.Lines()
}

// A Tab is one view of a plan.
type Tab struct {
	Title string
	Lines []string
}

// Plan returns the tabs Overview, Stages, Commands and Votes, and Changes if the task had a plan before.
// The first alone shows whatever is disputed and every command that will run.
func Plan(t look.Theme, rd report.Reader, record schemas.PlanRecord, width int) []Tab {
	record.Items = dissentFirst(record.Items)
	layout, inks := rd.Plan(record), palette(t)
	tab := func(title, whenEmpty string, blocks []schemas.Block, entries ...schemas.Section) Tab {
		p := rd.Page(inks, width)
		p.Blocks(blocks)
		for _, entry := range entries {
			p.Subsection(entry)
		}
		if len(p.Lines()) == 0 {
			p.Prose(page.Dim, whenEmpty)
		}
		return Tab{Title: title, Lines: p.Lines()}
	}
	tabs := []Tab{
		tab(t.T("Overview"), "", slices.Concat(layout.Standing, []schemas.Block{layout.Commands}, layout.Design)),
		tab(t.T("Stages"), t.T("The plan has no stages."), []schemas.Block{layout.Graph, layout.Order}, layout.Stages...),
		tab(t.T("Commands"), t.T("The plan runs no commands."), []schemas.Block{layout.Commands}),
		tab(t.T("Votes"), t.T("Nobody voted on this plan."), layout.Votes),
	}
	if !layout.Changes.Empty() {
		tabs = append(tabs, tab(t.T("Changes"), "", []schemas.Block{layout.Changes}))
	}
	return tabs
}

func dissentFirst(items []schemas.PlanItem) []schemas.PlanItem {
	var dissent, agreed []schemas.PlanItem
	for _, item := range items {
		if item.Class == schemas.ItemAgreed {
			agreed = append(agreed, item)
		} else {
			dissent = append(dissent, item)
		}
	}
	return append(dissent, agreed...)
}

// palette says how each tone starts.
func palette(t look.Theme) page.Palette {
	inks := page.Palette{}
	for _, tone := range page.Tones() {
		inks[tone] = t.Tone(tone).Opening()
	}
	inks[toneAdded], inks[toneRemoved] = t.Added.Opening(), t.Removed.Opening()
	return inks
}
