package source_test

import (
	"strings"
	"testing"

	"okstra/internal/code/source"
)

func TestDriftIsAChangeToWhatThePlanReliesOn(t *testing.T) {
	files := map[string]string{
		"a.go":   "package a\n\nconst most = 3\n\n// average is the mean.\nfunc average() int {\n\treturn sum(\"a b\") / 2\n}\n\nfunc sum(s string) int { return 1 }\n\nfunc label() string { return \"x\" }\n",
		"a.py":   "def average(x):\n    if x:\n        f()\n    g()  # why\n",
		"a.yaml": "a:\n  b: 1\n",
	}
	for _, c := range []struct {
		file, about, from, to string
		want                  source.Bearing
	}{
		{"a.go", "guard average", "is the mean", "is new", source.Cosmetic},
		{"a.go", "guard average", ") / 2", ")/2 // half\n", source.Cosmetic},
		{"a.go", "guard average", `"x"`, `"y"`, source.Elsewhere},
		{"a.go", "guard average", "func label", "func more() {}\nfunc label", source.Elsewhere},
		{"a.go", "guard average, in a new more", "func label", "func more() {}\nfunc label", source.Bears},
		{"a.go", "guard the division", `"x"`, `"y"`, source.Bears},
		{"a.go", "guard average", "a b", "a  b", source.Bears},
		{"a.go", "guard average", "return 1", "return 2", source.Bears},
		{"a.go", "guard average", "most = 3", "most = 4", source.Bears},
		{"a.go", "guard average", "package a", "//go:build linux\npackage a", source.Bears},
		{"a.py", "guard average", "# why", "\n", source.Cosmetic},
		{"a.py", "guard average", "    g()", "        g()", source.Bears},
		{"a.yaml", "", "1\n", "1  \n\n", source.Cosmetic},
		{"a.yaml", "", "  b", "b", source.Bears},
	} {
		if got := source.BearingOn(c.about, c.file, files[c.file], strings.Replace(files[c.file], c.from, c.to, 1)); got != c.want {
			t.Errorf("%q for %q in %s: bearing %d, want %d", c.to, c.from, c.file, got, c.want)
		}
	}
}
