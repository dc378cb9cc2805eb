package fix

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// checkout is all that the operator could lose.
func (p project) checkout() string {
	return strings.Join([]string{p.Git("rev-parse", "HEAD"), p.Git("status", "--porcelain", "--branch"), p.Git("diff"), p.Git("diff", "--cached"), p.Git("stash", "list")}, "\n")
}

func (p project) pickedBy() string {
	b := p.body()
	for _, c := range b.Candidates {
		if c.ID == b.Picked {
			return c.Worker
		}
	}
	return ""
}

func TestWorkersGoOnFromUncommittedWork(t *testing.T) {
	p := newProject(t)
	p.Write(gittest.Files{"double.sh": "echo $(($1 * 3))\n"})
	p.Git("add", "double.sh")
	p.Write(gittest.Files{"double.sh": ". ./factor.sh\necho $(($1 + factor))\n", "factor.sh": "factor=2\n", ".env": "API_TOKEN=made-up-value-0123456789\n"})
	before, finished := p.checkout(), try{". ./factor.sh\necho $(($1 * factor))", right.cases}
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepExecute {
			rig.Contains(t, "what reviewers see", c.Prompt, "+factor=2")
			return review{}
		}
		found, _ := os.ReadFile(filepath.Join(c.Dir, "double.sh"))
		rig.Contains(t, "what an author finds", string(found)+c.Prompt, "$1 + factor", "unfinished work")
		return p.write(c, finished)
	})
	p.fix("--uncommitted", "--action", "push").Want(0, "a copy of your uncommitted work (double.sh, factor.sh)", "look like secrets: .env")

	p.wantCode(p.origin, finished)
	rig.Equal(t, "what was pushed", p.origin.Git("log", "--format=%s", "--name-only", "main.."+branch), "fix: double the number\n\ndouble.sh\ndouble_test.sh\nfactor.sh")
	p.Okstra("run", "release-handoff", "--task", task, "--action", "local").Want(1, "uncommitted work")
	rig.Equal(t, "the checkout", p.checkout(), before)
}

func TestTheOperatorsChangeCompetes(t *testing.T) {
	for name, c := range map[string]struct {
		mine    gittest.Files
		flags   []string
		workers try
		winner  string
	}{
		"with its own test":    {gittest.Files{"double.sh": right.code + "\n", "double_test.sh": right.cases + "\n"}, []string{"--test", "sh double_test.sh"}, narrow, "you"},
		"with a worker's test": {gittest.Files{"double.sh": right.code + "\n"}, nil, wordy, "you"},
		"and loses":            {gittest.Files{"double.sh": narrow.code + "\n"}, nil, right, "alpha"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Write(c.mine)
			before := p.checkout()
			p.Script(func(call *rig.Call) any {
				if call.Step != schemas.StepExecute {
					return review{}
				}
				found, _ := os.ReadFile(filepath.Join(call.Dir, "double.sh"))
				rig.Equal(t, "what a rival finds", string(found), "echo $1\n")
				return p.write(call, c.workers)
			})
			p.fix(append(c.flags, "--mine", "--workers", "alpha", "--action", "push")...).Want(0, "is one of the candidates")

			p.wantCode(p.origin, right)
			rig.Equal(t, "the author of the pick", p.pickedBy(), c.winner)
			rig.Equal(t, "dispatches", len(p.Calls()), 2)
			rig.Equal(t, "the checkout", p.checkout(), before)
		})
	}
}

func TestOnlyWorkersMendAndTheOperatorsCommitsCount(t *testing.T) {
	p := newProject(t)
	p.Git("switch", "--quiet", "--create", "wip")
	p.Write(gittest.Files{"double.sh": "echo 0\n", "double_test.sh": right.cases + "\n"})
	p.Git("add", ".")
	p.Git("commit", "--quiet", "--message", "wip")
	before := p.checkout()
	p.Script(func(c *rig.Call) any {
		switch {
		case c.Step != schemas.StepExecute:
			return review{}
		case len(p.Calls(schemas.StepExecute)) == 1:
			return p.write(c, vacuous)
		}
		return p.write(c, right)
	})
	p.fix("--mine", "--base", "main", "--test", "sh double_test.sh", "--workers", "alpha", "--action", "push").Want(0, "(double.sh, double_test.sh)")

	rig.Equal(t, "candidates", len(p.body().Candidates), 3)
	rig.Equal(t, "what was pushed", p.origin.Git("log", "--format=%s", "main.."+branch), "fix: double the number")
	rig.Equal(t, "the checkout", p.checkout(), before)
}

func TestOwnWorkThatCannotBeEnteredCostsNothing(t *testing.T) {
	p := newProject(t)
	p.script(right, right, nil)
	p.fix("--uncommitted").Want(2, "nothing is uncommitted")
	p.fix("--mine").Want(2, "--base")
	p.fix("--mine", "--base", "nowhere").Want(2, "shares no commit")
	p.fix("--test", "true").Want(2, "--test goes with --mine")
	p.Write(gittest.Files{"double_test.sh": right.cases + "\n"})
	p.fix("--mine", "--uncommitted").Want(2, "keep one")
	p.fix("--mine", "--dry-run").Want(2, "double_test.sh", "--test")
	p.fix("--mine", "--test", "git push").Want(2, "was not run")
	rig.Equal(t, "dispatches", len(p.Calls()), 0)
}
