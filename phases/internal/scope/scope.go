// Package scope is the part of a project that a scan or an analysis is about, as flags or a brief give it.
package scope

import (
	"path"
	"slices"
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/schemas"
)

// A Scope has paths from the project's root. One with no paths is the whole project.
type Scope struct {
	Paths   []string `json:"scope"`
	Exclude []string `json:"exclude,omitempty"`
}

// Whole reports whether s leaves nothing out.
func (s Scope) Whole() bool { return s.allPaths() && len(s.Exclude) == 0 }

func (s Scope) allPaths() bool { return len(s.Paths) == 0 || slices.Contains(s.Paths, ".") }

// Covers reports whether file lies in the scope, and neither it nor a folder above it is left out.
func (s Scope) Covers(file string) bool {
	return s.Excluding(file) == "" && (s.allPaths() || slices.ContainsFunc(s.Paths, func(p string) bool { return Under(p, file) }))
}

// Holds reports whether c cites a file that the scope covers. A query of an MCP server lies in no folder, and passes.
func (s Scope) Holds(c schemas.Citation) bool { return cite.IsQuery(c) || s.Covers(c.Path) }

// Under reports whether file is the path p, or lies below it.
func Under(p, file string) bool { return p == "." || file == p || strings.HasPrefix(file, p+"/") }

// Excluding returns the pattern that leaves file out, or "".
func (s Scope) Excluding(file string) string {
	for at := file; at != "." && at != "/"; at = path.Dir(at) {
		if i := slices.IndexFunc(s.Exclude, func(pattern string) bool { return excludes(pattern, at) }); i >= 0 {
			return s.Exclude[i]
		}
	}
	return ""
}

// excludes matches as .gitignore does: a pattern with no slash, or after "**/", holds at any depth.
func excludes(pattern, name string) bool {
	pattern, anyDepth := strings.CutPrefix(pattern, "**/")
	if slashes := strings.Count(pattern, "/"); anyDepth || slashes == 0 {
		parts := strings.Split(name, "/")
		name = path.Join(parts[max(len(parts)-slashes-1, 0):]...)
	}
	matched, _ := path.Match(pattern, name)
	return matched || pattern == name
}

// String words s on one line.
func (s Scope) String() string {
	words := say.Join(s.Paths, ", ")
	if s.allPaths() {
		words = "the whole project"
	}
	if len(s.Exclude) > 0 {
		words = say.F("%s, without %s", words, say.Join(s.Exclude, ", "))
	}
	return words
}
