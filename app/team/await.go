package team

import (
	"context"
	"errors"
	"slices"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

// A Standing is how far a run has come, in the word that the host goes by.
type Standing string

// The standings. Only Ended says that a run is over.
const (
	Working  Standing = "working"
	Question Standing = "question"
	Ended    Standing = "ended"
)

func standingOf(s run.State) Standing {
	switch {
	case s.Status != schemas.Running:
		return Ended
	case slices.ContainsFunc(s.Needs(), func(n run.Need) bool { return n.Kind == run.NeedAnswer && n.Blocking }):
		return Question
	default:
		return Working
	}
}

// News is what [Await] returns with.
type News struct {
	Run  run.State
	Task store.Task
	// Batches have ended since the host was last told.
	Batches []run.Batch
	// Fault is nil unless the detached lead ended with one.
	Fault *run.Fault
}

// Status is that which plain mode would exit by. A run that is at work has met no failure.
func (n News) Status() schemas.Status {
	switch standingOf(n.Run) {
	case Working:
		return schemas.Completed
	case Question:
		return schemas.AwaitingInput
	default:
		return n.Run.Status
	}
}

// Await returns when a batch of the task's run has ended that no earlier call told of, when a blocking question is open,
// or when the run has ended and no other follows by itself. At ctx's deadline it returns the run as it stands.
func Await(ctx context.Context, st *store.Store, key string) (n News, err error) {
	for again := true; again; {
		if n.Task, err = st.Task(key); err != nil {
			return n, err
		}
		if n.Run, err = follow(ctx, st, current(n.Task)); err != nil {
			return n, err
		}
		again = standingOf(n.Run) == Ended && followed(ctx, st, n.Run)
	}
	if err := ctx.Err(); err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return n, err
	}
	if n.Task, err = st.Task(key); err != nil {
		return n, err
	}
	n.Task.Put(n.Run.Summary())
	n.Fault = n.Task.Stop
	if n.Batches = untold(st, n.Run); len(n.Batches) > 0 {
		err = disk.WriteJSON(toldPath(st, n.Run.Ref), closedKeys(n.Run))
	}
	return n, err
}

// current returns the run to wait for: a live one, else that which the task's next step is about.
func current(task store.Task) run.Ref {
	if i := slices.IndexFunc(task.Runs, func(r run.Summary) bool { return r.Status == schemas.Running }); i >= 0 {
		return task.Runs[i].Ref
	}
	return task.Next().Run.Ref
}

func follow(ctx context.Context, st *store.Store, ref run.Ref) (s run.State, err error) {
	for s, err = range st.Follow(ctx, ref) {
		if err != nil || standingOf(s) != Working || len(untold(st, s)) > 0 {
			break
		}
	}
	return s, err
}

// followed reports whether another run has taken the place of one that ended. Between two runs of a chain none is live,
// so it waits until the detached lead has started the next, or has gone.
func followed(ctx context.Context, st *store.Store, ended run.State) bool {
	replaced := func() bool {
		task, err := st.Task(ended.Task)
		return err == nil && len(task.Runs) > 0 && current(task) != ended.Ref
	}
	lock := st.LeadLock(ended.Task)
	if !disk.Exists(string(lock)) {
		return replaced()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		if release, err := lock.Take(ctx); err == nil { // a lock that cannot be opened is held by nobody
			release()
		}
		cancel()
	}()
	for _, err := range st.FollowTasks(ctx) {
		if err != nil || replaced() {
			break
		}
	}
	return replaced()
}

func toldPath(st *store.Store, ref run.Ref) string { return st.Dir(ref).Path("awaited.json") }

func untold(st *store.Store, s run.State) []run.Batch {
	told, _ := disk.ReadJSON[[]string](toldPath(st, s.Ref)) // without it, the host hears of a batch twice
	return slices.DeleteFunc(slices.Clone(s.Batches), func(b run.Batch) bool { return !b.Closed || slices.Contains(told, b.Key) })
}

func closedKeys(s run.State) (keys []string) {
	for _, b := range s.Batches {
		if b.Closed {
			keys = append(keys, b.Key)
		}
	}
	return keys
}
