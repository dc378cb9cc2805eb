package testoutput

import (
	"strings"

	"okstra/internal/text"
)

var (
	unittestName    = text.Pattern(`^\s*(\w+) \(([\w.]+)\)( [(\[].*[)\]])?( \.\.\.(?: .*)?)?$`)
	unittestResult  = text.Pattern(`(?:^|\.\.\. )(ok|FAIL|ERROR|skipped ['"].*|expected failure|unexpected success)$`)
	unittestFailure = text.Pattern(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ([\w./-]+) \(([\w./-]+)\)`)
	unittestRan     = text.Pattern(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestVerdict = text.Pattern(`^(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$`)
)

// unittestText reads Python's unittest, and Django's runner.
type unittestText struct {
	track
	// running is the test whose result is yet to come, and skipped one of which only subtests have ended, each skipped.
	running, skipped ID
	subtest          bool
	// ran is the number on the line before the verdict.
	ran  string
	last string
}

// unittestID makes one ID of what each version prints: "test_a (mod.Class)" or "test_a (mod.Class.test_a)".
func unittestID(name, where string) ID {
	switch {
	case strings.HasPrefix(where, "unittest.loader."):
		return ID{Suite: name}
	case strings.HasPrefix(name, "setUp") || strings.HasPrefix(name, "tearDown"):
		return ID{Suite: where}
	default:
		return ID{strings.TrimSuffix(where, "."+name), name}
	}
}

func (u *unittestText) read(line string) {
	last := u.last
	u.last = line
	switch m, ran := match(unittestFailure, line, ": "), match(unittestRan, line, "Ran "); {
	case m != nil && strings.HasPrefix(last, "======"):
		u.listen(u.again(unittestID(m[1], m[2]), Fail))
		if strings.HasPrefix(m[2], "unittest.loader.") {
			u.saying.Status = Unbuilt
		}
	case ran != nil:
		u.settle(ID{})
		u.open()
		u.hush()
		u.ran = ran[1]
	case u.ran != "" && line != "" || u.saying == nil && strings.HasPrefix(line, "FAILED ("): // tail may have left no more
		u.verdict(line)
	case u.saying == nil:
		u.progress(line)
	case !strings.HasPrefix(line, "======") && !strings.HasPrefix(line, "------"):
		u.say(line)
	}
}

// progress reads the lines of -v, between which a test may print.
func (u *unittestText) progress(line string) {
	if m := match(unittestName, line, " ("); m != nil && (m[4] != "" || strings.Contains(m[2], ".")) {
		u.running, u.subtest = unittestID(m[1], m[2]), m[3] != ""
		if u.settle(u.running); m[4] != "" {
			u.open()
		} else {
			u.hide() // its description follows
		}
	}
	if u.running == (ID{}) {
		return
	}
	switch m := unittestResult().FindStringSubmatch(line); {
	case m == nil, line == "FAIL", line == "ERROR": // a test may have printed that, and a failure is named again below
		return
	case m[1] == "ok":
		u.add(u.running, Pass)
	case u.subtest && strings.HasPrefix(m[1], "skipped"):
		u.skipped = u.running
		return
	case strings.HasPrefix(m[1], "skipped") || m[1] == "expected failure":
		u.add(u.running, Skip)
	default:
		u.again(u.running, Fail)
	}
	u.running, u.skipped = ID{}, ID{}
	u.hide()
}

func (u *unittestText) settle(next ID) {
	if u.skipped != next && u.skipped != (ID{}) {
		u.again(u.skipped, Skip)
		u.skipped = ID{}
	}
}

func (u *unittestText) verdict(line string) {
	m := unittestVerdict().FindStringSubmatch(line)
	if m == nil {
		return
	}
	s := u.open()
	totals := Counts{Failed: total(m[1], "failures", "errors", "unexpected successes"), Skipped: total(m[1], "skipped", "expected failures")}
	// Subtests and classes fail and are skipped beside those that ran, so the rest is only a floor.
	totals.Passed = max(number(u.ran)-totals.Failed-totals.Skipped, s.seen.Passed)
	s.totals, s.unnamed = &totals, s.unnamed || s.seen.Passed+s.seen.Failed+s.seen.Skipped < number(u.ran)
	u.ran, u.running = "", ID{}
	u.close()
}

func (u *unittestText) end() { u.drop(u.now != nil && len(u.now.tests) == 0) }
