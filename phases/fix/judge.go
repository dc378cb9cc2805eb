package fix

import (
	"cmp"
	"fmt"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/run/matrix"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A judged is a candidate with all that the run has shown of it.
type judged struct {
	candidate
	assess.Assessment
	// attempt is the number of the one that it is of, and goal that attempt's.
	attempt int
	goal    goal
	merit   merit
	// reasons are those of the reviewers who prefer it.
	reasons []string
}

// remarks are the minor findings on it, on which nobody votes.
func (c judged) remarks() (lines []string) {
	for _, f := range c.Findings {
		if f.Severity == schemas.Minor && f.Undecided() && !f.MayBlock() && f.Waiver == nil {
			lines = append(lines, say.F("%s %s (minor, not voted on)", f.ID, text.Line(f.Title)))
		}
	}
	return lines
}

// lacksOnlyReview reports whether nothing stands against c but that no reviewer answered.
func (c judged) lacksOnlyReview() bool { return !c.Reviewed() && len(c.Failures) == 0 }

// longestReason is how much of a reviewer's reason for its preference is shown, in bytes.
const longestReason = 300

// judgeAll returns each candidate of the run with its assessment, oldest first.
func judgeAll(s run.State) ([]judged, error) { return judgeAttempt(s, 0) }

// judgeAttempt returns the candidates of one attempt, in the order of their ids, or for 0 of all.
// It reads no other attempt, since a resumed run may have a later one that is not assessed yet.
func judgeAttempt(s run.State, only int) (candidates []judged, err error) {
	attempts, err := all(s, attemptStep)
	if err != nil {
		return nil, err
	}
	reviewed, err := all(s, survivorStep)
	if err != nil {
		return nil, err
	}
	for i, a := range attempts {
		if only != 0 && only != i+1 {
			continue
		}
		m, preferred := matrix.Of(s, i+1), map[string][]string{}
		if i < len(reviewed) {
			for _, answer := range lead.Answers[review](s, assess.BatchKey(i+1)) {
				id, why := answer.Value.preference(reviewed[i])
				preferred[id] = append(preferred[id], text.Head(why, longestReason))
			}
		}
		for _, c := range a.Candidates {
			j := judged{candidate: c, attempt: i + 1, goal: a.Goal, reasons: list.Where(preferred[c.ID], func(why string) bool { return why != "" })}
			if j.Assessment, err = assess.Of(s, c.ID); err != nil {
				return nil, err
			}
			if c.Cut && c.Unusable == "" && len(j.Evidence.Asked.Cut) == 0 {
				j.Ran = say.F("%s %s", j.Ran, "The reviewers' diff was cut.")
			}
			j.merit = merit{
				id: c.ID, Verdict: j.Verdict, reviewed: j.Reviewed(), clearable: j.Clearable(),
				foreign: len(m.Foreign(c.ID, matrix.Passed)), preferred: len(preferred[c.ID]), lines: c.Lines - c.TestLines, proof: j.Proof,
			}
			if own, err := matrix.CellStep(c.ID, c.ID).Result(s); err == nil && own.Result == matrix.Passed {
				j.merit.own = 1
			}
			candidates = append(candidates, j)
		}
	}
	return candidates, nil
}

// rankAttempt returns the candidates of one attempt with the best first.
func rankAttempt(s run.State, attempt int) ([]judged, error) {
	candidates, err := judgeAttempt(s, attempt)
	slices.SortFunc(candidates, func(a, b judged) int { return compare(a.merit, b.merit) })
	return candidates, err
}

// contenders names the candidates of an attempt, with their twins, that would be picked if their undecided findings fell.
func contenders(s run.State, attempt int) (ids []string, err error) {
	candidates, err := judgeAttempt(s, attempt)
	for _, c := range candidates {
		cleared := c.merit
		if cleared.Verdict == gate.Undecided {
			cleared.Verdict = gate.Pass
		}
		beaten := slices.ContainsFunc(candidates, func(other judged) bool { return other.Verdict == gate.Pass && compare(other.merit, cleared) < 0 })
		if c.HangsOnVote() && !beaten {
			ids = append(ids, c.Terms.Twins...)
		}
	}
	return ids, err
}

// repick returns the run's result as the operator's waivers since leave it. One that passes stays, since it may have been shipped.
// One that does not gives way to another of its attempt that now passes and comes first, and that is on no branch yet.
func repick(candidates []judged, k kept) (judged, kept, error) {
	c, err := find(candidates, k.Candidate)
	if err != nil || c.Verdict == gate.Pass {
		return c, k, err
	}
	for _, other := range candidates {
		if other.attempt == c.attempt && other.Verdict == gate.Pass && compare(other.merit, c.merit) < 0 {
			c, k = other, kept{Candidate: other.ID, Commit: other.Head}
		}
	}
	return c, k, nil
}

// whyBefore says why c, which passes, comes before the runner-up.
func whyBefore(c, other judged) string {
	switch {
	case len(other.Holding) > 0:
		return say.F("It was picked because a finding holds against %s: %s.", other.ID, other.Holding[0])
	case len(c.Waived) > 0 && other.merit.clearable && !other.merit.fit():
		return say.F("It was picked because you waived what held it back. %s is held back too: %s.", other.ID, against(other))
	case len(other.Failures) > 0:
		return say.F("It was picked because %s did not pass: %s.", other.ID, other.Failures[0].Text)
	}
	by := deciding(c.merit, other.merit)
	why := say.F("It was picked because %s.", say.F(by.why, other.ID))
	if by.why == reviewersPrefer && len(c.reasons) > 0 {
		return say.F("%s %s", why, say.F("A reviewer says: %s", c.reasons[0]))
	}
	return why
}

func find(candidates []judged, id string) (judged, error) {
	if i := slices.IndexFunc(candidates, func(c judged) bool { return c.ID == id }); i >= 0 {
		return candidates[i], nil
	}
	return judged{}, fmt.Errorf("candidate %s is not on record", id)
}

// A merit is all that the pick goes by.
type merit struct {
	id       string
	Verdict  gate.Verdict
	reviewed bool
	// clearable says that waivers alone could make it fit.
	clearable bool
	// foreign counts the other candidates' tests that pass on its code, and preferred the reviewers who would merge it.
	foreign, preferred int
	// own is 1 if its own test counts in the matrix. Else a candidate would gain by giving the others no test to pass.
	own   int
	proof schemas.Proof
	// lines counts those of its diff that are not tests.
	lines int
}

func (m merit) tests() int { return m.own + m.foreign }

func (m merit) strength() int {
	return slices.Index([]schemas.Proof{schemas.ProofKept, schemas.ProofShown}, m.proof)
}

// fit reports whether its own checks pass and no blocker is upheld.
func (m merit) fit() bool { return m.Verdict == gate.Pass || m.Verdict == gate.Undecided }

// A criterion tells two candidates apart. Its order is negative when the first is the better.
type criterion struct {
	order func(a, b merit) int
	// why says what the better one has, given the other's id.
	why string
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

const reviewersPrefer = "the reviewers prefer it to %s"

// byForeignTests leaves it to the proof where only the candidates' own tests differ.
func byForeignTests(a, b merit) int {
	if a.foreign == b.foreign {
		return 0
	}
	return cmp.Compare(b.tests(), a.tests())
}

func byProof(a, b merit) int {
	return cmp.Or(cmp.Compare(b.tests(), a.tests()), cmp.Compare(b.strength(), a.strength()))
}

// criteria are the whole of the pick, weightiest first.
var criteria = [...]criterion{
	{func(a, b merit) int { return trueFirst(a.fit(), b.fit()) }, "%s did not pass"},
	{func(a, b merit) int { return trueFirst(a.reviewed, b.reviewed) }, "%s did not get as far as the review"},
	{func(a, b merit) int { return trueFirst(a.fit() || a.clearable, b.fit() || b.clearable) }, "%s did not pass"},
	{byForeignTests, "it passes more of the other candidates' tests than %s"},
	{byProof, "its proof is stronger than that of %s"},
	{func(a, b merit) int { return trueFirst(a.Verdict == gate.Pass, b.Verdict == gate.Pass) }, "a finding on %s is undecided"},
	{func(a, b merit) int { return cmp.Compare(b.preferred, a.preferred) }, reviewersPrefer},
	{func(a, b merit) int { return cmp.Compare(a.lines, b.lines) }, "its diff is smaller than that of %s"},
	{func(a, b merit) int { return cmp.Compare(a.id, b.id) }, "nothing tells it from %s"},
}

// deciding returns the first criterion that tells a from b.
func deciding(a, b merit) criterion {
	for _, c := range criteria {
		if c.order(a, b) != 0 {
			return c
		}
	}
	return criteria[len(criteria)-1]
}

// compare is negative when a is to be picked before b.
func compare(a, b merit) int { return deciding(a, b).order(a, b) }
