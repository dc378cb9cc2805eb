package testoutput

import (
	"strings"

	"okstra/internal/text"
)

var (
	rspecFailure = text.Pattern(`^  \d+\) (.+)$`)
	rspecTotals  = text.Pattern(`^\d+ examples?, \d+ failures?(?:, \d+ .*)?$`)

	minitestResult  = text.Pattern(`^([A-Z].*?)#(test_.*?) = [\d.]+ s = ([.FES])$`)
	minitestFailure = text.Pattern(`^([A-Z].*?)#(.+?)(?: \[\S+:\d+\])?:$`)
	minitestTotals  = text.Pattern(`^\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips$`)

	dotStatus = map[rune]Status{'.': Pass, 'X': Pass, 'F': Fail, 'E': Fail, 'S': Skip, 's': Skip, 'x': Skip}
)

// rspecText reads the failures and totals that RSpec's formats share.
type rspecText struct {
	track
	failures, finished bool
}

func (r *rspecText) read(line string) {
	if file, ok := strings.CutPrefix(line, "An error occurred while loading "); ok {
		r.listen(r.add(ID{Suite: strings.TrimSuffix(file, ".")}, Unbuilt))
		r.now.cut = true
	} else if r.finished && match(rspecTotals, line, " example") != nil {
		totals := Counts{Failed: total(line, "failure", "failures"), Skipped: total(line, "pending")}
		totals.Passed = max(0, total(line, "example", "examples")-totals.Failed-totals.Skipped)
		r.open().totals = &totals
		r.close()
	} else if m := match(rspecFailure, line, ") "); m != nil && r.failures {
		r.listen(r.add(ID{Name: m[1]}, Fail))
	} else if r.finished = strings.HasPrefix(line, "Finished in "); r.finished {
		r.failures = false
		r.hush()
	} else {
		r.failures = r.failures || line == "Failures:"
		r.say(strings.TrimSpace(line))
	}
}

func (r *rspecText) end() { r.drop(true) }

// minitestText reads minitest, which names the tests that pass with -v.
type minitestText struct {
	track
	last string
}

func (t *minitestText) read(line string) {
	last := t.last
	t.last = line
	if line == "# Running:" {
		t.open()
	} else if match(minitestTotals, line, " assertions, ") != nil {
		totals := Counts{Failed: total(line, "failures", "errors"), Skipped: total(line, "skips")}
		totals.Passed = max(0, total(line, "runs", "tests")-totals.Failed-totals.Skipped)
		t.open().totals = &totals
		t.close()
	} else if t.now == nil {
		return
	} else if m := match(minitestResult, line, " s = "); m != nil {
		t.add(ID{m[1], m[2]}, dotStatus[rune(m[3][0])])
	} else if m := match(minitestFailure, line, "#"); m != nil && (strings.HasSuffix(last, "Failure:") || strings.HasSuffix(last, "Error:")) {
		t.listen(t.again(ID{m[1], m[2]}, Fail))
	} else {
		t.say(line)
	}
}
