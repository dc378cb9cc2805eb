// Package diff reads unified diffs, and cuts them to a size.
package diff

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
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

// Annotate ends the header of each hunk with what note says of its lines in the new file. The result is still a patch.
func Annotate(unified string, note func(file string, first, last int) string) string {
	var out strings.Builder
	for _, part := range splitBefore(unified, "diff --git ") {
		pieces := splitBefore(part, "@@ -")
		files, _ := parseWhole(pieces[0])
		for _, piece := range pieces {
			header, rest, _ := strings.Cut(piece, "\n")
			first, count := 0, 1
			if fields := strings.Fields(header); len(files) == 1 && strings.HasPrefix(header, "@@ -") && len(fields) > 2 {
				_, _ = fmt.Sscanf(fields[2], "+%d,%d", &first, &count) // git leaves out a count of 1
				if said := note(files[0].Path(), first, first+count-1); said != "" {
					piece = header + " " + said + "\n" + rest
				}
			}
			out.WriteString(piece)
		}
	}
	return out.String()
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

// An Omission is a file whose changes are not all in a diff that was cut.
type Omission struct {
	Path string `json:"path"`
	// Generated marks a lock file or generated code.
	Generated bool `json:"generated,omitempty"`
	// Partly means that the start of the changes is there.
	Partly bool `json:"partly,omitempty"`
	// Binary marks a file that has no lines to show.
	Binary bool `json:"binary,omitempty"`
}

// Cut fits a diff into limit bytes, and lists the files that lost something.
//
// Lock files and generated code give way first. Then the longest files lose their ends, so that short ones stay whole.
// A line names each file that lost something, even if those lines alone pass the limit.
// Changed may list the paths of the whole change, for a diff that has already lost its end.
func Cut(unified string, limit int, changed ...string) (string, []Omission) {
	files := Parse(unified)
	known := map[string]bool{}
	for _, f := range files {
		known[f.OldPath], known[f.NewPath] = true, true
	}
	for _, name := range changed {
		if !known[name] {
			files = append(files, File{OldPath: name, NewPath: name})
		}
	}
	if len(unified) <= limit && !slices.ContainsFunc(files, File.incomplete) {
		return unified, nil
	}
	var out strings.Builder
	var omissions []Omission
	for i, shown := range allot(files, limit) {
		out.WriteString(shown)
		if f := files[i]; shown != f.Text || f.incomplete() {
			if shown != "" && !strings.HasSuffix(shown, "\n") {
				out.WriteByte('\n')
			}
			out.WriteString(f.cutMark())
			omissions = append(omissions, Omission{Path: f.Path(), Generated: f.Generated(), Partly: shown != ""})
		}
	}
	return out.String(), omissions
}

func (f File) incomplete() bool { return f.Unread != "" || f.Text == "" }

func (f File) cutMark() string {
	return fmt.Sprintf("[cut: %q has changes that are not shown; read the file]\n", f.Path())
}

// allot returns what is shown of each file.
func allot(files []File, limit int) []string {
	var written, generated []int
	room, marks := limit, make([]int, len(files))
	for i, f := range files {
		marks[i] = len(f.cutMark())
		room -= marks[i]
		if f.Generated() {
			generated = append(generated, i)
		} else {
			written = append(written, i)
		}
	}
	shown := make([]string, len(files))
	// showWhole counts in the room that was kept for the file's mark.
	showWhole := func(i, share int) bool {
		if f := files[i]; f.incomplete() || len(f.Text) > share+marks[i] {
			return false
		}
		shown[i], room = files[i].Text, room+marks[i]-len(files[i].Text)
		return true
	}
	bySize := func(a, b int) int { return cmp.Compare(len(files[a].Text), len(files[b].Text)) }
	slices.SortStableFunc(written, bySize)
	slices.SortStableFunc(generated, bySize)
	whole := true
	for n, i := range written {
		if share := max(room, 0) / (len(written) - n); !showWhole(i, share) {
			start := files[i].Text[:min(share, len(files[i].Text))]
			shown[i] = start[:strings.LastIndexByte(start, '\n')+1]
			room, whole = room-len(shown[i]), false
		}
	}
	for _, i := range generated {
		if !whole || !showWhole(i, max(room, 0)) {
			break
		}
	}
	return shown
}

// markedWithin is how many of a file's first lines may say that it is generated.
const markedWithin = 10

// Generated reports whether the file is a lock file or generated code, going by its name and its first lines.
func (f File) Generated() bool {
	name := path.Base(f.Path())
	for pattern := range strings.FieldsSeq(generatedNames) {
		if matches, _ := path.Match(pattern, name); matches {
			return true
		}
	}
	for folder := range strings.SplitSeq(path.Dir(f.Path()), "/") {
		if slices.Contains([]string{"vendor", "node_modules", "dist", "__generated__", "__snapshots__"}, folder) {
			return true
		}
	}
	return len(f.Hunks) > 0 && slices.ContainsFunc(f.Hunks[0].Lines, func(l Line) bool {
		marked := strings.Contains(l.Text, "@generated") || strings.Contains(l.Text, "DO NOT EDIT")
		return marked && l.New > 0 && l.New <= markedWithin
	})
}

const generatedNames = `*.lock *.lockb *.lockfile *-lock.json *-lock.yaml *.lock.json *.lock.hcl npm-shrinkwrap.json go.sum go.work.sum
	Package.resolved pylock.toml *.min.js *.min.css *.js.map *.css.map *.pb.go *.pb.cc *.pb.h *_pb2.py *_pb2_grpc.py *_pb.js
	*.generated.* *_generated.* *.gen.go *.g.dart *.snap`
