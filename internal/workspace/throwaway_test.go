package workspace_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"okstra/internal/git"
	"okstra/internal/testkit/gittest"
	"okstra/internal/workspace"
)

func TestAThrowAwayTreeIsChangedAndRestored(t *testing.T) {
	r, at, outside, ctx := gittest.New(t, files{"a": "a", ".gitignore": ".env\n"}), newDir(t), newDir(t), t.Context()
	outside.Write(files{"file": "theirs"})
	check(errors.Join(os.Symlink(outside.Dir, r.Dir+"/out"), os.Symlink("a", r.Dir+"/link")))
	r.Commit("links", files{".env": "secret"})
	project := projectOf(r, ".env")
	base := must(project.At(ctx, "main"))
	equal(t, r.Git("rev-parse", "main^{tree}"), base.ID())
	at.Write(files{"left": "by a crash"})
	check(project.Make(ctx, at.Dir, base))
	equal(t, content(r.Dir), content(at.Dir))
	marked := must(project.Mark(ctx, at.Dir))
	equal(t, base.ID(), marked.Content().ID())

	var last time.Time
	wantNewer := func(text string) {
		t.Helper()
		changed := must(os.Stat(at.Dir + "/a")).ModTime()
		equal(t, true, at.Read("a") == text && changed.Unix() > last.Unix())
		last = changed
	}
	wantNewer("a")
	check(errors.Join(workspace.Write(at.Dir, "a", "b", 0o644), workspace.Write(at.Dir, "new", "new", 0o644)))
	wantNewer("b")
	check(workspace.Write(at.Dir, "a", "c", 0o644))
	wantNewer("c")
	equal(t, true, errors.Is(workspace.Write(at.Dir, "link", "x", 0o644), workspace.ErrNotAFile))
	equal(t, true, workspace.Write(at.Dir, "out/file", "x", 0o644) != nil)
	equal(t, "theirs", outside.Read("file"))
	check(marked.Restore(ctx))
	wantNewer("a")
	equal(t, content(r.Dir), content(at.Dir))
	equal(t, "", at.Git("status", "--short"))
}

func TestACommitThatIsGoneIsNamedAsSuch(t *testing.T) {
	project, gone := projectOf(gittest.New(t, files{"a": "a"})), strings.Repeat("1", 40)
	_, noContent := project.At(t.Context(), gone)
	_, noCheckout := project.Open(t.Context(), newDir(t).Dir, "", gone)
	_, noWriter := project.Open(t.Context(), newDir(t).Dir, stageBranch, gone)
	for _, err := range []error{noContent, noCheckout, noWriter} {
		if !errors.Is(err, git.ErrUnknownRef) {
			t.Error(err)
		}
	}
}

func TestAContentsIDHoldsItsNestedRepositories(t *testing.T) {
	r, at := withSubmodule(t), newDir(t)
	before := snapshotOf(t, r.Dir, at).Tree().Content().ID()
	equal(t, before, snapshotOf(t, r.Dir, at).Tree().Content().ID())
	r.Write(files{"vendor/lib/lib.txt": "edited"})
	equal(t, false, before == snapshotOf(t, r.Dir, at).Tree().Content().ID())
}

func TestAPushFromACheckoutIsOneFromTheProject(t *testing.T) {
	r, at, home, ctx := gittest.New(t, files{"a": "a"}), newDir(t), gittest.At(t, gittest.TempDir(t)), t.Context()
	origin, head := r.AddOrigin(), r.BranchOff("side", files{"a": "side"})
	r.Git("remote", "set-url", "origin", home.Dir+"/nowhere")
	home.Write(files{
		"config": "[includeIf \"gitdir:" + r.Dir + "/\"]\npath=work\n",
		"work":   "[url \"" + origin.Dir + "\"]\ninsteadOf=" + home.Dir + "/nowhere\n",
	})
	t.Setenv("GIT_CONFIG_GLOBAL", home.Dir+"/config")
	r.Write(files{".git/hooks/pre-push": "#!/bin/sh\necho $(git branch --show-current) $(cat a) >'" + home.Dir + "/saw'\n"})
	must(projectOf(r).Open(ctx, at.Dir, "", head))
	check(git.Repo{Dir: r.Dir}.Push(ctx, git.Push{Remote: "origin", Commit: head, Branch: "side", From: at.Dir}))
	equal(t, []string{head, head, "side side\n"}, []string{origin.Git("rev-parse", "side"), r.Git("rev-parse", "origin/side"), home.Read("saw")})
}

func TestALinkedWorktreeOfTheFirstReleaseGoesOn(t *testing.T) {
	r, at, theirs, ctx := gittest.New(t, files{"a": "a"}), newDir(t), newDir(t), t.Context()
	project := projectOf(r)
	link := func() { r.Git("worktree", "add", "--quiet", "-B", stageBranch, at.Dir) }
	worktrees := func() int { return strings.Count(r.Git("worktree", "list", "--porcelain"), "worktree ") }
	r.Git("worktree", "add", "--quiet", "--detach", theirs.Dir)
	check(os.RemoveAll(theirs.Dir))
	link()
	at.Write(files{"b": "work"})
	tree := must(project.Open(ctx, at.Dir, stageBranch, "main"))
	equal(t, []string{r.Dir + "/.git"}, workspace.WriteDirs(tree.Dir)[1:])
	if _, dirty := errors.AsType[*workspace.DirtyError](project.RemoveClean(ctx, at.Dir, nil)); !dirty {
		t.Fatal("its work was not noticed")
	}
	check(project.Commit(ctx, at.Dir, "work", nil))
	must(project.Bring(ctx, at.Dir, stageBranch))
	equal(t, at.Head(), r.Git("for-each-ref", "--format=%(objectname)", "refs/okstra"))
	check(project.RemoveClean(ctx, at.Dir, nil))
	equal(t, 2, worktrees())

	for _, damage := range []func(){
		func() { r.Git("worktree", "lock", "--reason", "okstra is making this worktree", at.Dir) },
		func() { check(os.RemoveAll(at.Dir)) },
	} {
		link()
		damage()
		must(project.Open(ctx, at.Dir, stageBranch, "main"))
		equal(t, true, workspace.Whole(at.Dir) && worktrees() == 2)
		equal(t, content(r.Dir), content(at.Dir))
		check(project.Remove(ctx, at.Dir))
	}
}
