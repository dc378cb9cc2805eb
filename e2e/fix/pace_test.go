package fix

import (
	"fmt"
	"path/filepath"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// A meeting is a folder in which commands and workers leave signs, and wait for those of others. Those that take turns never meet.
type meeting struct {
	t   *testing.T
	dir string
}

func (p project) meeting() meeting {
	m := meeting{p.t, gittest.TempDir(p.t)}
	p.Allow(m.dir)
	return m
}

// script leaves one sign, and waits for the others.
func (m meeting) script(sign string, others ...string) string {
	script := fmt.Appendf(nil, "touch %s/%s\n", m.dir, sign)
	for _, other := range others {
		script = fmt.Appendf(script, "until [ -e %s/%s ]; do sleep 0.02; done\n", m.dir, other)
	}
	return string(script)
}

func (m meeting) leave(sign string) { gittest.At(m.t, m.dir).Write(gittest.Files{sign: ""}) }

func (m meeting) await(sign string) {
	tmuxtest.Poll(m.t, sign, func() bool { return disk.Exists(filepath.Join(m.dir, sign)) })
}

func (p project) needsOwnLoopbacks() {
	if kind, _ := sandbox.Detect(); kind != sandbox.Bubblewrap {
		p.t.Skip("commands take turns without bubblewrap")
	}
}

func TestTheBaseRunsBesideTheWorkersAndACandidateIsCheckedWhileAnotherIsWritten(t *testing.T) {
	p := newProject(t)
	m := p.meeting()
	p.Commit("add a suite", gittest.Files{"suite.sh": fmt.Sprintf("if [ -e double_test.sh ]; then\necho >>%s/checks\nelse\n%sfi\n", m.dir, m.script("base", "writing"))})
	p.Configure("workers: [alpha, beta]\nqa: {test: sh suite.sh}")
	p.Script(func(c *rig.Call) any {
		switch {
		case c.Step != schemas.StepExecute:
			return review{}
		case c.Worker == "alpha":
			m.leave("writing")
			m.await("base")
			return p.write(c, right)
		default:
			m.await("checks")
			return p.write(c, wordy)
		}
	})
	p.fix("--action", "skip").Want(0)
	rig.Equal(t, "the suite's runs on the two candidates", gittest.At(t, m.dir).Read("checks"), "\n\n")
	rig.Equal(t, "commits on the branch", p.Git("rev-list", "--count", "HEAD.."+branch), "1")
}

func TestCandidatesAndIndependentCommandsRunSideBySide(t *testing.T) {
	p := newProject(t)
	p.needsOwnLoopbacks()
	m := p.meeting()
	all := []string{"test-0", "test-1", "lint-0", "lint-1"}
	onCandidates := func(name string) string {
		return "[ -e double_test.sh ] || exit 0\n" + m.script(name+"-$(grep -c 'n + n' double.sh)", all...)
	}
	p.Commit("add checks", gittest.Files{"suite.sh": onCandidates("test"), "style.sh": onCandidates("lint")})
	p.Configure("workers: [alpha, beta]\nparallel-commands: 6\nqa: {test: sh suite.sh, lint: sh style.sh}")
	p.script(right, wordy, nil)
	p.fix("--action", "skip").Want(0)
	for _, c := range p.body().Candidates {
		rig.Equal(t, "the verdict on "+c.ID, c.Verdict, "PASS")
	}
}

func TestASuiteThatNamesNoTestsRunsWithTheOldTestsBesideItsRunAtTheHead(t *testing.T) {
	p := newProject(t)
	p.needsOwnLoopbacks()
	m := p.meeting()
	suite := fmt.Sprintf("if [ -e double_test.sh ]; then\n%selif git diff --quiet %s -- double.sh; then\n%selse\n%sfi\n",
		m.script("head", "old"), p.Git("rev-parse", "HEAD"), m.script("base"), m.script("old", "head"))
	p.Commit("add a suite", gittest.Files{"suite.sh": suite})
	p.Configure("workers: [alpha, beta]\nqa: {test: sh suite.sh}")
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepExecute {
			return review{}
		}
		m.await("base")
		return p.write(c, right)
	})
	p.fix("--action", "skip").Want(0)
}

func TestWorkersAreStoppedWhenTheBaseLacksAProgram(t *testing.T) {
	p := newProject(t)
	m := p.meeting()
	p.Commit("add a suite", gittest.Files{"suite.sh": m.script("base", "alpha", "beta") + "no-such-runner\n"})
	p.Configure("workers: [alpha, beta]\nqa: {test: sh suite.sh}")
	p.Script(func(c *rig.Call) any {
		m.leave(c.Worker)
		<-c.Gone
		return rig.Exit(1)
	})
	p.fix().Want(1, "Nothing was built", "`sh suite.sh` cannot run")
	rig.Equal(t, "dispatches", len(p.Calls()), 2)
	for _, span := range p.Show().Timeline {
		if span.Status == schemas.DispatchRunning {
			t.Errorf("%s is still running", span.Worker)
		}
	}
}

func TestACheckThatAPauseCutShortCountsForNothing(t *testing.T) {
	p := newProject(t)
	m := p.meeting()
	p.Commit("add a suite", gittest.Files{"suite.sh": "[ -e double_test.sh ] || exit 0\n" + m.script("checking", "answered")})
	p.Configure("workers: [alpha, beta]\nqa: {test: sh suite.sh}")
	p.Script(func(c *rig.Call) any {
		switch {
		case c.Step != schemas.StepExecute:
			return review{}
		case c.Worker == "beta" && !disk.Exists(filepath.Join(m.dir, "answered")):
			m.await("checking")
			return solution{Questions: []schemas.Question{{Statement: "May it round?"}}}
		default:
			return p.write(c, right)
		}
	})
	p.fix("--action", "skip").Want(3, "May it round?")
	m.leave("answered")
	p.Okstra("answer", task, "C-001", "No").Want(0)
	p.Okstra("resume", task).Want(0)
	rig.Equal(t, "commits on the branch", p.Git("rev-list", "--count", "HEAD.."+branch), "1")
}

func TestTheChecksOfFindingsRunSideBySide(t *testing.T) {
	p := newProject(t)
	p.needsOwnLoopbacks()
	m := p.meeting()
	p.Configure("workers: [alpha, beta]\nparallel-commands: 2")
	p.script(right, right, func(c *rig.Call) any {
		if c.Step == schemas.StepVote {
			return c.AgreeAll()
		}
		other := map[string]string{"alpha": "beta", "beta": "alpha"}[c.Worker]
		claim := fault("A remark of "+c.Worker, right, schemas.ClaimCheck{Command: m.script(c.Worker, other)})
		claim.Severity = schemas.Minor
		return review{Findings: []finding{{Claim: claim}}}
	})
	p.fix("--action", "skip").Want(0)
	m.await("alpha")
	m.await("beta")
}
