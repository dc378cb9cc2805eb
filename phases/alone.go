package phases

import (
	"context"
	"errors"
	"slices"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/lead"
	"okstra/schemas"
)

// errKeyTaken says that another process has made a task of the key that an admission chose.
var errKeyTaken = errors.New("the key was taken meanwhile")

// lockTask keeps all other starts out, and makes sure that none has got in the admission's way.
func (a *admission) lockTask(ctx context.Context) (unlock func(), err error) {
	if unlock, err = a.Home.Store.LockStarts(ctx); err != nil {
		return nil, err
	}
	if a.madeKey && a.Home.Store.Exists(a.Request.Task) {
		err = errKeyTaken
	} else {
		err = a.engine.requireAlone(a.taskType, a.Request, 0)
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// requireAlone refuses a run while another of its kind works in its task. Self is its number, or 0 before it has one.
// Its caller holds [store.Store.LockStarts] until the run is live.
func (e *Engine) requireAlone(t lead.TaskType, r run.Request, self int) error {
	if t.Claims {
		return nil
	}
	task, _ := e.Store.Task(r.Task) // one that cannot be read has been refused
	for _, listed := range task.Runs {
		if listed.Type != t.Name || listed.Seq == self || listed.Status != schemas.Running {
			continue
		}
		other, err := e.Store.Load(listed.Ref)
		if err != nil || other.Outcome != nil { // it has only its panes to see to
			continue
		}
		if r.Options[run.RecheckOption] != "" && slices.ContainsFunc(other.Needs(), func(n run.Need) bool { return n.Ships }) {
			continue // its work is done, and the newer verdict decides whether it may ship
		}
		if ours, theirs := r.Options["stage"], other.Request.Options["stage"]; ours == "" || theirs == "" || ours == theirs {
			return store.HeldError{Ref: listed.Ref, Holder: "another okstra process"}
		}
	}
	return nil
}

// revive records the events that make a held run live again, unless another of its kind is.
func (e *Engine) revive(ctx context.Context, r lead.Held, events []run.Event) error {
	unlock, err := e.Store.LockStarts(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	s := r.Journal().State()
	s.Request.Task = s.Task // it may have been renamed
	if err := e.requireAlone(r.Type(), s.Request, s.Seq); err != nil {
		return err
	}
	return r.Journal().Record(events...)
}
