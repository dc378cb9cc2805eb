package screen

import (
	"cmp"
	"slices"

	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/text"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/view"
)

// A standing is what a task is to an operator who comes back. The home screen lists tasks in this order.
type standing int

const (
	needsYou standing = iota
	readyToShip
	working
	queued
	atRest
)

func standingOfTask(t view.Task) standing {
	switch {
	case isQueued(t):
		return queued
	case isReady(t):
		return readyToShip
	case countNeeds(t) > 0, t.Watch.Waits():
		return needsYou
	case isLive(t), t.Watch.Followed():
		return working
	default:
		return atRest
	}
}

// sortByStanding keeps the order of tasks that stand alike, but for the queue's.
func sortByStanding(tasks []*view.Task) {
	standings := make(map[*view.Task]standing, len(tasks))
	for _, t := range tasks {
		standings[t] = standingOfTask(*t)
	}
	slices.SortStableFunc(tasks, func(a, b *view.Task) int {
		return cmp.Or(cmp.Compare(standings[a], standings[b]), cmp.Compare(a.Turn.Position, b.Turn.Position))
	})
}

// isLive leaves out a run that only waits for a person.
func isLive(t view.Task) bool { return t.Led() }

func isQueued(t view.Task) bool { return t.Turn.Position > 0 && !isLive(t) }

func isReady(t view.Task) bool { return t.Moved == "" && t.Shippable() }

func countNeeds(t view.Task) int {
	n := 0
	for _, r := range t.Current() {
		n += len(r.Needs)
	}
	return n
}

// heldBy says what keeps a queued task from its turn, in a word and in a sentence. Both are empty if nothing does.
func heldBy(env *view.Env, turn view.Turn) (word, why string) {
	switch held, provider := turn.Held, text.Line(turn.Held.Provider); {
	case held.Fault != "":
		return env.T("cannot start"), text.Line(env.Stored(held.Fault))
	case held.Key != "":
		return env.T("needs its key"), env.T("It was queued with $%s. Run `okstra queue` in a shell that has that.", text.Line(held.Key))
	case held.Budget:
		return env.T("budget spent"), env.T("The budget that it shares is spent. %s starts it all the same, and `okstra queue budget` gives more.", keys.Next)
	case provider == "":
		return "", ""
	case held.Until.IsZero():
		return env.T("%s is limited", provider), env.T("%s is rate limited or out of credit. %s tries all the same.", provider, keys.Next)
	default:
		return env.T("%s is limited", provider), env.T("%s is rate limited until %s.", provider, env.When(held.Until))
	}
}

// queueActions are those of a task that waits in the queue.
func queueActions(env *view.Env, task view.Task) []view.Action {
	if !env.CanDecide {
		return nil
	}
	return []view.Action{
		{Binding: keys.Shift, Take: func(key string) view.Decision { return view.Shift{Task: task.ID(), By: keys.Direction(key)} }},
		view.On(keys.Queue, view.Dequeue{Task: task.ID()}).As("unqueue"),
		view.On(keys.Next, view.StartQueued{Task: task.ID()}).As("start now"),
	}
}

// enqueueActions offers to queue a task's next step, where that needs nobody.
func enqueueActions(env *view.Env, task view.Task) []view.Action {
	if step := task.Next().Kind; !env.CanQueue || isQueued(task) || step != next.Start && step != next.Resume {
		return nil
	}
	return []view.Action{view.On(keys.Queue, view.Enqueue{Project: task.Project, Request: run.Request{Task: task.Key, Auto: task.Chain != nil}})}
}
