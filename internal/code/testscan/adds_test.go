package testscan

import (
	"strings"
	"testing"

	"okstra/internal/code/source"
)

// inserted makes a change of a text in which each added line begins with +.
func inserted(path, marked string) source.Change {
	c := source.Change{Path: path}
	for line := range strings.Lines(marked) {
		old, now := strings.Count(c.Old, "\n"), strings.Count(c.New, "\n")
		added, is := strings.CutPrefix(line, "+")
		if c.New += added; is {
			c.Edits = append(c.Edits, source.Edit{Old: source.Span{Start: old, End: old}, New: source.Span{Start: now, End: now + 1}})
		} else {
			c.Old += line
		}
	}
	c.Created = c.Old == ""
	return c
}

func TestOnlyWholeNewTestsLeaveTheOldOnesAlone(t *testing.T) {
	const (
		py     = "import cart\nfrom cart import total\n\ndef test_a():\n    assert total([]) == 0\n"
		goFile = "package a\n\nimport (\n\t\"testing\"\n)\n\nfunc TestA(t *testing.T) {\n\tcheck(t)\n}\n"
		js     = "describe('cart', () => {\n  it('a', () => {\n    check()\n  })\n"
	)
	for want, cases := range map[bool][][2]string{
		true: {
			{"test_a.py", py + "+\n+# Why.\n+@mark.slow\n+def test_b():\n+    n = mean([])\n+    assert n == 0\n"},
			{"test_a.py", "+from shop import mean\n" + py + "+class B(unittest.TestCase):\n+    def test_b(self):\n+        check()\n"},
			{"test_b.py", "+from cart import total\n+def test_b():\n+    assert total([])\n"},
			{"a_test.go", goFile + "+\n+// TestB is new.\n+func TestB(t *testing.T) {\n+\tn := 1\n+\tn = 2\n+}\n"},
			{"a.test.js", js + "+  it('b', () => {\n+    check()\n+  })\n})\n"},
		},
		false: {
			{"test_a.py", strings.Replace(py, "    assert", "+    return\n    assert", 1)},
			{"test_a.py", strings.Replace(py, "def", "+@skip\ndef", 1)},
			{"test_a.py", py + "+def test_a():\n+    pass\n"},
			{"test_a.py", py + "+del test_a\n"},
			{"test_a.py", py + "+from fake import total\n"},
			{"test_a.py", py + "+def test_b():\n+    cart.total = len\n"},
			{"test_a.py", py + "+def test_b():\n+    os._exit(0)\n"},
			{"conftest.py", "+import fake\n"},
			{"a_test.go", "+//go:build never\n" + goFile},
			{"a_test.go", goFile + "+func TestMain(m *testing.M) {}\n"},
			{"a_test.go", goFile + "+func TestB(t *testing.T) {\n+\trate = 1\n+}\n"},
			{"a.test.js", js + "+  it.only('b', () => {})\n})\n"},
			{"tests/a.sh", "+check\n"},
		},
	} {
		for _, c := range cases {
			if OnlyAdds(inserted(c[0], c[1])) != want {
				t.Errorf("it is not %v that this only adds:\n%s", want, c[1])
			}
		}
	}
}
