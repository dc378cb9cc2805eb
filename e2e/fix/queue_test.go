package fix

import (
	"testing"

	"okstra/e2e/internal/rig"
)

func TestTheIssuesOfALabelAreFixedAndWaitToBeShipped(t *testing.T) {
	p, hub := onHub(t)
	fileIssue(hub)
	hub.Answer("query IssueSearch", `{"repository":{"hasIssuesEnabled":true},"search":{"issueCount":1,"nodes":[{"number":7}]}}`)
	hub.Grant("sam", "write")
	p.script(right, narrow, nil)
	p.Okstra("fix", "--label", "bug").Want(3, "default/two-stays-two", "What is to be done with branch")
	p.wantNoPush()

	console := p.Tmux(80, 24).Console
	console.Start(rig.Binary)
	rig.Contains(t, "the home screen", console.WaitFor("ready to ship · fix"), "1 to ship")
}
