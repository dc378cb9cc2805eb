package reading

import (
	"cmp"
	"strconv"
	"strings"
)

// A patch is one file's part of a unified diff.
type patch struct {
	// oldPath is empty for a new file, and newPath for a deleted one.
	oldPath, newPath string
	// notes say what lines cannot: a rename, a mode, binary content.
	notes []string
	lines []diffLine
}

func (p patch) path() string { return cmp.Or(p.newPath, p.oldPath) }

// A diffLine has the sign '+', '-', ' ', '@' (a hunk's header) or '\' (a remark). A number is 0 on a side that lacks the line.
type diffLine struct {
	sign                 byte
	oldNumber, newNumber int
	text                 string
}

// A side is how far a hunk has come in the old or the new file.
type side struct{ next, left int }

func (s *side) take() int {
	s.next, s.left = s.next+1, s.left-1
	return s.next - 1
}

type diffParser struct {
	patches       []patch
	before, after side
	// inHeader is set from a "diff --git" line to the file's first hunk.
	inHeader bool
}

// parseDiff reads the output of git diff or diff -u, and skips what it does not know.
func parseDiff(unified string) []patch {
	var p diffParser
	for line := range strings.Lines(unified) {
		if line = strings.TrimRight(line, "\r\n"); !p.hunkLine(line) {
			p.before, p.after = side{}, side{}
			p.headerLine(line)
		}
	}
	return p.patches
}

func (p *diffParser) current() *patch { return &p.patches[len(p.patches)-1] }

// hunkLine goes by the hunk's counts, since a removed "-- x" looks just like a header.
func (p *diffParser) hunkLine(line string) bool {
	line = cmp.Or(line, " ")
	l := diffLine{sign: line[0], text: line[1:]}
	switch {
	case l.sign == '+' && p.after.left > 0:
		l.newNumber = p.after.take()
	case l.sign == '-' && p.before.left > 0:
		l.oldNumber = p.before.take()
	case l.sign == ' ' && p.before.left > 0 && p.after.left > 0:
		l.oldNumber, l.newNumber = p.before.take(), p.after.take()
	case l.sign != '\\' || len(p.patches) == 0:
		return false
	}
	p.current().lines = append(p.current().lines, l)
	return true
}

func (p *diffParser) headerLine(line string) {
	if names, ok := strings.CutPrefix(line, "diff --git "); ok {
		path := sharedPath(names)
		p.patches, p.inHeader = append(p.patches, patch{oldPath: path, newPath: path}), true
		return
	}
	if strings.HasPrefix(line, "--- ") && !p.inHeader {
		p.patches, p.inHeader = append(p.patches, patch{}), true
	}
	if len(p.patches) == 0 {
		return
	}
	file := p.current()
	word, rest, _ := strings.Cut(line, " ")
	switch word {
	case "---":
		file.oldPath = headerPath(rest, "a/")
	case "+++":
		file.newPath = headerPath(rest, "b/")
	case "@@":
		if ranges := strings.Fields(rest); len(ranges) >= 2 {
			p.before, p.after, p.inHeader = parseRange(ranges[0]), parseRange(ranges[1]), false
			file.lines = append(file.lines, diffLine{sign: '@', text: line})
		}
	case "rename", "copy":
		if end, name, _ := strings.Cut(rest, " "); end == "from" {
			file.oldPath = unquote(name)
			file.notes = append(file.notes, word+" from "+file.oldPath)
		} else {
			file.newPath = unquote(name)
		}
	case "new", "deleted", "old":
		file.notes = append(file.notes, line)
	case "Binary", "GIT":
		file.notes = append(file.notes, "binary content, not shown")
	}
}

// parseRange reads "-12,3" or "+7".
func parseRange(s string) side {
	start, count, _ := strings.Cut(s[1:], ",")
	next, _ := strconv.Atoi(start) // a range that is no number has no lines
	left, _ := strconv.Atoi(cmp.Or(count, "1"))
	return side{next: next, left: left}
}

// sharedPath reads "a/x b/x". Names may hold spaces, but they differ only where later lines give both.
func sharedPath(names string) string {
	return headerPath(strings.TrimPrefix(names[len(names)/2:], " "), "b/")
}

func headerPath(name, prefix string) string {
	name, _, _ = strings.Cut(name, "\t")
	if name == "/dev/null" {
		return ""
	}
	return strings.TrimPrefix(unquote(name), prefix)
}

// unquote undoes git's quoting of unusual names, which is that of C and so of Go.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}
