package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/run/next"
	"okstra/internal/text/textfile"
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
