package store

import (
	"slices"
	"strconv"

	"okstra/internal/run"
)

// AskType is the type in the ref of an operator's question about a report, or of its translation. An ask has a journal like
// a run's, but in the task's folder asks/, so it is in no list of runs and changes no next step.
const AskType = "ask"

// AskRefs lists a task's asks, oldest first.
func (s *Store) AskRefs(key string) []run.Ref {
	var refs []run.Ref
	for _, name := range subfolders(s.path("tasks", key, "asks")) {
		if seq, err := strconv.Atoi(name); err == nil {
			refs = append(refs, run.Ref{Task: key, Type: AskType, Seq: seq})
		}
	}
	slices.SortFunc(refs, func(a, b run.Ref) int { return a.Seq - b.Seq })
	return refs
}

// Asks returns those of a task's asks that can be read, oldest first.
func (s *Store) Asks(key string) []run.State {
	var asks []run.State
	for _, ref := range s.AskRefs(key) {
		if state, err := s.Load(ref); err == nil {
			asks = append(asks, state)
		}
	}
	return asks
}
