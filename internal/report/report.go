// Package report turns a run's [schemas.Report] into something to read.
//
//	Report ──▶ Sections ──┬─▶ Markdown
//	                      ├─▶ HTML
//	                      └─▶ page ──▶ Text, and the console
//
// What a report says is decided once, as plain English text. A [Reader] words that in its language, and each output
// escapes it in its own way.
package report

import (
	"encoding/json"
	"strings"

	"okstra/internal/report/page"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

// usualWidth serves where there is no terminal to measure.
const usualWidth = 100

// Save writes report.md, report.html and report.json into dir, each whole or not at all. The JSON is the same in every language.
func (rd Reader) Save(dir store.RunDir, r schemas.Report) error {
	html, err := rd.HTML(r)
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	contents := [][]byte{rd.Markdown(r), html, append(data, '\n')}
	if r.Plan != nil {
		if err := noteSums(dir, contents); err != nil {
			return err
		}
	}
	for i, format := range formats {
		if err := disk.Write(dir.Report(format), contents[i]); err != nil {
			return err
		}
	}
	return nil
}

// Text returns r for a terminal of the given width, without colour. A width of 0 means unknown.
func (rd Reader) Text(r schemas.Report, width int) string {
	if width <= 0 {
		width = usualWidth
	}
	return strings.Join(rd.Lines(r, nil, width), "\n") + "\n"
}

// Lines returns r as painted lines, none wider than width.
func (rd Reader) Lines(r schemas.Report, palette page.Palette, width int) []string {
	d, p := rd.Lay(r), rd.Page(palette, width)
	p.Prose(page.Strong, d.title)
	p.Prose(page.Dim, d.byline)
	for _, part := range d.parts {
		if part.kind == kindEntry {
			p.Subsection(part.Section)
		} else {
			p.Section(part.Section)
		}
	}
	return p.Lines()
}
