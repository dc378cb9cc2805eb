package proof

import (
	"slices"
	"strings"
	"testing"

	"okstra/internal/code/source"
)

func TestAFileIsATestByWhatIsSaidAndWhatRuns(t *testing.T) {
	const inline = "pub fn n() -> u8 { 1 }\n#[test]\nfn one() { assert_eq!(n(), 1); }\n"
	const library = "#include \"minctest.h\"\n"
	cart := source.Change{Path: "cart.py", Old: "a", New: "import rates"}
	for name, c := range map[string]struct {
		file          source.Change
		command, list string
		strict        bool
		want          string
	}{
		"by convention":                    {file: source.Change{Path: "tests/test_cart.py"}, want: "tests"},
		"data called spec":                 {file: source.Change{Path: "api/spec.json"}, want: "product"},
		"code called spec":                 {file: source.Change{Path: "spec.py"}, want: "product"},
		"code called spec, named and run":  {file: source.Change{Path: "spec.py"}, command: "python spec.py", list: "spec.py", want: "tests named"},
		"the same, in a refactor":          {file: source.Change{Path: "spec.py"}, command: "python spec.py", list: "spec.py", strict: true, want: "product"},
		"product that is named as a test":  {file: source.Change{Path: "tax.py"}, command: "python tax.py", list: "tax.py", want: "product"},
		"a new module that product uses":   {file: source.Change{Path: "rates.py", Created: true}, list: "rates.py", want: "product"},
		"a new file that is named":         {file: source.Change{Path: "probe.py", Created: true}, list: "probe.py", want: "tests named"},
		"a new script that is the command": {file: source.Change{Path: "check.sh", Created: true}, command: "sh check.sh", want: "tests named"},
		"new code that a command builds":   {file: source.Change{Path: "sums.c", Created: true}, command: "cc sums.c t.c", want: "product"},
		"a program of tests that is built": {file: source.Change{Path: "smoke.c", Old: library}, want: "tests"},
		"the code that it is built with":   {file: source.Change{Path: "sums.c", Old: "#include \"latest.h\"\n", New: library}, want: "product"},
		"code with tests under a flag":     {file: source.Change{Path: "sums.c", Old: "int n;\n#ifdef TEST\n" + library}, want: "product"},
		"one that no command builds":       {file: source.Change{Path: "mock.c", Old: library}, want: "product"},
		"a copy of the test library":       {file: source.Change{Path: "lib/minctest.h"}, want: "tests"},
		"a header with a name like it":     {file: source.Change{Path: "latest.h"}, want: "product"},
		"a manifest":                       {file: source.Change{Path: "web/package.json"}, want: "harness"},
		"a script that qa runs":            {file: source.Change{Path: "ci.sh"}, want: "harness"},
		"a script that make test runs":     {file: source.Change{Path: "tools/all.sh"}, want: "harness"},
		"a script that qa examines":        {file: source.Change{Path: "greet.sh"}, want: "product"},
		"tests inside a source file":       {file: source.Change{Path: "src/lib.rs", Old: inline, New: strings.Replace(inline, "one", "two", 1)}, want: "tests"},
		"both code and tests":              {file: source.Change{Path: "src/lib.rs", Old: inline, New: strings.ReplaceAll(inline, "1", "2")}, want: "product"},
	} {
		n := naming{tests: []Test{{Command: c.command, Files: strings.Fields(c.list)}}, strict: c.strict}
		n.commands = append(testRecipes("run:\n\t./greet.sh\ntest: all\n\t@./tools/all.sh -v\n\tcc smoke.c sums.c\n"), "bash -e ./ci.sh", "shellcheck greet.sh; sh -n greet.sh", "[ $(./greet.sh) = hi ] && sh greet.sh | grep hi")
		s := n.split([]source.Change{cart, c.file})
		var got []string
		for i, files := range [][]string{s.Product, s.Tests, s.Harness, s.Named} {
			if slices.Contains(files, c.file.Path) {
				got = append(got, strings.Fields("product tests harness named")[i])
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: it is %q, want %q", name, got, c.want)
		}
	}
}

func TestANewToolThatOnlyTestsUseIsOneOfThem(t *testing.T) {
	fix := source.Change{Path: "cart.c", Old: "a", New: "b"}
	names := func(file string) source.Change { return source.Change{Path: file, New: "run limits"} }
	for name, c := range map[string]struct {
		file   string
		others []source.Change
		want   bool
	}{
		"a test runs it":              {"scripts/limits.sh", []source.Change{fix, names("tests/cart.t")}, true},
		"the harness makes it a test": {"limits.sh", []source.Change{fix, names("tests/meson.build")}, true},
		"it is all the change":        {"scripts/limits.sh", []source.Change{names("tests/cart.t")}, false},
		"it is a new command":         {"bin/limits.sh", []source.Change{fix, names("tests/cart.t"), names("Makefile")}, false},
		"the product uses it":         {"scripts/limits.sh", []source.Change{fix, names("tests/cart.t"), names("tax.c")}, false},
	} {
		s := naming{}.split(append(c.others, source.Change{Path: c.file, Created: true, New: "true"}))
		if slices.Contains(s.Tests, c.file) != c.want {
			t.Errorf("%s: the tests are %v", name, s.Tests)
		}
	}
}
