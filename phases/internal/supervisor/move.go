package supervisor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/schemas"
)

// A move is what a worker's part in an open batch calls for next.
type move int

const (
	moveStart    move = iota // dispatch it
	moveRepair               // dispatch it with the faults of its answer
	moveHandOver             // dispatch the operator in its place
	moveTell                 // it is running, and has a note to get
	moveWait                 // it is running
	moveEnd                  // it is running, and the operator wants it ended
	moveBackOff              // it is rate limited: set a time to try again
	moveSleep                // that time has not come
	moveAskLimit             // the limit has lasted too long, and the operator decides
	moveCancel               // the operator decided to stop the run
	moveDone                 // its result is final
)

const (
	// Subscription limits last hours, so waiting longer than this is the operator's call.
	defaultPatience = 2 * time.Minute
	firstBackOff    = 2 * time.Second
	longestBackOff  = time.Minute
	// Once the operator has chosen to wait out a limit, they are left in peace for this long.
	renewedPatience = time.Hour
)

// The options of the question about a long rate limit.
var (
	limitWait    = schemas.Choice{ID: "wait", Label: "Wait and keep trying"}
	limitWithout = schemas.Choice{ID: "without", Label: "Go on without this worker"}
	limitStop    = schemas.Choice{ID: "stop", Label: "Stop the run"}
)

// Choices lists those options.
func Choices() []schemas.Choice { return []schemas.Choice{limitWait, limitWithout, limitStop} }

func limitKey(d run.Dispatch) string { return "limit/" + d.Name }

// nextMove decides from a worker's attempts in a batch, oldest first. It is all of the retry policy.
func nextMove(s run.State, attempts []run.Dispatch, now time.Time) move {
	if len(attempts) == 0 {
		return moveStart
	}
	last := attempts[len(attempts)-1]
	again := moveStart
	if last.Repair && last.Failure != schemas.FailureInvalid {
		again = moveRepair
	}
	switch {
	case last.Running() && (last.Stop || last.Retry || last.TakeOver):
		return moveEnd
	case last.Running() && last.Occasion != run.ByHand && len(s.Unpassed(last)) > 0:
		return moveTell
	case last.Running():
		return moveWait
	case last.Failure == "", last.Stop:
		return moveDone
	case last.TakeOver:
		return moveHandOver
	case last.Retry, occasion(attempts) != "":
		return again
	case last.Failure == schemas.FailureInvalid && !last.Repair:
		return moveRepair
	case last.Failure != schemas.FailureRateLimit:
		return moveDone
	case last.RetryAt.IsZero():
		return limitMove(s, attempts)
	case now.Before(last.RetryAt):
		return moveSleep
	default:
		return again
	}
}

// occasion says why a dispatch follows these attempts with no order of the operator's, if one does.
func occasion(attempts []run.Dispatch) run.Occasion {
	if len(attempts) == 0 {
		return ""
	}
	switch last := attempts[len(attempts)-1]; {
	case last.Occasion == run.ByHand:
		return run.AfterHand
	case last.Failure == schemas.FailurePaused:
		return run.AfterNote
	case last.Failure != schemas.FailureStalled:
		return ""
	}
	for _, d := range slices.Backward(attempts[:len(attempts)-1]) {
		if d.Retry || d.TakeOver {
			break
		} else if d.Failure == schemas.FailureStalled {
			return ""
		}
	}
	return run.AfterStall
}

func limitMove(s run.State, attempts []run.Dispatch) move {
	question, asked := s.Asked(limitKey(attempts[len(attempts)-1]))
	switch {
	case question.Took(limitWithout):
		return moveDone
	case question.Took(limitStop):
		return moveCancel
	case question.Took(limitWait), !asked && s.Request.WaitsOut(untilReset(attempts[len(attempts)-1])):
		return moveBackOff
	case asked, patienceLeft(s, attempts) <= untilReset(attempts[len(attempts)-1]):
		return moveAskLimit
	default:
		return moveBackOff
	}
}

// patienceLeft is how much longer the present rate limit is waited out before the operator is asked.
func patienceLeft(s run.State, attempts []run.Dispatch) time.Duration {
	var waited time.Duration
	for _, d := range slices.Backward(limited(attempts)) {
		if !d.RetryAt.IsZero() {
			waited += d.RetryAt.Sub(d.Ended)
		}
		if question, _ := s.Asked(limitKey(d)); question.Took(limitWait) {
			return renewedPatience - waited
		}
		waited += d.Waited
	}
	return cmp.Or(s.Request.Patience, defaultPatience) - waited
}

// limited returns the attempts that the present rate limit has cost.
func limited(attempts []run.Dispatch) []run.Dispatch {
	first := len(attempts)
	for first > 0 && attempts[first-1].Failure == schemas.FailureRateLimit && !attempts[first-1].Retry {
		first--
	}
	return attempts[first:]
}

// untilReset is how long the limit that ended d was to last, and 0 if the CLI did not say.
func untilReset(d run.Dispatch) time.Duration { return max(d.ResetsAt.Sub(d.Ended), 0) }

// retryTime is just after the limit's end, where that is known.
func retryTime(s run.State, attempts []run.Dispatch, now time.Time) time.Time {
	if last := attempts[len(attempts)-1]; untilReset(last) > 0 {
		return last.ResetsAt.Add(firstBackOff)
	}
	return now.Add(backOff(s, attempts))
}

func limitStatement(d run.Dispatch) string {
	if untilReset(d) > 0 {
		return say.F("%s is rate limited until %s. What now?", d.Worker, d.ResetsAt.Local().Format("Mon 2 Jan 15:04 MST"))
	}
	return say.F("%s is still rate limited, and such a limit can last hours. What now?", d.Worker)
}

// backOff doubles with each attempt, and never runs far past the time to ask.
func backOff(s run.State, attempts []run.Dispatch) time.Duration {
	doublings := min(len(limited(attempts))-1, 8)
	return max(min(firstBackOff<<doublings, longestBackOff, patienceLeft(s, attempts)), 0)
}

// lostOutright returns a dispatch whose pane or launcher was ended, in a batch that has no other answer to go on with.
func lostOutright(s run.State, batch run.Batch) (lost run.Dispatch, ok bool) {
	for _, worker := range batch.Workers {
		switch d, _ := s.LastAttempt(batch.Key, worker); {
		case d.Failure == "":
			return run.Dispatch{}, false
		case d.Failure == schemas.FailureLost && !d.Stop:
			lost, ok = d, true
		}
	}
	return lost, ok
}

// interrupted halts a run for what is nobody's failure, so that a resume does it again.
func interrupted(what, reason string) error {
	return run.Refuse(schemas.Interrupted, "%s did not get to finish: %s.", what, strings.TrimPrefix(reason, "interrupted: "))
}
