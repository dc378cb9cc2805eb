package handoff

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
)

// diamond has stage 4 on 2 and 3, those on 1, and 5 on nothing.
func diamond() parts {
	return parts{{Stage: 1, Title: "a"}, {Stage: 2, Title: "b", DependsOn: []int{1}}, {Stage: 3, Title: "c", DependsOn: []int{1}}, {Stage: 4, Title: "d", DependsOn: []int{2, 3}}, {Stage: 5, Title: "e"}}
}

func TestWhichStagesMayBePicked(t *testing.T) {
	for name, c := range map[string]struct {
		change func(first *part)
		picked []int
		says   string
	}{
		"all that they depend on is among them": {func(*part) {}, []int{1, 3}, ""},
		"or shipped":                            {func(p *part) { p.Shipped = true }, []int{2, 3}, ""},
		"or on the trunk":                       {func(p *part) { p.Landed = true }, []int{2}, ""},
		"or in another project":                 {func(p *part) { p.Elsewhere = true }, []int{2}, ""},
		"not one whose dependency waits":        {func(*part) {}, []int{1, 2, 4}, "Stage 4 builds on stage 3"},
		"not one that is not verified":          {func(p *part) { p.Held = &publish.Stop{Why: "no verdict"} }, []int{1, 5}, "no verdict"},
		"not one that the task lacks":           {func(*part) {}, []int{6}, "no stage 6"},
	} {
		all := diamond()
		c.change(&all[0])
		if got, _ := errors.AsType[publish.Stop](all.obstacle(c.picked)); (got.Why == "") != (c.says == "") || !strings.Contains(got.Why, c.says) {
			t.Errorf("%s: %q", name, got.Why)
		}
	}
}

func TestAStackTakesInOnlyStagesThatMayBePicked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := diamond()
		for i := range all {
			all[i].Shipped, all[i].Landed = rapid.Bool().Draw(t, "shipped"), rapid.Bool().Draw(t, "landed")
			if rapid.Bool().Draw(t, "held") {
				all[i].Held = &publish.Stop{Why: "held"}
			}
		}
		stack := all.stack(nil)
		if err := all.obstacle(stack); err != nil || slices.ContainsFunc(all.only(stack), func(p part) bool { return p.Shipped || p.Landed }) {
			t.Fatalf("%v: %v", stack, err)
		}
	})
}

func TestAPullRequestSaysWhatItBuildsOnAndWhatComesNext(t *testing.T) {
	all := diamond()
	all[0].Pushed = ledger.Push{PR: "https://git.example/o/p/pull/7"}
	for want, stages := range map[string][]int{
		"Builds on no other stage.|Next comes stage 2: b|Next comes stage 3: c":       {1},
		"Builds on stage 1: a (https://git.example/o/p/pull/7)|Next comes stage 4: d": {2, 3},
		"Builds on stage 2: b|Builds on stage 3: c|Next comes stage 5: e":             {4},
		"Builds on no other stage.|No stage comes after it.":                          {5},
	} {
		if got := strings.Join(all.neighbours(stages), "|"); got != want {
			t.Errorf("%v: %s", stages, got)
		}
	}
}

func TestAMergeOnWhichNothingPassedIsSaidToBeUnchecked(t *testing.T) {
	for _, ran := range []gate.Checks{nil, {{Result: gate.Failed, FailsOnBase: true}}} {
		if got := standingOf("stages 1, 2", "abc", ran); !strings.Contains(got, "is unchecked") {
			t.Errorf("after %v: %s", ran, got)
		}
	}
}

func TestLinkingChangesOnlyTheLinesThatNameANeighbour(t *testing.T) {
	const address = "https://git.example/o/p/pull/9"
	const body = "Mine, on stage 1.\r\n- Builds on stage 1: a (b) (https://git.example/o/p/pull/2)\r\n- Next comes stage 12: c\n- Next comes stage 1"
	const want = "Mine, on stage 1.\r\n- Builds on stage 1: a (b) (" + address + ")\r\n- Next comes stage 12: c\n- Next comes stage 1 (" + address + ")"
	addresses := map[int]string{1: address}
	if got := linked(body, addresses); got != want || linked(got, addresses) != want {
		t.Errorf("got %q", got)
	}
}
