package vote_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"okstra/phases/internal/vote"
	"okstra/schemas"
)

// planItem reads one vote from each word: + agrees, x failed, and a letter objects with that kind.
// After the letter, ! is a reproduced probe and ? needs the user.
func planItem(id, votes string) schemas.PlanItem {
	item := schemas.PlanItem{ID: id}
	for i, word := range strings.Fields(votes) {
		v := schemas.PlanVote{Worker: fmt.Sprint("w", i), Round: 1, Reproduced: strings.Contains(word, "!")}
		switch v.Verdict = schemas.Disagree; word[0] {
		case '+':
			v.Verdict = schemas.Agree
		case 'x':
			v.Verdict = schemas.VerificationError
		default:
			v.Kind, v.Fixability = schemas.ObjectionKind(word[:1]), schemas.PlannerFixable
		}
		if strings.Contains(word, "?") {
			v.Fixability = schemas.NeedsUserInput
		}
		item.Votes = append(item.Votes, v)
	}
	return item
}

func TestPlanItemsAreCounted(t *testing.T) {
	for _, c := range []struct {
		id, votes      string
		class          schemas.ItemClass
		fails, rewrite bool
	}{
		{"P-Step-1.1", "+ +", schemas.ItemAgreed, false, false},
		{"P-Step-1.1", "+ + b", schemas.ItemDissent, false, false},
		{"P-Step-1.1", "+ b", schemas.ItemContested, false, true},
		{"P-Step-1.1", "+ b?", schemas.ItemContested, false, false},
		{"P-Step-1.1", "b c", schemas.ItemMajorityDisagree, true, true},
		{"P-Step-1.1", "b c?", schemas.ItemMajorityDisagree, true, false},
		{"P-Step-1.1", "b c e?", schemas.ItemMajorityDisagree, true, true},
		{"P-Step-1.1", "+ b c x x", schemas.ItemMajorityDisagree, true, true},
		{"P-Step-1.1", "b x", schemas.ItemDissent, false, false},
		{"P-Step-1.1", "+ x", schemas.ItemUnverified, false, false},
		{"P-Step-1.1", "x x", schemas.ItemUnverified, false, false},
		{"P-Step-1.1", "+ + a", schemas.ItemDissent, false, false},
		{"P-Step-1.1", "+ + a!", schemas.ItemReproduced, true, true},
		{"P-Step-1.1", "a! x", schemas.ItemReproduced, true, true},
		{"P-Rb-1", "+ + d!", schemas.ItemReproduced, true, true},
		{"P-Req-1", "+ + f!", schemas.ItemReproduced, true, true},
		{"P-Step-1.1", "+ + f!", schemas.ItemDissent, false, false},
		{"P-Step-1.1", "+ + b!", schemas.ItemDissent, false, false},
		{"P-Val-1", "+ + c!", schemas.ItemDissent, false, false},
		{"P-Dir-1", "+ + e!", schemas.ItemDissent, false, false},
	} {
		item := planItem(c.id, c.votes)
		if class, fails, rewrite := vote.ClassOf(item), vote.Fails(item), vote.Rewritable(item); class != c.class || fails != c.fails || rewrite != c.rewrite {
			t.Errorf("%s with %q is %s, fails %t, rewritable %t; want %s, %t, %t", c.id, c.votes, class, fails, rewrite, c.class, c.fails, c.rewrite)
		}
	}
}

func TestAPlannersLastValidVoteStands(t *testing.T) {
	item, again := planItem("P-Dir-1", "e e"), planItem("P-Dir-1", "+ x")
	for _, v := range again.Votes {
		v.Round = 2
		item.Votes = append(item.Votes, v)
	}
	if class := vote.ClassOf(item); class != schemas.ItemContested {
		t.Errorf("class is %s, want a tie", class)
	}
}

func TestPlanGate(t *testing.T) {
	for _, c := range []struct {
		first, second string
		waived        bool
		want          schemas.Gate
	}{
		{"+ +", "", false, schemas.GatePassed},
		{"+ x", "", false, schemas.GatePassed},
		{"+ b", "", false, schemas.GateWithDissent},
		{"b b", "", false, schemas.GateBlocked},
		{"b b", "", true, schemas.GateWithDissent},
		{"b b", "+ +", false, schemas.GatePassed},
		{"x x", "", true, schemas.GateAborted},
		{"b b", "x x", false, schemas.GateAborted},
	} {
		rounds := [][]schemas.PlanItem{{planItem("P-Dir-1", c.first)}, nil}
		final := rounds[0]
		if c.second != "" {
			final = []schemas.PlanItem{planItem("P-Dir-1", c.second)}
			rounds[1] = final
		}
		if got := vote.Gate(rounds, final, func(schemas.PlanItem) bool { return c.waived }); got != c.want {
			t.Errorf("%q then %q, waived %t: gate is %s, want %s", c.first, c.second, c.waived, got, c.want)
		}
	}
}

func TestOrderAndFailedVotersNeverChangeAPlanItem(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("+ + a a! b b? d! f! e?")), 0, 7).Draw(t, "votes")
		failed := slices.Repeat([]string{"x"}, rapid.IntRange(0, 4).Draw(t, "failed"))
		shuffled := rapid.Permutation(slices.Concat(words, failed)).Draw(t, "order")
		a, b := planItem("P-Req-1", strings.Join(words, " ")), planItem("P-Req-1", strings.Join(shuffled, " "))
		if vote.ClassOf(a) != vote.ClassOf(b) || vote.Rewritable(a) != vote.Rewritable(b) {
			t.Fatalf("%v is %s, and %v is %s", words, vote.ClassOf(a), shuffled, vote.ClassOf(b))
		}
	})
}
