package crash

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// A point is a place in a run's journal at which the lead dies: after an event or, if torn, in the middle of its line.
type point struct {
	run   string
	event int
	torn  bool
}

func (p point) env() []string {
	env := []string{"OKSTRA_CRASH_IN=" + p.run, fmt.Sprintf("OKSTRA_CRASH_AFTER=%d", p.event)}
	if p.torn {
		env = append(env, "OKSTRA_CRASH_TORN=1")
	}
	return env
}

// points returns a crash after every event of a run and, for every fifth, one in the middle of its line.
func points(run string, events int) []point {
	var all []point
	for event := 1; event <= events; event++ {
		if all = append(all, point{run: run, event: event}); event%5 == 1 {
			all = append(all, point{run: run, event: event, torn: true})
		}
	}
	return all
}

// sample returns n of the points, or all of them in a soak.
func sample(random *rand.Rand, all []point, n int) []point {
	if soak {
		return all
	}
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:n]
}

// crash plays on until the lead dies at p, and makes sure that it died there.
func (l lifecycle) crash(p point) {
	l.t.Helper()
	l.play(p.env()...).Want(-1)
	left, want := 0, p.event
	for _, j := range l.journals() {
		if j.run == p.run {
			left = len(j.events)
		}
	}
	if p.torn {
		want--
	}
	if left != want {
		l.t.Fatalf("the crash at %+v left %d events, want %d", p, left, want)
	}
}

// A pass is the crashes of one lifecycle, in order. With one for each run, a pass tries as many
// points as there are runs, and each still hits a run that nothing else has disturbed.
type pass []point

var byLine = cmpopts.AcyclicTransformer("lines", func(s string) []string { return strings.Split(s, "\n") })

// sweep plays each pass, and wants the ending of the lifecycle that had no crash.
func sweep(t *testing.T, goal string, passes []pass) {
	whole := historyOf(t, goal)
	l := newLifecycle(t, goal)
	start := newCheckpoint(l, whole.runs)
	for _, crashes := range passes {
		t.Logf("%+v", crashes)
		start.before(crashes[0].run)
		for _, p := range crashes {
			l.crash(p)
		}
		l.play().Want(0)
		if diff := cmp.Diff(whole.ending, l.ending(), byLine); diff != "" {
			t.Errorf("%+v: the ending differs (-whole +resumed):\n%s", crashes, diff)
		}
	}
}

func TestCrashSweep(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		goal                    string
		reports, pushes, sample int
	}{
		{goal: road, reports: 8, pushes: 2, sample: 1},
		{goal: "fix", reports: 1, pushes: 1, sample: 8},
	} {
		t.Run(c.goal, func(t *testing.T) {
			t.Parallel()
			whole, random := historyOf(t, c.goal), seeded(t)
			if e := whole.ending; len(e.Reports) != c.reports || e.Pushes != c.pushes || e.Creations != c.pushes || e.Answers == 0 {
				t.Fatalf("the lifecycle without a crash has %d reports, %d pushes, %d pull requests and %d answers", len(e.Reports), e.Pushes, e.Creations, e.Answers)
			}
			var passes []pass
			for _, j := range whole.runs {
				for i, p := range sample(random, points(j.run, len(j.events)), c.sample) {
					if i == len(passes) {
						passes = append(passes, nil)
					}
					passes[i] = append(passes[i], p)
				}
			}
			if !soak { // a torn first line is always tried; it leaves no run, so the next crash finds a fresh one
				passes[0] = slices.Insert(passes[0], 0, point{run: whole.runs[0].run, event: 1, torn: true})
			}
			lanes := make([][]pass, min(runtime.GOMAXPROCS(0), len(passes)))
			for i, crashes := range passes {
				lanes[i%len(lanes)] = append(lanes[i%len(lanes)], crashes)
			}
			for i, lane := range lanes {
				t.Run(fmt.Sprint("lane ", i), func(t *testing.T) {
					t.Parallel()
					sweep(t, c.goal, lane)
				})
			}
		})
	}
}

func TestACrashInTheMiddleOfAStackRepeatsNoPushPullRequestOrEdit(t *testing.T) {
	t.Parallel()
	whole := historyOf(t, road)
	if e := whole.ending; len(e.PullRequests) != 2 || !strings.Contains(e.PullRequests[0], "/pull/2") || e.Edits != 1 {
		t.Fatalf("without a crash, there are %d edits of: %s", e.Edits, e.PullRequests)
	}
	handoff := whole.runs[len(whole.runs)-1]
	var passes []pass
	// A torn record of an act is a crash between the act and its record.
	for i, event := range handoff.events {
		for _, key := range []string{"push/stage-1", "pr/stage-1", "push/stage-2", "pr/stage-2", "link/stage-1", "worktrees-kept"} {
			if strings.Contains(event, `"key":"`+key+`"`) {
				passes = append(passes, pass{{run: handoff.run, event: i + 1, torn: true}})
			}
		}
	}
	if len(passes) < 6 {
		t.Fatalf("the hand-off's journal has only these of its six acts: %+v", passes)
	}
	sweep(t, road, passes)
}
