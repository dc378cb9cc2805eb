// Package progress reads PROGRESS lines back, from any text that holds them, into a state that the dashboard can draw.
package progress

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"okstra/internal/run"
	"okstra/internal/text"
)

const (
	chunkSize = 64 << 10
	// A checkpoint is cut, with an ellipsis, after longestCheckpoint bytes.
	longestCheckpoint = 8 << 10
	// deepestString is how many JSON strings within each other are decoded.
	deepestString = 8
)

// Scan yields the text after each "PROGRESS: " in r, cleaned, as soon as its line or its JSON string ends.
// It keeps no line in memory, so any length will do. A read error is yielded last.
func Scan(r io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		var found []string
		top := layer{found: &found}
		chunk := make([]byte, chunkSize)
		for {
			n, err := r.Read(chunk)
			for _, c := range chunk[:n] {
				top.feed(c)
			}
			if errors.Is(err, io.EOF) {
				top.endLine()
			}
			for _, checkpoint := range found {
				if !yield(checkpoint, nil) {
					return
				}
			}
			found = found[:0]
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield("", err)
				}
				return
			}
		}
	}
}

// A layer looks for checkpoints in text. What stands between quotes it decodes as
// a JSON string and feeds to the layer within, which does the same.
type layer struct {
	found *[]string
	depth int

	previous byte
	// matched is how much of the prefix has been seen; once it is whole, checkpoint grows.
	matched    int
	lead       byte // what stood before the prefix
	checkpoint []byte

	quoted bool
	escape []byte // an escape sequence that is not whole yet
	high   rune   // the first half of a surrogate pair
	within *layer
}

func (l *layer) feed(c byte) {
	switch {
	case c == '\n' || c == '\r':
		l.endLine()
	case l.quoted:
		l.decode(c)
	case l.matched == len(run.ProgressPrefix):
		l.collect(c)
	case c == '"' && !isWordByte(l.previous) && l.depth < deepestString:
		if l.within == nil {
			l.within = &layer{found: l.found, depth: l.depth + 1}
		}
		l.quoted, l.matched = true, 0
	case c == run.ProgressPrefix[0] && l.previous != '_': // not IN_PROGRESS
		l.matched, l.lead = 1, l.previous
	case l.matched > 0 && c == run.ProgressPrefix[l.matched]:
		l.matched++
	default:
		l.matched = 0
	}
	l.previous = c
}

func isWordByte(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

func (l *layer) collect(c byte) {
	if c == '`' && l.lead == '`' {
		l.endLine()
	} else if len(l.checkpoint) <= longestCheckpoint {
		l.checkpoint = append(l.checkpoint, c)
	}
}

func (l *layer) endLine() {
	if l.quoted {
		l.within.endLine()
	}
	if len(l.checkpoint) > longestCheckpoint {
		l.checkpoint = append(bytes.ToValidUTF8(l.checkpoint[:longestCheckpoint], nil), "…"...)
	}
	if len(l.checkpoint) > 0 {
		if line := text.Line(string(l.checkpoint)); line != "" {
			*l.found = append(*l.found, line)
		}
	}
	*l = layer{found: l.found, depth: l.depth, within: l.within, checkpoint: l.checkpoint[:0], escape: l.escape[:0]}
}

func (l *layer) decode(c byte) {
	switch {
	case len(l.escape) > 0 || c == '\\':
		l.escape = append(l.escape, c)
		l.unescape()
	case c == '"':
		l.endLine()
	default:
		l.within.feed(c)
	}
}

// unescape passes an escape sequence on once it is whole. One that JSON does not have passes as it is.
func (l *layer) unescape() {
	const letters, meanings, unicodeLength = `"\/bfnrt`, "\"\\/\b\f\n\r\t", len(`\u0000`)
	sequence := l.escape
	if len(sequence) < 2 || sequence[1] == 'u' && len(sequence) < unicodeLength && isHex(sequence[2:]) {
		return
	}
	l.escape = l.escape[:0]
	if i := strings.IndexByte(letters, sequence[1]); i >= 0 {
		l.within.feed(meanings[i])
		return
	}
	if code, err := strconv.ParseUint(string(sequence[2:]), 16, 16); err == nil {
		sequence = l.character(rune(code))
	}
	for _, c := range sequence {
		l.within.feed(c)
	}
}

func isHex(digits []byte) bool { return len(bytes.Trim(digits, "0123456789abcdefABCDEF")) == 0 }

// character returns r in UTF-8, and nothing for the first half of a pair.
func (l *layer) character(r rune) []byte {
	const firstLow = 0xDC00
	if utf16.IsSurrogate(r) && r < firstLow {
		l.high = r
		return nil
	}
	if utf16.IsSurrogate(r) {
		r, l.high = utf16.DecodeRune(l.high, r), 0
	}
	return utf8.AppendRune(nil, r)
}
