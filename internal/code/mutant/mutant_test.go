package mutant

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/code/source"
)

func added(path, content string) source.Change {
	c := source.Change{Path: path, New: content}
	for i := range strings.Count(content, "\n") + 1 {
		c.Added = append(c.Added, i+1)
	}
	return c
}

func TestWhatEachLineBecomes(t *testing.T) {
	for _, c := range [][]string{
		{"a.go", "if a < b && !c {", "if a >= b && !c {", "if a < b || !c {", "if a < b && c {"},
		{"a.go", "if ok {", "if ! ok {"},
		{"a.go", "if v, ok := m[k]; ok {"},
		{"a.go", "return a*b, true", "return a/b, true", "return a*b, false"},
		{"a.go", "func f(p *T, s []*T, c <-chan int) { x := \"a\" + y; z := -1 } // a == b"},
		{"a.go", `return "free"`, `return ""`},
		{"a.py", "if not cart:", "if  cart:"},
		{"a.py", "if cart:", "if not cart:"},
		{"a.py", "    return 0", "return 1"},
		{"a.py", "y = [x for x in xs if x is not None]", "y = [x for x in xs if x is None]"},
		{"a.py", "return sum(prices)", "return None and sum(prices)"},
		{"a.py", "def f(a, *, b, **c) -> int: 'a < b'"},
		{"a.py", "if __name__ == '__main__':"},
		{"a.ts", "const m: Map<string, Array<T>> = f<T>(x!);"},
		{"a.ts", "interface A {\n ok: true\n}\nimport * as b from 'b'"},
		{"a.ts", "if (items.length) go(a === b)", "if (!items.length) go(a === b)", "if (items.length) go(a !== b)"},
		{"a.tsx", "x = <p a={n > 1}>1 + 2 is true</p>", "x = <p a={n <= 1}>1 + 2 is true</p>"},
		{"a.rs", "fn f<T: Clone + Send>(x: &&T) -> Vec<T> { g(|| *x); vec![] }"},
		{"a.rs", "if let Some(x) = y {"},
		{"a.rs", "a.is_some() || n >= 2", "a.is_some() && n >= 2", "a.is_some() || n < 2", "a.is_none() || n >= 2"},
		{"a.rs", "#[cfg(test)]\nmod tests {\n let a = 1 == 1;\n}"},
		{"a_test.go", "if a == b {"},
	} {
		var got []string
		for _, m := range Make([]source.Change{added(c[0], c[1])}).Mutants {
			if mutated, err := m.Apply(c[1]); err != nil || strings.TrimSpace(mutated) != m.After {
				t.Errorf("%s applies as %q, %v", m.ID, mutated, err)
			}
			got = append(got, m.After)
		}
		if !slices.Equal(got, c[2:]) {
			t.Errorf("%s: %s\n got %q\nwant %q", c[0], c[1], got, c[2:])
		}
	}
}

func TestMutantsAreFewSpreadAndStable(t *testing.T) {
	long := added("a.go", strings.Repeat("x = a == b && c == d\n", 40))
	long.Added = long.Added[10:]
	changes := []source.Change{long, added("b.py", "x = a + b"), added("c.rb", "a == b")}
	set := Make(changes)
	lines := map[int]bool{}
	for _, m := range set.Mutants {
		if lines[m.Line] || m.File == "a.go" && m.Line <= 10 {
			t.Errorf("%s is on an old line, or on one that has a mutant", m.ID)
		}
		lines[m.Line] = true
	}
	if len(set.Mutants) != Limit || set.Mutants[0].ID != "a.go:11 == -> !=" || !lines[1] || !lines[40] || !slices.Equal(set.NotChecked, []string{"c.rb"}) {
		t.Errorf("%+v", set)
	}
	slices.Reverse(changes)
	if diff := cmp.Diff(set, Make(changes)); diff != "" {
		t.Errorf("the order of the files matters:\n%s", diff)
	}
	if _, err := set.Mutants[0].Apply("other"); err == nil {
		t.Error("a mutant was applied to other content")
	}
}
