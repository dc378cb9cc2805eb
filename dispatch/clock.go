package dispatch

import "time"

// A clock keeps a job's working time apart from its CLI's waits for a rate limit.
type clock struct {
	// timeout is of working time, and zero for none. patience is of one unbroken wait.
	timeout, patience time.Duration
	started           time.Time
	earlierWaits      time.Duration
	// The current wait began at since, and is over at until unless it is renewed. Both are zero outside a wait.
	since, until time.Time
}

// update takes the stream's word on when the current wait, if any, is over.
func (c *clock) update(now, limitedUntil time.Time) {
	stillWaiting := limitedUntil.After(now)
	if c.waiting() && (!stillWaiting || now.After(c.until)) {
		c.earlierWaits, c.since, c.until = c.waited(now), time.Time{}, time.Time{}
	}
	if stillWaiting {
		if !c.waiting() {
			c.since = now
		}
		c.until = limitedUntil
	}
}

func (c *clock) waiting() bool { return !c.since.IsZero() }

func (c *clock) waited(now time.Time) time.Duration {
	if !c.waiting() {
		return c.earlierWaits
	}
	return c.earlierWaits + min(now.Sub(c.since), c.until.Sub(c.since))
}

func (c *clock) timedOut(now time.Time) bool {
	return c.timeout > 0 && now.Sub(c.started)-c.waited(now) >= c.timeout
}

func (c *clock) outOfPatience(now time.Time) bool {
	return c.waiting() && now.Sub(c.since) >= c.patience
}

// next returns the time until the clock's verdict can change, if it ever can.
func (c *clock) next(now time.Time) (time.Duration, bool) {
	if c.waiting() {
		return min(c.until.Sub(now), c.since.Add(c.patience).Sub(now)), true
	}
	return c.started.Add(c.timeout + c.earlierWaits).Sub(now), c.timeout > 0
}
