package vote_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"okstra/internal/run/stance"
	"okstra/phases/internal/vote"
	"okstra/schemas"
)

// castFully is cast with more verdicts. These agree: m calls it minor, M major, C critical, o older than the change, n not the cause.
// These are an author's: d defends, l defends as minor, w withdraws.
func castFully(script string) []schemas.Vote {
	more := map[byte]schemas.Vote{
		'm': {Verdict: schemas.Agree, Severity: schemas.Minor}, 'M': {Verdict: schemas.Agree, Severity: schemas.Major},
		'C': {Verdict: schemas.Agree, Severity: schemas.Critical},
		'o': {Verdict: schemas.Agree, Relevance: schemas.NotFromThisChange}, 'n': {Verdict: schemas.Agree, Relevance: schemas.NotTheCause},
		'd': {Verdict: schemas.Defend}, 'l': {Verdict: schemas.Defend, Severity: schemas.Minor}, 'w': {Verdict: schemas.Withdraw},
	}
	votes := cast(script)
	for i, word := range strings.Fields(strings.ReplaceAll(script, "|", " ")) {
		if v, ok := more[word[1]]; ok {
			votes[i].Verdict, votes[i].Severity, votes[i].Relevance = v.Verdict, v.Severity, v.Relevance
		}
	}
	return votes
}

var checkResults = map[string][2]*schemas.CheckResult{
	"fails":        {{ExitCode: 1}, {}},
	"fails always": {{ExitCode: 1}, {ExitCode: 1}},
	"passes":       {{}, nil},
	"not run":      {{ExitCode: 127, NotRun: "no such program"}, nil},
}

// A dispute is a major finding of a's, unless it says otherwise.
type dispute struct {
	votes, check   string
	minor, uncited bool
	subject        schemas.Subject
}

func (d dispute) tally(final bool) schemas.Finding {
	raised := raise("a")
	raised[0].Severity = map[bool]schemas.Severity{true: schemas.Minor, false: schemas.Major}[d.minor]
	if d.uncited {
		raised[0].Evidence = []schemas.Evidence{{Check: schemas.CheckNotFound}}
	}
	rules := vote.Rules{Final: final, Adversarial: true, Terms: &schemas.VoteTerms{Subject: schemas.SubjectChange}}
	if d.subject != "" {
		rules.Terms.Subject = d.subject
	}
	if results, ok := checkResults[d.check]; ok {
		check := schemas.CheckRun{Finding: "1", Worker: "a", ClaimCheck: schemas.ClaimCheck{Command: "test"}}
		raised[0].Checks = []schemas.CheckRun{check}
		check.Result, check.OnBase = results[0], results[1]
		rules.Checks = []schemas.CheckRun{check}
	}
	return vote.Tally(raised, castFully(d.votes), rules)[0]
}

const (
	counts   = "counts"
	operator = "goes to the operator"
	advises  = "advises"
	rejected = "is rejected"
)

func effect(f schemas.Finding) string {
	switch {
	case f.Rejected():
		return rejected
	case f.Weight == schemas.WeightNone:
		return advises
	case f.Undecided() || f.Weight == schemas.WeightSplit:
		return operator
	default:
		return counts
	}
}

func TestJudging(t *testing.T) {
	for rule, c := range map[string]struct {
		dispute
		want   string
		queued bool
	}{
		"a vote with no severity takes it as raised":    {dispute{votes: "b+1"}, counts, false},
		"most call it harmless":                         {dispute{votes: "bm1 cm1"}, advises, false},
		"one of three does":                             {dispute{votes: "bm1 cM1"}, counts, false},
		"one of two does":                               {dispute{votes: "bm1"}, operator, true},
		"and its author comes round":                    {dispute{votes: "bm1 | al1"}, advises, false},
		"to disagree is to call it harmless":            {dispute{votes: "bm1 c-1"}, advises, false},
		"voters can raise it":                           {dispute{votes: "bM1 cC1", minor: true}, counts, false},
		"a tie on a minor one needs nobody":             {dispute{votes: "b-1", minor: true}, advises, false},
		"most say that it is older":                     {dispute{votes: "bo1 co1"}, advises, false},
		"one says older and one minor":                  {dispute{votes: "bo1 cm1"}, advises, false},
		"the excuse of another subject is none":         {dispute{votes: "bn1 cn1"}, counts, false},
		"most say that it is not the cause":             {dispute{votes: "bn1 cn1", subject: schemas.SubjectCause}, advises, false},
		"half do, which is not worth a round":           {dispute{votes: "bn1", subject: schemas.SubjectCause}, operator, false},
		"a minor cause is a cause":                      {dispute{votes: "bm1 cm1", subject: schemas.SubjectCause}, counts, false},
		"a refuted tie goes back to its author":         {dispute{votes: "b!1"}, operator, true},
		"who withdraws":                                 {dispute{votes: "b!1 | aw1"}, rejected, false},
		"also against a voter for it":                   {dispute{votes: "b+1 c-1 d-1 | aw1 c+1 d+1"}, rejected, false},
		"or defends":                                    {dispute{votes: "b-1 | ad1"}, operator, true},
		"an author's DISAGREE is no withdrawal":         {dispute{votes: "b-1 | a-1"}, operator, true},
		"nobody else can withdraw it":                   {dispute{votes: "b+1 cw1"}, counts, false},
		"upheld, and cites nothing that is there":       {dispute{votes: "b+1 c+1", uncited: true}, operator, false},
		"unopposed, and cites nothing that is there":    {dispute{uncited: true}, operator, true},
		"opposed, and cites nothing that is there":      {dispute{votes: "b-1", uncited: true}, rejected, false},
		"minor, and cites nothing that is there":        {dispute{votes: "b+1", uncited: true, minor: true}, rejected, false},
		"reproduced, and voted down":                    {dispute{votes: "b-1 c-1", check: "fails"}, counts, false},
		"reproduced, and voted minor":                   {dispute{votes: "bm1 cm1", check: "fails"}, counts, false},
		"reproduced, and called older":                  {dispute{votes: "bo1 co1", check: "fails"}, counts, false},
		"reproduced, and withdrawn":                     {dispute{votes: "b-1 | aw1", check: "fails"}, counts, false},
		"reproduced, and uncited":                       {dispute{check: "fails", uncited: true}, counts, false},
		"reproduced, and not the cause":                 {dispute{votes: "bn1 cn1", check: "fails", subject: schemas.SubjectCause}, advises, false},
		"fails on the base too, and voted down":         {dispute{votes: "b-1 c-1", check: "fails always"}, operator, true},
		"fails on the base too, and called older":       {dispute{votes: "bo1 co1", check: "fails always"}, advises, false},
		"fails on the base too, and agreed":             {dispute{votes: "b+1", check: "fails always"}, counts, false},
		"its own check passes":                          {dispute{votes: "b+1 c+1", check: "passes"}, operator, true},
		"its own check passes, and it is withdrawn":     {dispute{votes: "b+1 | aw1", check: "passes"}, rejected, false},
		"a check that did not run shows nothing for it": {dispute{votes: "b-1 c-1", check: "not run"}, rejected, false},
		"nor against it":                                {dispute{votes: "b+1", check: "not run"}, counts, false},
	} {
		if got := effect(c.tally(true)); got != c.want {
			t.Errorf("%s: it %s, but should be one that %s", rule, got, c.want)
		}
		if queued := c.tally(false).Class == ""; queued != c.queued {
			t.Errorf("%s: queued is %t", rule, queued)
		}
	}
}

func TestAMergedFindingStandsWhileOneAuthorDoes(t *testing.T) {
	for votes, want := range map[string]schemas.Class{
		"b+1=2 c-1 d-1 | aw1 bd1 c+1 d+1": schemas.PartialConsensus,
		"b+1=2 c-1 d-1 | aw1 bw1 c+1 d+1": schemas.WorkerUnique,
	} {
		if got := vote.Tally(raise("ab"), castFully(votes), vote.Rules{Final: true, Terms: &schemas.VoteTerms{}}); len(got) != 1 || got[0].Class != want {
			t.Errorf("%q gave %+v, want one that is %s", votes, got, want)
		}
	}
}

func drawDispute(t *rapid.T) dispute {
	word := func(worker, verdicts string) string {
		return worker + rapid.SampledFrom(strings.Split(verdicts, "")).Draw(t, worker) + "1"
	}
	var script []string
	voters := []string{"b", "c", "d", "e"}[:rapid.IntRange(0, 4).Draw(t, "voters")]
	for round := range rapid.IntRange(1, 2).Draw(t, "rounds") {
		if round > 0 {
			script = append(script, "|", word("a", "dlw"))
		}
		for _, voter := range voters {
			script = append(script, word(voter, "+-!?mMCon"))
		}
	}
	return dispute{votes: strings.Join(script, " "), uncited: rapid.Bool().Draw(t, "uncited")}
}

func TestNoVoteRemovesAReproducedFinding(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		d := drawDispute(t)
		if d.check = "fails"; effect(d.tally(true)) != counts || !d.tally(true).MayBlock() {
			t.Fatalf("%+v %s", d, effect(d.tally(true)))
		}
	})
}

func TestALostCitationNeverClearsAnUpheldFinding(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		d := drawDispute(t)
		d.uncited = false
		cited := d.tally(true)
		if d.uncited = true; cited.Upheld() && cited.MayBlock() && !d.tally(true).MayBlock() {
			t.Fatalf("%+v %s", d, effect(d.tally(true)))
		}
	})
}

func TestTheStandsShownAreThoseCounted(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		workers := strings.Split("abcd", "")[:rapid.IntRange(2, 4).Draw(t, "workers")]
		raised := raise(strings.Join(rapid.Permutation(workers).Draw(t, "authors")[:2], ""))
		votes := drawVotes(t, workers, raised, false)
		groups := stance.Merge(raised, votes)
		for i, f := range vote.Tally(raised, votes, vote.Rules{Final: true}) {
			same := func(a, b stance.Stand) bool { return a.Worker == b.Worker && a.Verdict == b.Verdict }
			if shown := stance.On(f); !slices.EqualFunc(shown, groups[i].Stands, same) {
				t.Fatalf("%s is shown as %+v, and counted as %+v", f.ID, shown, groups[i].Stands)
			}
		}
	})
}
