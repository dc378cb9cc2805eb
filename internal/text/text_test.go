package text

import (
	"os/exec"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

var cleaned = map[string]string{
	"plain\ntext":                       "plain\ntext",
	"\x1b[31mred\x1b[0m":                "red",
	"\x1b]0;title\aafter":               "after",
	"\x1b]8;;http://x\x1b\\link":        "link",
	"a\r\nb\rc\td":                      "a\nb\nc    d",
	"a\u202Eb\u200Dc\uFE0F\a\x7f":       "abc",
	"a\u009b31m":                        "a31m",
	"\u1112\u1161\u11AB":                "한",
	"bad\xff":                           "bad\uFFFD",
	"cut short \x1b]0;title\nnext line": "cut short \nnext line",
}

func TestClean(t *testing.T) {
	for raw, want := range cleaned {
		if got := Clean(raw); got != want {
			t.Errorf("Clean(%q) = %q, want %q", raw, got, want)
		}
	}
	if got := Line(" a\n\tb \x1b[1mc "); got != "a b c" {
		t.Errorf("Line = %q", got)
	}
}

func FuzzClean(f *testing.F) {
	for raw := range cleaned {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		got := Clean(raw)
		if !utf8.ValidString(got) || Clean(got) != got || strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("Clean(%q) = %q", raw, got)
		}
	})
}

func TestCutsAreMarkedAndKeepLettersWhole(t *testing.T) {
	for _, c := range [][2]string{
		{Head("가나다", 9), "가나다"},
		{Head("가나다", 4), "가… [cut: 6 more bytes]"},
		{Tail("가나다", 9), "가나다"},
		{Tail("가나다", 4), "[cut: 6 earlier bytes] …다"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestAShellReadsAQuotedWordBack(t *testing.T) {
	for _, word := range []string{"", "plain", "a b", "it's", `"$HOME"`, "#x", "~", "*", "한글", "a\nb", `\`} {
		if got, err := exec.Command("sh", "-c", "printf '[%s]' "+ShellQuote(word)).Output(); err != nil || string(got) != "["+word+"]" {
			t.Errorf("%q came back as %q, %v", word, got, err)
		}
	}
}

func TestClosest(t *testing.T) {
	for typed, want := range map[string]string{"wokers": "workers", "WRITRE": "writer", "worker": "workers", "qa": "qa", "db": "", "banana": "", "": ""} {
		if got := Closest(typed, []string{"writer", "workers", "qa"}); got != want {
			t.Errorf("Closest(%q) = %q, want %q", typed, got, want)
		}
	}
}
