package store

import (
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/run"
)

// StrangersOf names those whose words the workers of these runs have read, at first hand or in another task's conclusions.
func StrangersOf(runs ...run.State) (names []string) {
	for _, s := range runs {
		names = slices.Concat(names, s.Request.Strangers, brief.Strangers(s.Brief), brief.Strangers(s.Request.Options["change"]))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// StrangersAround names those behind the conclusions that a task's workers get: its group's, and those of the related tasks.
func (s *Store) StrangersAround(key string, related []string) (names []string) {
	for _, other := range related {
		history, _ := s.History(s.current(other)) // one that cannot be read has concluded nothing
		names = append(names, StrangersOf(history...)...)
	}
	for line := range strings.Lines(s.Knowledge(key).GroupContext) {
		names = append(names, s.strangersBehind(line)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// strangersBehind takes a line of a group's context. It reads a task once for each conclusion, whose run is over.
func (s *Store) strangersBehind(line string) []string {
	of := conclusionLine().FindStringSubmatch(line)
	if of == nil {
		return nil
	}
	names, known := s.swayed.Load(of[0])
	if !known {
		history, _ := s.History(s.current(of[1])) // the operator may have written the line
		names = StrangersOf(history...)
		s.swayed.Store(of[0], names)
	}
	return names.([]string)
}

// marked returns a group's context with a mark on each conclusion that strangers had a word in.
func (s *Store) marked(context string) string {
	var all strings.Builder
	for line := range strings.Lines(context) {
		if names := s.strangersBehind(line); len(names) > 0 {
			lead := conclusionLine().FindString(line)
			line = lead + " " + brief.AfterStrangers(names) + " " + strings.TrimSpace(brief.Defused(line[len(lead):])) + "\n"
		}
		all.WriteString(line)
	}
	return strings.TrimSpace(all.String())
}
