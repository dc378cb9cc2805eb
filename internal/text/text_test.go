package text

import (
	"encoding/json"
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

func TestRedact(t *testing.T) {
	redactor := NewRedactor([]string{
		"API_KEY=abcdefgh", "LONG_TOKEN=abcdefgh-and-more", `DB_PASSWORD=a"b<c>d&efg`, "SHORT_TOKEN=true",
		"DATABASE_URL=postgres://me:hunter%40two2@db/x", "PRIVATE_KEY=first line of it\nsecond line of it",
		"TOKEN_FILE=/run/secrets/token", "GIT_AUTHOR_NAME=Somebody Else", "KEYBOARD=dvorak-classic",
		"MYSQL_PWD=open-sesame", "AUTHORIZATION=Bearer 0123456789", "REMOTE=https://made-up-token-of-a-forge@git.invalid/x",
		"PWD=/home/somebody", "GIT_CONFIG_KEY_0=safe.directory", "ORIGIN=https://somebody@git.invalid/x",
	})
	for raw, want := range map[string]string{
		"x abcdefgh y":                     "x [redacted API_KEY] y",
		"abcdefgh-and-more":                "[redacted LONG_TOKEN]",
		`"a\"b<c>d&efg"`:                   `"[redacted DB_PASSWORD]"`,
		`"a\"b\u003cc\u003ed\u0026efg"`:    `"[redacted DB_PASSWORD]"`,
		"postgres://me:hunter%40two2@db/x": "postgres://me:[redacted DATABASE_URL]@db/x",
		"hunter@two2":                      "[redacted DATABASE_URL]",
		"second line of it":                "[redacted PRIVATE_KEY]",
		"open-sesame 0123456789":           "[redacted MYSQL_PWD] [redacted AUTHORIZATION]",
		"made-up-token-of-a-forge":         "[redacted REMOTE]",
		"/home/somebody safe.directory":    "/home/somebody safe.directory",

		"true /run/secrets/token Somebody Else dvorak-classic": "true /run/secrets/token Somebody Else dvorak-classic",
	} {
		if got := redactor.Redact(raw); got != want || json.Valid([]byte(raw)) != json.Valid([]byte(got)) {
			t.Errorf("Redact(%q) = %q, want %q", raw, got, want)
		}
	}
}

func TestRedactJSONSeesThroughEscapes(t *testing.T) {
	redactor := NewRedactor([]string{"API_KEY=ab/cd+ef==", "DB_PASSWORD=비밀번호"})
	for raw, want := range map[string]string{
		`"ab\/cd\u002Bef\u003d\u003d"`:                           `"[redacted API_KEY]"`,
		`"\ube44\ubc00\ubc88\ud638 \u0022\n\\u003d\ud83d\ude00"`: `"[redacted DB_PASSWORD] \u0022\n\\u003d\ud83d\ude00"`,
		`"no secret \u003d \/"`:                                  `"no secret \u003d \/"`,
	} {
		if got := redactor.RedactJSON(raw); got != want {
			t.Errorf("RedactJSON(%s) = %s, want %s", raw, got, want)
		}
	}
}
