package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/internal/text/textfile"
	"okstra/schemas"
)

// ContextPath returns the path of a group's context, or why there can be no such group.
func (s *Store) ContextPath(group string) (string, error) {
	key, err := normalKey(group + "/task")
	if err != nil {
		return "", fmt.Errorf("%.80q is no group's name: write what comes before the slash in a task's key, as shop in shop/login-500", group)
	}
	return s.contextOf(Group(key)), s.confine(key)
}

func (s *Store) contextOf(group string) string { return s.path("tasks", group, contextFile) }

// splitContext parts a group's context into what the operator wrote, each line in its place, and the runs' conclusions.
func splitContext(context string) (written brief.GroupContext, conclusions []string) {
	var rest strings.Builder
	for line := range strings.Lines(context) {
		if conclusionLine().MatchString(line) {
			conclusions, line = append(conclusions, strings.TrimSuffix(line, "\n")), "\n"
		}
		rest.WriteString(line)
	}
	return brief.GroupContext(rest.String()), conclusions
}

// GroupContext returns what the operator wrote in a group's context.
func (s *Store) GroupContext(group string) (brief.GroupContext, error) {
	context, err := s.readWhole(s.contextOf(group))
	written, _ := splitContext(context)
	return written, err
}

// StartContext puts the skeleton above whatever a group's context holds, unless it is there already.
func (s *Store) StartContext(group string) error {
	path, err := s.ContextPath(group)
	if err != nil {
		return err
	}
	if err := s.prepare(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return s.exclusively(func() error {
		return s.rewrite(path, func(data []byte) ([]byte, error) {
			before, err := textfile.Read(bytes.NewReader(data), s.Rel(path), largestKnowledge)
			if written, _ := splitContext(before); err != nil || written.FromSkeleton() {
				return data, err
			}
			return textfile.EncodeLike(data, brief.GroupSkeleton(group)+"\n"+before)
		})
	})
}

// Order returns the tasks of each item in a group's order. A bare id counts only if there is such a task.
func (s *Store) Order(group string) [][]string {
	written, _ := s.GroupContext(group) // [Store.Knowledge] tells of one that cannot be used
	return written.Order(func(word string) string {
		key, err := normalKey(group + "/" + strings.TrimPrefix(word, group+"/"))
		if err != nil || (!strings.Contains(word, "/") && !s.Exists(s.current(key))) {
			return ""
		}
		return s.current(key)
	})
}

// Before returns the tasks that should come before t: those that it was made to follow, and those above it in its group's order.
func (s *Store) Before(t Task) []string { return s.before(t, s.Order(Group(t.Key))) }

func (s *Store) before(t Task, order [][]string) (keys []string) {
	for _, key := range t.After {
		keys = append(keys, s.current(key))
	}
	if i := slices.IndexFunc(order, func(item []string) bool { return slices.Contains(item, t.Key) }); i > 0 {
		keys = append(keys, slices.Concat(order[:i]...)...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Done reports whether there is a task with key, and it has no next step.
func (s *Store) Done(key string) bool {
	task, err := s.Task(key)
	return err == nil && task.Next().Kind == next.Done
}

// NextInGroup returns the task to take up after the one with key, or "". The default group's tasks are
// together by chance, so there only one counts that was made to follow it, or that its order names.
func (s *Store) NextInGroup(key string) string {
	group := Group(key)
	order := s.Order(group)
	listed := slices.Concat(order...)
	keys := slices.Clone(listed)
	for _, id := range subfolders(s.path("tasks", group)) {
		if other := group + "/" + id; s.Exists(other) && !slices.Contains(listed, other) {
			keys = append(keys, other)
		}
	}
	var open []next.Member
	for _, other := range keys {
		task, err := s.Task(other)
		member := next.Member{Key: other, After: s.before(task, order)}
		belongs := group != defaultGroup || slices.Contains(member.After, key)
		if err == nil && belongs && other != key && !task.Archived && task.Next().Kind != next.Done {
			open = append(open, member)
		}
	}
	return next.InGroup(open)
}

// seriesFile, in a group's folder, records which numbers each run was given. No task id starts with a dot.
const seriesFile = ".series.json"

type series struct {
	SchemaVersion int              `json:"schemaVersion"`
	Last          int              `json:"last"`
	Given         map[string][]int `json:"given"`
}

// ReserveNumbers returns count numbers for tasks that a run may make in its group, where key names the task
// with a number. No other run gets them, and no task has them yet. A run that asks again gets the same.
func (s *Store) ReserveNumbers(ref run.Ref, count int, key func(number int) string) (numbers []int, err error) {
	path := s.path("tasks", Group(ref.Task), seriesFile)
	err = s.exclusively(func() error {
		ledger, err := disk.ReadJSON[series](path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; restore %s, or remove it once no report of the group awaits a pick", err, s.Rel(path))
		}
		if ledger.SchemaVersion > schemas.Version {
			return fmt.Errorf("cannot open %s: %w", s.Rel(path), run.NewerError{Version: ledger.SchemaVersion})
		}
		if ledger.Given == nil {
			ledger.SchemaVersion, ledger.Given = schemas.Version, map[string][]int{}
		}
		for numbers = ledger.Given[ref.String()]; len(numbers) < count; {
			if ledger.Last++; !s.Exists(key(ledger.Last)) {
				numbers = append(numbers, ledger.Last)
			}
		}
		ledger.Given[ref.String()], numbers = numbers, numbers[:count]
		return disk.WriteJSON(path, ledger)
	})
	return numbers, err
}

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
