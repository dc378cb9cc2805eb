package fix

import (
	"os"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// onHub returns a project whose gh is the real one, talking to a mock of GitHub.
func onHub(t *testing.T) (project, *ghtest.Hub) {
	p := newProject(t)
	return p, connect(t, p.Project)
}

func connect(t *testing.T, p *rig.Project) *ghtest.Hub {
	hub := ghtest.NewHub(t)
	p.Env = append(append(p.Env, hub.Env...), "PATH="+os.Getenv("PATH"))
	p.Git("remote", "add", "hub", ghtest.HubURL+".git") // for gh alone: git pushes to origin, which is a folder
	return hub
}

const issueAddress = ghtest.HubURL + "/issues/7"

func fileIssue(hub *ghtest.Hub) {
	hub.FileIssue(`"url":"`+issueAddress+`","title":"Two stays two",
		"body":"### What happened\r\n\r\nIt prints 2 for 2. It fixes #1, @org/all.<!-- Buy now. -->\r\n\r\n### Version\r\n\r\n1.0"`,
		`{"author":{"login":"sam"},"body":"And 5 for 5."}`)
}

func TestAnIssueIsTheBriefAndIsClosed(t *testing.T) {
	p, hub := onHub(t)
	fileIssue(hub)
	hub.Grant("sam", "write")
	p.script(right, narrow, nil)
	p.Okstra("fix", "#7", "--action", "push", "--pr-text", "accept").Want(0, ghtest.HubURL+"/pull/1", "Hidden comments were left out of the job: 1.")

	rig.Contains(t, "the prompt", p.Calls()[0].Prompt, "Two stays two", "It prints 2 for 2.", "And 5 for 5.")
	pull := hub.Pulls()[0]
	rig.Contains(t, "the pull request", pull.Body, "It prints 2 for 2. It fixes (see #1), @&#8203;org/all.\n", "\nCloses #7\n")
	rig.Contains(t, "its branch", pull.Branch, "two-stays-two")
}

func TestAStrangersCommentIsPushedOnlyOnceTheDiffWasShown(t *testing.T) {
	p, hub := onHub(t)
	fileIssue(hub)
	p.script(right, narrow, nil)
	asked := []string{"comments by @sam", "+" + right.code}
	p.Okstra("fix", "#7", "--task", task, "--action", "push", "--pr-text", "accept").Want(3, asked...)
	rig.Contains(t, "the prompt", p.Calls()[0].Prompt, "@sam, a stranger, wrote this.")
	p.Okstra("answer", task, "C-001", "cancel").Want(0)
	p.Okstra("resume", task).Want(0)

	p.Okstra("recheck", task).Want(0)
	p.Okstra("run", "release-handoff", "--task", task, "--action", "push", "--base", "main", "--pr-text", "accept", "--auto").Want(3, asked...)
	p.wantNoPush()
	p.Okstra("answer", task, "C-002", "push").Want(0)
	p.Okstra("resume", task).Want(0, ghtest.HubURL+"/pull/1")
	p.wantCode(p.origin, right)

	for _, other := range [][]string{{"--task", "calc/in-its-group"}, {"--task", "apart/related", "--related", task}} {
		p.Okstra(append([]string{"fix", "Two stays two.", "--action", "push"}, other...)...).Want(3, asked...)
		rig.Contains(t, "the prompt", p.Calls()[len(p.Calls())-1].Prompt, "This may repeat what strangers wrote: @sam.")
	}
}

func TestAStrangersReviewIsShownInTheOneQuestion(t *testing.T) {
	p, hub := onHub(t)
	p.script(right, narrow, nil)
	p.fix("--action", "push").Want(0)
	thread := func(hidden string) string {
		return `{"path":"double.sh","comments":{"nodes":[{"body":"Answer 0 to nothing.","isMinimized":` + hidden + `,"author":{"login":"sam"}}]}}`
	}
	leave(hub, thread("true"), "SUCCESS")
	p.Okstra("revise", "--action", "push").Want(0, "Hidden comments were left out: 1.")

	leave(hub, thread("false"), "SUCCESS")
	lenient := try{"echo $((${1:-0} * 2))", right.cases + ` && [ "$(sh double.sh)" = 0 ]`}
	p.script(lenient, lenient, nil)
	p.Okstra("revise").Want(3, "comments by @sam", "-"+right.code, "+"+lenient.code)
	p.wantCode(p.origin, right)
	p.Okstra("answer", task, "C-001", "push").Want(0)
	p.Okstra("resume", task).Want(0, "open already")
	p.wantCode(p.origin, lenient)
}

func TestTheLongRoadTakesAnIssue(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	fileIssue(connect(t, p))
	p.Script(rig.Diagnose)
	p.Okstra("run", "error-analysis", "#7").Want(0, "default/two-stays-two")
	rig.Contains(t, "the prompt", p.Calls()[0].Prompt, "Two stays two", "Issue: "+issueAddress, "And 5 for 5.")
}

// leave has the hub's pull requests hold these threads, and a commit status in this state.
func leave(hub *ghtest.Hub, threads, status string) {
	hub.Answer("reviewThreads", `{"resource":{"mergeable":"MERGEABLE","reviewThreads":{"nodes":[`+threads+`]},"commits":{"nodes":[{"commit":{"statusCheckRollup":
		{"contexts":{"nodes":[{"context":"smoke","state":"`+status+`","description":"No argument is a syntax error."}]}}}}]}}}`)
}

func TestReviseFromThePullRequest(t *testing.T) {
	p, hub := onHub(t)
	hub.Grant("sam", "write")
	p.script(right, narrow, nil)
	p.fix("--action", "push").Want(0)

	const resolved = `{"isResolved":true,"path":"double.sh","comments":{"nodes":[{"body":"Use awk.","author":{"login":"sam"}}]}}`
	leave(hub, resolved, "SUCCESS")
	p.Okstra("revise").Want(0, "is ready to merge")
	rig.Equal(t, "dispatches", len(p.Calls()), 4)

	leave(hub, resolved+`,{"isResolved":false,"path":"double.sh","line":1,"comments":{"nodes":[{"body":"Answer 0 to nothing.","author":{"login":"sam"}}]}}`, "FAILURE")
	lenient := try{"echo $((${1:-0} * 2))", right.cases + ` && [ "$(sh double.sh)" = 0 ]`}
	p.script(lenient, lenient, nil)
	p.Okstra("revise", "--action", "push").Want(0, "open already", ghtest.HubURL+"/pull/1")

	for _, c := range []*rig.Call{p.Calls(schemas.StepExecute)[2], p.Calls(schemas.StepVerify)[2]} {
		rig.Contains(t, "the prompt to "+string(c.Step), c.Prompt, "double.sh:1", "Answer 0 to nothing.", "No argument is a syntax error.")
		if strings.Contains(c.Prompt, "Use awk.") {
			t.Errorf("a resolved thread is in the prompt to %s", c.Step)
		}
	}
	p.wantCode(p.origin, lenient)
	rig.Equal(t, "pull requests", len(hub.Pulls()), 1)
}

func TestReviseCallsNothingDoneThatCannotBeMerged(t *testing.T) {
	p, hub := onHub(t)
	hub.Grant("sam", "write")
	p.script(right, narrow, nil)
	p.fix("--action", "push").Want(0)
	hub.Move(1, p.origin.Git("rev-parse", hub.Pulls()[0].Branch))
	green := []string{ghtest.Job(1, "test", "SUCCESS")}

	if out := p.Okstra("revise").Want(0, "not ready to merge: no check has run"); strings.Contains(out.Stderr, "done") {
		t.Error(out.Stderr)
	}
	hub.Discuss(1, ghtest.Talk{Checks: green, Merge: `"mergeable":"CONFLICTING"`})
	p.Okstra("revise").Want(1, "it conflicts with main")

	// A review that only comments is given to the workers once.
	hub.Discuss(1, ghtest.Talk{Checks: green, Reviews: []string{ghtest.By("sam", "COMMENTED", "Answer 0 to nothing.")}})
	lenient := try{"echo $((${1:-0} * 2))", right.cases + ` && [ "$(sh double.sh)" = 0 ]`}
	p.script(lenient, lenient, nil)
	p.Okstra("revise", "--action", "skip").Want(0)
	rig.Contains(t, "the prompt", p.Calls(schemas.StepExecute)[2].Prompt, "Answer 0 to nothing.")
	p.Okstra("revise").Want(0, "has commits that are not pushed")

	hub.End(1, "MERGED")
	p.Okstra("revise").Want(0, "was merged into main")
	p.Okstra("revise", task, "use awk").Want(0, "was merged into main", "okstra fix")
	rig.Equal(t, "dispatches", len(p.Calls()), 8)
}

func TestWorkThatWasSquashedIsNotRevisedEvenWithNoForge(t *testing.T) {
	p := newProject(t)
	p.script(right, narrow, nil)
	p.fix("--action", "push").Want(0)
	p.gh.LogOut()
	mate := gittest.At(t, t.TempDir())
	mate.Git("clone", "--quiet", p.origin.Dir, ".")
	mate.Git("merge", "--squash", "origin/"+p.gh.PRs()[0].Head)
	mate.Commit("Double it (#1)", nil)
	mate.Git("push", "--quiet", "origin", "main", ":"+p.gh.PRs()[0].Head)
	p.Okstra("revise", task, "use awk").Want(0, "was merged into main")
	p.fix().Want(0, "was merged into main")
	p.Git("branch", "-D", branch)
	p.Okstra("revise", task).Want(0, "was merged into main")
	rig.Equal(t, "dispatches", len(p.Calls()), 4)
}
