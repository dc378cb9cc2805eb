// Package crash tests that no run is lost, and nothing is paid for twice.
package crash

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m, "-tags=crashpoint") }

// road is the goal of the demo that goes from a diagnosis to a pushed stack.
const road = "release-handoff"

// A lifecycle is one `okstra demo` of a goal, with a gh double and a hook that counts the pushes.
type lifecycle struct {
	*rig.Project
	t    *testing.T
	gh   ghtest.Double
	goal string
}

func newLifecycle(t *testing.T, goal string) lifecycle {
	l := lifecycle{Project: rig.In(t, gittest.At(t, gittest.TempDir(t))), t: t, gh: ghtest.New(t), goal: goal}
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

// An ending is all of a lifecycle that a crash must not change.
type ending struct {
	Reports []string
	// Answers counts the dispatches whose launcher saved an answer, whether or not a lead lived to journal it.
	Answers, Pushes int
	// Creations and Edits count the calls of gh that made the pull requests what they are.
	Creations, Edits           int
	PullRequests               []string
	Branches, Origin, Checkout string
}

var stateFolder = regexp.MustCompile(`worktrees/project-\w+`)

func (l lifecycle) ending() ending {
	project := gittest.At(l.t, filepath.Join(l.Dir, "project"))
	e := ending{
		Pushes: strings.Count(gittest.At(l.t, l.Home).Read("pushes"), "\n"), Creations: l.ghCalls("create"), Edits: l.ghCalls("--method=PATCH"),
		Branches: project.Git("log", "--branches", "--format=%H %D %s"), Checkout: project.Git("status", "--porcelain", "--branch"),
		Origin: gittest.At(l.t, filepath.Join(l.Dir, "origin.git")).Git("for-each-ref"),
	}
	placeless := func(value any) string {
		data, _ := json.MarshalIndent(value, "", " ")
		return stateFolder.ReplaceAllString(strings.NewReplacer(l.Dir, "DIR", l.Home, "HOME").Replace(string(data)), "TREES")
	}
	for _, pr := range l.gh.PRs() {
		e.PullRequests = append(e.PullRequests, placeless(pr))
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
		e.Reports = append(e.Reports, placeless(timeless(report)))
	}
	return e
}

func (l lifecycle) ghCalls(with string) int {
	return len(slices.DeleteFunc(l.gh.Calls(), func(call []string) bool { return !slices.Contains(call, with) }))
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

// A history is what a lifecycle comes to when nothing crashes.
type history struct {
	runs    []journal
	ending  ending
	shipped string
}

var histories = map[string]*struct {
	sync.Mutex
	*history
}{road: {}, "fix": {}}

// historyOf plays a goal without a crash, once for all tests.
func historyOf(t *testing.T, goal string) history {
	known := histories[goal]
	known.Lock()
	defer known.Unlock()
	if known.history == nil {
		l := newLifecycle(t, goal)
		l.play().Want(0)
		known.history = &history{l.journals(), l.ending(), l.shippedTree()}
	}
	return *known.history
}

func (l lifecycle) shippedTree() string {
	origin := gittest.At(l.t, filepath.Join(l.Dir, "origin.git"))
	return origin.Git("for-each-ref", "--format=%(refname) %(tree)")
}

// A journal is the whole lines of a run, which is named as in "fix/001".
type journal struct {
	run    string
	events []string
}

// journals returns those of the runs so far, in the order of the runs.
func (l lifecycle) journals() []journal {
	var all []journal
	for _, path := range l.files("journal.jsonl") {
		_, name, _ := strings.Cut(filepath.Dir(strings.TrimPrefix(path, l.Dir)), "/runs/")
		if lines := strings.SplitAfter(gittest.At(l.t, filepath.Dir(path)).Read("journal.jsonl"), "\n"); len(lines) > 1 {
			all = append(all, journal{name, lines[:len(lines)-1]}) // nothing whole follows the last line's end
		}
	}
	started := func(j journal) time.Time {
		var first struct{ At time.Time }
		if err := json.Unmarshal([]byte(j.events[0]), &first); err != nil {
			l.t.Fatal(err)
		}
		return first.At
	}
	slices.SortFunc(all, func(a, b journal) int { return started(a).Compare(started(b)) })
	return all
}
