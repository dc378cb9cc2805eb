package testoutput

import (
	"strings"

	"okstra/internal/text"
)

var (
	jestFile   = text.Pattern(`^ ?(?:PASS|FAIL) {1,3}((?:.* )?(\S+\.[cm]?[jt]sx?))(?: \([\d.]+ ?m?s.*\))?$`)
	jestResult = text.Pattern(`^ +(✓|✕|○ skipped|✎ todo) (.*?)(?: \([\d.]+ ?m?s\))?$`)
	jestTotals = text.Pattern(`^Tests: +(.*\d+ total)`)
	jestBailed = text.Pattern(`^Test Suites: \d+ failed, (?:\d+ passed, )?\d+ of \d+ total`)

	jestStatus = map[string]Status{"✓": Pass, "✕": Fail, "○ skipped": Skip, "✎ todo": Skip}
)

// An outline holds the titles above a line, in output that nests them by indenting.
type outline []string

const deepestOutline = 50

// above drops the titles that a line at depth is not under.
func (o *outline) above(depth int) { *o = (*o)[:max(0, min(depth, len(*o), deepestOutline))] }

func (o *outline) enter(depth int, title string) {
	o.above(depth)
	*o = append(*o, title)
}

func (o *outline) name(depth int, title string) string {
	o.above(depth)
	return strings.Join(append(*o, title), " > ")
}

// jestText reads jest, which names the tests that pass with --verbose, or for a single file.
type jestText struct {
	track
	suite, file string
	titles      outline
	// listing is set from a file's heading to the first empty line, and unloaded until a file's failure to run has given its cause.
	listing, unloaded bool
}

func (j *jestText) read(line string) {
	trimmed := strings.TrimSpace(line)
	if strings.HasPrefix(trimmed, "PASS ") || strings.HasPrefix(trimmed, "FAIL ") {
		if m := jestFile().FindStringSubmatch(line); m != nil && !strings.Contains(line, " > ") {
			j.open()
			j.hush()
			j.suite, j.file, j.listing = strings.Join(strings.Fields(m[1]), " "), m[2], true
			return
		}
	}
	if m := match(jestTotals, line, "Tests: "); m != nil {
		j.open().totals = &Counts{total(m[1], "passed"), total(m[1], "failed"), total(m[1], "skipped", "todo")}
		j.close()
		return
	}
	switch title, failure := strings.CutPrefix(line, "  ● "); {
	case strings.HasPrefix(line, "No tests found, exiting"):
		j.close()
	case j.now == nil:
	case strings.HasPrefix(line, "Test Suites: "):
		j.hush()
		j.now.cut = jestBailed().MatchString(line)
	case failure:
		j.hush()
		if j.listing, j.unloaded = false, title == "Test suite failed to run"; !j.unloaded && title != "Console" && j.suite != "" {
			j.listen(j.result(j.again, strings.ReplaceAll(title, " › ", " > "), Fail))
		}
	case j.unloaded && trimmed != "":
		if j.unloaded = false; !strings.Contains(line, "must contain at least one test") {
			j.listen(j.result(j.again, "", Unbuilt))
			j.say(trimmed)
		}
	case j.listing && strings.HasPrefix(line, "  "):
		j.listed(line)
	default:
		j.listing = false
		j.say(strings.TrimPrefix(line, "    "))
	}
}

func (j *jestText) listed(line string) {
	depth := indentOf(line)/2 - 1
	if m := jestResult().FindStringSubmatch(line); m != nil {
		j.result(j.add, j.titles.name(depth, m[2]), jestStatus[m[1]])
	} else {
		j.titles.enter(depth, strings.TrimSpace(line))
	}
	j.hide()
}

func (j *jestText) result(add func(ID, Status) *entry, name string, status Status) *entry {
	test := add(ID{j.suite, name}, status)
	test.File = j.file
	return test
}

func (j *jestText) end() { j.drop(j.now != nil && len(j.now.tests) == 0) }
