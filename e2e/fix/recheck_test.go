package fix

import (
	"encoding/json"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// down is a config whose qa fails on any change, as when a service is down, and passes on the base.
const down = "workers: [alpha, beta]\nmutation: off\nqa: {service: test ! -e double_test.sh}"

// recheck runs one, and holds it to the verdict, to what it costs, and to a recount.
func (p project) recheck(code int, verdict string, dispatches int, says ...string) {
	p.t.Helper()
	paid := len(p.Calls())
	p.Okstra("recheck", task).Want(code, says...)
	rig.Equal(p.t, "the verdict", p.Show(task).Verdict, verdict)
	rig.Equal(p.t, "dispatches", len(p.Calls())-paid, dispatches)
	p.Okstra("verify", task).Want(0)
}

func (p project) handOff() rig.Result {
	p.t.Helper()
	return p.Okstra("run", "release-handoff", "--task", task, "--action", "push", "--base", "main", "--pr-text", "accept")
}

// byHand commits on the task's branch, in its worktree.
func (p project) byHand(files gittest.Files) string {
	p.t.Helper()
	return gittest.At(p.t, p.worktree()).Commit("fix: by hand", files)
}

func (p project) worktree() string {
	p.t.Helper()
	var trees []struct{ Dir string }
	if err := json.Unmarshal([]byte(p.Okstra("worktrees", task, "--json").Want(0).Stdout), &trees); err != nil {
		p.t.Fatal(err)
	}
	return trees[0].Dir
}

func TestAFixThatFailedForAnOutsideCauseIsReviewedOnceAndNotWrittenAgain(t *testing.T) {
	p := newProject(t)
	p.Configure(down)
	p.script(right, right, nil)
	p.fix("--action", "skip").Want(1, "okstra recheck "+task)
	p.recheck(1, "FAIL", 0, "test ! -e double_test.sh")

	p.Configure("workers: [alpha, beta]\nmutation: off")
	p.recheck(0, "PASS", 2)
	p.recheck(0, "PASS", 0, "with no worker")
	p.handOff().Want(0)
	p.wantCode(p.origin, right)
}

func TestARecheckOfAFixTakesTheBranchAsItIsNow(t *testing.T) {
	p := newProject(t)
	p.script(right, right, nil)
	p.fix("--action", "skip").Want(0)

	p.Configure(down)
	p.recheck(1, "FAIL", 0)
	p.handOff().Want(1, "is FAIL, which does not allow a release")
	p.Configure("workers: [alpha, beta]")

	broken := p.byHand(gittest.Files{"double.sh": narrow.code + "\n"})
	p.recheck(1, "FAIL", 0, "sh double_test.sh", "To have it mended: okstra revise "+task, "on the branch or outside the code: okstra recheck")
	rig.Equal(t, "the commit", p.Show(task).Commit, broken)
	p.handOff().Want(1, "okstra recheck "+task)

	mended := p.byHand(gittest.Files{"double.sh": wordy.code + "\n"})
	const unseen = "No worker has reviewed the later changes to double.sh."
	p.recheck(0, "PASS", 0, unseen)
	p.recheck(0, "PASS", 0, unseen, "The review is that of run "+task+" fix #1.")
	rig.Equal(t, "the commit", p.Show(task).Commit, mended)
	p.handOff().Want(0)
	p.wantCode(p.origin, wordy)
	rig.Contains(t, "the pull request", p.gh.PRs()[0].Body, unseen)
}

func TestARecheckAfterARebaseLeavesTheTrunksChangesOut(t *testing.T) {
	p := newProject(t)
	p.script(right, right, nil)
	p.fix("--action", "local").Want(0)
	p.Git("switch", "-q", "main")
	p.Commit("Add a note", gittest.Files{"NOTE": "later\n"})
	p.Git("rebase", "-q", "main", branch)

	p.recheck(0, "PASS", 0)
	report := p.Show(task)
	rig.Equal(t, "the commit", report.Commit, p.Head())
	if diff := gittest.At(t, p.RunDir(report)).Read(report.Diff); strings.Contains(diff, "NOTE") || strings.Contains(report.Summary, "No worker has reviewed") {
		t.Errorf("the trunk's change is held against the fix:\n%s\n%s", report.Summary, diff)
	}
}

func TestARecheckKeepsAFindingThatHoldsUntilItIsWaived(t *testing.T) {
	p := newProject(t)
	p.script(right, right, blaming(schemas.Agree))
	p.fix("--action", "skip").Want(1)
	p.recheck(1, "FAIL", 0, "It reads 08 as octal")
	for _, f := range p.Show(task).Findings {
		p.Okstra("answer", task, f.ID, "--as", "accept-risk", "Nobody types that.").Want(0)
	}
	p.recheck(0, "PASS", 0, "Nobody types that.")
}

func TestAWaiverOnTheRunnerUpMakesItThePick(t *testing.T) {
	p := newProject(t)
	p.script(right, wordy, func(c *rig.Call) any {
		if c.Step == schemas.StepVote {
			return c.AgreeAll()
		}
		var r review
		for title, given := range map[string]try{"It reads 08 as octal": right, "It leaks n": wordy} {
			first, _, _ := strings.Cut(given.code, "\n")
			cited := []schemas.Citation{{Path: "double.sh", Line: 1, Quote: first}}
			r.Findings = append(r.Findings, finding{schemas.Claim{ID: title, Title: title, Severity: schemas.Major, Evidence: cited}, idWith(c, given)})
		}
		return r
	})
	p.fix("--action", "skip").Want(1, "Or waive a finding")
	p.wantCode(p.Repo, right)
	for _, f := range p.Show(task).Findings {
		if f.Title == "It leaks n" {
			p.Okstra("answer", task, f.ID, "--as", "accept-risk", "It is never sourced.").Want(0)
		}
	}
	report := p.Show(task)
	rig.Contains(t, "the report", report.Summary+report.Next.Rationale, "It was picked because a finding holds against", "To put it on a branch: okstra recheck "+task)
	p.handOff().Want(1)
	p.recheck(0, "PASS", 0, "It is never sourced.")
	rig.Equal(t, "the code", p.Git("show", p.body().Branch+":double.sh"), wordy.code)
}

func TestARecheckPutsARevisionThatNowPassesOnTheBranch(t *testing.T) {
	p := newProject(t)
	p.script(right, right, nil)
	p.fix("--action", "skip").Want(0)
	p.Configure("workers: [alpha, beta]\nmutation: off\nqa: {service: 'test \"$(wc -l <double.sh)\" -lt 2'}")
	p.script(wordy, wordy, nil)
	p.Okstra("revise", task, "Name the argument", "--action", "skip").Want(1)
	p.wantCode(p.Repo, right)

	p.Configure("workers: [alpha, beta]\nmutation: off")
	p.recheck(0, "PASS", 2)
	p.wantCode(p.Repo, wordy)
}

func TestAFixThatWaitsIsNotShippedOnceARecheckHasFailedIt(t *testing.T) {
	p := newProject(t)
	p.script(right, right, nil)
	console := p.Tmux(120, 40).Console
	console.Start(rig.Binary, "fix", "double.sh does not double", "--task", task, "--backend", "pty", "--teardown", "clean")
	console.WaitFor("enter send")
	tmuxtest.Poll(t, "the lead to leave", func() bool {
		return strings.Contains(gittest.At(t, p.RunDir(p.Show(task))).Read("journal.jsonl"), `"type":"parked"`)
	})
	p.Configure(down)
	p.Okstra("recheck", task).Want(1, "test ! -e double_test.sh")
	console.Keys("Enter")
	console.WaitFor("which does not allow a release")
	rig.Equal(t, "pull requests", len(p.gh.PRs()), 0)
}

func TestARecheckAfterAPushKeepsTheBranchAndThePullRequest(t *testing.T) {
	p := newProject(t)
	p.script(right, right, nil)
	p.fix("--action", "push", "--branch", "double-it").Want(0)
	shipped := func() (body struct{ Branch, PullRequest string }) {
		if err := json.Unmarshal(p.Show(task).Body, &body); err != nil {
			t.Fatal(err)
		}
		return body
	}
	was := shipped()
	rig.Contains(t, "what was shipped", was.Branch+" "+was.PullRequest, "double-it https://")
	for range 2 {
		p.recheck(0, "PASS", 0)
		rig.Equal(t, "what was shipped", shipped(), was)
		rig.Equal(t, "what is next", p.Show(task).Next.Phase, schemas.Done)
	}
}

func TestARecheckFollowsARevisionThatMovedYourCheckout(t *testing.T) {
	p := newProject(t)
	p.script(right, right, nil)
	p.fix("--action", "local").Want(0)
	p.script(wordy, wordy, nil)
	p.Okstra("revise", task, "Name the argument", "--action", "local").Want(0)

	p.Configure(down)
	p.recheck(1, "FAIL", 0)
	p.handOff().Want(1, "is FAIL, which does not allow a release")

	p.Configure("workers: [alpha, beta]\nmutation: off")
	p.Git("commit", "-q", "--amend", "-m", "fix: in my own words")
	p.recheck(0, "PASS", 0)
	rig.Equal(t, "the commit", p.Show(task).Commit, p.Head())
}

func TestARecheckTakesYourCommitsOverARevisionThatFailed(t *testing.T) {
	p := newProject(t)
	p.script(right, right, nil)
	p.fix("--action", "skip").Want(0)
	p.Configure("workers: [alpha, beta]\nmutation: off\nqa: {service: 'test \"$(wc -l <double.sh)\" -lt 2'}")
	p.script(wordy, wordy, nil)
	p.Okstra("revise", task, "Name the argument", "--action", "skip").Want(1)

	mine := p.byHand(gittest.Files{"NOTE": "mine\n"})
	p.recheck(0, "PASS", 0, "No worker has reviewed the later changes to NOTE.")
	rig.Equal(t, "the commit", p.Show(task).Commit, mine)
}

func TestARevisionHasReviewedWhatOnlyARecheckSaw(t *testing.T) {
	p := newProject(t)
	p.script(right, right, nil)
	p.fix("--action", "skip").Want(0)
	p.byHand(gittest.Files{"NOTE": "unseen\n"})
	p.recheck(0, "PASS", 0)

	p.script(wordy, wordy, nil)
	p.Okstra("revise", task, "Name the argument", "--action", "skip").Want(0)
	rig.Contains(t, "the reviewer's prompt", p.Calls()[len(p.Calls())-1].Prompt, "+unseen")
}
