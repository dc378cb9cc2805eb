package proof

import (
	"maps"
	"path"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/list"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/runner"
)

// halting are the runners that stop at once when a file does not compile or load. The others try every test on it.
var halting = []string{"go test", "cargo test", "ctest", "JUnit XML", "pytest", "mocha", "rspec", "minitest"}

// trips runs the nearest tests on broken files, and reports whether they failed over one. That spares the others.
func (l *lab) trips(w witness, c runner.Command) bool {
	broken := slices.Sorted(maps.Keys(c.Tree.Altered))
	if len(broken) == 0 || w.line != w.whole.Line || !w.head.passed() || slices.ContainsFunc(w.head.Report.Runners, func(r string) bool { return slices.Contains(halting, r) }) {
		return false
	}
	listing, _ := l.repo.Listing(l.ctx, l.Head) // with none, the whole command is run
	files := list.Where(slices.Sorted(maps.Keys(listing)), func(file string) bool { return source.RoleOf(file) == source.Test })
	line, apart := "", false
	for _, file := range nearest(files, broken, stemOf) {
		if line, apart = testoutput.OnlyFiles(w.line, []string{file}); apart {
			break
		}
	}
	tests := list.Where(w.head.Report.Tests, func(t testoutput.Test) bool { return t.Status == testoutput.Pass })
	if !apart && len(tests) > 1 {
		tests = slices.CompactFunc(tests, func(a, b testoutput.Test) bool { return a.File == b.File })
		line = w.narrowed([]testoutput.ID{nearest(tests, broken, func(t testoutput.Test) string { return stemOf(t.File) })[0].ID})
	}
	if c.Line = line; line == "" || line == w.line {
		return false
	}
	o := l.observed(l.observe(l.ctx, c, once))
	l.spent += l.Runner.Took(l.ctx, c)
	// A test that is taken from among the others may fail for that, so it must name what is broken.
	return o.failed() && (apart && !o.byExitCode() || strings.Contains(o.Output, source.BrokenMark) ||
		slices.ContainsFunc(broken, func(file string) bool { return strings.Contains(o.Output, path.Base(file)+":") }))
}

// stemOf returns the name of a file, less its ending and what marks it as a test.
func stemOf(file string) string {
	stem, _, _ := strings.Cut(strings.ToLower(path.Base(file)), ".")
	return strings.Trim(strings.NewReplacer("tests", "", "test", "", "spec", "").Replace(stem), "_-")
}

// nearest sorts items by how much of the path of one of files they are named after.
func nearest[T any](items []T, files []string, stem func(T) string) []T {
	paths := strings.ToLower(strings.Join(files, "\n"))
	shared := func(item T) int {
		if name := stem(item); strings.Contains(paths, name) {
			return len(name)
		}
		return 0
	}
	// With nothing to go by, one from the middle is likelier to load the product than a first one that checks the set-up.
	items = slices.Concat(items[len(items)/2:], items[:len(items)/2])
	slices.SortStableFunc(items, func(a, b T) int { return shared(b) - shared(a) })
	return items
}
