package ship

import (
	"os"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/glabtest"
)

// hub has the real gh talk to a mock of GitHub.
func (p project) hub() *ghtest.Hub {
	hub := ghtest.NewHub(p.t)
	p.Env = append(append(p.Env, hub.Env...), "PATH="+os.Getenv("PATH"))
	p.Git("remote", "add", "hub", ghtest.HubURL+".git") // for gh alone: git pushes to origin, which is a folder
	return hub
}

func TestOnGitHubASecondShipUpdatesThePullRequest(t *testing.T) {
	p := onBranch(t)
	hub := p.hub()
	p.push().Want(0, ghtest.HubURL+"/pull/1")
	rig.Contains(t, "the pull request", hub.Pulls()[0].Body, "two payers", "Closes #7")
	p.Commit("Mention half.sh", gittest.Files{"README.md": "Halves.\n"})
	p.Okstra("ship").Want(3, "which updates "+ghtest.HubURL+"/pull/1")
	p.answer("push").Want(0, "open already")
	p.wantPushed("half")
	rig.Equal(t, "pull requests", len(hub.Pulls()), 1)
}

func TestAnOpenPullRequestSaysWhatTheBaseIs(t *testing.T) {
	p := onBranch(t)
	hub := p.hub()
	p.Git("push", "-q", "origin", "half")
	p.Git("switch", "-qc", "on-top")
	hub.Open(ghtest.Pull{Owner: "owner", Branch: "on-top", Base: "half", Commit: p.Commit("Mention half.sh", gittest.Files{"README.md": "Halves.\n"})})
	p.push().Want(0, "open already", "merges cleanly into half")
	if strings.Contains(p.Calls()[0].Prompt, "+"+halving) {
		t.Error("the base's own change was reviewed with it")
	}
}

func TestOnGitLab(t *testing.T) {
	p := onBranch(t)
	lab, address := glabtest.New(t), "git@"+glabtest.Host+":"+glabtest.Project+".git"
	p.Env = append(p.Env, lab.Env...)
	p.Git("remote", "set-url", "origin", address)
	p.Git("config", "url."+p.origin.Dir+".insteadOf", address)
	p.push().Want(0, glabtest.URL+"/-/merge_requests/1")
	p.Okstra("ship").Want(0, "open already")
	rig.Equal(t, "merge requests", len(lab.Requests()), 1)
	rig.Equal(t, "its title", lab.Requests()[0].Title, "Add half.sh")
	rig.Contains(t, "its text", lab.Requests()[0].Description, "two payers", "Closes #7")
	p.wantDispatches(2)
}

func TestAShipIsFollowedLikeAnyTask(t *testing.T) {
	p := onBranch(t)
	hub := p.hub()
	p.push().Want(0)
	hub.End(1, "MERGED")
	p.Okstra("follow", task, "--wait").Want(0, "was merged")
}

func TestAFolderIsNotSaidToNeedGh(t *testing.T) {
	p := onBranch(t)
	p.gh.LogOut()
	if asked := p.Okstra("ship").Want(3, "cannot open the pull request: the remote origin is a folder").Stderr; strings.Contains(asked, "follow:") {
		t.Error("following is on offer:\n", asked)
	}
	p.answer("push").Want(0, "origin is a folder")
	p.Okstra("follow", task).Want(1, "origin is a folder on this machine")
	p.Okstra("revise").Want(2, "origin is a folder on this machine")
}
