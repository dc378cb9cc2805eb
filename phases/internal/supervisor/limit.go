package supervisor

import (
	"slices"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	shared "okstra/internal/store/queue"
	"okstra/schemas"
)

// A provider's limit is the account's, so runs tell each other of it.

// shareLimit passes on what a dispatch that really ran has learnt of its provider's limit.
func (b *batch) shareLimit(name string, result run.Result) {
	s, now := b.journal.State(), time.Now()
	d, _ := s.Dispatch(name)
	worker, _ := s.Worker(d.Worker)
	switch result.Failure {
	case "":
		shared.Pass(worker.Provider, d.Started)
	case schemas.FailureRateLimit:
		d.Result, d.Ended = result, now
		attempts := s.Attempts(b.Key, d.Worker)
		until := retryTime(s, append(slices.Clone(attempts[:len(attempts)-1]), d), now)
		if untilReset(d) > 0 {
			until = d.ResetsAt
		}
		shared.Meet(worker.Provider, shared.Limit{By: s.Owner, Met: now, Until: until})
	default:
	}
}

// shareUndecided holds the queue for a limit with no known end, as the operator is asked about it.
func shareUndecided(s run.State, d run.Dispatch) {
	if _, asked := s.Asked(limitKey(d)); !asked && untilReset(d) == 0 {
		worker, _ := s.Worker(d.Worker)
		now := time.Now()
		shared.Meet(worker.Provider, shared.Limit{By: s.Owner, Met: now, Until: now, Undecided: true})
	}
}

// heldBack returns a dispatch as ended by the limit that another run has met, if there is one. No process is started for it, and it
// is waited out or asked about like any other. The operator's retry always goes through, since the account may have been topped up.
func heldBack(s run.State, d run.DispatchStarted) (run.DispatchEnded, bool) {
	worker, _ := s.Worker(d.Worker)
	last, _ := s.LastAttempt(d.Batch, d.Worker)
	limit := shared.LimitOf(worker.Provider)
	if limit.By == s.Owner || last.Retry || !time.Now().Before(limit.Until) {
		return run.DispatchEnded{}, false
	}
	return run.DispatchEnded{Dispatch: d.Name, Result: run.Result{
		Failure: schemas.FailureRateLimit, ResetsAt: limit.Until,
		Reason: say.F("%s is rate limited in another run, so it was not started", worker.Provider),
	}}, true
}
