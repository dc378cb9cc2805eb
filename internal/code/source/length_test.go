package source_test

import (
	"fmt"
	"testing"

	"okstra/internal/code/source"
)

func TestAFunctionThatGrowsPastTheLimitIsFound(t *testing.T) {
	for _, c := range [][4]string{
		{"a.go", "", "func (c Cart) Sum(\n\tn int,\n) int {\n\treturn n\n}\n\nfunc short() {}\n\nvar x = 1\n", "[{Sum 1 5}]"},
		{"a.go", "", "func a() {\n\ts := `\nraw\nend`\n}\n", "[{a 1 5}]"},
		{"a.py", "", "class Cart:\n    def sum(self):\n        a = 1\n\n        return a\n\n    def b(self):\n        pass\n", "[{sum 2 4}]"},
		{"a.ts", "", "export const sum = (a) => {\n  b()\n  c()\n}\n", "[{sum 1 4}]"},
		{"a.rs", "", "impl A {\n    pub fn sum() {\n        b();\n        c();\n    }\n    fn d() {}\n}\n", "[{sum 2 4}]"},
		{"a.go", "func a() {\n\tb()\n\tc()\n}\n", "func a() {\n\tb()\n\tc()\n\td()\n}\n", "[]"},
	} {
		if got := fmt.Sprint(source.Change{Path: c[0], Old: c[1], New: c[2]}.Outgrown(3)); got != c[3] {
			t.Errorf("%q has %s, want %s", c[2], got, c[3])
		}
	}
}
