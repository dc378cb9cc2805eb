package crash

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// A following is a pull request whose first commit fails a check, through the real gh and a mock of GitHub.
type following struct {
	*rig.Project
	t      *testing.T
	origin gittest.Repo
	hub    *ghtest.Hub
}

func newFollowing(t *testing.T) following {
	p := following{Project: rig.Doubling(t, nil), t: t, hub: ghtest.NewHub(t)}
	t.Cleanup(p.KillLeads)
	p.origin, p.Env = p.AddOrigin(), append(p.Env, p.hub.Env...)
	p.Git("remote", "add", "hub", ghtest.HubURL+".git")
	p.Okstra("fix", "double.sh does not double", "--task", "calc/double", "--action", "push").Want(0)
	p.origin.Write(gittest.Files{"hooks/post-receive": "#!/bin/sh\necho push >> pushes\n"})
	first := p.origin.Git("rev-parse", p.hub.Pulls()[0].Branch)
	p.hub.Handle("GET /repos/owner/project/actions/jobs/1/logs", func(http.ResponseWriter, *http.Request) {})
	p.hub.Track(func(pull *ghtest.Pull, talk *ghtest.Talk) {
		pull.Commit = p.origin.Git("rev-parse", pull.Branch)
		talk.Checks = []string{ghtest.Job(1, "smoke", map[bool]string{true: "FAILURE", false: "SUCCESS"}[pull.Commit == first])}
	})
	return p
}

// play follows until the pull request is ready. As its nth request reaches the server, the follower and any lead are killed.
// It returns the number of requests.
func (p following) play(nth int32, env ...string) int32 {
	var requests atomic.Int32
	var killed atomic.Bool
	p.hub.Interrupt(func(http.ResponseWriter, *http.Request) bool {
		if requests.Add(1) == nth {
			for _, lead := range p.Leads() {
				_ = lead.Signal(syscall.SIGKILL) // it may have just ended
			}
			killed.Store(true)
		}
		return false
	})
	p.Env = append(p.Env, env...)
	p.Start("follow")
	tmuxtest.Poll(p.t, "the pull request to be ready", func() bool {
		listed := p.Okstra("list").Stdout
		if strings.Contains(listed, "unwatched") && killed.Load() {
			p.Okstra("queue").Want(0)
		}
		return strings.Contains(listed, "ready-to-merge")
	})
	runs, _ := filepath.Glob(filepath.Join(p.Dir, ".okstra/tasks/calc/double/runs/fix/*/report.json"))
	rig.Equal(p.t, "revisions, writers, pushes and commits",
		[]any{len(runs) - 1, len(p.Calls(schemas.StepExecute)) - 1, p.origin.Read("pushes"), p.origin.Git("rev-list", "--count", "--all", "^main")},
		[]any{1, 1, "push\n", "2"})
	return requests.Load()
}

func TestCrashSweepOfAFollower(t *testing.T) {
	t.Parallel()
	whole, random := newFollowing(t), seeded(t)
	var requests []point
	for nth := range whole.play(0) {
		requests = append(requests, point{event: int(nth) + 1})
	}
	for _, at := range sample(random, requests, 2) {
		t.Run(fmt.Sprint("request ", at.event), func(t *testing.T) {
			t.Parallel()
			newFollowing(t).play(int32(at.event))
		})
	}

	// Each lead that the queue starts has the point, so it must be one that the next does not reach. A torn push is one that was made.
	const repair = "fix/002"
	events := strings.Split(strings.TrimSpace(disk.Text(filepath.Join(whole.Dir, ".okstra/tasks/calc/double/runs", repair, "journal.jsonl"))), "\n")
	late := slices.DeleteFunc(points(repair, len(events)), func(p point) bool { return p.event <= len(events)*2/3 })
	pushed := slices.IndexFunc(events, func(event string) bool { return strings.Contains(event, `"key":"push"`) })
	for _, at := range append(sample(random, late, 1), point{run: repair, event: pushed + 1, torn: true}) {
		t.Run(fmt.Sprintf("%+v", at), func(t *testing.T) {
			t.Parallel()
			p := newFollowing(t)
			p.play(0, at.env()...)
			if journal := disk.Text(filepath.Join(p.Dir, ".okstra/tasks/calc/double/runs", repair, "journal.jsonl")); at.event == pushed+1 {
				rig.Contains(t, "the repair's journal", journal, `"type":"resumed"`)
			}
		})
	}
}
