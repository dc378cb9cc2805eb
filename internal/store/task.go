package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

const (
	briefFile    = "brief.md"
	manifestFile = "task.json"
	startsLock   = ".starts.lock"
)

// A Task is the content of task.json.
type Task struct {
	SchemaVersion int       `json:"schemaVersion"`
	Key           string    `json:"task"`
	Title         string    `json:"title"`
	Updated       time.Time `json:"updated"`
	// Suggested and After come from the run that made this task: the type to start with, and the tasks to do first.
	Suggested string   `json:"suggested,omitempty"`
	After     []string `json:"after,omitempty"`
	// Archived keeps the task out of lists.
	Archived bool `json:"archived,omitempty"`
	// Chain is set while the task's next steps are taken by themselves.
	Chain *Chain `json:"chain,omitempty"`
	// Stop says why a detached lead could not go on. It holds until a run is live again.
	Stop *run.Fault `json:"stop,omitempty"`
	// Watch is what was last known of its pull requests.
	Watch run.Watch `json:"watch,omitzero"`
	// Runs are in the order in which they started.
	Runs []run.Summary `json:"runs"`
	// SaidByID is that of its runs.
	SaidByID bool `json:"saidById,omitempty"`
	// Moved says that work which is [Task.Shippable] is no longer what its branch has, and what to do. It is never stored.
	Moved string `json:"-"`
	// Fault says why the task could not be read whole.
	Fault string `json:"fault,omitempty"`
}

// A storedTask has the sentences behind its summaries too. Reading them is all that it takes to word those.
type storedTask struct {
	*Task
	Said say.Sentences `json:"said,omitempty"`
}

// Latest returns the task's most recent run.
func (t Task) Latest() (run.Summary, bool) {
	if len(t.Runs) == 0 {
		return run.Summary{}, false
	}
	return t.Runs[len(t.Runs)-1], true
}

// Next returns what comes next for the task.
func (t Task) Next() next.Step { return next.For(t.Runs, t.Suggested) }

// Current returns the runs whose needs still count: the latest, and any that is live.
func (t Task) Current() []run.Summary {
	var current []run.Summary
	for i, r := range t.Runs {
		if r.Status == schemas.Running || i == len(t.Runs)-1 {
			current = append(current, r)
		}
	}
	return current
}

// Usage sums the task's runs.
func (t Task) Usage() schemas.Usage {
	var sum schemas.Usage
	for _, r := range t.Runs {
		sum = sum.Add(r.Usage)
	}
	return sum
}

// Put adds or replaces the summary of a run. A task with a live run is not archived, and an ask is no run.
func (t *Task) Put(summary run.Summary) {
	if summary.Type == AskType {
		return
	}
	t.Archived, t.SaidByID = t.Archived && summary.Status != schemas.Running, summary.SaidByID
	if summary.Status == schemas.Running {
		t.Stop = nil
	}
	if t.Runs = slices.DeleteFunc(t.Runs, func(r run.Summary) bool { return r.Ref == summary.Ref }); !summary.Void {
		t.Runs = append(t.Runs, summary)
	}
	slices.SortStableFunc(t.Runs, func(a, b run.Summary) int { return a.Started.Compare(b.Started) })
}

// SaveBrief makes the task with key, or gives it a new brief. Each run keeps the brief that it had.
func (s *Store) SaveBrief(key, title, brief string) error {
	if err := s.confine(key); err != nil {
		return err
	}
	if err := s.prepare(); err != nil {
		return err
	}
	if err := disk.WriteSynced(s.BriefPath(key), []byte(brief)); err != nil {
		return err
	}
	return s.Update(key, func(t *Task) error {
		t.Title = title
		return nil
	})
}

// BriefPath is the path of a task's brief.
func (s *Store) BriefPath(key string) string { return filepath.Join(s.TaskDir(key), briefFile) }

// Update changes a task's manifest, with other processes locked out meanwhile.
func (s *Store) Update(key string, change func(*Task) error) error {
	return s.amend(key, func(t *Task) error {
		t.Updated = time.Now()
		return change(t)
	})
}

// amend is Update for a change that is no work on the task, and so leaves its place in lists.
func (s *Store) amend(key string, change func(*Task) error) error {
	if err := os.MkdirAll(s.TaskDir(key), 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.TaskDir(key), ".lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock task %s: %w", key, err)
	}
	defer lock.Close()
	task, err := s.manifest(key)
	if err != nil {
		return err
	}
	if err := change(&task); err != nil {
		return err
	}
	task.Fault = ""
	if err := disk.WriteJSON(filepath.Join(s.TaskDir(key), manifestFile), storedTask{&task, say.Behind([]any{task.Runs, task.Watch.Why}, nil)}); err != nil {
		return err
	}
	s.spareTask(key)
	s.announce(key)
	return nil
}

// Task returns the task with key. A run whose lead has died shows as interrupted, and a follower that has as none.
func (s *Store) Task(key string) (Task, error) {
	task, err := s.manifest(key)
	if err == nil && len(task.Runs) == 0 { // its first lead may have died between its journal and the manifest
		task.Runs = s.rebuild(key).Runs
	}
	for i, r := range task.Runs {
		if r.Led() && !s.Live(r.Ref) {
			if state, err := s.Load(r.Ref); err == nil {
				task.Runs[i] = state.Summary()
			} else {
				task.Runs[i].Status, task.Fault = schemas.Interrupted, err.Error()
			}
		}
	}
	if task.Watch.Followed() && !s.FollowerLock(key).Taken() {
		task.Watch.Standing = run.Unwatched
	}
	task.Moved = s.moved(task)
	return task, err
}

func (s *Store) manifest(key string) (Task, error) {
	path := filepath.Join(s.TaskDir(key), manifestFile)
	var task Task
	file, err := openOwn(path)
	if err == nil {
		err = json.NewDecoder(file).Decode(&storedTask{Task: &task})
		_ = file.Close()
	}
	if task.SchemaVersion > schemas.Version {
		return Task{Key: key}, fmt.Errorf("cannot open %s: %w", s.Rel(path), run.NewerError{Version: task.SchemaVersion})
	}
	if err != nil || task.Key != key {
		stored := task
		if task = s.rebuild(key); slices.Contains(s.formerKeys(key), stored.Key) { // it has just been renamed
			stored.Key, stored.Runs, stored.Fault = key, task.Runs, task.Fault
			task = stored
		}
	}
	return task, nil
}

// rebuild makes a lost or damaged manifest again from the journals.
func (s *Store) rebuild(key string) Task {
	task := Task{SchemaVersion: schemas.Version, Key: key, Title: key, Runs: []run.Summary{}}
	for _, ref := range s.refs(key) {
		state, err := s.Load(ref)
		if err != nil {
			if !errors.Is(err, errNeverStarted) {
				task.Fault = err.Error()
			}
			continue
		}
		task.Put(state.Summary())
		if state.Updated.After(task.Updated) {
			task.Title, task.Updated = state.Title, state.Updated
		}
	}
	return task
}

// refs lists the run folders of a task.
func (s *Store) refs(key string) (refs []run.Ref) {
	for _, taskType := range subfolders(s.path("tasks", key, "runs")) {
		refs = append(refs, s.refsOf(key, taskType)...)
	}
	return refs
}

// refsOf lists those of one type, oldest first.
func (s *Store) refsOf(key, taskType string) (refs []run.Ref) {
	ref := run.Ref{Task: key, Type: taskType}
	for _, name := range subfolders(filepath.Dir(string(s.Dir(ref)))) {
		if seq, err := strconv.Atoi(name); err == nil {
			refs = append(refs, run.Ref{Task: key, Type: taskType, Seq: seq})
		}
	}
	slices.SortFunc(refs, func(a, b run.Ref) int { return a.Seq - b.Seq })
	return refs
}

// History returns the runs of a task as their journals have them, oldest first.
func (s *Store) History(key string) (run.History, error) {
	var history run.History
	for _, ref := range s.refs(key) {
		state, err := s.Load(ref)
		if errors.Is(err, errNeverStarted) || state.Void {
			continue
		}
		if err != nil {
			return nil, err
		}
		history = append(history, state)
	}
	slices.SortStableFunc(history, func(a, b run.State) int { return a.Started.Compare(b.Started) })
	return history, nil
}

// keys lists the folders of tasks.
func (s *Store) keys() []string {
	var keys []string
	for _, group := range subfolders(s.path("tasks")) {
		for _, id := range subfolders(s.path("tasks", group)) {
			keys = append(keys, group+"/"+id)
		}
	}
	return keys
}

// Tasks returns every task, archived or not, the most recently changed first. One that cannot be read has a Fault.
func (s *Store) Tasks() []Task {
	tasks := list.Map(s.keys(), func(key string) Task { return Task{Key: key} })
	var readers sync.WaitGroup
	for share := range slices.Chunk(tasks, len(tasks)/runtime.GOMAXPROCS(0)+1) {
		readers.Go(func() {
			for i := range share {
				var err error
				if share[i], err = s.Task(share[i].Key); err != nil {
					share[i].Fault = err.Error()
				}
			}
		})
	}
	readers.Wait()
	tasks = slices.DeleteFunc(tasks, func(t Task) bool { return len(t.Runs) == 0 && !s.Exists(t.Key) })
	slices.SortFunc(tasks, func(a, b Task) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.Key, b.Key)) })
	return tasks
}

// Resolve returns the key of an existing task. No name means the one that ran last, of those not archived if there is any.
func (s *Store) Resolve(name string) (string, error) {
	if name == "" {
		tasks := slices.DeleteFunc(s.Tasks(), func(t Task) bool { return len(t.Runs) == 0 && t.Fault == "" })
		if len(tasks) > 0 {
			key := tasks[max(0, slices.IndexFunc(tasks, func(t Task) bool { return !t.Archived }))].Key
			return key, s.confine(key)
		}
		return "", fmt.Errorf("nothing has run in %s yet; start with `okstra review`, `okstra ship` or `okstra fix \"what goes wrong\"`", s.root)
	}
	key, err := s.Key(name)
	if err == nil && !s.Exists(key) {
		err = fmt.Errorf("no such task: %s; `okstra list` shows the tasks of this project", name)
	}
	return key, err
}

// A Chain is the operator's order to take each of a task's next steps, as --auto gives it.
type Chain struct {
	// Since is when it began. The runs that started from then on are its own.
	Since time.Time `json:"since"`
	// Settings hold for each of its runs, and Critic and Executor for each that has the role.
	Settings run.Settings `json:"settings,omitzero"`
	Critic   string       `json:"critic,omitempty"`
	Executor string       `json:"executor,omitempty"`
	// Away says that a detached lead of the operator's took its last step, so a decision from anywhere has it go on.
	Away bool `json:"away,omitempty"`
}

// With returns the chain with what r asks for in place of its own. Of a nil chain, it makes one that begins at since.
func (c *Chain) With(r run.Request, since time.Time) *Chain {
	chain := *cmp.Or(c, &Chain{Since: since})
	chain.Settings = r.Settings().Over(chain.Settings.Over(run.Request{})).Settings()
	chain.Critic, chain.Executor = cmp.Or(r.Critic, chain.Critic), cmp.Or(r.Executor, chain.Executor)
	return &chain
}

// Spent sums what the chain's runs among history have consumed.
func (c *Chain) Spent(history []run.State) (sum schemas.Usage) {
	for _, s := range history {
		if !s.Started.Before(c.Since) {
			sum = sum.Add(s.Usage())
		}
	}
	return sum
}

// JoinChain gives the task's chain the settings of r. With r.Auto it begins one if there is none,
// to which a run that has not finished belongs.
func (s *Store) JoinChain(key string, r run.Request) error {
	task, err := s.Task(key)
	if err != nil || (task.Chain == nil && !r.Auto) {
		return err
	}
	since := time.Now()
	if last := task.Next().Run; last.Task != "" && !last.Finished {
		since = last.Started
	}
	return s.amend(key, func(t *Task) error {
		t.Chain = t.Chain.With(r, since)
		return nil
	})
}

// EndChain leaves the task's next steps to the operator again.
func (s *Store) EndChain(key string) error {
	return s.amend(key, func(t *Task) error {
		t.Chain = nil
		return nil
	})
}

// MarkAway sets [Chain.Away], if the task has a chain.
func (s *Store) MarkAway(key string, away bool) error {
	if task, err := s.manifest(key); err != nil || task.Chain == nil || task.Chain.Away == away {
		return err
	}
	return s.amend(key, func(t *Task) error {
		if t.Chain != nil {
			t.Chain.Away = away
		}
		return nil
	})
}

// NoteStop sets [Task.Stop].
func (s *Store) NoteStop(key string, fault *run.Fault) error {
	if !s.Exists(key) {
		return fault
	}
	return s.amend(key, func(t *Task) error {
		t.Stop = fault
		return nil
	})
}

// LeadLock is shared by a task's detached leads for as long as they live, which is longer than a run of a chain does.
func (s *Store) LeadLock(key string) disk.Lock {
	return disk.Lock(filepath.Join(s.TaskDir(key), ".team.lock"))
}

// HoldLock is shared by the consoles for which the task's chain is to wait.
func (s *Store) HoldLock(key string) disk.Lock {
	return disk.Lock(filepath.Join(s.TaskDir(key), ".hold.lock"))
}

// LockNextStep keeps all others, in any process, from taking the task's next step.
func (s *Store) LockNextStep(key string) (unlock func(), err error) {
	lock := flock.New(filepath.Join(s.TaskDir(key), ".next.lock"))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("lock task %s: %w", key, err)
	}
	return func() { _ = lock.Close() }, nil
}

// LockStarts keeps all others, in any process, from making a task or a run live in the project.
func (s *Store) LockStarts(ctx context.Context) (unlock func(), err error) {
	if err := s.prepare(); err != nil {
		return nil, err
	}
	return disk.Lock(s.path(startsLock)).Take(ctx)
}

// SpentUnder sums what the runs that share a budget have consumed, in every task but one.
func (s *Store) SpentUnder(budget, but string) (sum schemas.Usage) {
	if budget == "" {
		return sum
	}
	for _, task := range s.Tasks() {
		for _, r := range task.Runs {
			if r.SharedBudget == budget && task.Key != but {
				sum = sum.Add(r.Usage)
			}
		}
	}
	return sum
}

// Led reports whether any of the task's runs is; see [run.Summary.Led].
func (t Task) Led() bool { return slices.ContainsFunc(t.Runs, run.Summary.Led) }
