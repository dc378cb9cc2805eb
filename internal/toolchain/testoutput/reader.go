// Package testoutput tells what a command's tests did, one by one, from its output and from the reports that it wrote.
// It has a file for each runner or format.
package testoutput

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/text"
)

// These bound what a Reader holds, however much is printed.
const (
	// Past mostTests, passing tests are only counted. As many again may fail.
	mostTests = 250_000
	mostLanes = 200
	// Only the first mostSaid failures keep their words.
	mostSaid    = 500
	longestSaid = 2000
	longestName = 500
	// A longer line is read only by a format that is JSON.
	longestLine = 4000
)

// A Reader makes a Report of a command's output, line by line.
//
//	line ──▶ lane, by its prefix ──▶ every format ──▶ sessions ──▶ Report
//
// Each format sees every line, and notes the sessions of its own runner. One that lies within another
// was printed by a test, and is left out.
type Reader struct {
	// root is where the tree lies, which no ID may hold.
	root   string
	redact func(string) string
	// quiet says that runners were made to name their tests, and that the lines which this adds are not to be shown.
	quiet bool
	// filtered says that the command picks tests by name, so that a file which node reports alone has run none.
	filtered bool

	lanes     map[string]*lane
	sessions  []*session
	held      int
	saidSoFar int
	soFar     Counts
	signs     signs
	trail     trail

	// at is the number of the line that is being read, and shown what is to be shown for it.
	at     int
	shown  []string
	unsent string
}

// A format reads the lines of one runner.
type format interface {
	read(line string)
	// end is called when the output has ended.
	end()
}

// NewReader returns a reader for a command that runs in the tree at root. All that it keeps passes through redact, unless that is nil.
func NewReader(root string, redact func(string) string) *Reader {
	if redact == nil {
		redact = func(s string) string { return s }
	}
	r := &Reader{root: root, redact: redact, lanes: map[string]*lane{}}
	r.addLane("", "")
	return r
}

// Parse reads output that is already whole.
func Parse(output string) Report {
	r := NewReader("", nil)
	for line := range strings.Lines(output) {
		r.Line(strings.TrimRight(line, "\r\n"))
	}
	return r.Report()
}

// Line reads one line of stdout or stderr, and returns the lines to show for it. They are good until the next call.
func (r *Reader) Line(raw string) []string {
	r.at++
	r.shown = append(r.shown[:0], raw)
	for line := range strings.SplitSeq(text.Clean(raw), "\n") {
		l, rest := r.laneOf(line)
		if l.readHook(rest) {
			return r.shown
		}
		l.read(rest)
	}
	if r.unsent != "" && len(r.shown) > 0 {
		r.shown[0], r.unsent = r.unsent+r.shown[0], ""
	}
	return r.shown
}

// hide keeps the line from being shown, if it is there only because the runner was made to name its tests.
func (r *Reader) hide() {
	if r.quiet {
		r.shown = r.shown[:0]
	}
}

// SoFar counts the tests that have been seen to end. It is for the screen: the Report may differ.
func (r *Reader) SoFar() Counts { return r.soFar }

// Report ends the reading.
func (r *Reader) Report() Report { return r.reportOf(r.finish()) }

// finish returns the sessions that count.
func (r *Reader) finish() []*session {
	for _, l := range r.lanes {
		for _, f := range l.formats {
			f.end()
		}
	}
	sessions := slices.DeleteFunc(r.sessions, func(s *session) bool { return s.void })
	slices.SortStableFunc(sessions, func(a, b *session) int { return cmp.Or(a.from-b.from, b.to-a.to) })
	type place struct {
		lane   *lane
		runner string
	}
	covered, told := map[*lane]*session{}, map[place]*session{}
	return slices.DeleteFunc(sessions, func(s *session) bool {
		outer := covered[s.lane]
		if outer != nil && s.from < outer.to && (!s.sideBySide || !outer.sideBySide) && (s.to <= outer.to || !s.ended) {
			return true
		}
		if s.ended && (outer == nil || s.to > outer.to) {
			covered[s.lane] = s
		}
		// A runner's own summary may come after what its hook has told of the same run.
		at, counts := place{s.lane, s.runner}, s.totals
		hooked := told[at]
		if delete(told, at); s.sideBySide {
			told[at] = s
		}
		return !s.sideBySide && hooked != nil && counts != nil && counts.Failed == hooked.seen.Failed
	})
}

func (r *Reader) reportOf(sessions []*session) Report {
	report := Report{Named: len(sessions) > 0, Tool: r.redact(r.signs.tool), Module: r.redact(r.signs.module), Unloaded: r.signs.unloaded && !r.signs.asserted}
	index := map[ID]int{}
	var results [][]byte
	for _, s := range sessions {
		if !slices.Contains(report.Runners, s.runner) {
			report.Runners = append(report.Runners, s.runner)
		}
		counts, named := s.counts()
		report.Counts.add(counts)
		report.Named, report.Cut = report.Named && named, report.Cut || s.cut || !s.ended
		for _, t := range s.tests {
			test := r.settled(t.Test, s)
			i, twice := index[test.ID]
			if !twice {
				index[test.ID], report.Tests, results = len(report.Tests), append(report.Tests, test), append(results, t.results)
				continue
			}
			results[i] = append(results[i], t.results...)
			if was := report.Tests[i].Status; test.Status.worse(was) || test.Status == Fail && was == Unbuilt {
				report.Tests[i] = test
			}
		}
	}
	for i, all := range results {
		if len(all) > 1 && report.Tests[i].Status.Failed() {
			report.Tests[i].Namesakes = string(all)
		}
	}
	return report
}

// address is where an object lay in memory, as Python, Ruby and Go print it in a name.
var address = text.Pattern(`( at |_at_|\w:|\)\()0x[0-9a-f]{8,}`)

// settled returns a test as it is the same in every checkout.
func (r *Reader) settled(t Test, s *session) Test {
	t.Runner, t.File = s.runner, r.local(t.File)
	if strings.Contains(t.Name, "0x") {
		t.Name = address().ReplaceAllString(t.Name, "${1}0x")
	}
	t.Suite, t.Name = text.Head(r.local(t.Suite), longestName), text.Head(r.local(t.Name), longestName)
	if s.lane != nil && s.lane.name != "" {
		t.Suite = strings.TrimSpace(r.local(s.lane.name) + ": " + t.Suite)
		if t.File != "" {
			t.File = strings.TrimPrefix(s.lane.folder+"/"+t.File, "/")
		}
	}
	if !filepath.IsLocal(t.File) {
		t.File = ""
	}
	return t
}

func (r *Reader) local(name string) string {
	if name == "" {
		return ""
	}
	if r.root != "" {
		name = strings.ReplaceAll(strings.ReplaceAll(name, "file://"+r.root, r.root), r.root+"/", "")
		name = strings.ReplaceAll(name, r.root, ".")
	}
	return r.redact(strings.TrimPrefix(name, "./"))
}
