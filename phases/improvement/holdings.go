package improvement

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"okstra/internal/code/diff"
	"okstra/internal/code/source"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/internal/workspace"
	"okstra/phases/internal/scope"
)

// A briefing is read in a terminal and paid for in each prompt, so it shows this much.
const (
	mostPaths   = 12
	mostNamed   = 4
	mostCommits = 3
	// recentCommits is how many of a path's last commits tell which files change often.
	recentCommits = 50
)

// Holdings are what a scan's paths hold. They go by names, sizes and git's log, and no file is read.
type holdings struct {
	scan
	// files has the size of each file in the scope, and leftOut the number that each pattern takes from it.
	files   map[string]int
	leftOut map[string]int
	commits map[string][]git.Touch
}

func look(ctx context.Context, snapshot workspace.Snapshot, sc scan) (holdings, error) {
	h := holdings{scan: sc, files: map[string]int{}, leftOut: map[string]int{}, commits: map[string][]git.Touch{}}
	for i, p := range sc.Paths {
		// What git ignores is in the project, and not in the snapshot.
		if err := addFiles(h.files, os.DirFS(snapshot.Dir), p); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return h, err
		}
		if i < mostPaths && snapshot.Commit != "" {
			h.commits[p], _ = git.Repo{Dir: snapshot.Dir}.Recent(ctx, p, recentCommits) // a partial clone may lack the history, and the scan needs none
		}
	}
	for name := range h.files {
		if pattern := sc.Excluding(name); pattern != "" {
			h.leftOut[pattern]++
			delete(h.files, name)
		}
	}
	return h, ctx.Err()
}

func addFiles(sizes map[string]int, tree fs.FS, under string) error {
	return fs.WalkDir(tree, under, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		info, err := entry.Info()
		if err == nil {
			sizes[name] = int(info.Size())
		}
		return err
	})
}

// where returns the sizes of the files that match.
func (h holdings) where(match func(name string) bool) map[string]int {
	files := maps.Clone(h.files)
	maps.DeleteFunc(files, func(name string, _ int) bool { return !match(name) })
	return files
}

func isCode(name string) bool { return source.RoleOf(name) == source.Production }

// modules returns the size of the code in each folder that has some.
func modules(files map[string]int) map[string]int {
	sizes := map[string]int{}
	for name, size := range files {
		if isCode(name) {
			sizes[path.Dir(name)] += size
		}
	}
	return sizes
}

// generated returns the folders and files of code that nobody in the project writes, unless the operator asked for just those.
func (h holdings) generated() []string {
	isGenerated := func(name string) bool { return diff.File{NewPath: name}.Generated() }
	found := map[string]bool{}
	for name := range h.files {
		if source.LanguageOf(name) == source.Unsupported || !isGenerated(name) {
			continue
		}
		for isGenerated(path.Join(path.Dir(name), "file")) {
			name = path.Dir(name)
		}
		if !slices.ContainsFunc(h.Paths, func(p string) bool { return scope.Under(name, p) }) {
			found[name] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// briefing says what each path holds, and what each lens means there.
func (h holdings) briefing() string {
	var lines []string
	for _, p := range h.Paths[:min(len(h.Paths), mostPaths)] {
		lines = append(lines, h.describe(p)...)
	}
	if more := len(h.Paths) - mostPaths; more > 0 {
		lines = append(lines, say.F("and %d more paths", more))
	}
	if len(h.Exclude) > 0 {
		lines = append(lines, say.F("left out: %s", named(h.Exclude, func(pattern string) string { return text.Count(h.leftOut[pattern], "file") })))
	}
	if generated := h.generated(); len(generated) > 0 {
		lines = append(lines, say.F("generated or vendored, and not left out: %s", named(generated, nil)))
	}
	for _, lens := range h.Lenses {
		lines = append(lines, meaning(lens), say.F("  %s", h.through(lens)))
	}
	return say.Join(lines, "\n")
}

func (h holdings) describe(p string) []string {
	files, bytes := h.where(func(name string) bool { return scope.Under(p, name) }), 0
	for _, size := range files {
		bytes += size
	}
	lines := []string{say.F("%s: %s, %s", text.Line(scope.Scope{Paths: []string{p}}.String()), text.Count(len(files), "file"), size(bytes))}
	if sizes := modules(files); len(sizes) > 0 && h.files[p] == 0 { // a path that is a file has none
		lines = append(lines, say.F("  %s", say.F("modules: %s", greatest(sizes, size))))
	}
	for _, c := range h.commits[p][:min(len(h.commits[p]), mostCommits)] {
		lines = append(lines, say.F("  %s  %s", c.Day, text.Head(text.Line(c.Subject), 100)))
	}
	return lines
}

// greatest names those with the highest numbers.
func greatest(numbers map[string]int, word func(int) string) string {
	names := slices.SortedFunc(maps.Keys(numbers), func(a, b string) int { return cmp.Or(cmp.Compare(numbers[b], numbers[a]), cmp.Compare(a, b)) })
	return named(names, func(name string) string { return word(numbers[name]) })
}

// named lists the first few names, each with its remark if there are remarks.
func named(names []string, remark func(name string) string) string {
	shown := slices.Clone(names[:min(len(names), mostNamed)])
	for i, name := range shown {
		if shown[i] = text.Line(name); remark != nil {
			shown[i] = say.F("%s (%s)", shown[i], remark(name))
		}
	}
	if len(names) > mostNamed {
		return say.F("%s and %d more", strings.Join(shown, ", "), len(names)-mostNamed)
	}
	return cmp.Or(say.Join(shown, ", "), "none")
}

func size(bytes int) string {
	if bytes >= 1<<20 {
		return say.F("%.1f MB", float64(bytes)/(1<<20))
	}
	return say.F("%d KB", (bytes+1<<10-1)>>10)
}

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
