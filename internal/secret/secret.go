// Package secret is the one scan for secrets. It knows the values of the operator's variables and copied files, and the
// shapes of well-known keys. It hides them in text, finds them in commits, and tells which untracked files are made of them.
package secret

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/text"
)

// markStart begins what stands in a text for a secret: [redacted NAME].
const markStart = "[redacted "

// A Scanner finds secrets. Its zero value knows the shapes of keys, and no value.
type Scanner struct {
	values []Value
	// starts finds the values by their first bytes.
	starts *index
}

// New returns a scanner that knows the secrets of environ, given as NAME=value, and more values besides.
func New(environ []string, more ...Value) Scanner {
	s := Scanner{values: slices.Clone(more)}
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); text.NamedLikeSecret(name) {
			s.values = append(s.values, setting{name, value}.values()...)
		} else {
			s.values = append(s.values, setting{name, value}.password()...)
		}
	}
	// Longest first, so that a secret which starts with another is hidden whole.
	slices.SortStableFunc(s.values, func(a, b Value) int { return cmp.Compare(len(b.Text), len(a.Text)) })
	s.starts = &index{}
	for i, v := range s.values {
		s.starts.add(v.Text, i)
	}
	return s
}

// OfEnv returns a scanner that knows the secrets of this process's environment, and more values besides.
func OfEnv(more ...Value) Scanner { return New(os.Environ(), more...) }

// A match is a secret, or a line of one, at text[start:end].
type match struct {
	start, end int
	// rule is the name of the variable, the setting or the shape.
	rule   string
	common bool
	// The first line of a private key has the whole of it, and a line that tells it from other keys. The others are the rest.
	whole, telling string
	rest           bool
}

// find returns the matches in order, in time that is linear in the text. None spans a line end.
func (s Scanner) find(content string) []match {
	matches := append(s.findValues(content), findShapes(content)...)
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	return matches
}

func (s Scanner) findValues(content string) (matches []match) {
	if len(s.values) == 0 {
		return nil
	}
	done := 0
	for at, candidates := range s.starts.in(content) {
		for _, i := range candidates {
			if v := s.values[i]; at+len(v.Text) > done && strings.HasPrefix(content[at:], v.Text) {
				done = at + len(v.Text)
				matches = append(matches, match{start: at, end: done, rule: v.Name, common: v.Common})
			}
		}
	}
	return matches
}

// Knows reports whether content holds one of the values that s was given.
func (s Scanner) Knows(content string) bool { return s.findValues(content) != nil }

// Redact returns content with a mark in place of each secret. Lines keep their numbers, and JSON stays valid JSON.
func (s Scanner) Redact(content string) string { return say.Through(s.redact, content) }

func (s Scanner) redact(content string) string {
	var redacted strings.Builder
	done := 0
	for _, m := range s.find(content) {
		if !m.common && m.end > done {
			redacted.WriteString(content[done:max(done, m.start)])
			redacted.WriteString(markStart + m.rule + "]")
			done = m.end
		}
	}
	if done == 0 {
		return content
	}
	return redacted.String() + content[done:]
}

// Marked reports whether content has a mark that [Scanner.Redact] may have left.
func Marked(content string) bool { return strings.Contains(content, markStart) }

var jsonEscape = text.Pattern(`\\(u[0-9a-fA-F]{4}|.)`)

// RedactJSON is Redact for JSON from any encoder, which may have escaped characters that need it not, as in \/ and \u003d.
func (s Scanner) RedactJSON(content string) string {
	if content = s.Redact(content); !strings.Contains(content, `\u`) && !strings.Contains(content, `\/`) {
		return content
	}
	return s.behind(content, jsonEscape().ReplaceAllStringFunc(content, func(escape string) string {
		var char string
		if json.Unmarshal([]byte(`"`+escape+`"`), &char) != nil || char < " " || strings.ContainsAny(char, "\"\\\uFFFD") {
			return escape
		}
		return char
	}))
}

// behind returns escaped as it is, unless the same text without its escapes shows a secret.
func (s Scanner) behind(escaped, plain string) string {
	if redacted := s.Redact(plain); redacted != plain {
		return redacted
	}
	return escaped
}
