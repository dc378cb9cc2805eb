package host

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"time"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/queue"
	"okstra/panes"
	"okstra/phases"
	"okstra/schemas"
)

func (h *Host) idOf(task string) queue.ID { return queue.ID{Root: h.Engine.Store.Root(), Task: task} }

// Enqueue makes a task of each request, starts as many as there is room for, and returns their keys.
// If one would be refused, none is queued. A budget that they are given covers them together.
func (h *Host) Enqueue(ctx context.Context, requests ...run.Request) (keys []string, err error) {
	var shared string
	if len(requests) > 1 {
		shared = rand.Text()
		for _, request := range requests {
			if _, err := h.Preview(ctx, request); err != nil {
				return nil, err
			}
		}
	}
	err = queue.Edit(ctx, func(q *queue.Queue) error {
		for _, request := range requests {
			if request = h.withSettings(request); request.Budget != "" {
				request.SharedBudget = shared
			}
			key, err := h.enter(ctx, q, request)
			if err != nil {
				return err
			}
			keys = append(keys, key)
		}
		return h.advance(ctx, q)
	})
	return keys, err
}

// StartOrQueue gives a request a detached lead if there is room and no task is ahead of it. Otherwise it queues it, and the ref has only the task.
func (h *Host) StartOrQueue(ctx context.Context, request run.Request) (ref run.Ref, err error) {
	err = queue.Edit(ctx, func(q *queue.Queue) error {
		most, unread := config.Parallel()
		if err := errors.Join(unread, h.advance(ctx, q)); err != nil {
			return err
		}
		if len(queue.Working()) < most {
			ref, err = h.Detach(ctx, Order{Start: &request})
			return err
		}
		if ref.Task, err = h.enter(ctx, q, h.withSettings(request)); err != nil {
			return err
		}
		return h.advance(ctx, q)
	})
	return ref, err
}

func (h *Host) enter(ctx context.Context, q *queue.Queue, request run.Request) (string, error) {
	if key, err := h.Engine.Store.Key(request.Task); err == nil {
		switch {
		case slices.Contains(queue.Working(), h.idOf(key)):
			return "", run.Refuse(schemas.Blocked, "task %s is at work, so it cannot be queued; follow it with `okstra watch %s`", key, key)
		case q.FindWaiting(h.idOf(key)) != nil:
			return "", run.Refuse(schemas.Completed, "task %s is in the queue already; `okstra queue` shows where", key)
		}
	}
	// Panes would open at any moment, in the middle of whatever the operator is doing by then.
	cfg, _ := h.Engine.Config() // Reserve says what is wrong with it
	if request.Queued = true; cmp.Or(request.Backend, cfg.Backend, string(panes.Auto)) == string(panes.Auto) {
		request.Backend = string(panes.Pty)
	}
	later, err := h.Engine.Reserve(ctx, request)
	if err != nil {
		return "", err
	}
	_ = h.Engine.Store.Register() // `okstra list` tries again, and says what fails
	id := h.idOf(later.Request.Task)
	q.Remove(id)
	q.Entries = append(q.Entries, queue.Entry{
		ID: id, Folder: h.Engine.Folder, Request: later.Request, Providers: later.Providers, Keys: later.Keys,
		Added: time.Now(), Environment: q.Keep(os.Environ()),
	})
	// A lead that stops from now on finds the entry, and one that has stopped is no longer counted.
	return id.Task, q.Save()
}

// Dequeue is [Host.CancelQueued] for a task of this project.
func (h *Host) Dequeue(ctx context.Context, task string) error {
	return h.CancelQueued(ctx, h.idOf(task))
}

// CancelQueued takes tasks of any project out of the queue, and stops those that work, however they were started. The tasks stay.
func (h *Host) CancelQueued(ctx context.Context, ids ...queue.ID) error {
	var begun, repaired []queue.ID
	err := queue.Edit(ctx, func(q *queue.Queue) error {
		working := queue.Working()
		if i := slices.IndexFunc(ids, func(id queue.ID) bool { return q.Find(id) == nil && !slices.Contains(working, id) }); i >= 0 {
			return queue.NotWaiting(ids[i])
		}
		for _, id := range ids {
			switch entry := q.Find(id); {
			case slices.Contains(working, id), entry.Begun():
				begun = append(begun, id)
			case entry.Request.Repair != nil: // its follower would queue it again
				repaired = append(repaired, id)
				continue
			}
			q.Remove(id)
		}
		return nil
	})
	for _, id := range repaired {
		if own, _ := h.Project(id.Root); own != nil { // one that is gone has no follower
			err = errors.Join(err, own.StopFollowing(id.Task))
		}
	}
	for _, id := range begun {
		err = errors.Join(err, h.cancelTask(ctx, id))
	}
	return err
}

func (h *Host) cancelTask(ctx context.Context, id queue.ID) error {
	own, err := h.Project(id.Root)
	if err != nil {
		return err
	}
	err = own.StopAuto(id.Task)
	task, unread := own.Engine.Store.Task(id.Task)
	for _, r := range task.Runs {
		if r.Status == schemas.Running {
			err = errors.Join(err, own.Cancel(ctx, r.Ref))
		}
	}
	return errors.Join(err, unread)
}

// Shift moves a waiting task by some positions.
func (h *Host) Shift(ctx context.Context, task string, by int) error {
	return queue.Edit(ctx, func(q *queue.Queue) error {
		at := slices.IndexFunc(q.Waiting(), func(e queue.Entry) bool { return e.ID == h.idOf(task) })
		return q.Move(h.idOf(task), at+1+by)
	})
}

// StartQueued starts a waiting task now, whatever is ahead of it or holds it.
func (h *Host) StartQueued(ctx context.Context, task string) (ref run.Ref, err error) {
	err = queue.Edit(ctx, func(q *queue.Queue) error {
		entry := q.FindWaiting(h.idOf(task))
		if entry == nil {
			return queue.NotWaiting(h.idOf(task))
		}
		for _, provider := range entry.Providers { // the operator may know better, as after buying credit
			queue.Pass(provider, time.Now())
		}
		if ref, err = h.give(ctx, q, entry, entry.Request); err != nil && ctx.Err() == nil {
			entry.Starts = 0
		}
		return err
	})
	return ref, err
}

// Rebudget gives another budget to a waiting task, and to those that wait and share one with it.
func (h *Host) Rebudget(ctx context.Context, id queue.ID, amount string) error {
	if _, err := phases.BudgetSpent(store.Open(id.Root), run.Request{Budget: amount}); err != nil {
		return err
	}
	return queue.Edit(ctx, func(q *queue.Queue) error {
		named := q.FindWaiting(id)
		if named == nil {
			return queue.NotWaiting(id)
		}
		for i, e := range q.Entries {
			if shared := named.Request.SharedBudget; e.ID == id || shared != "" && e.Request.SharedBudget == shared && !e.Begun() {
				q.Entries[i].Request.Budget = amount
			}
		}
		return h.advance(ctx, q)
	})
}

// requeue has a task's entry, if it has one, follow it to another key. With none, the entry goes.
func (h *Host) requeue(task, to string) error {
	if q, _ := queue.Read(); q.Find(h.idOf(task)) == nil { // a queue that cannot be read starts nothing
		return nil
	}
	return queue.Edit(h.life, func(q *queue.Queue) error {
		if entry := q.Find(h.idOf(task)); entry != nil && to != "" {
			entry.Task, entry.Request.Task = to, to
		} else {
			q.Remove(h.idOf(task))
		}
		return nil
	})
}
