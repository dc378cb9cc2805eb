package improvement

import (
	"path"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/lang/say"
	"okstra/internal/text"
)

// meaning says what a lens looks for anywhere.
func meaning(lens string) string {
	return say.F("%s: %s", lens, map[string]string{
		"correctness":  "wrong results, and cases that are not handled",
		"security":     "untrusted input, secrets, and who may do what",
		"performance":  "wasted time, memory and round trips",
		"reliability":  "what happens on a failure, a timeout or a race",
		"architecture": "what depends on what, and what is in the wrong place",
		"readability":  "code that is harder to follow than it need be",
		"tests":        "behaviour with no test, and tests that prove nothing",
		"docs":         "what is missing, or no longer true",
	}[lens])
}

// through says where in the scope a lens is likely to look first.
func (h holdings) through(lens string) string {
	switch lens {
	case "correctness":
		return say.F("changed most often of late: %s", greatest(h.changes(), func(n int) string { return text.Count(n, "commit") }))
	case "security":
		return h.namedFor("auth login session token secret password crypt sign permission acl sanit escape upload")
	case "performance":
		return h.namedFor("cache pool query index queue batch buffer stream pars render")
	case "reliability":
		return h.namedFor("retry timeout client conn lock worker job recover transaction migrat error")
	case "architecture":
		return say.F("largest modules: %s", greatest(modules(h.files), size))
	case "readability":
		return say.F("largest files: %s", greatest(h.where(isCode), size))
	case "tests":
		tests := h.where(func(name string) bool { return source.RoleOf(name) == source.Test })
		return say.F("test files in the scope: %d, for %d of code", len(tests), len(h.where(isCode)))
	default:
		return say.F("documents: %s", greatest(h.where(func(name string) bool {
			return slices.Contains([]string{".md", ".mdx", ".rst", ".adoc"}, strings.ToLower(path.Ext(name)))
		}), size))
	}
}

// changes counts the recent commits of each file of code. Paths may overlap, so a file takes the highest count of any.
func (h holdings) changes() map[string]int {
	most := map[string]int{}
	for _, commits := range h.commits {
		counts := map[string]int{}
		for _, commit := range commits {
			for _, name := range commit.Files {
				if _, there := h.files[name]; there && isCode(name) {
					counts[name]++
					most[name] = max(most[name], counts[name])
				}
			}
		}
	}
	return most
}

// namedFor lists the code that has a word in its path which starts with one of the stems.
func (h holdings) namedFor(stems string) string {
	suggests := func(word string) bool {
		return slices.ContainsFunc(strings.Fields(stems), func(stem string) bool { return strings.HasPrefix(word, stem) })
	}
	return say.F("files whose names suggest it: %s", greatest(h.where(func(name string) bool {
		return isCode(name) && slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' }), suggests)
	}), size))
}
