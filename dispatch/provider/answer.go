package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	maxAnswer = 4_000_000
	maxDepth  = 1000
	escapeKey = 0x1b
)

// An expectation is what JSON's grammar allows at the next byte.
type expectation uint8

const (
	wantObject expectation = iota // in prose
	wantKeyOrEnd
	wantColon
	wantValueOrEnd
	wantValue
	wantCommaOrEnd
	inString
	inEscape
	inLiteral
	afterSlash
	inLineComment
	inBlockComment
)

// A finder picks the answer out of text that comes in pieces: the last object that has
// the main key, or else the last object. It holds two objects at most.
//
// Every '{' in prose starts a candidate, which is dropped at the first byte that
// JSON forbids. If it got as far as a key and a colon it was meant as JSON, so what
// follows is its wreck, and objects that stand where a member would are passed over.
//
// Comments, trailing commas and raw line ends in values are allowed. Nothing is ever
// closed for the worker, so an answer that was cut short cannot pass for a shorter one.
type finder struct {
	mainKey string // in quotes; empty when unknown

	want        expectation
	afterString expectation // also after a comment
	stack       []byte      // the closing brackets that are due
	candidate   []byte
	size        int // of the candidate, which stops growing at maxAnswer
	keyed       bool
	hasMainKey  bool
	// spill is the text since a string's first raw line end. If the candidate breaks there, the string was cut and this is prose.
	spill []byte

	wrecked bool
	// brokeInList means that the fault was a missing comma between the objects of a list.
	brokeInList bool
	atLineStart bool
	recent      [2]byte // the last two bytes that were not white space
	colour      int     // how far into a terminal's colour sequence we are

	last       []byte
	lastSize   int
	lastIsMain bool
	found      int
	// unfinished means that an object with the main key was begun after the last, which is then only a draft.
	unfinished bool
}

// mainKeyOf returns the first key of the JSON Schema at path, which is the one that an answer cannot lack.
func mainKeyOf(path string) string {
	var schema struct{ Required []string }
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &schema) != nil || len(schema.Required) == 0 {
		return ""
	}
	return `"` + schema.Required[0] + `"`
}

// open reports whether the text so far ends inside an object.
func (f *finder) open() bool { return f.want != wantObject }

func (f *finder) feed(p []byte) {
	for i := 0; i < len(p); i++ {
		if !f.open() && !f.wrecked {
			skip := bytes.IndexByte(p[i:], '{')
			if skip < 0 {
				return
			}
			i, f.colour = i+skip, 0
		}
		c := p[i]
		if f.skipsColour(c) {
			continue
		}
		if f.open() && !f.accept(c) {
			f.want, f.wrecked = wantObject, f.wrecked || f.keyed
			f.brokeInList = c == '{' && !f.atLineStart && bytes.HasSuffix(f.stack, []byte("]"))
			if spill := f.spill; len(spill) > 0 {
				f.spill = nil
				f.feed(spill)
				continue
			}
		}
		if c == '{' && !f.open() && !f.atMember() {
			f.want, f.keyed, f.hasMainKey, f.size = wantKeyOrEnd, false, false, 1
			f.stack, f.candidate = append(f.stack[:0], '}'), append(f.candidate[:0], c)
		}
		if f.atLineStart = c == '\n'; !isSpace(c) {
			f.recent = [2]byte{f.recent[1], c}
		}
	}
}

// skipsColour drops ESC [ … sequences, which a program on a pty may put inside its JSON.
func (f *finder) skipsColour(c byte) bool {
	switch {
	case c == escapeKey:
		f.colour = 1
	case f.colour == 1 && c == '[':
		f.colour = 2
	case f.colour == 2 && c >= ' ' && c < '{':
		if c >= '@' {
			f.colour = 0
		}
	default:
		f.colour = 0
		return false
	}
	return true
}

func (f *finder) atMember() bool {
	before, last := f.recent[0], f.recent[1]
	afterSibling := (last == ',' && before == '}') || (last == '}' && f.brokeInList && !f.atLineStart)
	return f.wrecked && (afterSibling || last == '[' || (last == ':' && before == '"'))
}

// accept adds c to the candidate, unless JSON forbids it there.
func (f *finder) accept(c byte) bool {
	rawInValue := c < ' ' && f.want == inString && f.afterString == wantCommaOrEnd
	if f.size++; f.size <= maxAnswer {
		if rawInValue {
			f.candidate = fmt.Appendf(f.candidate, `\u%04x`, c)
		} else {
			f.candidate = append(f.candidate, c)
		}
		if len(f.spill) > 0 || (rawInValue && c == '\n') {
			f.spill = append(f.spill, c)
		}
	}
	switch f.want {
	case afterSlash, inLineComment, inBlockComment:
		return f.acceptInComment(c)
	case inString:
		switch c {
		case '"':
			f.want = f.afterString
			if f.want == wantColon && len(f.stack) == 1 && f.mainKey != "" && bytes.HasSuffix(f.candidate, []byte(f.mainKey)) {
				f.hasMainKey = true
			}
		case '\\':
			f.want = inEscape
		}
		return c >= ' ' || (rawInValue && isSpace(c))
	case inEscape:
		f.want = inString
		return c >= ' '
	case inLiteral:
		if strings.IndexByte("0123456789+-.eEtrufalsn", c) >= 0 {
			return true
		}
		f.want = wantCommaOrEnd
	default:
	}
	if isSpace(c) {
		return true
	}
	if strings.IndexByte(",]}/", c) >= 0 {
		f.spill = f.spill[:0]
	}
	return f.acceptToken(c)
}

// acceptInComment refuses an ellipsis, which stands for something that the answer leaves out.
func (f *finder) acceptInComment(c byte) bool {
	switch {
	case f.want == afterSlash && c == '/':
		f.want = inLineComment
	case f.want == afterSlash:
		f.want = inBlockComment
		return c == '*' && f.keyed // "{/*" in prose is a glob
	case f.want == inLineComment && c == '\n', f.want == inBlockComment && c == '/' && f.recent[1] == '*':
		f.want = f.afterString
	}
	return !bytes.HasSuffix(f.candidate, []byte("...")) && !bytes.HasSuffix(f.candidate, []byte("…"))
}

func (f *finder) acceptToken(c byte) bool {
	closer := f.stack[len(f.stack)-1]
	switch {
	case c == '/':
		f.want, f.afterString = afterSlash, f.want
	case c == closer && (f.want == wantKeyOrEnd || f.want == wantValueOrEnd || f.want == wantCommaOrEnd):
		f.want, f.stack = wantCommaOrEnd, f.stack[:len(f.stack)-1]
		if len(f.stack) == 0 {
			return f.complete()
		}
	case c == '"' && f.want == wantKeyOrEnd:
		f.want, f.afterString = inString, wantColon
	case c == ':' && f.want == wantColon:
		f.want, f.keyed, f.unfinished = wantValue, true, f.unfinished || f.hasMainKey
	case c == ',' && f.want == wantCommaOrEnd:
		f.want = wantValueOrEnd
		if closer == '}' {
			f.want = wantKeyOrEnd
		}
	case f.want == wantValue || f.want == wantValueOrEnd:
		return f.acceptValue(c)
	default:
		return false
	}
	return true
}

func (f *finder) acceptValue(c byte) bool {
	switch {
	case c == '{':
		f.want, f.stack = wantKeyOrEnd, append(f.stack, '}')
	case c == '[':
		f.want, f.stack = wantValueOrEnd, append(f.stack, ']')
	case c == '"':
		f.want, f.afterString = inString, wantCommaOrEnd
	case strings.IndexByte("0123456789-tfn", c) >= 0:
		f.want = inLiteral
	default:
		return false
	}
	return len(f.stack) <= maxDepth
}

func (f *finder) complete() bool {
	f.want = wantObject
	if !f.keyed && (f.found > 0 || f.wrecked) {
		return true // as in "func main() {}"
	}
	if f.size <= maxAnswer && !json.Valid(f.candidate) {
		standard, err := hujson.Minimize(f.candidate)
		if err != nil || !json.Valid(standard) {
			return false
		}
		f.candidate = standard
	}
	f.wrecked = false
	if f.lastIsMain && !f.hasMainKey {
		return true // an example after the answer
	}
	f.last, f.candidate = f.candidate, f.last
	f.lastSize, f.lastIsMain, f.unfinished = f.size, f.hasMainKey, f.unfinished && !f.hasMainKey
	f.found++
	return true
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }
