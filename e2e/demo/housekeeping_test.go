package demo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

type worktree struct{ Branch, Dir string }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestARenamedTaskShipsAndIsTidiedAway(t *testing.T) {
	t.Parallel()
	p := sample(t, "implementation")
	project := gittest.At(t, p.Cwd)
	p.Okstra("gc", "--yes").Want(0, "removed", "unmerged")
	before := decode[[]worktree](t, p.Okstra("worktrees", "--json"))
	rig.Equal(t, "worktrees with unmerged work", len(before), 1)

	p.Okstra("rename", cart, "fixes/cart").Want(0)
	rig.Equal(t, "the worktrees", decode[[]worktree](t, p.Okstra("worktrees", "cart", "--json")), before)
	rig.Equal(t, "the old key's task", p.Show(cart).Task, "fixes/cart")
	rig.Equal(t, "the report is where it is said to be", exists(filepath.Join(p.Cwd, p.Show().ReportPath)), true)
	rig.Contains(t, "the new group's context", project.Read(".okstra/tasks/fixes/context.md"), "- fixes/cart error-analysis #1:")
	p.Okstra("verify", "cart", "--run", "1").Want(0, "fixes/cart error-analysis #1 verifies")
	p.Okstra("run", "--task", "cart", "--auto").Want(3, "release-handoff #1")
	p.Okstra("run", "release-handoff", "--task", "cart", "--action", "skip").Want(0)
	project.Git("push", "--quiet", "--all", "origin") // a push by okstra would remove the worktrees itself
	rig.Contains(t, "the origin's branches", origin(t, p), "okstra/shop/empty-cart/")

	trees := decode[[]worktree](t, p.Okstra("worktrees", "--json"))
	gittest.At(t, trees[0].Dir).Write(gittest.Files{"mine.txt": "by hand"})
	branches := project.Git("branch", "--format=%(refname)")
	p.Okstra("gc").Want(0, "can go", "okstra gc --yes")
	rig.Equal(t, "worktrees after a look", decode[[]worktree](t, p.Okstra("worktrees", "--json")), trees)
	p.Okstra("gc", "--yes").Want(0, "kept: uncommitted: mine.txt")
	rig.Equal(t, "worktrees after gc", decode[[]worktree](t, p.Okstra("worktrees", "--json")), trees[:1])
	rig.Equal(t, "branches after gc", project.Git("branch", "--format=%(refname)"), branches)

	gittest.At(t, trees[0].Dir).Git("commit", "--allow-empty", "-m", "by hand")
	p.Okstra("delete", "cart").Want(3, "9 runs", "uncommitted work in mine.txt", "1 commit neither merged nor pushed", "okstra delete fixes/cart --yes")
	pushed := origin(t, p)
	p.Okstra("delete", "cart", "--yes").Want(0)
	p.Okstra("show", cart).Want(2, "no such task")
	rig.Equal(t, "the worktree is there", exists(trees[0].Dir), false)
	rig.Equal(t, "branches", project.Git("branch", "--format=%(refname)"), "refs/heads/main")
	rig.Equal(t, "worktrees that git knows", strings.Count(project.Git("worktree", "list"), "\n"), 0)
	rig.Equal(t, "the origin's branches", origin(t, p), pushed)
	rig.Equal(t, "the group's context", strings.TrimSpace(project.Read(".okstra/tasks/fixes/context.md")), "")
}
