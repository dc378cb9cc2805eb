package view

import (
	"path/filepath"
	"slices"
	"time"

	"okstra/internal/lang"
	"okstra/internal/report"
	"okstra/internal/report/ask"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/queue"
	"okstra/schemas"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/logs"
	"okstra/tui/internal/look"
)

// PtyBackend runs workers inside the lead, so they have no pane to go to.
const PtyBackend = "pty"

// An Env is what every view draws from. The console keeps it up to date.
type Env struct {
	// Language is the theme's too, for what draws from the theme alone.
	lang.Language
	Theme look.Theme
	Now   func() time.Time
	// Project is the name of the project that the console was opened in.
	Project string
	// CanDecide is false in a console that only watches.
	CanDecide bool
	// CanQueue is false there too, and in the demo.
	CanQueue bool

	// Tasks are by project, and then in order of their last change. Loaded is set once they have been read.
	Tasks  []Task
	Loaded bool
	// Changes counts the lists of tasks that have come, so that what is made from one can be kept.
	Changes int
	Inbox   []Entry
	// Pulls has the tasks that wait for the operator only on their pull requests.
	Pulls []Task
	// Drafts has what the operator has typed, so that it outlasts its modal.
	Drafts Drafts
	Asks   map[TaskID]Asks
	// Profiles are the task types, once a run has been shown.
	Profiles []run.Profile
}

// Asks are a task's replies, oldest first, and the question that a worker is on now, if any.
type Asks struct {
	Replies []ask.Reply
	Pending string
}

// A Task is a task of some project. Project is empty for the console's own, here and in every decision.
type Task struct {
	Project string
	store.Task
	Turn Turn
}

// A Turn is where a task stands in the queue. Position counts from 1, and is 0 for a task that does not wait there.
type Turn struct {
	Position int
	// Type is empty for the task's next step.
	Type string
	Held queue.Held
}

// A TaskID names a task among those of every project.
type TaskID struct{ Project, Key string }

// ID returns the task's id.
func (t Task) ID() TaskID { return TaskID{t.Project, t.Key} }

// Name is the task's key, after the name of its project if that is another.
func (t Task) Name() string { return t.ID().String() }

func (id TaskID) String() string {
	if id.Project == "" {
		return id.Key
	}
	return filepath.Base(id.Project) + ": " + id.Key
}

// Ref names one of the task's runs.
func (t Task) Ref(r run.Summary) Ref { return Ref{t.Project, r.Ref} }

// A Ref names a run among those of every project.
type Ref struct {
	Project string
	run.Ref
}

// TaskID returns the id of the run's task.
func (r Ref) TaskID() TaskID { return TaskID{r.Project, r.Task} }

// An Entry of the inbox is a need of one run.
type Entry struct {
	Run Ref
	run.Need
}

// An EntryKey tells entries apart, however they are worded.
type EntryKey struct {
	run      Ref
	kind     run.NeedKind
	question string
}

// Key returns the entry's key.
func (e Entry) Key() EntryKey { return EntryKey{e.Run, e.Kind, e.Question} }

// Task returns the task with id, which has only that id if it is not known.
func (e *Env) Task(id TaskID) Task {
	if i := slices.IndexFunc(e.Tasks, func(t Task) bool { return t.ID() == id }); i >= 0 {
		return e.Tasks[i]
	}
	return Task{Project: id.Project, Task: store.Task{Key: id.Key}}
}

// Superseded reports whether a later run of its task has taken over from ref.
func (e *Env) Superseded(ref Ref) bool {
	runs := e.Task(ref.TaskID()).Runs
	for i, r := range runs {
		if r.Ref == ref.Ref {
			return i < len(runs)-1 && r.Status != schemas.Running
		}
	}
	return false
}

// A Run is what the views of one run draw from. The console keeps it up to date.
type Run struct {
	Ref    Ref
	State  run.State
	Loaded bool
	// Version counts the states that have come, so that what is drawn from one can be kept.
	Version int
	// Fault says why the run, or its logs, cannot be followed.
	Fault  string
	Output map[string]logs.Live
	// FeedOnly marks a run that is known only from its PROGRESS lines.
	FeedOnly bool
	reader   layout.Memo[int, report.Reader]
}

// Reader words what the lead has stored in r, and leaves alone what the operator and the workers wrote there.
func (e *Env) Reader(r *Run) report.Reader {
	return r.reader.Get(r.Version, func() report.Reader { return report.For(r.State, e.Language) })
}

// Stored words a sentence of okstra's that comes with no run's state, such as a refusal.
func (e *Env) Stored(sentence string) string { return report.Apart(e.Language, false).Words(sentence) }

// OfTask words a line of a task's summary.
func (e *Env) OfTask(task Task, sentence string) string {
	return report.Apart(e.Language, !task.SaidByID).Words(sentence)
}

// Live reports whether the run is going, if only to wait for an answer.
func (r *Run) Live() bool { return r.State.Status == schemas.Running }

// Needs reports whether the run still waits for that.
func (r *Run) Needs(kind run.NeedKind, question string) bool {
	return slices.ContainsFunc(r.State.Needs(), func(n run.Need) bool { return n.Kind == kind && n.Question == question })
}

// A DrawKey is all that a text made from a run's state depends on.
type DrawKey struct {
	Version, Width, Height int
	Dark                   bool
}

// DrawKey returns the key of a text that is drawn from r now.
func (e *Env) DrawKey(r *Run, width, height int) DrawKey {
	return DrawKey{r.Version, width, height, e.Theme.Dark}
}
