// Package ship tests `okstra ship` from outside, with scripted workers.
package ship

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	task     = "ship-half"
	settings = "workers: [alpha, beta]\nteardown: clean\nmutation: off\nqa: {test: sh test.sh}"
	halving  = "echo $(($1 / $(cat lib/divisor)))"
	title    = "feat: halve numbers"
	summary  = "Adds half.sh, which divides by the shared divisor."
)

var (
	base = gittest.Files{
		"lib/double.sh": "echo $(($1 * 2))\n", "lib/divisor": "2\n", "README.md": "Sums.\n",
		"tests/double_test.sh": `[ "$(sh lib/double.sh 2)" = 4 ]` + "\n", "test.sh": "for t in tests/*_test.sh; do sh $t || exit 1; done\n",
	}
	half = gittest.Files{"lib/half.sh": halving + "\n", "tests/half_test.sh": `[ "$(sh lib/half.sh 4)" = 2 ]` + "\n"}

	blocker = schemas.Claim{
		ID: "1", Title: "No argument is a syntax error", Detail: "It should give 0.", Severity: schemas.Major,
		Evidence: []schemas.Citation{{Path: "lib/half.sh", Line: 1, Quote: halving}},
	}
	lenient = gittest.Files{"lib/half.sh": "echo $((${1:-0} / $(cat lib/divisor)))\n", "tests/empty_test.sh": `[ "$(sh lib/half.sh)" = 0 ]` + "\n"}
)

type project struct {
	*rig.Project
	t      *testing.T
	origin gittest.Repo
	gh     ghtest.Double
}

// onMain returns a project whose reviewers find nothing.
func onMain(t *testing.T) project {
	t.Parallel()
	p := project{Project: rig.New(t, base), t: t, gh: ghtest.New(t)}
	p.origin, p.Env = p.AddOrigin(), append(p.Env, "PATH="+p.gh.Path())
	p.Configure(settings)
	p.script(nil)
	return p
}

func onBranch(t *testing.T) project {
	p := onMain(t)
	p.Git("switch", "-qc", "half")
	p.Commit("Add half.sh\n\nPrices are split between two payers, and each script did the\ndivision by itself.\n\nFixes #7\nSigned-off-by: Me <me@example.com>", half)
	return p
}

// script has alpha raise claims, which beta agrees with. An author writes mended, whose test is in its one file under tests.
func (p project) script(mended gittest.Files, claims ...schemas.Claim) {
	p.Script(func(c *rig.Call) any {
		switch c.Step {
		case schemas.StepVote:
			return c.AgreeAll()
		case schemas.StepExecute:
			gittest.At(p.t, c.Dir).Write(mended)
			answer := map[string]any{"summary": "Mended.", "cause": "", "commitMessage": "fix: mend half.sh", "kind": "refactor"}
			for name := range mended {
				if strings.HasPrefix(name, "tests/") {
					answer["kind"], answer["test"] = "behaviour", map[string]any{"command": "sh " + name, "files": []string{name}}
				}
			}
			return answer
		case schemas.StepAnalyse:
			if c.Worker == "alpha" {
				return map[string]any{"findings": append([]schemas.Claim{}, claims...), "title": title, "summary": summary}
			}
		default:
		}
		return rig.Raw(`{"findings":[]}`)
	})
}

func (p project) push(flags ...string) rig.Result {
	p.t.Helper()
	return p.Okstra(append([]string{"ship", "--action", "push"}, flags...)...)
}

func (p project) wantDispatches(n int) {
	p.t.Helper()
	rig.Equal(p.t, "dispatches", len(p.Calls()), n)
}

func (p project) wantPushed(branch string) {
	p.t.Helper()
	rig.Equal(p.t, "the remote's "+branch, p.origin.Git("rev-parse", branch), p.Git("rev-parse", branch))
}

func (p project) wantNoPush() {
	p.t.Helper()
	rig.Equal(p.t, "the remote's branches", p.origin.Git("for-each-ref", "--format=%(refname:short)"), "main")
}

// answer picks an option of the run's open question, and resumes.
func (p project) answer(option string) rig.Result {
	p.t.Helper()
	report := p.Show()
	p.Okstra("answer", report.Task, report.Clarifications[len(report.Clarifications)-1].ID, option).Want(0)
	return p.Okstra("resume", report.Task)
}

// mate has someone else commit on main, and push.
func (p project) mate(files gittest.Files) {
	dir := filepath.Join(p.t.TempDir(), "mate")
	p.Git("clone", "--quiet", "-c", "user.name=Mate", "-c", "user.email=mate@example.com", p.origin.Dir, dir)
	mate := gittest.At(p.t, dir)
	mate.Commit("chore: move on", files)
	mate.Git("push", "--quiet")
}

func TestOneRoundTwoDispatchesAndTwoKeys(t *testing.T) {
	p := onBranch(t)
	console := p.Tmux(80, 24).Console
	console.Start(rig.Binary, "ship", "--backend", "pty")
	rig.Contains(t, "the modal", console.WaitFor("enter send"), "Ship the branch", "Branch half passed", "› 1 push:")
	p.wantNoPush()
	console.Keys("Enter")
	console.WaitFor("Its pull request: ")
	p.AwaitNoLead()
	console.Keys("q")
	console.WaitFor("The task is done.")

	rig.Equal(t, "dispatches, those of the one round, and questions", []int{len(p.Calls()), len(p.Calls(schemas.StepAnalyse)), len(p.Show().Clarifications)}, []int{2, 2, 1})
	p.wantPushed("half")
	pr := p.gh.PRs()[0]
	rig.Equal(t, "the pull request", []string{pr.Title, pr.Head, pr.Base}, []string{"Add half.sh", "half", "main"})
	rig.Contains(t, "its text", pr.Body, "each script did the division by itself.\n", "\nCloses #7\n", "`sh test.sh` passed")
	if strings.Contains(pr.Body, "Signed-off") || strings.Contains(pr.Body, "Ship branch") {
		t.Error("its text has words that are for no reader:\n", pr.Body)
	}
	p.Okstra("verify").Want(0)
}

func TestPlainModeWaitsAndResumes(t *testing.T) {
	p := onBranch(t)
	p.Commit("Mention half.sh", gittest.Files{"README.md": "Sums, and halves.\n"})
	var preview struct{ FewestDispatches int }
	_ = json.Unmarshal([]byte(p.Okstra("ship", "--dry-run", "--json").Want(0).Stdout), &preview)
	rig.Equal(t, "the fewest dispatches", preview.FewestDispatches, 2)
	rig.Contains(t, "the completions", p.Okstra("__complete", "ship", "").Stdout, "half\n")

	p.Okstra("ship").Want(3, "+"+halving, "## Summary")
	rig.Equal(t, "the verdict meanwhile", p.Show().Verdict, "PASS")
	p.wantNoPush()
	p.answer("push").Want(0, "Its pull request")
	p.wantDispatches(2)
	pr := p.gh.PRs()[0]
	rig.Equal(t, "the title of two commits", pr.Title, title)
	rig.Contains(t, "its text", pr.Body, summary, "two payers", "- Add half.sh\n- Mention half.sh")
}

func TestADetachedShipGoesOnByItself(t *testing.T) {
	p := onBranch(t)
	rig.Equal(t, "the key", p.push("--detach").Want(0).Stdout, "default/"+task+"\n")
	p.Okstra("watch", task).Want(0)
	p.wantPushed("half")
}

func TestABranchThatMovesWhileYouThinkIsNotPushed(t *testing.T) {
	p := onBranch(t)
	p.Okstra("ship").Want(3)
	p.Commit("More", gittest.Files{"README.md": "More.\n"})
	p.answer("push").Want(1, "has moved since it passed", "next: ship")
	p.wantNoPush()
	p.Git("switch", "-q", "main")
	p.Okstra("run", "--task", task, "--action", "push").Want(0)
	p.wantPushed("half")
	p.wantDispatches(4)
}

func TestTheSameFilesAreNotReviewedTwice(t *testing.T) {
	for name, before := range map[string]func(project){
		"a review":        func(p project) { p.Okstra("review").Want(0) },
		"of the commit":   func(p project) { p.Okstra("review", "HEAD").Want(0) },
		"a ship":          func(p project) { p.Okstra("ship", "--action", "skip").Want(0, "To ship it later: okstra ship") },
		"one that waits":  func(p project) { p.Okstra("ship").Want(3) },
		"before a reword": func(p project) { p.Okstra("review").Want(0); p.Git("commit", "-q", "--amend", "-m", "Halve") },
		"with a stray":    func(p project) { p.Write(gittest.Files{"notes.txt": "milk\n"}); p.Okstra("review").Want(0) },
		"before a rebase": func(p project) {
			p.Okstra("review").Want(0)
			p.mate(gittest.Files{"NEWS": "Later.\n"})
			p.Git("pull", "-q", "--rebase", "origin", "main")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := onBranch(t)
			before(p)
			p.push().Want(0, "The review is that of run")
			p.wantDispatches(2)
			p.wantPushed("half")
		})
	}
}

func TestAReviewOfLessOrOfOtherFilesIsNotKept(t *testing.T) {
	p := onBranch(t)
	p.Okstra("review").Want(0)
	p.Commit("Explain", gittest.Files{"lib/half.sh": "# Halves.\n" + halving + "\n"})
	p.Okstra("review", "HEAD").Want(0)
	p.push().Want(0)
	p.wantDispatches(6)
}

func TestHonestWorkIsShipped(t *testing.T) {
	for name, files := range map[string]gittest.Files{
		"docs":          {"README.md": "Sums of whole numbers.\n"},
		"a refactoring": {"lib/double.sh": "n=$1\necho $((n + n))\n"},
		"no test":       {"lib/triple.sh": "echo $(($1 * 3))\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := onMain(t)
			p.Git("switch", "-qc", "work", "--track", "origin/main")
			p.Commit("Work", files)
			p.push().Want(0)
			p.wantPushed("work")
			rig.Equal(t, "the upstream that it had", p.status(), "## work...origin/main [ahead 1]")
			rig.Equal(t, "main", p.origin.Git("rev-parse", "main"), p.Git("rev-parse", "main"))
		})
	}
}

func TestAForksBranchGoesToTheForkAndIntoUpstream(t *testing.T) {
	p := onBranch(t)
	fork := gittest.At(t, filepath.Join(p.Home, "fork.git"))
	p.Git("clone", "--quiet", "--bare", p.origin.Dir, fork.Dir)
	p.mate(gittest.Files{"NEWS": "The fork lacks this.\n"})
	p.Git("remote", "rename", "origin", "upstream")
	p.Git("remote", "add", "origin", "https://github.example/me/project.git")
	p.Git("config", "url."+fork.Dir+".insteadOf", "https://github.example/me/project.git")
	p.push().Want(0, "the checks pass on the merge")
	p.wantNoPush()
	rig.Equal(t, "the fork and the head", []string{fork.Git("rev-parse", "half"), p.gh.PRs()[0].Head}, []string{p.Head(), "me:half"})
}

func TestWorkThatHasLandedIsDone(t *testing.T) {
	p := onBranch(t)
	p.mate(half)
	p.mate(gittest.Files{"lib/half.sh": "# Changed since.\n" + halving + "\n"})
	p.Write(gittest.Files{"notes.txt": "milk\n"})
	p.Okstra("ship").Want(0, "nothing to ship")
	p.wantDispatches(0)
	p.wantNoPush()
}

func TestWhatCouldNotBePushedIsRefusedBeforeAnyoneIsPaid(t *testing.T) {
	p := onBranch(t)
	p.Okstra("ship", "nowhere").Want(2, "no branch")
	p.Okstra("ship", "--branch", "other").Want(2, "git branch -m")
	p.Git("branch", "unpushed", "main")
	p.Okstra("ship", "--base", "unpushed").Want(1, "cannot be fetched")
	p.Git("push", "-q", "origin", "half")
	p.Git("commit", "-q", "--amend", "-m", "Halve")
	p.Okstra("ship").Want(1, "never forces", "--force-with-lease origin half")
	p.Git("remote", "remove", "origin")
	p.Okstra("ship").Want(2, "no remote")
	p.wantDispatches(0)
}

func TestABranchThatIsBehindIsToldToPullAndNotToForce(t *testing.T) {
	p := onBranch(t)
	p.Commit("Say more", gittest.Files{"README.md": "Halves.\n"})
	p.Git("push", "-q", "origin", "half")
	p.Git("reset", "-q", "--hard", "HEAD~")
	p.Okstra("ship").Want(1, "git pull origin half")

	unfetched := p.origin.Git("-c", "user.name=Mate", "-c", "user.email=mate@example.com", "commit-tree", "-p", "half", "-m", "Theirs", "half^{tree}")
	p.origin.Git("update-ref", "refs/heads/half", unfetched)
	p.Commit("Mine", gittest.Files{"NEWS": "Halves.\n"})
	p.Okstra("ship").Want(1, "git pull origin half")
	p.wantDispatches(0)
}

func TestSomeoneElsesCommitsRunOnlyWithConsent(t *testing.T) {
	p := onBranch(t)
	p.Git("push", "-q", "origin", "half")
	p.Git("update-ref", "refs/heads/theirs", p.Git("-c", "user.name=Sam", "-c", "user.email=sam@example.com", "commit-tree", "-p", "main", "-m", "Halve", "half^{tree}"))
	p.push("theirs").Want(1, "--run-code")
	p.wantDispatches(0)
	p.push("theirs", "--run-code").Want(0)
	p.wantPushed("theirs")
}

func TestTheFormLeadsWithTheFourVerbs(t *testing.T) {
	p := onBranch(t)
	console := p.Tmux(80, 24).Console
	console.Start(rig.Binary)
	console.WaitFor("n new")
	console.Keys("n")
	rig.Contains(t, "the form", console.WaitFor("From free to dear: check · review · ship · fix"), "‹ fix ›")
	console.Keys("Tab", "Left", "Left", "Left")
	console.WaitFor("‹ check ›")
	console.Keys("Enter")
	rig.Contains(t, "the check", console.WaitFor("Press enter to go back"), "branch half")
	console.Keys("Enter")
	console.WaitFor("‹ check ›")
	console.Keys("Right", "Right")
	console.WaitFor("‹ ship ›")
	console.Keys("Enter")
	console.WaitFor("default/" + task + " · ship")
	p.wantDispatches(0)
}

func TestASecondShipTakesThePlaceOfOneThatOnlyWaits(t *testing.T) {
	p := onBranch(t)
	p.Okstra("ship", "--detach").Want(0)
	p.AwaitNoLead()
	p.push().Want(0)
	p.wantDispatches(2)
	rig.Contains(t, "the task", p.Okstra("list").Want(0).Stdout, "done")
}

func TestARecheckKeepsTheReviewAndAsksNothing(t *testing.T) {
	p := onBranch(t)
	p.Configure(strings.Replace(settings, "sh test.sh", "sh test.sh && test ! -e lib/half.sh", 1))
	p.push().Want(1, "No worker was asked")
	p.Configure(settings)
	p.Okstra("recheck").Want(0, "next: ship")
	p.Okstra("recheck").Want(0, "The review is that of run")
	p.wantDispatches(2)
	p.wantNoPush()
}

func TestAShipThatWaitsDoesNotPushWhatALaterReviewHasFailed(t *testing.T) {
	p := onBranch(t)
	p.Okstra("ship", "--detach").Want(0)
	p.AwaitNoLead()
	p.script(nil, blocker)
	p.Okstra("review").Want(1)
	p.Okstra("answer", task, "C-001", "push").Want(0)
	p.AwaitNoLead()
	rig.Contains(t, "the ship", p.Show(task, "--type", "ship").Summary, "does not allow a release")
	p.wantNoPush()
}

func TestUnpushedCommitsOfMainAreSettledBeforeTheReview(t *testing.T) {
	p := onBranch(t)
	p.Git("switch", "-q", "main")
	p.Commit("wip: keep local", gittest.Files{"notes.txt": "private\n"})
	p.Git("rebase", "-q", "main", "half")
	p.push().Want(3, "wip: keep local")
	p.answer("halt").Want(1, "git rebase --autostash --onto origin/main")
	p.wantDispatches(0)
	p.wantNoPush()

	p.Git("switch", "-q", "main")
	p.push("--task", task).Want(3)
	p.answer("along").Want(0)
	p.wantDispatches(2)
	p.wantPushed("half")
	rig.Contains(t, "the review", p.Calls()[0].Prompt, "+private", "+"+halving)
}

func TestAPlainPushWorksAfterAShip(t *testing.T) {
	p := onBranch(t)
	p.push().Want(0)
	p.Commit("More", gittest.Files{"README.md": "More.\n"})
	p.Git("push", "-q")
	p.wantPushed("half")
}

func TestWorkIsNotListedAsReadyOnceItsBranchHasMoved(t *testing.T) {
	p := onBranch(t)
	p.Okstra("ship").Want(3)
	console := p.Tmux(80, 24).Console
	console.Start(rig.Binary)
	console.WaitFor("ready to ship · ship")
	p.Commit("More", gittest.Files{"README.md": "More.\n"})
	console.WaitFor("moved since it passed · ship")
	p.Okstra("list").Want(0, "Branch half has moved since it passed. To have it checked: okstra ship --task default/"+task)
	p.Git("reset", "-q", "--hard", "HEAD~")
	console.WaitFor("ready to ship · ship")
}

func TestCommitsThatASquashHasMergedAreNotReviewedAgainUnasked(t *testing.T) {
	p := onBranch(t)
	p.Git("push", "-q", "origin", "half")
	p.mate(half)
	p.Commit("Mention half.sh", gittest.Files{"README.md": "Halves.\n"})
	p.push().Want(3, "are in origin/main already")
	_, rebase, _ := strings.Cut(p.answer("halt").Want(1).Stderr, "To leave those commits out: git ")
	p.wantDispatches(0)

	rebase, _, _ = strings.Cut(rebase, "\n")
	p.Git(strings.Fields(rebase)...)
	p.Git("push", "-q", "origin", ":half")
	p.push().Want(0)
	rig.Equal(t, "what was pushed", p.origin.Git("log", "--format=%s", "main..half"), "Mention half.sh")
}
