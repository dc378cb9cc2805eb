package reading

import (
	"fmt"
	"strings"

	"okstra/internal/code/diff"
	"okstra/internal/lang"
)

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
