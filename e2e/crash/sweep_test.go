// Package crash tests that no run is lost, and nothing is paid for twice.
package crash

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m, "-tags=crashpoint") }

// A lifecycle is one `okstra demo` of a goal, with a gh double and a hook that counts the pushes.
type lifecycle struct {
	*rig.Project
	t    *testing.T
	gh   ghtest.Double
	goal string
}

func newLifecycle(t *testing.T) lifecycle {
	l := lifecycle{Project: rig.In(t, gittest.At(t, gittest.TempDir(t))), t: t, gh: ghtest.New(t), goal: "all"}
	gittest.At(t, l.Home).Write(gittest.Files{
		".gitconfig":     "[core]\nhooksPath = " + filepath.Join(l.Home, "hooks") + "\n",
		"hooks/pre-push": "#!/bin/sh\necho push >> \"$HOME/pushes\"\n",
	})
	// With the dates fixed, the same work gives the same commits.
	l.Env = append(l.Env, "PATH="+l.gh.Path(), "GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z")
	return l
}

func (l lifecycle) play(env ...string) rig.Result {
	usual := l.Env
	l.Env = slices.Concat(usual, env)
	defer func() { l.Env = usual }()
	return l.Okstra("demo", l.goal, "--plain", "--fast", "--yes", "--dir", l.Dir)
}

func (l lifecycle) files(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(l.Dir, "project/.okstra/tasks/*/*/runs/*/*", pattern))
	if err != nil {
		l.t.Fatal(err)
	}
	return paths
}

func (l lifecycle) events() int {
	count := 0
	for _, path := range l.files("journal.jsonl") {
		journal, _ := os.ReadFile(path)
		count += strings.Count(string(journal), "\n")
	}
	return count
}

// An ending is all of a lifecycle that a crash must not change.
type ending struct {
	Reports []string
	// Answers counts the dispatches whose launcher saved an answer, whether or not a lead lived to journal it.
	Answers, Pushes, PullRequests int
	Branches, Origin, Checkout    string
}

var stateFolder = regexp.MustCompile(`worktrees/project-\w+`)

func (l lifecycle) ending() ending {
	project := gittest.At(l.t, filepath.Join(l.Dir, "project"))
	e := ending{
		Pushes: strings.Count(gittest.At(l.t, l.Home).Read("pushes"), "\n"), PullRequests: l.creations(),
		Branches: project.Git("log", "--branches", "--format=%H %D %s"), Checkout: project.Git("status", "--porcelain", "--branch"),
		Origin: gittest.At(l.t, filepath.Join(l.Dir, "origin.git")).Git("for-each-ref"),
	}
	for _, path := range l.files("workers/*/result.json") {
		if result, _ := disk.ReadJSON[struct{ Failure, Answer string }](path); result.Failure == "" && result.Answer != "" {
			e.Answers++
		}
	}
	for _, path := range l.files("report.json") {
		report, err := disk.ReadJSON[schemas.Report](path)
		if err != nil {
			l.t.Fatal(err)
		}
		data, _ := json.MarshalIndent(timeless(report), "", " ")
		e.Reports = append(e.Reports, stateFolder.ReplaceAllString(strings.NewReplacer(l.Dir, "DIR", l.Home, "HOME").Replace(string(data)), "TREES"))
	}
	return e
}

func (l lifecycle) creations() int {
	return len(slices.DeleteFunc(l.gh.Calls(), func(call []string) bool { return !slices.Contains(call, "create") }))
}

// timeless returns r without its clocks, and with only the dispatches that completed.
func timeless(r schemas.Report) schemas.Report {
	var blank schemas.Report
	r.Started, r.Ended = blank.Started, blank.Ended
	for i := range r.Workers {
		r.Workers[i].Seconds = 0
	}
	if r.Plan != nil && r.Plan.Approval != nil {
		r.Plan.Approval.At = blank.Started
	}
	var completed []schemas.Span
	for _, span := range r.Timeline {
		if span.Status == schemas.DispatchCompleted {
			completed = append(completed, schemas.Span{Worker: span.Worker, Step: span.Step})
		}
	}
	slices.SortFunc(completed, func(a, b schemas.Span) int { return strings.Compare(a.Worker+string(a.Step), b.Worker+string(b.Step)) })
	r.Timeline = completed
	return r
}

type point struct {
	event int
	torn  bool
}

func (p point) env() []string {
	env := []string{fmt.Sprintf("OKSTRA_CRASH_AFTER=%d", p.event)}
	if p.torn {
		env = append(env, "OKSTRA_CRASH_TORN=1")
	}
	return env
}

// points returns a crash after every event and, for every fifth, one in the middle of its line; or a seeded sample of those.
func points(events int) []point {
	var all []point
	for event := 1; event <= events; event++ {
		if all = append(all, point{event: event}); event%5 == 1 {
			all = append(all, point{event: event, torn: true})
		}
	}
	if soak {
		return all
	}
	rand.New(rand.NewPCG(6, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return append(all[:8], point{event: 1, torn: true})
}

func TestCrashSweep(t *testing.T) { sweep(t, "all", 8, 2) }

func TestCrashSweepOfAFix(t *testing.T) { sweep(t, "fix", 1, 1) }

func sweep(t *testing.T, goal string, reports, pushes int) {
	t.Parallel()
	whole := newLifecycle(t)
	whole.goal = goal
	whole.play().Want(0)
	want := whole.ending()
	if len(want.Reports) != reports || want.Pushes != pushes || want.PullRequests != pushes || want.Answers == 0 {
		t.Fatalf("the lifecycle without a crash has %d reports, %d pushes, %d pull requests and %d answers", len(want.Reports), want.Pushes, want.PullRequests, want.Answers)
	}
	all, lanes := points(whole.events()), runtime.GOMAXPROCS(0)
	slices.SortStableFunc(all, func(a, b point) int { return a.event - b.event })
	for lane := range min(lanes, len(all)) {
		t.Run(fmt.Sprint("lane ", lane), func(t *testing.T) {
			t.Parallel()
			l := newLifecycle(t)
			l.goal = goal
			start := newCheckpoint(l, whole.runLengths())
			for i := lane; i < len(all); i += lanes {
				crash := all[i]
				t.Logf("%+v", crash)
				crash.event -= start.before(crash.event)
				l.play(crash.env()...).Want(-1)
				l.play().Want(0)
				if diff := cmp.Diff(want, l.ending()); diff != "" {
					t.Errorf("%+v: the ending differs (-whole +resumed):\n%s", all[i], diff)
				}
			}
		})
	}
}
