package testoutput

import (
	"cmp"
	"slices"
	"strings"

	"okstra/internal/text"
)

var (
	tapPoint     = text.Pattern(`^( *)(not )?ok(?: (\d+)\b ?(?:- ?)?| - )(.*)$`)
	tapPlan      = text.Pattern(`^1\.\.(\d+)(?: *#.*)?$`)
	tapDirective = text.Pattern(`(?i)(?:^|\s)# *(skip|todo|time=|in \d+ ?m?s)`)
	tapTime      = text.Pattern(` in \d+(?:ms|sec)$`)
	tapLocation  = text.Pattern(`^location: '(.+):\d+:\d+'$`)
	proveFile    = text.Pattern(`^(?:\[[\d:]+\] )?(\S+\.t) \.{2,} ?(ok.*|skipped: .*)?$`)
	proveVerdict = text.Pattern(`^(?:ok(?: +\d+ ms.*)?$|Dubious, |No subtests run|Failed \d+/\d+ subtests|All \d+ subtests passed|skipped: )`)
	tapUnescaper = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

// A tapTest waits for its place: a subtest comes before the line that names its parent.
type tapTest struct {
	name, file string
	indent     int
	status     Status
	said       note
	// group is set for a suite, and whole for a file that node ran as one test.
	group, whole bool
}

// tapText reads the Test Anything Protocol, as node --test, bats, tape and Perl's tests print it. Without a plan or a version, lines are not taken for it.
type tapText struct {
	track
	waiting []*tapTest
	// last is the test that diagnostics belong to, and yaml says that they are a block.
	last *tapTest
	yaml bool
	// comments are those since the last test, where node puts what a file printed.
	comments, before note
	plan, points     int
	// trailing says that the plan came after the tests, and marked that a version did before them.
	planned, trailing, marked bool
	// empty says that the next test is a file that has none.
	empty bool
	// suite is the file that prove has named.
	suite string
	// heading is the comment that tape puts before the assertions of a test. Where subtests are announced, comments are only output.
	heading   string
	announces bool
}

func (t *tapText) read(line string) {
	trimmed := strings.TrimSpace(line)
	if t.last != nil && t.diagnostic(line, trimmed) {
		return
	}
	if strings.HasPrefix(line, "TAP version ") {
		t.end()
		t.open()
		t.marked = true
	} else if m := match(tapPlan, line, "1.."); m != nil {
		t.planFor(number(m[1]))
	} else if m := match(proveFile, line, ".t ."); m != nil {
		t.file(m[1], m[2])
	} else if t.suite != "" && proveVerdict().MatchString(line) {
		t.verdict(line)
	} else if m := match(tapPoint, line, "ok"); m != nil {
		t.point(len(m[1]), m[2] == "", m[3], m[4])
	} else if t.now != nil {
		t.other(trimmed)
		if title, ok := strings.CutPrefix(line, "# "); ok && t.marked && t.suite == "" {
			t.heading = text.Head(title, longestName)
		}
	}
}

func (t *tapText) planFor(tests int) {
	if t.marked && tests == 0 && !t.planned { // node has found no test in a file, and will report the file in its place
		t.empty = true
		return
	}
	if t.planned || !t.marked && t.points != tests && t.suite == "" {
		t.end()
	}
	t.open()
	t.plan, t.planned, t.trailing = tests, true, t.points > 0
}

// file begins one of prove's files. Without -v, its result is all that there is of it.
func (t *tapText) file(name, result string) {
	t.end()
	if t.suite = name; result != "" {
		t.verdict(result)
	}
}

func (t *tapText) verdict(line string) {
	t.flush()
	s, whole := t.open(), ID{Suite: t.suite}
	switch {
	case strings.HasPrefix(line, "Dubious"): // the next line says more
		return
	case strings.HasPrefix(line, "skipped"):
		t.add(whole, Skip)
	case strings.HasPrefix(line, "No subtests run"):
		t.add(whole, Unbuilt)
	case !strings.HasPrefix(line, "ok") && s.seen.Failed == 0:
		t.add(whole, Fail)
		s.unnamed = s.unnamed || t.points == 0
	case t.points == 0:
		t.add(whole, Pass)
		s.unnamed = true
	}
	t.close()
	*t = tapText{track: t.track}
}

func (t *tapText) other(line string) {
	switch {
	case strings.HasPrefix(line, "Bail out!"):
		t.open().cut = true
	case strings.HasPrefix(line, "# duration_ms "):
		t.open().runner = nodeTest
		t.end()
	case strings.HasPrefix(line, "# Subtest"):
		t.last, t.announces = nil, true
	case strings.HasPrefix(line, "#"):
		if t.comments.add(strings.TrimPrefix(line[1:], " ")); t.last != nil && t.last.status == Fail {
			t.last.said.add(strings.TrimSpace(line[1:]))
		}
	}
}

// diagnostic reads a line of the YAML block under a test.
func (t *tapText) diagnostic(line, trimmed string) bool {
	own := indentOf(line) == t.last.indent+2
	switch {
	case !t.yaml:
		t.yaml = own && trimmed == "---"
		return t.yaml
	case trimmed != "" && indentOf(line) <= t.last.indent:
		t.yaml = false
		return false
	case own && trimmed == "...":
		t.yaml, t.last = false, nil
	case own && trimmed == "type: 'suite'":
		t.last.group = true
	case own && strings.HasPrefix(trimmed, "exitCode: "):
		t.last.whole, t.last.said = true, t.before
	case own && strings.HasPrefix(trimmed, "location: "):
		t.last.file = firstGroup(tapLocation, trimmed)
	case t.last.status == Fail && !t.last.whole && !strings.HasPrefix(trimmed, "duration_ms: ") && !strings.HasPrefix(trimmed, "type: "):
		t.last.said.add(trimmed)
	}
	t.open()
	return true
}

func (t *tapText) point(indent int, ok bool, place, rest string) {
	if indent == 0 && t.planned && (t.trailing || t.points >= t.plan && place == "1") {
		t.end()
	}
	t.open()
	test := &tapTest{name: rest, indent: indent, status: Fail}
	if ok {
		test.status = Pass
	}
	if at := tapDirective().FindStringSubmatchIndex(rest); at != nil {
		if test.name = rest[:at[0]]; slices.Contains([]string{"skip", "todo"}, strings.ToLower(rest[at[2]:at[3]])) {
			test.status = Skip
		}
	}
	test.name = tapUnescaper.Replace(tapTime().ReplaceAllString(strings.TrimSpace(test.name), ""))
	if test.name == "" && test.status == Fail {
		test.name = "test " + place // it has nothing else to be known by
	}
	if t.heading != "" && !t.announces && !t.planned && test.name != "" && !strings.Contains(test.name, t.heading) {
		test.name = t.heading + " > " + test.name
	}
	if test.group, t.empty = t.empty, false; t.suite != "" && ok {
		t.hide()
	}
	t.flush()
	if t.adopt(test); len(t.waiting) < mostTests {
		t.waiting = append(t.waiting, test)
	} else {
		t.now.unnamed = true
	}
	if indent == 0 {
		t.points++
	}
	if !test.group {
		t.soFar.count(test.status)
	}
	t.last, t.before, t.comments = test, t.comments, note{}
}

// adopt names the subtests after their parent, which then counts only if it failed by itself.
func (t *tapText) adopt(parent *tapTest) {
	for i := len(t.waiting) - 1; i >= 0 && t.waiting[i].indent > parent.indent; i-- {
		child := t.waiting[i]
		if len(child.name) < longestName {
			child.name = parent.name + " > " + child.name
		}
		if parent.group = true; child.status == Fail {
			parent.status = Pass
		}
		child.indent = parent.indent
	}
}

// flush adds the tests that have their whole names.
func (t *tapText) flush() {
	if len(t.waiting) == 0 || t.waiting[len(t.waiting)-1].indent > 0 {
		return
	}
	defer func(counted Counts) { t.soFar = counted }(t.soFar) // each was counted as it came
	for _, test := range t.waiting {
		id := ID{t.suite, test.name}
		if test.whole || t.marked && nodeFile().MatchString(test.name) {
			id = ID{Suite: test.name}
		}
		switch {
		case test.group && test.status != Fail:
		case test.name == "":
			t.now.seen.count(test.status)
			t.now.unnamed = t.now.unnamed || test.status == Pass
		default:
			added := t.add(id, test.status)
			added.File = cmp.Or(test.file, t.suite)
			t.explain(added, test.said.String())
		}
	}
	t.waiting = t.waiting[:0]
}

func (t *tapText) end() {
	if t.now == nil {
		t.suite = ""
		return
	}
	s, to := t.now, t.now.to
	if len(t.waiting) > 0 {
		t.waiting[len(t.waiting)-1].indent = 0
	}
	t.flush()
	s.to, s.void, s.ended = to, !t.planned && !t.marked, t.planned && t.points >= t.plan || t.empty
	t.leave()
	*t = tapText{track: t.track}
}
