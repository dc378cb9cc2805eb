package review

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

func TestARecheckOfAReviewTakesItsBranchAsItIsNowAndKeepsItsFindings(t *testing.T) {
	p, _ := shop(t)
	p.Configure("workers: [alpha, beta]\nqa: {lint: test -e LICENSE}")
	p.Script(finding(rig.Claim("1", divides)))
	p.Okstra("review").Want(1, divides)
	task, paid := p.Show().Task, len(p.Calls())

	head := p.Commit("Add the licence", gittest.Files{"LICENSE": "free\n"})
	p.Git("switch", "-q", "main")
	p.Okstra("recheck", task).Want(1, "found 1 upheld blocker.", "No worker has reviewed the later changes to LICENSE.")
	rig.Equal(t, "the head", bodyOf(t, p.Show(task)).Head, head)
	p.Okstra("answer", task, "F-001", "--as", "accept-risk", "No cart is empty.").Want(0)
	rig.Equal(t, "the verdict", p.Show(task).Verdict, "PASS")
	p.Okstra("verify", task).Want(0)
	rig.Equal(t, "dispatches", len(p.Calls()), paid)

	p.Script(finding(rig.Claim("1", "an empty cart panics")))
	p.Okstra("review", "cart").Want(0, "1 waiver", "Since review #1")
}

func TestARecheckStillAsksAboutABlockerOfAnEarlierReview(t *testing.T) {
	p, _ := shop(t)
	p.Script(finding(rig.Claim("1", divides)))
	p.Okstra("review").Want(1)
	p.Script(finding())
	p.Okstra("review").Want(1, "1/F-001")
	task := p.Show().Task

	for range 2 {
		p.Okstra("recheck", task).Want(1, "found 1 upheld blocker.", "Or waive C-")
	}
	asked := p.Show(task).Clarifications
	p.Okstra("answer", task, asked[len(asked)-1].ID, "--as", "accept-risk", "For now").Want(0)
	rig.Equal(t, "the verdict", p.Show(task).Verdict, "PASS")
	p.Okstra("recheck", task).Want(0, "1 waiver")
	p.Okstra("review").Want(0, "1 waiver")
}

func TestARecheckTakesNoOtherBranchForTheOneThatWasCheckedOut(t *testing.T) {
	for _, what := range []string{"--staged", "main..HEAD"} {
		t.Run(what, func(t *testing.T) {
			p, _ := shop(t)
			p.Script(finding())
			p.Write(gittest.Files{"NOTE": "staged\n"})
			p.Git("add", "NOTE")
			p.Okstra("review", what).Want(0)
			task := p.Show().Task
			p.Git("switch", "-q", "-c", "other")
			p.Okstra("recheck", task).Want(1, "was of the checkout on cart, which is now on other")
			p.Git("switch", "-q", "cart")
			p.Okstra("recheck", task).Want(0, "with no worker")
		})
	}
}

func TestARecheckPassesNoCommitOfAPullRequestThatNobodyReadAndNothingRan(t *testing.T) {
	p, origin := shop(t)
	hub := submit(t, p, origin, rig.ShopFiles())
	p.Script(finding())
	p.Okstra("review", "1").Want(0)
	task := p.Show().Task
	p.Okstra("recheck", task).Want(0, "with no worker")

	head := p.Commit("Add a note", gittest.Files{"NOTE": "later\n"})
	p.Git("push", "-q", "-f", "origin", "HEAD:refs/pull/1/head")
	hub.Move(1, head)
	p.Okstra("recheck", task).Want(1, "The pull request has new commits")
	p.Okstra("run", "review", "--task", task, "--recheck", "--run-code").Want(0, "No worker has reviewed the later changes to NOTE.")
}
