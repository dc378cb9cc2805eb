// Package check tests `okstra check` from outside.
package check

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"gopkg.in/yaml.v3"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
)

func TestMain(m *testing.M) { rig.Main(m) }

const suite = `echo 1..1
if [ "$(sh src/double.sh 2)" = 4 ]; then echo "ok 1 - doubles two"; else echo "not ok 1 - doubles two"; exit 1; fi
`

var (
	harmless = gittest.Files{"NOTES": "Doubling is easy.\n"}
	broken   = gittest.Files{"src/double.sh": "echo $(($1 * 3))\n"}
)

// calc returns a project on a branch of its own, whose operator has no config.
func calc(t *testing.T, more gittest.Files) *rig.Project {
	t.Parallel()
	files := gittest.Files{"src/double.sh": "echo $(($1 * 2))\n", "tests/all.sh": suite, "Makefile": "test:\n\t@sh tests/all.sh\n"}
	maps.Copy(files, more)
	p := rig.New(t, files)
	if err := os.Remove(filepath.Join(p.Home, ".config/okstra/config.yaml")); err != nil {
		t.Fatal(err)
	}
	p.Git("switch", "-qc", "work")
	return p
}

type result struct {
	Verdict, Proof, Error string
	Tests                 *struct{ Passed int }
}

func check(t *testing.T, p *rig.Project, code int, verdict string, args ...string) (r result) {
	t.Helper()
	printed := p.Okstra(append([]string{"check", "--json"}, args...)...).Want(code)
	if err := json.Unmarshal([]byte(printed.Stdout), &r); err != nil || r.Verdict != verdict || r.Proof == "" || r.Tests == nil {
		t.Fatalf("want the verdict %s, a proof and the tests (%v):\n%s%s", verdict, err, printed.Stdout, printed.Stderr)
	}
	return r
}

// leftOver lists the records and the checkouts of single checks.
func leftOver(p *rig.Project) []string {
	records, _ := filepath.Glob(filepath.Join(p.Home, ".local/state/okstra/worktrees/*/checks/*"))
	checkouts, _ := filepath.Glob(filepath.Join(p.Home, ".local/state/okstra/worktrees/*/benches/*"))
	return append(records, checkouts...)
}

func TestASuiteThatIsAllRedOnBothSidesIsNotSaidToPass(t *testing.T) {
	p := calc(t, broken)
	p.Write(gittest.Files{"src/double.sh": "echo $(($1 * 5))\n"})
	printed := p.Okstra("check").Want(0, "Proof: none", "Run: 1 command (1 already red).")
	if strings.Contains(printed.Stdout, "pass with") {
		t.Errorf("no test passes, with the change or without:\n%s", printed.Stdout)
	}
}

func TestANewcomersCheckNeedsNothingAndLeavesNothing(t *testing.T) {
	p := calc(t, nil)
	p.Okstra("check").Want(0, "Nothing to check", "okstra check HEAD")
	check(t, p, 0, "no-change")
	check(t, p, 0, "PASS", "HEAD") // the first commit
	rig.Contains(t, "the error", check(t, p, 2, "blocked", "nowhere").Error, "is no commit")

	p.Write(harmless)
	if printed := p.Okstra("check", "--json").Want(0); !strings.Contains(printed.Stdout, `"passed": 1`) || strings.Contains(printed.Stderr, "Left out") {
		t.Errorf("want one test that passed, and no file left out:\n%s%s", printed.Stdout, printed.Stderr)
	}
	if err := os.Remove(filepath.Join(p.Dir, "NOTES")); err != nil {
		t.Fatal(err)
	}

	p.Write(broken)
	state := func() []string {
		return []string{p.Git("--no-optional-locks", "status", "--porcelain", "--ignored"), p.Git("for-each-ref"), p.Read(".git/index")}
	}
	before := state()
	p.Cwd = filepath.Join(p.Dir, "src")
	failed := p.Okstra("check").Want(1, "FAIL: branch work (1 file), with uncommitted work", "doubles two")
	rig.Contains(t, "stderr", failed.Stderr, "qa.test: make test")
	rig.Equal(t, "the checkout", state(), before)
	rig.Equal(t, "what is left", leftOver(p), nil)

	p.Env = append(p.Env, "LANG=ko_KR.UTF-8")
	p.Okstra("check").Want(1, "커밋하지 않은 작업 포함", "입증:")
}

func TestAProjectThatIsNotRecognisedIsToldWhatToWrite(t *testing.T) {
	t.Parallel()
	p := rig.New(t, harmless)
	p.Write(broken)
	p.Okstra("check").Want(2, "qa: {test:", "okstra trust")
}

func TestAChangeDoesNotChooseTheCommandsThatJudgeIt(t *testing.T) {
	const config = ".okstra/config.yaml"
	p := calc(t, gittest.Files{config: "qa: {test: sh tests/all.sh}\n"})
	p.Write(broken)
	for _, own := range []string{"qa: {test: 'true'}\n", "qa: {}\n"} {
		p.Write(gittest.Files{config: own})
		p.Okstra("check").Want(1, "counts as the base has it", "sh tests/all.sh")
	}
	p.Write(gittest.Files{config: "qa: {test: 'false || true'}\n"})
	p.Okstra("trust").Want(0)
	p.Okstra("check").Want(0, "running false || true")
}

func TestCommandsThatNobodyTrustedStayInTheSandbox(t *testing.T) {
	outside := gittest.TempDir(t)
	canary := filepath.Join(outside, "canary")
	p := calc(t, gittest.Files{".okstra/config.yaml": "qa: {test: 'touch " + canary + "'}\nsandbox: {enabled: false}\n"})
	p.Commit("Add notes", harmless)
	said := p.Okstra("check").Stderr
	rig.Contains(t, "stderr", said, "only qa and worktree.setup count", "running touch")
	if _, err := os.Stat(canary); err == nil {
		t.Errorf("the command left the sandbox:\n%s", said)
	}
}

// withKey holds a change back by a hit that the operator may waive.
func withKey() gittest.Files {
	return gittest.Files{"NOTES": "The token is ghp_" + (rand.Text() + rand.Text())[:36] + "\n"}
}

func TestOnlyAnOperatorAtATerminalWaivesForGood(t *testing.T) {
	p := calc(t, nil)
	p.Commit("Note the token", withKey())
	if held := p.Okstra("check").Want(1, "Held for the operator's decision"); strings.Contains(held.Stdout+held.Stderr, "waive") {
		t.Errorf("an agent is told how to waive:\n%s", held.Stdout)
	}
	p.Okstra("check", "--waive", " ").Want(2, "needs your reason")
	check(t, p, 0, "PASS", "--waive", "Says the agent")
	check(t, p, 1, "held")

	pane := p.Tmux(80, 24).Start("sh", "-c", `"$0" check; "$0" check --waive "It is revoked"; echo "exit $?"; cat`, rig.Binary)
	pane.WaitFor("exit 0")
	rig.Contains(t, "the terminal", pane.History(), "okstra check --waive 'your reason'")
	p.Okstra("check").Want(0, "revoked")

	p.Write(broken)
	p.Okstra("check", "--waive", "So is that").Want(1, "Nothing was waived")
	p.Git("checkout", "-q", "-B", "other")
	p.Git("checkout", "-q", ".")
	check(t, p, 1, "held")
}

func TestAStoppedCheckIsClearedAwayAndAnotherRunsBesideIt(t *testing.T) {
	p := calc(t, nil)
	p.Configure("qa: {test: 'test ! -e WAIT || sleep 600'}")
	p.Commit("Add notes", harmless)
	p.Write(gittest.Files{"WAIT": ""})
	start := func() *rig.Process {
		waiting := p.Start("check")
		waiting.WaitFor("running test")
		return waiting
	}
	interrupted := start()
	interrupted.Signal(syscall.SIGINT)
	interrupted.Wait().Want(130)
	rig.Equal(t, "what is left", leftOver(p), nil)

	killed := start()
	beside := p.Start("check", "HEAD")
	beside.WaitFor("0:")
	killed.Signal(syscall.SIGKILL)
	killed.Wait()
	beside.Wait().Want(0)
	tmuxtest.Poll(t, "a later check to clear up", func() bool {
		p.Okstra("check", "HEAD").Want(0)
		return leftOver(p) == nil
	})
}

// The checkout is that of a pull request in GitHub Actions: a merge that others made, on no branch.
func TestTheManualsWorkflowJudgesAPullRequest(t *testing.T) {
	theirs := calc(t, nil)
	theirs.Commit("Note the token", withKey())
	theirs.Git("switch", "-q", "--detach", "main")
	theirs.Git("merge", "-q", "--no-ff", "-m", "Merge", "work")
	theirs.Git("update-ref", "refs/pull/1/merge", "HEAD")
	checkOut := func(depth ...string) *rig.Project {
		clone := gittest.At(t, gittest.TempDir(t))
		clone.Git("init", "-q")
		clone.Git("remote", "add", "origin", "file://"+theirs.Dir)
		clone.Git(append(append([]string{"fetch", "-q"}, depth...), "origin", "+refs/heads/*:refs/remotes/origin/*", "+refs/pull/1/merge:refs/remotes/pull/1/merge")...)
		clone.Git("checkout", "-q", "--detach", "pull/1/merge")
		return rig.In(t, clone)
	}
	var workflow struct {
		Jobs struct {
			Check struct{ Steps []struct{ Run string } }
		}
	}
	if err := yaml.Unmarshal([]byte(rig.Example(t, "check.md", "pull_request:")), &workflow); err != nil {
		t.Fatal(err)
	}
	steps := workflow.Jobs.Check.Steps
	wantStep := func(p *rig.Project, waiver string, code int, says string) {
		t.Helper()
		step := exec.Command("sh", "-ec", `okstra() { "$OKSTRA" "$@"; }; `+steps[len(steps)-1].Run)
		step.Dir, step.Env = p.Dir, append(slices.Clone(p.Env), "OKSTRA="+rig.Binary, "GITHUB_BASE_REF=main", "WAIVER="+waiver)
		if said, _ := step.CombinedOutput(); step.ProcessState.ExitCode() != code || !bytes.Contains(said, []byte(says)) {
			t.Errorf("exit code %d, want %d and %q:\n%s", step.ProcessState.ExitCode(), code, says, said)
		}
	}
	p := checkOut()
	wantStep(p, "", 1, "Held")
	wantStep(p, "sam", 0, "sam")
	check(t, p, 1, "held", "HEAD", "--base", "main")
	wantStep(checkOut("--depth=1"), "", 2, "git fetch --unshallow")

	p.Configure("sandbox: {network: true}")
	p.Okstra("check").Want(2, "sandbox.network", "okstra check --run-code")
}
