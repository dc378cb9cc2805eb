package shipping

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/phases/stages"
	"okstra/schemas"
)

func (s *shop) startStage(args ...string) *rig.Process {
	return s.Start(append([]string{"run", implementation, "--task", task}, args...)...)
}

func (s *shop) awaitExecutors(n int) {
	s.t.Helper()
	tmuxtest.Poll(s.t, "the executors to start", func() bool { return len(s.Calls(schemas.StepExecute)) >= n })
}

// holdExecutors keeps them at work until the returned function is called.
func (s *shop) holdExecutors() (release func()) {
	released := make(chan struct{})
	s.act(acts{schemas.StepExecute: func(c *rig.Call) any {
		select {
		case <-released:
			return s.write(c, work(stageOf(c)))
		case <-c.Gone:
			return rig.Exit(1)
		}
	}})
	return func() { close(released) }
}

func TestTwoProcessesNeverTakeOneStage(t *testing.T) {
	s := approved(t, stage(1), stage(2), stage(3, 1, 2))
	release := s.holdExecutors()
	results := make(chan rig.Result)
	for range 4 {
		process := s.startStage()
		go func() { results <- process.Wait() }()
	}
	(<-results).Want(1, "is claimed by")
	(<-results).Want(1, "is claimed by")
	s.awaitExecutors(2)
	s.implement("--stage", "2").Want(1, "stage 2 is claimed by")
	s.implement("--stage", "3").Want(1, "depends on stage 1")
	s.Okstra("worktrees", "remove", task).Want(1, "is going")
	release()
	(<-results).Want(0)
	(<-results).Want(0)

	var taken []int
	for _, c := range s.Calls(schemas.StepExecute) {
		taken = append(taken, stageOf(c))
	}
	slices.Sort(taken)
	rig.Equal(t, "stages taken", taken, []int{1, 2})
}

func TestAKilledRunIsResumedAndHoldsNoStage(t *testing.T) {
	s := approved(t, stage(1), stage(2))
	kill := func(executors int) {
		s.holdExecutors()
		process := s.startStage()
		s.awaitExecutors(executors)
		process.Signal(syscall.SIGKILL)
		process.Wait()
		<-s.Calls(schemas.StepExecute)[executors-1].Gone
		s.act(nil)
	}
	kill(1)
	s.Okstra("resume", task).Want(0, "Stage 1 (add part 1) passed")
	kill(3)
	var result rig.Result
	tmuxtest.Poll(t, "the dead run's launcher to end", func() bool {
		result = s.implement()
		return !strings.Contains(result.Stderr, "is claimed by")
	})
	result.Want(0, "Stage 2 (add part 2) passed")
}

func TestADiamondOfStagesMergesAndTheCheckoutIsUntouched(t *testing.T) {
	s := approved(t, stage(1), stage(2, 1), stage(3, 1), stage(4, 2, 3))
	s.Write(gittest.Files{"README.md": "Staged.\n"})
	s.Git("add", "README.md")
	s.Write(gittest.Files{"README.md": "Not staged.\n", "notes.txt": "Untracked.\n"})
	for _, hook := range []string{"pre-commit", "commit-msg", "post-checkout", "pre-merge-commit", "post-merge"} {
		s.Write(gittest.Files{".git/hooks/" + hook: "#!/bin/sh\ntouch \"$HOME/hooked\"\nexit 1\n"})
	}
	before := s.checkout()

	s.implement("--stage", "all").Want(0)
	last := body[record](t, s.want("PASS", finalVerification))
	rig.Equal(t, "the last stage's own files", last.Files, []string{"part4.txt", "tests/part4.sh"})
	rig.Contains(t, "its prompt", s.Calls(schemas.StepExecute)[3].Prompt, "name2", "name3")
	s.Okstra("run", "--task", task).Want(0)
	rig.Equal(t, "stages verified", body[record](t, s.want("accepted", handoff)).Stages, []int{1, 2, 3, 4})
	s.run(handoff, "--stage", "all", "--action", "push", "--base", "main", "--pr-text", "accept").Want(0)
	s.want("pr-opened", schemas.Done)

	rig.Contains(t, "the pushed branch", s.origin.Git("ls-tree", "--name-only", s.gh.PRs()[0].Head), "part1.txt", "part2.txt", "part3.txt", "part4.txt")
	rig.Equal(t, "the operator's checkout", s.checkout(), before)
	rig.Equal(t, "worktrees that git knows", strings.Count(s.Git("worktree", "list", "--porcelain"), "worktree "), 1)
	if _, err := os.Stat(s.Home + "/hooked"); err == nil {
		t.Error("a hook ran")
	}
}

func TestAConflictStopsWithTheFilesNamedAndCanBeSettledByHand(t *testing.T) {
	s := approved(t, stage(1), stage(2), stage(3, 1, 2))
	for _, words := range []string{"One.\n", "Two.\n"} {
		s.act(s.writes(gittest.Files{"README.md": words}))
		s.implement().Want(0)
	}
	s.act(nil)
	s.implement().Want(1, "Merging stages 1, 2 conflicts in README.md")
	rig.Equal(t, "executors", len(s.Calls(schemas.StepExecute)), 2)

	gittest.At(t, s.worktrees()[2].Dir).Git("merge", "-X", "ours", "-m", "chore: settle", branchOf("stage-2"))
	s.implement().Want(0, "Stage 3 (add part 3) passed")
}

func TestDriftIsShownAndLeadsToAReplanUnlessAccepted(t *testing.T) {
	s := approved(t, stage(1), stage(2, 1))
	s.Commit("docs: not in the plan", gittest.Files{"README.md": "Changed.\n"})
	s.Commit("feat: someone else's part", gittest.Files{"part2.txt": "theirs\n"})
	s.implement().Want(3, "have changed since it was written: part2.txt.")
	rig.Contains(t, "the question", s.question().Detail, "+theirs")
	s.Okstra("show", task).Want(0, "+theirs")
	s.answer("re-plan").Want(1)
	s.want("drifted", planning)
	rig.Equal(t, "executors", len(s.Calls(schemas.StepExecute)), 0)

	s.implement("--accept-drift").Want(0)
	s.implement().Want(0, "Stage 2 (add part 2) passed")
}

func TestAStageThatLandedOutsideIsRecognised(t *testing.T) {
	for name, land := range map[string][]string{"squashed": {"merge", "--squash"}, "rebased": {"cherry-pick", "--no-commit"}} {
		t.Run(name, func(t *testing.T) {
			s := begun(t, stage(1), stage(2, 1))
			s.Commit("docs: meanwhile", gittest.Files{"README.md": "Changed.\n"})
			s.Git(append(land, branchOf("stage-1"))...)
			landed := s.Commit("feat: part 1 (#1)", nil)
			s.Okstra("worktrees", "remove", task).Want(0, "Removed 1 worktree")
			s.Git("branch", "-D", branchOf("stage-1"))

			s.implement().Want(0)
			rig.Equal(t, "the base of stage 2", body[record](t, s.Show(task)).Base, landed)
			s.run(finalVerification).Want(0)
		})
	}
}

func TestAStageIsClosedByHand(t *testing.T) {
	s := approved(t, stage(1), stage(2, 1))
	commit := s.Commit("feat: part 1, by hand", work(1))
	s.Okstra("stage", "close", task, "1", "nowhere").Want(2, "no such commit")
	s.Okstra("stage", "close", task, "all", "HEAD").Want(2, "the stage's number")
	s.Okstra("stage", "close", task, "1", "HEAD").Want(0, "closed by hand")
	s.want("closed", implementation)
	s.Okstra("stage", "close", task, "1", "HEAD").Want(0, "already done")

	s.Okstra("run", "--task", task).Want(0)
	rig.Equal(t, "the base of stage 2", body[record](t, s.Show(task)).Base, commit)
	rig.Equal(t, "executors", len(s.Calls(schemas.StepExecute)), 1)
}

func TestAReplannedStageStartsAfreshOnTheBaseGiven(t *testing.T) {
	s := approved(t, stage(1))
	s.act(s.writes(gittest.Files{"part1.txt": "wrong\n"}))
	s.implement().Want(1)
	s.Git("switch", "--quiet", "-c", "release")
	release := s.Commit("docs: release", gittest.Files{"README.md": "Released.\n"})
	s.Git("switch", "--quiet", "main")

	s.propose(planOf(stage(1), stage(2)))
	s.implement("--approve", "--base", "release").Want(0)
	r := body[record](t, s.Show(task))
	rig.Equal(t, "branch and base", []string{r.Branch, r.Base}, []string{branchOf("stage-1-v2"), release})
}

func TestAReplanBuildsOnAFinishedStageAndCannotTakeItsNumber(t *testing.T) {
	s := begun(t, stage(1), stage(2, 1))
	first := s.Show(task).Commit
	s.run(planning).Want(1, "stage 1 is finished, and its number cannot be used again")

	s.propose(planOf(stage(3, 1)))
	s.implement("--approve").Want(0, "Stage 3 (add part 3) passed")
	rig.Equal(t, "the base of stage 3", body[record](t, s.Show(task)).Base, first)
	s.Okstra("run", "--task", task).Want(0)
	rig.Equal(t, "stages verified", body[record](t, s.want("accepted", handoff)).Stages, []int{1, 3})
}

func TestWorktreesWithWorkAreNotRemoved(t *testing.T) {
	s := begun(t, stage(1))
	tree := gittest.At(t, s.worktrees()[0].Dir)
	s.Okstra("worktrees").Want(0, branchOf("stage-1"), "1 commit unmerged")
	s.Okstra("worktrees", "remove").Want(1, tree.Dir, "1 commit unmerged")

	s.Git("merge", branchOf("stage-1"))
	tree.Write(gittest.Files{"idea.txt": "mine\n"})
	s.Okstra("worktrees", "remove", task).Want(1, tree.Dir, "uncommitted: idea.txt")
	tree.Git("clean", "--force")
	s.Okstra("worktrees", "remove", task).Want(0, "Removed 1 worktree")
	rig.Equal(t, "worktrees", s.worktrees(), []stages.Worktree{})
}
