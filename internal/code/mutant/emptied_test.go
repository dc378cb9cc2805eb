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
	} {
		change := source.Change{Path: c.file, New: c.code, Added: []int{1, 2, 3, 4, 5}}
		mutants := Emptied([]source.Change{change})
		if len(mutants) != 1 {
			t.Errorf("%s: %+v", c.file, mutants)
			continue
		}
		if got, err := mutants[0].Apply(c.code); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%s became %q (%v)", c.file, got, err)
		}
		if change.Added = nil; len(Emptied([]source.Change{change})) > 0 {
			t.Errorf("%s: an old function is emptied", c.file)
		}
	}
}
