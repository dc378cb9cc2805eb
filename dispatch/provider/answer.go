package provider

import (
	"bytes"
	"encoding/json"
	"strings"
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
	wantKey
	wantColon
	wantValueOrEnd
	wantValue
	wantCommaOrEnd
	inString
	inEscape
	inLiteral
)

// A finder picks the last JSON object out of text that comes in pieces. It looks
// at each byte once, and holds two objects at most.
//
// Every '{' in prose starts a candidate, which is dropped at the first byte that
// JSON forbids. If it got as far as a key and a colon it was meant as JSON, so what
// follows is its wreck, and objects that stand where a member would are passed over.
type finder struct {
	want        expectation
	afterString expectation
	stack       []byte // the closing brackets that are due
	candidate   []byte
	size        int // of the candidate, which stops growing at maxAnswer
	keyed       bool

	wrecked bool
	// brokeInList means that the fault was a missing comma between the objects of a list.
	brokeInList bool
	atLineStart bool
	recent      [2]byte // the last two bytes that were not white space
	colour      int     // how far into a terminal's colour sequence we are

	last     []byte
	lastSize int
	found    int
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
		}
		if c == '{' && !f.open() && !f.atMember() {
			f.want, f.keyed, f.size = wantKeyOrEnd, false, 1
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
	if f.size++; f.size <= maxAnswer {
		f.candidate = append(f.candidate, c)
	}
	switch f.want {
	case inString:
		switch c {
		case '"':
			f.want = f.afterString
		case '\\':
			f.want = inEscape
		}
		return c >= ' '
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
	return isSpace(c) || f.acceptToken(c)
}

func (f *finder) acceptToken(c byte) bool {
	closer := f.stack[len(f.stack)-1]
	switch {
	case c == closer && (f.want == wantKeyOrEnd || f.want == wantValueOrEnd || f.want == wantCommaOrEnd):
		f.want, f.stack = wantCommaOrEnd, f.stack[:len(f.stack)-1]
		if len(f.stack) == 0 {
			return f.complete()
		}
	case c == '"' && (f.want == wantKey || f.want == wantKeyOrEnd):
		f.want, f.afterString = inString, wantColon
	case c == ':' && f.want == wantColon:
		f.want, f.keyed = wantValue, true
	case c == ',' && f.want == wantCommaOrEnd:
		f.want = wantValue
		if closer == '}' {
			f.want = wantKey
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
		return false
	}
	f.last, f.candidate = f.candidate, f.last
	f.lastSize, f.wrecked = f.size, false
	f.found++
	return true
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }
