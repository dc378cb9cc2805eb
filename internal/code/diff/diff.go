// Package diff reads unified diffs, and cuts them to a size.
package diff

import (
	"cmp"
	"fmt"
	"io/fs"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// A File is one file's part of a diff.
type File struct {
	// OldPath is empty for a new file, and NewPath for a deleted one.
	OldPath, NewPath string
	// A mode is 0 where the diff does not give it.
	OldMode, NewMode fs.FileMode
	Copied, Binary   bool
	Hunks            []Hunk
	// Unread is what could not be parsed, as when the diff was cut inside a hunk. Hunks then lacks some changes.
	Unread string
	// Text is the file's part as it was given.
	Text string
}

// A Hunk is a run of changed lines with those around them.
type Hunk struct {
	Header string
	Lines  []Line
}

// A Sign says on which side of a change a line is.
type Sign byte

// The signs, as a diff writes them.
const (
	Kept    Sign = ' '
	Added   Sign = '+'
	Removed Sign = '-'
)

// A Line has its number in the old and in the new file, which is 0 on a side that lacks it.
type Line struct {
	Sign     Sign
	Old, New int
	// Text has no sign and no line end.
	Text string
	// Unended marks a last line that has no line end.
	Unended bool
}

// Path is the file's newest name.
func (f File) Path() string { return cmp.Or(f.NewPath, f.OldPath) }

// Lines returns the lines that have sign.
func (f File) Lines(sign Sign) []Line {
	var lines []Line
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			if l.Sign == sign {
				lines = append(lines, l)
			}
		}
	}
	return lines
}

// Parse reads the output of git diff. A fault costs only the rest of its own file, which is left in Unread.
func Parse(unified string) []File {
	var files []File
	for _, part := range splitBefore(unified, "diff --git ") {
		files = append(files, parsePart(part)...)
	}
	return files
}

func parsePart(part string) []File {
	if files, ok := parseWhole(part); ok {
		return files
	}
	pieces := splitBefore(part, "@@ -")
	header := pieces[0]
	file := File{Unread: part}
	if files, _ := parseWhole(header); len(files) == 1 {
		file = files[0]
		read := len(header)
		for _, hunk := range pieces[1:] {
			if files, _ = parseWhole(header + hunk); len(files) != 1 {
				break
			}
			file.Hunks, read = append(file.Hunks, files[0].Hunks...), read+len(hunk)
		}
		file.Unread = part[read:]
	}
	file.Text = part
	return []File{file}
}

func parseWhole(part string) ([]File, bool) {
	parsed, _, err := gitdiff.Parse(strings.NewReader(part))
	if err != nil {
		return nil, false
	}
	files := make([]File, len(parsed))
	for i, p := range parsed {
		f := File{OldPath: p.OldName, NewPath: p.NewName, OldMode: p.OldMode, NewMode: p.NewMode, Copied: p.IsCopy, Binary: p.IsBinary, Text: part}
		if len(parsed) > 1 { // as from diff -u, which has no line to split at
			f.Text = p.String()
		}
		for _, fragment := range p.TextFragments {
			f.Hunks = append(f.Hunks, numbered(fragment))
		}
		files[i] = f
	}
	return files, true
}

func numbered(fragment *gitdiff.TextFragment) Hunk {
	oldNumber, newNumber := int(fragment.OldPosition), int(fragment.NewPosition)
	ranges := fmt.Sprintf("@@ -%d,%d +%d,%d @@ ", oldNumber, fragment.OldLines, newNumber, fragment.NewLines)
	h := Hunk{Header: strings.TrimSpace(strings.ReplaceAll(ranges, ",1 ", " ") + fragment.Comment)} // git leaves out a count of 1
	for _, given := range fragment.Lines {
		l := Line{Sign: Sign(given.Op.String()[0]), Text: strings.TrimRight(given.Line, "\r\n"), Unended: given.NoEOL()}
		if given.Old() {
			l.Old = oldNumber
			oldNumber++
		}
		if given.New() {
			l.New = newNumber
			newNumber++
		}
		h.Lines = append(h.Lines, l)
	}
	return h
}

// splitBefore splits s before each line that starts with prefix.
func splitBefore(s, prefix string) []string {
	var parts []string
	for s != "" {
		end := strings.Index(s, "\n"+prefix) + 1
		if end == 0 {
			end = len(s)
		}
		parts, s = append(parts, s[:end]), s[end:]
	}
	return parts
}
