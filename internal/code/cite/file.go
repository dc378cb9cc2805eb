package cite

import (
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"okstra/internal/text"
	"okstra/schemas"
)

const (
	// An excerpt has this many lines on each side of the quote, within the other two limits.
	excerptMargin  = 2
	excerptLines   = 12
	excerptColumns = 240

	// Any quote may be this many lines off.
	nearLines = 3
	// Further off, it needs this many bytes if the file has it once, and that many if more often.
	shortestUnique, shortestRepeated = 10, 40
	// An ellipsis stands for this many lines at most.
	longestGap = 200
	// mostOccurrences bounds the search for a quote, from the cited line on and from the top.
	mostOccurrences = 100
)

var (
	// A comment that starts with an ellipsis is the worker's own to its end.
	ellipsis      = text.Pattern(`(?m)^\s*(?://|#|--|/\*|<!--)\s*(?:\.{3}|…).*$|/\*\s*(?:\.{3}|…)\s*\*/|\[(?:\.{3}|…)\]|\.{3,}|…|⋮`)
	commentLeader = text.Pattern(`^\s*(?://+!?|#+|\*|--|>)`)
)

type line struct {
	number  int
	text    string
	removed bool
}

// A file is the lines of a source file, or those that a diff shows of an old one. A nil file has none.
type file struct {
	lines []line
	old   bool
	// legacy marks a file that is not UTF-8. Only its ASCII is compared, since tools show the rest each in their own way.
	legacy bool
	whole  index
	// prose is without comment leaders, for a sentence that is quoted across the lines of a comment.
	prose func() index
	// plain is the file with its secrets, if it has any.
	plain *file
}

// An index is text with all white space squeezed out, which is how quotes are compared.
type index struct {
	squeezed string
	// ends holds the offset in squeezed at which each line ends.
	ends []int
}

func newFile(lines []line, old bool) *file {
	f := &file{lines: lines, old: old, legacy: slices.ContainsFunc(lines, func(l line) bool { return !utf8.ValidString(l.text) })}
	f.whole = f.index(func(s string) string { return s })
	f.prose = sync.OnceValue(func() index {
		return f.index(func(s string) string { return commentLeader().ReplaceAllString(s, "") })
	})
	return f
}

func (f *file) index(part func(string) string) index {
	var squeezed strings.Builder
	ends := make([]int, len(f.lines))
	for i, l := range f.lines {
		if i > 0 && l.number != f.lines[i-1].number+1 {
			squeezed.WriteByte('\n') // which no squeezed quote holds, so none spans two hunks
		}
		squeezed.WriteString(f.squeeze(part(l.text)))
		ends[i] = squeezed.Len()
	}
	return index{squeezed.String(), ends}
}

func (f *file) squeeze(s string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r), f.legacy && r > unicode.MaxASCII:
			return -1
		case r == '“', r == '”':
			return '"'
		case r == '‘', r == '’':
			return '\''
		}
		return r
	}, s))
}

func (f *file) lastLine() int {
	if f == nil || len(f.lines) == 0 {
		return 0
	}
	return f.lines[len(f.lines)-1].number
}

// is reports whether f is one line, and quote is all of it.
func (f *file) is(quote string) bool {
	return f.lastLine() == 1 && f.whole.squeezed != "" && f.whole.squeezed == f.squeeze(quote)
}

// A sighting is the occurrence of a quote that is nearest to the cited line.
type sighting struct {
	file  *file
	quote string
	// first and last are positions in the file's lines.
	first, last int
	distance    int
	// size is that of the quote's longest unbroken piece.
	size     int
	repeated bool
}

func (s sighting) near() bool { return s.distance <= nearLines && s.size >= shortestQuote }

func (s sighting) unmistakable() bool {
	return s.size >= shortestRepeated || (s.size >= shortestUnique && !s.repeated)
}

func (s sighting) evidence(c schemas.Citation) schemas.Evidence {
	e := schemas.Evidence{Citation: c, Check: schemas.CheckOK}
	e.Quote = s.quote
	if s.distance > 0 || c.Line == 0 {
		e.Check, e.Line = schemas.CheckMoved, s.file.lines[s.first].number
	}
	if s.file.old {
		e.Check = schemas.CheckRemoved
	}
	e.ExcerptLine, e.Excerpt = s.file.excerpt(s.first, s.last)
	return e
}

// find returns a sighting of quote for each way to read it that has one: as it stands, and with ellipses as gaps.
func (f *file) find(quote string, cited int) []sighting {
	if f == nil {
		return nil
	}
	ways := [][]string{{quote}}
	if pieces := ellipsis().Split(quote, -1); len(pieces) > 1 {
		ways = append(ways, pieces)
	}
	var sightings []sighting
	for _, pieces := range ways {
		for i := range pieces {
			pieces[i] = f.squeeze(pieces[i])
		}
		if pieces = slices.DeleteFunc(pieces, func(p string) bool { return p == "" }); len(pieces) == 0 {
			continue
		}
		s, ok := f.nearest(f.whole, pieces, cited)
		if !ok {
			s, ok = f.nearest(f.prose(), pieces, cited)
		}
		if ok {
			sightings = append(sightings, s)
		}
	}
	return sightings
}

func (f *file) nearest(in index, pieces []string, cited int) (best sighting, found bool) {
	nearCited := sort.Search(len(f.lines), func(i int) bool { return f.lines[i].number >= cited-nearLines })
	for _, from := range []int{0, nearCited} {
		for range mostOccurrences {
			first, ok := in.next(pieces[0], from)
			if !ok {
				break
			}
			from = in.lineAt(first) + 1
			last, ok := in.follow(pieces, first)
			s := sighting{file: f, first: from - 1, last: last}
			if !ok || (f.old && !slices.ContainsFunc(f.lines[s.first:last+1], func(l line) bool { return l.removed })) {
				continue
			}
			s.distance = max(f.lines[s.first].number-cited, cited-f.lines[last].number, 0)
			repeated := best.repeated || (found && last != best.last)
			if !found || s.distance < best.distance || (s.distance == best.distance && last == best.last && s.first > best.first) {
				best, found = s, true
			}
			best.repeated = repeated
		}
	}
	for _, piece := range pieces {
		best.size = max(best.size, len(piece))
	}
	return best, found
}

// next returns the offset of piece, from the line at position from on.
func (in index) next(piece string, from int) (int, bool) {
	start := 0
	if from > 0 {
		start = in.ends[from-1]
	}
	i := strings.Index(in.squeezed[start:], piece)
	return start + i, i >= 0
}

// follow returns the position of the line where pieces end, if they come in order from offset on.
func (in index) follow(pieces []string, offset int) (int, bool) {
	offset += len(pieces[0])
	for _, piece := range pieces[1:] {
		reach := in.ends[min(in.lineAt(offset-1)+longestGap, len(in.ends)-1)] + len(piece)
		i := strings.Index(in.squeezed[offset:min(reach, len(in.squeezed))], piece)
		if i < 0 {
			return 0, false
		}
		offset += i + len(piece)
	}
	return in.lineAt(offset - 1), true
}

func (in index) lineAt(offset int) int { return sort.SearchInts(in.ends, offset+1) }

// excerpt returns the lines around the positions first to last, and the number of the one it starts with.
func (f *file) excerpt(first, last int) (number int, lines []string) {
	start := max(first-excerptMargin, 0)
	for f.lines[first].number-f.lines[start].number != first-start {
		start++
	}
	number = f.lines[start].number
	for _, l := range f.lines[start:min(last+excerptMargin+1, len(f.lines), start+excerptLines)] {
		if l.number == number+len(lines) {
			lines = append(lines, text.Head(strings.ToValidUTF8(l.text, "\uFFFD"), excerptColumns))
		}
	}
	return number, lines
}
