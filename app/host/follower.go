package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"okstra/app/follow"
	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/lang"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/secret"
	"okstra/internal/store"
	"okstra/internal/store/queue"
	"okstra/internal/text"
	"okstra/phases/fix"
	"okstra/schemas"
)

const (
	// outagePatience is how long a server may fail before the operator hears of it.
	outagePatience = time.Hour
	demoPause      = 200 * time.Millisecond
)

// A follower follows the pull requests of one task.
type follower struct {
	*Host
	key string
	// seen is how they stood at the last look, and since is when that began.
	seen  string
	since time.Time
}

// run looks again and again, until the task is no longer followed.
func (f *follower) run() {
	ctx, stop := context.WithCancel(f.life)
	defer stop()
	if f.Demo == nil {
		go func() { // nobody else may be there to take up a repair whose lead is killed
			for range queue.Shifts(ctx) {
				f.moveUp(ctx)
			}
		}()
	}
	for st := f.Engine.Store; ctx.Err() == nil; {
		f.key, _ = st.Key(f.key) // it may have been renamed
		task, err := st.Task(f.key)
		if err != nil || !task.Watch.Followed() {
			return
		}
		pause := time.Until(task.Watch.HeldUntil)
		if pause <= 0 {
			pause, _ = f.look(ctx, task)
		} else if task.Watch.Looked.Before(task.Watch.Asked) {
			f.note(task, time.Now(), func(w *run.Watch) { w.Why = f.limited(w.HeldUntil) })
		}
		if f.Demo != nil {
			pause = demoPause
		}
		f.rest(ctx, task, pause)
	}
}

// rest waits until pause is over, or the operator or a run has changed the task from what it was.
func (f *follower) rest(ctx context.Context, was store.Task, pause time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, pause)
	defer cancel()
	f.Engine.Store.AwaitTask(ctx, f.key, func(t store.Task) bool { return stirs(t) != stirs(was) })
}

func stirs(t store.Task) string {
	last, _ := t.Latest()
	return fmt.Sprint(t.Watch.Asked.UnixNano(), len(t.Watch.Pulls), last.Ref, last.Status, last.Parked)
}

// look reads the pull requests once, does what is to be done, and returns how long to wait. It has noted the error.
func (f *follower) look(ctx context.Context, task store.Task) (time.Duration, error) {
	began := time.Now()
	// The runs come first, or one that has just pushed could be held against checks from before its push.
	facts, history, err := f.runs(task)
	if err == nil {
		err = f.pulls(ctx, task, history, &facts)
	}
	if seen := fmt.Sprint(facts.Pulls, facts.Busy, len(facts.Revisions), err != nil); seen != f.seen {
		f.seen, f.since = seen, began
	}
	facts.Quiet = began.Sub(f.since)
	d, job := follow.Decide(facts), ""
	if err == nil && d.Kind == follow.Repair && task.Watch.Followed() {
		job, err = forge.Job(ctx, f.Engine.Store.Root(), d.Job)
		if !limits(err) && facts.Quiet >= follow.Patience { // the workers do without that log
			err = nil
		}
	}
	if err != nil {
		if ctx.Err() == nil && task.Watch.Followed() {
			f.noteTrouble(task, began, facts.Quiet, err)
		}
		return follow.Pause(facts.Quiet), err
	}
	standing := f.act(ctx, task, history, facts, &d, job)
	f.note(task, began, func(w *run.Watch) {
		for i, pull := range w.Pulls {
			if now, found := list.Find(facts.Pulls, func(p follow.Pull) bool { return p.URL == pull.URL }); found {
				w.Pulls[i].State = facts.StateOf(now)
			}
		}
		if standing == run.WatchEnded {
			w.Stop()
			queue.DropFollowed(f.idOf(f.key))
		}
		if w.Followed() || standing == run.WatchEnded {
			w.Standing, w.Why, w.Repairs = standing, d.Why, facts.Spent()
		}
	})
	if f.Looked != nil && d.Why != task.Watch.Why && d.Kind != follow.Wait {
		f.Looked(f.key, d.Why)
	}
	return follow.Pause(facts.Quiet), err
}

// act carries a decision out, and returns what the follower is then doing. It puts into the decision what came of it.
func (f *follower) act(ctx context.Context, task store.Task, history run.History, facts follow.Facts, d *follow.Decision, job string) run.Standing {
	heads := list.Map(facts.Pulls, func(p follow.Pull) string { return p.Head })
	switch entry := f.entry(); {
	case d.Kind == follow.Done:
		if d.Why = say.Join(append([]string{d.Why}, f.tidy(ctx, facts.Pulls)...), " "); task.Watch.Followed() {
			f.tell(task, eventEnded, d.Why, heads)
		}
		return run.WatchEnded
	case !task.Watch.Followed():
		return ""
	case d.Kind == follow.Repair:
		err := f.repair(ctx, task, history, *d, job)
		if err == nil || ctx.Err() != nil {
			return run.Repairing
		}
		d.Why = say.F("A repair could not be started: %v", err)
	case d.Kind == follow.Wait && facts.Busy && (entry != nil && entry.Request.Repair != nil || history[len(history)-1].Request.Repair != nil):
		if task.Watch.Standing == run.Repairing {
			d.Why = task.Watch.Why
		}
		return run.Repairing
	case d.Kind == follow.Wait:
		return run.Watching
	case d.Ready:
		f.tell(task, eventReadyToMerge, d.Why, heads)
		return run.ReadyToMerge
	case facts.Stuck != "": // its lead, or the queue, has told of that
		return run.NeedsOperator
	}
	f.tell(task, eventNeedsYou, d.Why, heads)
	return run.NeedsOperator
}

// note stores what the look that began then has come to, unless the operator has given another order meanwhile.
func (f *follower) note(task store.Task, began time.Time, change func(*run.Watch)) {
	_ = f.Engine.Store.EditWatch(f.key, func(w *run.Watch) { // the next look tries again
		if w.Since.Equal(task.Watch.Since) && len(w.Pulls) == len(task.Watch.Pulls) {
			w.Looked = began
			change(w)
		}
	})
}

func limits(err error) bool {
	_, limited := errors.AsType[forge.RateLimitError](err)
	return limited
}

func (f *follower) limited(until time.Time) string {
	return say.F("The server's rate limit is used up until %s. okstra looks again then.", until.Local().Format(time.TimeOnly))
}

// noteTrouble says why the pull requests could not be read. Only what will not pass, or has lasted long, needs the operator.
func (f *follower) noteTrouble(task store.Task, began time.Time, lasted time.Duration, err error) {
	standing, why, until := run.Watching, say.F("The pull request could not be read, and okstra tries again: %s", secret.OfEnv().Redact(err.Error())), time.Time{}
	if limit, limited := errors.AsType[forge.RateLimitError](err); limited {
		until = time.Now().Add(limit.Wait)
		why = f.limited(until)
	} else if !forge.MayPass(err) || lasted > outagePatience {
		standing = run.NeedsOperator
		if task.Watch.Standing != standing { // its words may differ each time
			f.tell(task, eventNeedsYou, why, nil)
		}
	}
	f.note(task, began, func(w *run.Watch) { w.Standing, w.Why, w.HeldUntil = standing, why, until })
}

// tell notifies the operator, once for the same words on the same commits.
func (f *follower) tell(task store.Task, e event, words string, heads []string) {
	told := text.Digest(fmt.Sprint(words, heads))
	body := func(l lang.Language) string { return report.Apart(l, false).Words(words) }
	if told != task.Watch.Told && f.notify(notice{ID: f.idOf(f.key), event: e, body: body}) {
		_ = f.Engine.Store.EditWatch(f.key, func(w *run.Watch) { w.Told = told }) // at worst it is told twice
	}
}

func (f *follower) entry() *queue.Entry {
	q, _ := queue.Read() // a repair that cannot be queued says why
	return q.Find(f.idOf(f.key))
}

// runs reads what the task's runs have done, and are doing. An entry leaves the queue only once its run is on record, so that comes first.
func (f *follower) runs(task store.Task) (facts follow.Facts, history run.History, err error) {
	entry := f.entry()
	if history, err = f.Engine.Store.History(f.key); err != nil {
		return facts, nil, err
	}
	facts.Task = f.key
	for _, s := range history {
		if repair := s.Request.Repair; repair != nil {
			facts.Revisions = append(facts.Revisions, follow.Revision{Repair: *repair, Pushed: fix.Pushed(s), Counts: s.Started.After(task.Watch.Since)})
		} else if job := s.Request.Options["change"]; job != "" {
			facts.Revisions = append(facts.Revisions, follow.Revision{Job: job, Pushed: fix.Passed(s)})
		}
	}
	switch step := next.Of(history, ""); {
	case entry != nil && entry.Held.Fault != "":
		facts.Stuck = say.F("A repair could not be started: %v", entry.Held.Fault)
	case step.Kind == next.Answer && !step.Run.Finished:
		facts.Stuck = step.Why
	case entry != nil, slices.ContainsFunc(history, run.State.Led):
		facts.Busy = true
		if f.Demo == nil {
			f.moveUp(f.life)
		}
	case step.Kind == next.Resume && step.Run.Status != schemas.Cancelled:
		facts.Stuck = step.Why
	}
	return facts, history, nil
}

// pulls reads the pull requests, and how they stand to the branch that a revision would go on with.
func (f *follower) pulls(ctx context.Context, task store.Task, history run.History, facts *follow.Facts) error {
	st := f.Engine.Store
	repo, branch := git.Repo{Dir: st.Root()}, fix.Revised(ctx, st, history)
	for _, pull := range task.Watch.Pulls {
		status, err := forge.ReadStatus(ctx, repo.Dir, pull.URL)
		if err != nil {
			facts.Pulls = nil
			return err
		}
		p := follow.Pull{Status: status}
		if pull.Branch == branch && pull.Allowed {
			p.Reach = follow.Own
			unpushed, _ := repo.Unpublished(ctx, "refs/heads/"+branch) // a revision says so if the branch is gone
			facts.Unpushed = len(unpushed) > 0
		} else if held, _ := repo.IsAncestor(ctx, status.Head, "refs/heads/"+branch); held { // what git cannot show is not
			p.Reach = follow.Beneath
		}
		facts.Pulls = append(facts.Pulls, p)
	}
	return nil
}

// repair queues a revision, with the settings of the operator's last run.
func (f *follower) repair(ctx context.Context, task store.Task, history run.History, d follow.Decision, job string) error {
	last := history[len(history)-1].Request
	request := run.Request{
		Type: "fix", Task: f.key, Repair: &d.Repair, Options: map[string]string{"revise": "true", "change": secret.OfEnv().Redact(job)},
		Teardown: run.TeardownClean, Timeout: last.Timeout, Patience: last.Patience, Budget: last.Budget, RunChecks: last.RunChecks,
	}
	for _, s := range d.Job {
		request.Hidden += s.Hidden
	}
	// Reading the logs has taken a while.
	if now, err := f.Engine.Store.Task(f.key); err != nil || !now.Watch.Followed() || len(now.Runs) != len(task.Runs) || now.Led() {
		return err
	}
	if f.Demo != nil {
		_, err := f.Start(ctx, request)
		return err
	}
	_, err := f.Enqueue(ctx, request)
	return err
}
