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

var shop = []source.Change{
	change("shop/cart.py", "", "from .rates import rate\ndef total(c):\n    return rate()\nclass Cart:\n    def sum(self): pass\n    def save(self): pass\n    def _tax(self): pass\n    def _now(self): pass\n"),
	change("shop/rates.py", "", "def rate():\n    return 1\n"),
	change("src/cart.ts", "", "export function total(c) { return 1 }\nexport class Cart {\n  sum() {}\n  private tax() {}\n}\n"),
	change("src/rates.ts", "", "export const rate = () => 1\n"),
	change("cart.go", "", "package shop\nvar Total = func() int { return 1 }\nvar now = func() int { return 1 }\nfunc (c Cart) Sum() int { return 1 }\n"),
}

func TestSelfMocks(t *testing.T) {
	const py, ts, goFile, rs = "tests/test_cart.py", "src/cart.test.ts", "cart_test.go", "src/lib.rs"
	for _, c := range [][3]string{
		{py, "@patch(\n  'shop.cart.total', return_value=0)\ndef test_a(m):\n    assert cart.total([]) == 0", "1 patched-subject"},
		{py, "def test_a(monkeypatch):\n    monkeypatch.setattr(cart, 'total', lambda c: 0)\n    assert cart.total([]) == 0", "2 patched-subject"},
		{py, "import cart\ncart.total = lambda c: 0\nassert cart.total([]) == 0", "2 patched-subject"},
		{py, "def test_a():\n    with patch.object(Cart, 'sum'):\n        assert Cart().sum()", "2 patched-subject"},
		{py, "def test_a():\n    c = Mock()\n    c.sum.return_value = 3\n    assert c.sum() == 3", "3 patched-subject"},
		{py, "def test_a():\n    c = Cart()\n    with patch.object(c, '_tax'):\n        assert c.sum()", "3 patched-object"},
		{py, "def test_a():\n    c = Cart()\n    assert c._tax() == 1", "3 private-member"},
		{py, "def total(c):\n    return 0\ndef test_a():\n    assert total([]) == 0", "1 redefined-subject"},
		{py, "sys.modules['shop.cart'] = MagicMock()", "1 mocked-module"},
		{py, "@patch('shop.cart.rate')\n@patch('shop.rates.rate')\ndef test_a(m, n):\n    assert total([])", ""},
		{py, "def test_a():\n    c = Cart()\n    with patch('shop.cart.time.time'), patch.object(c, '_now'):\n        assert c.sum() == time.time()", ""},
		{py, "def test_a():\n    repo.save.return_value = 1\n    assert Cart(repo).save()", ""},
		{py, "def test_a():\n    with patch('shop.cart.total'):\n        checkout()\ndef test_b():\n    assert total([])", ""},
		{py, "def test_a():\n    # cart.total = lambda c: 0\n    '''patch('shop.cart.total')'''\n    assert cart.total(self._items)", ""},
		{py, "def test_a():\n    with patch.object(cart, 'total', wraps=cart.total):\n        assert cart.total([])", ""},

		{ts, "import { total } from './cart'\nvi.mock('./cart.js', () => ({ total: () => 0 }))", "2 mocked-module"},
		{ts, "vi.mock('./cart', async (importOriginal) => ({ ...await importOriginal(), total: () => 0 }))\nit('a', () => { total() })", "1 patched-subject"},
		{ts, "it('a', () => {\n  vi.spyOn(cart, 'total')\n    .mockReturnValue(0)\n  expect(cart.total()).toBe(0)\n})", "2 patched-subject"},
		{ts, "it('a', () => {\n  const c = new Cart()\n  jest.spyOn(c as any, 'tax').mockReturnValue(0)\n  c.sum()\n})", "3 patched-object"},
		{ts, "it('a', () => {\n  const c = new Cart()\n  expect((c as any).tax()).toBe(c['tax']())\n})", "3 private-member"},
		{ts, "const total = () => 0\nit('a', () => { expect(total()).toBe(0) })", "1 redefined-subject"},
		{ts, "import { total } from './cart'\nimport { rate } from './rates'\nvi.mock('./rates')\nvi.mock('../db/cart')\nvi.mock('node:fs')", ""},
		{ts, "it('a', () => {\n  const spy = vi.spyOn(cart, 'total')\n  cart.total()\n  vi.spyOn(Date, 'now').mockReturnValue(1)\n  Date.now()\n})", ""},

		{goFile, "func TestA(t *testing.T) {\n\tTotal = func() int { return 0 }\n\t_ = Total()\n}", "2 patched-subject"},
		{goFile, "func TestA(t *testing.T) {\n\tm.On(\"Sum\").Return(1)\n\t_ = m.Sum()\n}", "2 patched-subject"},
		{goFile, "func TestA(t *testing.T) {\n\tnow = func() int { return 0 }\n\tc.items = nil\n\tm.EXPECT().Sum()\n\t_ = Total() + c.Sum() + helper()\n}", ""},

		{rs, "pub fn total() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    fn total() -> u8 { 0 }\n    #[test]\n    fn a() { assert_eq!(total(), 0) }\n}", "4 redefined-subject"},
		{rs, "fn total() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn total() { assert_eq!(super::total(), 1) }\n}", ""},
	} {
		if got := signals(append(slices.Clone(shop), change(c[0], "", c[1]))...); got != c[2] {
			t.Errorf("%s\ngave %q, want %q", c[1], got, c[2])
		}
		if got := signals(append(slices.Clone(shop), change(c[0], c[1], c[1]+"\n\n"))...); got != "" {
			t.Errorf("%s\nis old, and gave %q", c[1], got)
		}
	}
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
