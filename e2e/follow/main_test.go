// Package follow tests `okstra follow` from outside, with the real gh and glab against mocks of their servers.
package follow

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m, rig.Race()) }

const (
	task     = "calc/double"
	branch   = "okstra/calc/double/fix"
	pull     = ghtest.HubURL + "/pull/1"
	settings = "workers: [alpha]\n" + `notify: echo "$OKSTRA_EVENT $OKSTRA_MESSAGE" >> "$HOME/told"`
)

type project struct {
	*rig.Project
	t      *testing.T
	origin gittest.Repo
	hub    *ghtest.Hub
}

func newProject(t *testing.T, also func(*rig.Call)) project {
	t.Parallel()
	p := project{Project: rig.Doubling(t, also), t: t}
	p.origin = p.AddOrigin()
	p.Configure(settings)
	return p
}

// onHub returns a project on a mock of GitHub, where sam may write, and no check has run.
func onHub(t *testing.T, also func(*rig.Call)) project {
	p := newProject(t, also)
	p.hub = ghtest.NewHub(t)
	p.Env = append(p.Env, p.hub.Env...)
	p.Git("remote", "add", "hub", ghtest.HubURL+".git") // for gh alone: git pushes to origin, which is a folder
	p.hub.Grant("sam", "write")
	p.hub.Handle("GET /repos/owner/project/actions/jobs/3/logs", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "##[error]It does not greet.") })
	p.ci(nil)
	t.Cleanup(p.KillLeads) // before the hub goes
	return p
}

// ci has the checks of the pull request's nth commit end as nth says, and as its last for all that follow. The third check is on a second page.
func (p project) ci(nth []string) {
	p.hub.Track(func(pull *ghtest.Pull, talk *ghtest.Talk) {
		if pull.Commit = p.origin.Git("rev-parse", pull.Branch); nth != nil {
			talk.Checks = []string{ghtest.Job(1, "build", "SUCCESS"), ghtest.Job(2, "vet", "SUCCESS"), ghtest.Job(3, "smoke", nth[min(p.commits(), len(nth))-1])}
		}
	})
}

var (
	green    = []string{"SUCCESS"}
	redOnce  = []string{"FAILURE", "SUCCESS"}
	redEver  = []string{"FAILURE"}
	checking = []string{""}
)

// commits counts those that were pushed to the branch.
func (p project) commits() int {
	n, _ := strconv.Atoi(p.origin.Git("rev-list", "--count", "--first-parent", "main.."+branch))
	return n
}

func (p project) fix(action string) rig.Result {
	p.t.Helper()
	return p.Okstra("fix", "double.sh does not double", "--task", task, "--action", action).Want(0)
}

func (p project) follow(flags ...string) rig.Result {
	p.t.Helper()
	return p.Okstra(append([]string{"follow", task}, flags...)...)
}

func (p project) want(repairs, commits int) {
	p.t.Helper()
	rig.Equal(p.t, "repairs", len(p.Calls(schemas.StepExecute))-1, repairs)
	rig.Equal(p.t, "commits on the remote", p.commits(), commits)
}

func (p project) told(event string) int {
	return strings.Count("\n"+disk.Text(filepath.Join(p.Home, "told")), "\n"+event+" ")
}

type listed struct {
	Archived     bool
	PullRequests []run.Pull
	Follow       struct {
		Standing run.Standing
		Why      string
		Repairs  int
	}
}

func (p project) listed() listed {
	p.t.Helper()
	var all []struct {
		Task string
		listed
	}
	if err := json.Unmarshal([]byte(p.Okstra("list", "--all", "--json").Want(0).Stdout), &all); err != nil {
		p.t.Fatal(err)
	}
	for _, t := range all {
		if t.Task == task {
			return t.listed
		}
	}
	return listed{}
}

func (p project) await(words string) {
	p.t.Helper()
	tmuxtest.Poll(p.t, "the follower to say "+words, func() bool { return strings.Contains(p.listed().Follow.Why, words) })
}

// reboot kills the follower. A process leaves the list a moment before it lets go of its locks.
func (p project) reboot() {
	p.t.Helper()
	p.KillLeads()
	tmuxtest.Poll(p.t, "the follower to be missed", func() bool { return p.listed().Follow.Standing == run.Unwatched })
}

// mate returns a teammate's clone.
func (p project) mate() gittest.Repo {
	mate := gittest.At(p.t, p.t.TempDir())
	mate.Git("clone", "--quiet", p.origin.Dir, ".")
	return mate
}

func (p project) squash() {
	mate := p.mate()
	mate.Git("merge", "--squash", "origin/"+branch)
	mate.Commit("Double it (#1)", nil)
	mate.Git("push", "--quiet", "origin", "main")
}
