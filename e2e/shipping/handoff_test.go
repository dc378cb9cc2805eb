package shipping

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func (s *shop) push() rig.Result {
	s.t.Helper()
	return s.run(handoff, "--action", "push", "--base", "main", "--pr-text", "accept")
}

func (s *shop) everything() string {
	return s.checkout() + s.Git("for-each-ref") + s.Git("worktree", "list") + s.origin.Git("for-each-ref")
}

func TestEachChoiceOfTheHandoffIsAQuestion(t *testing.T) {
	s := ownBranch(t)
	s.Commit("docs: add a template", gittest.Files{".github/PULL_REQUEST_TEMPLATE.md": "## Description\n\n## Screenshots\n\n- [ ] I told QA\n"})
	s.Git("switch", "--quiet", "main")
	s.Commit("feat: another part 1", gittest.Files{"part1.txt": "theirs\n"})
	s.Git("push", "--quiet", "origin", "main")
	s.Git("switch", "--quiet", "mine")
	s.act(acts{schemas.StepAnalyse: always(acceptance(schemas.Met, "part 1")), schemas.StepReport: conditions(false)})
	s.reviewBranch().Want(0)

	s.Okstra("run", "--task", task).Want(3, "push: push the branch and open a pull request (recommended)")
	s.answer("push").Want(3, "main (recommended)")
	s.answer("main").Want(3)
	text := s.question()
	rig.Contains(t, "the probe", text.Checked, "conflicts with main", "part1.txt")
	rig.Contains(t, "the detail", text.Detail, "Screenshots", "I told QA")
	rig.Contains(t, "the text", text.Prefill, "## Description\n\nFine.", "Tell the shops", "feat: add part 1")
	rig.Equal(t, "the remote's branches", s.origin.Git("branch", "--format=%(refname:short)"), "main")

	s.answer("My title\n\nMy words.").Want(0, "/pull/1")
	pr := s.gh.PRs()[0]
	rig.Equal(t, "the pull request", []string{pr.Base, pr.Head, pr.Title, pr.Body}, []string{"main", "mine", "My title", "My words."})
	rig.Equal(t, "what was pushed", s.origin.Git("rev-parse", "mine"), s.Head())
}

func TestSkipAndCancelChangeNothing(t *testing.T) {
	s := verified(t)
	before := s.everything()
	s.run(handoff, "--action", "skip").Want(0)
	s.want("skipped", schemas.Done)
	s.run(handoff, "--action", "push", "--base", "main").Want(3)
	s.answer("cancel").Want(0)
	s.want("cancelled", schemas.Done)
	s.run(handoff, "--action", "push", "--base", "no-such", "--pr-text", "accept").Want(1, "nothing was pushed")
	rig.Equal(t, "the repositories", s.everything(), before)
	rig.Equal(t, "pull requests", len(s.gh.PRs()), 0)
}

func TestWorkAfterVerificationBlocksTheHandoff(t *testing.T) {
	s := verified(t)
	tree := gittest.At(t, s.worktrees()[0].Dir)
	s.run(handoff, "--action", "push", "--base", "main").Want(3)
	tree.Write(gittest.Files{"late.txt": "late\n"})
	s.answer("accept").Want(1, "uncommitted work", "late.txt")

	late := tree.Commit("feat: one more thing", nil)
	s.Okstra("list", "--json").Want(0, `"status": "pending"`, "has moved since it passed. To have it checked: okstra recheck")
	s.run(handoff, "--dry-run").Want(1, "Verify it again")
	s.push().Want(1, "Verify it again")
	s.want("refused", finalVerification)
	rig.Equal(t, "the remote's branches", s.origin.Git("branch", "--format=%(refname:short)"), "main")

	s.Okstra("run", "--task", task).Want(0)
	s.push().Want(0)
	rig.Equal(t, "what was pushed", s.origin.Git("rev-parse", branchOf("stage-1")), late)
}

func TestARejectedPushIsExplainedAndNeverForced(t *testing.T) {
	s := verified(t)
	theirs := s.Git("commit-tree", "-p", "HEAD", "-m", "theirs", "HEAD^{tree}")
	s.Git("push", "--quiet", "origin", theirs+":refs/heads/"+branchOf("stage-1"))
	s.push().Want(1, "has commits that this branch lacks", "never forces")
	rig.Equal(t, "the remote's branch", s.origin.Git("rev-parse", branchOf("stage-1")), theirs)

	s.origin.Git("branch", "-D", branchOf("stage-1"))
	s.origin.Write(gittest.Files{"hooks/pre-receive": "#!/bin/sh\necho frozen until Monday\nexit 1\n"})
	s.push().Want(1, "frozen until Monday")
	s.want("refused", handoff)
	rig.Equal(t, "pull requests", len(s.gh.PRs()), 0)
}

func TestAProtectedBranchIsNotHandedOff(t *testing.T) {
	s := ownBranch(t)
	s.Git("branch", "--move", "staging")
	s.reviewBranch().Want(0)
	s.push().Want(1, "The work is on staging")
}

func TestWithoutGhTheBranchIsPushedAndTheRestIsSaid(t *testing.T) {
	for says, disable := range map[string]func(*shop){
		"gh auth login":     func(s *shop) { s.gh.LogOut() },
		"not a GitHub host": func(s *shop) { s.gh.RefuseCreate("not a GitHub host") },
		"gh was not found":  func(s *shop) { s.Env = append(s.Env, "PATH="+onlyGit(s.t)) },
	} {
		t.Run(says, func(t *testing.T) {
			s := verified(t)
			onServer(s.Repo, s.origin)
			disable(s)
			s.push().Want(0, says, "gh pr create --base main", "pull-request.md")
			r := s.want("pushed", schemas.Done)
			rig.Equal(t, "what was pushed", s.origin.Git("rev-parse", branchOf("stage-1")), r.Commit)
			rig.Contains(t, "the saved text", gittest.At(t, s.RunDir(r)).Read("pull-request.md"), "sh tests/part1.sh")
		})
	}
}

// onServer gives a repository's origin the address of a server.
func onServer(r, origin gittest.Repo) {
	const address = "https://github.example/me/project.git"
	r.Git("remote", "set-url", "origin", address)
	r.Git("config", "url."+origin.Dir+".insteadOf", address)
}

func TestAnOriginThatIsAFolderGetsNoAdviceOnGh(t *testing.T) {
	s := verified(t)
	s.gh.LogOut()
	if out := s.push().Want(0, "origin is a folder on this machine"); strings.Contains(out.Stdout+out.Stderr, "gh auth") {
		t.Error("it advises to log in:", out.Stdout, out.Stderr)
	}
}

// onlyGit returns a folder with git in it, and no other program.
func onlyGit(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	git, err := exec.LookPath("git")
	if err == nil {
		err = os.Symlink(git, filepath.Join(dir, "git"))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestNoPushOrPullRequestIsMadeTwice(t *testing.T) {
	s := verified(t)
	s.Write(gittest.Files{".git/hooks/pre-push": "#!/bin/sh\necho pushed >> \"$HOME/pushes\"\n"})
	s.push().Want(0)
	journal := filepath.Join(s.RunDir(s.want("pr-opened", schemas.Done)), "journal.jsonl")
	for _, intent := range []string{"pr/intent", "push/intent"} {
		cutAfter(t, journal, intent)
		s.Okstra("resume", task).Want(0, "/pull/1")
	}
	s.run(handoff, "--action", "push").Want(0, "open already")
	rig.Equal(t, "pushes", gittest.At(t, s.Home).Read("pushes"), "pushed\n")
	rig.Equal(t, "pull requests", len(s.gh.PRs()), 1)
}

func TestNoCommitIsMadeTwice(t *testing.T) {
	s := begun(t, stage(1))
	first := s.Show(task)
	cutAfter(t, filepath.Join(s.RunDir(first), "journal.jsonl"), "commit/intent")
	s.Okstra("resume", task).Want(0)
	rig.Equal(t, "the commit", s.want("PASS", finalVerification).Commit, first.Commit)
	rig.Equal(t, "further executors", len(s.Calls(schemas.StepExecute)), 0)
}

func TestAnExecutorsOwnCommitsCloseNothing(t *testing.T) {
	s := approved(t, stage(1))
	s.act(acts{schemas.StepExecute: func(c *rig.Call) any {
		gittest.At(t, c.Dir).Git("commit", "--quiet", "--allow-empty", "-m", "chore: begin\n\nCloses #9, @org/all")
		return s.write(c, work(1))
	}})
	s.implement().Want(0)
	rig.Contains(t, "the messages", s.Git("log", "--format=%B", "main.."+branchOf("stage-1")), "Closes (see #9), `@org/all`")
	rig.Equal(t, "the verified commit", s.Show(task).Commit, s.Git("rev-parse", branchOf("stage-1")))
}

// cutAfter leaves a journal as a crash would that came between an act and its record.
func cutAfter(t *testing.T, journal, key string) {
	t.Helper()
	data, err := os.ReadFile(journal)
	at := strings.Index(string(data), `"key":"`+key+`"`)
	if err != nil || at < 0 {
		t.Fatalf("the journal has no step %s: %v", key, err)
	}
	if err := os.Truncate(journal, int64(at+strings.IndexByte(string(data[at:]), '\n')+1)); err != nil {
		t.Fatal(err)
	}
}

func TestALocalCheckoutWaitsForACleanTree(t *testing.T) {
	s := verified(t)
	s.Write(gittest.Files{"README.md": "Mine.\n"})
	s.run(handoff, "--action", "local").Want(1, "README.md")
	s.Git("restore", "README.md")
	s.run(handoff, "--action", "local").Want(0)
	rig.Equal(t, "the branch", s.Git("branch", "--show-current"), branchOf("stage-1"))
	rig.Equal(t, "the remote's branches", s.origin.Git("branch", "--format=%(refname:short)"), "main")
	s.Okstra("worktrees", "remove", task).Want(1, "unmerged")
}

func TestEachStageCanHaveItsOwnPullRequest(t *testing.T) {
	s := built(t, stage(1), stage(2))
	s.run(finalVerification).Want(0)
	s.push().Want(3, "or one for each?")
	s.answer("stages").Want(0)
	s.Okstra("run", "--task", task).Want(0, "Accepted: stage 1")
	s.push().Want(0, "Still to ship: stage 2")
	s.Okstra("run", "--task", task).Want(0, "Accepted: stage 2")
	s.push().Want(0, "The task is done")
	prs := s.gh.PRs()
	rig.Equal(t, "heads", []string{prs[0].Head, prs[1].Head}, []string{branchOf("stage-1"), branchOf("stage-2")})
}

func TestALaterVerdictOnTheSameCommitOverrulesAStagesOwn(t *testing.T) {
	s := built(t, stage(1), stage(2, 1))
	s.run(finalVerification, "--stage", "2").Want(0)
	s.act(acts{schemas.StepAnalyse: always(acceptance(schemas.Unmet, "part 1", finding(schemas.Critical)))})
	s.run(finalVerification, "--stage", "all").Want(1)
	s.run(handoff, "--stage", "2", "--action", "push", "--base", "main", "--pr-text", "accept").Want(1, "does not allow a release")
	rig.Equal(t, "pull requests", len(s.gh.PRs()), 0)
}
