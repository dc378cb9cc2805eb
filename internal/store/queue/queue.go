// Package queue keeps what all of an operator's projects share while work goes on: the tasks that wait for their turn,
// the places of those that work, and the providers that are rate limited. It has files and locks, and no process.
//
//	$XDG_STATE_HOME/okstra/queue/
//	  queue.json         the entries, in order
//	  working/           a locked file for each lead that works
//	  consoles/          one for each open console
//	  environments/      that of each task whose lead may exit to wait
//	  followed/          each task whose pull requests are followed
//	  limits/<provider>  the latest limit that a run has met
package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

const entriesFile = "queue.json"

func path(parts ...string) string {
	return filepath.Join(disk.StateHome(), "queue", filepath.Join(parts...))
}

// An ID names a task among those of every project.
type ID struct {
	Root string `json:"project"`
	Task string `json:"task"`
}

// An Entry is a request that waits for its turn. It stays until its run has stopped by itself, so that one which was killed goes on.
type Entry struct {
	ID
	// Folder is where in the project the operator was.
	Folder string `json:"folder,omitempty"`
	// Request has no brief, which is with the task.
	Request run.Request `json:"request"`
	// Providers are those of its roster, and Keys names the variables that they log in with.
	Providers []string  `json:"providers"`
	Keys      []string  `json:"keys,omitempty"`
	Added     time.Time `json:"added"`
	// Environment names one of the queue's.
	Environment string `json:"environment"`
	// Starts counts the leads that it has been given.
	Starts int  `json:"starts,omitempty"`
	Held   Held `json:"held,omitzero"`
}

// Held says what keeps an entry from its turn. At most one reason is set.
type Held struct {
	// Provider is rate limited, and Until is zero unless it has said for how long.
	Provider string    `json:"provider,omitempty"`
	Until    time.Time `json:"until,omitzero"`
	// Budget says that the one which it shares is spent.
	Budget bool `json:"budget,omitempty"`
	// Key names a variable that it logs in with, and that the last process to look did not have.
	Key string `json:"key,omitempty"`
	// Fault is why it could not be started.
	Fault string `json:"fault,omitempty"`
}

// A Queue is the content of the queue's file.
type Queue struct {
	SchemaVersion int                    `json:"schemaVersion"`
	Entries       []Entry                `json:"entries"`
	Environments  map[string]Environment `json:"environments,omitempty"`

	// saved is the queue as its file has it.
	saved string
}

// Read returns the queue as it is now.
func Read() (*Queue, error) {
	q, err := disk.ReadJSON[Queue](path(entriesFile))
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return &Queue{}, fmt.Errorf("the queue cannot be opened: %w; restore that file, or remove it and queue the tasks again", err)
	case q.SchemaVersion > schemas.Version:
		return &Queue{}, fmt.Errorf("the queue cannot be opened: %w", run.NewerError{Version: q.SchemaVersion})
	}
	q.SchemaVersion = schemas.Version
	q.saved = q.encode()
	return &q, nil
}

// Edit changes the queue with all others locked out, and saves it even if change fails.
func Edit(ctx context.Context, change func(*Queue) error) error {
	release, err := disk.Lock(path("lock")).Take(ctx)
	if err != nil {
		return err
	}
	defer release()
	q, err := Read()
	if err != nil {
		return err
	}
	err = change(q)
	return errors.Join(err, q.Save())
}

// Save writes what has changed so far. It is for use within [Edit], before an act that a crash must not leave unrecorded.
func (q *Queue) Save() error {
	maps.DeleteFunc(q.Environments, func(name string, _ Environment) bool {
		return !slices.ContainsFunc(q.Entries, func(e Entry) bool { return e.Environment == name })
	})
	content := q.encode()
	if content == q.saved {
		return nil
	}
	q.saved = content
	return disk.WriteSynced(path(entriesFile), []byte(content))
}

func (q *Queue) encode() string {
	data, _ := json.MarshalIndent(q, "", "  ") // it holds nothing that cannot be encoded
	return string(data) + "\n"
}

// Find returns a task's entry, or nil.
func (q *Queue) Find(id ID) *Entry {
	if i := slices.IndexFunc(q.Entries, func(e Entry) bool { return e.ID == id }); i >= 0 {
		return &q.Entries[i]
	}
	return nil
}

// FindWaiting returns a task's entry if it has yet to be started, or nil.
func (q *Queue) FindWaiting(id ID) *Entry {
	if entry := q.Find(id); entry != nil && !entry.Begun() {
		return entry
	}
	return nil
}

// Remove takes a task's entry out, if it has one.
func (q *Queue) Remove(id ID) {
	q.Entries = slices.DeleteFunc(q.Entries, func(e Entry) bool { return e.ID == id })
}

// Waiting returns the entries that have yet to be started, in order.
func (q *Queue) Waiting() []Entry { return slices.DeleteFunc(slices.Clone(q.Entries), Entry.Begun) }

// Begun reports whether the entry has had its turn.
func (e Entry) Begun() bool { return e.Starts > 0 }

// Move gives a waiting task another position among those that wait. They count from 1, and one beyond either end means that end.
func (q *Queue) Move(id ID, position int) error {
	entry := q.FindWaiting(id)
	if entry == nil {
		return NotWaiting(id)
	}
	moved := *entry
	q.Remove(id)
	waiting := q.Waiting()
	waiting = slices.Insert(waiting, min(max(position-1, 0), len(waiting)), moved)
	q.Entries = append(slices.DeleteFunc(q.Entries, func(e Entry) bool { return !e.Begun() }), waiting...)
	return nil
}

// NotWaiting refuses an order about a task that does not wait in the queue.
func NotWaiting(id ID) error {
	return run.Refuse(schemas.Blocked, "task %s does not wait in the queue; `okstra queue` lists those that do", id.Task)
}

// Follow yields the entries now and after each change, until ctx ends.
func Follow(ctx context.Context) iter.Seq2[[]Entry, error] {
	return func(yield func([]Entry, error) bool) {
		for err := range disk.Changes(ctx, path(), func(name string) bool { return name == entriesFile }) {
			q, unread := Read()
			if !yield(q.Entries, errors.Join(err, unread)) {
				return
			}
		}
	}
}
