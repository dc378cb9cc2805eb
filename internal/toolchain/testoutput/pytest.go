package testoutput

import (
	"strings"

	"okstra/internal/text"
)

const pytestWord = `(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|SUBFAIL|SUBPASS|SUBSKIP)(?:P?ED)?(?: ?\[[^\]%]*\])?(?: ?\(.*?\))?`

var (
	pytestHeading = text.Pattern(`^=+ (.+?) =+$`)
	pytestTotals  = text.Pattern(`^(?:=+ )?((?:\d+ [a-z]+(?: passed| failed)?(?:, )?)+|no tests ran) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$`)
	pytestVerbose = text.Pattern(`^(\S+::.+?)(?: <- \S+)? ` + pytestWord + ` *(?:\[[ \d/%]+\]|[\d.]+[mu]?s)?$`)
	pytestXdist   = text.Pattern(`^\[gw\d+\](?: \[[ \d/%]+\])? ` + pytestWord + ` (\S+::.+?) *$`)
	pytestDots    = text.Pattern(`^(?:\S+ )?([.FEsxX]+) +\[ *\d+%\]$`)
	pytestBegun   = text.Pattern(`^\S+\.py::\S.*`)
	pytestListed  = text.Pattern(`^` + pytestWord + ` ([^\s\[:]+(?:::[^\s\[]+(?:\[.*?\])?)?)(?: - .*| [^\]]*)?$`)
	pytestFailure = text.Pattern(`^_+ (?:ERROR (?:collecting|at \w+ of) )?(.*[^_ ]|\S+) _+$`)
	pytestPlace   = text.Pattern(`^\S+:\d+:`)

	pytestStatus = map[string]Status{"PASSED": Pass, "XPASS": Pass, "FAILED": Fail, "ERROR": Fail, "SUBFAIL": Fail, "SKIPPED": Skip, "XFAIL": Skip}
)

// pytestText reads pytest at any verbosity. With -q twice it gives no totals.
type pytestText struct {
	track
	// part is the last heading, and empty while the tests run.
	part string
	// inner counts the sessions that a test's captured output has begun.
	inner int
	// told holds the words of each failure under its heading, which names no file, until the summary does.
	told    map[string][]*note
	telling *note
	notes   int
	// dots count the results of a run that does not name them as they come.
	dots Counts
	// whole says that the progress has come to 100%.
	whole bool
}

func pytestID(node string) ID {
	file, name, _ := strings.Cut(node, "::")
	return ID{file, name}
}

func (p *pytestText) read(line string) {
	if m := match(pytestTotals, line, " in "); m != nil {
		if p.inner--; p.inner < 0 {
			p.open().totals = &Counts{total(m[1], "passed", "xpassed"), total(m[1], "failed", "error", "errors"), total(m[1], "skipped", "xfailed")}
			p.finish()
		}
		return
	}
	if m := match(pytestHeading, line, "= "); m != nil {
		p.heading(m[1])
		return
	}
	switch {
	case p.inner > 0:
	case strings.HasPrefix(line, "ImportError while loading conftest '"):
		p.add(ID{Suite: strings.Split(line, "'")[1]}, Unbuilt)
		p.now.cut = true
		p.finish()
	case p.now != nil && strings.HasPrefix(line, "!!!"):
		p.open().cut = true
	case p.part == "FAILURES" || p.part == "ERRORS":
		p.failure(line)
	case p.part == "short test summary info" && p.listed(line):
	default:
		p.progress(line)
	}
}

func (p *pytestText) heading(title string) {
	switch {
	case title == "test session starts" && p.now != nil && (p.part == "FAILURES" || p.part == "ERRORS" || p.part == "PASSES"):
		p.inner++
	case title == "test session starts":
		p.end()
		p.open()
	case p.inner > 0:
	case title == "FAILURES" || title == "ERRORS" || title == "short test summary info":
		p.open()
		p.part, p.telling = title, nil
	case p.now != nil && (title == "PASSES" || title == "warnings summary"):
		p.part = title
	}
}

func (p *pytestText) progress(line string) {
	node, word := "", ""
	if m := match(pytestXdist, line, "[gw"); m != nil {
		node, word = m[2], m[1]
	} else if m := match(pytestVerbose, line, "::"); m != nil {
		node, word = m[1], m[2]
	}
	dots := match(pytestDots, line, "%]")
	if p.part == "short test summary info" && (node != "" || dots != nil) {
		p.end() // the next run with -qq
	}
	p.whole = p.whole || (node != "" || dots != nil) && strings.Contains(line, "[100%]")
	switch {
	case p.part != "":
	case node != "" && pytestStatus[word] == "": // a subtest
		p.hide()
	case node != "":
		if p.result(node, pytestStatus[word]); pytestStatus[word] != Fail {
			p.hide()
		}
	case dots != nil:
		p.open()
		for _, dot := range dots[1] {
			status := dotStatus[dot]
			p.dots.count(status)
			p.soFar.count(status)
		}
	case p.now != nil && strings.HasSuffix(line, " ") && match(pytestBegun, line, "::") != nil: // xdist names a test when it begins too
		p.hide()
	}
}

func (p *pytestText) result(node string, status Status) *entry {
	before := p.soFar
	test := p.again(pytestID(node), status)
	if test.File = test.Suite; p.dots != (Counts{}) {
		p.soFar = before
	}
	return test
}

func (p *pytestText) failure(line string) {
	switch m := match(pytestFailure, line, "_ "); {
	case m != nil && strings.Trim(m[1], "_ ") != "":
		if p.telling, p.notes = (&note{}), p.notes+1; p.told == nil {
			p.told = map[string][]*note{}
		}
		if p.notes < mostOpen {
			p.told[m[1]] = append(p.told[m[1]], p.telling)
		}
	case strings.HasPrefix(line, "---"): // what it printed
		p.telling = nil
	case p.telling != nil && (strings.HasPrefix(line, "E ") || strings.HasPrefix(line, "> ") || match(pytestPlace, line, ":") != nil):
		p.telling.add(line)
	}
}

func (p *pytestText) listed(line string) bool {
	m := match(pytestListed, line, " ")
	if m == nil || pytestStatus[m[1]] == "" || !strings.ContainsAny(m[2], ":./") {
		return false
	}
	test := p.result(m[2], pytestStatus[m[1]])
	if !pytestStatus[m[1]].Failed() {
		p.hide()
		return true
	}
	if test.Name == "" {
		test.Status = Unbuilt
	}
	if !p.tell(test) && !test.explained {
		_, said, _ := strings.Cut(line[strings.Index(line, m[2])+len(m[2]):], " - ")
		p.explain(test, said)
	}
	return true
}

// tell gives a test the words that stood under its heading.
func (p *pytestText) tell(test *entry) bool {
	name, parameters, has := strings.Cut(test.Name, "[")
	heading := strings.ReplaceAll(name, "::", ".")
	if has {
		heading += "[" + parameters
	} else if name == "" {
		heading = test.Suite
	}
	notes := p.told[heading]
	if len(notes) > 0 {
		p.told[heading] = notes[1:]
		p.explain(test, notes[0].String())
	}
	return len(notes) > 0
}

func (p *pytestText) finish() {
	for _, test := range p.now.tests {
		if test.Status.Failed() && !test.explained {
			p.tell(test)
		}
	}
	p.now.ended = true
	p.leave()
	*p = pytestText{track: p.track}
}

// end closes a session that gave no totals, as with -q twice. It ran to its end if its dots or its summary did.
func (p *pytestText) end() {
	if p.now == nil {
		return
	}
	s := p.now
	if p.dots != (Counts{}) {
		s.totals = new(p.dots)
	}
	s.cut = s.cut || p.part != "short test summary info" && !p.whole
	s.void = s.totals == nil && len(s.tests) == 0
	p.finish()
}
