package ship

import (
	"maps"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestOneKeyHasABlockerMendedOnTheBranch(t *testing.T) {
	p := onBranch(t)
	tip := p.Head()
	p.script(lenient, blocker)
	console := p.Tmux(80, 24).Console
	console.Start(rig.Binary, "ship", "--backend", "pty")
	rig.Contains(t, "the screen", console.WaitFor("s have it mended"), blocker.Title)
	console.Keys("s")
	console.WaitFor("Ship the fix")
	console.WaitFor("enter send")
	rig.Equal(t, "the branch before the answer", p.Head(), tip)
	console.Keys("Enter")
	console.WaitFor("Its pull request: ")

	p.wantPushed("half")
	rig.Equal(t, "the checkout", []string{p.Git("rev-parse", "HEAD~"), p.status(), p.Read("lib/half.sh")}, []string{tip, "## half...origin/half", lenient["lib/half.sh"]})
	rig.Contains(t, "the job", p.Calls(schemas.StepExecute)[0].Prompt, blocker.Title, blocker.Detail)
	pr := p.gh.PRs()[0]
	rig.Equal(t, "the title", pr.Title, "Add half.sh")
	rig.Contains(t, "the text", pr.Body, "two payers", "Closes #7", "`sh tests/empty_test.sh` passed, and fails without the change")

	paid := len(p.Calls())
	p.push().Want(0, "open already")
	p.wantDispatches(paid)
}

func TestBlockedWorkThatIsUncommittedIsMendedOnOneKeyToo(t *testing.T) {
	p := onMain(t)
	p.Write(half)
	p.script(lenient, blocker)
	p.Okstra("ship", "--branch", "half").Want(1, blocker.Title)
	rig.Equal(t, "the branches with nobody to ask", p.Git("branch", "--format=%(refname:short)"), "main")

	console := p.Tmux(80, 24).Console
	console.Start(rig.Binary, "ship", "--branch", "half", "--backend", "pty")
	rig.Contains(t, "the modal", console.WaitFor("enter send"), "Commit it on branch half", blocker.Title)
	console.Keys("Enter")
	console.WaitFor("Ship the fix")
	console.WaitFor("enter send")
	console.Keys("Enter")
	console.WaitFor("Its pull request: ")
	p.wantPushed("half")
	rig.Equal(t, "the branch", p.Git("log", "--format=%s", "main.."), "fix: mend half.sh\n"+title)
	rig.Equal(t, "reviews", len(p.Calls(schemas.StepAnalyse)), 2)
}

func TestFailingChecksCostNoReviewAndTheMendIsReviewedWithTheBranch(t *testing.T) {
	p := onBranch(t)
	p.Commit("Round up", gittest.Files{"lib/half.sh": "echo $(($1 / 2 + 1))\n", "README.md": "Halves.\n"})
	p.push().Want(1, "`sh test.sh` failed", "No worker was asked", "okstra revise default/"+task)
	p.wantDispatches(0)

	p.script(half)
	p.Okstra("revise", "--action", "push").Want(0)
	p.wantDispatches(4)
	p.wantPushed("half")
	rig.Contains(t, "the job", p.Calls(schemas.StepExecute)[0].Prompt, "`sh test.sh` failed")
	rig.Contains(t, "the review", p.Calls(schemas.StepVerify)[0].Prompt, "+Halves.", "is the branch's base ("+p.Git("rev-parse", "main")+")")
}

func TestAWaiverInTheReviewHoldsForTheShip(t *testing.T) {
	p := onBranch(t)
	p.script(nil, blocker)
	p.Okstra("review").Want(1)
	p.push().Want(1, blocker.Title)
	p.Okstra("answer", "review-half", "F-001", "--as", "accept-risk", "Nobody calls it so.").Want(0)
	p.Okstra("run", "--task", "review-half", "--action", "push").Want(0)
	p.wantDispatches(3)
	rig.Contains(t, "the pull request", p.gh.PRs()[0].Body, "Nobody calls it so.")
}

func TestReviseTakesAnyBranch(t *testing.T) {
	p := onBranch(t)
	p.Git("switch", "-q", "main")
	p.script(lenient)
	p.Okstra("revise", "main", "Say more").Want(1, "does not revise main")
	p.Okstra("revise", "half").Want(2, "no open pull request")
	p.Okstra("revise", "half", "Give 0 for nothing", "--action", "push").Want(0)
	p.wantDispatches(4)
	p.wantPushed("half")
	rig.Equal(t, "the branch", p.Git("log", "--format=%s", "main..half"), "fix: mend half.sh\nAdd half.sh")
	rig.Equal(t, "the checkout", p.status(), "## main...origin/main")

	landed := maps.Clone(half)
	maps.Copy(landed, lenient)
	p.mate(landed)
	p.gh.LogOut()
	p.Okstra("revise", "half", "More").Want(0, "was merged into main")
	p.wantDispatches(4)
}

func TestARevisionDoesNotSlipTheBranchsOwnFaultThrough(t *testing.T) {
	p := onBranch(t)
	p.Git("rm", "-q", "tests/double_test.sh")
	p.Commit("Triple instead", gittest.Files{"lib/double.sh": "echo $(($1 * 3))\n"})
	p.script(lenient)
	p.Okstra("revise", "half", "Give 0 for nothing", "--action", "push").Want(1, "double_test.sh")
	p.wantNoPush()
}

func TestReviseRunsSomeoneElsesCommitsOnlyWithConsent(t *testing.T) {
	p := onBranch(t)
	p.Git("update-ref", "refs/heads/theirs", p.Git("-c", "user.name=Sam", "-c", "user.email=sam@example.com", "commit-tree", "-p", "main", "-m", "Halve", "half^{tree}"))
	p.script(lenient)
	p.Okstra("revise", "theirs", "Give 0 for nothing").Want(1, "Sam <sam@example.com>", "--run-code")
	p.wantDispatches(0)
	p.Okstra("revise", "theirs", "Give 0 for nothing", "--run-code", "--action", "skip").Want(0)
}

func TestAMergeThatFailsIsMadeAndMendedByRevise(t *testing.T) {
	p := onBranch(t)
	p.mate(gittest.Files{"lib/divisor": "4\n"})
	p.push().Want(1, "origin/main has moved on", "To have it merged and mended: okstra revise", "next: fix")
	p.wantNoPush()

	p.script(gittest.Files{"lib/half.sh": "echo $(($1 / 2))\n", "tests/half_test.sh": `[ "$(sh lib/half.sh 8)" = 4 ]` + "\n"})
	p.Okstra("ship").Want(3, "mend what fails (recommended)")
	p.answer("revise").Want(3)
	p.answer("push").Want(0)
	p.wantPushed("half")
	rig.Contains(t, "the job", p.Calls(schemas.StepExecute)[0].Prompt, "`sh test.sh` failed")
	rig.Equal(t, "the branch", p.Git("log", "--format=%s", "origin/main.."), "fix: mend half.sh\nchore: merge main\nAdd half.sh")
}

func TestAConflictIsOfferedToTheWorkersBeforeThePush(t *testing.T) {
	p := onBranch(t)
	tip := p.Commit("Mention halves", gittest.Files{"README.md": "Sums, and halves.\n"})
	p.mate(gittest.Files{"README.md": "Whole sums.\n"})
	p.script(gittest.Files{"README.md": "Whole sums, and halves.\n"})
	p.push().Want(3, "It conflicts with main", "settle the conflicts first (recommended)")
	p.answer("settle").Want(3, "It merges cleanly into main")
	p.wantNoPush()
	p.answer("push").Want(0)
	p.wantPushed("half")
	rig.Equal(t, "the merge", []string{p.Git("log", "-1", "--format=%P"), p.Read("README.md")}, []string{tip + " " + p.Git("rev-parse", "origin/main"), "Whole sums, and halves.\n"})
}

func TestAConflictThatYouHaveSeenIsPushedWithNoSecondQuestion(t *testing.T) {
	p := onBranch(t)
	p.Commit("Mention halves", gittest.Files{"README.md": "Sums, and halves.\n"})
	p.mate(gittest.Files{"README.md": "Whole sums.\n"})
	p.push().Want(3, "It conflicts with main")
	p.wantNoPush()
	p.answer("push").Want(0, "is not tested")
	p.wantPushed("half")
}

func TestAConflictThatComesWhileYouThinkIsNotPushed(t *testing.T) {
	p := onBranch(t)
	p.Commit("Mention halves", gittest.Files{"README.md": "Sums, and halves.\n"})
	p.Okstra("ship").Want(3, "It merges cleanly")
	p.mate(gittest.Files{"README.md": "Whole sums.\n"})
	p.answer("push").Want(1, "now conflicts in README.md", "okstra revise default/"+task)
	p.wantNoPush()
}

func TestAWaiverOutlastsACleanRebase(t *testing.T) {
	p := onBranch(t)
	p.script(nil, blocker)
	p.push().Want(1, blocker.Title)
	p.Okstra("answer", task, "F-001", "--as", "accept-risk", "Nobody calls it so.").Want(0)
	paid := len(p.Calls())
	p.mate(gittest.Files{"NEWS": "Later.\n"})
	p.Git("pull", "-q", "--rebase", "origin", "main")
	p.push().Want(0, "The review is that of run")
	p.wantDispatches(paid)
	p.wantPushed("half")
	rig.Contains(t, "the pull request", p.gh.PRs()[0].Body, "Nobody calls it so.")
}

func TestAWaiverHoldsOnTheMergeToo(t *testing.T) {
	p := onBranch(t)
	p.Configure(strings.Replace(settings, "qa: {", `qa: {lint: "! grep -Hn echo lib/*.sh", `, 1))
	p.mate(gittest.Files{"NEWS": "Later.\n"})
	p.push().Want(1, "--as accept-risk")
	p.Okstra("answer", task, "C-001", "--as", "accept-risk", "Every script echoes.").Want(0)
	p.push().Want(0, "has moved on")
	p.wantPushed("half")
}

func TestARefusalIsKoreanAtATerminalAndEnglishForAScript(t *testing.T) {
	p := onBranch(t)
	p.Configure(settings + "\nlanguage: ko")
	p.Okstra("revise", "main", "More").Want(1, "does not revise main")
	for _, args := range [][]string{{"main", "More"}, {"half"}} {
		console := p.Tmux(160, 24).Console
		console.Start(append([]string{rig.Binary, "revise", "--plain"}, args...)...)
		console.WaitFor("okstra: " + args[0] + " 브랜치")
	}
}
