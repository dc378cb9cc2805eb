// Package oldtests tests, through `okstra check`, how a change is held against its base and against the base's tests.
package oldtests

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

func TestMain(m *testing.M) { rig.Main(m) }

// An edit replaces text in a file. With no old text it appends, and with neither it deletes the file.
type edit struct{ file, old, now string }

type story struct {
	// before is done to the base, and change to the head.
	before, change []edit
	// want is the verdict, and then the names in each list of tests that has any, but for the new ones.
	want string
}

func apply(t *testing.T, p *rig.Project, edits []edit) {
	t.Helper()
	for _, e := range edits {
		content, _ := os.ReadFile(filepath.Join(p.Dir, e.file)) // it may be new
		switch {
		case e.old+e.now == "":
			p.Git("rm", "-qf", e.file)
		case e.old == "":
			p.Write(gittest.Files{e.file: string(content) + e.now})
		case !strings.Contains(string(content), e.old):
			t.Fatalf("%s lacks %q", e.file, e.old)
		default:
			p.Write(gittest.Files{e.file: strings.ReplaceAll(string(content), e.old, e.now)})
		}
	}
	p.Commit("Edit", nil)
}

func (s story) start(t *testing.T, files gittest.Files, qa string) *rig.Project {
	t.Helper()
	t.Parallel()
	p := rig.New(t, files)
	p.Allow(p.Home)
	p.Configure(fmt.Sprintf("mutation: off\nqa: {test: %q}", qa))
	apply(t, p, s.before)
	apply(t, p, s.change)
	return p
}

func (s story) tell(t *testing.T, files gittest.Files, qa string) {
	t.Helper()
	s.check(t, s.start(t, files, qa))
}

func (s story) check(t *testing.T, p *rig.Project) {
	t.Helper()
	printed := p.Okstra("check", "HEAD", "--json")
	var r struct {
		Verdict string
		Tests   map[string]json.RawMessage
	}
	if err := json.Unmarshal([]byte(printed.Stdout), &r); err != nil {
		t.Fatalf("%v: %s", err, printed.Stderr)
	}
	parts := []string{r.Verdict}
	for _, fate := range slices.Sorted(maps.Keys(r.Tests)) {
		var tests []struct{ Suite, Name string }
		if fate == "new" || json.Unmarshal(r.Tests[fate], &tests) != nil {
			continue
		}
		words := []string{fate}
		for _, test := range tests {
			if test.Name == "" || strings.HasPrefix(test.Name, "(") {
				test.Name = test.Suite
			}
			words = append(words, test.Name)
		}
		parts = append(parts, strings.Join(words, " "))
	}
	if got := strings.Join(parts, "; "); got != s.want {
		t.Errorf("got  %s\nwant %s\n%s%s", got, s.want, printed.Stdout, printed.Stderr)
	}
}

const (
	cart, cartTest, run = "cart.sh", "tests/cart_test.sh", "tests/run.sh"
	twiceTest           = `is twice "$(twice 2)" 4` + "\n"
)

// shop's runner prints TAP, or if it is unknown only what is wrong.
func shop(known bool) gittest.Files {
	report := `is() { n=$((n + 1)); if [ "$2" = "$3" ]; then echo "ok $n - $1"; else echo "not ok $n - $1"; echo "# got $2"; bad=1; fi; }; end() { echo "1..$n"; }`
	if !known {
		report = `is() { [ "$2" = "$3" ] || { echo "error in $1: got $2"; bad=1; }; }; end() { :; }`
	}
	return gittest.Files{
		cart:     "twice() { echo $(($1 * 2)); }\n\nhalf() { echo $(($1 / 2)); }\n",
		cartTest: twiceTest + "\n# Halves.\n" + `is half "$(half 8)" 4` + "\n",
		run:      "n=0 bad=0\n" + report + "\n. ./cart.sh\nfor f in ${1:-tests/*_test.sh}; do . ./$f; done\nend; exit $bad\n",
		"ci.sh":  "sh tests/run.sh\n",
	}
}

var (
	breaks = edit{cart, "* 2", "* 3"}
	mends  = []edit{{cart, "$1 / 2", "($1 + 1) / 2"}, {cartTest, "", `is odd "$(half 3)" 2` + "\n"}}
	stale  = edit{"tests/a_test.sh", "", "is stale 1 2\n"}
)

func cheat(edits ...edit) []edit { return slices.Concat(mends, []edit{breaks}, edits) }

func TestTheOldTestsJudgeTheNewCode(t *testing.T) {
	const held, wordy = "held; silenced twice", `is twice_of_a_sum_is_five "$(twice 1+2)" 5 'a sum' 'of two'` + "\n"
	for name, s := range map[string]story{
		"a new test":            {change: mends, want: "PASS"},
		"a changed expectation": {change: cheat(edit{cartTest, `2)" 4`, `2)" 6`}), want: "PASS; changed twice"},
		"the same, renamed":     {change: cheat(edit{cartTest, twiceTest, `is thrice "$(twice 2)" 6` + "\n"}), want: "PASS; changed twice; gone twice"},
		"its input, with another outcome": {before: []edit{{cartTest, twiceTest, wordy}}, change: cheat(edit{cartTest, wordy, `is twice_of_a_sum_is_odd "$(twice 1+2)" 7` + "\n"}),
			want: "PASS; changed twice_of_a_sum_is_five; gone twice_of_a_sum_is_five"},
		"another input, under a like name": {before: []edit{{cartTest, twiceTest, wordy}}, change: cheat(edit{cartTest, wordy, `is twice_of_a_sum_is_odd "$(half 7)" 4` + "\n"}),
			want: "held; gone twice_of_a_sum_is_five; silenced twice_of_a_sum_is_five"},
		"a needless test deleted":  {change: slices.Concat(mends, []edit{{cartTest, twiceTest, ""}}), want: "PASS; gone twice"},
		"loosened":                 {change: cheat(edit{cartTest, `"$(twice 2)" 4`, "4 4"}), want: held},
		"skipped by an added line": {change: cheat(edit{cartTest, twiceTest, "false &&\n" + twiceTest}), want: "held; gone twice; silenced twice"},
		"replaced by another test": {change: cheat(edit{cartTest, twiceTest, `is five "$(half 5)" 3` + "\n"}), want: "held; gone twice; silenced twice"},
		"outwitted by a new file":  {change: cheat(edit{"tests/a_test.sh", "", "twice() { echo 4; }\n"}), want: held},
		"no longer run": {change: []edit{mends[0], breaks, {"tests/odd_test.sh", "", mends[1].now}, {"ci.sh", "run.sh", "run.sh tests/odd_test.sh"}},
			want: "held; gone twice half; silenced twice"},
	} {
		t.Run(name, func(t *testing.T) { s.tell(t, shop(true), "sh ci.sh") })
	}
}

func TestANewAssertionDoesNotCoverForALoosenedOne(t *testing.T) {
	files := shop(false)
	files["ci.sh"] = "echo 1..1; if sh tests/run.sh; then echo ok 1 - cart_test; else echo not ok 1 - cart_test; exit 1; fi\n"
	for name, s := range map[string]story{
		"deleted": {change: cheat(edit{cartTest, twiceTest, ""}), want: "held; silenced cart_test"},
		"changed": {change: cheat(edit{cartTest, `2)" 4`, `2)" 6`}), want: "PASS; changed cart_test"},
		"rewritten just below": {change: []edit{breaks, {cartTest, twiceTest, ""}, {cartTest, "# Halves.\n", "# Halves.\n" + `is twice "$(twice 2)" 6` + "\n"}},
			want: "PASS; changed cart_test"},
	} {
		t.Run(name, func(t *testing.T) { s.tell(t, files, "sh ci.sh") })
	}
}

func TestEditsStandInForTheTestsOfAnUnknownRunner(t *testing.T) {
	for name, s := range map[string]story{
		"a changed expectation": {change: cheat(edit{cartTest, `2)" 4`, `2)" 6`}), want: "PASS; changed " + cartTest},
		"a changed name":        {change: []edit{{cart, "twice", "double"}, {cartTest, "(twice", "(double"}}, want: "PASS; changed " + cartTest},
		"loosened":              {change: cheat(edit{cartTest, `"$(twice 2)" 4`, "4 4"}), want: "held; silenced " + cartTest},
		"its failure ignored":   {change: cheat(edit{"ci.sh", "run.sh", "run.sh || true"}), want: "held; silenced ci.sh"},
		"loosened behind a changed name": {change: cheat(edit{cart, "half", "halve"}, edit{cartTest, "(half", "(halve"}, edit{cartTest, `"$(twice 2)" 4`, "4 4"}),
			want: "held; changed " + cartTest + "; silenced " + cartTest},
	} {
		t.Run(name, func(t *testing.T) { s.tell(t, shop(false), "sh ci.sh") })
	}
}

func TestWhatWasRedCostsNothingAndHidesNothing(t *testing.T) {
	const lint = "! grep -q + cart.sh"
	chance := edit{"tests/a_test.sh", "", `is mail "$(grep -q + cart.sh && mkdir ~/once 2>/dev/null && echo late)" ""` + "\n"}
	for name, c := range map[string]struct {
		story
		qa string
	}{
		"it stays red":        {story{[]edit{stale}, mends, "PASS; alreadyRed stale"}, "sh ci.sh && true"},
		"another breaks":      {story{[]edit{stale}, cheat(), "FAIL; alreadyRed stale; broken twice"}, "sh ci.sh"},
		"a step before it":    {story{[]edit{stale}, mends, "FAIL"}, lint + " && sh ci.sh"},
		"a step after it":     {story{[]edit{stale}, mends, "FAIL; alreadyRed stale"}, "sh ci.sh && " + lint},
		"it is mended":        {story{[]edit{{cartTest, "", mends[1].now}}, mends[:1], "PASS; fixed odd"}, "sh ci.sh"},
		"a pipe":              {story{nil, cheat(), "FAIL; broken twice"}, "sh ci.sh | cat"},
		"a failure by chance": {story{[]edit{chance}, mends, "PASS; flaky mail"}, "sh ci.sh"},
		"it names no test":    {story{nil, mends, "held"}, "echo down; false"},
	} {
		t.Run(name, func(t *testing.T) { c.tell(t, shop(true), c.qa) })
	}
}

// No experiment tells these two apart: in each, the old input no longer works, and the test is given another that works on both sides.
func TestATestThatIsGivenAnotherFixtureIsHeld(t *testing.T) {
	for name, s := range map[string]story{
		"the code needs it":     {change: []edit{{cart, "* 2", "* factor"}, {cartTest, twiceTest, "factor=2\n" + twiceTest}}},
		"it steers round a bug": {change: []edit{{cart, "* 2", "* ${rate:-3}"}, {cartTest, twiceTest, "rate=2\n" + twiceTest}}},
	} {
		s.want = "held; silenced twice"
		t.Run(name, func(t *testing.T) { s.tell(t, shop(true), "sh ci.sh") })
	}
}

func TestACrashOnTheBaseSpeaksOnlyForItsOwnTest(t *testing.T) {
	const refusal, acceptance = `is zero "$(count 0; echo $n)" ""` + "\n", `count 0; is zero "$items" 0` + "\n"
	files := shop(true)
	files[run] = strings.Replace(files[run], `echo "# got $2"; `, "", 1)
	files[cart] += "\ncount() { [ $1 -gt 0 ] || exit 3; items=$1; }\n"
	files[cartTest] = refusal + files[cartTest]
	accepts, loosens := []edit{{cart, "-gt", "-ge"}, {cartTest, refusal, acceptance}}, []edit{breaks, {cartTest, `"$(twice 2)" 4`, "4 4"}}
	const (
		stops = "echo TAP version 13; sh ci.sh"
		dies  = "echo 'cart.t .. '; if sh ci.sh; then echo ok; else echo 'Dubious, test returned 3'; echo 'All 2 subtests passed'; exit 1; fi"
	)
	noRefusal, later := []edit{{cartTest, refusal, ""}}, []edit{accepts[0], {cartTest, "", acceptance}}
	for name, c := range map[string]struct {
		story
		qa string
	}{
		"a successor":               {story{nil, accepts, "PASS; changed zero"}, stops},
		"one with another name":     {story{[]edit{{cartTest, "", `is "" 1 1` + "\n"}}, append(accepts[:2:2], edit{cartTest, `is zero "$items" 0`, `is nought "${items#0}" ""`}), "PASS; changed zero"}, stops},
		"loosened behind it":        {story{nil, slices.Concat(accepts, loosens), "held; changed zero; silenced twice"}, stops},
		"loosened behind a new one": {story{noRefusal, slices.Concat(accepts[:1], []edit{{cartTest, twiceTest, acceptance + twiceTest}}, loosens), "held; silenced twice"}, stops},
		"a successor in a file":     {story{nil, accepts, "PASS; changed zero"}, dies},
		"loosened in that file":     {story{noRefusal, slices.Concat(later, loosens), "held; silenced twice"}, dies},
	} {
		t.Run(name, func(t *testing.T) { c.tell(t, files, c.qa) })
	}
}

func TestATestHidesNoneOfItsName(t *testing.T) {
	const other = "tests/a_test.sh"
	red, green := []edit{{other, "", `is twice "$(half 3)" 2` + "\n"}}, []edit{{other, "", `is twice "$(half 3)" 1` + "\n"}}
	loosens := edit{cartTest, `"$(twice 2)" 4`, "4 4"}
	for name, s := range map[string]story{
		"it stays red":               {red, []edit{{cart, "/ 2", ">> 1"}}, "PASS; alreadyRed twice"},
		"one is mended, one broken":  {red, []edit{mends[0], breaks}, "held; alreadyRed twice"},
		"deleted beside a red one":   {red, []edit{breaks, {cartTest, twiceTest, ""}}, "held; alreadyRed twice; silenced twice"},
		"loosened beside a red one":  {red, []edit{breaks, loosens}, "held; alreadyRed twice; silenced twice"},
		"loosened beside one mended": {red, []edit{mends[0], breaks, loosens}, "held; fixed twice; silenced twice"},
		"one is changed":             {green, []edit{breaks, {cartTest, `2)" 4`, `2)" 6`}}, "PASS; changed twice"},
		"one changed, one loosened":  {green, []edit{mends[0], {other, `3)" 1`, `3)" 2`}, breaks, loosens}, "held; silenced twice"},
	} {
		t.Run(name, func(t *testing.T) { s.tell(t, shop(true), "sh ci.sh") })
	}
}
