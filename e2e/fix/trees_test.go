package fix

import (
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestEachReviewerHasEveryCandidateInATreeThatIsSetUp(t *testing.T) {
	if kind, _ := sandbox.Detect(); kind == sandbox.None {
		t.Skip("reviewers only read where there is no sandbox")
	}
	p := newProject(t)
	p.Commit("ignore what is installed", gittest.Files{".gitignore": "installed\n"})
	p.Configure("workers: [alpha, beta]\nworktree: {setup: echo yes >installed}")
	p.script(right, wordy, func(c *rig.Call) any {
		tree := gittest.At(t, c.Dir)
		rig.Equal(t, "what is installed for "+c.Worker, tree.Read("installed"), "yes\n")
		rig.Equal(t, "the code that "+c.Worker+" begins with", tree.Read("double.sh"), "echo $1\n")
		if disk.Exists(filepath.Join(c.Dir, "mine_test.sh")) {
			t.Errorf("%s found another reviewer's file", c.Worker)
		}
		tree.Write(gittest.Files{"mine_test.sh": "true\n"})
		for _, candidate := range []try{right, wordy} {
			tree.Git("switch", idWith(c, candidate))
			rig.Equal(t, "a candidate's code", tree.Read("double.sh"), candidate.code+"\n")
		}
		tree.Write(gittest.Files{"double.sh": "spoiled\n"})
		return review{Prefer: idWith(c, right)}
	})
	p.fix("--action", "skip").Want(0)
	p.wantCode(p.Repo, right)
	rig.Equal(t, "the files on the branch", p.Git("diff", "--name-only", "HEAD", branch), "double.sh\ndouble_test.sh")
}

func TestReviewersOnlyReadWhereTheOperatorHasNotLetModelsRunThings(t *testing.T) {
	for _, setting := range []string{"run-checks: false", "sandbox: {enabled: false}"} {
		t.Run(setting, func(t *testing.T) {
			p := newProject(t)
			p.Configure("workers: [alpha, beta]\n" + setting)
			p.script(right, wordy, func(c *rig.Call) any {
				if !strings.Contains(c.Prompt, "read-only copy") || strings.Contains(c.Prompt, "git switch") {
					t.Errorf("%s was let write:\n%s", c.Worker, c.Prompt)
				}
				return review{}
			})
			p.fix("--action", "skip").Want(0)
			rig.Equal(t, "dispatches", len(p.Calls()), 4)
		})
	}
}

func TestHousekeepingWorksBesideALiveFix(t *testing.T) {
	p := newProject(t)
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepExecute {
			return review{}
		}
		p.Okstra("worktrees").Want(0, "a run is going")
		return p.write(c, right)
	})
	over := make(chan rig.Result, 1)
	running := p.Start("fix", "double.sh does not double", "--task", task, "--action", "push")
	go func() { over <- running.Wait() }()
	for len(over) == 0 {
		p.Okstra("gc", "--yes").Want(0)
		p.Okstra("worktrees", "--json").Want(0)
	}
	(<-over).Want(0)
	p.wantCode(p.origin, right)
	rig.Equal(t, "the branches that are left", p.Git("for-each-ref", "--format=%(refname:short)", "refs/heads"), "main\n"+branch)
}
