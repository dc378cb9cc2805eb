package reading

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/code/diff"
	"okstra/internal/lang"
	"okstra/internal/list"
	"okstra/internal/report/page"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/look"
)

const (
	toneAdded   page.Tone = "added"
	toneRemoved page.Tone = "removed"
)

// A DiffFile is one file of a diff, ready to show.
type DiffFile struct {
	Path string
	// Findings counts those that cite the file.
	Added, Removed, Findings int
	Lines                    []string
	// changed and cited say where in Lines the changes and the findings are.
	changed, cited []mark
}

// A mark ties a row of a drawn diff to a line of the new file.
type mark struct{ row, line int }

// LineAmong returns the line of the new file that some rows are about: the first that a finding cites, or else the next change.
func (file DiffFile) LineAmong(top, rows int) int {
	for _, m := range file.cited {
		if m.row >= top && m.row < top+rows {
			return m.line
		}
	}
	line := 0
	for _, m := range file.changed {
		if line = m.line; m.row >= top {
			break
		}
	}
	return line
}

// Diff returns the files of a unified diff, with line numbers. A finding stands under the
// line of the new file that it cites, or at the top when the diff does not show that line. A note stands above each of the unheld lines.
func Diff(t look.Theme, unified string, findings []schemas.Finding, width int, unheld ...schemas.Lines) []DiffFile {
	inks, cited := palette(t), citedLines(findings)
	return list.Map(diff.Parse(unified), func(patch diff.File) DiffFile {
		own := list.Where(unheld, func(l schemas.Lines) bool { return l.File == patch.Path() })
		return diffFile(t, page.New(inks, width), patch, cited[patch.Path()], own)
	})
}

// byLine holds the findings that cite each line of one file. A line of the old file has its number negated.
type byLine map[int][]*schemas.Finding

func citedLines(findings []schemas.Finding) map[string]byLine {
	cited := map[string]byLine{}
	for i := range findings {
		for _, e := range findings[i].Evidence {
			file := path.Clean(e.Path)
			if e.Check == schemas.CheckRemoved {
				e.Line = -e.Line
			}
			if e.Invented() || slices.Contains(cited[file][e.Line], &findings[i]) {
				continue
			}
			if cited[file] == nil {
				cited[file] = byLine{}
			}
			cited[file][e.Line] = append(cited[file][e.Line], &findings[i])
		}
	}
	return cited
}

func diffFile(t look.Theme, p *page.Page, patch diff.File, cited byLine, unheld []schemas.Lines) DiffFile {
	file := DiffFile{Path: text.Line(patch.Path())}
	for _, note := range notes(t.Language, patch) {
		p.Prose(page.Dim, note)
	}
	lines := rows(t.Language, patch)
	shown, digits := map[int]bool{}, 1
	for _, l := range lines {
		shown[l.newNumber], shown[-l.oldNumber] = l.newNumber > 0, l.oldNumber > 0
		digits = max(digits, len(strconv.Itoa(max(l.oldNumber, l.newNumber))))
	}
	distinct := map[*schemas.Finding]bool{}
	for _, number := range slices.Sorted(maps.Keys(cited)) {
		for _, f := range cited[number] {
			distinct[f] = true
			if !shown[number] {
				remark(t, p, "", f, t.T("line %s, outside the changes", strconv.Itoa(max(number, -number))))
			}
		}
	}
	following := 1
	for _, l := range lines {
		here := mark{len(p.Lines()), cmp.Or(l.newNumber, following)}
		if l.sign == '+' || l.sign == '-' {
			file.changed = append(file.changed, here)
			if len(unheld) > 0 && here.line >= unheld[0].First {
				bar := look.Spaces(2*digits+2) + p.Paint(page.Warn, "┃") + " "
				p.Hang(bar, bar, page.Warn, t.T("No new test holds this change."))
				unheld = unheld[1:]
			}
		}
		following = max(following, l.newNumber+1)
		file.write(p, l, digits)
		for _, number := range []int{-l.oldNumber, l.newNumber} {
			if number == 0 {
				continue
			}
			for _, f := range cited[number] {
				file.cited = append(file.cited, here)
				remark(t, p, look.Spaces(2*digits+2), f, t.Name("schemas.Severity", string(f.Severity)))
			}
		}
	}
	file.Findings, file.Lines = len(distinct), p.Lines()
	return file
}

func (file *DiffFile) write(p *page.Page, l diffLine, digits int) {
	tone := page.Plain
	switch l.sign {
	case '@':
		p.Gap()
		p.Prose(page.Accent, l.text)
		return
	case '+':
		tone = toneAdded
		file.Added++
	case '-':
		tone = toneRemoved
		file.Removed++
	case '\\':
		tone = page.Dim
	}
	number := func(n int) string {
		if n == 0 {
			return look.Spaces(digits)
		}
		return look.PadLeft(strconv.Itoa(n), digits)
	}
	sign := " " + p.Paint(tone, string(l.sign)) + " "
	p.Hang(p.Paint(page.Dim, number(l.oldNumber)+" "+number(l.newNumber))+sign, look.Spaces(2*digits+1)+sign, tone, l.text)
}

func remark(t look.Theme, p *page.Page, indent string, f *schemas.Finding, note string) {
	standing, tone := cmp.Or(t.Name("schemas.Class", string(f.Class)), t.T("in the queue")), page.Warn
	if f.Rejected() {
		standing, tone = t.Name("finding", "rejected"), page.Dim
	}
	bar := indent + p.Paint(tone, "┃") + " "
	p.Hang(bar, bar, page.Strong, text.Line(f.ID+" "+f.Title))
	p.Hang(bar, bar, tone, strings.TrimSuffix(standing+" · "+note, " · "))
	if detail := strings.TrimSpace(f.Detail); detail != "" && !f.Rejected() {
		p.Hang(bar, bar, page.Plain, detail)
	}
}

// A diffLine has the sign '+', '-', ' ', '@' (a hunk's header) or '\' (a remark). A number is 0 on a side that lacks the line.
type diffLine struct {
	sign                 byte
	oldNumber, newNumber int
	text                 string
}

// rows lists what is drawn of a file. What could not be parsed is drawn as it stands, without numbers.
func rows(words lang.Language, f diff.File) []diffLine {
	var lines []diffLine
	for _, h := range f.Hunks {
		lines = append(lines, diffLine{sign: '@', text: h.Header})
		for _, l := range h.Lines {
			lines = append(lines, diffLine{sign: byte(l.Sign), oldNumber: l.Old, newNumber: l.New, text: l.Text})
			if l.Unended {
				lines = append(lines, diffLine{sign: '\\', text: " " + words.T("No newline at end of file")})
			}
		}
	}
	for line := range strings.Lines(f.Unread) {
		lines = append(lines, diffLine{sign: ' ', text: strings.TrimRight(line, "\r\n")})
	}
	return lines
}

// notes say what lines cannot: a rename, a mode, binary content.
func notes(l lang.Language, f diff.File) []string {
	var notes []string
	octal := func(mode any) string { return fmt.Sprintf("%o", mode) }
	switch {
	case f.OldPath == "" && f.NewMode != 0:
		notes = append(notes, l.T("new file mode %s", octal(f.NewMode)))
	case f.NewPath == "" && f.OldMode != 0:
		notes = append(notes, l.T("deleted file mode %s", octal(f.OldMode)))
	case f.OldMode != 0 && f.NewMode != 0 && f.OldMode != f.NewMode:
		notes = append(notes, l.T("old mode %s", octal(f.OldMode)), l.T("new mode %s", octal(f.NewMode)))
	}
	if f.Copied {
		notes = append(notes, l.T("copy from %s", f.OldPath))
	} else if f.OldPath != "" && f.OldPath != f.Path() {
		notes = append(notes, l.T("rename from %s", f.OldPath))
	}
	if f.Binary {
		notes = append(notes, l.T("binary content, not shown"))
	}
	return notes
}
