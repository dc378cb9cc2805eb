package store

import "okstra/internal/run"

// AskType is the type in the ref of an operator's question about a report, or of its translation. An ask has a journal like
// a run's, but in the task's folder asks/, so it is in no list of runs and changes no next step.
const AskType = "ask"

// Asks returns those of a task's asks that can be read, oldest first.
func (s *Store) Asks(key string) []run.State {
	var asks []run.State
	for _, ref := range s.refsOf(key, AskType) {
		if state, err := s.Load(ref); err == nil {
			asks = append(asks, state)
		}
	}
	return asks
}
