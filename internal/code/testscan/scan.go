// Package testscan searches the tests of a change for those that are skipped or removed.
package testscan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"okstra/internal/code/source"
	"okstra/internal/lang/say"
)

// A Signal is a kind of hit.
type Signal string

// The signals.
const (
	SkippedNewTest Signal = "skipped-new-test"
	FocusedTest    Signal = "focused-test" // .only, which skips the others
	SkippedOldTest Signal = "skipped-existing-test"
	RemovedTest    Signal = "removed-test"
)

// Retires reports whether s is about a test that was there before, which a plan may mean to retire.
func (s Signal) Retires() bool { return s == SkippedOldTest || s == RemovedTest }

// A Hit is a signal at a place. The place of a removed test is in the base.
type Hit struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Signal Signal `json:"signal"`
	Test   string `json:"test,omitempty"`
	Detail string `json:"detail"` // a sentence for the operator
}

// ID names the hit, for a waiver.
func (h Hit) ID() string { return fmt.Sprintf("%s:%d %s", h.File, h.Line, h.Signal) }

// A Skip is a changed test file that was not scanned.
type Skip struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// A Record has every changed test file under Scanned or Skipped.
type Record struct {
	Scanned []string `json:"scanned,omitempty"`
	Skipped []Skip   `json:"skipped,omitempty"`
	Hits    []Hit    `json:"hits,omitempty"`
	// NewTests are the names of the tests that the change adds. Only a run shows whether one's condition skips it.
	NewTests []string `json:"newTests,omitempty"`
}

// Scan takes all the files of a change, since a test may move between them.
func Scan(changes []source.Change) Record {
	var record Record
	var pairs []pair
	for _, c := range slices.SortedFunc(slices.Values(changes), func(a, b source.Change) int { return cmp.Compare(a.Path, b.Path) }) {
		p := pair{read(cmp.Or(c.OldPath, c.Path), c.Old), read(c.Path, c.New)}
		switch {
		case p.old.holdsTests || p.new.holdsTests:
			record.Scanned = append(record.Scanned, c.Path)
			pairs = append(pairs, p)
		case c.Role() == source.Test:
			record.Skipped = append(record.Skipped, Skip{c.Path, "not checked: okstra reads only Go, Python, JavaScript, TypeScript and Rust"})
		}
	}
	hits, added := compare(pairs)
	record.Hits, record.NewTests = append(record.Hits, hits...), added
	slices.SortStableFunc(record.Hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Signal, b.Signal))
	})
	record.Hits = slices.CompactFunc(record.Hits, func(a, b Hit) bool { return a.ID() == b.ID() })
	return record
}

type pattern = func() *regexp.Regexp

// A file is one version of a file that may hold tests.
type file struct {
	path       string
	language   source.Language
	text, code string // as written, and blanked. Of a Rust source file, the code has only the tests.
	holdsTests bool
	tests      []test
}

type pair struct{ old, new file }

func read(path, content string) file {
	f := file{path: path, language: source.LanguageOf(path), text: content}
	role := source.RoleOf(path)
	switch {
	case f.language == source.Unsupported:
		return f
	case role == source.Test:
		f.code, f.holdsTests = source.Blank(path, content), true
	case role == source.Production && f.language == source.Rust:
		code := source.Blank(path, content)
		only := []byte(source.Wipe(code, source.Span{End: len(code)}))
		for _, span := range source.InlineTests(code) {
			copy(only[span.Start:], span.Of(code))
			f.holdsTests = true
		}
		f.code = string(only)
	}
	if f.holdsTests {
		f.tests = f.findTests()
	}
	return f
}

func (f file) hit(offset int, signal Signal, name, format string, args ...any) Hit {
	return Hit{File: f.path, Line: source.LineAt(f.text, offset), Signal: signal, Test: name, Detail: say.F(format, args...)}
}

// A match is one match of a pattern with named groups.
type match struct {
	source.Span
	groups map[string]string
}

// find matches p against blanked code, and reads the groups from the text, so that a group can be a string's content.
func (f file) find(p pattern) []match {
	var found []match
	for _, at := range p().FindAllStringSubmatchIndex(f.code, -1) {
		m := match{source.Span{Start: at[0], End: at[1]}, map[string]string{}}
		for i, name := range p().SubexpNames() {
			if name != "" && at[2*i] >= 0 {
				m.groups[name] = f.text[at[2*i]:at[2*i+1]]
			}
		}
		found = append(found, m)
	}
	return found
}
