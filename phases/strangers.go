package phases

import (
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/store"
)

// noteStrangers says what was left out of the words from a forge. A task has the strangers of
// the one whose workers wrote it, and of those whose conclusions it gets.
func (a *admission) noteStrangers() {
	st, r := a.Home.Store, &a.Request
	if r.Hidden > 0 {
		a.notices = append(a.notices, say.F("Hidden comments were left out of the job: %d.", r.Hidden))
	}
	r.Strangers = append(slices.Clone(r.Strangers), st.StrangersAround(r.Task, r.Related)...)
	if len(a.History) == 0 && a.task.Suggested != "" {
		if _, from, listed := st.FollowUp(r.Task); listed {
			history, _ := st.History(from.Task) // it has just been read
			r.Strangers = append(r.Strangers, store.StrangersOf(history...)...)
		}
	}
	r.Strangers = slices.Compact(slices.Sorted(slices.Values(r.Strangers)))
}
