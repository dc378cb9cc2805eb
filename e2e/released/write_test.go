package released

import (
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

var write = flag.Bool("write", false, "have the release that -okstra names write the fixture, which must not exist")

// waitIfAsked is qa.sh. It passes, unless the operator's home has a file that tells it to wait; then it never does.
const waitIfAsked = `[ -e "$HOME/wait-$1" ] || exit 0
: >"$HOME/waiting-$1"
while [ -e "$HOME/wait-$1" ]; do sleep 1; done
exit 1
`

func TestWriteTheFirstFixture(t *testing.T) {
	first.create(t)
	written := t.Run("tasks", func(t *testing.T) {
		p := first.projectIn(t, first.claimOriginalFolder(t))
		p.writeDemos()
		first.save(t, "progress.json", p.ship("shop/shipped"))
		p.wantNobodyNamed("shop/shipped")
		p.writeFinished()
		p.writeInterrupted()
		p.storeTasks()
		p.storeRepository()
	})
	if written {
		first.save(t, "json.json", first.upgraded(t).jsonOutputs(firstJSONCommands()))
	}
}

// writeDemos makes the repository, and has the demo play the six task types that lie off the road to a pull request.
func (p *project) writeDemos() {
	p.Cwd = p.folder.Dir
	for _, taskType := range []string{
		"project-analysis", "feature-analysis", "change-impact-analysis", "improvement-discovery", "requirements-discovery", "technical-verification",
	} {
		p.Okstra("demo", taskType, "--plain", "--fast", "--yes", "--dir", p.folder.Dir).Want(0)
	}
	p.Cwd = p.Dir
	must(p.t, os.Remove(filepath.Join(p.Dir, ".okstra", "config.yaml")))
	p.Commit("test: add a check", gittest.Files{"qa.sh": waitIfAsked})
	p.Git("push", "--quiet", "origin", "main")
	p.Git("switch", "--quiet", "-c", "mine")
	p.Commit("feat: add the part", part("the part\n"))
	p.Git("switch", "--quiet", "main")
}

func (p *project) propose(task string) {
	p.run(planning, task, "Add the part", "--direction", "One file").Want(3, "okstra approve")
}

func (p *project) approve(task string) {
	p.propose(task)
	p.Okstra("approve", task).Want(0)
}

func (p *project) reviewBranch(task string) rig.Result {
	p.Git("switch", "--quiet", "mine")
	defer p.Git("switch", "--quiet", "main")
	return p.run(finalVerification, task, "Add the part", "--base", "main")
}

func (p *project) writeFinished() {
	p.run(optionSelection, "shop/open-pick", rig.Brief).Want(3)
	p.propose("shop/waiting-plan")
	p.approve("shop/approved-plan")

	p.approve("shop/failed-stage")
	p.Script(func(c *rig.Call) any {
		answer := agreeable(p.t)(c)
		if c.Step == schemas.StepExecute {
			gittest.At(p.t, c.Dir).Write(part("something else\n"))
		}
		return answer
	})
	p.run(implementation, "shop/failed-stage").Want(1)

	p.Configure("workers: [alpha, beta]\nqa: {test: exit 1}")
	p.reviewBranch("shop/failed-check").Want(1)
	p.Configure(first.settings)

	p.Script(divided(p.t))
	p.reviewBranch("shop/open-finding").Want(3)
	p.reviewBranch("shop/confirmed-finding").Want(3)
	p.Okstra("answer", "shop/confirmed-finding", "C-001", "It holds").Want(0)
	p.Script(agreeable(p.t))
}

func (p *project) writeInterrupted() {
	p.killAtWorker(schemas.StepAnalyse, errorAnalysis, "shop/mid-analysis", rig.Brief)
	p.killAtWorker(schemas.StepVote, errorAnalysis, "shop/mid-vote", rig.Brief)
	p.killAtWorker(schemas.StepPlanVote, planning, "shop/mid-plan-vote", "Add the part", "--direction", "One file")

	p.approve("shop/mid-review")
	p.killAtWorker(schemas.StepVerify, implementation, "shop/mid-review")

	p.approve("shop/mid-commit")
	p.killAtCommit("shop/mid-commit")

	p.approve("shop/mid-checks")
	p.run(implementation, "shop/mid-checks").Want(0)
	p.killAtCommand("second", "run", finalVerification, "--task", "shop/mid-checks")

	p.reviewBranch("shop/paused-handoff").Want(0)
	p.run(handoff, "shop/paused-handoff").Want(3)
	for _, answer := range [][]string{{"C-001", "push"}, {"C-002", "main"}} {
		p.Okstra("answer", "shop/paused-handoff", answer[0], answer[1]).Want(0)
		p.Okstra("resume", "shop/paused-handoff").Want(3)
	}
}

// killAtWorker kills a run once alpha's answer to step is in the journal, while beta works on it.
func (p *project) killAtWorker(step schemas.Step, taskType, task string, args ...string) {
	p.Script(func(c *rig.Call) any {
		answer := p.release.workers(p.t)(c)
		if c.Step == step && c.Worker == "beta" {
			<-c.Gone
		}
		return answer
	})
	defer p.Script(p.release.workers(p.t))
	before, command := len(p.Calls(step)), []string{"run", taskType}
	if taskType == "fix" || taskType == "review" {
		command = command[1:]
	}
	p.killWhen(func() bool {
		data, _ := os.ReadFile(filepath.Join(p.Dir, ".okstra/tasks", task, "runs", taskType, "001/journal.jsonl"))
		return len(p.Calls(step)) == before+2 && slices.Contains(answered(p.t, string(data)), string(step)+" alpha")
	}, slices.Concat(command, []string{"--task", task}, args))
}

// killAtCommand kills a run while it waits for `sh qa.sh name`.
func (p *project) killAtCommand(name string, args ...string) {
	gittest.At(p.t, p.Home).Write(gittest.Files{"wait-" + name: ""})
	p.killWhen(func() bool {
		_, err := os.Stat(filepath.Join(p.Home, "waiting-"+name))
		return err == nil
	}, args)
	must(p.t, os.Remove(filepath.Join(p.Home, "wait-"+name)))
}

// killAtCommit kills an implementation whose executor has answered, before the lead has committed its work.
func (p *project) killAtCommit(task string) {
	git, err := exec.LookPath("git")
	must(p.t, err)
	bin, usual := gittest.At(p.t, p.t.TempDir()), p.Env
	bin.Write(gittest.Files{"git": "#!/bin/sh\ncase \" $* \" in *' commit '*) exec sh " + p.Dir + "/qa.sh commit ;; esac\nexec " + git + " \"$@\"\n"})
	p.Env = append(slices.Clone(usual), "PATH="+bin.Dir+":"+p.gh.Path())
	p.killAtCommand("commit", "run", implementation, "--task", task)
	p.Env = usual
}

func (p *project) killWhen(there func() bool, args []string) {
	process := p.Start(args...)
	tmuxtest.Poll(p.t, "the place at which to kill okstra "+strings.Join(args, " "), there)
	process.Signal(syscall.SIGKILL)
	process.Wait().Want(-1)
}

// isRecord reports whether a file of a task is one that a fixture keeps as text.
func isRecord(path string) bool {
	return slices.Contains([]string{"brief.md", "task.json", "journal.jsonl", "report.json"}, filepath.Base(path))
}

func (p *project) storeTasks() {
	tasks := gittest.At(p.t, filepath.Join(p.Dir, ".okstra", "tasks"))
	must(p.t, fs.WalkDir(os.DirFS(tasks.Dir), ".", func(path string, _ fs.DirEntry, err error) error {
		if isRecord(path) {
			gittest.At(p.t, p.release.path()).Write(gittest.Files{filepath.Join("tasks", path): tasks.Read(path)})
		}
		return err
	}))
}

func (p *project) storeRepository() {
	bundle, err := filepath.Abs(p.release.path("repository.bundle"))
	must(p.t, err)
	p.Git("bundle", "create", "--quiet", bundle, "--branches", "--remotes")

	var worktrees []worktree
	for line := range strings.Lines(p.Git("worktree", "list", "--porcelain")) {
		dir, ok := strings.CutPrefix(strings.TrimSpace(line), "worktree "+p.folder.Dir+"/")
		if !ok || dir == "project" {
			continue
		}
		tree := gittest.At(p.t, filepath.Join(p.folder.Dir, dir))
		w := worktree{Dir: dir, Branch: tree.Git("branch", "--show-current"), Head: tree.Head(), Uncommitted: gittest.Files{}}
		for path := range strings.FieldsSeq(tree.Git("diff", "--name-only", "HEAD") + "\n" + tree.Git("ls-files", "--others")) {
			w.Uncommitted[path] = tree.Read(path)
		}
		worktrees = append(worktrees, w)
	}
	p.release.save(p.t, "worktrees.json", worktrees)
}

// create makes the fixture's folder, or skips the test.
func (rel release) create(t *testing.T) {
	t.Helper()
	if !*write || *binary == "" {
		t.Skip("only with -write and -okstra")
	}
	must(t, os.Mkdir(rel.path(), 0o755))
}

func (p *project) wantNobodyNamed(approvedTask string) {
	if !strings.Contains(p.journal(p.release.runOf(approvedTask, planning)), `"by":"operator"`) {
		p.t.Fatal("the approval names your account; write the fixture as testdata/README.md says")
	}
}

func (rel release) save(t *testing.T, name string, value any) {
	t.Helper()
	data, err := json.MarshalIndent(value, "", " ")
	must(t, err)
	gittest.At(t, rel.path()).Write(gittest.Files{name: string(data) + "\n"})
}
