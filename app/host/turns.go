package host

// The queue has no process. Whoever frees a place, has a console open or gives a queue command starts what is next:
//
//	Enqueue ──▶ queue.json ◀── advance ──▶ Detach ──▶ lead ── occupy ──▶ working/
//	                              ▲                                        │
//	                              └──────── it stops, or is killed ────────┘

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"okstra/internal/config"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/store"
	"okstra/internal/store/queue"
	"okstra/internal/sys/disk"
	"okstra/phases"
	"okstra/phases/lead"
	"okstra/schemas"
)

// mostStarts leaves a task to the operator whose lead dies again and again.
const mostStarts = 10

// dyingTime is ample for a killed process to let go of all its locks.
const dyingTime = time.Second

// occupy counts a lead among those that work until leave is called, which then starts what is next.
func (h *Host) occupy(l *lead.Lead) (leave func()) {
	if h.Demo != nil {
		return func() {}
	}
	task := l.State().Task
	vacate, err := queue.Occupy(h.idOf(task))
	if err != nil { // it works uncounted, and its first step says what is wrong with the state folder
		vacate = func() {}
	}
	ctx, stop := context.WithCancel(h.life)
	var watching sync.WaitGroup
	watching.Go(func() {
		answers, known := -1, l.State().Needs()
		_ = l.Journal().Until(ctx, func(s run.State) bool {
			// An answer may have lifted a provider's limit.
			if n := len(list.Where(s.Dispatches, answered)); n > answers {
				answers = n
				h.moveUp(h.life)
			}
			h.notifyOfNeeds(s, known)
			return false
		})
	})
	return func() {
		stop()
		watching.Wait()
		if h.life.Err() == nil && l.State().Status == schemas.Interrupted { // it gave up by itself, and would again
			_ = h.requeue(task, "")
		}
		vacate()
		h.moveUp(h.life)
	}
}

func answered(d run.Dispatch) bool {
	return d.Worker != run.LeadID && d.Status == schemas.DispatchCompleted
}

// Advance starts what may start, and the followers, in any project. Tasks that could not be started are tried again, since the operator may have seen to them.
func (h *Host) Advance(ctx context.Context) error {
	h.TakeUpFollowing(ctx)
	if q, err := queue.Read(); len(q.Entries) == 0 {
		return err
	}
	return queue.Edit(ctx, func(q *queue.Queue) error {
		for i := range q.Entries {
			q.Entries[i].Held.Fault = ""
		}
		return h.advance(ctx, q)
	})
}

// moveUp is Advance with nobody there. `okstra queue` and the console say what is wrong with a queue.
func (h *Host) moveUp(ctx context.Context) {
	if q, _ := queue.Read(); len(q.Entries) > 0 && ctx.Err() == nil {
		_ = queue.Edit(ctx, func(q *queue.Queue) error { return h.advance(ctx, q) })
	}
}

// Tend keeps the queue going until ctx ends, also where a lead is killed and so starts nothing in its stead.
func (h *Host) Tend(ctx context.Context) {
	_ = h.Advance(ctx)
	for range queue.Shifts(ctx) {
		h.moveUp(ctx)
	}
}

// Attend is Tend for an open console, in whose presence no notification is sent.
func (h *Host) Attend(ctx context.Context) {
	if leave, err := queue.Attend(); err == nil {
		defer leave()
	}
	h.Tend(ctx)
	<-ctx.Done()
}

// A round is one pass over the queue.
type round struct {
	*Host
	queue *queue.Queue
	// room counts the free places, and working has the tasks that hold one.
	room    int
	working []queue.ID
	// spent is by shared budget and amount, and complained is set once the operator has been told of a task that cannot start.
	spent      map[[2]string]bool
	complained bool
}

func (h *Host) advance(ctx context.Context, q *queue.Queue) error {
	most, err := config.Parallel()
	if err != nil {
		return err
	}
	r := round{Host: h, queue: q, working: queue.Working(), spent: map[[2]string]bool{}}
	r.room = most - len(r.working)
	for _, entry := range slices.Clone(q.Entries) {
		r.offer(ctx, entry.ID)
	}
	// With nothing at work, nobody would notice a limit's end. So one task starts, and its lead waits that out.
	if i := slices.IndexFunc(q.Entries, OutlastsLimit); i >= 0 && len(r.working) == 0 {
		r.start(ctx, q.Entries[i].ID, q.Entries[i].Request)
	}
	return ctx.Err()
}

// OutlastsLimit reports whether an entry is held by a limit that its run would wait out unasked.
func OutlastsLimit(e queue.Entry) bool {
	left := time.Until(e.Held.Until)
	return !e.Begun() && !e.Held.Until.IsZero() && (e.Request.WaitsOut(left) || left <= e.Request.Patience)
}

// offer gives an entry a place if it wants one and may have it, and drops one that is done.
func (r *round) offer(ctx context.Context, id queue.ID) {
	entry := r.queue.Find(id)
	request, owed := entry.Request, true
	switch {
	case slices.Contains(r.working, id): // the operator may have started it by hand
		entry.Starts, entry.Held = max(entry.Starts, 1), queue.Held{}
		return
	case entry.Begun():
		task, err := settled(id)
		if task.Led() { // by a lead that has yet to take its place
			r.room, r.working = r.room-1, append(r.working, id)
			return
		}
		request, owed = unfinished(*entry, task)
		owed = owed && err == nil
	case entry.Held.Fault == "":
		entry.Held = r.held(*entry)
	}
	if !owed {
		r.queue.Remove(id)
	} else if r.room > 0 && entry.Held == (queue.Held{}) && entry.LackedKey() == "" {
		r.start(ctx, id, request)
	}
}

// settled reads a task that holds no place. A lead that is killed frees its place and its run one after the other, so that is waited for.
func settled(id queue.ID) (store.Task, error) {
	st := store.Open(id.Root)
	task, err := st.Task(id.Task)
	if live, found := list.Find(task.Runs, run.Summary.Led); found {
		select {
		case <-st.Released(live.Ref):
		case <-time.After(dyingTime):
		}
		return st.Task(id.Task)
	}
	return task, err
}

// unfinished returns the request that takes up an entry whose lead is gone, unless that lead had stopped by itself.
func unfinished(e queue.Entry, task store.Task) (request run.Request, owed bool) {
	step, goOn := task.Next(), e.Request.Settings().Over(run.Request{Task: e.Task})
	switch {
	case e.Starts >= mostStarts:
		return request, false
	case e.Request.Type != "" && !slices.ContainsFunc(task.Runs, func(r run.Summary) bool { return r.Started.After(e.Added) }):
		return e.Request, true
	case step.Kind == next.Start:
		goOn.Auto = true
		return goOn, task.Chain != nil && task.Stop == nil
	default:
		return goOn, step.Kind == next.Resume && step.Run.Status == schemas.Interrupted
	}
}

func (r *round) held(e queue.Entry) queue.Held {
	if key := e.LackedKey(); key != "" { // its workers would fail, or bill another login
		return queue.Held{Key: key}
	}
	if e.Request.SharedBudget != "" {
		key := [2]string{e.Request.SharedBudget, e.Request.Budget}
		if _, known := r.spent[key]; !known {
			r.spent[key], _ = phases.BudgetSpent(store.Open(e.Root), e.Request) // it was understood when it was queued
		}
		if r.spent[key] {
			return queue.Held{Budget: true}
		}
	}
	for _, provider := range e.Providers {
		switch limit := queue.LimitOf(provider); {
		case !limit.HoldsQueue(time.Now()):
		case limit.Undecided:
			return queue.Held{Provider: provider}
		default:
			return queue.Held{Provider: provider, Until: limit.Until}
		}
	}
	return queue.Held{}
}

func (r *round) start(ctx context.Context, id queue.ID, request run.Request) {
	if ctx.Err() != nil {
		return
	}
	entry := r.queue.Find(id)
	_, err := r.give(ctx, r.queue, entry, request)
	_, died := errors.AsType[Failure](err)
	_, held := errors.AsType[store.HeldError](err)
	switch {
	case err == nil, ctx.Err() != nil, slices.Contains(queue.Working(), id): // a starter that was killed may have left a lead
		r.room, r.working = r.room-1, append(r.working, id)
	case (died || held) && entry.Starts < mostStarts:
		r.offer(ctx, id)
	case request.Type == "" && entry.Starts > 1, errors.Is(err, run.ErrAlreadyDone): // the task itself shows where it has stopped
		r.queue.Remove(id)
	default:
		entry.Starts, entry.Held = 0, queue.Held{Fault: err.Error()}
		if !r.complained {
			r.complained = true
			r.notifyOfFault(id, err)
		}
	}
}

// give has a request led as it would have been from the shell in which its entry was queued.
func (h *Host) give(ctx context.Context, q *queue.Queue, entry *queue.Entry, request run.Request) (run.Ref, error) {
	entry.Starts, entry.Held = entry.Starts+1, queue.Held{}
	if err := q.Save(); err != nil {
		return run.Ref{}, err
	}
	dir := filepath.Join(entry.Root, entry.Folder)
	if !disk.Exists(dir) {
		dir = entry.Root
	}
	engine, err := EngineAt(dir, h.Engine.Build)
	if err == nil {
		_, err = engine.Store.Settle(ctx) // `git clean -x` may have taken the task
	}
	if err != nil {
		return run.Ref{}, err
	}
	starter := &Host{Engine: engine, Settings: request.Settings(), environ: q.Environments[entry.Environment].With(os.Environ())}
	return starter.Detach(ctx, Order{Start: &request})
}
