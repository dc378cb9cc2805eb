package phases

import (
	"slices"

	"okstra/internal/brief"
	"okstra/internal/lang/say"
)

// noteStrangers says what was left out of the words from a forge. A task that another's workers wrote has that one's strangers.
func (a *admission) noteStrangers() {
	st, r := a.Home.Store, &a.Request
	if r.Hidden > 0 {
		a.notices = append(a.notices, say.F("Hidden comments were left out of the job: %d.", r.Hidden))
	}
	if len(a.History) > 0 || a.task.Suggested == "" {
		return
	}
	if _, from, listed := st.FollowUp(r.Task); listed {
		history, _ := st.History(from.Task) // it has just been read
		for _, s := range history {
			r.Strangers = slices.Concat(r.Strangers, s.Request.Strangers, brief.Strangers(s.Brief))
		}
		r.Strangers = slices.Compact(slices.Sorted(slices.Values(r.Strangers)))
	}
}
