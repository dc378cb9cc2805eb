package lead

import (
	"context"
	"time"

	"okstra/internal/run"
)

// linger lets the work beside a question get under way, and spares a quick answer the start of a new lead.
const linger = 2 * time.Second

// parkWhenIdle stops a detached lead once it does nothing but wait for a person.
func parkWhenIdle(ctx context.Context, l *Lead) {
	for {
		s, changed := l.journal.Watch()
		var rested <-chan time.Time
		if l.asker.Waits(s) && l.supervisor.Idle(s) {
			rested = time.After(linger)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		case <-rested:
			// A command comes either before this, or to the next lead.
			l.deciding.Lock()
			if now := l.State(); now.Records == s.Records && l.asker.Waits(now) {
				l.over = true
				l.stop(run.ErrParked)
			}
			l.deciding.Unlock()
		}
	}
}

// Detach, called before [Lead.Run], says that the lead has a process of its own. It then goes on in ptys when its panes
// are gone, and parks the run when it only waits for a person. Attended is that of [run.Parked].
func (l *Lead) Detach(attended bool) {
	l.parked = &run.Parked{Attended: attended}
	l.supervisor.Detach()
}

func park(l *Lead) error {
	for _, c := range l.State().Clarifications {
		if l.asker.Skipped(c.ID) {
			l.parked.Skipped = append(l.parked.Skipped, c.ID)
		}
	}
	return l.journal.Record(*l.parked)
}

// Wake, called before [Lead.Run], takes up what the lead that parked the run knew, and carries out the command that ends the wait.
func (l *Lead) Wake(ctx context.Context, parked run.Parked, command run.Command) error {
	l.supervisor.Woken = true
	for _, id := range parked.Skipped {
		l.asker.Skip(id)
	}
	return l.Send(ctx, command)
}
