package store

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
)

// Adopt makes a task of a follow-up, unless it exists.
func (s *Store) Adopt(f schemas.FollowUp) error {
	key, err := s.Key(f.Task)
	if err != nil || s.Exists(key) {
		return err
	}
	// The brief is what makes a task exist, so it comes last: a crash in between is made good by the next try.
	err = s.Update(key, func(t *Task) error {
		t.Suggested, t.After = f.Type, f.After
		return nil
	})
	if err != nil {
		return err
	}
	return s.SaveBrief(key, f.Title, BriefOf(f))
}

// BriefOf returns the brief with which a follow-up starts.
func BriefOf(f schemas.FollowUp) string {
	var background string
	if f.Scope != "" {
		background += "\n- Scope: " + text.Line(f.Scope)
	}
	if f.Why != "" {
		background += "\n- Why it was put off: " + text.Line(f.Why)
	}
	if background != "" {
		background = fmt.Sprintf("\n## %s\n%s\n", brief.BackgroundTitle, background)
	}
	return "# " + text.Line(f.Title) + "\n\n" + f.Brief + "\n" + background
}

// FollowUp finds the newest follow-up with a key, or a bare id, and the run whose report lists it.
func (s *Store) FollowUp(name string) (schemas.FollowUp, run.State, bool) {
	name, _ = normalKey(name) // one that is not usable matches nothing
	named := func(f schemas.FollowUp) bool {
		return f.Task == name || (!strings.Contains(name, "/") && path.Base(f.Task) == name)
	}
	for _, task := range s.Tasks() {
		history, _ := s.History(task.Key) // a task that cannot be read lists none
		for _, r := range slices.Backward(history) {
			if r.Outcome == nil {
				continue
			}
			if i := slices.IndexFunc(r.Outcome.FollowUps, named); i >= 0 {
				return r.Outcome.FollowUps[i], r, true
			}
		}
	}
	return schemas.FollowUp{}, run.State{}, false
}
