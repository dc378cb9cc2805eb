package canvas

import (
	"bytes"
	"image"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"pgregory.net/rapid"
)

const width, height = 24, 3

type recording struct{ bytes.Buffer }

func (*recording) Close() error { return nil }
func (*recording) Fd() uintptr  { return 0 }

// take returns what was written since the last call.
func (r *recording) take() string {
	defer r.Reset()
	return r.String()
}

func opened(profile colorprofile.Profile) (*Canvas, *recording) {
	out := &recording{}
	c := New(out, profile)
	_, _ = c.Write([]byte(ansi.SetModeAltScreenSaveCursor))
	return c, out
}

func frameOf(rows ...string) Frame { return Frame{Rows: rows, Width: width, Height: height} }

func TestTheScreenIsTheLatestFrameWhateverCameBefore(t *testing.T) {
	words := rapid.SampledFrom([]string{
		"a", "b", " ", "          ", "some words", "│", "──", "한", "글", "✓",
		"\x1b[1mbold\x1b[m", "\x1b[7m  \x1b[0m", "\x1b[38;5;75m한\x1b[1m│\x1b[m",
	})
	row := rapid.Map(rapid.SliceOfN(words, 0, 12), func(words []string) string { return strings.Join(words, "") })
	rapid.Check(t, func(t *rapid.T) {
		c, out := opened(colorprofile.ANSI256)
		got := vt.NewEmulator(width, height)
		for _, rows := range rapid.SliceOfN(rapid.SliceOfN(row, 0, height), 1, 5).Draw(t, "frames") {
			f := frameOf(rows...)
			if rapid.Bool().Draw(t, "typing") {
				f.Cursor = &image.Point{X: rapid.IntRange(0, width-1).Draw(t, "x"), Y: 1}
			}
			_ = c.Show(f)
			_, _ = got.WriteString(out.take())
			want := vt.NewEmulator(width, height)
			for y, row := range rows {
				_, _ = want.WriteString(ansi.CursorPosition(1, y+1) + ansi.Truncate(row, width, ""))
			}
			if got.Render() != want.Render() {
				t.Fatalf("got\n%q\nwant\n%q", got.Render(), want.Render())
			}
			if f.Cursor != nil && got.CursorPosition() != *f.Cursor {
				t.Fatalf("the cursor is at %v, and should be at %v", got.CursorPosition(), *f.Cursor)
			}
		}
	})
}

func TestOnlyWhatChangedIsWritten(t *testing.T) {
	for _, test := range []struct{ name, before, after, want string }{
		{"nothing", "│ same │", "│ same │", ""},
		{"a clock", "│ 00:01 │", "│ 00:02 │", "\x1b[1;7H2"},
		{"near each other", "a-b", "c-d", "\x1b[1;1Hc-d"},
		{"far apart", "a..........b", "c..........d", "\x1b[1;1Hc\x1b[1;12Hd"},
		{"a shorter row", "abcdef", "ab", "\x1b[1;3H\x1b[K"},
		{"all after a glyph of unsure width", "ab|", "👍🏽|", "\x1b[1;1H👍🏽\x1b[1;3H|\x1b[K"},
		{"a combining mark", "x|", "x\u0301|", "\x1b[1;1Hx\u0301\x1b[1;2H|\x1b[K"},
		{"no other sequence", "a", "a\x1b[2J\x1b]0;title\a\r", ""},
	} {
		c, out := opened(colorprofile.ANSI256)
		_ = c.Show(frameOf(test.before))
		out.take()
		_ = c.Show(frameOf(test.after))
		if got := out.take(); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestItDrawsOnlyOnTheAlternateScreenAndAgainAfterAnyWrite(t *testing.T) {
	out := &recording{}
	c := New(out, colorprofile.ANSI256)
	for _, step := range []struct {
		written string
		drawn   bool
	}{
		{ansi.RequestBackgroundColor, false},
		{ansi.SetModeAltScreenSaveCursor, true},
		{ansi.EraseEntireScreen, true},
		{ansi.ResetModeAltScreenSaveCursor, false},
		{"an editor's words", false},
		{ansi.SetModeAltScreenSaveCursor, true},
	} {
		_ = c.Show(frameOf("frame"))
		_, _ = c.Write([]byte(step.written))
		if got := out.take(); !strings.HasPrefix(got, step.written) || strings.Contains(got, "frame") != step.drawn {
			t.Errorf("after %q: got %q; the frame should be drawn: %v", step.written, got, step.drawn)
		}
	}
}

func TestNoColorKeepsWeight(t *testing.T) {
	c, out := opened(colorprofile.ASCII)
	_ = c.Show(frameOf("\x1b[1;38;5;75mtitle\x1b[m"))
	if got := out.take(); !strings.Contains(got, "\x1b[1mtitle") {
		t.Errorf("got %q, want it bold and with no colour", got)
	}
}
