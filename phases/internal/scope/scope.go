// Package scope is the part of a project that a scan or an analysis is about, as flags or a brief give it.
package scope

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/brief"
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

// A Place is where the operator's paths are looked for: in the folder that they started in, then at the root.
type Place struct{ Root, Folder string }

// Given is a scope as the flags and the brief give it.
type Given struct {
	Scope
	// Missing, if set, says which paths of the brief are not there. Paths has the others.
	Missing string `json:"missing,omitempty"`
	// Warnings are about the rest of what the brief says, and could not be used.
	Warnings []string `json:"warnings,omitempty"`
}

// Read takes each of the paths and the exclusions from its flag, and else from the brief.
// Only a flag can be an error, since other tools keep keys of the same names in a brief.
func (p Place) Read(options map[string]string, b brief.Brief) (g Given, err error) {
	var badPaths, badExclusions error
	if list := options["scope"]; list != "" {
		g.Paths, badPaths = p.Paths(list)
	} else {
		p.pathsOf(b, &g)
	}
	if list := options["exclude"]; list != "" {
		g.Exclude, badExclusions = p.Exclusions(list)
	} else if patterns, fault := p.Exclusions(Listed(b, "out-of-scope")); fault != nil {
		g.Exclude, g.Warnings = patterns, append(g.Warnings, say.F("Part of the brief's out-of-scope is not used: %v.", fault))
	} else {
		g.Exclude = patterns
	}
	return g, errors.Join(OfFlag("scope", badPaths), OfFlag("exclude", badExclusions))
}

func (p Place) pathsOf(b brief.Brief, g *Given) {
	switch list, kind := Listed(b, "scan-scope"), Listed(b, "scope"); {
	case list != "":
		var fault error
		if g.Paths, fault = p.Paths(list); fault != nil {
			g.Missing = fault.Error()
		}
	case strings.EqualFold(kind, "codebase"):
		g.Paths = []string{"."}
	case kind != "":
		g.Warnings = append(g.Warnings, say.F("The brief's scope, %.60q, is not used: okstra knows only `scope: codebase`. Name paths under scan-scope.", kind))
	}
}

// Listed returns what the brief's front matter has under key, as the flag would have it.
func Listed(b brief.Brief, key string) string {
	return strings.Trim(strings.Join(b.List(key), ","), padding)
}

// padding is what typing or pasting leaves around a value.
const padding = ", \t\n\u00A0`“”‘’"

// OfFlag names the flag that a fault is about, if there is a fault.
func OfFlag(name string, fault error) error {
	if fault == nil {
		return nil
	}
	return fmt.Errorf("--%s: %w", name, fault)
}

// Paths returns those of the listed paths that exist, and an error for the others.
func (p Place) Paths(list string) ([]string, error) {
	var found, missing []string
	for _, name := range Split(list) {
		inside, ok := p.find(name)
		if !ok { // src/** means src
			inside, ok = p.find(strings.TrimSuffix(strings.TrimSuffix(name, "/*"), "/**"))
		}
		if ok {
			found = append(found, inside)
		} else {
			missing = append(missing, fmt.Sprintf("%.80q", name))
		}
	}
	switch {
	case len(missing) > 0:
		return found, fmt.Errorf("the project has no file or folder %s; give paths inside it, with commas between them", strings.Join(missing, " or "))
	case len(found) == 0:
		return nil, errors.New("no path is named; . is all of where you are")
	}
	return found, nil
}

// Exclusions returns those of the listed paths and patterns that can be used, and an error for one that cannot.
func (p Place) Exclusions(list string) (patterns []string, fault error) {
	for _, pattern := range Split(list) {
		if found, ok := p.find(pattern); ok && strings.Contains(pattern, "/") {
			patterns = append(patterns, found)
		} else if _, err := path.Match(pattern, ""); err != nil || !filepath.IsLocal(pattern) {
			fault = fmt.Errorf("%.80q is neither a path inside the project nor a pattern such as *.pb.go", pattern)
		} else {
			patterns = append(patterns, pattern)
		}
	}
	return patterns, fault
}

func (p Place) find(name string) (string, bool) {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return "", false
	}
	defer root.Close()
	candidates := []string{path.Join(p.Folder, name), name}
	if path.IsAbs(name) {
		inside, _ := filepath.Rel(p.Root, name)
		candidates = []string{inside}
	}
	for _, candidate := range candidates {
		if _, err := root.Stat(candidate); err == nil {
			return candidate, true
		}
	}
	return "", false
}

// Split returns the names of a list that has commas or line ends between them.
func Split(list string) []string {
	var names []string
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
		if name = strings.Trim(name, padding); name != "" {
			names = append(names, path.Clean(name))
		}
	}
	return names
}
