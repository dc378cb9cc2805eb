package dispatch

import (
	"strings"
	"testing"
	"time"

	"okstra/internal/run"
	"okstra/internal/sys/proc"
	"okstra/schemas"
)

const testStall = 2 * time.Second

func TestOnlyAWorkerThatSaysAndDoesNothingStalls(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		want   schemas.Failure
	}{
		"it sleeps":             {"echo hello; exec sleep 600", schemas.FailureStalled},
		"its child sleeps":      {"sleep 600; :", schemas.FailureStalled},
		"it prints":             {"for i in 1 2 3 4 5; do echo $i; sleep 1; done", ""},
		"its child computes":    {"timeout 5 sh -c 'while :; do :; done'", ""},
		"its children are many": {"for i in 1 2 3 4 5; do sleep 1; done", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.script+"; echo {}")
			r.job.Stall = testStall
			r.run(c.want)
		})
	}
}

func TestAWaitForARateLimitIsNoStall(t *testing.T) {
	r := newClaudeRig(t, strings.Replace(claudeRetry, "%s", "429", 1))
	r.job.Stall = testPatience / 2
	r.run(schemas.FailureRateLimit)
}

func TestASilentWorkerIsLookedAtFiveTimes(t *testing.T) {
	start, looks := time.Unix(1000, 0), 0
	l := lull{limit: 5 * time.Minute, since: start, looked: start}
	now := start
	for !l.stalled(now, func() proc.Activity { looks++; return proc.Activity{} }) {
		now = now.Add(time.Second)
	}
	if looks != looksPerStall || now.Sub(start) != l.limit {
		t.Errorf("it stalled after %s and %d looks", now.Sub(start), looks)
	}
}

func TestANoteTakesTheBestWayThatItsWorkerHas(t *testing.T) {
	const (
		id    = "01a2ac63-28a1-7542-bf3c-da87275188ee"
		works = `echo '{"type":"system","subtype":"init","session_id":"` + id + `"}'; ` +
			`echo '{"type":"assistant","message":{"content":[{"type":"text","text":"at it"}]}}'; `
		// The note comes too late for the first turn, whose result is then not the last.
		twoTurns = `read -r prompt; ` + works + `read -r note; echo '{"type":"result","result":"{\"turn\":1}"}'; sleep 3; echo "$note" >heard; ` +
			`echo "$note" | sed 's/"uuid"/"state":"started","command_uuid"/'; echo '{"type":"result","result":"{\"turn\":2}"}'`
	)
	note := Note{Message: "Mind the tax.", Shown: "tax"}
	tell := func(r *rig, want run.Delivery) {
		r.start()
		r.awaitLine("at it")
		if got := r.Tell(r.Context(), r.job, note); got != want {
			r.Errorf("the note went %q, want %q", got, want)
		}
	}
	t.Run("in its turn", func(t *testing.T) {
		r := newClaudeRig(t, twoTurns)
		tell(r, run.InTurn)
		if got := r.wait("").Answer; got != `{"turn":2}` || !strings.Contains(r.read("heard"), note.Message) {
			t.Errorf("it answered %s, after hearing %q", got, r.read("heard"))
		}
	})
	t.Run("by continuing, for a wrapper that reads all its input first", func(t *testing.T) {
		r := newClaudeRig(t, "cat >/dev/null; "+works+"exec sleep 600")
		r.job.Write, r.job.Transcripts = true, r.job.Dir+"/transcripts"
		tell(r, run.ByContinuing)
		if got := r.wait(schemas.FailurePaused).Conversation; got == nil || got.ID != id {
			t.Errorf("its conversation is %+v", got)
		}
	})
	t.Run("later", func(t *testing.T) {
		r := newRig(t, "echo at it; until [ -e go ]; do sleep 0.1; done; echo {}")
		tell(r, run.Later)
		r.write("go", "")
		r.wait("")
		if got := r.Tell(t.Context(), r.job, note); got != run.Later {
			t.Errorf("a note to a worker that has ended went %q", got)
		}
	})
}
