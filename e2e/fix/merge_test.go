package fix

import (
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// A change of the base that merges cleanly, and that the fix's test cannot bear.
var halving = gittest.Files{"factor": "1\n"}

// factored reads its factor from a file of the base.
var factored = try{"echo $(($1 * $(cat factor)))", `[ "$(sh double.sh 2)" = 4 ]`}

func factorProject(t *testing.T) project {
	p := newProject(t)
	p.Commit("feat: add the factor", gittest.Files{"factor": "2\n"})
	p.Git("push", "--quiet", "origin", "main")
	p.script(factored, factored, nil)
	return p
}

// mate returns someone else's clone.
func (p project) mate() gittest.Repo {
	dir := filepath.Join(p.t.TempDir(), "mate")
	p.Git("clone", "--quiet", "-c", "user.name=Mate", "-c", "user.email=mate@example.com", p.origin.Dir, dir)
	return gittest.At(p.t, dir)
}

// moveBase has someone else push to main.
func (p project) moveBase(files gittest.Files) {
	mate := p.mate()
	mate.Commit("chore: move on", files)
	mate.Git("push", "--quiet")
}

func TestAFixThatFailsOnTheMovedBaseIsNotPushed(t *testing.T) {
	p := factorProject(t)
	p.moveBase(halving)
	p.fix("--action", "push").Want(1, "origin/main has moved on", "`sh double_test.sh` failed", "Nothing was pushed")
	p.handOff().Want(1, "origin/main has moved on", "`sh double_test.sh` failed")
	p.wantNoPush()

	p.moveBase(gittest.Files{"factor": "2\n", "NOTE": "mended\n"})
	tip := p.Git("rev-parse", branch)
	p.handOff().Want(0, "the checks pass on the merge")
	rig.Equal(t, "what was pushed", p.origin.Git("rev-parse", branch), tip)
}

func TestABaseThatMovesWhileYouThinkIsTestedToo(t *testing.T) {
	p := factorProject(t)
	if out := p.fix().Want(3); strings.Contains(out.Stdout+out.Stderr, "moved on") {
		t.Error("the base has not moved yet:", out.Stdout, out.Stderr)
	}
	p.moveBase(halving)
	p.Okstra("answer", task, "C-001", "push").Want(0)
	p.Okstra("resume", task).Want(1, "origin/main has moved on")
	p.wantNoPush()
}

func TestARevisionIsTestedOnTheMovedBase(t *testing.T) {
	p := factorProject(t)
	p.fix("--action", "push").Want(0)
	pushed := p.origin.Git("rev-parse", branch)
	p.moveBase(halving)
	named := try{"n=$(cat factor)\necho $(($1 * n + 0 * $1))\n[ $1 != 0 ] || echo zero", `[ "$(sh double.sh 2)" = 4 ] && sh double.sh 0 | grep -q zero`}
	p.script(named, named, nil)
	p.Okstra("revise", task, "Say zero", "--action", "push").Want(1, "origin/main has moved on")
	rig.Equal(t, "the remote's branch", p.origin.Git("rev-parse", branch), pushed)
}

func TestABaseThatIsRedByItselfHoldsNoFixBack(t *testing.T) {
	p := factorProject(t)
	p.Configure("workers: [alpha, beta]\nmutation: off\nqa: {lint: 'test ! -e junk'}")
	p.moveBase(gittest.Files{"junk": "junk\n"})
	p.fix("--action", "push").Want(0, "has moved on")
	p.wantCode(p.origin, factored)
}

func TestAFixThatWasSquashedIsDone(t *testing.T) {
	p := factorProject(t)
	p.fix("--action", "local").Want(0)
	p.moveBase(gittest.Files{"double.sh": factored.code + "\n", "double_test.sh": factored.cases + "\n", "NOTE": "with more\n"})
	wantLanded := func() {
		t.Helper()
		p.Okstra("run", "release-handoff", "--task", task).Want(0, "already has this work")
		report := p.Show(task)
		rig.Equal(t, "the outcome", []string{report.Verdict, report.Next.Phase}, []string{"landed", schemas.Done})
	}
	p.Okstra("recheck", task).Want(0, "was merged into main")
	wantLanded()

	p.Commit("feat: more", gittest.Files{"more": "more\n"})
	p.handOff().Want(1, "Verify it again")

	p.Git("switch", "--quiet", "main")
	p.Git("branch", "-D", branch)
	wantLanded()
	p.wantNoPush()
}

func TestAFixThatSomeoneElseHasLandedAsksNothing(t *testing.T) {
	p := factorProject(t)
	p.moveBase(gittest.Files{"double.sh": factored.code + "\n", "double_test.sh": factored.cases + "\n"})
	p.fix().Want(0, "already has this work")
	p.wantNoPush()
}

// Each takes the moved base into the checked-out branch.
var takingIn = map[string][]string{"rebase": {"pull", "--quiet", "--rebase", "origin", "main"}, "merge": {"pull", "--quiet", "--no-rebase", "--no-edit", "origin", "main"}}

func TestOnANewerBaseTheReviewStandsAndTheChecksRunAgain(t *testing.T) {
	for name, takeIn := range takingIn {
		t.Run(name, func(t *testing.T) {
			p := factorProject(t)
			p.fix("--action", "local").Want(0)
			paid := len(p.Calls())
			p.moveBase(halving)
			p.Git(takeIn...)
			p.handOff().Want(1, "was put on a newer base", "`sh double_test.sh` failed")
			p.wantNoPush()

			p.moveBase(gittest.Files{"factor": "2\n", "NOTE": "mended\n"})
			p.Git(takeIn...)
			p.handOff().Want(0, "Its review stands")
			rig.Equal(t, "what was pushed and reported", []string{p.origin.Git("rev-parse", branch), p.Show(task).Commit}, []string{p.Head(), p.Head()})
			rig.Equal(t, "dispatches", len(p.Calls()), paid)
			text := p.gh.PRs()[0].Body
			if rig.Contains(t, "the pull request", text, p.Head()[:7]); strings.Contains(text, "move on") {
				t.Error("the base's commit is laid on the branch:", text)
			}
		})
	}
}

func TestOnANewerBaseARevisionIsNotReviewedForTheBasesChanges(t *testing.T) {
	for name, takeIn := range takingIn {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.script(right, right, nil)
			p.fix("--action", "local").Want(0)
			p.moveBase(gittest.Files{"NOTE": "later\n"})
			p.Git(takeIn...)
			p.script(wordy, wordy, nil)
			p.Okstra("revise", task, "Name the argument", "--action", "skip").Want(0)
			report := p.Show(task)
			diff := gittest.At(t, p.RunDir(report)).Read(report.Diff)
			if rig.Contains(t, "the diff", diff, "-"+right.code); strings.Contains(diff, "NOTE") {
				t.Error("the base's change is laid on the branch:", diff)
			}
		})
	}
}

func TestOnANewerBaseItsChangeToTheSameFileNeedsNoReview(t *testing.T) {
	const rest = "\n# 1\n# 2\n# 3\n# 4\n"
	p := newProject(t)
	p.Commit("docs: comment", gittest.Files{"double.sh": "echo $1" + rest + "# old\n"})
	p.Git("push", "--quiet", "origin", "main")
	commented := try{right.code + rest + "# old", right.cases}
	p.script(commented, commented, nil)
	p.fix("--action", "local").Want(0)
	p.moveBase(gittest.Files{"double.sh": "echo $1" + rest + "# new\n"})
	p.Git(takingIn["rebase"]...)
	p.recheck(0, "PASS", 0)
	if summary := p.Show(task).Summary; strings.Contains(summary, "No worker has reviewed") {
		t.Error("the base's change is held against the fix:", summary)
	}
}
