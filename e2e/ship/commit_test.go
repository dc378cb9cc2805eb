package ship

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

func (p project) status() string { return p.Git("status", "--porcelain", "--branch") }

func TestUncommittedWorkOnMainGetsABranchOnceYouAgree(t *testing.T) {
	p := onMain(t)
	p.Write(gittest.Files{"README.md": "Only staged.\n"})
	p.Git("add", "README.md")
	p.Write(gittest.Files{"README.md": "Sums, and halves.\n", "debug.log": "x\n", ".env": "API_TOKEN=" + "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8\n"})
	p.Write(half)
	before, main := p.status(), p.Head()
	p.Okstra("review").Want(0)

	p.push("--branch", "half").Want(3, "Commit it on branch half", title, "debug.log", ".env")
	rig.Equal(t, "the checkout before the answer", p.status(), before)
	p.Write(gittest.Files{"lib/double.sh": "# Typed meanwhile.\n"})
	p.answer("push").Want(0)

	p.wantDispatches(2)
	p.wantPushed("half")
	rig.Equal(t, "the commit", p.Git("show", "--name-only", "--format=%s", "HEAD"), title+"\n\nREADME.md\nlib/half.sh\ntests/half_test.sh")
	rig.Equal(t, "the checkout", p.status(), "## half...origin/half\n M lib/double.sh\n?? .env\n?? debug.log")
	rig.Equal(t, "main", p.Git("rev-parse", "main"), main)
	rig.Contains(t, "what any ref keeps", p.Git("log", "--all", "-p"), "+Only staged.")
	rig.Equal(t, "the title", p.gh.PRs()[0].Title, title)

	p.push("half").Want(0, "open already")
	p.wantDispatches(2)
}

func TestSkippingCommitsNothing(t *testing.T) {
	p := onMain(t)
	p.Write(half)
	before := []string{p.status(), p.Git("for-each-ref")}
	p.Okstra("ship").Want(3)
	p.answer("skip").Want(0, "Nothing was changed.")
	rig.Equal(t, "the repository", []string{p.status(), p.Git("for-each-ref")}, before)
	p.Okstra("ship", "--task", p.Show().Task, "--action", "local", "--commit").Want(0)
	rig.Equal(t, "the checkout", p.status(), "## add-half")
	p.wantNoPush()
	p.wantDispatches(2)
}

func TestCommitsOnMainGetABranchAndMainIsNotPushed(t *testing.T) {
	p := onMain(t)
	pushed := p.Head()
	commit := p.Commit("Add half.sh", half)
	p.push().Want(0)
	p.wantPushed("add-half-sh")
	rig.Equal(t, "the checkout, main and the remote's", []string{p.status(), p.Git("rev-parse", "main"), p.origin.Git("rev-parse", "main")}, []string{"## add-half-sh...origin/add-half-sh", commit, pushed})
}

func TestTheProjectsHooksHaveASayInTheCommit(t *testing.T) {
	p := onBranch(t)
	p.Write(gittest.Files{
		".git/hooks/pre-commit": "#!/bin/sh\n! git diff --cached | grep DRAFT\n",
		".git/hooks/commit-msg": "#!/bin/sh\n! grep '^Update' \"$1\"\n",
		"README.md":             "DRAFT\n",
	})
	tip := p.Head()
	p.push("--commit").Want(1, "pre-commit hook refuses", "+DRAFT")
	p.wantDispatches(0)
	p.Write(gittest.Files{"README.md": "Halves.\n"})
	p.push("--commit").Want(1, "commit-msg hook refuses")
	rig.Equal(t, "the branch", p.Head(), tip)
	p.push("--commit", "--message", "docs: mention halves").Want(0)
	p.wantDispatches(2)
	p.wantPushed("half")
	rig.Equal(t, "the commit", p.Git("log", "-1", "--format=%s %P"), "docs: mention halves "+tip)
}

func TestASecretInATrackedFileIsNotCommitted(t *testing.T) {
	p := onBranch(t)
	tip := p.Head()
	p.Write(gittest.Files{"README.md": "token = \"" + "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8\"\n"})
	p.push("--commit").Want(1, "adds a secret")
	rig.Equal(t, "the branch", p.Head(), tip)
	p.wantNoPush()
}

func TestAMergeThatIsUnderWayIsLeftAlone(t *testing.T) {
	p := onBranch(t)
	p.BranchOff("other", gittest.Files{"NEWS": "Other.\n"})
	p.Git("switch", "-q", "half")
	p.Git("merge", "-q", "--no-commit", "--no-ff", "other")
	p.Okstra("ship").Want(2, "under way")
}

func TestUntrackedCodeThatNothingNamesIsNotPushedUnasked(t *testing.T) {
	p := onBranch(t)
	tip := p.Head()
	p.Write(gittest.Files{"lib/poke.sh": "echo 1\n"})
	p.push("--commit").Want(3, "may be scratch work: lib/poke.sh.")
	p.answer("cancel").Want(0)
	p.wantNoPush()
	rig.Equal(t, "the branch", p.Head(), tip)

	p.Okstra("ship").Want(3, "may be scratch work: lib/poke.sh.")
	p.answer("push").Want(0)
	p.wantPushed("half")
}
