package shipping

import (
	"os"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// revising has the workers leave this in part1.txt, with a test for its price.
func (s *shop) revising(part string) {
	s.act(acts{
		schemas.StepExecute: func(c *rig.Call) any {
			gittest.At(s.t, c.Dir).Write(gittest.Files{"part1.txt": part + "\n", "tests/price.sh": "grep -q '5 euros' part1.txt\n"})
			return rig.Raw(`{"summary": "It has a price.", "cause": "It had none.", "commitMessage": "feat: price the part",
				"test": {"command": "sh tests/price.sh", "files": ["tests/price.sh"]}}`)
		},
		schemas.StepVerify: always(rig.Raw(`{"findings": []}`)),
	})
}

func TestAShippedPlanIsRevisedInItsPullRequest(t *testing.T) {
	s := newShop(t)
	s.plan = planOf(stage(1))
	s.act(nil)
	s.run(planning, "# Add the parts\n\nIssue: #7\n\nThere are none.", "--direction", "One file each").Want(3)
	s.Okstra("approve", task).Want(0)
	s.implement().Want(0)
	s.run(finalVerification).Want(0)
	s.push().Want(0, "/pull/1")
	pr := s.gh.PRs()[0]
	rig.Contains(t, "the pull request", pr.Body, "Closes #7")
	shipped := s.origin.Git("rev-parse", pr.Head)

	s.revising("5 euros")
	s.Okstra("revise", task, "give it a price", "--action", "push").Want(1, "tests/part1.sh")
	rig.Equal(t, "the branch after the plan's test failed", s.Git("rev-parse", pr.Head), shipped)

	s.revising("part 1, 5 euros")
	s.Okstra("revise", task, "give it a price", "--action", "push").Want(0, "/pull/1")
	rig.Equal(t, "what was pushed", s.origin.Git("show", pr.Head+":part1.txt"), "part 1, 5 euros")
	rig.Equal(t, "its parent", s.origin.Git("rev-parse", pr.Head+"^"), shipped)
	rig.Equal(t, "pull requests", len(s.gh.PRs()), 1)
	s.push().Want(0, "open already")
	s.Okstra("verify").Want(0)
}

func TestReviseReadsEveryPullRequestOfAStack(t *testing.T) {
	s, hub := accepted(t, stage(1), stage(2, 1)), ghtest.NewHub(t)
	s.Env = append(append(s.Env, hub.Env...), "PATH="+os.Getenv("PATH"))
	s.Git("remote", "add", "hub", ghtest.HubURL+".git") // for gh alone
	s.ship("--stack").Want(0, ghtest.HubURL+"/pull/2")
	hub.Discuss(1, ghtest.Talk{Checks: []string{`{"context":"smoke","state":"FAILURE"}`}})
	hub.Discuss(2, ghtest.Talk{Checks: []string{ghtest.Job(1, "test", "SUCCESS")}})
	s.Okstra("revise", task).Want(1, "/pull/1 is not ready to merge: these checks fail: smoke", "/pull/2 is ready")

	hub.Discuss(1, ghtest.Talk{Threads: []ghtest.Thread{{Line: 1, Comments: []string{ghtest.By("owner", "", "Give it a price.")}}}})
	s.revising("part 1, 5 euros")
	s.Okstra("revise", task, "--action", "push").Want(0, "/pull/2")
	calls := s.Calls(schemas.StepExecute)
	rig.Contains(t, "the prompt", calls[len(calls)-1].Prompt, "top of a stack", "Give it a price.")
}

func TestEveryPullRequestOfAStackIsFollowed(t *testing.T) {
	s, hub := accepted(t, stage(1), stage(2, 1)), ghtest.NewHub(t)
	t.Cleanup(s.KillLeads)
	s.Env = append(append(s.Env, hub.Env...), "PATH="+os.Getenv("PATH"))
	s.Git("remote", "add", "hub", ghtest.HubURL+".git") // for gh alone
	hub.Track(func(pull *ghtest.Pull, talk *ghtest.Talk) {
		pull.Commit, talk.Checks = s.origin.Git("rev-parse", pull.Branch), append(talk.Checks, ghtest.Job(1, "test", "SUCCESS"))
	})
	hub.Discuss(1, ghtest.Talk{Checks: []string{`{"context":"smoke","state":"FAILURE"}`}})
	s.ship("--stack", "--action", "follow").Want(0, "is followed")
	s.Okstra("follow", "--wait").Want(3, "/pull/1, these checks fail: smoke, which a repair of the task's branch cannot mend")
	s.Okstra("list").Want(0, "#1 failing, #2 ready (needs-you)")

	s.revising("part 1, 5 euros")
	hub.Discuss(1, ghtest.Talk{Comments: []string{ghtest.By("owner", "", "Give it a price.")}})
	s.Okstra("follow", "--wait").Want(0, "/pull/1 is ready", "/pull/2 is ready")
	rig.Equal(t, "what was pushed", s.origin.Git("show", hub.Pulls()[1].Branch+":part1.txt"), "part 1, 5 euros")

	hub.End(1, "MERGED")
	s.Okstra("follow").Want(0, "ready-to-merge")
	hub.End(2, "MERGED")
	s.Okstra("follow", "--wait").Want(0, "The task is archived")
}
