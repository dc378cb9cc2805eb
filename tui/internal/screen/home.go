// Package screen holds the views that fill the console. Each is a [view.View].
package screen

import (
	"slices"
	"strings"

	"okstra/internal/next"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// A filter picks the tasks in one state.
type filter struct {
	name  string
	keeps func(view.Task) bool
}

const liveFilter = 2

var filters = []filter{
	{"all", func(view.Task) bool { return true }},
	{"needs you", func(t view.Task) bool { return countNeeds(t) > 0 }},
	liveFilter: {"live", isLive},
	{"interrupted", func(t view.Task) bool { return t.Next().Resumable() }},
	{"done", func(t view.Task) bool { return t.Next().Kind == next.Done }},
}

func isLive(t view.Task) bool {
	return slices.ContainsFunc(t.Runs, func(r run.Summary) bool { return r.Status == schemas.Running })
}

func countNeeds(t view.Task) int {
	n := 0
	for _, r := range t.Current() {
		n += len(r.Needs)
	}
	return n
}

// Home lists every task.
type Home struct {
	env       *view.Env
	filter    int
	search    *field.Line
	searching bool
	list      layout.List
	// selected keeps the selection on its task when the order changes.
	selected view.TaskID
	listed   layout.Memo[listKey, listing]
}

type listKey struct {
	changes, filter int
	search          string
}

// A listing is the tasks that pass the filter and the search, with sums over all of them.
type listing struct {
	tasks    []*view.Task
	counts   []int
	usage    schemas.Usage
	keyWidth int
}

// NewHome returns the home screen.
func NewHome(env *view.Env) *Home { return &Home{env: env, search: field.NewLine()} }

func (h *Home) listing() listing {
	return h.listed.Get(listKey{h.env.Changes, h.filter, h.search.Value()}, func() listing {
		l := listing{counts: make([]int, len(filters))}
		words := strings.Fields(strings.ToLower(h.search.Value()))
		for i, task := range h.env.Tasks {
			l.usage = l.usage.Add(task.Usage())
			for f, filter := range filters {
				if filter.keeps(task) {
					l.counts[f]++
				}
			}
			if filters[h.filter].keeps(task) && matches(task, words) {
				if task.ID() == h.selected {
					h.list.At = len(l.tasks)
				}
				l.tasks, l.keyWidth = append(l.tasks, &h.env.Tasks[i]), max(l.keyWidth, look.Width(text.Line(task.Name())))
			}
		}
		h.remember(l.tasks)
		return l
	})
}

func (h *Home) remember(tasks []*view.Task) {
	if h.list.Resize(len(tasks)); len(tasks) > 0 {
		h.selected = tasks[h.list.At].ID()
	}
}

func matches(task view.Task, words []string) bool {
	if len(words) == 0 {
		return true
	}
	latest, _ := task.Latest()
	about := strings.ToLower(strings.Join([]string{task.Key, task.Title, latest.Type, string(latest.Status)}, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(about, word) })
}

func (h *Home) Field() field.Field {
	if h.searching {
		return h.search
	}
	return nil
}

func (h *Home) Typed() { h.list.At, h.selected = 0, view.TaskID{} }

func (h *Home) Actions() []view.Action {
	tasks := h.listing().tasks
	move := func(key string) {
		h.list.Move(key)
		h.remember(tasks)
	}
	clearSearch := view.Do(keys.Back, func() {
		h.searching = false
		h.search.Set("")
	}).As("clear the search")
	if h.searching {
		return []view.Action{view.Do(keys.Open, func() { h.searching = false }).As("done"), view.OnKey(keys.Choose, move).As("move"), clearSearch}
	}
	var actions []view.Action
	if len(tasks) > 0 {
		task := *tasks[h.list.At]
		actions = append(actions, view.On(keys.Open, h.open(task)))
		for _, a := range stepActions(h.env, task.ID(), task.Next()) {
			verb, _, _ := strings.Cut(a.Label, " ") // the row already names the type
			actions = append(actions, a.As(verb))
		}
	}
	if h.env.Can.Decide {
		actions = append(actions, view.On(keys.New, view.NewTask{}))
	}
	if h.search.Value() != "" {
		actions = append(actions, clearSearch)
	}
	if len(h.env.Tasks) > 0 {
		actions = append(actions,
			view.Do(keys.Search, func() { h.searching = true }),
			view.OnKey(keys.Filter, func(key string) { h.filter = layout.Cycle(h.filter, len(filters), key) }))
	}
	if len(tasks) > 0 {
		actions = append(actions, view.On(keys.Runs, view.Push{Screen: newTask(h.env, *tasks[h.list.At])}), view.OnKey(keys.Move, move).Hidden())
	}
	return actions
}

// open shows a task's latest run, or its page if it has none that can be read.
func (h *Home) open(task view.Task) view.Decision {
	if latest, ok := task.Latest(); ok && task.Fault == "" {
		return view.Show{Run: task.Ref(latest)}
	}
	return view.Push{Screen: newTask(h.env, task)}
}
