package shipping

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/brief"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

const pull = "https://github.example/owner/project/pull/"

// accepted returns a shop whose stages are built, and accepted together.
func accepted(t *testing.T, all ...schemas.Stage) *shop {
	t.Helper()
	s := built(t, all...)
	s.run(finalVerification).Want(0)
	return s
}

func (s *shop) ship(args ...string) rig.Result {
	s.t.Helper()
	return s.run(handoff, append([]string{"--action", "push", "--base", "main", "--pr-text", "accept"}, args...)...)
}

// pulls says of each pull request where it comes from and goes to, and its title.
func (s *shop) pulls() (pulls []string) {
	for _, pr := range s.gh.PRs() {
		pulls = append(pulls, strings.ReplaceAll(pr.Head+" > "+pr.Base, branchOf(""), "")+": "+pr.Title)
	}
	return pulls
}

func TestHandoffRecommendsAStackWhosePullRequestsLinkTheirNeighbours(t *testing.T) {
	s := accepted(t, stage(1), stage(2, 1), stage(3, 2))
	before, dispatches := s.everything(), len(s.Calls(schemas.StepAnalyse))
	s.run(handoff, "--action", "push", "--base", "main").Want(3, "stack: one for each stage now, stacked (recommended)")
	s.answer("stack").Want(3)
	s.answer("accept").Want(3)
	s.answer("cancel").Want(0)
	rig.Equal(t, "the repositories after cancelling the second text", s.everything(), before)
	s.ship("--stack", "--pr-text", "One title").Want(1, "there are 3 pull requests")

	s.ship("--stack").Want(0, pull+"1", pull+"3", "The task is done")
	rig.Equal(t, "the pull requests", s.pulls(), []string{
		"stage-1 > main: Stage 1: add part 1", "stage-2 > stage-1: Stage 2: add part 2", "stage-3 > stage-2: Stage 3: add part 3",
	})
	prs := s.gh.PRs()
	rig.Contains(t, "the first", prs[0].Body, "- Builds on no other stage.\n- Next comes stage 2: add part 2 ("+pull+"2)", "Verdict on stages 1, 2, 3")
	rig.Contains(t, "the second", prs[1].Body, "- Builds on stage 1: add part 1 ("+pull+"1)\n- Next comes stage 3: add part 3 ("+pull+"3)", "`sh tests/part2.sh` passed")
	rig.Equal(t, "the second claims a check of the third", strings.Contains(prs[1].Body, "part3.sh"), false)
	rig.Equal(t, "further dispatches", len(s.Calls(schemas.StepAnalyse)), dispatches)

	s.ship("--stack").Want(0, "open already")
	rig.Equal(t, "the pull requests after a second handoff", s.gh.PRs(), prs)
}

func TestAStackThatAStrangerHadAWordInIsShownOnce(t *testing.T) {
	s := accepted(t, stage(1), stage(2, 1))
	s.ship("--stack", "Add the parts.\n\n"+brief.FromStranger("@sam", "And more.")).Want(3, "comments by @sam", "b/tests/part1.sh", "b/tests/part2.sh")
	rig.Equal(t, "pull requests before the answer", len(s.gh.PRs()), 0)
	s.answer("push").Want(0, pull+"1", pull+"2")
}

func TestPickedStagesNeedAllThatTheyDependOnAmongThemOrShipped(t *testing.T) {
	s := accepted(t, stage(1), stage(2, 1), stage(3, 2))
	s.ship("--stage", "1,3").Want(1, "Stage 3 builds on stage 2, which is not shipped")
	s.ship("--stage", "1,4").Want(1, "no stage 4")
	s.ship("--stage", "1,x").Want(2, "several as in 1,3")
	s.ship().Want(3)
	s.answer("pick").Want(3, "stage-2: add part 2 (builds on stage 1)")
	s.answer("stage-2").Want(3, "Stage 2 builds on stage 1, which is not shipped")
	s.answer("stage-1").Want(0, "Still to ship: stages 2, 3")
	s.want("pr-opened", handoff)
	rig.Equal(t, "worktrees while stages are left", len(s.worktrees()), 3)

	// What a reviewer has written on the first since then stays.
	first := gittest.At(t, s.gh.Dir)
	first.Write(gittest.Files{"pr/1/body": "Read me first.\r\n" + strings.ReplaceAll(first.Read("pr/1/body"), "\n", "\r\n")})
	s.ship("--stage", "2", "--stack").Want(0)
	rig.Contains(t, "the first", s.gh.PRs()[0].Body, "Read me first.", "add part 2 ("+pull+"2)\r\n")

	// A stage that was squashed into the base is no longer built on.
	s.Git("merge", "--squash", branchOf("stage-2"))
	s.Git("push", "--quiet", "origin", s.Commit("feat: parts 1 and 2", nil)+":main")
	s.Git("reset", "--quiet", "--hard", "HEAD~")
	s.ship("--stage", "3", "--stack").Want(0, "The task is done")
	rig.Equal(t, "the pull requests", s.pulls()[1:], []string{"stage-2 > stage-1: Stage 2: add part 2", "stage-3 > main: Stage 3: add part 3"})
	rig.Contains(t, "the third", s.gh.PRs()[2].Body, "also shows 2 commits that it builds on")
}

func TestStagesAsOnePullRequestGoOnACollectorBranchWhoseChecksAreRun(t *testing.T) {
	s := accepted(t, stage(1), stage(2), stage(3, 2))
	before := s.everything()
	s.ship("--stage", "1,2", "--pr-text", "cancel").Want(0)
	rig.Equal(t, "the repositories after cancelling", s.everything(), before)

	s.ship("--stage", "2,1").Want(0, "No worker reviewed that merge")
	collector := branchOf("stages-1-2")
	rig.Equal(t, "what was pushed", filesAt(s.origin, collector), []string{".gitignore", "README.md", "part1.txt", "part2.txt", "tests/part1.sh", "tests/part2.sh"})
	rig.Contains(t, "the report", gittest.At(t, s.RunDir(s.Show(task))).Read("report.md"), collector, "stages 1, 2", s.Git("rev-parse", collector)[:10]+" chore: merge stage 2")
	rig.Contains(t, "its text", s.gh.PRs()[0].Body, "ran the checks on the merge of stages 1, 2", "`sh tests/part1.sh` passed", "`sh tests/part2.sh` passed")

	s.ship("--stack").Want(0, "The task is done")
	rig.Equal(t, "the pull requests", s.pulls(), []string{"stages-1-2 > main: Stages 1, 2: Add the parts", "stage-3 > stages-1-2: Stage 3: add part 3"})
	rig.Contains(t, "the collector's links", s.gh.PRs()[0].Body, "Next comes stage 3: add part 3 ("+pull+"2)")
}

func TestAMergeThatNobodyVerifiedIsNotPushedIfItsChecksFail(t *testing.T) {
	alone := stage(1)
	alone.Validation = append(alone.Validation, "test ! -e part2.txt")
	s := approved(t, alone, stage(2))
	s.implement("--stage", "all").Want(0)
	s.run(finalVerification, "--stage", "1").Want(0)
	s.ship("--stage", "1,2").Want(1, "Stage 2 has no verdict")
	s.run(finalVerification, "--stage", "2").Want(0)
	before := s.everything()
	s.ship("--stage", "1,2").Want(1, "On the merge of stages 1, 2", "`test ! -e part2.txt` failed")
	rig.Equal(t, "the repositories", s.everything(), before)

	s.ship().Want(0, "Still to ship: stage 1") // with nobody to ask, the last verdict's stage goes alone
	rig.Equal(t, "the pull requests", s.pulls(), []string{"stage-2 > main: Stage 2: add part 2"})
}

func TestStagesDoNotShipApartWhenTheVerdictRestsOnMoreThanThey(t *testing.T) {
	s := accepted(t, stage(1), stage(2))
	gittest.At(t, s.worktrees()[0].Dir).Commit("fix: only on the merge", gittest.Files{"glue.txt": "glue\n"})
	s.run(finalVerification).Want(0)
	s.ship("--stack").Want(1, "is on no stage's branch")
	s.ship().Want(3, "task: one pull request for all of it (recommended)")
	s.answer("task").Want(0)
	rig.Contains(t, "the report", gittest.At(t, s.RunDir(s.Show(task))).Read("report.md"), branchOf("all"), "chore: merge stages 1, 2")
}

func TestAStageThatNoCheckSawAloneIsSaidToBeUnchecked(t *testing.T) {
	s := built(t, stage(1), stage(2))
	gittest.At(t, s.worktrees()[0].Dir).Commit("docs: by hand", gittest.Files{"note.txt": "note\n"})
	s.run(finalVerification).Want(0)
	s.ship("--stack", "--branch", "parts").Want(0)
	rig.Equal(t, "the remote's branches", s.pushed(), "main\nparts-stage-1\nparts-stage-2")
	rig.Contains(t, "the first", s.gh.PRs()[0].Body, "is unchecked without the other stages")
	rig.Equal(t, "it claims a check", strings.Contains(s.gh.PRs()[0].Body, "` passed"), false)
}

func TestARefusedPushKeepsWhatTheStackHasShipped(t *testing.T) {
	s := accepted(t, stage(1), stage(2, 1))
	s.origin.Write(gittest.Files{"hooks/update": "#!/bin/sh\ncase $1 in *stage-2) echo frozen; exit 1;; esac\n"})
	s.ship("--stack").Want(1, "frozen", pull+"1")
	s.want("refused", handoff)
	s.origin.Write(gittest.Files{"hooks/update": "#!/bin/sh\n"})
	s.ship("--stack", "--stage", "2").Want(0, "The task is done")
	rig.Contains(t, "the first", s.gh.PRs()[0].Body, pull+"2")
}

func TestAStageThatShipsAloneIsAdvisedToGoIntoTheOneBeneathIt(t *testing.T) {
	s := begun(t, stage(1), stage(2, 1))
	s.run(finalVerification).Want(0)
	s.push().Want(0)
	s.implement().Want(0)
	s.run(finalVerification).Want(0)
	s.run(handoff, "--action", "push", "--pr-text", "accept").Want(3, branchOf("stage-1")+" (recommended)")
	s.answer(branchOf("stage-1")).Want(0)
	rig.Equal(t, "the pull requests", s.pulls(), []string{"stage-1 > main: Stage 1: add part 1", "stage-2 > stage-1: Stage 2: add part 2"})
	rig.Contains(t, "the first", s.gh.PRs()[0].Body, "Next comes stage 2: add part 2 ("+pull+"2)")
}

func TestAGroupOfStagesNeverSpansProjects(t *testing.T) {
	p := approvedPair(t)
	p.implement("--stage", "all").Want(0)
	p.run(finalVerification).Want(0)
	p.ship("--stage", "1,2").Want(1, "Stage 2 lives in another project")
	p.ship("--stack").Want(0, "Still to ship: stage 2")
	p.Okstra("run", "--task", task).Want(0)
	p.ship().Want(0, "The task is done")
	rig.Equal(t, "the bases", []string{p.gh.PRs()[1].Base, p.gh.PRs()[2].Base}, []string{branchOf("stage-1"), "main"})
	rig.Contains(t, "stage 3", p.gh.PRs()[1].Body, "Builds on stage 2: add part 2 ("+pull+"3)")
	rig.Equal(t, "the worktrees left in both", len(p.worktrees()), 0)
}

func TestOnceTheWholeTaskIsPushedItsCleanWorktreesGoAndItsBranchesStay(t *testing.T) {
	s := built(t, stage(1), stage(2, 1))
	first := s.worktrees()[0].Dir
	s.run(finalVerification, "--stage", "1").Want(0)
	s.push().Want(0)
	gittest.At(t, first).Write(gittest.Files{"idea.txt": "mine\n"})
	s.run(finalVerification).Want(0)
	branches := s.Git("for-each-ref", "refs/heads")
	s.push().Want(0, "were kept", first)
	rig.Equal(t, "the worktrees", []any{len(s.worktrees()), s.worktrees()[0].Uncommitted}, []any{1, []string{"idea.txt"}})
	rig.Equal(t, "the branches", s.Git("for-each-ref", "refs/heads"), branches)
}

func TestOkstrasOwnTemplateComesFirstAndLosesItsComments(t *testing.T) {
	s := ownBranch(t)
	s.Commit("docs: add a template", gittest.Files{".github/pull_request_template.md": "## The project's\n"})
	s.reviewBranch().Want(0)
	own := filepath.Join(s.Dir, ".okstra", "pull_request_template.md")
	if err := os.WriteFile(own, []byte("\ufeff<!-- Be brief. -->\r\n## Summary\r\nSay why.\r\n## Rollout\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.run(handoff, "--action", "push", "--base", "main").Want(3)
	text := s.question()
	lines := strings.Split(text.Prefill, "\n")
	rig.Equal(t, "the text's start", lines[2:8], []string{"## Summary", "", "The parts are added.", "", "Say why.", "## Rollout"})
	rig.Equal(t, "it has the project's", slices.Contains(lines, "## The project's"), false)
	rig.Contains(t, "the self-check", text.Detail, "Line 7 (Summary) is the template's own text: Say why.", "Line 8 starts an empty section: Rollout")
	s.answer("accept").Want(0, "looks unfinished")
	rig.Equal(t, "what the operator accepted all the same", s.gh.PRs()[0].Body, strings.Join(lines[2:], "\n"))
}

func TestVerifyingOnesOwnBranchNeedsNoBase(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*shop)
		trunk   string
	}{
		"it starts at the remote's default": {func(s *shop) {
			s.Git("push", "--quiet", "origin", "main:release")
			s.Git("remote", "set-head", "origin", "release")
		}, "origin/release"},
		"or else at main":   {func(s *shop) { s.Git("remote", "remove", "origin") }, "main"},
		"or else at master": {func(s *shop) { s.Git("remote", "remove", "origin"); s.Git("branch", "--move", "main", "master") }, "master"},
	} {
		t.Run(name, func(t *testing.T) {
			s := ownBranch(t)
			c.prepare(s)
			s.run(finalVerification, "Add part 1").Want(0)
			got := body[struct{ Trunk, Base string }](t, s.want("accepted", handoff))
			rig.Equal(t, "where it starts", []string{got.Trunk, got.Base}, []string{c.trunk, s.Git("rev-parse", "HEAD~")})
		})
	}
}

func TestStagesThatConflictShipOnlyOnTheBranchWhereThatWasSettled(t *testing.T) {
	s := approved(t, stage(1), stage(2))
	for i, words := range []string{"One.\n", "Two.\n"} {
		s.act(s.writes(gittest.Files{"README.md": words}))
		s.implement().Want(0)
		s.run(finalVerification, "--stage", strconv.Itoa(i+1)).Want(0)
	}
	s.ship("--stage", "1,2").Want(1, "conflicts in README.md")
	s.run(finalVerification, "--stage", "all").Want(1, "conflicts in README.md")
	gittest.At(t, s.worktrees()[0].Dir).Git("merge", "-X", "ours", "-m", "chore: settle", branchOf("stage-2"))
	s.run(finalVerification, "--stage", "all").Want(0)
	s.ship("--stack").Want(1, "can only ship together")
	s.run(handoff, "--stage", "1,2", "--action", "local").Want(0)
	rig.Equal(t, "the checkout and the remote's branches", []string{s.Git("branch", "--show-current"), s.pushed()}, []string{branchOf("all"), "main"})
}

func TestAStackFromAForkGoesIntoTheBaseBranch(t *testing.T) {
	s := accepted(t, stage(1), stage(2, 1))
	fork := filepath.Join(s.Home, "fork.git")
	s.Git("clone", "--quiet", "--bare", s.origin.Dir, fork)
	s.Git("remote", "add", "fork", fork)
	s.Git("config", "remote.pushDefault", "fork")
	s.ship("--stack").Want(0, "pushed to fork")
	rig.Equal(t, "the bases", []string{s.gh.PRs()[0].Base, s.gh.PRs()[1].Base}, []string{"main", "main"})
	rig.Contains(t, "the second", s.gh.PRs()[1].Body, "also shows 1 commit that it builds on")
}

func TestASecretAtTheTopOfAStackHoldsAllOfIt(t *testing.T) {
	s := accepted(t, stage(1), stage(2, 1), stage(3, 2))
	s.Env = append(s.Env, "SHOP_TOKEN=grep -q 'part 3'") // the gate did not know it
	s.ship("--stack").Want(3, "tests/part3.sh:1: commit ", "adds a secret (SHOP_TOKEN)")
	s.answer("mend").Want(1, "was not pushed")
	rig.Equal(t, "okstra's branches on the remote", s.origin.Git("for-each-ref", "refs/heads/okstra"), "")
}
