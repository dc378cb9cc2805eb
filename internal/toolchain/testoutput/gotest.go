package testoutput

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"okstra/internal/text"
)

var (
	goPackage = text.Pattern(`^(ok|FAIL|\?) {4,}(\S+) +(\(cached\).*|[\d.]+s.*|\[.*\])$`)
	goResult  = text.Pattern(`--- (PASS|FAIL|SKIP): (\S+) \(-?[\d.]+s\)$`)
	goFrame   = text.Pattern(`=== (RUN|PAUSE|CONT|NAME) +(\S*)$`)

	goStatus = map[string]Status{"PASS": Pass, "FAIL": Fail, "SKIP": Skip, "pass": Pass, "fail": Fail, "skip": Skip}
)

// mostOpen bounds the tests that have begun and not ended, each of which has a note.
const mostOpen = 5000

// A goBegun is a test that has begun.
type goBegun struct {
	at     int
	paused bool
	log    note
}

// goText reads go test, with -v or without. Each package is a session, and is named only by its last line.
type goText struct {
	track
	begun   map[string]*goBegun
	current *goBegun
	verbose bool
	// began holds the line at which each test of the session began.
	began map[*entry]int
	// broken is the last package that ended while a test of it had not. That test may only have printed another run.
	broken *goText
	// compiled is what the compiler has said of each package.
	compiled  map[string]*note
	compiling *note
}

func (g *goText) read(line string) {
	if m := match(goFrame, line, "=== "); m != nil {
		g.frame(m[1], m[2])
		g.hideWhole(line, m[0])
	} else if m := match(goResult, line, "--- "); m != nil && (g.verbose || strings.TrimSpace(line) == m[0]) {
		g.result(m[2], goStatus[m[1]], line, m[0])
	} else if m := match(goPackage, line, "    "); m != nil {
		g.endPackage(m[1], m[2], m[3])
	} else {
		g.other(line)
	}
}

// hideWhole hides go's own words, unless a test has left some of its own before them.
func (g *goText) hideWhole(line, own string) {
	if strings.TrimSpace(line) == own {
		g.hide()
	}
}

func (g *goText) frame(action, name string) {
	if action == "RUN" {
		g.hush()
		if g.open(); g.begun == nil {
			g.begun, g.began = map[string]*goBegun{}, map[*entry]int{}
		}
		if g.verbose = true; len(g.begun) < mostOpen {
			g.begun[name] = &goBegun{at: g.at}
		}
	}
	if g.current = g.begun[name]; g.current != nil && action != "NAME" {
		g.current.paused = action == "PAUSE"
	}
}

func (g *goText) result(name string, status Status, line, own string) {
	if g.begun[name] == nil && g.broken != nil && g.broken.begun[name] != nil {
		g.goOn(name)
	}
	test, begun := g.add(ID{Name: name}, status), g.begun[name]
	delete(g.begun, name)
	g.hush()
	if g.current = nil; status != Fail {
		g.hideWhole(line, own)
	}
	if begun == nil {
		if g.now.unnamed = g.now.unnamed || !g.verbose; status == Fail {
			g.listen(test)
		}
		return
	}
	if g.held < mostTests {
		g.began[test] = begun.at
	}
	if status == Fail {
		g.listen(test)
		g.words = begun.log
		g.showLog(begun)
	}
}

// showLog shows a test's log under its failure, as go does without -v.
func (g *goText) showLog(b *goBegun) {
	for line := range strings.SplitSeq(b.log.String(), "\n") {
		if g.quiet && isGoLog(line) {
			g.shown = append(g.shown, line)
		}
	}
}

func isGoLog(line string) bool { return strings.HasPrefix(line, "    ") }

// goOn takes up the broken package again, now that its test has ended, less all that began within that test.
func (g *goText) goOn(name string) {
	g.drop(true)
	was, since := g.broken, g.broken.begun[name].at
	g.now, g.begun, g.began, g.verbose, g.broken = was.now, was.begun, was.began, true, nil
	s, own := g.now, map[string]bool{}
	for other, begun := range g.begun {
		own[other] = begun.at <= since
	}
	s.tests = slices.DeleteFunc(s.tests, func(t *entry) bool {
		top, _, _ := strings.Cut(t.Name, "/")
		at, ended := g.began[t]
		return !ended || at > since && !own[top]
	})
	s.ended, s.cut, s.seen, s.byID = false, false, Counts{}, map[ID]*entry{}
	for _, t := range s.tests {
		t.Suite = ""
		s.byID[t.ID] = t
		s.seen.count(t.Status)
	}
}

func (g *goText) other(line string) {
	switch {
	case strings.HasPrefix(line, "# "):
		if name, _, _ := strings.Cut(line[2:], " "); len(g.compiled) < mostOpen && len(name) < longestName {
			if g.compiling = (&note{}); g.compiled == nil {
				g.compiled = map[string]*note{}
			}
			g.compiled[strings.TrimSuffix(name, "_test")] = g.compiling
		}
	case g.compiling != nil && (strings.Contains(line, ".go:") || isGoLog(line)):
		g.compiling.add(line)
	case line == "testing: warning: no tests to run":
		g.open().totals = &Counts{}
	default:
		g.compiling = nil
	}
	if g.now == nil {
		return
	}
	if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
		g.now.cut = true
	}
	switch {
	case g.current != nil:
		if g.current.log.add(line); isGoLog(line) && !g.now.cut {
			g.hide()
		}
	case line == "PASS" || line == "FAIL":
		if g.hush(); line == "PASS" {
			g.hide()
		}
	default:
		g.say(line)
	}
}

func (g *goText) endPackage(verdict, name, detail string) {
	s, whole := g.open(), ID{Suite: name}
	g.hush()
	switch {
	case verdict == "?" || strings.Contains(detail, "[no test"):
	case strings.HasSuffix(detail, " failed]"):
		test := g.add(whole, Unbuilt)
		if said := g.compiled[name]; said != nil {
			g.explain(test, said.String())
		}
	case verdict == "ok":
		s.tests, s.seen.Failed, s.cut = slices.DeleteFunc(s.tests, func(t *entry) bool { return t.Status.Failed() }), 0, false
		if !g.verbose && s.totals == nil {
			g.add(whole, Pass)
			s.unnamed = true
		}
	default:
		g.crashed(g.begun, "")
		if s.unnamed = s.unnamed || !g.verbose; s.seen.Failed == 0 {
			g.add(whole, Fail)
			s.cut = true
		}
	}
	for _, t := range s.tests {
		t.Suite = name
	}
	if len(g.begun) > 0 {
		g.broken = &goText{track: track{now: s}, begun: g.begun, began: g.began}
	}
	g.close()
	g.begun, g.began, g.current, g.verbose = nil, nil, nil, false
}

// crashed fails the tests that were running when their package ended.
func (g *goText) crashed(begun map[string]*goBegun, suite string) {
	for _, name := range slices.Sorted(maps.Keys(begun)) {
		if g.open().cut = true; !begun[name].paused {
			g.explain(g.add(ID{suite, name}, Fail), begun[name].log.String())
		}
	}
}

func (g *goText) end() { g.drop(!g.verbose) }

// goJSON reads go test -json, whose packages may take turns.
type goJSON struct {
	*lane
	packages map[string]*goText
	compiled map[string]*note
}

func (j *goJSON) read(line string) {
	var e struct{ Action, Package, ImportPath, Test, Output, FailedBuild string }
	if !strings.HasPrefix(line, `{"`) || !strings.Contains(line, `"Action":"`) || json.Unmarshal([]byte(line), &e) != nil || e.Package+e.ImportPath == "" {
		return
	}
	if j.packages == nil {
		j.packages, j.compiled = map[string]*goText{}, map[string]*note{}
	}
	output := strings.TrimSuffix(text.Clean(e.Output), "\n")
	if e.Package == "" {
		if j.compiled[e.ImportPath] == nil && len(j.compiled) < mostOpen {
			j.compiled[e.ImportPath] = &note{}
		}
		if said := j.compiled[e.ImportPath]; said != nil {
			said.add(output)
		}
		return
	}
	g := j.packages[e.Package]
	if g == nil {
		if g = (&goText{track: track{lane: j.lane, runner: goTest}, begun: map[string]*goBegun{}}); len(j.packages) < mostOpen {
			j.packages[e.Package] = g
		}
	}
	s, begun, status := g.open(), g.begun[e.Test], goStatus[e.Action]
	s.sideBySide = true
	switch {
	case e.Action == "run" && len(g.begun) < mostOpen:
		g.begun[e.Test] = &goBegun{}
	case e.Action == "output":
		s.cut = s.cut || strings.HasPrefix(output, "panic: ")
		if e.Test == "" {
			g.words.add(output)
		} else if begun != nil && !strings.HasPrefix(output, "=== ") && !strings.HasPrefix(strings.TrimSpace(output), "--- ") {
			begun.log.add(output)
		}
	case begun != nil && status == "":
		begun.paused = e.Action == "pause"
	case begun != nil:
		g.explain(g.add(ID{e.Package, e.Test}, status), begun.log.String())
		delete(g.begun, e.Test)
	case status != "" && e.Test == "":
		j.endPackage(g, e.Package, status, e.FailedBuild)
	}
}

func (j *goJSON) endPackage(g *goText, name string, status Status, failedBuild string) {
	said := g.words.String()
	switch {
	case status != Fail:
		g.now.cut = false
	case failedBuild != "" || strings.Contains(said, " failed]"):
		if compiled := j.compiled[failedBuild]; compiled != nil {
			said = compiled.String()
		}
		g.explain(g.add(ID{Suite: name}, Unbuilt), said)
	default:
		if g.crashed(g.begun, name); g.now.seen.Failed == 0 {
			g.explain(g.add(ID{Suite: name}, Fail), said)
			g.now.cut = true
		}
	}
	g.close()
	delete(j.packages, name)
}

func (j *goJSON) end() {}
