package testscan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"okstra/internal/code/source"
)

// change takes every line of now that old lacks as added.
func change(path, old, now string) source.Change {
	c := source.Change{Path: path, Old: old, New: now, Deleted: now == ""}
	for i, line := range strings.Split(now, "\n") {
		if !slices.Contains(strings.Split(old, "\n"), line) {
			c.Added = append(c.Added, i+1)
		}
	}
	return c
}

func signals(changes ...source.Change) string {
	var found []string
	for _, hit := range Scan(changes).Hits {
		found = append(found, fmt.Sprintf("%d %s", hit.Line, hit.Signal))
	}
	return strings.Join(found, ", ")
}

func TestSkippedAndRemovedTests(t *testing.T) {
	const (
		goTest = "func TestA(t *testing.T) {\n\tcheck(t, 1)\n}\n"
		pyTest = "def test_a():\n    assert f('''\nx''') == 1\n"
		jsTest = "it('a', () => {\n  expect(f()).toBe(1)\n})\n"
		rsTest = "#[test]\nfn a() { assert!(f()) }\n"
		macros = "#[cfg(test)]\nmod tests {\nmacro_rules! t { ($n:ident, $x:expr) => { #[test] fn $n() { assert!(f($x)) } }; }\nt!(a, 1);\nt!(b, 2);\n}\n"
	)
	edit := func(text, from, to string) string { return strings.Replace(text, from, to, 1) }
	for _, c := range [][4]string{
		{"a_test.go", "", edit(goTest, "\t", "\tt.Skip()\n\t"), "2 skipped-new-test"},
		{"a_test.go", "", edit(goTest, "\t", "\tif testing.Short() {\n\t\tt.Skip()\n\t}\n\t"), ""},
		{"a_test.go", goTest, edit(goTest, "\t", "\tif ci {\n\t\tt.Skip()\n\t}\n\t"), "3 skipped-existing-test"},
		{"a_test.go", goTest, "//go:build ignore\n\npackage a\n" + goTest, "1 skipped-existing-test"},
		{"a_test.go", goTest, "", "1 removed-test"},
		{"a_test.go", goTest, edit(goTest, "TestA", "xTestA"), "1 removed-test"},
		{"a_test.go", goTest, "/*\n" + goTest + "*/", "1 removed-test"},
		{"a_test.go", goTest, edit(goTest, "\t", "\treturn\n\t"), "1 removed-test"},
		{"a_test.go", goTest, edit(edit(goTest, "TestA", "TestB"), "1", "2"), "1 removed-test"},
		{"a_test.go", goTest, edit(goTest, "TestA", "TestB"), ""},
		{"a_test.go", goTest, edit(goTest, "1", "2"), ""},
		{"src/lib.rs", rsTest, edit(rsTest, "fn a", "fn b") + "#[test]\n#[cfg(unix)]\nfn a() { g() }", ""},
		{"test_a.py", "def test_a():\n a()\n b()\n c()\n d()\n", "def test_b():\n a()\n b()\n c()\n e()\n", ""},
		{"test_a.py", "", "@pytest.mark.skip(\n  reason='x')\n@other\n" + pyTest, "1 skipped-new-test"},
		{"test_a.py", "", "@pytest.mark.skipif(WIN, reason='x')\n" + pyTest, ""},
		{"test_a.py", "", "@unittest.skip('x')\nclass T:\n    def test_a(self): f()\n" + pyTest, "1 skipped-new-test"},
		{"test_a.py", pyTest, "@pytest.mark.xfail\n" + pyTest, "1 skipped-existing-test"},
		{"test_a.py", pyTest, "pytestmark = pytest.mark.skip\n" + pyTest, "1 skipped-existing-test"},
		{"test_a.py", pyTest, "def test_a():\n    pass\n", "1 removed-test"},
		{"test_a.py", pyTest, edit(pyTest, "test_a", "test_b") + "    assert g()\n", ""},
		{"test_a.py", "@skip('x')\n" + pyTest, "@skip('y')\n" + pyTest, ""},
		{"a.test.js", "", edit(jsTest, "it", "it.skip"), "1 skipped-new-test"},
		{"a.test.js", "", edit(jsTest, "'a',", "'a', { skip: true },"), "1 skipped-new-test"},
		{"a.test.js", "", edit(jsTest, "it", "it.only.each([1])"), "1 focused-test"},
		{"a.test.js", "", edit(jsTest, "it", "it.skipIf(win)") + "/a/.test('a'); list({ skip: true })", ""},
		{"a.test.js", jsTest, "describe.skip('d', () => {\n" + jsTest + "})", "1 skipped-existing-test"},
		{"a.test.js", jsTest, edit(jsTest, "it('a'", "xit('b'"), "1 skipped-existing-test"},
		{"a.test.js", jsTest, "describe('d', () => {\n  test(\"b\", () => { expect(f()).toBe(1); });\n})", ""},
		{"src/lib.rs", macros, edit(macros, "t!(b, 2);", ""), "5 removed-test"},
		{"src/lib.rs", macros, edit(macros, "t!(b, 2);", "t!(b, 3);\nt!(c, 4);"), ""},
		{"src/lib.rs", "", "#[ignore]\n" + rsTest, "1 skipped-new-test"},
		{"src/lib.rs", rsTest, edit(rsTest, "fn", "#[ignore = \"x\"]\nfn"), "2 skipped-existing-test"},
		{"src/lib.rs", rsTest, edit(rsTest, "#[test]", ""), "1 removed-test"},
	} {
		if got := signals(change(c[0], c[1], c[2])); got != c[3] {
			t.Errorf("%s\nbecame\n%s\nand gave %q, want %q", c[1], c[2], got, c[3])
		}
	}
	if got := signals(change("src/lib.rs", rsTest, "fn f() {}"), change("tests/f.rs", "", rsTest)); got != "" {
		t.Errorf("a moved test gave %q", got)
	}
	if got := signals(source.Change{OldPath: "a_test.go", Path: "a_test.go.off", Old: goTest, New: goTest}); got != "1 removed-test" {
		t.Errorf("a file renamed out of the tests gave %q", got)
	}
}

func TestEveryTestFileIsAccountedFor(t *testing.T) {
	r := Scan([]source.Change{change("spec/a_spec.rb", "", "x"), change("test_a.py", "", "def test_a(): f()"), change("a.py", "", "x"), change("a.rs", "", "fn a() {}")})
	if !slices.Equal(r.Scanned, []string{"test_a.py"}) || len(r.Skipped) != 1 || r.Skipped[0].File != "spec/a_spec.rb" || !slices.Equal(r.NewTests, []string{"test_a"}) {
		t.Errorf("%+v", r)
	}
}

func TestAnyTextCanBeScannedAndIsNoHitUnchanged(t *testing.T) {
	parts := strings.Split("\"|'|`|'''|\\|\n|    |#|{|}|(|)|[|]|:|,|=>|\xff|@|def test_a|class A|it|.each|.skip|describe(|#[test]|fn a|func TestA(t) {|patch('a')|vi.mock('./a'|a.b = lambda", "|")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 30).Draw(t, "text"), "")
		for _, paths := range [][2]string{{"a_test.go", "a.go"}, {"test_a.py", "a.py"}, {"a.test.js", "a.js"}, {"tests/a.rs", "a.rs"}} {
			Scan([]source.Change{change(paths[0], "", text), change(paths[1], "", text)})
			if got := signals(change(paths[0], text, text)); got != "" {
				t.Fatalf("%s gave %s", paths[0], got)
			}
		}
	})
}
