package run

import (
	"path"
	"slices"
	"time"
)

// A Watch is what was last known of a task's pull requests. Showing it asks no server.
type Watch struct {
	// Pulls has the lowest of a stack first.
	Pulls []Pull `json:"pullRequests,omitempty"`
	// Since is when the operator last allowed repairs, and Asked when they last asked for a look. Both are zero for a task that is not followed.
	Since time.Time `json:"since,omitzero"`
	Asked time.Time `json:"asked,omitzero"`
	// Standing and Why are what the look that began at Looked came to. Repairs counts those that began after Since.
	Standing Standing  `json:"standing,omitempty"`
	Why      string    `json:"why,omitempty"`
	Looked   time.Time `json:"looked,omitzero"`
	Repairs  int       `json:"repairs,omitempty"`
	// HeldUntil is the end of the server's rate limit.
	HeldUntil time.Time `json:"heldUntil,omitzero"`
	// Told tells what the operator was last notified of from anything else.
	Told string `json:"told,omitempty"`
}

// MostRepairs is how many repairs the operator allows at a time.
const MostRepairs = 3

// Followed reports whether the operator wants the pull requests watched and repaired.
func (w Watch) Followed() bool { return !w.Since.IsZero() }

// Waits reports whether the follower waits for the operator, if only to merge.
func (w Watch) Waits() bool { return w.Standing == NeedsOperator || w.Standing == ReadyToMerge }

// Allows reports whether a repair may be pushed to the pull request at address unasked.
func (w Watch) Allows(address string) bool {
	return w.Followed() && slices.ContainsFunc(w.Pulls, func(p Pull) bool { return p.URL == address && p.Allowed })
}

// Put notes a pull request that has just been found open. It takes the place of an earlier one of its branch, but not of its permit.
func (w *Watch) Put(pull Pull) {
	if pull.State = PullOpen; !w.Followed() { // those that have ended are no part of this one's stack
		w.Pulls = slices.DeleteFunc(w.Pulls, Pull.Ended)
	}
	if i := slices.IndexFunc(w.Pulls, func(p Pull) bool { return p.URL == pull.URL || p.Branch == pull.Branch }); i < 0 {
		w.Pulls = append(w.Pulls, pull)
	} else {
		pull.Allowed = pull.Allowed || w.Pulls[i].Allowed && w.Pulls[i].URL == pull.URL
		w.Pulls[i] = pull
	}
	if !w.Followed() {
		w.Standing, w.Why = "", ""
	}
}

// Follow has the pull requests looked at now. It allows further repairs only if none is left.
func (w *Watch) Follow(now time.Time) {
	if w.Asked = now; !w.Followed() || w.Repairs >= MostRepairs && w.Standing == NeedsOperator {
		w.Since, w.Repairs, w.Standing, w.Why = now, 0, Watching, ""
		w.Pulls = slices.DeleteFunc(w.Pulls, func(p Pull) bool { return p.State == PullClosed })
	}
}

// Stop takes back all that the operator has allowed.
func (w *Watch) Stop() {
	w.Since, w.Asked, w.Standing, w.Why, w.Told = time.Time{}, time.Time{}, "", "", ""
	for i := range w.Pulls {
		w.Pulls[i].Allowed = false
	}
}

// A Pull is a pull request of a task.
type Pull struct {
	URL    string    `json:"url"`
	Branch string    `json:"branch"`
	State  PullState `json:"state"`
	// Allowed says that the operator has allowed pushes to it.
	Allowed bool `json:"allowed,omitempty"`
}

// Name is its number, as people write that.
func (p Pull) Name() string { return "#" + path.Base(p.URL) }

// Ended reports whether it was merged or closed.
func (p Pull) Ended() bool { return p.State == PullMerged || p.State == PullClosed }

// PullState is the weightiest thing that is true of a pull request.
type PullState string

// The states. One that is only open has not been looked at since it was pushed.
const (
	PullOpen      PullState = "open"
	PullNoChecks  PullState = "no-checks"
	PullChecking  PullState = "checking"
	PullFailing   PullState = "failing"
	PullConflict  PullState = "conflict"
	PullCommented PullState = "commented"
	PullHeld      PullState = "held"
	PullReady     PullState = "ready"
	PullMerged    PullState = "merged"
	PullClosed    PullState = "closed"
)

// Standing is what the follower of a task is doing.
type Standing string

// The standings. One is unwatched whose follower has died, until a console or a command starts another.
const (
	Watching      Standing = "watching"
	Repairing     Standing = "repairing"
	NeedsOperator Standing = "needs-you"
	ReadyToMerge  Standing = "ready-to-merge"
	Unwatched     Standing = "unwatched"
	WatchEnded    Standing = "ended"
)

// A Repair is why the follower of a pull request has started a revision. Being in that run's first record, no crash parts the two.
type Repair struct {
	// URL is the pull request's, and Head was its last commit.
	URL  string `json:"url"`
	Head string `json:"head"`
	// Causes tell each check, request and conflict that it is for from every other.
	Causes []string `json:"causes"`
	// Merge names the base to take in first, if the pull request conflicts with that.
	Merge string `json:"merge,omitempty"`
}
