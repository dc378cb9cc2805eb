package dispatch

import (
	"time"

	"okstra/internal/sys/proc"
)

// looksPerStall is how often a silent worker's processes are looked at before it counts as stalled. One that prints never is.
const looksPerStall = 5

// A lull is the time since a worker last printed or was seen to work.
type lull struct {
	// limit is zero for a job that may be silent.
	limit         time.Duration
	since, looked time.Time
	last          proc.Activity
}

// end starts the lull over.
func (l *lull) end(now time.Time) { l.since, l.looked, l.last = now, now, proc.Activity{} }

// next returns the time until the next look, if there is to be one.
func (l *lull) next(now time.Time) (time.Duration, bool) {
	return l.looked.Add(l.limit / looksPerStall).Sub(now), l.limit > 0
}

// stalled takes a look if one is due.
func (l *lull) stalled(now time.Time, look func() proc.Activity) bool {
	if delay, ever := l.next(now); !ever || delay > 0 {
		return false
	}
	activity := look()
	if activity.WorkedSince(l.last) {
		l.since = now
	}
	l.looked, l.last = now, activity
	return now.Sub(l.since) >= l.limit
}
