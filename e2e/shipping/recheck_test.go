package shipping

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

func TestARecheckTakesAStageAndItsVerificationAsTheBranchIsNow(t *testing.T) {
	s := built(t, stage(1))
	tree, paid := gittest.At(t, s.worktrees()[0].Dir), len(s.Calls())
	broken := tree.Commit("fix: by hand", gittest.Files{"part1.txt": "another\n"})
	s.Okstra("recheck", task).Want(1, "sh tests/part1.sh")
	rig.Equal(t, "the commit", s.want("FAIL", implementation).Commit, broken)
	tree.Commit("fix: by hand again", gittest.Files{"part1.txt": "part 1, by hand\n"})
	s.Okstra("recheck", task).Want(0, "No worker has reviewed the later changes to part1.txt.")
	rig.Equal(t, "dispatches", len(s.Calls()), paid)

	s.run(finalVerification).Want(0)
	later := tree.Commit("docs: by hand", gittest.Files{"NOTE": "later\n"})
	s.ship().Want(1, "and is now")
	s.Okstra("recheck", task).Want(0, "No worker has reviewed the later changes to NOTE.")
	rig.Equal(t, "the commit", s.want("accepted", handoff).Commit, later)
	s.ship().Want(0)
	rig.Contains(t, "the pull request", s.gh.PRs()[0].Body, "No worker has reviewed the later changes to NOTE.")
}

func TestARecheckOfAMergeOfStagesPushesNothing(t *testing.T) {
	s := accepted(t, stage(1), stage(2), stage(3, 2))
	s.Configure("workers: [alpha, beta]\nqa: {service: test ! -e part1.txt}")
	s.ship("--stage", "1,2").Want(1, "On the merge of stages 1, 2")
	before := s.everything()
	s.Okstra("recheck", task).Want(1, "`test ! -e part1.txt` failed")
	s.want("FAIL", finalVerification)

	s.Configure("workers: [alpha, beta]")
	s.Okstra("recheck", task).Want(0, "ran the checks on the merge of stages 1, 2")
	s.want("PASS", handoff)
	s.Okstra("verify", task).Want(0)
	rig.Equal(t, "the repositories", s.everything(), before)
}
