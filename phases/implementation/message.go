package implementation

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"okstra/internal/source"
)

const longestSubject = 72

var (
	commitTypes = []string{"feat", "fix", "perf", "revert", "deps", "docs", "refactor", "build", "ci", "chore", "test"}
	aiCredit    = source.Pattern(`(?im)^\W*(co-authored-by:|generated (with|by)).*\b(claude|codex|gemini|copilot|chatgpt|gpt|grok|kimi|ai)\b`)
	footer      = source.Pattern(`(?m)^([A-Z][A-Za-z]*(?:-[A-Za-z]+)+|Fixes|Resolves):? \S`)
)

// styleFault says how a commit's message departs from the usual form. That only advises.
func styleFault(subject, body string) string {
	if fault := messageFault(subject + "\n" + body); fault != "" {
		return fault
	}
	kind := subject[:strings.IndexAny(subject, "(!:")]
	paragraphs := strings.Split(strings.TrimSpace(body), "\n\n")
	switch last := footer().FindStringSubmatch(paragraphs[len(paragraphs)-1]); {
	case !slices.Contains(commitTypes, kind):
		return "has a type that is none of " + strings.Join(commitTypes, ", ")
	case utf8.RuneCountInString(subject) > longestSubject:
		return "has a subject of more than 72 characters"
	case strings.HasSuffix(subject, ".") || strings.ContainsFunc(subject, func(r rune) bool { return unicode.Is(unicode.So, r) }):
		return "has a full stop or an emoji in its subject"
	case aiCredit().MatchString(body):
		return "credits an AI"
	case last != nil && strings.Contains(last[0], ":"):
		return "has a footer other than BREAKING CHANGE, Refs and Closes"
	default:
		return ""
	}
}
