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
