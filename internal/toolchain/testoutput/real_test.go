package testoutput

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A trial is a command in one of the projects in testdata/projects, and what must be read from it.
// testdata/captures has what the real runner printed and wrote, and the soak test runs it anew.
type trial struct {
	name, project, line string
	// plain runs it as it is, without having it name its tests.
	plain bool
	// want is as describe gives it, in any order.
	want []string
	// only is the name of a test to which the line can be narrowed, and not one that it then leaves out.
	only, not string
}

func plus(lines []string, more ...string) []string { return slices.Concat(lines, more) }

func in(suite string, lines ...string) (placed []string) {
	for _, line := range lines {
		status, name, _ := strings.Cut(line, " ")
		placed = append(placed, status+" "+strings.TrimSpace(suite+" "+name))
	}
	return placed
}

func failures(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.HasPrefix(line, "pass") || strings.HasPrefix(line, "skip") })
}

var (
	ofGo = plus(in("shop/cart", "pass TestAdds", "pass TestPrints", "fail TestGroup", "pass TestGroup/is_right", "fail TestGroup/is_wrong", "skip TestLater"),
		"unbuilt shop/broken", "fail shop/crash TestCrashes", "cut")
	ofPython = func(suite, class string) []string {
		return in(suite, "pass "+class+"test_adds", "pass "+class+"test_prints", "fail "+class+"test_wrong", "began "+class+"test_absent", "fail "+class+"test_crashes", "skip "+class+"test_later")
	}
	ofUnittest = plus(ofPython("test_cart.CartTest", ""), "unbuilt test_broken")
	ofPytest   = plus(ofPython("test_cart.py", "CartTest::"), "unbuilt test_broken.py")
	ofCart     = []string{"pass adds", "pass cart > prints", "fail cart > total > is wrong", "began cart > absent", "fail cart > crashes", "skip cart > later"}
	ofMocha    = plus(ofCart, "pass is elsewhere")
	ofNode     = plus(ofMocha, "unbuilt broken.test.js")
	ofJest     = plus(in("cart.test.js", ofCart...), "pass other.test.js is elsewhere", "unbuilt broken.test.js")
	ofCargo    = in("shop src/lib.rs", "pass tests::adds", "fail tests::wrong", "pass tests::panics", "skip tests::later")
	ofRSpec    = in("Cart", "pass adds", "fail is wrong", "began absent", "fail crashes", "skip later")
	ofMinitest = in("CartTest", "pass test_adds", "fail test_wrong", "began test_absent", "fail test_crashes", "skip test_later")
	ofPHPUnit  = in("CartTest", "pass testAdds", "fail testWrong", "began testAbsent", "fail testCrashes", "skip testLater")
	ofJava     = in("shop.CartTest", "pass adds", "fail wrong", "skip later")
	ofPackages = []string{"pass a: adds", "pass b: adds", "fail b: is wrong"}
)

var trials = []trial{
	{name: "go", project: "go", line: "go test ./...", want: ofGo, only: "TestGroup/is_wrong", not: "TestAdds"},
	{name: "go-make", project: "go", line: "make test", want: ofGo, only: "TestAdds", not: "TestGroup"},
	{name: "go-json", project: "go", line: "go test -json ./... | cat", want: ofGo},
	{name: "go-plain", project: "go", line: "go test -skip Prints ./...", plain: true, want: plus(failures(ofGo), "unnamed")},

	{name: "unittest", project: "python", line: "make test", want: ofUnittest, only: "test_adds", not: "test_wrong"},
	{name: "unittest-tail", project: "python", line: "python3 -m unittest subtests 2>&1 | tail -n 3", want: []string{"unnamed"}},
	{name: "unittest-v", project: "python", line: "PYTHONPATH=. python3 -m unittest", want: ofUnittest},
	{name: "unittest-plain", project: "python", line: "python3 -m unittest -k wrong -k adds", plain: true, want: []string{"fail test_cart.CartTest test_wrong", "unbuilt test_broken", "unnamed"}},
	{name: "unittest-subtests", project: "python", line: "python3 -m unittest -f subtests", want: in("subtests.Each", "skip test_skipped", "fail test_one_wrong")},
	{name: "unittest-subtests-v", project: "python", line: "python3 -m unittest -v subtests", plain: true, want: in("subtests.Each", "skip test_skipped", "fail test_one_wrong")},
	{name: "pytest", project: "python", line: "pytest -x", want: ofPytest, only: "CartTest::test_adds", not: "CartTest::test_wrong"},
	{name: "pytest-qq", project: "python", line: "pytest -qq | cat", want: ofPytest},
	{name: "pytest-qq-plain", project: "python", line: "pytest -qq test_cart.py", plain: true, want: plus(failures(ofPython("test_cart.py", "CartTest::")), "unnamed")},
	{name: "pytest-xdist", project: "python", line: "pytest -n 2 --color=yes --junitxml=out/report.xml", want: ofPytest},
	{name: "pytest-params", project: "python", line: "pytest params.py", want: in("params.py", "fail test_each[a - b]", "pass test_each[c] d]")},
	{name: "pytest-subtests", project: "python", line: "pytest subtests.py -k wrong", want: []string{"fail subtests.py Each::test_one_wrong"}},

	{name: "jest", project: "js", line: "npm test", want: ofJest, only: "is elsewhere", not: "adds"},
	{name: "jest-and", project: "js", line: "npm run both", want: plus(ofJest, "cut")},
	{name: "vitest", project: "js", line: "npm run vitest", want: ofJest, only: "is elsewhere", not: "adds"},
	{name: "vitest-plain", project: "js", line: "npm run vitest", plain: true, want: plus(failures(ofJest), "unnamed")},
	{name: "mocha", project: "js", line: "npm run mocha -- --bail", want: ofMocha, only: "cart > prints", not: "adds"},
	{name: "mocha-plain", project: "js", line: "mocha cart.test.js -ig prints", plain: true, want: plus(ofCart[:1], ofCart[2:]...)},
	{name: "bun", project: "js", line: "bun test", want: ofJest, only: "is elsewhere", not: "adds"},
	{name: "node20-tap", project: "node", line: "node --test --test-reporter=tap", want: ofNode, only: "cart > prints", not: "adds"},
	{name: "node20-spec", project: "node", line: "node --test --test-reporter=spec", want: ofNode},
	{name: "node22-tap", project: "node", line: "node22 --test", want: ofNode},
	{name: "node22-spec", project: "node", line: "node22 --test --test-reporter=spec", want: ofNode},
	{name: "node22-none", project: "node", line: "node22 --test --test-name-pattern=none other.test.js; node22 --test --test-reporter=spec --test-name-pattern=none other.test.js"},
	{name: "pnpm", project: "workspace", line: "pnpm -r --no-bail test", want: ofPackages},
	{name: "turbo", project: "workspace", line: "mv npm.json package.json && rm pnpm-*; turbo run test --continue", want: ofPackages},

	{name: "cargo", project: "cargo", line: "cargo test -q --offline", want: plus(ofCargo, "pass other tests/other.rs elsewhere", "pass shop doc src/lib.rs - total"), only: "tests::adds", not: "tests::wrong"},
	{name: "cargo-plain", project: "cargo", line: "cargo test --offline", plain: true, want: plus(ofCargo, "cut")},

	{name: "rspec", project: "ruby", line: "rspec spec", want: ofRSpec, only: "Cart adds"},
	{name: "rspec-plain", project: "ruby", line: "rspec", plain: true, want: plus(failures(ofRSpec), "unnamed")},
	{name: "rspec-broken", project: "ruby", line: "rspec broken", want: []string{"unbuilt broken/broken_spec.rb", "cut"}},
	{name: "minitest", project: "ruby", line: "rake test", want: ofMinitest, only: "test_adds", not: "test_wrong"},
	{name: "minitest-v", project: "ruby", line: "rake test TESTOPTS=-v", plain: true, want: ofMinitest},
	{name: "ruby-test-unit", project: "ruby", line: "ruby -Ilib unit.rb", want: ofMinitest, only: "test_adds", not: "test_wrong"},
	{name: "phpunit", project: "php", line: "make test", want: ofPHPUnit, only: "testAdds", not: "testWrong"},
	{name: "phpunit-plain", project: "php", line: "make test", plain: true, want: plus(failures(ofPHPUnit), "unnamed")},

	{name: "ctest", project: "c", line: "cmake -B b && ctest --test-dir b --output-on-failure --output-junit report.xml", want: []string{"pass adds", "fail wrong", "unbuilt absent", "skip later"}, only: "adds", not: "wrong"},
	{name: "meson", project: "c", line: "meson setup --reconfigure m || meson setup m && meson test -C m", want: in("shop", "pass adds", "fail wrong", "skip later")},
	{name: "bats", project: "tap", line: "bats test", want: []string{"pass adds", "fail is wrong", "began absent", "skip later"}, only: "adds", not: "is wrong"},
	{name: "prove", project: "tap", line: "prove", want: plus(in("t/cart.t", "pass adds", "pass group > is right", "fail group > is wrong"), "pass t/other.t is elsewhere", "unbuilt t/broken.t")},
	{name: "prove-plain", project: "tap", line: "prove", plain: true, want: []string{"fail t/cart.t", "pass t/other.t", "unbuilt t/broken.t", "unnamed"}},
	{name: "maven", project: "java", line: "mvn -B -o -s settings.xml test", want: plus(ofJava, "pass shop.OtherTest elsewhere"), only: "elsewhere", not: "adds"},
	{name: "gradle", project: "java", line: "gradle --offline --no-daemon test", want: plus(ofJava, "pass shop.OtherTest elsewhere"), only: "elsewhere", not: "adds"},
}

// describe gives a line for each test, and one each if the report is unnamed or cut. A test that is Unbuilt and Began is "began".
func describe(r Report) (lines []string) {
	for _, t := range r.Tests {
		status := string(t.Status)
		if t.Began {
			status = "began"
		}
		lines = append(lines, status+" "+strings.TrimSpace(t.Suite+" "+t.Name))
	}
	if !r.Named {
		lines = append(lines, "unnamed")
	}
	if r.Cut {
		lines = append(lines, "cut")
	}
	slices.Sort(lines)
	return lines
}

func expect(t *testing.T, r Report, want ...string) {
	t.Helper()
	got := describe(r)
	lacks := slices.DeleteFunc(slices.Clone(want), func(line string) bool { return slices.Contains(got, line) })
	extra := slices.DeleteFunc(got, func(line string) bool { return slices.Contains(want, line) })
	if len(lacks)+len(extra) > 0 {
		t.Errorf("the report of %q lacks %q, and should not have %q", r.Runners, lacks, extra)
	}
}

// unpack writes the files of an archive, each of which follows a line "-- NAME --", and returns what comes before the first.
func unpack(t testing.TB, archive, dir string) string {
	t.Helper()
	heading := regexp.MustCompile(`(?m)^-- (\S+) --\n`)
	parts := heading.Split(archive, -1)
	for i, m := range heading.FindAllStringSubmatch(archive, -1) {
		name := filepath.Join(dir, m[1])
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(parts[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return parts[0]
}

func testdata(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func prepare(t testing.TB, root, line string, name bool) *Run {
	t.Helper()
	run, err := Command{Options: Options{Root: root, Name: name}, Line: line, Dir: root, Scratch: filepath.Join(t.TempDir(), "scratch"), Getenv: os.Getenv}.Prepare(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func feed(r *Reader, output string) (shown string) {
	var all strings.Builder
	for line := range strings.Lines(output) {
		for _, line := range r.Line(strings.TrimRight(line, "\r\n")) {
			all.WriteString(line + "\n")
		}
	}
	return all.String()
}

func TestCapturesOfRealRunners(t *testing.T) {
	for _, c := range trials {
		t.Run(c.name, func(t *testing.T) {
			root := t.TempDir()
			unpack(t, testdata(t, "projects/"+c.project), root)
			run := prepare(t, root, c.line, !c.plain)
			heading, output, _ := strings.Cut(unpack(t, strings.ReplaceAll(testdata(t, "captures/"+c.name), "/tree", run.root), root), "\n")
			var exitCode int
			if _, err := fmt.Sscanf(heading, "exit %d", &exitCode); err != nil {
				t.Fatal(err)
			}
			if shown := feed(run.Reader, output); strings.Contains(shown, hookMark) || !c.plain && regexp.MustCompile(`test_adds \(|::test_adds`).MatchString(shown) {
				t.Errorf("it shows what only okstra asked for:\n%s", shown)
			}
			expect(t, run.Finish(exitCode), c.want...)
		})
	}
}
