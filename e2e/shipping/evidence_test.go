package shipping

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/sandbox"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestNoStageStartsWithoutApproval(t *testing.T) {
	s := newShop(t)
	s.implement("Add the parts").Want(1, "has no plan")
	s.propose(planOf(stage(1)))
	s.implement().Want(3, "okstra approve "+task)
	s.implement("--approve", "--dry-run").Want(0, "executor")
	s.implement("--approve", "--stage", "7").Want(2, "no stage 7")
	s.implement("--approve", "--base", "nowhere").Want(2, "nowhere")
	s.implement().Want(3, "not approved")
	rig.Equal(t, "executors", len(s.Calls(schemas.StepExecute)), 0)
	rig.Equal(t, "branches", s.Git("branch", "--format=%(refname:short)"), "main")

	s.implement("--approve").Want(0)
	s.want("PASS", finalVerification)
	s.implement().Want(0, "every stage is finished")
	rig.Equal(t, "executors", len(s.Calls(schemas.StepExecute)), 1)
}

func TestAPlanChangedAfterApprovalIsUnapproved(t *testing.T) {
	s := approved(t, stage(1))
	folder := gittest.At(t, s.RunDir(s.Show(task)))
	published := folder.Read("report.json")
	folder.Write(gittest.Files{"report.json": strings.ReplaceAll(published, "sh tests/part1.sh", "true")})
	s.implement("--approve").Want(3, "not approved")

	folder.Write(gittest.Files{"report.json": published})
	s.propose(planOf(stage(1), stage(2)))
	s.implement().Want(3, "not approved")
}

func TestAFalseClaimOfGreenTestsFailsAndAFixRunMendsIt(t *testing.T) {
	s := approved(t, stage(1))
	s.act(s.writes(gittest.Files{"part1.txt": "wrong\n"}, schemas.ClaimedCheck{Command: "sh tests/part1.sh", Result: schemas.Pass}))
	s.implement().Want(1, "the executor claimed PASS")
	failed := s.want("FAIL", implementation)
	rig.Equal(t, "status", failed.Status, schemas.Blocked)
	if _, err := os.Stat(filepath.Join(s.Dir, ".okstra", "glossary.md")); err == nil {
		t.Error("the glossary was saved before a stage passed")
	}

	s.act(nil)
	s.Okstra("run", "--task", task).Want(0)
	fixed := body[record](t, s.want("PASS", finalVerification))
	rig.Contains(t, "the fix run's prompt", s.Calls(schemas.StepExecute)[1].Prompt, `"fix"`, "the executor claimed PASS")
	rig.Equal(t, "base", fixed.Base, s.Head())
	rig.Equal(t, "commits", s.Git("log", "--format=%s", "main.."+fixed.Branch), "fix: address the review of add part 1\nfeat: add part 1")
	rig.Equal(t, "trail", fixed.Trail, []trace{{
		Requirement: "R-001", Statement: "There is part1.txt", Step: "1.2 GREEN: write the part",
		Commits: []string{failed.Commit[:10], fixed.Head[:10]}, Test: "sh tests/part1.sh: passed", Verdict: "PASS",
	}})
	rig.Contains(t, "the glossary", s.Read(".okstra/glossary.md"), "a file of the shop")
	rig.Contains(t, "the decision", s.Read(".okstra/decisions/0001-parts-are-files.md"), "One file each.")
	s.Okstra("verify", task).Want(0)
}

func TestTheLeadsOwnChecksDecide(t *testing.T) {
	for name, c := range map[string]struct {
		files            gittest.Files
		config, validate string
		conformance      schemas.Conformance
		verdict, says    string
	}{
		"a test that already passed on the base": {files: gittest.Files{"tests/part1.sh": "true\n"}, verdict: "FAIL", says: "already pass"},
		"a test that only misses a file": {
			files: gittest.Files{"tests/part1.sh": "test -f part1.txt || no-such-program\n"}, verdict: "FAIL", says: "only look for part1.txt",
		},
		"a pass that rests on an ignored file": {
			files: gittest.Files{".env": "x", "tests/part1.sh": "test -f .env\n"}, verdict: "FAIL", says: "exit code 1",
		},
		"failing validation":  {validate: "test -f missing", verdict: "FAIL", says: "validation `test -f missing` failed"},
		"failing qa":          {config: "qa: {lint: exit 4}", verdict: "FAIL", says: "qa `exit 4` failed"},
		"failing conformance": {conformance: schemas.Conformance{Command: "echo QA-RESULT: FAIL"}, verdict: "FAIL", says: "QA-RESULT: FAIL"},
		"conformance, with its service": {
			conformance: schemas.Conformance{Command: "echo QA-RESULT: FAIL", NeedsService: true}, verdict: "FAIL", says: "QA-RESULT: FAIL",
			config: "services: {db: {command: 'socat TCP4-LISTEN:$PORT,bind=127.0.0.1,fork EXEC:true'}}",
		},
		"conformance, as advice": {conformance: schemas.Conformance{Command: "echo QA-RESULT: FAIL", NeedsService: true}, verdict: "PASS"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("socat"); err != nil && strings.Contains(c.config, "socat") {
				t.Skip("socat is not installed")
			}
			one := stage(1)
			if c.validate != "" {
				one.Validation = []string{c.validate}
			}
			if c.conformance.Command != "" {
				one.Conformance = c.conformance
			}
			s := approved(t, one)
			s.Configure("workers: [alpha, beta]\n" + c.config)
			script := s.writes(c.files)
			script[schemas.StepReport] = always(rig.Exit(1)) // the verdict needs no report writer
			s.act(script)
			result := s.implement()
			if c.verdict == "PASS" {
				result.Want(0)
				s.want(c.verdict, finalVerification)
				return
			}
			result.Want(1, c.says)
			s.want(c.verdict, implementation)
		})
	}
}

func TestACommandThatRewritesFilesIsRefused(t *testing.T) {
	s := approved(t, stage(1))
	s.Configure("workers: [alpha, beta]\nqa: {lint: eslint --fix .}")
	s.implement().Want(2, "rewrites files (--fix)")
	rig.Equal(t, "executors", len(s.Calls(schemas.StepExecute)), 0)
}

func TestAnEmptyDiffNeverPasses(t *testing.T) {
	s := approved(t, stage(1))
	s.Configure("workers: [alpha, beta]\nworktree: {setup: echo built | tee setup.log README.md}")
	s.act(acts{schemas.StepExecute: func(c *rig.Call) any {
		gittest.At(t, c.Dir).Git("commit", "--allow-empty", "-m", "feat: nothing")
		return schemas.Execution{Summary: "All done."}
	}})
	s.implement().Want(1, "changed nothing")
	rig.Equal(t, "status", s.Show(task).Status, schemas.ContractViolated)
	rig.Equal(t, "verifiers", len(s.Calls(schemas.StepVerify)), 0)
}

func TestNoVerifierVerdictMeansBlocked(t *testing.T) {
	s := approved(t, stage(1))
	s.act(acts{schemas.StepVerify: onlyBeta(rig.Raw(`{"findings": []}`), rig.Exit(1))})
	s.implement().Want(1, "no verifier's verdict", "verdict is missing")
	rig.Equal(t, "status", s.want("blocked", "error-analysis").Status, schemas.Blocked)
	s.run(finalVerification).Want(1, "stage 1 is not finished")
}

func TestVerifiersSeeTheEvidenceAndOnlyBlockingFindingsFail(t *testing.T) {
	s := approved(t, stage(1))
	script := s.writes(gittest.Files{"메모 1.txt": "TODO: price\n"})
	script[schemas.StepVerify] = onlyBeta(review(schemas.Fail, finding(schemas.Major)), review(schemas.Pass))
	s.act(script)
	s.implement().Want(1, "F-001 the part has no price")
	r := s.want("FAIL", implementation)
	for _, step := range []schemas.Step{schemas.StepVerify, schemas.StepVote} {
		rig.Contains(t, string(step)+" prompt", s.Calls(step)[0].Prompt,
			"+part 1", "without the change `sh tests/part1.sh` failed, as they must", "Edits outside the plan:\n- 메모 1.txt", "메모 1.txt: TODO: price")
	}
	rig.Contains(t, "the saved diff", gittest.At(t, s.RunDir(r)).Read(r.Diff), "+++ b/part1.txt")

	s.act(nil)
	s.implement().Want(1, "changed nothing in the fix run")

	script = s.writes(gittest.Files{"part1.txt": "part 1, for 5\n"})
	script[schemas.StepVerify] = always(review(schemas.Pass, finding(schemas.Minor)))
	s.act(script)
	s.implement().Want(0)
	rig.Contains(t, "the fix run's prompt", s.Calls(schemas.StepExecute)[2].Prompt, "the part has no price")
}

func TestAnUndecidedFindingIsTheOperators(t *testing.T) {
	for answer, want := range map[string][2]string{"It holds": {"FAIL", implementation}, "It does not hold": {"PASS", finalVerification}} {
		t.Run(answer, func(t *testing.T) {
			s := approved(t, stage(1))
			s.act(acts{schemas.StepVerify: onlyBeta(review(schemas.Fail, finding(schemas.Major)), review(schemas.Pass)), schemas.StepVote: disagree})
			s.implement().Want(3, "Does it hold?")
			s.implement().Want(3, "okstra answer")
			s.Okstra("answer", task, s.question().ID, answer).Want(0)
			s.want(want[0], want[1])
		})
	}
}

func TestAnotherStageDoesNotLetAnUndecidedFindingLapse(t *testing.T) {
	s := approved(t, stage(1), stage(2))
	s.act(acts{schemas.StepVerify: onlyBeta(review(schemas.Fail, finding(schemas.Major)), review(schemas.Pass)), schemas.StepVote: disagree})
	s.implement().Want(3, "Does it hold?")
	s.act(nil)
	s.implement().Want(3, "stage 1 waits for your word")
	s.implement("--stage", "2").Want(3, "stage 1 waits for your word")
	s.Okstra("answer", task, s.question().ID, "It does not hold").Want(0)
	s.implement().Want(0, "Stage 2 (add part 2) passed")
}

func TestASecretInAQACommandIsRunButNotStored(t *testing.T) {
	const secret = "made-up-0123456789"
	s := approved(t, stage(1))
	s.Env = append(s.Env, "SHOP_TOKEN="+secret)
	s.Configure("workers: [alpha, beta]\nsandbox: {env: [SHOP_TOKEN]}\nqa: {test: test $SHOP_TOKEN = " + secret + "}")
	for _, taskType := range []string{implementation, finalVerification} {
		s.run(taskType).Want(0)
		if journal := gittest.At(t, s.RunDir(s.Show(task))).Read("journal.jsonl"); strings.Contains(journal, secret) {
			t.Errorf("the journal of %s holds the secret", taskType)
		}
	}
}

func TestAVerifierCannotEditTheStage(t *testing.T) {
	for name, c := range map[string]struct {
		config, says string
		code         int
	}{
		"one that only reads is caught": {"run-checks: false", "contract-violated", 1},
		"one that tests has a copy":     {"", "Stage 1 (add part 1) passed", 0},
	} {
		t.Run(name, func(t *testing.T) {
			if kind, _ := sandbox.Detect(); kind == sandbox.None && c.code == 0 {
				t.Skip("reviewers only read where there is no sandbox")
			}
			s := approved(t, stage(1))
			s.Configure("workers: [alpha, beta]\n" + c.config)
			s.act(acts{schemas.StepVerify: func(c *rig.Call) any {
				s.write(c, gittest.Files{"part1.txt": "better\n"})
				return review(schemas.Pass)
			}})
			s.implement().Want(c.code, c.says)
			rig.Equal(t, "the part", gittest.At(t, s.worktrees()[0].Dir).Read("part1.txt"), "part 1\n")
		})
	}
}

func TestCopyAndSetupMakeEveryTreeReadyAndStayOutOfCommits(t *testing.T) {
	one := stage(1)
	one.Validation = []string{"test -f .env && test -f built && echo x > artefact"}
	s := approved(t, one)
	s.Write(gittest.Files{".env": "PORT=1\n"})
	s.Configure("workers: [alpha, beta]\nworktree: {copy: [.env], setup: cp .env built}")
	s.act(acts{schemas.StepExecute: func(c *rig.Call) any {
		rig.Equal(t, "what setup built", gittest.At(t, c.Dir).Read("built"), "PORT=1\n")
		rig.Contains(t, "the executor's environment", strings.Join(c.Env, "\n"), "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=")
		return s.write(c, work(1))
	}})
	s.implement("--executor", "gamma").Want(0)
	rig.Equal(t, "executor", s.Calls(schemas.StepExecute)[0].Worker, "gamma")
	rig.Equal(t, "files", body[record](t, s.Show(task)).Files, []string{"part1.txt", "tests/part1.sh"})
	s.run(finalVerification).Want(0)
	s.run(handoff, "--action", "skip").Want(0)
}
