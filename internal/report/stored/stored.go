// Package stored words in another language what the lead has stored in English. Journals, JSON and prompts never depend on
// the language, so a stored sentence is read back into the catalogue's formats when it is drawn for a person.
// What no format accounts for stays as it is, and so does all that users and workers wrote.
package stored

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"okstra/internal/lang"
	"okstra/internal/report/page"
)

// A Wording words the stored texts of one run. The nil Wording is English.
type Wording struct {
	dictionary *dictionary
	foreign    map[string]bool
}

// New returns a wording that leaves alone each of the foreign texts, and each of their lines.
func New(language lang.Language, foreign []string) *Wording {
	if language != lang.Korean {
		return nil
	}
	return newWording(korean(), foreign)
}

func newWording(d *dictionary, foreign []string) *Wording {
	w := &Wording{dictionary: d, foreign: map[string]bool{}}
	for _, s := range foreign {
		for _, piece := range append(strings.Split(s, "\n"), s) {
			w.foreign[bare(piece)] = true
		}
	}
	return w
}

// bare is s less what the lead may do to a text that it takes over: it joins the lines, and drops or adds a full stop.
func bare(s string) string {
	if strings.Contains(s, "  ") || strings.ContainsFunc(s, func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }) {
		s = strings.Join(strings.Fields(s), " ")
	}
	return strings.TrimSuffix(strings.TrimSpace(s), ".")
}

var leadingID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z]+-\d+ `) })

func (w *Wording) isForeign(s string) bool {
	s = bare(s)
	return w.foreign[s] || w.foreign[strings.TrimPrefix(s, leadingID().FindString(s))]
}

// Of words a stored text, line by line.
func (w *Wording) Of(s string) string {
	if w == nil {
		return s
	}
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = w.apart(line, " · ", " "+page.Pointer+" ")
	}
	return strings.Join(lines, "\n")
}

// apart words each of the pieces of s that stand between separators, and have nothing to do with each other.
func (w *Wording) apart(s string, separators ...string) string {
	if w.isForeign(s) {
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
	for _, f := range w.dictionary.formats {
		if f.mayBeIn(words) {
			p.formats = append(p.formats, f)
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
	*Wording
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
	if p.steps++; p.isForeign(s) {
		return verbatim(s)
	}
	if translation, ok := p.dictionary.plain[s]; ok {
		return reading{text: translation, weight: len(s)}
	}
	best := reading{text: s, stray: strings.Contains(s, " ") && strings.ContainsFunc(s, unicode.IsLetter)}
	for _, f := range p.formats {
		if rest, ok := strings.CutPrefix(s, f.literals[0]); ok && strings.HasSuffix(rest, f.literals[len(f.verbs)]) {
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
	next := f.literals[n+1]
	if n == len(f.verbs)-1 {
		if last, ok := strings.CutSuffix(rest, next); ok && fits(f.verbs[n], last) {
			found(append(slices.Clip(arguments), last))
		}
		return
	}
	for at := 1; at < len(rest) && p.steps <= mostSteps; at++ {
		if strings.HasPrefix(rest[at:], next) && fits(f.verbs[n], rest[:at]) {
			p.steps++
			p.cut(f, rest[at+len(next):], append(slices.Clip(arguments), rest[:at]), found)
		}
	}
}

func (p *parser) fill(f format, arguments []string) reading {
	var r reading
	worded := make([]any, len(arguments))
	for i, argument := range arguments {
		inner := reading{text: argument}
		switch verb := f.verbs[i]; {
		case verb == verbOwn:
			inner = p.read(argument)
		case verb == verbQuote, p.isForeign(argument):
			inner = verbatim(argument)
		case verb == verbWord: // so that a folder called report is not taken for the word
			inner.weight = len(argument)
		}
		worded[i], r.weight, r.stray = inner.text, r.weight+inner.weight, r.stray || f.frame && inner.stray
	}
	if r.text = fmt.Sprintf(f.translation, worded...); !f.frame {
		r.weight += f.length
	}
	return r
}
