package source

import (
	"cmp"
	"slices"
	"strings"

	"okstra/internal/text"
)

// A version is the text of a file, line by line.
type version struct {
	lines []string
	// meant has each line without its comments and idle white space, and open says which begin within a string or a comment.
	meant []string
	open  []bool
}

// These comments are read by a compiler or an interpreter.
var instruction = text.Pattern(`^(?://go:|// \+build|//export |#!|/// <reference|/[/*]+\s*@(?:ts-|jsx)|#.*(?:frozen_string_literal:|-\*- coding))`)

// versionOf leaves out of what is meant the tests inside a source file, and with docs also the strings that stand for comments.
func versionOf(file, content string, docs bool) version {
	b := blank(file, content)
	const (
		plain = iota
		idle
		quoted
		within = 4
	)
	kinds := make([]byte, len(content)+1)
	mark := func(span Span, kind byte) {
		for i := span.Start; i < span.End; i++ {
			kinds[i] = kind | within
		}
		kinds[span.Start] = kind
	}
	for _, span := range b.literals {
		if mark(span, quoted); docs && b.isDocString(span) {
			mark(span, idle)
		}
	}
	embedsC := b.language == Go && strings.Contains(content, `import "C"`)
	for _, span := range b.comments {
		if mark(span, idle); embedsC || instruction().MatchString(content[span.Start:min(span.End, span.Start+80)]) {
			mark(span, quoted)
		}
	}
	if b.language == Rust && RoleOf(file) == Production {
		for _, span := range InlineTests(string(b.out)) {
			mark(span, idle)
		}
	}
	v, at := version{lines: slices.Collect(strings.Lines(content))}, 0
	var kept []byte
	for _, line := range v.lines {
		kept = kept[:0]
		for i := range len(line) {
			if kinds[at+i]&idle == 0 {
				kept = append(kept, line[i])
			}
		}
		meant := string(kept)
		if kinds[at+len(line)] != quoted|within && b.syntax.family != "" {
			meant = strings.TrimRight(meant, " \t\r\n")
		}
		if kinds[at] != quoted|within && !b.syntax.indented {
			meant = strings.TrimLeft(meant, " \t")
		}
		v.meant, v.open, at = append(v.meant, meant), append(v.open, kinds[at]&within != 0), at+len(line)
	}
	return v
}

func (b *blanker) isDocString(span Span) bool {
	if b.language != Python || !strings.HasPrefix(span.Of(b.in), strings.Repeat(b.in[span.Start:span.Start+1], 3)) {
		return false
	}
	before := span.Start
	for before > 0 && (b.out[before-1] <= ' ' || before == span.Start && b.out[before-1] == 'r') {
		before--
	}
	return before == 0 || b.out[before-1] == ':' && strings.Contains(b.in[before:span.Start], "\n")
}

func (v version) text(lines Span) string { return strings.Join(v.lines[lines.Start:lines.End], "") }

func (v version) whole() Span { return Span{End: len(v.lines)} }

func (v version) means(lines Span) []string {
	return slices.DeleteFunc(slices.Clone(v.meant[lines.Start:lines.End]), func(line string) bool { return line == "" })
}

// A Patch is a [Change] that has been read, so that parts of it can be undone.
type Patch struct {
	Change
	// Hunks are the edits that change more than comments, layout or the tests inside the file. What is no text has one, which spans it.
	Hunks    []Edit
	old, new version
}

// Read returns c as a patch.
func (c Change) Read() Patch {
	p := Patch{Change: c, old: versionOf(c.Path, c.Old, false), new: versionOf(c.Path, c.New, false)}
	all := Edit{p.old.whole(), p.new.whole()}
	same := func(e Edit) bool { return slices.Equal(p.old.means(e.Old), p.new.means(e.New)) }
	if same(all) {
		return p
	}
	fits := func(e Edit) bool { return e.Old.End <= all.Old.End && e.New.End <= all.New.End }
	if p.Hunks = []Edit{all}; len(c.Edits) > 0 && fits(c.Edits[len(c.Edits)-1]) {
		if p.Hunks = slices.DeleteFunc(slices.Clone(c.Edits), same); len(p.Hunks) == 0 { // they only move where a comment ends
			p.Hunks = c.Edits
		}
	}
	return p
}

// OnlyDocuments reports whether p changes nothing but comments, and strings that stand for comments.
func (p Patch) OnlyDocuments() bool {
	if len(p.Hunks) == 0 || p.Family() != Family(Python) {
		return len(p.Hunks) == 0
	}
	old, now := versionOf(p.Path, p.Old, true), versionOf(p.Path, p.New, true)
	return slices.Equal(old.means(old.whole()), now.means(now.whole()))
}

// Removed returns the lines that e takes out, without their comments.
func (p Patch) Removed(e Edit) []string { return p.old.means(e.Old) }

// Put returns the lines that e puts in, without their comments.
func (p Patch) Put(e Edit) []string { return p.new.means(e.New) }

// AddedTests returns the lines that p adds to a file of tests, or to the tests inside a source file.
func (p Patch) AddedTests() string {
	var out strings.Builder
	inline := p.ChangesInlineTests()
	for _, n := range p.Added {
		if n <= len(p.new.lines) && (!inline || p.new.meant[n-1] == "") {
			out.WriteString(p.new.lines[n-1])
		}
	}
	return out.String()
}

// Blank is [Blank] for a piece of the file.
func (p Patch) Blank(piece string) string {
	shebang, _, _ := strings.Cut(p.New, "\n")
	if !strings.HasPrefix(shebang, "#!") {
		shebang = ""
	}
	return Blank(p.Path, shebang+"\n"+piece)[len(shebang)+1:]
}

// A swap puts text in place of lines of the new file, after remark as comments.
type swap struct {
	lines        Span
	text, remark string
}

// Undone returns the new file with hunks, which are in order, as they were. With remarks, their new lines are there as comments.
func (p Patch) Undone(hunks []Edit, remarks Remarks) string {
	var swaps []swap
	for _, e := range hunks {
		swaps = append(swaps, swap{e.New, p.old.text(e.Old), p.new.text(e.New)})
	}
	undone := p.swapped(swaps, remarks)
	if p.Family() == Family(Rust) && p.ChangesInlineTests() { // a hunk may hold both code and tests
		undone = WithTestsOf(undone, p.New)
	}
	return p.withAside(undone, p.New, remarks)
}

// Remarked returns the new file, which does what it did, with the old and the new lines as comments too.
func (p Patch) Remarked(remarks Remarks) string {
	var swaps []swap
	for _, e := range p.Hunks {
		swaps = append(swaps, swap{e.New, p.new.text(e.New), p.old.text(e.Old) + p.new.text(e.New)})
	}
	return p.withAside(p.swapped(swaps, remarks), cmp.Or(p.Old, p.New), remarks)
}

// Mutated returns the new file with to in place of the bytes of span, which lie on one line. With remarks, that line is there as a comment too.
func (p Patch) Mutated(span Span, to string, remarks Remarks) string {
	n := min(LineAt(p.New, span.Start), len(p.new.lines)) - 1
	start, line := len(p.new.text(Span{End: n})), p.new.lines[n]
	changed := swap{Span{n, n + 1}, line[:span.Start-start] + to + line[span.End-start:], line}
	return p.withAside(p.swapped([]swap{changed}, remarks), p.New, remarks)
}

// Remarks says where text is put that does nothing, and that a search of the source would find.
type Remarks int

// The places. Everywhere is both at the end of the file, word for word, and where the lines were.
const (
	Nowhere Remarks = iota
	AtEnd
	Everywhere
)

func (p Patch) swapped(swaps []swap, remarks Remarks) string {
	var out strings.Builder
	from := 0
	for _, s := range swaps {
		out.WriteString(p.new.text(Span{from, s.lines.Start}))
		if remarks == Everywhere && p.takesComment(s.lines.Start) {
			out.WriteString(p.commented(s.remark))
		}
		out.WriteString(s.text)
		from = s.lines.End
	}
	return out.String() + p.new.text(Span{from, len(p.new.lines)})
}

// takesComment reports whether a line of comment can stand before line n. The first may have to stay the first.
func (p Patch) takesComment(n int) bool {
	return p.IsCode() && n > 0 && n < len(p.new.lines) && !p.new.open[n] && !strings.HasSuffix(strings.TrimSpace(p.new.lines[n-1]), `\`)
}

// These would end a comment early, or draw the next line into it.
var defused = strings.NewReplacer("\\\n", "\\ .\n", "\\\r\n", "\\ .\n", "?>", "? >", `\u`, `\ u`)

func (p Patch) commented(lines string) string {
	var out strings.Builder
	mark := p.syntax().line
	for line := range strings.Lines(defused.Replace(lines)) {
		if code := strings.TrimSpace(line); code != "" && mark != "" {
			out.WriteString(line[:depth(line)] + mark + " " + code + "\n")
		}
	}
	return out.String()
}

// withAside ends content with lines that do nothing.
func (p Patch) withAside(content, lines string, remarks Remarks) string {
	s := p.syntax()
	hasTail := strings.Contains(content, "\n__END__") || strings.Contains(content, "\n__DATA__") || s.family == PHP && strings.HasSuffix(strings.TrimSpace(content), ">")
	if remarks == Nowhere || !p.IsCode() || hasTail || lines == "" {
		return content
	}
	content = strings.TrimRight(content, "\n") + "\n\n"
	around := cmp.Or(s.aside, s.block)
	if around[0] == "" {
		return content + p.commented(lines)
	}
	for range 2 { // taking one mark apart may leave another
		for _, mark := range around {
			mark = strings.TrimSpace(mark)
			lines = strings.ReplaceAll(lines, mark, mark[:1]+" "+mark[1:])
		}
	}
	return content + around[0] + "\n" + strings.TrimRight(defused.Replace(lines), "\n") + "\n" + around[1] + "\n"
}
