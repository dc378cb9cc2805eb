package testoutput

import (
	"strings"

	"okstra/internal/text"
)

const vitestFile = `((?:\S+ +)?(\S+\.\w+))(?::\d+:\d+)?`

var (
	vitestStart   = text.Pattern(`^ RUN +v\d`)
	vitestResult  = text.Pattern(`^ ([✓×↓□]) +` + vitestFile + ` > (.*?)(?: \d+ms)?(?: \(re(?:try|peat) x\d+\))*(?: \d+ MB heap used)?$`)
	vitestFailure = text.Pattern(`^ FAIL +` + vitestFile + `(?: > (.*)| \[ .* \])$`)
	vitestTotals  = text.Pattern(`^ +Tests {2}(no tests|\d+ .*\((\d+)\))`)

	vitestStatus = map[string]Status{"✓": Pass, "×": Fail, "↓": Skip, "□": Skip}
)

// vitestText reads vitest, which names the tests that pass with its verbose reporter.
type vitestText struct {
	track
	// failing are the tests whose headings stand above the error that comes next.
	failing [][]string
	sharing []*entry
}

func (v *vitestText) read(line string) {
	if m := match(vitestTotals, line, " Tests  "); m != nil {
		totals := Counts{total(m[1], "passed", "expected"), total(m[1], "failed"), total(m[1], "skipped", "todo")}
		v.share()
		s := v.open()
		s.totals, s.cut = &totals, totals.Passed+totals.Failed+totals.Skipped < number(m[2])
		v.close()
	} else if match(vitestStart, line, " RUN ") != nil {
		v.open()
	} else if strings.HasPrefix(line, "No test files found, exiting") {
		v.close()
	} else if m := match(vitestFailure, line, " FAIL "); m != nil && len(v.failing) < mostOpen {
		v.share()
		v.failing = append(v.failing, m)
	} else if v.now != nil || v.failing != nil {
		v.within(line)
	}
}

func (v *vitestText) within(line string) {
	for _, m := range v.failing {
		if m[3] != "" {
			v.sharing = append(v.sharing, v.result(v.again, m[1:], Fail))
		} else if !strings.Contains(line, "No test suite found") {
			v.sharing = append(v.sharing, v.result(v.again, m[1:], Unbuilt))
		}
	}
	v.failing = nil
	switch m := match(vitestResult, line, " > "); {
	case strings.HasPrefix(line, "⎯"):
		if v.share(); strings.Contains(line, " Unhandled Errors ") {
			v.again(ID{Name: "unhandled errors"}, Fail)
		}
	case v.sharing != nil:
		v.words.add(line)
	case m != nil:
		if v.result(v.add, m[2:], vitestStatus[m[1]]); m[1] != "×" {
			v.hide()
		}
	}
}

func (v *vitestText) share() {
	for _, test := range v.sharing {
		v.explain(test, v.words.String())
	}
	v.sharing, v.words = nil, note{}
}

// result takes a project with its file, the file alone, and a name. A project stands between bars only without colours.
func (v *vitestText) result(add func(ID, Status) *entry, m []string, status Status) *entry {
	test := add(ID{strings.Join(strings.Fields(strings.ReplaceAll(m[0], "|", "")), " "), m[2]}, status)
	test.File = m[1]
	return test
}

func (v *vitestText) end() {
	v.share()
	v.leave()
}
