package shipping

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// moveBase puts a commit on the remote's main, and leaves the operator's where it is.
func (s *shop) moveBase(files gittest.Files) {
	s.Git("switch", "--quiet", "--detach", "origin/main")
	s.Commit("chore: move on", files)
	s.Git("push", "--quiet", s.origin.Dir, "HEAD:main")
	s.Git("switch", "--quiet", "-")
}

func TestAStageIsHeldToThePlansChecksOnTheMovedBase(t *testing.T) {
	s := verified(t)
	s.moveBase(gittest.Files{"tests/theirs.sh": "test ! -e part1.txt\n"})
	s.push().Want(1, "origin/main has moved on", "for t in tests/*.sh")
	s.want("refused", handoff)
	rig.Equal(t, "the remote's branches", s.origin.Git("branch", "--format=%(refname:short)"), "main")
}

func TestAStageThatWasSquashedIsDone(t *testing.T) {
	s := verified(t)
	s.moveBase(work(1))
	s.run(handoff).Want(0, "already has this work")
	s.want("landed", schemas.Done)
}

func TestEachPullRequestOfAStackIsTestedOnTheMovedBase(t *testing.T) {
	second := stage(2, 1)
	second.Validation = append(second.Validation, "test ! -e part2.txt || test ! -e veto")
	s := built(t, stage(1), second)
	s.run(finalVerification, "--stage", "all").Want(0)
	s.moveBase(gittest.Files{"veto": "no\n"})
	s.run(handoff, "--stack", "--action", "push", "--base", "main", "--pr-text", "accept").Want(1, "origin/main has moved on", "test ! -e veto")
	rig.Equal(t, "the remote's branches", s.origin.Git("branch", "--format=%(refname:short)"), "main")
}

func TestOnANewerBaseAStageShipsWithNoNewVerification(t *testing.T) {
	s := verified(t)
	paid := len(s.Calls())
	s.Commit("chore: move on", gittest.Files{"NOTE": "later\n"})
	s.Git("push", "--quiet", "origin", "main")
	tree := gittest.At(t, s.worktrees()[0].Dir)
	tree.Git("rebase", "--quiet", s.Head())
	s.push().Want(0, "Its review stands")
	rig.Equal(t, "what was pushed", s.origin.Git("rev-parse", branchOf("stage-1")), s.Git("rev-parse", branchOf("stage-1")))
	rig.Equal(t, "what it builds on", s.origin.Git("rev-parse", branchOf("stage-1")+"^"), s.Head())
	rig.Equal(t, "dispatches", len(s.Calls()), paid)
}
