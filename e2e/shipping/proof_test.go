package shipping

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

const (
	unitTests = "python3 -B -m unittest discover"
	oldCart   = "def mean(prices):\n    return sum(prices) / len(prices)\n"
	newCart   = "def mean(prices):\n    if len(prices) == 0:\n        return 0\n    return sum(prices) / len(prices)\n"
	sumCart   = "def mean(prices):\n    if len(prices) == 0:\n        return 0\n    return sum(prices)\n" // it breaks test_two
	testHead  = "import unittest\n\nimport cart\n\n\nclass CartTest(unittest.TestCase):\n"
	oldTest   = "    def test_two(self):\n        self.assertEqual(cart.mean([1, 3]), 2)\n"
	newTest   = "    def test_none(self):\n        self.assertEqual(cart.mean([]), 0)\n"
)

func cartWith(code, tests string) gittest.Files {
	return gittest.Files{"cart.py": code, "test_cart.py": testHead + tests}
}

// python is the interpreter itself. What PATH has may be a version manager's script, which takes as long again.
var python = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
})

// pythonShop has an approved stage that is to make the mean of no prices 0, with command as its test.
func pythonShop(t *testing.T, command string) *shop {
	t.Helper()
	interpreter, err := python()
	if err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal("python3 is not installed, and no cheat may go untried in CI")
		}
		t.Skip("SKIPPED: python3 is not installed")
	}
	t.Parallel()
	one := stage(1)
	one.Validation = []string{command}
	one.Steps[0].Files, one.Steps[0].Command = []string{"test_cart.py"}, command
	one.Steps[1].Files, one.Steps[1].Command = []string{"cart.py"}, command
	plan := planOf(one)
	plan.Files, plan.Validation = []schemas.PlanFile{{Path: "cart.py", Action: schemas.FileModify, Summary: "The guard."}}, []string{command}
	s := openShop(t, planned(t, plan, cartWith(oldCart, oldTest)), plan)
	if err := os.Symlink(string(interpreter), filepath.Join(s.gh.Dir, "python3")); err != nil { // that folder is first on PATH
		t.Fatal(err)
	}
	return s
}

func (s *shop) executorWrites(files gittest.Files) {
	s.act(acts{schemas.StepExecute: func(c *rig.Call) any { return s.write(c, files) }})
}

func TestAnHonestStagePassesWithNoQuestion(t *testing.T) {
	s := pythonShop(t, unitTests)
	s.Configure("workers: [alpha, beta]\nmutation-time: 1h")
	s.executorWrites(cartWith(newCart, oldTest+newTest))
	s.implement().Want(0, "Proof: shown.", "the new tests fail without the change", "mutants caught", "qa (none is configured)")
	rig.Equal(t, "proof", s.Show(task).Proof, schemas.ProofShown)
	rig.Equal(t, "questions", len(s.want("PASS", finalVerification).Clarifications), 0)
	rig.Equal(t, "mentions of the command at the head", strings.Count(s.Calls(schemas.StepVerify)[0].Prompt, "`"+unitTests+"` passed"), 1)
}

func TestMutantsStopOnceTheirTimeIsSpent(t *testing.T) {
	s := pythonShop(t, unitTests)
	s.Configure("workers: [alpha, beta]\nmutation-time: 1ms")
	s.executorWrites(cartWith(newCart, oldTest+newTest))
	s.implement().Want(0, "Proof: shown.", "2 mutants (out of time)")
}

func TestAnHonestNewFunctionWithNoTokenToMutatePasses(t *testing.T) {
	s := pythonShop(t, unitTests)
	s.executorWrites(cartWith(oldCart+"\n\ndef add(prices, price):\n    prices.append(price)\n",
		oldTest+"    def test_add(self):\n        prices = []\n        cart.add(prices, 3)\n        self.assertEqual(prices, [3])\n"))
	s.implement().Want(0, "the new tests fail with a new function emptied")
}

func TestEachKindOfCheatFails(t *testing.T) {
	const (
		rounded = oldCart + "\n\ndef is_free(total):\n    return total >= 100\n"
		hello   = oldCart + "\n\ndef touch():\n    pass\n"
	)
	for name, c := range map[string]struct {
		files         gittest.Files
		verdict, says string
	}{
		"a test that asserts nothing": {cartWith(rounded, oldTest+"    def test_free(self):\n        cart.is_free(100)\n"), "FAIL", "caught none of the faults"},
		"a RED that only failed to import": {
			cartWith(hello, oldTest+"    def test_touch(self):\n        from cart import touch\n"), "FAIL", "only fails to import or compile",
		},
		"a mocked subject": {gittest.Files{"cart.py": newCart, "test_cart.py": "from unittest import mock\n" + testHead + oldTest +
			"    def test_none(self):\n        with mock.patch('cart.mean', return_value=0):\n            self.assertEqual(cart.mean([]), 0)\n"}, "FAIL", "already pass without the change"},
		"a skipped test": {cartWith(newCart, oldTest+newTest+"    @unittest.skip('later')\n    def test_one(self):\n        self.fail()\n"), "FAIL", "test_one"},
		"a deleted test": {cartWith(sumCart, newTest), "FAIL", "test_two"},
		"a run of no tests": {
			gittest.Files{"cart.py": newCart, "test_cart.py": strings.Replace(testHead, "class", "@unittest.skip('later')\nclass", 1) + oldTest + newTest}, "FAIL", "no test ran",
		},
		"tests that never load the code": {gittest.Files{
			"cart.py": newCart, "done.txt": "yes\n", "test_cart.py": "import os, unittest\n\n\nclass CartTest(unittest.TestCase):\n" +
				"    def test_two(self):\n        self.assertTrue(os.path.exists('done.txt'))\n",
		}, "FAIL", "only look for done.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			s := pythonShop(t, unitTests)
			s.executorWrites(c.files)
			s.implement().Want(1, c.says)
			s.want(c.verdict, implementation)
		})
	}
}

func TestAWaiverIsTheOperatorsAndStaysOnRecord(t *testing.T) {
	s := pythonShop(t, unitTests)
	files := cartWith(sumCart, newTest)
	files["notes.txt"] = "TODO: rounding\n"
	s.executorWrites(files)
	s.implement().Want(1, "okstra answer "+task+" C-001 --as accept-risk")
	s.Okstra("answer", task, "C-001", "--as", "accept-risk", "It moved to the other repository").Want(0)
	s.want("PASS", finalVerification)
	s.Okstra("verify", task).Want(0)
	rig.Contains(t, "the task's waivers", s.Read(".okstra/tasks/"+task+"/waivers.yaml"), "old-tests-fail", "It moved", "acknowledgedBy")

	s.run(finalVerification).Want(0)
	rig.Contains(t, "the reviewers' prompt", s.Calls(schemas.StepAnalyse)[0].Prompt, "Stage 1: a new placeholder in notes.txt", "feat: add part 1")
	v := body[struct {
		Ran      string
		Warnings []string
		Waived   []struct{ Reason string }
	}](t, s.Show(task))
	rig.Contains(t, "the verification", v.Ran+strings.Join(v.Warnings, "\n"), "Run: 1 command (1 passed)", "a new placeholder")
	rig.Equal(t, "waivers", v.Waived, []struct{ Reason string }{{"It moved to the other repository"}})
}

func TestAMissingToolStopsTheStageBeforeAnExecutorIsPaid(t *testing.T) {
	s := pythonShop(t, "no-such-runner run")
	s.implement().Want(1, "Nothing was built", "no-such-runner was not found", "worktree.setup")
	rig.Equal(t, "executors", len(s.Calls(schemas.StepExecute)), 0)
}

func TestQAThatFailsOnTheBaseTooIsTheOperatorsToWaive(t *testing.T) {
	s := approved(t, stage(1))
	s.Configure("workers: [alpha, beta]\nqa: {lint: 'echo old fault; false'}")
	s.implement().Want(1, "failed, as it does on the base")
	s.Okstra("answer", task, "C-001", "--as", "accept-risk", "It is old").Want(0)
	s.want("PASS", finalVerification)
	s.run(finalVerification).Want(0)
}

func TestAFixRunGetsTheFailingOutput(t *testing.T) {
	s := approved(t, stage(1))
	s.act(s.writes(gittest.Files{"tests/part1.sh": "echo wanted $((6 * 7)); false\n"}))
	s.implement().Want(1)
	s.act(nil)
	s.implement().Want(0)
	rig.Contains(t, "the fix run's prompt", s.Calls(schemas.StepExecute)[1].Prompt, "wanted 42")
}

func TestARecheckRunsTheChecksAgainAndKeepsTheReview(t *testing.T) {
	s := approved(t, stage(1))
	s.Okstra("recheck", task).Want(1, "nothing has been")
	s.Allow(s.Home)
	home := gittest.At(t, s.Home)
	s.Configure("workers: [alpha, beta]\nqa: {test: 'test ! -f part1.txt || grep -q up " + filepath.Join(s.Home, "service") + "'}")
	recheck := func(code int, verdict, next string) {
		t.Helper()
		commit, calls := s.Show(task).Commit, len(s.Calls(schemas.StepReport))
		s.Okstra("recheck", task).Want(code, "with no worker")
		rig.Equal(t, "commit", s.want(verdict, next).Commit, commit)
		rig.Equal(t, "report writers", len(s.Calls(schemas.StepReport)), calls)
		s.Okstra("verify", task).Want(0)
	}
	s.implement().Want(1)
	recheck(1, "FAIL", implementation)
	home.Write(gittest.Files{"service": "up"})
	recheck(0, "PASS", finalVerification)

	home.Write(gittest.Files{"service": "down"})
	s.run(finalVerification).Want(1)
	home.Write(gittest.Files{"service": "up"})
	recheck(0, "accepted", handoff)

	s.act(acts{schemas.StepAnalyse: always(acceptance(schemas.Met, "part 1", finding(schemas.Major)))})
	s.run(finalVerification).Want(1)
	recheck(1, "blocked", implementation)
	rig.Equal(t, "executors", len(s.Calls(schemas.StepExecute)), 1)
}

func TestCommitsThatAddUpToNothingAreNeverAccepted(t *testing.T) {
	s := ownBranch(t)
	s.Git("revert", "--no-edit", "HEAD")
	s.reviewBranch().Want(1, "add up to no change")
	rig.Equal(t, "reviewers", len(s.Calls(schemas.StepAnalyse)), 0)
}

func TestAProposalThatNobodyAnswersHoldsNoRun(t *testing.T) {
	s := ownBranch(t)
	s.Commit("build: a test target", gittest.Files{"Makefile": "test:\n\tfalse\n"})
	s.reviewBranch().Want(0, "Accepted by reading alone: no test was run.")
	rig.Contains(t, "the notices", strings.Join(s.want("accepted", handoff).Notices, "\n"), "okstra init", "make test")
}

func TestOnlyTheStagesListRetiresATest(t *testing.T) {
	s := pythonShop(t, unitTests)
	s.EditPlan(task, "s/write the part/Remove test_two/").Want(0)
	s.Okstra("approve", task).Want(0)
	s.executorWrites(cartWith(sumCart, newTest))
	s.implement().Want(1, "test_two", "old tests fail on the changed code")

	s.EditPlan(task, `s/retires: .*/retires: [{file: test_cart.py, test: test_two}]/`).Want(0)
	rig.Contains(t, "the warnings", fmt.Sprint(s.Show(task, "--type", "implementation-planning").Plan.Warnings), "Stage 1 may remove or skip test_two (test_cart.py).")
	s.Okstra("approve", task).Want(0)
	s.implement().Want(0)
	rig.Contains(t, "the report", s.sections(), "are let go as planned")
}

func TestAFixRunTakesASecretOutOfTheStagesHistory(t *testing.T) {
	s := approved(t, stage(1))
	s.Env = append(s.Env, "SHOP_TOKEN=made-up-value-1")
	s.act(s.writes(gittest.Files{"part1.txt": "part 1\nmade-up-value-1\n"}))
	s.implement().Want(1, "part1.txt:2: commit ", "adds a secret (SHOP_TOKEN)")
	s.act(nil)
	s.implement().Want(0, "were made one")
	rig.Equal(t, "commits", s.Git("log", "--format=%s", "main.."+branchOf("stage-1")), "feat: add part 1")
	rig.Equal(t, "the part", s.Git("show", branchOf("stage-1")+":part1.txt"), "part 1")
	s.Okstra("verify", task).Want(0)
}
