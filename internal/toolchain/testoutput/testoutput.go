// Package testoutput reads what a test command printed, to tell what its exit code means.
// It knows go test, pytest, unittest, vitest, jest, mocha, node --test and cargo test.
package testoutput

import (
	"path"
	"slices"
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
