package dispatch

import "time"

// looksApart keeps a job that is nearly out of time from being looked at without a pause.
const looksApart = 250 * time.Millisecond

// A meter adds up the time for which a job has computed. Several cores count as one, so it never runs faster than the clock.
type meter struct {
	// limit is zero for a job that may compute for as long as it runs.
	limit, busy time.Duration
	// used is the processor time that the job had when it was last looked at.
	used   time.Duration
	looked time.Time
}

// next returns the time until the limit can be reached, if there is one. Most jobs end before that, and are never looked at.
func (m *meter) next(now time.Time) (time.Duration, bool) {
	return m.looked.Add(max(m.limit-m.busy, looksApart)).Sub(now), m.limit > 0
}

// spent takes a look if one is due.
func (m *meter) spent(now time.Time, used func() time.Duration) bool {
	if delay, ever := m.next(now); !ever || delay > 0 {
		return false
	}
	before := m.used
	m.used = used()
	m.busy, m.looked = m.busy+min(max(m.used-before, 0), now.Sub(m.looked)), now
	return m.busy >= m.limit
}
