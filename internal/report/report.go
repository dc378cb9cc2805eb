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
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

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
	return plain(rd.Lines(r, nil, width))
}

func plain(lines []string) string { return strings.Join(lines, "\n") + "\n" }

// Lines returns r as painted lines, none wider than width.
func (rd Reader) Lines(r schemas.Report, palette page.Palette, width int) []string {
	return rd.draw(rd.Lay(r), palette, width).Lines()
}

func (rd Reader) draw(d Document, palette page.Palette, width int) *page.Page {
	p := rd.Page(palette, width)
	p.Prose(page.Strong, d.title)
	p.Prose(page.Dim, d.byline)
	for _, part := range d.parts {
		if part.kind == kindEntry {
			p.Subsection(part.Section)
		} else {
			p.Section(part.Section)
		}
	}
	return p
}

// sumsFile lists the sums of the report files that okstra last wrote for a plan. Any other content is someone's edit.
const sumsFile = "report.sums"

var formats = []string{"md", "html", "json"}

func sumLine(content []byte) []byte { return fmt.Appendf(nil, "%x\n", sha256.Sum256(content)) }

// noteSums comes before the files are written, and keeps the sums of those it replaces, so that a crash makes none look edited.
func noteSums(dir store.RunDir, contents [][]byte) error {
	var sums []byte
	for i, format := range formats {
		present, _ := os.ReadFile(dir.Report(format)) // there is none at first
		sums = append(append(sums, sumLine(present)...), sumLine(contents[i])...)
	}
	return disk.Write(dir.Path(sumsFile), sums)
}

// KeepEdited copies each report file of a plan that was changed by hand to a name of its own, and returns those paths.
func KeepEdited(dir store.RunDir, plan schemas.Plan) (kept []string, err error) {
	sums, err := os.ReadFile(dir.Path(sumsFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, format := range formats {
		content, err := os.ReadFile(dir.Report(format))
		if err != nil || bytes.Contains(sums, sumLine(content)) || (sums == nil && !looksEdited(dir, format, plan)) {
			continue
		}
		path := dir.Path(fmt.Sprintf("report.edited-%.8s.%s", sumLine(content), format))
		if err := disk.Write(path, content); err != nil {
			return nil, err
		}
		kept = append(kept, path)
	}
	return kept, nil
}

// looksEdited judges the files of a run that has no sums. report.json was written last, and holds the plan.
func looksEdited(dir store.RunDir, format string, plan schemas.Plan) bool {
	if format == "json" {
		stored, err := disk.ReadJSON[schemas.Report](dir.Report(format))
		return err != nil || stored.Plan == nil || stored.Plan.Plan.Digest() != plan.Digest()
	}
	const copying = time.Second // a copied folder has its files' times in any order
	file, err := os.Stat(dir.Report(format))
	last, lastErr := os.Stat(dir.Report("json"))
	return err == nil && lastErr == nil && file.ModTime().Sub(last.ModTime()) > copying
}
