// Package canvas gets frames to a terminal, and writes only the cells that have changed.
//
//	Bubble Tea ──modes, queries, bell──▶ Canvas ──▶ terminal
//	console ─────────rows, cursor──────▶
//
// Bubble Tea's own renderer takes about a millisecond for a tile that scrolls, and keeps a timer running after
// each frame. So it is given an empty view, and is left to switch the terminal's modes.
package canvas

import (
	"bytes"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
)

const (
	// leastSkip is the fewest unchanged cells that are worth a move of the cursor.
	leastSkip = 8
	// A frame of more than oneRead bytes may reach the terminal in parts, which it is asked not to show.
	oneRead = 2048
	// fullLexicon bounds what is kept of glyphs that have left the screen.
	fullLexicon = 50_000
)

// A Frame is all that is on the screen. Each row opens and closes its own styles.
type Frame struct {
	Rows          []string
	Width, Height int
	// Cursor is nil to hide it.
	Cursor *image.Point
}

func (f Frame) row(y int) string {
	if y < len(f.Rows) {
		return f.Rows[y]
	}
	return ""
}

// A Terminal is what Bubble Tea needs of its output. A file is one.
type Terminal interface {
	io.ReadWriteCloser
	Fd() uintptr
}

// A Canvas is a terminal that shows the latest frame for as long as it is on its alternate screen. It is safe for concurrent use.
type Canvas struct {
	Terminal
	profile colorprofile.Profile

	mu        sync.Mutex
	alternate bool
	frame     Frame
	// screen is the frame's cells, row after row, and next the row that is being drawn.
	screen, next []cell
	lexicon      lexicon
	// out is on its way to the terminal, and leaves it in style.
	out   []byte
	style int32
}

// New returns a canvas that uses no more colours than profile has.
func New(t Terminal, profile colorprofile.Profile) *Canvas {
	return &Canvas{Terminal: t, profile: profile}
}

// Write passes p on. Since p may have wiped the screen, the whole frame is then drawn again.
func (c *Canvas) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entered, left := bytes.LastIndex(p, []byte(ansi.SetModeAltScreenSaveCursor)), bytes.LastIndex(p, []byte(ansi.ResetModeAltScreenSaveCursor))
	if entered != left {
		c.alternate = entered > left
	}
	n, err := c.Terminal.Write(p)
	if err == nil {
		err = c.draw(nil)
	}
	return n, err
}

// Show draws f, and keeps its rows.
func (c *Canvas) Show(f Frame) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.frame
	if c.frame = f; before.Width != f.Width || before.Height != f.Height || len(c.lexicon.texts) > fullLexicon {
		return c.draw(nil)
	}
	return c.draw(&before)
}

// draw takes the screen from before, which is nil if it is not known, to the frame.
func (c *Canvas) draw(before *Frame) error {
	f := c.frame
	if !c.alternate || f.Width <= 0 {
		return nil
	}
	if c.out = c.out[:0]; before == nil {
		c.screen, c.next, c.lexicon = make([]cell, f.Width*f.Height), make([]cell, f.Width), newLexicon()
	}
	for y := range f.Height {
		if before == nil || before.row(y) != f.row(y) {
			c.lexicon.fill(c.next, f.row(y))
			c.drawRow(y, before != nil)
		}
	}
	c.setStyle(0)
	if before != nil && len(c.out) == 0 && samePlace(before.Cursor, f.Cursor) {
		return nil
	}
	if before == nil || before.Cursor != nil {
		c.wrap(ansi.HideCursor, "")
	}
	if f.Cursor != nil {
		c.move(f.Cursor.X, f.Cursor.Y)
		c.wrap("", ansi.ShowCursor)
	}
	if len(c.out) > oneRead {
		c.wrap(ansi.SetModeSynchronizedOutput, ansi.ResetModeSynchronizedOutput)
	}
	_, err := c.Terminal.Write(c.out)
	return err
}

func samePlace(a, b *image.Point) bool { return a == b || a != nil && b != nil && *a == *b }

// drawRow writes next as row y. If the screen's row is known, it skips what is there already.
func (c *Canvas) drawRow(y int, known bool) {
	cells, end := c.next, len(c.next)
	old := c.screen[y*len(cells):][:len(cells)]
	defer copy(old, cells)
	for end > 0 && cells[end-1] == blank {
		end--
	}
	at := -1 // the cursor's column, if it is known to be on this row
	for x, next := range cells {
		if known && old[x] == next || next == covered {
			continue
		}
		if at < 0 || x-at >= leastSkip {
			c.move(x, y)
			at = x
		}
		for ; at <= x && at < end; at++ {
			c.put(cells[at])
		}
		switch {
		case x >= end:
			c.setStyle(0)
			c.out = append(c.out, ansi.EraseLineRight...)
			return
		case next.joined():
			// The terminal may have given it another width, and so have covered what follows.
			known, at = false, -1
		}
	}
}

func (c *Canvas) put(next cell) {
	if next != covered {
		c.setStyle(next.style)
		c.out = c.lexicon.appendGlyph(c.out, next)
	}
}

func (c *Canvas) setStyle(style int32) {
	if style == c.style {
		return
	}
	if c.style != 0 {
		c.out = append(c.out, ansi.ResetStyle...)
	}
	if c.style = style; c.profile >= colorprofile.ANSI256 { // which the theme keeps to
		c.out = append(c.out, c.lexicon.texts[style]...)
		return
	}
	out := bytes.NewBuffer(c.out)
	_, _ = (&colorprofile.Writer{Forward: out, Profile: c.profile}).Write([]byte(c.lexicon.texts[style])) // a buffer takes all
	c.out = out.Bytes()
}

func (c *Canvas) move(x, y int) {
	c.out = append(strconv.AppendInt(append(c.out, "\x1b["...), int64(y+1), 10), ';')
	c.out = append(strconv.AppendInt(c.out, int64(x+1), 10), 'H')
}

func (c *Canvas) wrap(before, after string) {
	c.out = append(slices.Insert(c.out, 0, []byte(before)...), after...)
}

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
