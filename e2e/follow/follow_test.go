package follow

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"okstra/e2e/internal/rig"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/glabtest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

func thread(comments ...string) ghtest.Thread { return ghtest.Thread{Line: 1, Comments: comments} }

func (p project) worktree() string {
	var trees []struct{ Dir string }
	if err := json.Unmarshal([]byte(p.Okstra("worktrees", "--json").Want(0).Stdout), &trees); err != nil || len(trees) != 1 {
		p.t.Fatalf("the worktrees are %v: %v", trees, err)
	}
	return trees[0].Dir
}

func TestFromThePushToTheMerge(t *testing.T) {
	p := onHub(t, nil)
	p.fix("follow").Want(0, pull, "up to 3 repairs", "is followed in the background")
	p.follow().Want(0, "watching: "+pull+" is not ready to merge: no check has run on it yet.")
	rig.Equal(t, "its state", p.listed().PullRequests[0].State, run.PullNoChecks)

	done := ghtest.Thread{Resolved: true, Comments: []string{ghtest.By("sam", "", "Use awk.")}}
	asked := thread(ghtest.By("sam", "", "Say hello."))
	p.hub.Track(func(pull *ghtest.Pull, talk *ghtest.Talk) { // both at once
		pull.Commit, talk.Threads = p.origin.Git("rev-parse", pull.Branch), []ghtest.Thread{done, done, asked}
		talk.Checks = []string{ghtest.Job(1, "build", "SUCCESS"), ghtest.Job(2, "vet", "SUCCESS"), ghtest.Job(3, "smoke", redOnce[p.commits()-1])}
	})
	p.follow().Want(0, "repairing: Repair 1 of 3: these checks fail: smoke; @sam asks for a change.")
	p.await("it has open comments (1)")
	rig.Contains(t, "the prompt", p.Calls(schemas.StepExecute)[1].Prompt, "It does not greet.", "Say hello.")
	p.Okstra("list").Want(0, "#1 commented (watching)", "it has open comments")
	p.want(1, 2)

	p.ci(green)
	p.follow("--wait").Want(0, "ready-to-merge")
	p.follow().Want(0, "ready-to-merge")
	rig.Equal(t, "what was told", disk.Text(p.Home+"/told"), "ready-to-merge "+pull+" is ready for you to merge.\n")
	p.AwaitLeads(1)

	tree := p.worktree()
	p.squash()
	p.hub.End(1, "MERGED")
	p.follow("--wait").Want(0, "was merged. The task is archived")
	p.AwaitNoLead()
	rig.Equal(t, "archived, worktree left, told", []any{p.listed().Archived, disk.Exists(tree), p.told("ended")}, []any{true, false, 1})
	p.follow().Want(0, "was merged")
	p.want(1, 2)
}

func TestThreeRepairsAndThenItAsks(t *testing.T) {
	p := onHub(t, nil)
	p.ci([]string{"FAILURE", "FAILURE", "FAILURE", "FAILURE", "SUCCESS"})
	p.fix("push")
	p.Okstra("list").Want(0, "#1 open")
	rig.Equal(t, "followers after a plain push", len(p.Leads()), 0)
	p.follow("--wait").Want(3, "Repair 3 of 3", "has had the 3 that you allowed")
	p.want(3, 4)
	rig.Equal(t, "told", p.told("needs-you"), 1)
	p.follow("--wait").Want(0, "Repair 1 of 3", "ready-to-merge")
	p.want(4, 5)
}

func TestARepairThatFailsIsNotTriedAgain(t *testing.T) {
	p := onHub(t, func(c *rig.Call) {
		if strings.Contains(c.Prompt, "It does not greet.") {
			gittest.At(t, c.Dir).Write(gittest.Files{"greet.sh": "echo 0\n"})
		}
	})
	p.ci(redEver)
	p.fix("push")
	p.follow("--wait").Want(3, "its one repair has not mended that")
	calls := len(p.Calls())
	p.follow("--stop").Want(0)
	p.AwaitNoLead()
	p.follow("--wait").Want(3, "its one repair has not mended that")
	rig.Equal(t, "dispatches and commits", []int{len(p.Calls()), p.commits()}, []int{calls, 1})
}

func TestAStrangersWordsNeedTheOperator(t *testing.T) {
	p := onHub(t, nil)
	p.ci(green)
	p.fix("push")
	words := ghtest.By("eve", "", "Say hello.")
	p.hub.Discuss(1, ghtest.Talk{Threads: []ghtest.Thread{thread(words)}})
	p.follow("--wait").Want(3, "a comment by @eve")
	p.want(0, 1)

	p.hub.Discuss(1, ghtest.Talk{Threads: []ghtest.Thread{thread(words, ghtest.By("sam", "", "Yes, do that."))}})
	p.hub.Interrupt(func(w http.ResponseWriter, r *http.Request) bool { // which must not make a stranger of sam
		if strings.Contains(r.URL.Path, "/sam/") {
			w.WriteHeader(http.StatusBadGateway)
		}
		return strings.Contains(r.URL.Path, "/sam/")
	})
	p.follow().Want(0, "watching: The pull request could not be read")
	p.hub.Interrupt(nil)
	p.follow("--wait").Want(3, "Repair 1 of 3", "comments by @eve")
	p.want(1, 1)
	p.Okstra("answer", task, "C-001", "push").Want(0)
	p.await("it has open comments")
	p.want(1, 2)
}

func TestAChangeToCINeedsTheOperatorAndIsNotPushedBeneathTheNextRepair(t *testing.T) {
	p := onHub(t, func(c *rig.Call) {
		if strings.Contains(c.Prompt, "It does not greet.") {
			gittest.At(t, c.Dir).Write(gittest.Files{".github/workflows/ci.yml": "on: push\n"})
		}
	})
	p.ci(redEver)
	p.fix("push")
	p.follow("--wait").Want(3, "This repair changes CI's files: .github/workflows/ci.yml.")
	tmuxtest.Poll(t, "a notification", func() bool { return p.told("ready-to-ship") == 1 })
	p.Okstra("answer", task, "C-001", "skip").Want(0)
	p.await("its one repair has not mended that")
	p.hub.Discuss(1, ghtest.Talk{Threads: []ghtest.Thread{thread(ghtest.By("sam", "", "Say hello."))}})
	p.follow("--wait").Want(3, "has commits that are not pushed")
	p.want(1, 1)
}

// conflict has a teammate change the same line on the base, and returns the two commits.
func (p project) conflict() (before, base string) {
	p.fix("push")
	before, mate := p.origin.Git("rev-parse", branch), p.mate()
	base = mate.Commit("Quote it", gittest.Files{"double.sh": "echo \"$1\"\n", ".github/workflows/ci.yml": "on: push\n"})
	mate.Git("push", "--quiet", "origin", "main")
	p.hub.Track(func(pull *ghtest.Pull, talk *ghtest.Talk) {
		if pull.Commit, talk.Checks = p.origin.Git("rev-parse", branch), []string{ghtest.Job(1, "build", "SUCCESS")}; pull.Commit == before {
			talk.Merge = `"mergeable":"CONFLICTING"`
		}
	})
	return before, base
}

func TestConflictMarkersAreNeverPushed(t *testing.T) {
	p := onHub(t, func(c *rig.Call) {
		if strings.Contains(c.Prompt, "conflicts with main") {
			gittest.At(t, c.Dir).Git("checkout", "HEAD", "--", "double.sh")
		}
	})
	p.conflict()
	p.follow("--wait").Want(3, "it conflicts with main, and its one repair")
	p.Okstra("show", "--json").Want(0, "it leaves conflict markers in double.sh")
	rig.Equal(t, "commits", p.commits(), 1)
}

func TestACommitThatComesJustBeforeARepairIsNotPushedWithIt(t *testing.T) {
	p := onHub(t, nil)
	p.ci(redOnce)
	p.fix("push")
	tree := gittest.At(t, p.worktree())
	p.hub.Interrupt(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/logs") {
			tree.Commit("Not yet", gittest.Files{"notes.txt": "mine"})
		}
		return false
	})
	p.follow("--wait").Want(3, "lies beneath this repair, and was never pushed")
	p.want(1, 1)
}

func TestARepairThatRestsOnAWaiverAsks(t *testing.T) {
	value := "made-up-" + rand.Text()
	p := onHub(t, func(c *rig.Call) {
		if strings.Contains(c.Prompt, "What is asked for now") {
			gittest.At(t, c.Dir).Write(gittest.Files{"greet.sh": "echo 9 # " + value + "\n"})
		}
	})
	p.Write(gittest.Files{".env": "SHOP_TOKEN=" + value + "\n"})
	p.Configure(settings + "\nworktree: {copy: [.env]}")
	p.ci(redEver)
	p.fix("push")
	p.follow("--wait").Want(3, "its one repair has not mended that")
	p.Okstra("answer", task, "C-001", "--as", "accept-risk", "It is a fixture.").Want(0)
	p.hub.Discuss(1, ghtest.Talk{Threads: []ghtest.Thread{thread(ghtest.By("sam", "", "Say hello."))}})
	p.follow("--wait").Want(3, "This repair passes only with a waiver.")
	rig.Equal(t, "commits", p.commits(), 1)
}

func TestAConflictIsSettledInAMergeCommit(t *testing.T) {
	p := onHub(t, nil)
	before, base := p.conflict()
	p.follow("--wait").Want(0, "it conflicts with main", "ready-to-merge")
	rig.Equal(t, "its parents", p.origin.Git("log", "-1", "--format=%P", branch), before+" "+base)
	rig.Equal(t, "what it adds to the base", p.origin.Git("diff", "--name-only", "main", branch), "double.sh\ndouble_test.sh")
	rig.Equal(t, "the code", p.origin.Git("show", branch+":double.sh"), "echo $(($1 * 2))")
}

func TestACheckoutOnTheBranchIsLeftAsItIs(t *testing.T) {
	p := onHub(t, nil)
	p.ci([]string{"FAILURE", "FAILURE", "SUCCESS"})
	p.fix("push")
	p.Git("switch", "--quiet", branch)
	before := p.Git("rev-parse", "HEAD")
	p.Write(gittest.Files{"greet.sh": "mine"})
	p.follow("--wait").Want(0, "ready-to-merge")
	p.want(2, 3)
	rig.Equal(t, "the checkout", []string{p.Git("rev-parse", "HEAD"), p.Read("greet.sh")}, []string{before, "mine"})
}

func TestStoppingTakesThePermitBack(t *testing.T) {
	begun, goOn := make(chan struct{}), make(chan struct{})
	p := onHub(t, func(c *rig.Call) {
		if strings.Contains(c.Prompt, "It does not greet.") {
			close(begun)
			<-goOn
		}
	})
	p.ci(redOnce)
	p.fix("follow")
	<-begun
	p.follow("--stop").Want(0, "no longer followed")
	close(goOn)
	p.AwaitNoLead()
	p.Okstra("show", task).Want(0, "which is no longer followed")
	p.want(1, 1)
	p.follow("--stop").Want(0, "is not followed")
}

func TestARepairWaitsForItsTurn(t *testing.T) {
	begun := make(chan struct{})
	p := onHub(t, func(c *rig.Call) {
		if c.Input.Task == "calc/other" {
			close(begun)
			<-c.Gone
		}
	})
	p.Configure(settings + "\nparallel: 1")
	p.ci(redOnce)
	p.fix("push")
	p.Okstra("fix", "Something else.", "--task", "calc/other", "--detach").Want(0)
	<-begun
	p.follow().Want(0, "repairing")
	p.follow().Want(0, "repairing")
	p.Okstra("list").Want(0, "queued")
	p.Okstra("queue", "cancel", task).Want(0)
	rig.Equal(t, "the follower after the cancel", p.listed().Follow.Standing, "")

	p.follow().Want(0, "repairing")
	rig.Equal(t, "commits", p.commits(), 1)
	p.Okstra("queue", "cancel", "calc/other").Want(0)
	p.follow("--wait").Want(0, "ready-to-merge")
	rig.Equal(t, "commits", p.commits(), 2)
}

func TestAMergeLosesNothing(t *testing.T) {
	for name, leave := range map[string]func(gittest.Repo){
		"uncommitted": func(tree gittest.Repo) { tree.Write(gittest.Files{"mine.txt": "mine"}) },
		"unpushed":    func(tree gittest.Repo) { tree.Commit("Mine", gittest.Files{"mine.txt": "mine"}) },
	} {
		t.Run(name, func(t *testing.T) {
			p := onHub(t, nil)
			p.fix("push")
			tree := gittest.At(t, p.worktree())
			leave(tree)
			p.squash()
			p.hub.End(1, "MERGED")
			p.follow("--wait").Want(0, "work that was not merged in: "+tree.Dir)
			rig.Equal(t, "the file, and archived", []any{tree.Read("mine.txt"), p.listed().Archived}, []any{"mine", false})
		})
	}
}

func TestWhatCannotBeFollowed(t *testing.T) {
	p := onHub(t, nil)
	p.follow().Want(2, "no such task")
	p.fix("skip")
	p.follow().Want(1, "has no open pull request")

	// One that was opened by hand is found by its branch.
	p.Git("push", "--quiet", "origin", branch)
	p.hub.Open(ghtest.Pull{Owner: "owner", Branch: branch, Base: "main"})
	p.follow().Want(0, "watching")
	p.Okstra("rename", task, "calc/twice").Want(0)
	p.hub.End(1, "CLOSED")
	p.Okstra("follow", "twice", "--wait").Want(1, "closed without a merge")
	p.AwaitNoLead()
	p.Okstra("list").Want(0, "#1 closed")
	p.Okstra("follow", "twice").Want(1, "closed without a merge")

	p.hub.Open(ghtest.Pull{Owner: "owner", Branch: branch, Base: "main"})
	p.ci(green)
	p.Okstra("follow", "twice", "--wait").Want(0, "ready-to-merge: "+ghtest.HubURL+"/pull/2")
}

func TestTheServersTroublesAndARebootAreWaitedOut(t *testing.T) {
	p := onHub(t, nil)
	p.ci(checking)
	p.fix("follow")
	p.follow().Want(0, "have not finished")
	p.hub.Interrupt(func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusBadGateway)
		return true
	})
	p.follow().Want(0, "watching: The pull request could not be read, and okstra tries again")

	const limit = 4 * time.Second
	var met atomic.Pointer[time.Time]
	var failed, logFailed atomic.Bool
	p.hub.Interrupt(func(w http.ResponseWriter, r *http.Request) bool {
		switch now := time.Now(); {
		case met.CompareAndSwap(nil, &now):
			w.Header().Set("Retry-After", fmt.Sprint(limit.Seconds()))
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `{"message":"You have exceeded a secondary rate limit."}`)
		case now.Sub(*met.Load()) < limit:
			t.Error("the server was asked within its rate limit")
		case strings.HasSuffix(r.URL.Path, "/logs") && logFailed.CompareAndSwap(false, true):
			w.WriteHeader(http.StatusBadGateway)
		case len(p.Calls(schemas.StepExecute)) == 2 && failed.CompareAndSwap(false, true): // just before the repair's push
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			return false
		}
		return true
	})
	p.ci(redOnce)
	p.follow().Want(0, "rate limit")
	p.reboot()
	p.Okstra("list").Want(0, "(unwatched)", "okstra queue")
	p.Okstra("queue").Want(0)
	p.await("ready for you to merge")
	p.want(1, 2)
	rig.Contains(t, "the prompt", p.Calls(schemas.StepExecute)[1].Prompt, "It does not greet.")
	rig.Equal(t, "a failure before the push, and alarms", []any{failed.Load(), p.told("needs-you")}, []any{true, 0})
}

func TestOnGitLab(t *testing.T) {
	p, lab := newProject(t, nil), glabtest.New(t)
	t.Cleanup(p.KillLeads)
	p.Env = append(p.Env, lab.Env...)
	address := "git@" + glabtest.Host + ":" + glabtest.Project + ".git"
	p.Git("remote", "set-url", "origin", address)
	p.Git("config", "url."+p.origin.Dir+".insteadOf", address)
	p.fix("push")

	troubles := []int{http.StatusBadGateway, http.StatusTooManyRequests}
	note := func(by glabtest.User, words string, resolved bool) glabtest.Discussion {
		return glabtest.Discussion{Notes: []glabtest.Note{{ID: len(words), Author: by, Body: words, Resolvable: true, Resolved: resolved}}}
	}
	lab.Change(func(s *glabtest.State) {
		s.Answers["pipelines/1/jobs"] = `[{"id":1,"status":"success"},{"id":2,"status":"success"},{"id":3,"name":"smoke","status":"failed"}]`
		s.Answers["jobs/3/trace"] = "It does not greet."
		s.Interrupt = func(w http.ResponseWriter, _ *http.Request) bool {
			mr, n := &s.Requests[0], p.commits()
			mr.SHA = p.origin.Git("rev-parse", branch)
			mr.Pipeline = map[string]any{"id": n, "project_id": 1, "sha": mr.SHA, "status": []string{"failed", "success"}[n-1]}
			mr.Discussions = append(slices.Repeat([]glabtest.Discussion{note(glabtest.Sam, "Use awk.", true)}, 2), note(glabtest.Wes, "Say hello.", n > 1))
			if len(troubles) == 0 {
				return false
			}
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(troubles[0])
			troubles = troubles[1:]
			return true
		}
	})
	p.follow().Want(0, "could not be read")
	p.follow("--wait").Want(0, "rate limit", "@wes.k asks for a change", "ready-to-merge")
	rig.Contains(t, "the prompt", p.Calls(schemas.StepExecute)[1].Prompt, "It does not greet.", "Say hello.")
	p.want(1, 2)
	lab.Change(func(s *glabtest.State) { s.Requests[0].State = "merged" })
	p.follow("--wait").Want(0, "was merged. The task is archived")
}

func TestAShippedBranchIsFollowedAndLeftCheckedOut(t *testing.T) {
	p := onHub(t, nil)
	p.Git("switch", "--quiet", "--create", "mine")
	mine := p.Commit("Say what it does", gittest.Files{"README.md": "It doubles.\n"})
	p.hub.Track(func(pull *ghtest.Pull, talk *ghtest.Talk) {
		if pull.Commit, talk.Checks = p.origin.Git("rev-parse", "mine"), []string{ghtest.Job(3, "smoke", "SUCCESS")}; pull.Commit == mine {
			talk.Checks = []string{ghtest.Job(3, "smoke", "FAILURE")}
		}
	})
	p.Okstra("ship", "--action", "follow").Want(0, "is followed in the background")
	p.Okstra("follow", "--wait").Want(0, "ready-to-merge")
	p.Okstra("show", "--json").Want(0, "git pull --ff-only origin mine")
	rig.Equal(t, "the checkout, and the repair's parent", []string{p.Git("rev-parse", "HEAD"), p.origin.Git("rev-parse", "mine^")}, []string{mine, mine})
	p.hub.End(1, "MERGED")
	p.Okstra("follow", "--wait").Want(0, "The task is archived")
	rig.Equal(t, "the checkout", p.Git("status", "--porcelain", "--branch"), "## mine...origin/mine [behind 1]")
}

func TestAMergeEndsTheRepairThatIsAtWork(t *testing.T) {
	begun := make(chan struct{})
	p := onHub(t, func(c *rig.Call) {
		if strings.Contains(c.Prompt, "It does not greet.") {
			close(begun)
			<-c.Gone
		}
	})
	p.ci(redEver)
	p.fix("follow")
	<-begun
	p.hub.End(1, "MERGED")
	p.follow("--wait").Want(0, "was merged")
	p.AwaitNoLead()
	rig.Equal(t, "the repair, and commits", []any{p.Show().Status, p.commits()}, []any{schemas.Cancelled, 1})
}
