package proof

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"okstra/internal/code/shell"
	"okstra/internal/code/source"
	"okstra/internal/toolchain/testoutput"
)

func seen(words, output string) observation {
	o, _ := observed(resultOf(words), nil)
	o.Output = output
	return o
}

func TestWhatOldFailuresAccountFor(t *testing.T) {
	was := seen("-a -b +c", "cart.py:3: unused\n")
	for _, c := range []struct {
		now, output string
		want        bool
	}{
		{"-a +b +c", "cart.py:9: unused\n", true},
		{"-a -b exit0", "", true},
		{"-a -c", "", false},
		{"?", "", false},
		{"-a cut", "", false},
		{"-a exit2", "", false},
		{"+a exit1", "", false},
		{"-a", "cart.py:3: unused\ncart.py:4: unused\n", false},
		{"-a", "warning: unexpected `cfg`\n  --> tests/it.rs:9:5\ncart.c:3:7: warning: unused variable [-Wunused-variable]\n", true},
		{"-a", "error: unexpected `cfg`\n  --> tests/it.rs:9:5\n", false},
		{"-a", "cart.c:3:7: error: unused variable [-Werror=unused-variable]\n", false},
		{"-a", "cart.sh:3:7: warning: x appears unused [SC2034]\n", false},
	} {
		if got := seen(c.now, c.output).onlyOldTests(was); got != c.want {
			t.Errorf("%s with %q: %v", c.now, c.output, got)
		}
	}
}

func TestANewComplaintIsToldFromAnOldOne(t *testing.T) {
	got := seen("unknown", "3 run in 12 ms\nerror in old at 14\nfine: new\nerror in sum\n").complaintsSince(seen("unknown", "2 run in 9 ms\nerror in old at 12\n"))
	if !slices.Equal(got, []string{"error in sum"}) {
		t.Errorf("%q", got)
	}
}

func TestEachStepIsRunWhateverBecameOfTheLast(t *testing.T) {
	for line, want := range map[string]int{
		"false && true && ! true":                     5,
		"A=1 && false || true && [ $A = 2 ] # a word": 2,
		"echo 'a && b' | grep -q b && (exit 3);":      2,
		strings.Repeat("true && ", 8) + "false":       32,
	} {
		rewritten, _ := keepGoing(shell.Steps(line))
		command := exec.CommandContext(t.Context(), "sh", "-c", rewritten)
		if _ = command.Run(); command.ProcessState.ExitCode() != want {
			t.Errorf("%s: exit code %d", rewritten, command.ProcessState.ExitCode())
		}
	}
}

func TestAManifestKeepsItsDependenciesAndLosesItsNewWayToRunTests(t *testing.T) {
	const project, pytest = "[project]\ndependencies = []\n", "[tool.pytest.ini_options]\naddopts = ''\n"
	needy, narrow := strings.Replace(project, "[]", "['a']", 1), strings.Replace(pytest, "''", "'-k new'", 1)
	for _, c := range [][4]string{
		{"go.mod", "require a v1", "require a v2", "require a v2"},
		{"Makefile", "test: a", "test: b", "test: a"},
		{"package.json", `{"version": "1"}`, `{"version": "2"}`, `{"version": "2"}`},
		{"package.json", `{"scripts": {"test": "a"}}`, `{"dependencies": {"d": "1"}, "jest": {}, "scripts": {"test": "b"}}`, `{"dependencies":{"d":"1"},"scripts":{"test":"a"}}`},
		{"pyproject.toml", pytest + project, pytest + needy, pytest + needy},
		{"pyproject.toml", pytest + project, narrow + needy, needy + pytest},
		{"Cargo.toml", "[lib]\n", "[lib]\ntest = false\n", "[lib]\n"},
	} {
		if got := keptOf(source.Change{Path: c[0], Old: c[1], New: c[2]}); got != c[3] {
			t.Errorf("%s became %s", c[2], got)
		}
	}
}

func TestWhichTestSucceedsAnOldOne(t *testing.T) {
	for _, c := range []struct {
		old, heir, removed, put string
		want                    bool
	}{
		{"test_none", "test_raises", "def test_none():", "def test_raises():", true},
		{"test_sum[1-2]", "test_sum[1-3]", "(1, 2),", "(1, 3),", true},
		{"cart > is empty", "cart > is void", "it('is empty', () => {", "it('is void', () => {", true},
		{"test_two", "test_none", "def test_two():\n mean([1, 3]) == 2", "def test_none():\n mean([]) == 0", false},
		{"test_sum", "test_sum_of_none", "def test_sum():", "", false},
		{"TestSum/two", "TestSum/none", `{"two", 2},`, "", false},
	} {
		j := jury{edits: []*edit{{removed: c.removed, put: c.put}}}
		heirs := j.lineage(observation{}, []testoutput.Test{{ID: testoutput.ID{Name: c.heir}}}, nil).heirs(testoutput.ID{Name: c.old})
		if (len(heirs) > 0) != c.want {
			t.Errorf("%s has the heirs %v", c.old, heirs)
		}
	}
}
