package testoutput

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// Each file in testdata is what a real runner printed, less its own stack frames, under lines of the form
// "-- OUTCOME [TOOL | skipping [TEST]], exit CODE: COMMAND".
func TestRealOutputs(t *testing.T) {
	header := regexp.MustCompile(`(?m)^-- (\S+) ?(.*?), exit (\d+): .*\n`)
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no captured output")
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		outputs := header.Split(string(content), -1)[1:]
		for i, h := range header.FindAllStringSubmatch(string(content), -1) {
			code, _ := strconv.Atoi(h[3])
			skipped, skips := strings.CutPrefix(h[2], "skipping")
			for _, output := range []string{outputs[i], strings.ReplaceAll(outputs[i], "\n", "\r\n")} {
				got := Read(output, code)
				if got.Outcome != Outcome(h[1]) || got.Outcome == ToolMissing && got.Missing != h[2] ||
					skips != (got.Skips > 0) || skips && skipped != "" && !got.WasSkipped(skipped[1:]) {
					t.Errorf("%s %sread as %+v", file, h[0], got)
					break
				}
			}
		}
	}
}

func TestMixedAndDoubtfulOutputs(t *testing.T) {
	for _, c := range []struct {
		name, output string
		code         int
		want         Outcome
	}{
		{"nothing", "", 0, Unknown},
		{"another runner", "0 examples, 0 failures", 0, Unknown},
		{"a package without tests beside one with", "?   \tshop/a\t[no test files]\nok  \tshop/b\t(cached)\n", 0, Passed},
		{"a pass and then a failed linter", "ok  \tshop\t0.1s\nlint: 3 issues\n", 1, Unknown},
		{"a failure whose exit code is hidden", "1 failed, 2 passed in 0.1s\n", 0, Failed},
		{"the last line of a failure whose exit code is hidden", "FAILED (failures=1)\n", 0, Failed},
		{"one runner with tests and one without", "no tests ran in 0.01s\nok  \tshop\t0.1s\n", 0, Passed},
		{"a failure beside a package that does not build", "FAIL\tshop/a [build failed]\n--- FAIL: TestA\nFAIL\tshop/b\t0.1s\n", 1, Failed},
		{"a tool that a passing run did without", "sh: 1: bat: not found\n3 passed in 0.1s\n", 0, Passed},
	} {
		if got := Read(c.output, c.code); got.Outcome != c.want {
			t.Errorf("%s: %+v, want %s", c.name, got, c.want)
		}
	}
}

func TestARedThatCallsAMissingFunctionShowsNoMoreThanAFailedImport(t *testing.T) {
	// What vitest 1.5 printed, less the code that it quotes.
	const missing = " FAIL  test/scule.test.ts > isKebabCase > tells kebab case from the rest\nTypeError: isKebabCase is not a function\n" +
		" ❯ test/scule.test.ts:165:12\n\n Test Files  1 failed (1)\n      Tests  1 failed | 63 passed (64)\n"
	const (
		pytest   = "= FAILURES =\n__ test_add __\nE       AttributeError: 'Cart' object has no attribute 'add'\n\ntest_cart.py:5: AttributeError\n= short test summary info =\nFAILED test_shop.py::test_add\n1 failed in 0.21s\n"
		unittest = "======\nERROR: test_add (test_shop.T.test_add)\n  File \"/shop/test_cart.py\", line 5, in test_add\n    Cart().add(1)\n    ^^^^^^^^^^\n" +
			"AttributeError: 'Cart' object has no attribute 'add'\n\nRan 1 test in 0.001s\n\nFAILED (errors=1)\n"
	)
	for output, want := range map[string]Outcome{
		missing: NotBuilt, pytest: NotBuilt, unittest: NotBuilt,
		strings.Replace(pytest, "test_cart", "cart", 1):                           Failed,
		strings.Replace(unittest, "test_cart", "cart", 1):                         Failed,
		strings.Replace(missing, "❯ test/scule.test.ts", "❯ src/index.ts", 1):     Failed,
		" FAIL  a.test.ts > adds\nAssertionError: expected 1 to be 2\n" + missing: Failed,
	} {
		if red, other := Parse(output).RedReading(1).Outcome, Read(output, 1).Outcome; red != want || other != Failed {
			t.Errorf("%sread as %s on the base and %s elsewhere, want %s and failed", output, red, other, want)
		}
	}
}
