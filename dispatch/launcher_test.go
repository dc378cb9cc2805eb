package dispatch

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/panes"
	"okstra/schemas"
)

const answer = `echo '{"votes":[]}'`

func TestCommandProtocol(t *testing.T) {
	r := newRig(t, `cat; echo; echo "$OKSTRA_WORKER $OKSTRA_STEP $EXTRA"
		[ "$OKSTRA_SCHEMA $OKSTRA_INPUT" = "$PWD/schema $PWD/input" ] && [ ! -t 1 ] && `+answer)
	r.job.Env = []string{"EXTRA=extra"}
	for range 2 {
		if got := r.run("").Answer; got != `{"votes":[]}` {
			t.Errorf("answer %q", got)
		}
	}
	if got, want := r.read("log"), strings.Repeat("── vote ──\nthe prompt\nalpha vote extra\nanswer 12 B\n", 2); got != want {
		t.Errorf("log:\n%s\nwant:\n%s", got, want)
	}
}

func TestEndings(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		want   schemas.Failure
		reason string
	}{
		"silent":       {"true", schemas.FailureInvalid, "no answer"},
		"cut short":    {`echo '{"votes":[{"id":1}'`, schemas.FailureInvalid, "cut short"},
		"rate limited": {"exit 75", schemas.FailureRateLimit, "exit 75"},
		"crash":        {answer + "; echo oops >&2; exit 3", schemas.FailureCrash, "exit 3: oops"},
		"killed":       {"kill -9 $$", schemas.FailureCrash, "exit 137"},
		"terminated":   {"kill $$", schemas.FailureCrash, "exit 143"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := newRig(t, c.script).run(c.want).Reason; !strings.Contains(got, c.reason) {
				t.Errorf("reason %q, want %q in it", got, c.reason)
			}
		})
	}
}

func TestAMissingProgramIsNotRun(t *testing.T) {
	r := newRig(t, "")
	for _, program := range []string{"no-such-agent", "./no-such-agent"} {
		r.job.Provider.Command = []string{program}
		r.run(schemas.FailureNotRun)
	}
}

func TestTTY(t *testing.T) {
	r := newRig(t, `[ -t 1 ] && [ -t 2 ] && [ "$(cat)" = "the prompt" ] && `+answer)
	r.job.Provider.TTY = true
	r.run("")
}

func TestLargePrompt(t *testing.T) {
	r := newRig(t, `echo "{\"size\":$(wc -c | tr -d ' ')}"`)
	r.write("prompt", strings.Repeat("x", 3_000_000))
	if got := r.run("").Answer; got != `{"size":3000000}` {
		t.Errorf("answer %q", got)
	}
	r.job.Provider.Command = []string{"sh", "-c", answer}
	r.run("")
}

func TestNothingHarmfulIsStored(t *testing.T) {
	r := newRig(t, `printf '\033]0;title\007\033[31mred\033[0m made-up-\033[0msecret-value\n'
		head -c 7990 /dev/zero | tr '\0' x; echo "$SHOP_TOKEN"; echo "{\"key\":\"$SHOP_TOKEN\"}"`)
	if got := r.run("").Answer; got != `{"key":"[redacted SHOP_TOKEN]"}` {
		t.Errorf("answer %q", got)
	}
	if log := r.read("log"); strings.Contains(log, "made-up") || !strings.Contains(log, "\nred [redacted SHOP_TOKEN]\n") {
		t.Errorf("log: %.100q", log)
	}
}

func TestAFloodIsCutAndAStuckPaneStallsNothing(t *testing.T) {
	// The launcher's stdout is a FIFO that nobody reads.
	stuck := newMultiplexer(t, "sh", "-c", `mkfifo "$0" && exec "$@" 1<>"$0"`, t.TempDir()+"/fifo")
	r := newRigOn(t, stuck, `yes 'a line of a flood, long enough to make the test quick: 0123456789 0123456789' | head -n 150000
		head -c 20000000 /dev/zero | tr '\0' x; `+answer)
	if got := r.run("").Answer; got != `{"votes":[]}` {
		t.Errorf("answer %q", got)
	}
	log := r.read("log")
	if len(log) > maxLog || !strings.HasPrefix(log, logCut+"a line of") || !strings.HasSuffix(log, "x… [cut: a long line]\n") {
		t.Errorf("the log has %d bytes, from %.50q to %q", len(log), log, log[len(log)-50:])
	}
}

func TestShellJob(t *testing.T) {
	r := newRig(t, "")
	r.job.Shell = `echo one; echo "$SHOP_TOKEN" >&2; printf '{"a":1}'; exit 3`
	result := r.run("")
	const output = "one\n[redacted SHOP_TOKEN]\n{\"a\":1}"
	if result.ExitCode != 3 || result.Output != output || r.pane != (panes.Pane{}) || len(r.Strays(t.Context())) > 0 {
		t.Errorf("%+v in %+v", result, r.pane)
	}
	if got, want := r.read("log"), "$ "+r.job.Shell+"\n"+output+"\nexit 3\n"; got != want {
		t.Errorf("log %q, want %q", got, want)
	}
	r.eventually("the launcher to exit", func() bool { return len(list(t.Context(), r.shells)) == 0 })
}

// stubborn starts an orphan that has a session of its own, ignores SIGTERM and holds stdout open.
const stubborn = `echo $$ > pids
	(setsid sh -c 'trap "" TERM HUP; echo $$ >> pids; exec sleep 600' &)
	until [ "$(wc -l < pids)" -eq 2 ]; do sleep 0.05; done; echo ready; `

func TestAShellJobSaysWhyItIsMeantToFail(t *testing.T) {
	r := newRig(t, "")
	r.job.Shell, r.job.Why = "false", "meant to fail"
	r.run("")
	if got, want := r.read("log"), "── meant to fail ──\n$ false\nexit 1 (meant to fail)\n"; got != want {
		t.Errorf("the log is %q, want %q", got, want)
	}
}

func TestNoDescendantIsLeft(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("there is no setsid program here")
	}
	send := func(sig syscall.Signal) func(*rig) { return func(r *rig) { r.signalLauncher(sig) } }
	for name, c := range map[string]struct {
		end  func(*rig)
		want schemas.Failure
	}{
		"success": {func(r *rig) { r.write("go", "") }, ""},
		"stop":    {func(r *rig) { r.must(r.Stop(r.job)) }, schemas.FailureStopped},
		"SIGINT":  {send(syscall.SIGINT), schemas.FailureStopped},
		"SIGTERM": {send(syscall.SIGTERM), schemas.FailureLost},
		"SIGKILL": {send(syscall.SIGKILL), schemas.FailureLost},
		"closed pane": {func(r *rig) {
			_, err := r.Reclaim(r.Context(), []panes.Pane{r.pane})
			r.must(err)
		}, schemas.FailureLost},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, stubborn+"until [ -e go ]; do sleep 0.1; done; "+answer)
			r.start()
			r.awaitLine("ready")
			c.end(r)
			r.wait(c.want)
			r.wantGone(2)
		})
	}
}

func TestAShutdownThatReachesTheWorkerFirstIsNoFailureOfIt(t *testing.T) {
	const script = `(while kill -0 $$; do sleep 0.01; done; kill $PPID) >/dev/null 2>&1 & kill $$`
	for name, shell := range map[string]string{"an agent": "", "a check": script} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, script)
			r.job.Shell = shell
			r.run(schemas.FailureLost)
		})
	}
}

func TestTimeout(t *testing.T) {
	r := newRig(t, "trap '' TERM; echo $$ > pids; "+answer+"; exec sleep 600")
	r.job.Timeout = 3 * time.Second
	if got := r.run(schemas.FailureTimeout).Answer; got != "" {
		t.Errorf("a worker that timed out has the answer %q", got)
	}
	r.wantGone(1)
}

const (
	claudeResult = `echo '{"type":"result","structured_output":{"votes":[]},"usage":{"input_tokens":7}}'; `
	claudeRetry  = `echo '{"type":"system","subtype":"api_retry","retry_delay_ms":90000,"error_status":%s}'; exec sleep 600`
)

func TestAFinalEventEndsAWorkerThatLingers(t *testing.T) {
	r := newClaudeRig(t, `echo $$ > pids; echo '{"type":"system","subtype":"init","model":"opus"}'; `+claudeResult+"exec sleep 600")
	if result := r.run(""); result.Model != "opus" || result.Usage.Input != 7 || result.ExitCode != 0 {
		t.Errorf("%+v", result)
	}
	r.wantGone(1)
	if pulse, _ := disk.ReadJSON[run.Pulse](r.job.Pulse); pulse != (run.Pulse{Dispatch: r.job.Name, Model: "opus", Tokens: 7}) {
		t.Errorf("pulse %+v", pulse)
	}
}

func TestALoginFailureDoesNotWaitForRetries(t *testing.T) {
	r := newClaudeRig(t, strings.Replace(claudeRetry, "%s", "401", 1))
	if got := r.run(schemas.FailureLogin).Reason; !strings.Contains(got, "claude auth login") {
		t.Errorf("reason %q", got)
	}
}

func TestALongRateLimitEndsTheWorker(t *testing.T) {
	r := newClaudeRig(t, strings.Replace(claudeRetry, "%s", "429", 1))
	r.start()
	r.eventually("a countdown", func() bool {
		pulse, _ := disk.ReadJSON[run.Pulse](r.job.Pulse)
		return pulse.Limited && pulse.RetryAt.After(time.Now())
	})
	if got := r.wait(schemas.FailureRateLimit).Waited; got < testPatience {
		t.Errorf("waited %s", got)
	}
}

func TestWaitsDoNotCountTowardsTheTimeout(t *testing.T) {
	at := func(seconds int64) time.Time { return time.Unix(1000+seconds, 0) }
	c := clock{timeout: time.Minute, patience: 2 * time.Minute, started: at(0)}
	for _, step := range []struct {
		now, limitedUntil       int64
		timedOut, outOfPatience bool
		next                    time.Duration
	}{
		{now: 10, next: 50},
		{now: 20, limitedUntil: 100, next: 80},
		{now: 90, limitedUntil: 200, next: 50},
		{now: 120, next: 40}, // the model answers
		{now: 130, limitedUntil: 140, next: 10},
		{now: 145, limitedUntil: 140, next: 25}, // no further word, so the retry went through
		{now: 150, limitedUntil: 900, next: 120},
		{now: 270, limitedUntil: 900, outOfPatience: true},
		{now: 270, next: 20},
		{now: 290, timedOut: true},
	} {
		now := at(step.now)
		c.update(now, at(step.limitedUntil))
		next, _ := c.next(now)
		if c.timedOut(now) != step.timedOut || c.outOfPatience(now) != step.outOfPatience || next != step.next*time.Second {
			t.Errorf("at %d s: timed out %t, out of patience %t, next in %s", step.now, c.timedOut(now), c.outOfPatience(now), next)
		}
	}
}

func TestAConversationThatCannotBeContinuedStartsAfreshInTheSameJob(t *testing.T) {
	const (
		id     = "01a2ac63-28a1-7542-bf3c-da87275188ee"
		begins = `echo '{"type":"system","subtype":"init","session_id":"` + id + `"}'; `
		speaks = `echo '{"type":"assistant","message":{"content":[{"type":"text","text":"I am at it."}]}}'; `
		ends   = `echo '{"type":"result","result":"{}","modelUsage":{"m":{"outputTokens":50}}}'`
	)
	for name, c := range map[string]struct {
		saved            bool
		resumed, prompts string
		failure          schemas.Failure
		tokens           int
	}{
		"it goes on":              {true, ":", "the prompt\n", "", 30},
		"it is gone":              {false, ":", "the whole\n", "", 50},
		"it is refused":           {true, "exit 1", "the prompt\nthe whole\n", "", 50},
		"it fails after its work": {true, speaks + "exit 1", "the prompt\n", schemas.FailureCrash, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := newClaudeRig(t, `head -n 1 | sed 's/.*"text":"//; s/".*//' >>prompts; case "$*" in *"--resume `+id+`"*) `+c.resumed+`;; esac; `+begins+ends)
			r.job.Env = append(r.job.Env, "CLAUDE_CONFIG_DIR="+r.job.Dir)
			r.job.Write, r.job.Transcripts, r.job.Afresh = true, r.job.Dir+"/transcripts", r.job.Dir+"/afresh"
			r.job.Continues = &run.Conversation{ID: id, Used: schemas.Usage{Output: 20}}
			r.write("afresh", "the whole")
			if c.saved {
				r.write("projects/tree/"+id+".jsonl", "{}")
			}
			result := r.run(c.failure)
			if got := r.read("prompts"); got != c.prompts || !strings.HasSuffix(got, r.read("prompt")+"\n") {
				t.Errorf("it was sent %q, and %q is on record", got, r.read("prompt"))
			}
			if result.Usage.Output != c.tokens || (result.Conversation != nil) != (c.failure == "") {
				t.Errorf("it used %+v, in the conversation %+v", result.Usage, result.Conversation)
			}
		})
	}
}
