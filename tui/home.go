package tui

import (
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/schemas"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
)

// A filter picks the tasks in one state.
type filter struct {
	name  string
	keeps func(store.Task) bool
}

const liveFilter = 2

var filters = []filter{
	{"all", func(store.Task) bool { return true }},
	{"needs you", func(t store.Task) bool { return countNeeds(t) > 0 }},
	liveFilter: {"live", isLive},
	{"interrupted", func(t store.Task) bool {
		latest, ok := t.Latest()
		return ok && !latest.Finished && latest.Status != schemas.Running
	}},
	{"done", func(t store.Task) bool {
		latest, _ := t.Latest()
		return latest.Next.Status == schemas.NextTerminal
	}},
}

func isLive(t store.Task) bool {
	return slices.ContainsFunc(t.Runs, func(r run.Summary) bool { return r.Status == schemas.Running })
}

func countNeeds(t store.Task) int {
	n := 0
	for _, r := range t.Current() {
		n += len(r.Needs)
	}
	return n
}

// The home screen lists every task.
type home struct {
	*console
	filter    int
	search    *field.Line
	searching bool
	list      layout.List
	// selected keeps the selection on its task when the order changes.
	selected string
	listed   layout.Memo[listKey, listing]
}

type listKey struct {
	changes, filter int
	search          string
}

// A listing is the tasks that pass the filter and the search, with sums over all of them.
type listing struct {
	tasks    []*store.Task
	counts   []int
	usage    schemas.Usage
	keyWidth int
}

func newHome(c *console) *home { return &home{console: c, search: field.NewLine()} }

func (h *home) listing() listing {
	return h.listed.Get(listKey{h.changes, h.filter, h.search.Value()}, func() listing {
		l := listing{counts: make([]int, len(filters))}
		words := strings.Fields(strings.ToLower(h.search.Value()))
		for i, task := range h.tasks {
			l.usage = l.usage.Add(task.Usage())
			for f, filter := range filters {
				if filter.keeps(task) {
					l.counts[f]++
				}
			}
			if filters[h.filter].keeps(task) && matches(task, words) {
				if task.Key == h.selected {
					h.list.At = len(l.tasks)
				}
				l.tasks, l.keyWidth = append(l.tasks, &h.tasks[i]), max(l.keyWidth, look.Width(task.Key))
			}
		}
		h.remember(l.tasks)
		return l
	})
}

func (h *home) remember(tasks []*store.Task) {
	if h.list.Resize(len(tasks)); len(tasks) > 0 {
		h.selected = tasks[h.list.At].Key
	}
}

func matches(task store.Task, words []string) bool {
	if len(words) == 0 {
		return true
	}
	latest, _ := task.Latest()
	about := strings.ToLower(strings.Join([]string{task.Key, task.Title, latest.Type, string(latest.Status)}, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(about, word) })
}

func (h *home) field() field.Field {
	if h.searching {
		return h.search
	}
	return nil
}

func (h *home) typed() { h.list.At, h.selected = 0, "" }

func (h *home) actions() []action {
	tasks := h.listing().tasks
	move := func(key string) {
		h.list.Move(key)
		h.remember(tasks)
	}
	clearSearch := on(keys.Back, func() {
		h.searching = false
		h.search.Set("")
	}).as("clear the search")
	if h.searching {
		return []action{on(keys.Open, func() { h.searching = false }).as("done"), onKey(keys.Choose, move).as("move"), clearSearch}
	}
	var actions []action
	if len(tasks) > 0 {
		task := *tasks[h.list.At]
		actions = append(actions, on(keys.Open, func() { h.openTask(task) }))
		for _, a := range h.taskStep(task) {
			verb, _, _ := strings.Cut(a.label, " ") // the row already names the type
			actions = append(actions, a.as(verb))
		}
	}
	if h.Host != nil {
		actions = append(actions, on(keys.New, h.openForm))
	}
	if h.search.Value() != "" {
		actions = append(actions, clearSearch)
	}
	if len(h.tasks) > 0 {
		actions = append(actions,
			on(keys.Search, func() { h.searching = true }),
			onKey(keys.Filter, func(key string) { h.filter = layout.Cycle(h.filter, len(filters), key) }))
	}
	if len(tasks) > 0 {
		actions = append(actions, on(keys.Runs, func() { h.openRuns(h.selected) }), onKey(keys.Move, move).hidden())
	}
	return actions
}

// openTask shows a task's latest run, or its page if it has none that can be read.
func (h *home) openTask(task store.Task) {
	if latest, ok := task.Latest(); ok && task.Fault == "" {
		h.show(latest.Ref)
	} else {
		h.openRuns(task.Key)
	}
}

func (h *home) openRuns(key string) {
	h.push(&taskScreen{console: h.console, key: key, list: layout.List{At: len(h.task(key).Runs)}})
}
