package improvement

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"okstra/schemas"
)

const (
	mostLenses      = 4
	usualCandidates = 8
	mostCandidates  = 12
)

// A scan is what the operator wants looked at. Its paths are from the project's root.
type scan struct {
	Scope   []string `json:"scope"`
	Exclude []string `json:"exclude,omitempty"`
	Lenses  []string `json:"lenses"`
	Most    int      `json:"mostCandidates"`
}

// A place is where the operator's paths are looked for: in the folder that they started in, then at the root.
type place struct{ root, folder string }

// readOptions returns as much of a scan as the options give.
func (p place) readOptions(options map[string]string) (sc scan, err error) {
	fault := func(option string, cause error) {
		if cause != nil {
			err = errors.Join(err, fmt.Errorf("--%s: %w", option, cause))
		}
	}
	var cause error
	if list := options["scope"]; list != "" {
		sc.Scope, cause = p.readScope(list)
		fault("scope", cause)
	}
	if list := options["lenses"]; list != "" {
		sc.Lenses, cause = readLenses(strings.Fields(strings.ReplaceAll(list, ",", " ")))
		fault("lenses", cause)
	}
	sc.Exclude, cause = p.readExclusions(options["exclude"])
	fault("exclude", cause)
	sc.Most, cause = strconv.Atoi(cmp.Or(options["max-candidates"], strconv.Itoa(usualCandidates)))
	if cause != nil || sc.Most < 1 || sc.Most > mostCandidates {
		fault("max-candidates", fmt.Errorf("%.20q is not a number from 1 to %d", options["max-candidates"], mostCandidates))
	}
	return sc, err
}

func (p place) readScope(list string) ([]string, error) {
	var scope []string
	for _, name := range split(list) {
		found, ok := p.find(name)
		if !ok {
			return nil, fmt.Errorf("the project has no file or folder %.80q; give paths inside it, with commas between them", name)
		}
		scope = append(scope, found)
	}
	if len(scope) == 0 {
		return nil, errors.New("no path is named; . is all of where you are")
	}
	return scope, nil
}

func (p place) readExclusions(list string) ([]string, error) {
	patterns := split(list)
	for i, pattern := range patterns {
		if found, ok := p.find(pattern); ok && strings.Contains(pattern, "/") {
			patterns[i] = found
		} else if _, err := path.Match(pattern, ""); err != nil || !filepath.IsLocal(pattern) {
			return nil, fmt.Errorf("%.80q is neither a path inside the project nor a pattern such as *.pb.go", pattern)
		}
	}
	return patterns, nil
}

func (p place) find(name string) (string, bool) {
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return "", false
	}
	defer root.Close()
	candidates := []string{path.Join(p.folder, name), name}
	if path.IsAbs(name) {
		inside, _ := filepath.Rel(p.root, name)
		candidates = []string{inside}
	}
	for _, candidate := range candidates {
		if _, err := root.Stat(candidate); err == nil {
			return candidate, true
		}
	}
	return "", false
}

func split(list string) []string {
	var names []string
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, path.Clean(name))
		}
	}
	return names
}

func readLenses(names []string) ([]string, error) {
	var lenses []string
	for _, name := range names {
		name = strings.ToLower(name)
		if !slices.Contains(schemas.Lenses(), name) {
			return nil, fmt.Errorf("unknown lens %.40q; choose from: %s", name, strings.Join(schemas.Lenses(), ", "))
		}
		if !slices.Contains(lenses, name) {
			lenses = append(lenses, name)
		}
	}
	if len(lenses) < 1 || len(lenses) > mostLenses {
		return nil, fmt.Errorf("a scan takes 1 to %d lenses, not %d", mostLenses, len(lenses))
	}
	return lenses, nil
}

// covers reports whether file lies in the scope, and neither it nor a folder above it is left out.
func (sc scan) covers(file string) bool {
	inside := slices.Contains(sc.Scope, ".")
	for at := file; at != "." && at != "/"; at = path.Dir(at) {
		if slices.ContainsFunc(sc.Exclude, func(pattern string) bool { return excludes(pattern, at) }) {
			return false
		}
		inside = inside || slices.Contains(sc.Scope, at)
	}
	return inside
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
