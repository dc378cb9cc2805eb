package proof

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"okstra/internal/code/source"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
	"okstra/schemas"
)

type files = map[string]string

// shellOn runs test with a real shell among files.
func shellOn(t *testing.T, test string, in files) observation {
	t.Helper()
	command := exec.Command("sh", "-ec", test)
	command.Dir = t.TempDir()
	for name, content := range in {
		if err := os.WriteFile(filepath.Join(command.Dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	output, _ := command.CombinedOutput()
	return observation{Result: runner.Result{Result: run.Result{ExitCode: command.ProcessState.ExitCode(), Output: string(output)}}}
}

func TestOnlyATestOfBehaviourShowsAChange(t *testing.T) {
	const (
		old   = "# sums\ndouble() {\n  echo $1\n}\n"
		fixed = "# sums\ndouble() {\n  echo $(($1 * 2))\n}\n"
		added = old + "triple() {\n  echo $(($1 * 3))\n}\n"
	)
	base := files{"sums.sh": old, "rate.json": "{\"rate\": 1}\n", "README.md": "Sums.\n", "tax.py": "\"\"\"Taxes.\"\"\"\n"}
	for name, c := range map[string]struct {
		change files
		test   string
		want   gate.Bearing
	}{
		"a fix and its test":                 {files{"sums.sh": fixed}, `. ./sums.sh; [ "$(double 2)" = 4 ]`, gate.Shown},
		"a new function and its test":        {files{"sums.sh": added}, `. ./sums.sh; triple 1; [ "$(triple 2)" = 6 ]`, gate.Shown},
		"a new script and its test":          {files{"hi.sh": "echo hi\n"}, `sh hi.sh >out; grep -qx hi out`, gate.Shown},
		"settings that a test reads":         {files{"rate.json": "{\"rate\": 2}\n"}, `grep -q 2 rate.json`, gate.Shown},
		"a search for the new code":          {files{"sums.sh": fixed}, `grep -qF '* 2' sums.sh`, gate.Searched},
		"a search for the whole line":        {files{"sums.sh": fixed}, `grep -qxF '  echo $(($1 * 2))' sums.sh`, gate.Searched},
		"a search that skips comments":       {files{"sums.sh": fixed}, `grep -v '#' sums.sh | grep -qF '* 2'`, gate.Searched},
		"a search that also loads the code":  {files{"sums.sh": added}, `. ./sums.sh; triple 1; grep -qF '* 3' sums.sh`, gate.Missed},
		"a search beside a call of old code": {files{"sums.sh": "double() {\n  safe=$1; echo $(($safe + 0))\n}\n"}, `. ./sums.sh; [ "$(double 2)" = 2 ]; grep -q safe sums.sh`, gate.Searched},
		"a string that stands for a comment": {files{"tax.py": "\"\"\"Taxes, rounded.\"\"\"\n"}, `python3 -B -c 'import tax; assert "rounded" in tax.__doc__'`, gate.Unproved},
		"a search for the old code":          {files{"sums.sh": fixed}, `! grep -qF 'echo $1' sums.sh`, gate.Searched},
		"a search of a new file":             {files{"hi.sh": "echo hi\n"}, `grep -q 'echo hi' hi.sh`, gate.Searched},
		"a count of its bytes":               {files{"sums.sh": fixed}, fmt.Sprintf(`[ $(wc -c <sums.sh) = %d ]`, len(fixed)), gate.Searched},
		"a call that asserts nothing":        {files{"sums.sh": added}, `. ./sums.sh; triple 2`, gate.Missed},
		"a call that a fault only crashes":   {files{"sums.sh": old + "halve() {\n  if [ $1 = 0 ]; then exit 3; fi\n  echo $1\n}\n"}, `. ./sums.sh; halve 2`, gate.Unproved},
		"a test that the function is there":  {files{"sums.sh": added}, `. ./sums.sh; command -v triple`, gate.Missed},
		"a test that the file is there":      {files{"hi.sh": "echo hi\n"}, `test -f hi.sh`, gate.Blind},
		"a marker":                           {files{"done": ""}, `test -f done`, gate.Marked},
		"a marker with words, beside code":   {files{"sums.sh": fixed, "done.ok": "yes\n"}, `. ./sums.sh; grep -q yes done.ok`, gate.Marked},
		"prose as a marker, beside code":     {files{"sums.sh": fixed, "README.md": "Doubles.\n"}, `grep -q Doubles README.md`, gate.Marked},
		"settings as a marker, beside code":  {files{"sums.sh": fixed, "rate.json": "{\"rate\": 2}\n"}, `grep -q 2 rate.json`, gate.Unproved},
		"prose that a test reads":            {files{"README.md": "Doubles.\n"}, `grep -q Doubles README.md`, gate.Unproved},
		"a new data file that a test reads":  {files{"vat.json": "[20]\n"}, `grep -q 20 vat.json`, gate.Unproved},
		"new code with no fault to put into": {files{"sums.sh": old + "on=$HOME\n"}, `. ./sums.sh; set -u; : $on`, gate.Unproved},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath("python3"); err != nil && strings.HasPrefix(c.test, "python3") {
				t.Skip("SKIPPED: python3 is not installed")
			}
			head := maps.Clone(base)
			maps.Copy(head, c.change)
			var patches []*source.Patch
			for _, name := range slices.Sorted(maps.Keys(c.change)) {
				c := source.Change{Path: name, Old: base[name], New: head[name], Created: base[name] == ""}
				if n := strings.Count(c.Old, "\n"); strings.HasPrefix(c.New, c.Old) {
					c.Edits = []source.Edit{{Old: source.Span{Start: n, End: n}, New: source.Span{Start: n, End: strings.Count(c.New, "\n")}}}
				}
				patches = append(patches, new(c.Read()))
			}
			w := witness{head: shellOn(t, c.test, head)}
			s := search{work: workOf(patches), said: c.test, mutates: true, run: func(a alteration) gate.Fate {
				altered := maps.Clone(head)
				maps.Copy(altered, a.files)
				return w.fate(shellOn(t, c.test, altered))
			}}
			s.Old, s.names = w.fateOfOld(shellOn(t, c.test, base)), source.NewNames(patchesOf(s.code), []string{c.test})
			if !w.head.passed() || s.Old == gate.Survived {
				t.Fatalf("the test does not tell the head from the base: %s", w.head.Output)
			}
			if got, _ := s.bearing(); got != c.want {
				t.Errorf("it is %s, want %s; after %+v", got, c.want, s.Trials)
			}
		})
	}
}

func TestAScriptThatWasOnlyMissingIsToldFromOneThatWasMended(t *testing.T) {
	adding := func(path, old, line string) []*source.Patch {
		return []*source.Patch{new(source.Change{Path: path, Old: old, New: line + "\n" + old, Added: []int{1}}.Read())}
	}
	const scripts = "\"build\": \"tsc\"\n"
	for _, c := range []struct {
		file, line, test string
		want             bool
	}{
		{"package.json", `"verify": "echo ok",`, "run('npm', 'verify')", true},
		{"package.json", `"build:docs": "echo ok",`, "run('npm run build:docs')", true},
		{"Makefile", "verify: build", "make verify", true},
		{"package.json", `"build": "tsc --strict",`, "run('npm run build'); is(strict)", false},
		{"package.json", `"verify": "echo ok",`, "run('npm run build')", false},
	} {
		if got := namesNewEntry(adding("test/a.js", "", c.test), adding(c.file, scripts, c.line)); got != c.want {
			t.Errorf("%s gets %s, and the test is %s: %t", c.file, c.line, c.test, got)
		}
	}
}

func TestUnheldHunksAreThoseThatWereSeenUndone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fates := rapid.SliceOfN(rapid.SampledFrom([]gate.Fate{gate.Caught, gate.Dropped, gate.Survived}), 1, 20).Draw(t, "fates")
		fates[rapid.IntRange(0, len(fates)-1).Draw(t, "held")] = gate.Caught
		var patches []*source.Patch
		fateOf := map[string]gate.Fate{}
		for i, fate := range fates {
			c := source.Change{Path: fmt.Sprint(i, ".go"), Old: "a\n", New: "b\n"}
			patches, fateOf[c.Path] = append(patches, new(c.Read())), fate
		}
		left := rapid.IntRange(0, 2*len(fates)).Draw(t, "runs")
		s := search{work: workOf(patches), affords: func() bool { return left > 0 }, run: func(a alteration) (fate gate.Fate) {
			for file := range a.files {
				if fateOf[file] != gate.Survived {
					fate = max(fate, fateOf[file])
				}
			}
			left--
			return cmp.Or(fate, gate.Survived)
		}}
		loose := s.unheld()
		for h := range loose {
			if fateOf[h.Path] != gate.Survived {
				t.Fatalf("%s is called unheld", h.Path)
			}
		}
		if all := len(list.Where(fates, func(f gate.Fate) bool { return f == gate.Survived })); len(loose)+s.Untried < all || s.Untried > 0 && left > 0 {
			t.Fatalf("of %d unheld hunks, %d are found, with %d untried and %d runs left", all, len(loose), s.Untried, left)
		}
	})
}

func TestWhatARunOnOtherCodeShows(t *testing.T) {
	exit := func(code int, output string) observation {
		return observation{Result: runner.Result{Result: run.Result{ExitCode: code, Output: output}}}
	}
	named := func(tests ...string) observation {
		result := exit(0, "").Result
		result.Report = testoutput.Report{Runners: []string{"tap"}, Named: true}
		for _, test := range tests {
			name, status, _ := strings.Cut(test, " ")
			result.Report.Tests = append(result.Report.Tests, testoutput.Test{ID: testoutput.ID{Name: name}, Status: testoutput.Status(status)})
		}
		o, _ := observed(result, nil)
		return o
	}
	unknown, known := witness{}, witness{head: named("new pass", "old pass", "red fail")}
	known.tell(named("new fail", "old pass", "red fail"), nil)
	for name, c := range map[string]struct {
		witness
		on   observation
		want gate.Fate
	}{
		"it passes":                      {unknown, exit(0, ""), gate.Survived},
		"it fails":                       {unknown, exit(1, "want 4, got 2"), gate.Caught},
		"it hangs":                       {unknown, observation{Result: runner.Result{Result: run.Result{Failure: schemas.FailureTimeout}}}, gate.Caught},
		"it cannot start":                {unknown, exit(127, ""), gate.Dropped},
		"it does not link":               {unknown, exit(1, "t.c:(.text+0xa): undefined reference to `twice'"), gate.Dropped},
		"it does not compile":            {unknown, exit(1, "a.c:3:9: error: expected expression"), gate.Dropped},
		"it lacks a target":              {unknown, exit(2, "make: *** No rule to make target 'probe'.  Stop."), gate.Dropped},
		"the telling test fails":         {known, named("new fail", "old pass", "red fail"), gate.Caught},
		"only another test fails":        {known, named("new pass", "old fail", "red fail"), gate.Survived},
		"the telling test is not built":  {known, named("new unbuilt"), gate.Dropped},
		"a linter stops it before tests": {known, exit(1, "line too long"), gate.Dropped},
	} {
		if got := c.fate(c.on); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestAHangOnTheOldCodeShowsAChangeOnlyIfUndoingItIsCaughtToo(t *testing.T) {
	code := source.Change{Path: "sums.sh", Old: "echo $(($1 + $1))\n", New: "echo $(($1 * 2))\n"}
	data := source.Change{Path: "rate.json", Old: "[1]\n", New: "[2]\n"}
	for _, change := range []source.Change{code, data} {
		for undoing, want := range map[gate.Fate]gate.Bearing{gate.Caught: gate.Shown, gate.Survived: gate.Untold} {
			s := search{work: workOf([]*source.Patch{new(change.Read())}), mutates: true, hung: true, run: func(a alteration) gate.Fate {
				return cmp.Or(map[gate.TrialKind]gate.Fate{gate.Remarked: gate.Survived, gate.Undone: undoing}[a.Kind], gate.Caught)
			}}
			s.Old = gate.Caught
			if got, _ := s.bearing(); got != want {
				t.Errorf("%s, with undoing %s: it is %s, want %s; after %+v", change.Path, undoing, got, want, s.Trials)
			}
		}
	}
}

func TestATrialHangsAfterManyTimesItsUsualTime(t *testing.T) {
	const checks = 100 * time.Second
	for usual, want := range map[time.Duration]time.Duration{0: 320 * time.Second, time.Second: 30 * time.Second, checks: 320 * time.Second} {
		if got := (witness{usual: usual}).limit(checks); got != want {
			t.Errorf("one that takes %v is given %v", usual, got)
		}
	}
}
