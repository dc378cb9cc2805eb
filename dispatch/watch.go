package dispatch

import (
	"os"
	"syscall"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/schemas"
)

const (
	// exitGrace lets a CLI tidy up after its final event.
	exitGrace = 2 * time.Second
	// pipeGrace lets the output of an ended process come through a helper such as tee.
	pipeGrace = 250 * time.Millisecond
	// drainGrace gives up on a pipe that a process outside the tree holds open.
	drainGrace = time.Second
	// shutdownGrace is how long after its worker a launcher may hear of a shutdown, which tells processes to end in no order.
	shutdownGrace = time.Second
	// countsApart keeps a fast suite from writing a pulse for each test.
	countsApart = 250 * time.Millisecond
)

// rateLimitPatience is how long a CLI may wait out a rate limit at a stretch. Tests shorten it.
var rateLimitPatience = 2 * time.Minute

// A watch follows one worker from its start to its result, on one goroutine.
type watch struct {
	*launcher
	worker *worker
	output output
	clock  clock
	lull   lull
	meter  meter
	pulse  run.Pulse
	// counted is when the pulse last got new counts of tests, and beatOwed says that newer ones wait.
	counted  time.Time
	beatOwed bool

	// chunks and exited are the worker's, and nil once they have no more to give.
	chunks   <-chan chunk
	exited   <-chan int
	exitCode int
	// cutShort is why the launcher ended the worker, if it did.
	cutShort Result
	// over is set once the worker is only waited for to exit.
	over bool
}

func newWatch(l *launcher, w *worker, out output) *watch {
	now := time.Now()
	return &watch{
		launcher: l, worker: w, output: out, chunks: w.chunks, exited: w.Exited, exitCode: noExitCode,
		clock: clock{timeout: l.job.Timeout, patience: rateLimitPatience, started: now}, lull: lull{limit: l.job.Stall, since: now, looked: now},
		meter: meter{limit: l.job.Busy, looked: now},
	}
}

func (w *watch) untilEnd() Result {
	w.follow()
	w.over = true
	status, waited := w.output.Status(), w.clock.waited(time.Now())
	if !status.Doomed && w.cutShort.Failure == "" {
		grace := exitGrace
		if w.exited == nil {
			grace = pipeGrace
		}
		w.drain(grace)
	} else if w.worker.dialogue != nil {
		w.worker.dialogue.Cancel()
		w.drain(exitGrace)
	}
	lingered := w.exited != nil
	if w.cutShort.Failure == "" && w.endedByShutdown() {
		w.cut(interruption(syscall.SIGTERM))
	}
	left := w.job.SetsUp && !lingered && w.worker.Lingers(w.job.Sandbox != nil && w.job.Sandbox.Kind == sandbox.Bubblewrap)
	w.endTree()
	w.drain(drainGrace)

	result := w.output.result(w.exitCode)
	result.Waited, result.Lingered = waited, left
	switch {
	case w.cutShort.Failure != "":
		result.Failure, result.Reason, result.Answer = w.cutShort.Failure, w.cutShort.Reason, ""
	case lingered && result.Failure == "":
		result.ExitCode = 0 // the signal that it died of was ours
	}
	w.clock.update(time.Now(), time.Time{})
	w.beat()
	return result
}

// endedByShutdown reports whether the worker was told to end and the launcher is too. Its exit code is then no verdict on it.
func (w *watch) endedByShutdown() bool {
	if w.exitCode != 128+int(syscall.SIGTERM) {
		return false
	}
	until := time.After(shutdownGrace)
	for due := false; !due && !w.hungUp; {
		_, due = w.step(until)
	}
	return w.hungUp
}

// follow returns when the worker has exited, has said its last, or must be ended.
func (w *watch) follow() {
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	for w.exited != nil && !w.output.Status().Final && w.cutShort.Failure == "" {
		now := time.Now()
		w.clock.update(now, w.output.Status().LimitedUntil)
		if w.beat(); w.clock.waiting() {
			w.lull.end(now)
		}
		switch {
		case w.clock.timedOut(now):
			w.cut(schemas.FailureTimeout, say.F("timed out after %s; --timeout allows more", w.job.Timeout))
		case w.meter.spent(now, w.worker.ProcessorTime):
			w.cut(schemas.FailureTimeout, say.F("it was still computing after %s, far longer than with the change", w.job.Busy.Round(time.Second)))
		case w.clock.outOfPatience(now):
			w.cut(schemas.FailureRateLimit, say.F("%s is still rate limited after %s", w.job.Provider.Name, w.clock.patience))
		case w.lull.stalled(now, w.worker.Activity):
			w.cut(schemas.FailureStalled, say.F("it printed nothing and did no work for %s; `stall` in the config allows more", w.job.Stall))
		default:
			if delay, ok := w.nextAlarm(now); ok {
				alarm.Reset(delay)
			} else {
				alarm.Stop()
			}
			if sig, _ := w.step(alarm.C); sig != nil {
				w.cut(interruption(sig))
			}
		}
	}
}

func (w *watch) nextAlarm(now time.Time) (time.Duration, bool) {
	if w.beatOwed {
		return countsApart, true
	}
	delay, ok := w.clock.next(now)
	for _, next := range []func(time.Time) (time.Duration, bool){w.lull.next, w.meter.next} {
		if look, ever := next(now); ever && (!ok || look < delay) {
			delay, ok = look, true
		}
	}
	return delay, ok
}

func (w *watch) cut(kind schemas.Failure, reason string) {
	w.cutShort = Result{Failure: kind, Reason: reason}
}

func interruption(sig os.Signal) (schemas.Failure, string) {
	switch sig {
	case syscall.SIGHUP:
		return schemas.FailureLost, say.F("%s: %s", schemas.FailureLost, "its pane or its console was closed")
	case syscall.SIGTERM:
		return schemas.FailureLost, say.F("%s: %s", schemas.FailureLost, "its launcher was told to end")
	default:
		return schemas.FailureStopped, "stopped by the operator"
	}
}

// step handles the next thing that happens, and reports a signal or that until has come.
func (w *watch) step(until <-chan time.Time) (sig os.Signal, due bool) {
	select {
	case c, open := <-w.chunks:
		if !open {
			w.chunks = nil
			break
		}
		if c.isStderr {
			w.output.Stderr(c.data)
		} else {
			w.output.Stdout(c.data)
		}
		c.done()
		w.tile.flush()
		w.lull.end(time.Now())
	case <-w.notes:
		w.takeNote()
	case do := <-w.worker.work:
		do()
		w.tile.flush()
	case w.exitCode = <-w.exited:
		w.exited = nil
	case sig = <-w.signals:
		w.hungUp = w.hungUp || sig == syscall.SIGHUP || sig == syscall.SIGTERM
	case <-until:
		due = true
	}
	return sig, due
}

// drain reads on until the worker has exited and its output has ended, for grace at most.
func (w *watch) drain(grace time.Duration) {
	until := time.After(grace)
	for due := false; !due && (w.chunks != nil || w.exited != nil); {
		_, due = w.step(until)
	}
}

// endTree keeps reading meanwhile, since a process that is blocked on a full pipe cannot leave politely.
func (w *watch) endTree() {
	ended := make(chan time.Time)
	go func() {
		defer close(ended)
		w.worker.End()
	}()
	for due := false; !due; {
		_, due = w.step(ended)
	}
}

// beat writes the pulse if it has changed. It is for the screen only, so a failure is let go.
func (w *watch) beat() {
	status := w.output.Status()
	pulse := run.Pulse{Dispatch: w.job.Name, Model: text.Line(w.tile.harmless(status.Model)), Tokens: status.Tokens, Limited: w.clock.waiting()}
	if pulse.Limited {
		pulse.RetryAt = status.RetryAt
	}
	if shell, ok := w.output.(*shellOutput); ok {
		tests := shell.testsSoFar()
		pulse.Passed, pulse.Failed = tests.Passed, tests.Failed
		if w.beatOwed = pulse != w.pulse && w.exited != nil && time.Since(w.counted) < countsApart; w.beatOwed {
			return
		} else if pulse != w.pulse {
			w.counted = time.Now()
		}
	}
	if pulse != w.pulse && w.job.Pulse != "" {
		w.pulse = pulse
		_ = disk.WriteJSON(w.job.Pulse, pulse)
	}
}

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
