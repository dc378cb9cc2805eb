package host

// A follower is a detached process that watches one task's pull requests. It keeps nothing that a crash could lose:
//
//	forge ─────────┐                        ┌─▶ task.json ──▶ home screen, list
//	journals, queue ┴─▶ follow.Decide ──────┼─▶ the queue ──▶ a revision, whose first record has its causes
//	                                        └─▶ a notification, or the tidying

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/queue"
	"okstra/phases/fix"
	"okstra/schemas"
)

// Follow allows repairs of the task's open pull requests, and has them looked at now. It returns once they have a follower.
func (h *Host) Follow(ctx context.Context, key string) error {
	st := h.Engine.Store
	task, err := st.Task(key)
	if err != nil {
		return Failure{err}
	}
	open := list.Where(task.Watch.Pulls, func(p run.Pull) bool { return !p.Ended() })
	var found []run.Pull
	var unread error
	if len(open) == 0 { // it may have been opened by hand, or by an earlier release
		history, err := st.History(key)
		if err != nil {
			return Failure{err}
		}
		found, unread = fix.OpenPulls(ctx, st, history)
	}
	switch {
	case len(open)+len(found) > 0:
	case slices.ContainsFunc(task.Watch.Pulls, func(p run.Pull) bool { return p.State == run.PullMerged }):
		return fmt.Errorf("the pull request of task %s was merged: %w", key, run.ErrAlreadyDone)
	case unread != nil:
		return run.Refuse(schemas.Blocked, "the pull requests of task %s cannot be looked up: %v", key, unread)
	case len(task.Watch.Pulls) > 0:
		return run.Refuse(schemas.Blocked, "the pull request of task %s was closed without a merge; reopen it, or open another", key)
	default:
		return run.Refuse(schemas.Blocked, "task %s has no open pull request to follow; `okstra show %[1]s` says what comes next", key)
	}
	err = errors.Join(queue.NoteFollowed(h.idOf(key)), st.EditWatch(key, func(w *run.Watch) {
		for _, pull := range found {
			w.Put(pull)
		}
		for i, pull := range w.Pulls {
			w.Pulls[i].Allowed = !pull.Ended()
		}
		w.Follow(time.Now())
	}))
	if err != nil {
		return Failure{err}
	}
	return h.startFollower(ctx, key, nil)
}

// StopFollowing takes back what [Host.Follow] has allowed. A repair that has begun goes on, and asks before it pushes.
func (h *Host) StopFollowing(key string) error {
	if task, _ := h.Engine.Store.Task(key); !task.Watch.Followed() { // one that cannot be read has no follower
		return nil
	}
	err := h.Engine.Store.EditWatch(key, (*run.Watch).Stop)
	queue.DropFollowed(h.idOf(key))
	return errors.Join(err, h.dropRepair(key))
}

// dropRepair takes a repair that waits for its turn out of the queue.
func (h *Host) dropRepair(key string) error {
	return queue.Edit(h.life, func(q *queue.Queue) error {
		if entry := q.FindWaiting(h.idOf(key)); entry != nil && entry.Request.Repair != nil {
			q.Remove(entry.ID)
		}
		return nil
	})
}

// startFollower gives a followed task a follower, unless it has one. A nil environ is this process's.
func (h *Host) startFollower(ctx context.Context, key string, environ []string) error {
	switch task, _ := h.Engine.Store.Task(key); {
	case task.Watch.Standing != run.Unwatched, ctx.Err() != nil:
		return nil
	case h.Demo != nil: // it ends with the demo
		return h.beginFollowing(key)
	default:
		_, err := (&Host{Engine: h.Engine, environ: environ}).Detach(ctx, Order{Follow: key})
		return err
	}
}

// TakeUpFollowing starts the followers that a reboot or a crash has ended, in any project.
func (h *Host) TakeUpFollowing(ctx context.Context) {
	for _, f := range queue.AllFollowed() {
		st := store.Open(f.Root)
		key, _ := st.Key(f.Task) // it may have been renamed, or deleted
		if key == "" || !st.Exists(key) {
			_, _ = st.Settle(ctx) // `git clean -x` may have taken it
		}
		engine, err := EngineAt(f.Root, h.Engine.Build)
		if err != nil { // its disk may be back later
			continue
		}
		if task, _ := st.Task(key); task.Watch.Followed() {
			_ = (&Host{Engine: engine}).startFollower(ctx, key, f.Environment.With(os.Environ())) // the task shows that it has none
		} else if !task.Led() {
			queue.DropFollowed(f.ID)
		}
	}
}

// beginFollowing makes this process the task's follower, unless another is.
func (h *Host) beginFollowing(key string) error {
	lock := h.Engine.Store.FollowerLock(key)
	for !lock.Taken() { // whoever else looks at the lock holds it for a moment
		release, err := lock.Try()
		if err != nil {
			return Failure{err}
		}
		if release != nil {
			h.running.Go(func() {
				f := follower{Host: h, key: key}
				f.run()
				release()
				h.fault(h.startFollower(h.life, f.key, nil)) // the operator may have found the lock taken just now
			})
			break
		}
	}
	return nil
}

// LookAtPulls has one look at the tasks' open pull requests that are not followed, so that they are shown as they are. It repairs nothing.
func (h *Host) LookAtPulls(ctx context.Context, tasks []store.Task) {
	for _, task := range tasks {
		if w := task.Watch; !task.Archived && !w.Followed() && slices.ContainsFunc(w.Pulls, func(p run.Pull) bool { return !p.Ended() }) {
			if _, err := (&follower{Host: h, key: task.Key}).look(ctx, task); ctx.Err() != nil || limits(err) {
				return
			}
		}
	}
}
