package run

import (
	"slices"

	"okstra/schemas"
)

// History is a task's runs, oldest first.
type History []State

// Latest returns the most recent run of a task type that came to an outcome.
func (h History) Latest(taskType string) (State, bool) {
	return findLast(h, func(s State) bool { return s.Type == taskType && s.Outcome != nil })
}

// Plan returns the most recent run that published a plan. Earlier plans no longer count.
func (h History) Plan() (State, bool) {
	return findLast(h, func(s State) bool { return s.Plan() != nil })
}

// Asker returns the most recent run that has the clarification called id, which is the one to answer it in.
func (h History) Asker(id string) (State, bool) {
	return findLast(h, func(s State) bool {
		_, ok := s.Clarification(id)
		return ok
	})
}

// Clarifications returns the task's one list, as a new run inherits it.
func (h History) Clarifications() []schemas.Clarification {
	var list []schemas.Clarification
	for _, s := range h {
		for _, c := range s.Clarifications {
			i := slices.IndexFunc(list, func(known schemas.Clarification) bool { return known.ID == c.ID })
			switch c.Inherited = true; {
			case c.Scope == schemas.ScopeRun:
			case i < 0:
				list = append(list, c)
			case c.Status != schemas.Open: // an answered item never reopens, even after two runs side by side
				list[i] = c
			}
		}
	}
	return list
}

// StillAsks is false for a question that lapsed with its report.
func (h History) StillAsks(c schemas.Clarification) bool {
	_, asked := h[len(h)-1].Clarification(c.ID)
	return asked || c.Scope == schemas.ScopeTask
}

// SentBack reports whether the operator objected to the run's report.
func (s State) SentBack() bool {
	return slices.ContainsFunc(s.Clarifications, func(c schemas.Clarification) bool { return c.Holding() && !c.Inherited })
}

// Recheck returns the request that runs a task's latest checks again, whichever type of run made them.
func (h History) Recheck() (Request, error) {
	for _, s := range slices.Backward(h) {
		if request, ok := s.Recheck(); ok {
			return request, nil
		}
	}
	return Request{}, Refuse(schemas.Blocked, "nothing has been built, reviewed or verified in this task, so there is nothing to check again; `okstra show` says what comes next")
}

// RecheckOption is the switch with which a run checks an earlier run's work again, and keeps its review.
const RecheckOption = "recheck"

// Recheck returns the request that runs the checks of s again. It is false for a run that has judged no change.
func (s State) Recheck() (Request, bool) {
	c, concluded := s.SoFar()
	return Request{Type: s.Type, Task: s.Task, Options: map[string]string{RecheckOption: "true"}}, concluded && c.Diff != ""
}
