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

const aside = "okstra/calc/double/revision"

// fixed returns a project whose fix has passed, and has met with action.
func fixed(t *testing.T, action string) project {
	p := newProject(t)
	p.Configure("workers: [alpha]\nmutation: off")
	p.script(right, right, nil)
	p.fix("--action", action).Want(0)
	return p
}

// revise has a worker add a script that prints 7, and the files of more, which it lists. Meanwhile is called while it works.
func (p project) revise(script, action string, more gittest.Files, meanwhile ...func()) rig.Result {
	p.t.Helper()
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepExecute {
			return review{}
		}
		s, tree := solution{Summary: "Add it.", CommitMessage: "feat: add " + script}, gittest.At(p.t, c.Dir)
		tree.Write(gittest.Files{script + ".sh": "echo 7\n", script + "_test.sh": `[ "$(sh ` + script + `.sh)" = 7 ]` + "\n"})
		tree.Write(more)
		s.Test.Command = "sh " + script + "_test.sh"
		for name := range more {
			tree.Git("add", "--force", name)
			s.Test.Files = append(s.Test.Files, name)
		}
		for _, do := range meanwhile {
			do()
		}
		return s
	})
	return p.Okstra("revise", task, "add "+script, "--action", action)
}

func wantFile(t *testing.T, dir, name, want string) {
	t.Helper()
	got, _ := os.ReadFile(filepath.Join(dir, name))
	rig.Equal(t, name, string(got), want)
}

func TestARevisionWaitsOnABranchUntilTheCheckoutAllows(t *testing.T) {
	p := fixed(t, "local")
	p.Write(gittest.Files{"seven.sh": "my own\n"})
	p.revise("seven", "push", nil).Want(1, "waits on branch "+aside, "seven.sh")
	wantFile(t, p.Dir, "seven.sh", "my own\n")
	p.handOff().Want(1, "uncommitted work")
	p.wantNoPush()

	p.Git("stash", "--include-untracked")
	p.handOff().Want(0)
	rig.Equal(t, "what was pushed", p.origin.Git("show", branch+":seven.sh"), "echo 7")
	wantFile(t, p.Dir, "seven.sh", "echo 7\n")
	rig.Equal(t, "the branch beside it", p.Git("branch", "--list", aside), "")
}

func TestARevisionThatWasShippedIsNotSaidToWait(t *testing.T) {
	for _, action := range []string{"push", "local"} {
		t.Run(action, func(t *testing.T) {
			p := fixed(t, "local")
			p.revise("seven", action, nil).Want(0)
			wantFile(t, p.Dir, "seven.sh", "echo 7\n")
			if summary := p.Show().Summary; strings.Contains(summary, "waits on branch") || !strings.Contains(summary, branch) {
				t.Errorf("the summary is %q", summary)
			}
		})
	}
}

func TestARevisionThatWasOvertakenGoesIntoTheNext(t *testing.T) {
	p := fixed(t, "local")
	p.revise("seven", "push", nil, func() { p.Commit("docs: mine", gittest.Files{"mine.md": "mine\n"}) }).Want(1, "has gained commits", aside)
	p.handOff().Want(1, "has gained commits")
	p.revise("other", "push", nil).Want(0)
	rig.Equal(t, "what was pushed", strings.Fields(p.origin.Git("ls-tree", "--name-only", branch)),
		[]string{"double.sh", "double_test.sh", "mine.md", "other.sh", "other_test.sh", "seven.sh", "seven_test.sh"})
}

func TestARevisionOverwritesNoIgnoredFile(t *testing.T) {
	for name, action := range map[string]string{"in the checkout": "local", "in a worktree": "skip"} {
		t.Run(name, func(t *testing.T) {
			p := fixed(t, action)
			dir, want := p.Dir, 1
			if action == "skip" {
				dir, want = p.worktree(), 0
			}
			p.Write(gittest.Files{".git/info/exclude": "*.local\n"})
			gittest.At(t, dir).Write(gittest.Files{".git/info/exclude": "*.local\n", "settings.local": "my only copy\n", "notes.local": "mine\n"})
			p.revise("seven", action, nil).Want(0)
			wantFile(t, dir, "seven.sh", "echo 7\n")
			p.revise("other", action, gittest.Files{"settings.local": "default\n"}).Want(want, "overwrit")
			wantFile(t, dir, "settings.local", "my only copy\n")
			wantFile(t, dir, "notes.local", "mine\n")
			rig.Equal(t, "the branches with the revision", len(strings.Fields(p.Git("branch", "--format=%(refname)", "--contains", p.Show().Commit))), 1)
		})
	}
}

func TestARevisionTakesInBothSidesOrCostsNothing(t *testing.T) {
	p := fixed(t, "push")
	theirs := gittest.At(t, gittest.TempDir(t))
	theirs.Git("clone", "--quiet", "--branch", branch, p.origin.Dir, ".")
	theirs.Commit("docs: theirs", gittest.Files{"notes.md": "theirs\n"})
	theirs.Git("push", "--quiet")
	p.Git("switch", "--quiet", branch)
	p.Commit("docs: mine", gittest.Files{"notes.md": "mine\n"})
	paid := len(p.Calls())
	p.revise("seven", "push", nil).Want(1, "conflict in notes.md")
	rig.Equal(t, "dispatches", len(p.Calls()), paid)

	p.Git("mv", "notes.md", "mine.md")
	p.Git("commit", "--quiet", "--amend", "--no-edit")
	p.revise("seven", "push", nil).Want(0)
	rig.Equal(t, "what was pushed", strings.Fields(p.origin.Git("ls-tree", "--name-only", branch)), []string{"double.sh", "double_test.sh", "mine.md", "notes.md", "seven.sh", "seven_test.sh"})

	// As a forge's "update with rebase" does.
	theirs.Git("pull", "--quiet")
	theirs.Git("switch", "--quiet", "main")
	theirs.Commit("docs: on main", gittest.Files{"main.md": "main\n"})
	theirs.Git("rebase", "--quiet", "main", branch)
	theirs.Git("push", "--quiet", "--force", "origin", "main", branch)
	p.revise("other", "push", nil).Want(1, "was rewritten on origin")
	p.Git("switch", "--quiet", "main")
	p.revise("other", "push", nil).Want(0)
	rig.Equal(t, "the commits, each once", p.origin.Git("rev-list", "--count", "main.."+branch), "5")
}
