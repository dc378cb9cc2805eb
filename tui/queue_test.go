package tui

import (
	"context"
	"iter"
	"slices"
	"time"

	"okstra/internal/run"
	"okstra/internal/store/queue"
	"okstra/schemas"
)

func once[T any](item T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) { yield(item, nil) }
}

// An idleQueuer agrees to everything. What the keys do to a real queue is tested in e2e/queue.
type idleQueuer struct{ started run.Ref }

func (idleQueuer) Dequeue(context.Context, string) error    { return nil }
func (idleQueuer) Shift(context.Context, string, int) error { return nil }

func (idleQueuer) Enqueue(context.Context, ...run.Request) ([]string, error) {
	return []string{"shop/new"}, nil
}

func (q idleQueuer) StartQueued(context.Context, string) (run.Ref, error) { return q.started, nil }

// queued is the home screen with a task of each standing, and one selected that a limit holds.
func queued(p *fixture) *driver {
	p.host.Queuer = idleQueuer{concluded(p).Ref}
	p.analysing("shop/slow-search", "fix", "claude")
	p.analysing("shop/empty-cart", "fix", "claude").ask(p.question(schemas.FormOne).Offering(schemas.Choice{ID: schemas.PushID, Label: p.say("push")}))
	p.analysing("shop/결제-오류", "error-analysis", "claude").ask(p.question(schemas.FormFree))
	var waiting []queue.Entry
	for i, held := range []queue.Held{{Provider: "claude", Until: noon.Add(3 * time.Hour)}, {}, {Budget: true}, {Fault: p.say("gh was not found")}} {
		key := "shop/" + []string{"coupons", "guests", "refunds", "taxes"}[i]
		p.must(p.store.SaveBrief(key, p.say("Round the total"), "x"))
		waiting = append(waiting, queue.Entry{ID: queue.ID{Root: p.store.Root(), Task: key}, Request: run.Request{Type: "fix"}, Held: held})
	}
	d := p.drive(Options{Store: p.store, Host: p.host, Queue: once(waiting)})
	d.until("the tasks and the queue", func() bool { return d.env.Loaded && d.waiting != nil })
	d.tasks[""] = slices.Clone(d.tasks[""]) // the store still reads its own
	for i := range d.tasks[""] {
		d.tasks[""][i].Updated = noon
	}
	d.listTasks()
	d.hit("home", "down", "down", "down")
	return d
}
