package mutant

import (
	"slices"
	"strings"
	"testing"

	"okstra/internal/code/source"
)

func added(path, content string) source.Patch {
	return source.Change{Path: path, New: content, Created: true}.Read()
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
		{"a.c", "#include <a.h>\nchar *p = f(&q); /* a + b */\nif (ok) return n * 2;", "if (!ok) return n * 2;", "if (ok) return n / 2;"},
		{"A.java", "List<T> all = a < b ? c : d;", "List<T> all = a >= b ? c : d;"},
		{"a.rb", "return a + b unless ok # a == b", "return a + b if ok # a == b", "return a - b unless ok # a == b"},
		{"a.pm", "my %h = @_; go($a) if $a eq $b;", "my %h = @_; go($a) unless $a eq $b;", "my %h = @_; go($a) if $a ne $b;"},
		{"a.lua", "x = a ~= b -- a + b", "x = a == b -- a + b"},
		{"a.sh", "[ -z $a ]; echo $(($1 * 2))", "[ -n $a ]; echo $(($1 * 2))", "[ -z $a ]; echo $(($1 / 2))"},
		{"a.yaml", "a: b == c"},
	} {
		var got []string
		p := added(c[0], c[1])
		for _, m := range Make([]source.Patch{p}, nil) {
			if mutated := p.Mutated(m.Span, m.To, source.Everywhere); !strings.Contains(mutated, m.After) || !strings.Contains(mutated, m.Before) {
				t.Errorf("%s applies as %q", m.ID, mutated)
			}
			if !m.Slight {
				got = append(got, m.After)
			}
		}
		if !slices.Equal(got, c[2:]) {
			t.Errorf("%s: %s\n got %q\nwant %q", c[0], c[1], got, c[2:])
		}
	}
}

func TestMutantsAreFewAndSpread(t *testing.T) {
	const line = "x = a == b && c == d\n"
	long := source.Change{Path: "a.go", Old: strings.Repeat(line, 10), New: strings.Repeat(line, 40),
		Edits: []source.Edit{{Old: source.Span{Start: 10, End: 10}, New: source.Span{Start: 10, End: 40}}}}
	mutants := Make([]source.Patch{long.Read(), added("b.py", "x = a + b")}, nil)
	lines := map[int]bool{}
	for _, m := range mutants {
		if lines[m.Line] || m.File == "a.go" && m.Line <= 10 {
			t.Errorf("%s is on an old line, or on one that has a mutant", m.ID)
		}
		lines[m.Line] = true
	}
	if len(mutants) != Limit || mutants[0].ID != "a.go:11 == -> !=" || !lines[1] || !lines[40] {
		t.Errorf("%+v", mutants)
	}
}

func TestOnlyTokensThatChangedAreMutated(t *testing.T) {
	p := source.Change{Path: "a.go", Old: "x = a + b == c\n", New: "x = a + b == c * d\n"}.Read()
	if got := Make([]source.Patch{p}, nil); len(got) != 1 || got[0].ID != "a.go:1 * -> /" {
		t.Errorf("%+v", got)
	}
}

func TestCodeThatTheTestsNameComesFirst(t *testing.T) {
	p := added("a.py", strings.Repeat("x = a == b\n", 3*mostLines)+"def twice(n):\n    return n + n\n")
	if got := Make([]source.Patch{p}, map[string]bool{"twice": true}); got[0].After != "return n - n" {
		t.Errorf("%+v", got[0])
	}
}
