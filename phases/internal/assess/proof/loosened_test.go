package proof

import (
	"slices"
	"testing"

	"okstra/internal/code/source"
	"okstra/internal/list"
	"okstra/internal/toolchain/testoutput"
)

func named(name string) testoutput.Test { return testoutput.Test{ID: testoutput.ID{Name: name}} }

func TestWhichEditsMayLieInATest(t *testing.T) {
	p := &piece{Change: source.Change{Path: "tests/sums.c", Old: "test_adds_up\na\ntest_adds\nb\nc\n'halves'\nd\n"}}
	for _, line := range []int{1, 3, 4, 6} {
		p.edits = append(p.edits, &edit{of: p, at: source.Edit{Old: source.Span{Start: line, End: line + 1}}})
	}
	starts := startsOf([]*piece{p}, list.Map([]string{"test_adds_up", "test_adds", "halves > is equal"}, named))
	for name, want := range map[string][]int{"test_adds": {3, 4}, "halves > is equal": {6}, "sums": {1, 3, 4, 6}, "test 7": {1, 3, 4, 6}} {
		if got := list.Map(starts.editsOf(named(name), p.edits), func(e *edit) int { return e.at.Old.Start }); !slices.Equal(got, want) {
			t.Errorf("%s has the edits at %v", name, got)
		}
	}
}

func TestANumberedCaseIsKnownByItsValues(t *testing.T) {
	row := func(name, values string) testoutput.Test {
		return testoutput.Test{ID: testoutput.ID{Name: name}, Said: "T::" + name + " " + values + "\nFailed asserting that 'x' is 'y'."}
	}
	old := row("testA with data set #4", "('ox', 'oxes', 'test/data/')")
	for now, want := range map[testoutput.Test]bool{
		row("testA with data set #5", "('ox', 'oxen', 'test/data/')"):  true,
		row("testA with data set #4", "('cow', 'cows', 'test/data/')"): false,
		row("testB with data set #4", "('ox', 'oxen', 'test/data/')"):  false,
	} {
		if isSameCase(old, now) != want {
			t.Errorf("%s: want %v", now.Said, want)
		}
	}
}

func TestANameThatManyTestsShareMakesNoSuccessor(t *testing.T) {
	heir := named("thirds > works")
	for old, want := range map[string]int{"halves > works": 0, "halves > rounds": 1} {
		was := observation{}
		was.Report.Tests = list.Map([]string{"adds > works", "halves > works", "halves > rounds"}, named)
		if got := new(jury).lineage(was, []testoutput.Test{heir, named("thirds > rounds")}, nil).heirs(named(old).ID); len(got) != want {
			t.Errorf("%s has the heirs %v", old, got)
		}
	}
}

func TestAReleasesNumberIsNoChangeToTheHarness(t *testing.T) {
	const old = "'VERSION' => '0.9',\nTESTS => 't/1*.t'\n"
	for now, isKept := range map[string]bool{"'VERSION' => '0.10',\nTESTS => 't/1*.t'\n": true, "'VERSION' => '0.10',\nTESTS => 't/2*.t'\n": false} {
		if got := keptOf(source.Change{Path: "Makefile.PL", Old: old, New: now}); (got == now) != isKept {
			t.Errorf("%q is run as %q", now, got)
		}
	}
}

func TestTheNearestTestComesFirst(t *testing.T) {
	files := []string{"test/a.bats", "test/cart.bats", "test/cart-total.bats", "test/d.bats", "test/z.bats"}
	if got := nearest(files, []string{"bin/shop-cart-total"}, stemOf)[0]; got != "test/cart-total.bats" {
		t.Error(got)
	}
}

func TestAFailureThatIsNowExpectedIsNoNewExpectation(t *testing.T) {
	for now, want := range map[string]bool{
		"set_tests_properties(adds PROPERTIES WILL_FAIL TRUE)": true, "it.fails('adds', f)": true, "#[should_panic]\n#[test]\nfn adds() {": true,
		"it.fails('adds_up', f)": false, "it('adds', g)": false,
	} {
		j := jury{pieces: []*piece{{Change: source.Change{Old: "adds", New: now}}}}
		if j.expectsFailure(testoutput.Test{ID: named("adds").ID, Said: "assertion failed"}) != want {
			t.Errorf("%q: want %v", now, want)
		}
	}
}

func TestWhatANarrowedRunLeftOutIsNoSuccessor(t *testing.T) {
	test := func(suite string) testoutput.Test {
		return testoutput.Test{ID: testoutput.ID{Suite: suite, Name: "adds"}}
	}
	was := observation{}
	was.Report.Tests = []testoutput.Test{test("cart")}
	for line, want := range map[string]int{"test": 1, "test cart": 0} {
		j := jury{whole: "test", line: line}
		if got := j.lineage(was, []testoutput.Test{test("tax")}, nil).heirs(test("cart").ID); len(got) != want {
			t.Errorf("after `%s` the heirs are %v", line, got)
		}
	}
}

func TestANarrowedRunThatMissesATestSaysNothingOfIt(t *testing.T) {
	ids := []testoutput.ID{{Suite: "s", Name: "a"}, {Suite: "s", Name: "b"}}
	for run, want := range map[string]bool{"+a": true, "+a +b": false, "-a": false, "+a quiet": false} {
		if seen(run, "").passesWithout(ids) != want {
			t.Errorf("%s: want %v", run, want)
		}
	}
}
