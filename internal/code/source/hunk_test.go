package source

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestACommentIsNoHunk(t *testing.T) {
	for _, c := range []struct {
		file, old, now string
		changes        bool
	}{
		{"a.py", "x = 1\n", "# why\nx = 1  # one\n\n", false},
		{"a.py", "if a:\n    b\nc\n", "if a:\n    b\n    c\n", true},
		{"a.py", "s = '''\na\n'''\n", "s = '''\n# b\na\n'''\n", true},
		{"a.go", "f()\n", "/* why\n*/\n\tf()\n", false},
		{"a.go", "var s string\n", "//go:embed a\nvar s string\n", true},
		{"a.go", "f()\n", "/*\nf()\n*/\n", true},
		{"a.c", "f();\n", "f(); // why\n", false},
		{"a.c", "s = \"a\";\n", "s = \"a // b\";\n", true},
		{"tool", "#!/bin/sh\necho $#\n", "#!/bin/sh\n# why\necho $#\n", false},
		{"tool", "#!/bin/sh\necho $#\n", "#!/bin/bash\necho $#\n", true},
		{"a.sh", "echo ${a#b}\n", "echo ${a#c}\n", true},
		{"a.sh", "cat <<EOF\na\nEOF\n", "cat <<EOF\n# b\na\nEOF\n", true},
		{"a.pm", "1;\n", "=head1 A\n\nit's new\n\n=cut\n1;\n", false},
		{"a.rb", "puts 'a'\n", "puts 'a' # b\n", false},
		{"a.yaml", "a: 1\n", "# why\na: 1\n", false},
		{"a.json", "{}\n", "{} \n", true},
		{"src/a.rs", "fn a() {}\n", "fn a() {}\n#[test]\nfn t() { a() }\n", false},
	} {
		if got := len(Change{Path: c.file, Old: c.old, New: c.now}.Read().Hunks) > 0; got != c.changes {
			t.Errorf("%s: %q to %q changes something: %v", c.file, c.old, c.now, got)
		}
	}
	documented := Change{Path: "a.py", Old: "def f():\n    return 1\n", New: "def f():\n    \"\"\"One.\"\"\"\n    return 1\n"}.Read()
	if len(documented.Hunks) != 1 || !documented.OnlyDocuments() || (Change{Path: "a.py", New: "s = \"\"\"One.\"\"\"\n"}).Read().OnlyDocuments() {
		t.Error("a doc string is a hunk that only documents, and no other string is")
	}
}

func TestRemarksDoNothingAndHoldTheText(t *testing.T) {
	files := []string{"a.go", "a.py", "a.ts", "a.c", "a.rb", "a.pm", "a.lua", "a.php", "a.zig"}
	lines := []string{"a = b\n", "  f(c)\n", "x = 'it'\n", "y = \"*/\"\n", "z = \"'''\"\n", "\n"}
	rapid.Check(t, func(t *rapid.T) {
		draw := func(what string) []string { return rapid.SliceOfN(rapid.SampledFrom(lines), 0, 3).Draw(t, what) }
		before, old, now, after := draw("before"), draw("old"), append(draw("new"), "added(1)\n"), draw("after")
		c := Change{Path: rapid.SampledFrom(files).Draw(t, "file"), Old: strings.Join(slices.Concat(before, old, after), ""), New: strings.Join(slices.Concat(before, now, after), ""),
			Edits: []Edit{{Span{len(before), len(before) + len(old)}, Span{len(before), len(before) + len(now)}}}}
		p := c.Read()
		if got := p.Undone(p.Hunks, Nowhere); got != c.Old {
			t.Fatalf("undone, it is %q", got)
		}
		for was, with := range map[string]string{c.Old: p.Undone(p.Hunks, Everywhere), c.New: p.Remarked(Everywhere)} {
			if c.Path == "a.py" { // its aside is a string
				with = with[:strings.LastIndex(with, "r'''\n")]
			}
			if changed := (Change{Path: c.Path, Old: was, New: with}).Read(); len(changed.Hunks) > 0 {
				t.Fatalf("%q became %q", was, with)
			}
		}
		if undone := p.Undone(p.Hunks, AtEnd); !strings.Contains(undone, "added(1)\n") {
			t.Fatalf("the new line is not in %q", undone)
		}
	})
}

func TestNewNamesAreThoseThatTheTestsUse(t *testing.T) {
	p := Change{Path: "cart.py", Old: "def total(cart): pass\n", New: "def total(cart): pass\ndef twice(n):\n    if not n: return os.strip('text')  # remark\ndef unused(): pass\n"}.Read()
	got := NewNames([]Patch{p}, []string{"if not hasattr(cart, 'twice'): total(text).strip()  # remark"})
	if !slices.Equal(slices.Sorted(maps.Keys(got)), []string{"twice"}) {
		t.Errorf("%v", got)
	}
}
