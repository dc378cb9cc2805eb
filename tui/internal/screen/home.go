// Package screen holds the views that fill the console. Each is a [view.View].
package screen

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/store/search"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/view"
)

// Home lists every task.
type Home struct {
	env       *view.Env
	search    *field.Line
	searching bool
	// shown picks the tasks, and found has what the latest search has found in their reports.
	shown selection
	found map[view.TaskID]search.Match
	list  layout.List
	// selected keeps the selection on its task when the order changes.
	selected view.TaskID
	// Until the operator has moved it, it goes back to the top as each of the projects is read.
	moved, loaded bool
	projects      int
	listed        layout.Memo[listKey, listing]
}

type listKey struct {
	changes int
	shown   selection
}

// NewHome returns the home screen.
func NewHome(env *view.Env) *Home { return &Home{env: env, search: field.NewLine()} }

func (h *Home) listing() listing {
	return h.listed.Get(listKey{h.env.Changes, h.shown}, func() listing {
		l := h.shown.list(h.env.Tasks, h.found)
		if !h.moved && (len(l.projects) != h.projects || !h.loaded) {
			h.list.At, h.projects, h.loaded = 0, len(l.projects), h.env.Loaded
		} else if i := slices.IndexFunc(l.tasks, func(task *view.Task) bool { return task.ID() == h.selected }); i >= 0 {
			h.list.At = i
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

func (h *Home) Field() field.Field {
	if h.searching {
		return h.search
	}
	return nil
}

// Typed narrows the list by keys and titles at once, and asks for what the reports hold.
func (h *Home) Typed() view.Decision {
	query := h.search.Value()
	h.shown.query, h.found, h.list.At, h.selected = query, nil, 0, view.TaskID{}
	if query == "" {
		return nil
	}
	return view.Search{Query: query, Then: func(found map[view.TaskID]search.Match) {
		if h.shown.query == query {
			h.found, h.listed = found, layout.Memo[listKey, listing]{}
		}
	}}
}

func (h *Home) Actions() []view.Action {
	l := h.listing()
	move := func(key string) {
		h.moved = true
		h.list.Move(key)
		h.remember(l.tasks)
	}
	clearSearch := view.Do(keys.Back, func() {
		h.searching, h.shown.query, h.found = false, "", nil
		h.search.Set("")
	}).As("clear the search")
	if h.searching {
		return []view.Action{view.Do(keys.Open, func() { h.searching = false }).As("done"), view.OnKey(keys.Choose, move).As("move"), clearSearch}
	}
	var first, middle, last []view.Action
	if len(l.tasks) > 0 {
		task := *l.tasks[h.list.At]
		first = []view.Action{view.On(keys.Open, h.open(task))}
		for _, a := range taskActions(h.env, task) {
			if len(a.Args) > 0 { // the row already names the type
				a = a.As("start")
			}
			first = append(first, a)
		}
		first = append(first, followActions(h.env, task)...)
		last = slices.Concat(
			[]view.Action{view.On(keys.Runs, view.Push{Screen: newTask(h.env, task)}), view.OnKey(keys.Move, move).Hidden()},
			enqueueActions(h.env, task), autoActions(h.env, task), h.housekeeping(task))
	}
	if h.env.CanDecide {
		middle = append(middle, view.On(keys.New, view.NewTask{}))
	}
	if h.shown.query != "" {
		middle = append(middle, clearSearch)
	}
	if len(h.env.Tasks) > 0 {
		middle = append(middle,
			view.Do(keys.Search, func() { h.searching = true }),
			view.OnKey(keys.Filter, func(key string) {
				tabs := l.tabs(h.shown.filter)
				h.shown.filter = tabs[layout.Cycle(slices.Index(tabs, h.shown.filter), len(tabs), key)]
			}))
	}
	if len(l.projects) > 1 {
		middle = append(middle, view.Do(keys.Projects, func() { h.shown.nextProject(l.projects) }))
	}
	return slices.Concat(first, middle, last)
}

// taskActions offers what comes next for a task.
func taskActions(env *view.Env, task view.Task) []view.Action {
	if isQueued(task) {
		return queueActions(env, task)
	}
	return stepActions(env, task.ID(), task.Next())
}

func (h *Home) housekeeping(task view.Task) []view.Action {
	if !h.env.CanDecide {
		return nil
	}
	archive := view.On(keys.Archive, view.Archive{Task: task.ID(), Archived: !task.Archived})
	if task.Archived {
		archive = archive.As("unarchive")
	}
	return []view.Action{
		archive,
		view.Deciding(keys.Rename, func() view.Decision { return view.Open{Modal: modal.Rename(h.env, task.ID())} }),
		view.On(keys.Delete, modal.Delete(h.env, task.ID())),
	}
}

// open shows the run that a search has found, or the task's latest, or its page if it has none that can be read.
func (h *Home) open(task view.Task) view.Decision {
	if match := h.found[task.ID()]; match.Run.Task != "" {
		return view.Show{Run: view.Ref{Project: task.Project, Ref: match.Run}, At: match.Where}
	}
	if latest, ok := task.Latest(); ok && task.Fault == "" {
		return view.Show{Run: task.Ref(latest)}
	}
	return view.Push{Screen: newTask(h.env, task)}
}

// A filter picks the tasks in one state.
type filter struct {
	name  lang.Key
	keeps func(view.Task) bool
}

const (
	allFilter      = 0
	readyFilter    = 2
	liveFilter     = 3
	queuedFilter   = 4
	archivedFilter = 7
)

var filters = [...]filter{
	allFilter: {"all", func(view.Task) bool { return true }},
	{"needs you", func(t view.Task) bool { return countNeeds(t) > 0 || t.Watch.Waits() }},
	readyFilter:  {"to ship", isReady},
	liveFilter:   {"live", isLive},
	queuedFilter: {"queued", isQueued},
	{"interrupted", func(t view.Task) bool { return t.Next().Kind == next.Resume }},
	{"done", func(t view.Task) bool { return t.Next().Kind == next.Done && !t.Watch.Followed() }},
	archivedFilter: {"archived", func(view.Task) bool { return true }},
}

// A selection says which tasks the home screen shows.
type selection struct {
	filter int
	query  string
	// project counts only with oneProject.
	project    string
	oneProject bool
}

// nextProject goes from all projects through each of them, and back to all.
func (s *selection) nextProject(projects []string) {
	i := 0
	if s.oneProject {
		i = slices.Index(projects, s.project) + 1
	}
	if s.oneProject = i < len(projects); s.oneProject {
		s.project = projects[i]
	}
}

// A listing is the tasks of a selection, with sums over those of its projects.
type listing struct {
	tasks []*view.Task
	// counts is by filter.
	counts   [len(filters)]int
	usage    schemas.Usage
	keyWidth int
	// projects lists the console's own, and then each other that has a task.
	projects []string
}

func (s selection) list(tasks []view.Task, found map[view.TaskID]search.Match) listing {
	l, words := listing{projects: []string{""}}, strings.Fields(strings.ToLower(s.query))
	for i, task := range tasks {
		if !slices.Contains(l.projects, task.Project) {
			l.projects = append(l.projects, task.Project)
		}
		if s.oneProject && task.Project != s.project {
			continue
		}
		if !task.Archived {
			l.usage = l.usage.Add(task.Usage())
		}
		_, inReport := found[task.ID()]
		for f, filter := range filters {
			if task.Archived != (f == archivedFilter) || !filter.keeps(task) {
				continue
			}
			if l.counts[f]++; f == s.filter && (inReport || matches(task, words)) {
				l.tasks, l.keyWidth = append(l.tasks, &tasks[i]), max(l.keyWidth, look.Width(text.Line(task.Name())))
			}
		}
	}
	sortByStanding(l.tasks)
	return l
}

// tabs lists the filters on offer. A narrow screen has no room for all, so those of the queue and of shipping come with their tasks.
func (l listing) tabs(chosen int) (tabs []int) {
	for f, count := range l.counts {
		if count > 0 || f == chosen || f != readyFilter && f != queuedFilter {
			tabs = append(tabs, f)
		}
	}
	return tabs
}

func matches(task view.Task, words []string) bool {
	if len(words) == 0 {
		return true
	}
	latest, _ := task.Latest()
	about := strings.ToLower(strings.Join([]string{task.Name(), task.Title, latest.Type, string(latest.Status)}, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(about, word) })
}

// The task screen lists the runs of one task. Each opens on its report.
type taskScreen struct {
	env  *view.Env
	id   view.TaskID
	list layout.List
}

func newTask(env *view.Env, task view.Task) *taskScreen {
	return &taskScreen{env: env, id: task.ID(), list: layout.List{At: len(task.Runs)}}
}

func (s *taskScreen) Actions() []view.Action {
	task := s.env.Task(s.id)
	if s.list.Resize(len(task.Runs)); len(task.Runs) == 0 {
		return taskActions(s.env, task)
	}
	selected := task.Runs[s.list.At]
	actions := append([]view.Action{view.On(keys.Open, view.Show{Run: task.Ref(selected)})}, actionsAfter(s.env, task.Ref(selected), selected)...)
	return append(actions, view.OnKey(keys.Move, s.list.Move).ShownIf(len(task.Runs) > 1))
}

func (s *taskScreen) Draw(width, height int) view.Page {
	task := s.env.Task(s.id)
	var rows []string
	if height >= view.RoomyHeight || len(task.Runs) == 0 || task.Fault != "" {
		rows = append(details(s.env, task, width-2), "")
	}
	for i := range s.list.Window(len(task.Runs), height-len(rows)) {
		rows = append(rows, s.row(task.Runs[i], i == s.list.At, width-2))
	}
	return view.Page{
		Title: s.env.RunTitle(view.Ref{Project: s.id.Project, Ref: run.Ref{Task: s.id.Key}}), Rows: layout.Inset(rows, width),
		Aside: view.Join(s.env.N(len(task.Runs), "%d run", "%d runs"), s.env.Cost(task.Usage()), s.env.NeedsYou()),
	}
}

func (s *taskScreen) row(r run.Summary, selected bool, width int) string {
	const typeWidth = len("implementation-option-selection #10")
	glyph, outcome := s.env.Theme.Status(r.Status), standingOf(s.env.Theme, r)
	if r.Status == schemas.Completed && r.Verdict != "" {
		outcome = text.Line(s.env.Stored(r.Verdict))
	}
	name := s.env.Theme.Picked(fmt.Sprintf("%s #%d", text.Line(r.Type), r.Seq), selected)
	left := s.env.Theme.Pointed(selected) + glyph.String() + " " + look.Pad(name, typeWidth) + " " + glyph.Style.Render(outcome)
	if width < view.ModalWidth {
		return left
	}
	return look.Spread(left, s.env.Theme.Dim.Render(s.env.Cost(r.Usage)+look.PadLeft(s.env.When(r.Started), whenWidth)), width)
}
