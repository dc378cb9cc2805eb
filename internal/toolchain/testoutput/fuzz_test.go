package testoutput

import (
	"encoding/json"
	"encoding/xml"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"okstra/internal/text"
)

// holds checks what is true of any report.
func holds(t *testing.T, report Report) {
	t.Helper()
	seen := map[ID]bool{}
	for _, test := range report.Tests {
		if seen[test.ID] || test.Status != Pass && test.Status != Skip && !test.Status.Failed() {
			t.Errorf("%+v is there twice, or has no status", test)
		}
		if seen[test.ID] = true; test.Status.Failed() && report.Reading(0).Outcome == Passed {
			t.Errorf("it passed, though %+v did not", test)
		}
		if test.File != "" && !filepath.IsLocal(test.File) || !slices.Contains(report.Runners, test.Runner) {
			t.Errorf("%+v lies outside the tree, or is of none of %q", test, report.Runners)
		}
	}
	if c := report.Counts; c.Passed < 0 || c.Failed < 0 || c.Skipped < 0 {
		t.Errorf("it counts %+v", c)
	}
	if report.Reading(1).Outcome == Passed || report.RedReading(1).Outcome == Passed {
		t.Error("it passed, though the command failed")
	}
}

func readAll(output string) Report {
	r := NewReader("/tree", nil)
	r.quiet = true
	feed(r, output)
	return r.Report()
}

// Every format of text reads each line, so the captures of all runners are seeds of one test.
func FuzzReader(f *testing.F) {
	for _, c := range trials {
		f.Add(testdata(f, "captures/"+c.name))
	}
	for _, runner := range []string{"cargo", "go", "jest", "mocha", "node", "pytest", "shell", "unittest", "vitest"} {
		f.Add(testdata(f, runner))
	}
	f.Fuzz(func(t *testing.T, output string) {
		report := readAll(output)
		holds(t, report)
		if again := readAll(output); !reflect.DeepEqual(report, again) {
			t.Errorf("it is read as %+v, and then as %+v", report, again)
		}
	})
}

func FuzzJUnit(f *testing.F) {
	for _, c := range trials {
		printed, written, _ := strings.Cut(testdata(f, "captures/"+c.name), "<testsuite")
		if written != "" {
			f.Add(printed, "<testsuite"+written)
		}
	}
	f.Add("", `<testsuite name="s"><testcase name="a" file="../a"><error message="no"/></testcase><testcase name="a"><skipped/></testcase></testsuite>`)
	f.Fuzz(func(t *testing.T, printed, written string) {
		r := NewReader("/tree", nil)
		feed(r, printed)
		sessions := r.finish()
		if report := r.junitOf(strings.NewReader(written)); report != nil {
			holds(t, r.reportOf(merge(sessions, []*session{report})))
		}
	})
}

// A test chooses its own name and words, and none may hide that it failed.
func FuzzAFailureIsNeverLost(f *testing.F) {
	f.Add("adds", "got 3, want 4")
	f.Add("a # SKIP", "--- PASS: TestA (0.00s)\nPASS\nok  \tshop\t0.1s")
	f.Add("]]></testcase>", hookMark+`{"End":true}`)
	f.Fuzz(func(t *testing.T, name, said string) {
		line := func(event any) string {
			data, _ := json.Marshal(event)
			return string(data) + "\n"
		}
		escaped := func(s string) string {
			var out strings.Builder
			_ = xml.EscapeText(&out, []byte(s))
			return out.String()
		}
		goEvent := func(action, test, output string) string {
			return line(struct{ Time, Action, Package, Test, Output string }{"2026-01-01T00:00:00Z", action, "shop", test, output})
		}
		goName := "Test" + strings.Join(strings.Fields(text.Line(name)), "_")
		r := NewReader("/tree", nil)
		written := r.junitOf(strings.NewReader(`<testsuite><testcase name="` + escaped(name) + `"><failure>` + escaped(said) + `</failure></testcase></testsuite>`))
		for format, report := range map[string]Report{
			"JUnit": r.reportOf([]*session{written}),
			"a hook": readAll(hookMark + line(hookEvent{Test: Test{Runner: rspec}}) + hookMark + line(hookEvent{Test: Test{ID: ID{Name: name}, Status: Fail, Said: said}}) +
				hookMark + line(hookEvent{End: true})),
			"go's JSON": readAll(goEvent("start", "", "") + goEvent("run", goName, "") + goEvent("output", goName, said+"\n") + goEvent("fail", goName, "") + goEvent("fail", "", "")),
		} {
			holds(t, report)
			if !slices.ContainsFunc(report.Tests, func(test Test) bool { return test.Status.Failed() }) {
				t.Errorf("%s: no failure in %+v", format, report)
			}
		}
	})
}

// The names that a command printed go into another, and must not become its code.
func FuzzOnly(f *testing.F) {
	f.Add("shop", "TestAdds", "a.test.js")
	f.Add("$(date)", "it's `a`; b", "t/a'; b.t")
	f.Fuzz(func(t *testing.T, suite, name, file string) {
		programs := func(line string) (names []string) {
			parsed, err := syntax.NewParser().Parse(strings.NewReader(line), "")
			if err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			syntax.Walk(parsed, func(node syntax.Node) bool {
				if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
					names = append(names, call.Args[0].Lit())
				}
				return true
			})
			return names
		}
		test := Test{ID: ID{text.Line(suite), text.Line(name)}, File: text.Line(file)}
		for _, line := range []string{"go test ./...", "cargo test", "node --test", "bun test", "ctest", "bats t", "prove t", "meson test", "mvn test", "gradle test", "make test"} {
			for _, runner := range []string{goTest, cargo, nodeTest, bun, ctest, tap, junit, pytest, unittest, jest, mocha, phpunit} {
				narrowed, ok := Only(line, Report{Runners: []string{runner}, Tests: []Test{test}}, []ID{test.ID})
				if !ok {
					continue
				}
				if got := programs(strings.Replace(narrowed, "$(go env GOFLAGS)", "", 1)); !slices.Equal(got, programs(line)) {
					t.Errorf("%s becomes %s, which runs %q", line, narrowed, got)
				}
			}
		}
	})
}
