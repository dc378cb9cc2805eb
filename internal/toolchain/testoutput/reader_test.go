package testoutput

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestWhatOneOutputComesTo(t *testing.T) {
	const (
		goPasses  = "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tshop\t0.1s\n"
		tapFails  = "1..1\nnot ok 1 - b\n"
		pytestRun = "=== test session starts ===\na.py::test_a FAILED [100%]\n=== FAILURES ===\n___ test_a ___\nE   assert 0\n--- Captured stdout call ---\n"
	)
	for name, c := range map[string]struct {
		output string
		want   []string
	}{
		"a failure before another runner's pass": {tapFails + goPasses, []string{"fail b", "pass shop TestA"}},
		"a failure that a passing test printed":  {strings.Replace(goPasses, "--- PASS", tapFails+"--- PASS", 1), []string{"pass shop TestA"}},
		"pytest within pytest": {pytestRun + "=== test session starts ===\n=== short test summary info ===\nFAILED b.py::test_b\n=== 1 failed in 0.1s ===\n=== 1 failed in 0.2s ===\n",
			[]string{"fail a.py test_a"}},
		"a runner that crashed, and the next": {"=== RUN   TestA\nKilled\n" + tapFails, []string{"fail b", "cut"}},
		"go's time is up": {"=== RUN   TestA\n=== PAUSE TestA\n=== RUN   TestB\npanic: test timed out after 1s\nFAIL\tshop\t1.0s\n" + strings.ReplaceAll(goPasses, "shop", "next"),
			[]string{"fail shop TestB", "pass next TestA", "cut"}},
		"TestMain fails":            {"FAIL\tshop\t0.1s\n", []string{"fail shop", "cut", "unnamed"}},
		"one name twice":            {"1..3\nok 1 - a\nnot ok 2 - a\nok 3 - a\n", []string{"fail a"}},
		"fewer tests than planned":  {"1..3\nok 1 - a\n", []string{"pass a", "cut"}},
		"bail out":                  {"1..2\nnot ok 1 - a\nBail out! no database\n", []string{"fail a", "cut"}},
		"tests with no names":       {"ok 1\nnot ok 2\nnot ok 3 # TODO\n1..3\n", []string{"fail test 2", "unnamed"}},
		"words that look like TAP":  {"not ok 1 - so I am told\n", []string{"unnamed"}},
		"a name that has a place":   {"1..1\nok 1 - <Cart at 0x7f0012345678> in /work/tree/a\n", []string{"pass <Cart at 0x> in a"}},
		"colours and carriage ends": {"1..1\r\n\x1b[31mnot ok\x1b[0m 1 - a\r\n", []string{"fail a"}},
		"commands that take turns":  {"[0] 1..1\n[1] 1..1\n[1] not ok 1 - b\n[0] ok 1 - a\n", []string{"pass a", "fail b"}},
		"bun in each package": {"@s/a test: bun test v1.5.0 (9749a871a)\n@s/b test: bun test v1.5.0 (9749a871a)\n@s/a test: x.test.ts:\n@s/b test: x.test.ts:\n" +
			"@s/a test: (pass) adds [0.15ms]\n@s/b test: (fail) adds [11.65ms]\n@s/a test:  1 pass\n@s/b test:  1 fail\n" +
			"@s/a test: Ran 1 test across 1 file. [47.00ms]\n@s/b test: Ran 1 test across 1 file. [53.00ms]\n", []string{"pass @s/a: x.test.ts adds", "fail @s/b: x.test.ts adds"}},
		"hooks that run side by side": {hookMark + `{"process":1,"runner":"mocha"}` + "\n" + hookMark + `{"process":2,"runner":"rspec"}` + "\n" +
			hookMark + `{"process":2,"name":"b","status":"fail"}` + "\n" + hookMark + `{"process":2,"end":true}` + "\n" + hookMark + `{"process":1,"end":true}` + "\n", []string{"fail b"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := NewReader("/work/tree", nil)
			feed(r, c.output)
			expect(t, r.Report(), c.want...)
		})
	}
}

func TestGoIsShownAsWithoutVerbose(t *testing.T) {
	const output = "=== RUN   TestA\n    a_test.go:1: fine\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n    a_test.go:2: 1 is not 2\n--- FAIL: TestB (0.00s)\nFAIL\nFAIL\tshop\t0.1s\n"
	for line, want := range map[string]string{
		"make test":        "--- FAIL: TestB (0.00s)\n    a_test.go:2: 1 is not 2\nFAIL\nFAIL\tshop\t0.1s\n",
		"go test -v ./...": output,
	} {
		run := prepare(t, t.TempDir(), line, true)
		if shown := feed(run.Reader, output); shown != want || run.SoFar() != (Counts{Passed: 1, Failed: 1}) {
			t.Errorf("%s counts %+v, and shows\n%s", line, run.SoFar(), shown)
		}
		if said := run.Finish(1).Tests[1].Said; said != "a_test.go:2: 1 is not 2" {
			t.Errorf("the failure said %q", said)
		}
	}
}

func TestArgumentsThatNameTests(t *testing.T) {
	for line, want := range map[string]string{
		"cd a && CGO_ENABLED=0 go test ./... | tee log": "cd a && CGO_ENABLED=0 go test -v ./... | tee log",
		"go test $(go test -list .)":                    "go test -v $(go test -list .)",
		"timeout 60 cargo test -q --lib":                "timeout 60 cargo test --no-fail-fast --lib",
		"uv run python -m pytest -xq > log":             "uv run python -m pytest -xq -rfEpxX --maxfail=0 > log",
		"./gradlew test; ./mvnw verify":                 "./gradlew --continue test; ./mvnw -fae verify",
		"go test -C a ./...":                            "",
		"pytest -x -- a.py":                             "",
		"echo go test; grep -r prove .":                 "",
		"go test 'unclosed":                             "",
	} {
		if got, _ := named(line); got != want && (want != "" || got != line) {
			t.Errorf("%s became %s, want %q", line, got, want)
		}
	}
}

func TestTheEnvironmentKeepsWhatItHadAndSparesOtherLanguages(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "env")
	unpack(t, "-- env --\nGOFLAGS=-tags=db\n", filepath.Dir(settings))
	had := map[string]string{"GOENV": settings, "PYTHONPATH": "src", "PYTEST_ADDOPTS": "-m fast"}
	scratch := t.TempDir()
	env, err := namingEnv(map[string]bool{".go": true, ".py": true}, scratch, func(name string) string { return had[name] })
	got := strings.Join(env, "\n")
	for _, want := range []string{"GOFLAGS=-tags=db -test.v", "PYTHONPATH=src:" + scratch, "PYTEST_ADDOPTS=-m fast -o"} {
		if err != nil || !strings.Contains(got, want) || strings.Contains(got, "NODE_OPTIONS") {
			t.Errorf("want %s and no NODE_OPTIONS in (%v)\n%s", want, err, got)
		}
	}
}

func TestWhenAFailureLeavesTestsUnreached(t *testing.T) {
	const makefile = "-- Makefile --\none:\n\tbats a\ntwo:\n\tbats a\n\tbats b\nlint:\n\tlint\nlast: lint one\nthree:\n\tbats \\\n\t  a\nfirst: three lint\n"
	for _, c := range []struct {
		line, said string
		want       bool
	}{
		{"cd a && bats .", "", false},
		{"npm run build && npm test", "", false},
		{"bats a; bats b", "", false},
		{"bats a && bats b", "", true},
		{"set -e; make test; make e2e", "", true},
		{"go test -failfast ./...", "", true},
		{"npm test", "> tape a && tape b", false},
		{"npm test", "> tape test/a && tape test/b", true},
		{"make one", "make: *** [Makefile:2: one] Error 1", false},
		{"make one two", "make: *** [Makefile:2: one] Error 1", true},
		{"make two", "make: *** [Makefile:4: two] Error 1", true},
		{"yarn workspaces foreach -A run test", "", true},
		{"yarn workspaces foreach -Ap -j 2 run test", "", false},
		{"make last", "make: *** [Makefile:2: one] Error 1", false},
		{"make three", "make: *** [Makefile:10: three] Error 1", false},
		{"make first", "make: *** [Makefile:10: three] Error 1", true},
	} {
		root := t.TempDir()
		unpack(t, makefile, root)
		run := prepare(t, root, c.line, false)
		feed(run.Reader, "1..1\nnot ok 1 - a\n"+c.said)
		if got := run.Finish(1).Cut; got != c.want {
			t.Errorf("%s, which says %q: cut is %t", c.line, c.said, got)
		}
	}
}

func TestOnlyReportsThatTheCommandWroteCount(t *testing.T) {
	report := func(name string) string {
		return `<?xml version="1.0" encoding="ISO-8859-1"?><testsuite name="s"><testcase name="` + name + "\"><failure>\x1b\xff</failure></testcase></testsuite>\n"
	}
	root, outside := t.TempDir(), t.TempDir()
	unpack(t, "-- committed.xml --\n"+report("committed")+"-- copied.xml --\n"+report("copied"), root)
	if out, err := exec.Command("sh", "-c", `cd "$0" && git init -q && git add .`, root).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	unpack(t, "-- stale.xml --\n"+report("stale")+"-- again.xml --\n"+report("again"), root)
	if err := os.Chtimes(filepath.Join(root, "again.xml"), time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	run := prepare(t, root, "./check", false)

	unpack(t, "-- out/new.xml --\n"+report("new")+"-- again.xml --\n"+report("again")+"-- committed.xml --\n"+report("rewritten")+
		"-- out/copy.xml --\n"+report("copied")+"-- pom.xml --\n<project>"+report("other")+"</project>\n", root)
	unpack(t, "-- linked.xml --\n"+report("linked"), outside)
	for link, target := range map[string]string{"link.xml": "linked.xml", "folder": "."} {
		if err := os.Symlink(filepath.Join(outside, target), filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	got := run.Finish(0)
	if expect(t, got, "fail s new", "fail s again"); got.Reading(0).Outcome != Failed {
		t.Errorf("with exit code 0 it is read as %+v", got.Reading(0))
	}
}

func TestOnly(t *testing.T) {
	a, b := ID{"shop/a", "TestA/x"}, ID{"shop/b", "TestB"}
	for _, c := range []struct {
		line, runner string
		ids          []ID
		want         string
	}{
		{"go test -race ./... 2>&1", goTest, []ID{a, b}, "go test -race shop/a shop/b -run '^(TestA|TestB)$' 2>&1"},
		{"go test ./...", goTest, []ID{{Suite: "shop/c"}}, "go test shop/c"},
		{"make test", goTest, []ID{b}, `export GOFLAGS="$(go env GOFLAGS) "'-test.run=^(TestB)$'; make test`},
		{"tox", pytest, []ID{{"t/test_a.py", "T::test_a[1 '2]"}}, `export PYTEST_ADDOPTS="$PYTEST_ADDOPTS -k 'test_a'"; tox`},
		{"npm test", mocha, []ID{{Name: "a > b ($1)"}}, `export OKSTRA_ONLY='a b \(\$1\)'; npm test`},
		{"bats test", tap, []ID{{Name: `shows "$a"`}}, `bats -f '^(shows \\?"\\?\$a\\?")$' test`},
		{"prove -lr t xt", tap, []ID{{"t/a/b.t", "adds"}}, "prove -lr t/a/b.t xt"},
		{"meson setup b && meson test -C b", junit, []ID{{"shop", "adds"}}, "meson setup b && meson test -C b adds"},
		{"make test", goTest, []ID{{Suite: "shop/c"}}, ""},
		{"./check", tap, []ID{b}, ""},
		{"go test ./...", goTest, nil, ""},
	} {
		report := Report{Runners: []string{c.runner}}
		for _, id := range c.ids {
			report.Tests = append(report.Tests, Test{ID: id})
		}
		if got, ok := Only(c.line, report, c.ids); got != c.want || ok != (got != "") {
			t.Errorf("%s for %v became %q, want %q", c.line, c.ids, got, c.want)
		}
		if got, ok := Only(c.line, report, append(c.ids, ID{Name: "unknown"})); ok {
			t.Errorf("%s was narrowed to a test that it did not report: %s", c.line, got)
		}
	}
}

func TestASuiteIsNarrowedToByItsTests(t *testing.T) {
	report := Report{Runners: []string{vitest}, Tests: []Test{{ID: ID{"a.test.ts", "adds"}, File: "a.test.ts"}}}
	if got, _ := Only("npm test", report, []ID{{Suite: "a.test.ts"}}); got != `export OKSTRA_ONLY='a\.test\.ts'; npm test` {
		t.Error(got)
	}
}

func TestOnlyFilesThatTheLineRuns(t *testing.T) {
	for _, c := range [][3]string{
		{"prove -l", "t/a.t", "prove -l t/a.t"},
		{"prove -I t t/*.t", "t/a.t t/b.t", "prove -I t t/a.t t/b.t"},
		{"A=1 bats ./test/ && lint", "test/a.bats", "A=1 bats test/a.bats && lint"},
		{"bats test", "test/slow/a.bats", ""},
		{"bats test", "test/helper.bash", ""},
		{"prove -lr t", "xt/a.t", ""},
		{"cd sub && prove t", "t/a.t", ""},
		{"make test", "t/a.t", ""},
	} {
		if got, ok := OnlyFiles(c[0], strings.Fields(c[1])); got != c[2] || ok != (got != "") {
			t.Errorf("%s for %s became %q", c[0], c[1], got)
		}
	}
}

func TestTheFamilyOfATest(t *testing.T) {
	for name, want := range map[string]string{
		"TestA/b_c": "TestA", "T::test_a[1 2]": "T::test_a", "testA with data set #3": "testA", `testA with data set "b"`: "testA",
		"reads a/b [fast]": "reads a/b [fast]", "test 12": "", "a test 12": "a test 12",
	} {
		if got := (ID{Name: name}).Family().Name; got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTapesAssertionsAreNamedAfterTheirTest(t *testing.T) {
	r := NewReader("", nil)
	for line := range strings.SplitSeq("TAP version 13\n# adds\nok 1 should be strictly equal\n# halves\nnot ok 2 should be strictly equal\n  ---\n    operator: equal\n  ...\n\n1..2\n# tests 2", "\n") {
		r.Line(line)
	}
	expect(t, r.Report(), "pass adds > should be strictly equal", "fail halves > should be strictly equal")
}

func suiteOfSize(tests int) string {
	var out strings.Builder
	for i := range tests {
		fmt.Fprintf(&out, "=== RUN   Test%d\n    a_test.go:1: some words of a log\n--- PASS: Test%[1]d (0.00s)\n", i)
	}
	return out.String() + "=== RUN   TestLast\n--- FAIL: TestLast (0.00s)\nFAIL\tshop\t1s\n"
}

func TestPastItsBoundItCountsPassesAndStillNamesFailures(t *testing.T) {
	r := NewReader("", nil)
	r.held = mostTests - 10
	feed(r, suiteOfSize(100))
	got := r.Report()
	if last := got.Tests[len(got.Tests)-1]; len(got.Tests) > 11 || got.Named || got.Counts != (Counts{Passed: 100, Failed: 1}) || last.Name != "TestLast" {
		t.Errorf("%d tests that end in %v, named %t, counted %+v", len(got.Tests), last, got.Named, got.Counts)
	}
}

func BenchmarkHundredThousandTests(b *testing.B) {
	output := suiteOfSize(100_000)
	b.SetBytes(int64(len(output)))
	b.ReportAllocs()
	for b.Loop() {
		if report := Parse(output); len(report.Tests) != 100_001 {
			b.Fatal(len(report.Tests))
		}
	}
}
