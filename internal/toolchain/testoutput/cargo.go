package testoutput

import (
	"strings"

	"okstra/internal/text"
)

var (
	cargoTarget = text.Pattern(`^ +(?:Running (?:unittests )?(?:(\S+) \()?\S*/([\w-]+)-[0-9a-f]{16}(?:\.exe)?\)?|Doc-tests (\S+))$`)
	cargoStart  = text.Pattern(`^running \d+ tests?$`)
	cargoResult = text.Pattern(`^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored|.*)(?:, .*)?$`)
	cargoLine   = text.Pattern(` ?\(line \d+\)`)

	cargoStatus = map[string]Status{"ok": Pass, "FAILED": Fail, "ignored": Skip}
)

// cargoText reads cargo test, in which each target is a session.
type cargoText struct {
	track
	suite string
	// running is a test whose own output has come between its name and its result.
	running string
	// told is set once the failures' output has begun.
	told bool
	last *session
	// stopped are the targets that failed.
	stopped []*session
}

func (c *cargoText) read(line string) {
	switch m := match(cargoTarget, line, "  "); {
	case m != nil && !c.told:
		if c.crashed(); m[3] != "" {
			c.suite = m[3] + " doc"
		} else {
			c.suite = strings.TrimSpace(m[2] + " " + m[1])
		}
	case match(cargoStart, line, "running ") != nil && !c.told:
		c.crashed()
		c.last = c.open()
	case strings.HasPrefix(line, "error: test failed") || strings.HasPrefix(line, "error: doctest failed"):
		if c.crashed(); c.last != nil {
			c.last.cut = true // unless cargo goes on to count the targets that failed
			c.stopped = append(c.stopped[:min(len(c.stopped), mostOpen)], c.last)
		}
	case strings.HasPrefix(line, "error: ") && strings.HasSuffix(line, " failed:"):
		for _, s := range c.stopped {
			s.cut = false
		}
		c.stopped = nil
	case c.now != nil:
		c.within(line)
	}
}

func (c *cargoText) within(line string) {
	if totals, ok := strings.CutPrefix(line, "test result: "); ok {
		c.now.totals = &Counts{total(totals, "passed"), total(totals, "failed"), total(totals, "ignored")}
		c.told, c.running = false, ""
		c.close()
	} else if name, ok := strings.CutSuffix(line, " stdout ----"); ok && c.told {
		c.listen(c.again(c.id(strings.TrimPrefix(name, "---- ")), Fail))
	} else if line == "failures:" {
		c.told = true
		c.hush()
	} else if c.told {
		c.say(line)
	} else if m := match(cargoResult, line, " ... "); m != nil && cargoStatus[m[2]] != "" {
		c.add(c.id(m[1]), cargoStatus[m[2]])
	} else if m != nil {
		c.running = m[1]
	} else if c.running != "" && cargoStatus[line] != "" {
		c.add(c.id(c.running), cargoStatus[line])
		c.running = ""
	} else if name, ok := strings.CutSuffix(line, " --- FAILED"); ok {
		c.add(c.id(name), Fail)
	}
}

// id leaves out the line of a doc test, which moves.
func (c *cargoText) id(name string) ID { return ID{c.suite, cargoLine().ReplaceAllString(name, "")} }

// crashed fails a target that gave no totals.
func (c *cargoText) crashed() {
	if c.now != nil {
		c.add(ID{Suite: c.suite}, Fail)
		c.leave()
	}
	c.told, c.running = false, ""
}

func (c *cargoText) end() { c.drop(c.now != nil && len(c.now.tests) == 0) }
