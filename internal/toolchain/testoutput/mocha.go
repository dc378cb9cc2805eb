package testoutput

import (
	"strings"

	"okstra/internal/text"
)

var (
	mochaPassed   = text.Pattern(`^ {2,}[✔✓] (.*?)(?: \(\d+ms\))?$`)
	mochaNumbered = text.Pattern(`^ {2,}\d+\) (.*)$`)
	mochaTotal    = text.Pattern(`^ {2}(\d+) (?:(passing) \(\d+\w+\)|(pending)|(failing))$`)
)

// mochaText reads mocha's spec reporter, and the summary that its others share.
type mochaText struct {
	track
	titles outline
	// heading holds the lines so far of a failure's title, and listed counts the failures.
	heading []string
	listed  int
}

func (m *mochaText) read(line string) {
	if s := m.now; s != nil && s.totals == nil && s.from < m.lastEnd {
		m.end() // those ticks were another runner's
	}
	if !strings.HasPrefix(line, "  ") {
		switch {
		case strings.HasPrefix(line, "Error: No test files found"):
			m.close()
		case m.now != nil && m.now.totals != nil && line != "" && m.listed >= m.now.totals.Failed:
			m.end()
		default:
			m.say(line)
		}
		return
	}
	if found := match(mochaTotal, line, "ing"); found != nil {
		m.total(number(found[1]), found[2]+found[3]+found[4])
	} else if m.now == nil || m.now.totals == nil || !m.failure(line) {
		m.listing(line)
	}
}

func (m *mochaText) total(n int, of string) {
	switch counted := m.now != nil && m.now.totals != nil; {
	case of == "passing":
		if counted {
			m.end()
		}
		m.open().totals, m.now.ended = &Counts{Passed: n}, true
	case counted && of == "pending":
		m.open().totals.Skipped = n
	case counted:
		m.open().totals.Failed = n
	}
}

func (m *mochaText) listing(line string) {
	defer func(before Counts) { m.soFar = before }(m.soFar) // until its totals come, it may not be mocha
	depth, title := indentOf(line)/2-1, strings.TrimSpace(line)
	if strings.HasPrefix(title, "✔") || strings.HasPrefix(title, "✓") {
		if found := mochaPassed().FindStringSubmatch(line); found != nil {
			m.add(ID{Name: m.titles.name(depth, found[1])}, Pass)
		}
	} else if name, pending := strings.CutPrefix(title, "- "); pending {
		m.add(ID{Name: m.titles.name(depth, name)}, Skip)
	} else if match(mochaNumbered, line, ") ") == nil {
		m.titles.enter(depth, title)
	}
}

// failure reads a line below the totals, and reports false if it is the next run's.
func (m *mochaText) failure(line string) bool {
	title := strings.TrimSpace(line)
	switch found := match(mochaNumbered, line, ") "); {
	case found != nil && indentOf(line) == 2 && m.listed < m.now.totals.Failed:
		m.listed++
		title, m.heading = found[1], []string{}
	case m.heading != nil:
	case m.listed >= m.now.totals.Failed && (indentOf(line) == 2 && title != "" || m.saying == nil):
		m.end()
		return false
	default:
		m.say(title)
		return true
	}
	title, last := strings.CutSuffix(title, ":")
	if m.heading = append(m.heading, title); last || len(m.heading) > deepestOutline {
		m.listen(m.add(ID{Name: strings.Join(m.heading, " > ")}, Fail))
		m.heading = nil
	}
	return true
}

func (m *mochaText) end() {
	m.drop(m.now != nil && m.now.totals == nil)
	m.heading, m.listed = nil, 0
}
