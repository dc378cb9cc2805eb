package look

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"okstra/schemas"
)

func TestStatesDifferInShape(t *testing.T) {
	theme := New(true)
	distinct(t, theme.Status, "", schemas.Running, schemas.Interrupted, schemas.Cancelled, schemas.Completed,
		schemas.AwaitingInput, schemas.Blocked, schemas.ContractViolated)
	distinct(t, theme.Dispatch, "", schemas.DispatchRunning, schemas.DispatchCompleted, schemas.DispatchTimeout,
		schemas.DispatchError, schemas.DispatchNotRun)
	distinct(t, theme.Class, "", schemas.FullConsensus, schemas.PartialConsensus, schemas.WorkerUnique, schemas.Contested, schemas.Unverified)
	distinct(t, theme.Verdict, "", schemas.Agree, schemas.Supplement, schemas.Disagree, schemas.VerificationError)
}

func distinct[S ~string](t *testing.T, glyph func(S) Glyph, states ...S) {
	t.Helper()
	taken := map[string]S{}
	for _, state := range states {
		shape := glyph(state).Shape
		if other, ok := taken[shape]; ok || Width(shape) != 1 {
			t.Errorf("%q has the shape %q, which is not one cell or is also that of %q", state, shape, other)
		}
		taken[shape] = state
	}
}

func TestTextFitsAnyWidth(t *testing.T) {
	theme := New(false)
	words := rapid.SampledFrom([]string{"a", " ", "  ", "-", "well-kept", "장바구니가", "🙂", theme.Bad.Render("비어 있음 now")})
	rapid.Check(t, func(t *rapid.T) {
		s, width := strings.Join(rapid.SliceOf(words).Draw(t, "words"), ""), rapid.IntRange(-1, 30).Draw(t, "width")
		for _, line := range []string{Fit(s, width), Spread(s, "한 1", width)} {
			if Width(line) != max(width, 0) {
				t.Fatalf("%q is not %d wide", line, width)
			}
		}
		lines := Wrap(s, width)
		for _, line := range lines {
			if Width(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
		letters := func(s string) string { return strings.ReplaceAll(ansi.Strip(s), " ", "") }
		if width >= 2 && letters(strings.Join(lines, "")) != letters(s) {
			t.Fatalf("wrapping lost text: %q", lines)
		}
	})
}

func TestWrappedLinesKeepTheirStyle(t *testing.T) {
	for _, line := range Wrap(New(true).Bad.Render("one two three"), 5) {
		if !strings.HasPrefix(line, "\x1b[38") || !strings.HasSuffix(line, "m") {
			t.Errorf("%q does not open and close its own style", line)
		}
	}
}

func TestEachLineOpensAndClosesItsStyle(t *testing.T) {
	theme := New(true)
	for _, c := range []struct {
		style      Style
		text, want string
	}{
		{theme.Strong, "a", "\x1b[1ma\x1b[m"},
		{theme.Dim, "a\nb", "\x1b[38;5;246ma\x1b[m\n\x1b[38;5;246mb\x1b[m"},
		{theme.Title, "a", "\x1b[38;5;75;1ma\x1b[m"},
		{theme.Strong, "", ""},
		{theme.Text, "a\nb", "a\nb"},
	} {
		if got := c.style.Render(c.text); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
