package fix

import (
	"fmt"
	"slices"

	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/internal/run/matrix"
	"okstra/internal/text"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/schemas"
)

// A judged is a candidate with all that the run has shown of it.
type judged struct {
	candidate
	merit
	// attempt is the number of the one that it is of, and goal that attempt's.
	attempt   int
	goal      goal
	evidence  gate.Evidence
	judgement gate.Judgement
	// remarks are the minor findings on it, on which nobody votes.
	remarks []string
}

// lacksOnlyReview reports whether nothing stands against c but that no reviewer answered.
func (c judged) lacksOnlyReview() bool { return !c.reviewed && len(c.judgement.Failures) == 0 }

// judgeAll puts each candidate of the run before the gate, oldest first.
func judgeAll(s run.State) (candidates []judged, err error) {
	attempts, err := all(s, attemptStep)
	if err != nil {
		return nil, err
	}
	reviewed, err := all(s, reviewedStep)
	if err != nil {
		return nil, err
	}
	for i, a := range attempts {
		m, preferred := matrix.Of(s, i+1), map[string]int{}
		if i < len(reviewed) {
			for _, answer := range lead.Answers[review](s, verifyKey(i+1)) {
				preferred[named(answer.Value.Prefer, reviewed[i])]++
			}
		}
		for _, c := range a.Candidates {
			// The same code is held to the same findings, so that it cannot pass on a luckier review.
			var twins []string
			for _, other := range candidatesOf(attempts[:i+1]) {
				if other.SameAs == c.SameAs {
					twins = append(twins, other.ID)
				}
			}
			j := judged{candidate: c, attempt: i + 1, goal: a.Goal}
			j.merit = merit{id: c.ID, foreign: len(m.Foreign(c.ID, matrix.Passed)), preferred: preferred[c.ID], lines: c.Lines}
			j.reviewed = slices.ContainsFunc(slices.Concat(reviewed...), func(id string) bool { return slices.Contains(twins, id) })
			if err := j.weigh(s, twins); err != nil {
				return nil, err
			}
			candidates = append(candidates, j)
		}
	}
	return candidates, nil
}

func (c *judged) weigh(s run.State, twins []string) (err error) {
	if c.Unusable != "" {
		c.Verdict, c.judgement = gate.Fail, gate.Judgement{Failures: []gate.Failure{{Kind: gate.NoEvidence, Text: c.Unusable}}, Ran: "Nothing of it was run."}
		return nil
	}
	if c.evidence, err = proof.Evidence(s, c.CheckedAs); err != nil {
		return err
	}
	about := func(findings []schemas.Finding) []schemas.Finding {
		return slices.DeleteFunc(slices.Clone(findings), func(f schemas.Finding) bool { return !slices.Contains(twins, f.Candidate) })
	}
	s.Raised, s.Findings = about(s.Raised), about(s.Findings)
	for _, f := range s.Findings {
		if f.Severity == schemas.Minor && f.Undecided() && !f.MayBlock() && f.Waiver == nil {
			c.remarks = append(c.remarks, fmt.Sprintf("%s %s (minor, not voted on)", f.ID, text.Line(f.Title)))
		}
	}
	c.evidence.Review = gate.ReviewOf(s)
	c.judgement = gate.Judge(c.evidence)
	if c.Verdict = c.judgement.Verdict; !c.reviewed && c.Verdict != gate.Fail {
		c.Verdict = gate.Blocked
	}
	if c.Cut && len(c.evidence.Asked.Cut) == 0 {
		c.judgement.Ran += " The reviewers' diff was cut."
	}
	return nil
}

// judgeAttempt returns the candidates of one attempt, in the order of their ids.
func judgeAttempt(s run.State, attempt int) ([]judged, error) {
	candidates, err := judgeAll(s)
	return slices.DeleteFunc(candidates, func(c judged) bool { return c.attempt != attempt }), err
}

// rankAttempt returns them with the best first.
func rankAttempt(s run.State, attempt int) ([]judged, error) {
	candidates, err := judgeAttempt(s, attempt)
	slices.SortFunc(candidates, func(a, b judged) int { return compare(a.merit, b.merit) })
	return candidates, err
}

func find(candidates []judged, id string) (judged, error) {
	if i := slices.IndexFunc(candidates, func(c judged) bool { return c.ID == id }); i >= 0 {
		return candidates[i], nil
	}
	return judged{}, fmt.Errorf("candidate %s is not on record", id)
}
