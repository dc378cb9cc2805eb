// Package stored words the sentences of runs that a release stored in English alone, with no ids. It reads each back into
// the catalogue's formats. What no format accounts for stays as it is. No run that has its ids comes here: see package say.
package stored

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"okstra/internal/lang"
	"okstra/internal/lang/say"
	"okstra/internal/report/page"
)

// A Wording words the stored texts of one run.
type Wording struct {
	Book *lang.Phrasebook
	// Foreign reports whether a user or a worker wrote a text, which then stays as it is.
	Foreign func(string) bool
}

// frames are only punctuation, and so are no sign that the text in them is okstra's.
var frames = sync.OnceValue(func() (all []lang.Phrase) {
	for _, format := range []string{"%v.", "%v (%v)", "(%d) %v", "- %v", "[%v]", "`%s`"} {
		all = append(all, lang.Phrase{English: say.Parse(format), Translation: say.Parse(format)})
	}
	return all
})

// Of words a stored text, line by line.
func (w Wording) Of(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		if _, _, code := page.Numbered(line); !code && !strings.HasPrefix(line, "$ ") {
			lines[i] = w.apart(line, " · ", " "+page.Pointer+" ")
		}
	}
	return strings.Join(lines, "\n")
}

// apart words each of the pieces of s that stand between separators, and have nothing to do with each other.
func (w Wording) apart(s string, separators ...string) string {
	if w.Foreign(s) {
		return s
	}
	if len(separators) > 0 {
		pieces := strings.Split(s, separators[0])
		for i, piece := range pieces {
			pieces[i] = w.apart(piece, separators[1:]...)
		}
		return strings.Join(pieces, separators[0])
	}
	_, words, _ := page.Marked(strings.TrimSpace(s))
	if !strings.ContainsFunc(words, unicode.IsLetter) {
		return s
	}
	p := parser{Wording: w, known: map[string]reading{}}
	for frame, phrases := range [][]lang.Phrase{w.Book.Phrases, frames()} {
		for _, f := range phrases {
			if !slices.ContainsFunc(f.English.Literals, func(literal string) bool { return !strings.Contains(words, literal) }) {
				p.formats = append(p.formats, format{f, frame == 1})
			}
		}
	}
	if best := p.read(words); !best.stray && p.steps <= mostSteps {
		at := strings.LastIndex(s, words)
		return s[:at] + best.text + s[at+len(words):]
	}
	return s
}

// A reading is one way to understand a text.
type reading struct {
	text string
	// weight is how much of the English it accounts for, by the catalogue or as someone else's words.
	weight int
	// stray is set if it leaves prose that may be anyone's. No part of such a line is worded, since it may all be foreign.
	stray bool
}

func (r reading) or(other reading) reading {
	if r.stray && !other.stray || r.stray == other.stray && other.weight > r.weight {
		return other
	}
	return r
}

// A line that takes more steps than this to read stays as it is.
const mostSteps = 20_000

// A parser finds the reading of one line that accounts for the most.
type parser struct {
	Wording
	formats []format
	known   map[string]reading
	steps   int
}

// read reads s as one text, or as a list or a row of sentences.
func (p *parser) read(s string) reading {
	if best, ok := p.known[s]; ok {
		return best
	}
	best := p.whole(s)
	for at := 1; at+2 < len(s) && p.steps <= mostSteps; at++ {
		if s[at+1] != ' ' || !strings.ContainsRune(".?;:,", rune(s[at])) {
			continue
		}
		end := at
		if s[at] == '.' || s[at] == '?' {
			end++ // a sentence owns its last mark
		}
		first, rest := p.whole(s[:end]), p.read(s[at+2:])
		best = best.or(reading{first.text + s[end:at+2] + rest.text, first.weight + rest.weight, first.stray || rest.stray})
	}
	p.known[s] = best
	return best
}

// whole reads s as one text.
func (p *parser) whole(s string) reading {
	if p.steps++; p.Foreign(s) {
		return verbatim(s)
	}
	if translation, ok := p.Book.Plain[s]; ok {
		return reading{text: translation, weight: len(s)}
	}
	best := reading{text: s, stray: strings.Contains(s, " ") && strings.ContainsFunc(s, unicode.IsLetter)}
	for _, f := range p.formats {
		if rest, ok := strings.CutPrefix(s, f.English.Literals[0]); ok && strings.HasSuffix(rest, f.English.Literals[len(f.English.Verbs)]) {
			p.cut(f, rest, nil, func(arguments []string) { best = best.or(p.fill(f, arguments)) })
		}
	}
	return best
}

// verbatim weighs more than any reading that would cut into s.
func verbatim(s string) reading { return reading{text: s, weight: 2*len(s) + 1} }

// cut finds each way in which rest gives the arguments that f still lacks.
func (p *parser) cut(f format, rest string, arguments []string, found func([]string)) {
	n := len(arguments)
	next := f.English.Literals[n+1]
	if n == len(f.English.Verbs)-1 {
		if last, ok := strings.CutSuffix(rest, next); ok && fits(f.English.Verbs[n], last) {
			found(append(slices.Clip(arguments), last))
		}
		return
	}
	for at := 1; at < len(rest) && p.steps <= mostSteps; at++ {
		if strings.HasPrefix(rest[at:], next) && fits(f.English.Verbs[n], rest[:at]) {
			p.steps++
			p.cut(f, rest[at+len(next):], append(slices.Clip(arguments), rest[:at]), found)
		}
	}
}

func (p *parser) fill(f format, arguments []string) reading {
	var r reading
	worded := make([]string, len(arguments))
	for i, argument := range arguments {
		inner := reading{text: argument}
		switch verb := f.English.Verbs[i]; {
		case verb == "%v":
			inner = p.read(argument)
		case verb == "%q", p.Foreign(argument):
			inner = verbatim(argument)
		case verb == "%w": // so that a folder called report is not taken for the word
			inner.weight = len(argument)
		}
		worded[i], r.weight, r.stray = inner.text, r.weight+inner.weight, r.stray || f.frame && inner.stray
	}
	if r.text = f.Fill(worded); !f.frame {
		r.weight += len(strings.Join(f.English.Literals, ""))
	}
	return r
}

type format struct {
	lang.Phrase
	frame bool
}

// fits reports whether argument may stand for a verb. %w is one word, such as an id or a path.
func fits(verb, argument string) bool {
	switch verb {
	case "%w":
		return argument == "." || argument != "" && !strings.Contains(argument, " ") && !strings.HasSuffix(argument, ".")
	case "%d":
		return argument != "" && strings.Trim(argument, "0123456789") == ""
	case "%q":
		quoted, err := strconv.QuotedPrefix(argument)
		return err == nil && quoted == argument
	default:
		return argument != ""
	}
}
