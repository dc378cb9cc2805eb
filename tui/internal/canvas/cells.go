package canvas

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// A cell is a glyph in a style. It holds no text, so a screen of them is quick to compare and nothing to the collector.
type cell struct {
	// glyph is a character, or the negated number of several that are joined.
	glyph rune
	style int32
}

var (
	blank = cell{glyph: ' '}
	// covered is the second half of a wide glyph.
	covered = cell{}
)

// joined reports whether the glyph is made of several characters, on whose width terminals disagree.
func (c cell) joined() bool { return c.glyph < 0 }

// A lexicon numbers the styles and the joined glyphs that cells refer to. The empty style is 0.
type lexicon struct {
	texts   []string
	numbers map[string]int32
}

func newLexicon() lexicon { return lexicon{[]string{""}, map[string]int32{"": 0}} }

func (l *lexicon) number(text string) int32 {
	n, known := l.numbers[text]
	if !known {
		n, text = int32(len(l.texts)), strings.Clone(text)
		l.texts, l.numbers[text] = append(l.texts, text), n
	}
	return n
}

func (l *lexicon) glyph(text string) rune {
	if r, size := utf8.DecodeRuneInString(text); size == len(text) {
		return r
	}
	return -l.number(text)
}

func (l *lexicon) appendGlyph(out []byte, c cell) []byte {
	if c.joined() {
		return append(out, l.texts[-c.glyph]...)
	}
	return utf8.AppendRune(out, c.glyph)
}

// fill puts row into cells, cut or padded to fit. Of its control sequences, only styles are kept.
func (l *lexicon) fill(cells []cell, row string) {
	x, style := 0, int32(0)
	for row != "" {
		// Nearly all of a screen is ASCII, borders and styles, which need no look-up.
		if r, size := utf8.DecodeRuneInString(row); x < len(cells) && (r >= ' ' && r <= '~' || r >= '─' && r <= '╿') {
			cells[x], x, row = cell{r, style}, x+1, row[size:]
			continue
		}
		if sequence := leadingStyle(row); sequence != "" {
			style, row = l.restyle(style, sequence), row[len(sequence):]
			continue
		}
		_, width, size, _ := ansi.DecodeSequence(row, ansi.NormalState, nil)
		token := row[:max(size, 1)]
		switch row = row[len(token):]; {
		case x+width > len(cells):
			row = ""
		case width > 0:
			clear(cells[x : x+width])
			cells[x], x = cell{l.glyph(token), style}, x+width
		case token[0] > 0xc2 && x > 0 && cells[x-1] != covered: // a combining mark, since controls end at 0xc2
			cells[x-1].glyph = l.glyph(string(l.appendGlyph(nil, cells[x-1])) + token)
		}
	}
	for ; x < len(cells); x++ {
		cells[x] = blank
	}
}

func (l *lexicon) restyle(style int32, sequence string) int32 {
	if sequence == ansi.ResetStyle || sequence == "\x1b[0m" {
		return 0
	}
	return l.number(l.texts[style] + sequence)
}

// leadingStyle returns the sequence that s starts with, if that sets a style.
func leadingStyle(s string) string {
	if !strings.HasPrefix(s, "\x1b[") {
		return ""
	}
	end := len("\x1b[")
	for end < len(s) && s[end] >= '0' && s[end] <= ';' {
		end++
	}
	if end == len(s) || s[end] != 'm' {
		return ""
	}
	return s[:end+1]
}
