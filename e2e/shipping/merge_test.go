package shipping

import (
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/list"
	"okstra/internal/testkit/gittest"
	"okstra/phases/stages"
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

// advance puts a commit on the operator's main and on the remote's.
func (s *shop) advance(files gittest.Files) {
	s.Commit("chore: move on", files)
	s.Git("push", "--quiet", "origin", "main")
}

// treeOf returns the worktree of a stage.
func (s *shop) treeOf(name string) gittest.Repo {
	tree, _ := list.Find(s.worktrees(), func(w stages.Worktree) bool { return w.Branch == branchOf(name) })
	return gittest.At(s.t, tree.Dir)
}

func TestStagesThatHaveLandedAreNotVerifiedOrCheckedAgain(t *testing.T) {
	s := built(t, stage(1), stage(2, 1))
	s.moveBase(work(1))
	s.run(finalVerification, "--stage", "1").Want(0, "main already has this work", "Still to ship: stage 2")
	s.want("landed", finalVerification)
	s.ship("--stage", "1").Want(0, "was merged into main")
	s.ship().Want(1, "there is no verdict")

	s.Git("fetch", "--quiet")
	s.moveBase(work(2))
	s.Okstra("recheck", task).Want(0, "was merged into main")
	s.Okstra("run", "--task", task).Want(0, "The task is done")
	s.want("landed", schemas.Done)
	s.Okstra("verify", task).Want(0)
	s.ship().Want(0, "was merged into main")
	rig.Equal(t, "dispatches", len(s.Calls()), 0)
}

func TestAChainThatWasSquashedAsOneHasLanded(t *testing.T) {
	s := built(t, stage(1), stage(2, 1))
	s.treeOf("stage-2").Commit("fix: word it", gittest.Files{"part1.txt": "part 1, reworded\n"})
	s.run(finalVerification).Want(0)
	paid := len(s.Calls())
	s.Git("remote", "remove", "origin")
	s.Git("merge", "--quiet", "--squash", branchOf("stage-2"))
	s.Commit("feat: both parts", nil)
	s.Okstra("recheck", task).Want(0, "nothing to verify")
	s.want("landed", schemas.Done)
	rig.Equal(t, "dispatches", len(s.Calls()), paid)
}

func TestAStageHasNotLandedOnceItsBranchIsResetOrAddedTo(t *testing.T) {
	s := verified(t)
	tree := s.treeOf("stage-1")
	head := tree.Head()
	tree.Git("reset", "--quiet", "--hard", "HEAD~")
	s.Okstra("recheck", task).Want(1)
	tree.Git("reset", "--quiet", "--hard", head)
	s.moveBase(work(1))
	tree.Commit("docs: by hand", gittest.Files{"NOTE": "later\n"})
	s.Okstra("recheck", task).Want(0)
	s.want("accepted", handoff)
}

func TestOnesOwnBranchThatHasLandedIsNotVerified(t *testing.T) {
	s := ownBranch(t)
	s.reviewBranch().Want(0)
	paid := len(s.Calls())
	s.moveBase(work(1))
	s.reviewBranch().Want(0, "nothing to verify")
	s.want("landed", schemas.Done)
	s.Git("push", "--quiet", "--force", "origin", "mine:main")
	s.Git("branch", "--force", "main", "mine")
	s.reviewBranch().Want(0, "was merged into main")
	rig.Equal(t, "dispatches", len(s.Calls()), paid)
}

func TestStagesShipApartOnANewerBaseWithNoNewVerification(t *testing.T) {
	rebase := func(s *shop) {
		first := s.treeOf("stage-1")
		was := first.Head()
		first.Git("rebase", "--quiet", s.Head())
		second := s.treeOf("stage-2")
		second.Git("fetch", "--quiet", first.Dir, "HEAD")
		second.Git("rebase", "--quiet", "--onto", first.Head(), was)
	}
	merge := func(s *shop) {
		for _, name := range []string{"stage-1", "stage-2"} {
			s.treeOf(name).Git("merge", "--quiet", "--no-edit", s.Head())
		}
	}
	for name, c := range map[string]struct {
		scopes []string
		move   func(*shop)
	}{
		"verified together, rebased": {[]string{"all"}, rebase},
		"verified apart, rebased":    {[]string{"1", "2"}, rebase},
		"verified together, merged":  {[]string{"all"}, merge},
	} {
		t.Run(name, func(t *testing.T) {
			s := built(t, stage(1), stage(2, 1))
			for _, scope := range c.scopes {
				s.run(finalVerification, "--stage", scope).Want(0)
			}
			paid := len(s.Calls())
			s.advance(gittest.Files{"NOTE": "later\n"})
			c.move(s)
			s.ship("--stack").Want(0, pull+"2")
			for i, stage := range []string{"stage-1", "stage-2"} {
				rig.Equal(t, "what was pushed", s.origin.Git("show", branchOf(stage)+":NOTE"), "later")
				rig.Contains(t, "the pull request", s.gh.PRs()[i].Body, "Its review stands")
			}
			rig.Equal(t, "dispatches", len(s.Calls()), paid)
		})
	}
}

func TestARebasedStageIsHeldToItsChecksAndToWhatWasReviewed(t *testing.T) {
	first := stage(1)
	first.Validation = append(first.Validation, "test ! -e part1.txt || test ! -e veto")
	s := built(t, first, stage(2))
	s.run(finalVerification, "--stage", "1").Want(0)
	s.run(finalVerification, "--stage", "2").Want(0)
	s.advance(gittest.Files{"veto": "no\n"})
	tree := s.treeOf("stage-1")
	tree.Git("rebase", "--quiet", s.Head())
	s.ship("--stack", "--stage", "1,2").Want(1, "was put on a newer base", "test ! -e veto")

	tree.Git("rm", "--quiet", "veto")
	tree.Commit("fix: lift the veto", nil)
	s.ship("--stack", "--stage", "1,2").Want(1, "Verify it again", "--stage 1 --recheck")
	rig.Equal(t, "the remote's branches", s.pushed(), "main")
	paid := len(s.Calls())
	s.run(finalVerification, "--stage", "1", "--recheck").Want(0)
	s.ship("--stack", "--stage", "1,2").Want(0, pull+"2")
	rig.Equal(t, "dispatches", len(s.Calls()), paid)
}

func TestWhatARecheckCallsReadyAfterARebaseShipsAsAStack(t *testing.T) {
	s := accepted(t, stage(1), stage(2))
	s.advance(gittest.Files{"NOTE": "later\n"})
	s.treeOf("stage-1").Git("rebase", "--quiet", s.Head())
	s.Okstra("recheck", task).Want(0)
	s.want("accepted", handoff)
	s.ship("--stack").Want(0, pull+"2")
}

func TestTheTrunksChangesAreNotLaidOnALaterStage(t *testing.T) {
	s := built(t, stage(1), stage(2, 1))
	own := []string{"part2.txt", "tests/part2.sh"}
	takeIn := func(file string) {
		s.advance(gittest.Files{file: "theirs\n"})
		s.treeOf("stage-2").Git("merge", "--quiet", "--no-edit", s.Head())
	}
	takeIn("first.txt")
	s.Okstra("recheck", task).Want(0)
	rig.Equal(t, "the files of a recheck", body[record](t, s.want("PASS", finalVerification)).Files, own)

	takeIn("second.txt")
	s.act(acts{schemas.StepAnalyse: always(schemas.Acceptance{Analysis: review("", finding(schemas.Critical)).Analysis})})
	s.run(finalVerification, "--stage", "2").Want(1)
	s.Git("gc", "--quiet", "--prune=now")
	r := s.Show(task)
	rig.Equal(t, "the files of a verification", strings.Fields(s.Git("diff", "--name-only", body[record](t, r).Base, r.Commit)), own)

	s.act(s.writes(gittest.Files{"part2.txt": "part 2, for 5\n"}))
	s.implement("--stage", "2").Want(0)
	rig.Equal(t, "the files of a fix run", body[record](t, s.Show(task)).Files, own)
}
