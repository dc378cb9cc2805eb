package testoutput

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/text"
)

type pattern = func() *regexp.Regexp

// all returns, for each match, the first group that is not empty.
func all(p pattern, output string) []string {
	var found []string
	for _, match := range p().FindAllStringSubmatch(output, -1) {
		found = append(found, strings.TrimSpace(cmp.Or(match[1:]...)))
	}
	return found
}

func first(p pattern, output string) string { return cmp.Or(all(p, output)...) }

func count(p pattern, output string) int { return len(all(p, output)) }

var counted = text.Pattern(`(\d+) ([a-z]+)|([a-z][a-z ]*)[= ](\d+)$|([a-z][a-z ]*)=(\d+)`)

// total adds up the numbers that go with any of the labels, as in "3 passed", "pass 3" or "failures=3".
func total(summaries []string, labels ...string) int {
	sum := 0
	for _, summary := range summaries {
		for _, m := range counted().FindAllStringSubmatch(summary, -1) {
			if slices.Contains(labels, cmp.Or(m[2], m[3], m[5])) {
				n, _ := strconv.Atoi(cmp.Or(m[1], m[4], m[6])) // digits, by the pattern
				sum += n
			}
		}
	}
	return sum
}

var (
	goPackage = text.Pattern(`(?m)^(?:ok +|\? +|FAIL)\s+\S+\s+(\(cached\).*|[\d.]+s.*|\[.*\])$`)
	goTests   = text.Pattern(`(?m)^--- (PASS|FAIL|SKIP): `)
	goSkipped = text.Pattern(`(?m)^\s*--- SKIP: (\S+)`)
	goFailed  = text.Pattern(`(?m)^FAIL\s+\S+\s+[\d.]+s`)
	goCompile = text.Pattern(`(?m)^# \S+.*\n(?:vet: )?\S+\.go:\d+:\d+: `)
)

func goTest(output string) tally {
	packages := all(goPackage, output)
	t := tally{failed: count(goFailed, output), unbuilt: count(goCompile, output), skipped: all(goSkipped, output)}
	t.seen = len(packages)+t.unbuilt > 0
	for _, status := range packages {
		if strings.HasSuffix(status, " failed]") {
			t.unbuilt++
		} else if !strings.Contains(status, "[no test") {
			t.passed++
		}
	}
	if len(packages) == 1 && strings.Contains(output, "testing: warning: no tests to run") { // run without a package's name
		t.passed = 0
	}
	if results := all(goTests, output); slices.Contains(results, "SKIP") && !slices.Contains(results, "PASS") {
		t.passed = 0 // only -v shows a skip, and then it shows every pass as well
	}
	return t
}

var (
	pytestSummary = text.Pattern(`(?m)^(?:=+ )?((?:\d+ [a-z]+(?: passed| failed)?(?:, )?)+|no tests ran) in [\d.]+s`)
	pytestSkipped = text.Pattern(`(?m)^(\S+::\S+) (?:SKIPPED|XFAIL)|^XFAIL (\S+)|^SKIPPED \[\d+\] (\S+?:\d+)`)
	pytestCollect = text.Pattern(`(?m)^_+ ERROR collecting |^ImportError while loading conftest|^ERROR [^\s:]+\.py(?: - .*)?$`)
)

func pytest(output string) tally {
	summaries := all(pytestSummary, output)
	t := tally{passed: total(summaries, "passed", "xpassed"), failed: total(summaries, "failed"), unbuilt: count(pytestCollect, output),
		skips: total(summaries, "skipped", "xfailed"), skipped: all(pytestSkipped, output)}
	if t.unbuilt == 0 {
		t.failed += total(summaries, "error", "errors")
	}
	t.seen = len(summaries)+t.unbuilt > 0
	return t
}

var (
	unittestRan     = text.Pattern(`(?m)^Ran (\d+ test)s? in [\d.]+s$`)
	unittestSummary = text.Pattern(`(?m)^(?:OK|FAILED|NO TESTS RAN) \((.*)\)$`)
	unittestSkipped = text.Pattern(`(?m)^(\w+) \(\S+\) \.\.\. (?:skipped|expected failure)`)
	unittestLoad    = text.Pattern(`(?m)^ERROR: \S+ \(unittest\.loader\._FailedTest`)
)

func unittest(output string) tally {
	ran, summaries := all(unittestRan, output), all(unittestSummary, output)
	t := tally{seen: len(ran) > 0, unbuilt: count(unittestLoad, output), skips: total(summaries, "skipped", "expected failures"), skipped: all(unittestSkipped, output)}
	t.failed = max(0, total(summaries, "failures", "errors", "unexpected successes")-t.unbuilt)
	t.passed = total(ran, "test") - t.failed - t.unbuilt - t.skips
	if t.passed < 0 { // skipped subtests and classes are not among those run, so that the rest may have passed
		t.passed = min(total(ran, "test"), 1)
	}
	return t
}

var (
	vitestSummary = text.Pattern(`(?m)^ +Tests {2}(no tests|\d+ .*\(\d+\))|^No test files found, exiting`)
	vitestSkipped = text.Pattern(`(?m)^ +↓ (?:\S+ > (.+?)|([^(\n]+?))(?: \d+ms)?$`)
	vitestLoad    = text.Pattern(`(?m)^ FAIL .*\[ \S+ \]\n(.*)`)
)

func vitest(output string) tally {
	summaries := all(vitestSummary, output)
	return withSuites(summaries, all(vitestSkipped, output), all(vitestLoad, output), "No test suite found")
}

var (
	jestSummary = text.Pattern(`(?m)^Tests: +(.*\d+ total)|^No tests found, exiting`)
	jestSkipped = text.Pattern(`(?m)^ +(?:○ skipped|✎ todo) (.+)`)
	jestLoad    = text.Pattern(`● Test suite failed to run\s+(.*)`)
)

func jest(output string) tally {
	return withSuites(all(jestSummary, output), all(jestSkipped, output), all(jestLoad, output), "must contain at least one test")
}

// withSuites tallies a runner that reports a file with no tests as one that failed to load.
func withSuites(summaries, skipped, loadErrors []string, empty string) tally {
	loadErrors = slices.DeleteFunc(loadErrors, func(cause string) bool { return strings.Contains(cause, empty) })
	return tally{seen: len(summaries) > 0, passed: total(summaries, "passed"), failed: total(summaries, "failed"),
		unbuilt: len(loadErrors), skips: total(summaries, "skipped", "todo"), skipped: skipped}
}

var (
	mochaPassing = text.Pattern(`(?m)^ {2}(\d+ passing) \(\d+\w+\)$|^Error: No test files found`)
	mochaOthers  = text.Pattern(`(?m)^ {2}(\d+ (?:pending|failing))$`)
	mochaSkipped = text.Pattern(`(?m)^ {2,}- (.+)`)
)

func mocha(output string) tally {
	passing, others := all(mochaPassing, output), all(mochaOthers, output)
	t := tally{seen: len(passing) > 0, passed: total(passing, "passing"), failed: total(others, "failing"), skips: total(others, "pending")}
	if t.skips > 0 {
		list, _, _ := strings.Cut(output, " passing (")
		t.skipped = all(mochaSkipped, list)
	}
	return t
}

var (
	nodeSummary = text.Pattern(`(?m)^[#ℹ] ((?:pass|fail|cancelled|skipped|todo) \d+)$`)
	nodeSkipped = text.Pattern(`(?m)^\s*(?:not )?ok \d+ - (.+?) # (?:SKIP|TODO)|^\s*﹣ (.+?) \([\d.]+ms\)`)
)

func nodeTest(output string) tally {
	summaries := all(nodeSummary, output)
	return tally{seen: len(summaries) > 2, passed: total(summaries, "pass"), failed: total(summaries, "fail", "cancelled"),
		skips: total(summaries, "skipped", "todo"), skipped: all(nodeSkipped, output)}
}

var (
	cargoSummary = text.Pattern(`(?m)^test result: \w+\. (.*)`)
	cargoSkipped = text.Pattern(`(?m)^test (\S+) \.\.\. ignored`)
	cargoCompile = text.Pattern(`(?m)^error: could not compile `)
	cargoCrash   = text.Pattern(`(?m)^error: (?:doc)?test failed`)
)

func cargo(output string) tally {
	summaries := all(cargoSummary, output)
	t := tally{passed: total(summaries, "passed"), failed: max(total(summaries, "failed"), count(cargoCrash, output)), unbuilt: count(cargoCompile, output),
		skips: total(summaries, "ignored"), skipped: all(cargoSkipped, output)}
	t.seen = len(summaries)+t.unbuilt+t.failed > 0
	return t
}
