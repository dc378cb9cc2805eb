package vote_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"okstra/phases/internal/vote"
	"okstra/schemas"
)

// raise returns a finding for each letter of authors, with the ids 1, 2, 3.
func raise(authors string) []schemas.Finding {
	var raised []schemas.Finding
	for i, author := range strings.Split(authors, "") {
		id := fmt.Sprint(i + 1)
		raised = append(raised, schemas.Finding{ID: id, Title: "title " + id, Authors: []string{author}, Sources: []string{author + ":" + id}})
	}
	return raised
}

// cast reads votes such as "b+1 c-1 | b+1=2": the worker, its verdict, the finding and any sameAs. A bar starts the next round.
// The verdicts: + agrees, * supplements, - disagrees, ! does so with counter-evidence that checks out, ~ with some that does not, ? gave no vote.
func cast(script string) []schemas.Vote {
	verdicts := map[byte]schemas.Verdict{
		'+': schemas.Agree, '*': schemas.Supplement, '-': schemas.Disagree, '!': schemas.Disagree, '~': schemas.Disagree, '?': schemas.VerificationError,
	}
	counters := map[byte][]schemas.Evidence{'!': {{Check: schemas.CheckMoved}}, '~': {{Check: schemas.CheckNotFound}}}
	var votes []schemas.Vote
	for i, round := range strings.Split(script, "|") {
		for word := range strings.FieldsSeq(round) {
			finding, sameAs, _ := strings.Cut(word[2:], "=")
			votes = append(votes, schemas.Vote{
				Worker: word[:1], Verdict: verdicts[word[1]], CounterEvidence: counters[word[1]], Finding: finding, SameAs: sameAs, Round: i + 1,
			})
		}
	}
	return votes
}

func TestCounting(t *testing.T) {
	const queued schemas.Class = ""
	for _, c := range []struct {
		rule, votes  string
		adversarial  bool
		early, final schemas.Class
	}{
		{"all agree, at least two", "b+1", false, schemas.FullConsensus, schemas.FullConsensus},
		{"a supplement agrees", "b*1 c+1", false, schemas.FullConsensus, schemas.FullConsensus},
		{"a majority agrees, someone disagrees", "b+1 c-1", false, schemas.PartialConsensus, schemas.PartialConsensus},
		{"counter-evidence does not outweigh a majority", "b+1 c!1", true, schemas.PartialConsensus, schemas.PartialConsensus},
		{"a majority disagrees", "b-1 c-1", false, schemas.WorkerUnique, schemas.WorkerUnique},
		{"three outnumber two", "b+1 c-1 d-1 e-1", false, schemas.WorkerUnique, schemas.WorkerUnique},
		{"one against one is a tie", "b-1", false, queued, schemas.Contested},
		{"two against two is a tie", "b+1 c-1 d-1", true, queued, schemas.Contested},
		{"a refuted tie is contested at once", "b!1", true, schemas.Contested, schemas.Contested},
		{"but only in an adversarial type", "b!1", false, queued, schemas.Contested},
		{"and only if the counter-evidence checks out", "b~1", true, queued, schemas.Contested},
		{"and only while that vote stands", "b!1 | b-1", true, queued, schemas.Contested},
		{"nobody but the author", "", false, queued, schemas.Unverified},
		{"a failed voter does not agree", "b?1", false, queued, schemas.Unverified},
		{"a failed voter does not disagree", "b+1 c?1 d?1", false, schemas.FullConsensus, schemas.FullConsensus},
		{"the last vote stands", "b-1 | b+1", false, schemas.FullConsensus, schemas.FullConsensus},
		{"a later failure leaves it standing", "b-1 | b?1", false, queued, schemas.Contested},
		{"a voter counts once", "b-1 | b-1", false, queued, schemas.Contested},
		{"an author has no vote", "a-1 b+1", false, schemas.FullConsensus, schemas.FullConsensus},
		{"a vote on no finding is ignored", "b+7", false, queued, schemas.Unverified},
	} {
		for final, want := range map[bool]schemas.Class{false: c.early, true: c.final} {
			if got := vote.Tally(raise("a"), cast(c.votes), vote.Rules{Adversarial: c.adversarial, Final: final})[0].Class; got != want {
				t.Errorf("%s (%q, final=%t): class %q, want %q", c.rule, c.votes, final, got, want)
			}
		}
	}
}

// outcome words each finding as its sources and class.
func outcome(findings []schemas.Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, strings.Join(slices.Sorted(slices.Values(f.Sources)), ",")+" "+string(f.Class))
	}
	return lines
}

func TestMerging(t *testing.T) {
	for _, c := range []struct{ rule, authors, votes, want string }{
		{"nothing merges without a vote for it", "ab", "b+1 a+2", "a:1 full-consensus; b:2 full-consensus"},
		{"one agreeing voter's sameAs merges", "ab", "b+1=2", "a:1,b:2 full-consensus"},
		{"a supplement's does too", "ab", "a*2=1", "a:1,b:2 full-consensus"},
		{"a disagreeing voter's does not", "ab", "b-1=2", "a:1 contested; b:2 unverified"},
		{"sameAs names one's own finding", "ab", "c+1=2", "a:1 full-consensus; b:2 unverified"},
		{"and one that exists", "ab", "b+1=9", "a:1 full-consensus; b:2 unverified"},
		{"links connect", "abc", "b+1=2 c+2=3", "a:1,b:2,c:3 full-consensus"},
		{"each worker counts once, as an author", "ab", "b+1=2 a+2=1 c-1 d-1", "a:1,b:2 contested"},
		{"two findings of one author keep the whole group apart", "aabc", "b+1=3 b+2=3 c+3=4", "a:1 full-consensus; a:2 full-consensus; b:3 full-consensus; c:4 unverified"},
		{"so does an author's disagreement", "abc", "b+1=2 c+2=3 a-3", "a:1 full-consensus; b:2 full-consensus; c:3 contested"},
		{"another group merges all the same", "aabab", "b+1=3 b+2=3 b+4=5", "a:1 full-consensus; a:2 full-consensus; b:3 unverified; a:4,b:5 full-consensus"},
		{"to disagree with a part is to disagree with the whole", "ab", "b+1=2 c+1 c-2", "a:1,b:2 partial-consensus"},
		{"a later vote on a merged finding covers every part", "ab", "b+1=2 c-2 d-2 | c+1 d+1", "a:1,b:2 full-consensus"},
		{"a later failure changes no part", "ab", "b+1=2 c-2 d-2 | c?1 d+1", "a:1,b:2 partial-consensus"},
		{"a later round can add to a merged finding", "abc", "b+1=2 c-1 d-1 | c+1=3", "a:1,b:2,c:3 partial-consensus"},
		{"a later round can merge for the first time", "ab", "b-1 a-2 | b+1=2 a+2", "a:1,b:2 full-consensus"},
	} {
		if got := strings.Join(outcome(vote.Tally(raise(c.authors), cast(c.votes), vote.Rules{Final: true})), "; "); got != c.want {
			t.Errorf("%s (%q):\n got %s\nwant %s", c.rule, c.votes, got, c.want)
		}
	}
}

func TestAMergedFindingKeepsAllThatItsPartsHad(t *testing.T) {
	shared, extra := schemas.Evidence{Citation: schemas.Citation{Path: "a.go"}}, schemas.Evidence{Citation: schemas.Citation{Path: "b.go"}}
	raised, votes := raise("ab"), cast("b+1=2 c+1 d-2")
	raised[0].Severity, raised[0].Evidence = schemas.Minor, []schemas.Evidence{shared}
	raised[1].Severity, raised[1].Evidence = schemas.Critical, []schemas.Evidence{shared, extra}
	want := []schemas.Finding{{
		ID: "1", Title: "title 1", Severity: schemas.Critical, Class: schemas.PartialConsensus, Merged: []string{"2"},
		Authors: []string{"a", "b"}, Sources: []string{"a:1", "b:2"}, Evidence: []schemas.Evidence{shared, extra}, Votes: votes,
		Providers: 2, // a and b share one, and d is against
	}}
	got := vote.Tally(raised, votes, vote.Rules{Providers: map[string]string{"a": "x", "b": "x", "c": "y", "d": "z"}})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// drawVotes plays two rounds as the lead does: a voter is asked about each queued finding that it did not write.
func drawVotes(t *rapid.T, workers []string, raised []schemas.Finding, adversarial bool) []schemas.Vote {
	var votes []schemas.Vote
	for round := 1; round <= 2; round++ {
		for _, f := range vote.Tally(raised, votes, vote.Rules{Adversarial: adversarial}) {
			for _, worker := range workers {
				if f.Class != "" || slices.Contains(f.Authors, worker) {
					continue
				}
				verdict := rapid.SampledFrom(strings.Split("++*-!~?", "")).Draw(t, "verdict")
				v := cast(worker + verdict + f.ID + "=" + rapid.SampledFrom(raised).Draw(t, "sameAs").ID)[0]
				v.Round = round
				votes = append(votes, v)
			}
		}
	}
	return votes
}

func TestOrderNeverChangesAClass(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		workers := strings.Split("abcde", "")[:rapid.IntRange(2, 5).Draw(t, "workers")]
		raised := raise(strings.Join(rapid.SliceOfN(rapid.SampledFrom(workers), 1, 6).Draw(t, "authors"), ""))
		rules := vote.Rules{Adversarial: rapid.Bool().Draw(t, "adversarial"), Final: rapid.Bool().Draw(t, "final")}
		votes := drawVotes(t, workers, raised, rules.Adversarial)
		want := slices.Sorted(slices.Values(outcome(vote.Tally(raised, votes, rules))))

		// Votes are sorted by worker, so it takes other names to put the workers in another order.
		names := rapid.Permutation(workers).Draw(t, "names")
		rename := func(worker string) string { return names[slices.Index(workers, worker)] }
		raised, votes = rapid.Permutation(raised).Draw(t, "findings"), rapid.Permutation(votes).Draw(t, "votes")
		for i, f := range raised {
			raised[i].Authors = []string{rename(f.Authors[0])}
		}
		for i, v := range votes {
			votes[i].Worker = rename(v.Worker)
		}
		if got := slices.Sorted(slices.Values(outcome(vote.Tally(raised, votes, rules)))); !slices.Equal(got, want) {
			t.Fatalf("in another order:\n got %q\nwant %q", got, want)
		}
	})
}

// seed makes a property test repeatable, unless the command line asks for other cases.
func seed(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "3000"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			if err := f.Value.Set(value); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = f.Value.Set(f.DefValue) })
		}
	}
}

func BenchmarkTally(b *testing.B) {
	for _, findings := range []int{50, 500} {
		var script strings.Builder
		for id := 1; id < findings; id += 2 {
			fmt.Fprintf(&script, "b+%d=%d a+%[2]d c-%[1]d c+%[2]d d!%[1]d d?%[2]d ", id, id+1)
		}
		script.WriteString("|")
		for id := 1; id < findings; id += 2 {
			fmt.Fprintf(&script, " c+%d d-%[1]d", id)
		}
		raised, votes := raise(strings.Repeat("ab", findings/2)), cast(script.String())
		b.Run(fmt.Sprintf("findings=%d", findings), func(b *testing.B) {
			for b.Loop() {
				vote.Tally(raised, votes, vote.Rules{Final: true})
			}
		})
	}
}
