// Package testoutput reads what a test command printed, to tell what its exit code means.
// It knows go test, pytest, unittest, vitest, jest, mocha, node --test and cargo test.
package testoutput

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/text"
)

// An Outcome is what a test command did.
type Outcome string

// The outcomes.
const (
	Unknown     Outcome = "unknown" // only the exit code speaks
	Passed      Outcome = "passed"
	Failed      Outcome = "failed"       // a test ran and failed
	NoTests     Outcome = "no-tests"     // none was found, or all were skipped
	NotBuilt    Outcome = "not-built"    // it failed only to import or compile
	ToolMissing Outcome = "tool-missing" // a program that the command needs is not there
)

// A Reading is what the output shows.
type Reading struct {
	Outcome Outcome `json:"outcome"`
	Missing string  `json:"missing,omitempty"` // the tool, or the module that could not be imported
	Skips   int     `json:"skips,omitempty"`
	// Skipped names as many of them as the runner does, in its spelling. pytest may give only a file and line.
	Skipped []string `json:"skipped,omitempty"`
}

// A tally is what one runner's lines add up to.
type tally struct {
	passed, failed, unbuilt, skips int
	skipped                        []string
	seen                           bool // the runner said how its run ended
}

// Read takes stdout and stderr together. Give it the whole output: a part may lack the tests that did run.
func Read(output string, exitCode int) Reading {
	output = text.Clean(strings.ReplaceAll(output, "\r\n", "\n"))
	var sum tally
	for _, runner := range []func(string) tally{goTest, pytest, unittest, vitest, jest, mocha, nodeTest, cargo} {
		if t := runner(output); t.seen {
			sum = tally{sum.passed + t.passed, sum.failed + t.failed, sum.unbuilt + t.unbuilt,
				sum.skips + max(t.skips, len(t.skipped)), append(sum.skipped, t.skipped...), true}
		}
	}
	r := Reading{Outcome: Unknown, Skips: sum.skips, Skipped: sum.skipped}
	tool, failed := missingTool(output), exitCode != 0
	unloaded := loadError().MatchString(output) && !assertion().MatchString(output)
	switch {
	case failed && sum.failed == 0 && tool != "":
		r.Outcome, r.Missing = ToolMissing, tool
	case failed && (unloaded || sum.unbuilt > 0 && sum.failed == 0):
		r.Outcome, r.Missing = NotBuilt, first(missingModule, output)
	case failed && sum.failed > 0:
		r.Outcome = Failed
	case sum.seen && sum.passed+sum.failed+sum.unbuilt == 0:
		r.Outcome = NoTests
	case !failed && sum.passed > 0 && sum.failed+sum.unbuilt == 0:
		r.Outcome = Passed
	}
	return r
}

// ReadRed is [Read] for new tests on code that lacks their subject. Python and JavaScript miss a function only once
// the test calls it, which shows no more than a failure to compile does. On a mutant it is a fault that was caught.
func ReadRed(output string, exitCode int) Reading {
	r := Read(output, exitCode)
	if output = text.Clean(strings.ReplaceAll(output, "\r\n", "\n")); r.Outcome == Failed && undefinedInTest().MatchString(output) && !assertion().MatchString(output) {
		r.Outcome = NotBuilt
	}
	return r
}

var undefinedInTest = text.Pattern(`(?m)TypeError: \S+ is not a function\n\s*(?:❯|at) .*\.(?:test|spec)\.\w+:\d` +
	`|(?:^|/)(?:test_\w+|\w+_test)\.py(?::\d+: AttributeError$|", line \d+, in \w+\n(?: {4}.*\n)*AttributeError: )`)

// WasSkipped reports whether the output names the test as skipped, alone or after its file, class or suite.
func (r Reading) WasSkipped(test string) bool {
	return slices.ContainsFunc(r.Skipped, func(name string) bool {
		before, ok := strings.CutSuffix(name, test)
		return ok && (before == "" || strings.HasSuffix(before, "::") || strings.HasSuffix(before, " > "))
	})
}

var (
	loadError = text.Pattern(`(?m)^(?:E +|# +|\s*)(?:Uncaught |Exception during run: )?(?:ModuleNotFoundError|ImportError|IndentationError|TabError):` +
		`|^(?:E +)?AttributeError: module '[\w.]+' has no attribute` +
		`|^(?:E +|# +)? *\^+ *\n(?:#? *\n)?(?:E +|# +)?SyntaxError:|SyntaxError: (?:The requested module|Named export)|Exception during run: .*(?:\n.*){0,5}SyntaxError` +
		`|Error(?: ?\[\w+\])?: Cannot find (?:module|package) '|TypeError: \(0 ?, [\w.$]+\) is not a function|\berror TS\d+:`)
	assertion     = text.Pattern(`AssertionError|ERR_ASSERTION|(?m:^E +(?:assert |Failed: )|^\s*(?:Error: )?expect\(|^\s*--- FAIL|^test result: FAILED)`)
	missingModule = text.Pattern(`No module named '([\w.]+)'|Cannot find (?:module|package) '([^']+)'`)
	// Only what the command's own shell, make or a package manager says counts. In a test script, the missing name may be what is tested.
	notFound = text.Pattern(`(?m)^(?:\S*/)?(?:sh|bash|dash|zsh|env|make(?:\[\d+\])?): (?:(?:line )?\d+: )?['‘]?([^\s:'’]+)['’]?: (?:not found|command not found|No such file or directory)` +
		`|^zsh:(?:\d+:)? command not found: (\S+)|^pyenv: (\S+): command not found` +
		`|^\S*python[\d.]*: No module named '?(pytest|ruff|mypy|flake8|black|pylint|coverage|tox|nox|pip|venv|build)\b` +
		`|^(?:E +)?ModuleNotFoundError: No module named '(pytest)'` +
		`|^error: no such (?:sub)?command: .([\w-]+)|^error: '([\w-]+)' is not installed for the toolchain|^error: Failed to spawn: .([\w.-]+)` +
		`|Command "([^"]+)" not found|^Command not found: (\S+)|npx canceled due to missing packages.*\["(@?[^@"]+)` +
		`|^npm (?:error|ERR!) Missing script: "([^"]+)"|Cannot find (?:module|package) '(?:\S*/node_modules/)?(vitest|jest|mocha)[/']`)
)

func missingTool(output string) string {
	tool := first(notFound, output)
	if strings.Contains(tool, "/") && !strings.HasPrefix(tool, "@") {
		if !strings.Contains(tool, "node_modules/") && !strings.Contains(tool, "venv/") {
			return "" // a script of the project, which the change may be about to add
		}
		return path.Base(tool)
	}
	return tool
}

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
