package testoutput

import (
	"strings"

	"okstra/internal/text"
)

var (
	phpunitStart   = text.Pattern(`^PHPUnit \d\S* `)
	phpunitList    = text.Pattern(`^There (?:was|were) \d+ (.+):$`)
	phpunitFailure = text.Pattern(`^\d+\) ([\w\\]+)::(\w+(?: with data set (?:#\d+|".*?"))?)`)
	phpunitTotals  = text.Pattern(`^OK \(\d+ tests?, |^Tests: \d+, Assertions: |^No tests executed!`)
)

// phpunitText reads PHPUnit's failures and totals. Only its JUnit report names the rest.
type phpunitText struct {
	track
	failures bool
}

func (p *phpunitText) read(line string) {
	if match(phpunitStart, line, "PHPUnit ") != nil {
		p.open()
	}
	if p.now == nil {
		return
	}
	if m := match(phpunitList, line, "There "); m != nil {
		p.hush()
		p.failures = strings.HasPrefix(m[1], "error") || strings.HasPrefix(m[1], "failure")
	} else if m := match(phpunitFailure, line, "::"); m != nil && p.failures {
		p.listen(p.add(ID{m[1], m[2]}, Fail))
	} else if match(phpunitTotals, line, "est") != nil {
		totals := Counts{Failed: total(line, "Errors", "Failures"), Skipped: total(line, "Skipped", "Incomplete")}
		totals.Passed = max(0, total(line, "Tests", "tests", "test")-totals.Failed-totals.Skipped)
		p.now.totals = &totals
		p.close()
	} else {
		p.say(line)
	}
}

func (p *phpunitText) end() { p.drop(p.now != nil && len(p.now.tests) == 0) }
