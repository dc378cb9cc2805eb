package improvement

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/text"
)

// meaning says what a lens looks for anywhere.
func meaning(lens string) string {
	return map[string]string{
		"correctness":  "correctness: wrong results, and cases that are not handled",
		"security":     "security: untrusted input, secrets, and who may do what",
		"performance":  "performance: wasted time, memory and round trips",
		"reliability":  "reliability: what happens on a failure, a timeout or a race",
		"architecture": "architecture: what depends on what, and what is in the wrong place",
		"readability":  "readability: code that is harder to follow than it need be",
		"tests":        "tests: behaviour with no test, and tests that prove nothing",
		"docs":         "docs: what is missing, or no longer true",
	}[lens]
}

// through says where in the scope a lens is likely to look first.
func (h holdings) through(lens string) string {
	switch lens {
	case "correctness":
		return "changed most often of late: " + greatest(h.changes(), func(n int) string { return text.Count(n, "commit") })
	case "security":
		return h.namedFor("auth login session token secret password crypt sign permission acl sanit escape upload")
	case "performance":
		return h.namedFor("cache pool query index queue batch buffer stream pars render")
	case "reliability":
		return h.namedFor("retry timeout client conn lock worker job recover transaction migrat error")
	case "architecture":
		return "largest modules: " + greatest(modules(h.files), size)
	case "readability":
		return "largest files: " + greatest(h.where(isCode), size)
	case "tests":
		tests := h.where(func(name string) bool { return source.RoleOf(name) == source.Test })
		return fmt.Sprintf("test files in the scope: %d, for %d of code", len(tests), len(h.where(isCode)))
	default:
		return "documents: " + greatest(h.where(func(name string) bool {
			return slices.Contains([]string{".md", ".mdx", ".rst", ".adoc"}, strings.ToLower(path.Ext(name)))
		}), size)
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
	return "files whose names suggest it: " + greatest(h.where(func(name string) bool {
		return isCode(name) && slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' }), suggests)
	}), size)
}
