package secret

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

var markdownEscape = text.Pattern(`\\([[:punct:]])`)

// Public returns Markdown as others may read it: with no secret, and no path of this machine.
// A path in the project at root, or in one of okstra's trees, becomes the project's own, and the home folder becomes ~.
func (s Scanner) Public(markdown, root string) string {
	lines := strings.Split(s.Redact(markdown), "\n")
	for i, line := range lines {
		if strings.Contains(line, `\`) {
			lines[i] = s.behind(line, markdownEscape().ReplaceAllString(line, "$1"))
		}
	}
	home, _ := os.UserHomeDir()
	places := []place{
		{disk.StateHome(), func(inner string) string { return inTree(root, inner) }},
		{root, func(inner string) string { return inner }},
		{home, func(inner string) string { return filepath.Join("~", inner) }},
	}
	if strings.Count(root, "/") < 2 { // such as /app, which tells nothing, and may as well be a route
		places = slices.Delete(places, 1, 2)
	}
	return withoutPlaces(strings.Join(lines, "\n"), places)
}

// A place is a folder, and what is written for a path inside it.
type place struct {
	dir   string
	shown func(inner string) string
}

func withoutPlaces(markdown string, given []place) string {
	var places []place
	var patterns []string
	for _, p := range given {
		for _, dir := range []string{filepath.Clean(p.dir), disk.Resolved(p.dir)} {
			if filepath.IsAbs(p.dir) && dir != "/" {
				var pattern strings.Builder
				for _, r := range dir {
					pattern.WriteString(`\\?` + regexp.QuoteMeta(string(r)))
				}
				places, patterns = append(places, place{dir, p.shown}), append(patterns, pattern.String()[len(`\\?`):])
			}
		}
	}
	if places == nil {
		return markdown
	}
	paths := regexp.MustCompile(`(^|[^\w.~/-]|file://|\\[nt])((?:` + strings.Join(patterns, "|") + `)(?:[\w.@+/-]|\\[_@.-])*)`)
	paths.Longest()
	return paths.ReplaceAllStringFunc(markdown, func(found string) string {
		parts := paths.FindStringSubmatch(found)
		written := strings.TrimRight(parts[2], ".")
		for _, p := range places {
			if inner, err := filepath.Rel(p.dir, strings.ReplaceAll(written, `\`, "")); err == nil && filepath.IsLocal(inner) {
				shown := p.shown(inner)
				if strings.Contains(written, `\_`) {
					shown = strings.ReplaceAll(shown, "_", `\_`)
				}
				return strings.TrimSuffix(parts[1], "file://") + shown + parts[2][len(written):]
			}
		}
		return found
	})
}

// inTree returns the longest end of a path that the project at root has, or has the folder of.
func inTree(root, inner string) string {
	for {
		_, rest, deeper := strings.Cut(inner, "/")
		if _, err := os.Lstat(filepath.Join(root, filepath.Dir(inner))); !deeper || err == nil {
			return inner
		}
		inner = rest
	}
}
