package fix

import (
	"fmt"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/run/matrix"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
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

// judgeAll returns each candidate of the run with its assessment, oldest first.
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
			for _, answer := range lead.Answers[review](s, assess.BatchKey(i+1)) {
				preferred[named(answer.Value.Prefer, reviewed[i])]++
			}
		}
		for _, c := range a.Candidates {
			j := judged{candidate: c, attempt: i + 1, goal: a.Goal}
			if j.Assessment, err = assess.Of(s, c.ID); err != nil {
				return nil, err
			}
			if c.Cut && c.Unusable == "" && len(j.Evidence.Asked.Cut) == 0 {
				j.Ran = say.F("%s %s", j.Ran, "The reviewers' diff was cut.")
			}
			j.merit = merit{id: c.ID, Verdict: j.Verdict, reviewed: j.Reviewed(), foreign: len(m.Foreign(c.ID, matrix.Passed)), preferred: preferred[c.ID], lines: c.Lines}
			candidates = append(candidates, j)
		}
	}
	return candidates, nil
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
