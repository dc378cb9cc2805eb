package mutant

import (
	"strings"
	"testing"

	"okstra/internal/code/source"
)

func TestANewFunctionIsEmptied(t *testing.T) {
	for _, c := range []struct{ file, code, want string }{
		{"a.go", "func (c Cart) All(x any) []struct{} { return c.all }\n", "[]struct{} { defer func() { _ = recover() }(); panic(0); return c.all }"},
		{"src/a.rs", "pub fn name<T>(a: T) -> String {\n    show(a)\n}\n", "-> String { return Default::default();\n"},
		{"a.py", "def add(cart,\n        item):\n\n    for i in item:\n        cart.append(i)\n", "\n    return\n    for i in item:"},
		{"a.ts", "export const add = async (cart: Cart): Promise<void> => {\n  cart.push(1)\n}\n", "=> { return;\n"},
		{"a.js", "class A {\n  add(x) {\n    if (x) {\n      f(x)\n    }\n  }\n}\n", "add(x) { return;\n"},
		{"a.c", "static void add(int *p)\n{\n  f(p);\n}\n", "{ if (1 > 0) return;\n"},
		{"a.rb", "def add(x)\n  f(x)\nend\n", "\nreturn;   f(x)"},
		{"a.pm", "sub add {\n  f(@_);\n}\n", "{ return;\n"},
		{"tool", "#!/bin/sh\necho hi\n", "\nexit 0; echo hi"},
	} {
		p := added(c.file, c.code)
		mutants := Emptied([]source.Patch{p}, nil)
		if len(mutants) != 1 {
			t.Errorf("%s: %+v", c.file, mutants)
			continue
		}
		if got := p.Mutated(mutants[0].Span, mutants[0].To, source.Everywhere); !strings.Contains(got, c.want) {
			t.Errorf("%s became %q", c.file, got)
		}
		if old := (source.Change{Path: c.file, Old: c.code, New: c.code}); len(Emptied([]source.Patch{old.Read()}, nil)) > 0 {
			t.Errorf("%s: an old function is emptied", c.file)
		}
	}
}
