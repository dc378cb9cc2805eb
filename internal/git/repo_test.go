package git_test

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"okstra/internal/git"
	"okstra/internal/testkit/gittest"
)

func open(t *testing.T, r gittest.Repo) git.Repo { return must(git.Open(t.Context(), r.Dir)) }

// branchOff commits on a new branch from main, and goes back.
func branchOff(r gittest.Repo, name string, commits ...files) string {
	r.Git("switch", "--quiet", "-c", name, "main")
	for _, changed := range commits {
		r.Commit(name, changed)
	}
	r.Git("switch", "--quiet", "main")
	return r.Git("rev-parse", name)
}

func TestRefs(t *testing.T) {
	r, ctx := gittest.New(t, files{"a": "a"}), t.Context()
	repo := open(t, r)
	equal(t, "", must(repo.Remote(ctx)))
	equal(t, "main", must(repo.DefaultBranch(ctx, "")))
	r.AddOrigin()
	r.Git("push", "--quiet", "origin", "main:release/1")
	r.Git("remote", "set-head", "origin", "release/1")
	equal(t, "release/1", must(repo.DefaultBranch(ctx, must(repo.Remote(ctx)))))
	equal(t, []string{"main", "release/1"}, must(repo.RemoteBranches(ctx, "origin")))
	equal(t, r.Head(), must(repo.Fetch(ctx, "origin", "main")))
	for _, ref := range []string{"nope", "--all", "", "^main", "main..main"} {
		if _, err := repo.Resolve(ctx, ref); !errors.Is(err, git.ErrUnknownRef) {
			t.Errorf("%q: %v", ref, err)
		}
	}
	if _, err := git.Open(ctx, t.TempDir()); !errors.Is(err, git.ErrNoRepository) {
		t.Error(err)
	}
}

func TestAStageFromWorktreeToCheckout(t *testing.T) {
	r, at, ctx := gittest.New(t, files{"a": "old\n", "gone": "x\n"}), newDir(t), t.Context()
	r.Write(files{".env": "secret"})
	ran, base, copied := trap(t, r), r.Head(), []string{".env"}
	repo, spec := open(t, r), git.Worktree{Dir: at.Dir, Branch: "okstra/s1", Start: "main", Copy: copied}
	stage := must(repo.AddWorktree(ctx, spec))
	equal(t, "", must(stage.CommitAll(ctx, "nothing", copied)))
	equal(t, []string{r.Dir + "/.git"}, must(stage.GitDirs(ctx))[1:])

	check(os.Remove(at.Dir + "/gone"))
	at.Write(files{"a": "new\n", oddName: "\x00", ".okstra/x": ""})
	must(repo.AddWorktree(ctx, spec))
	if dirty, ok := errors.AsType[*git.DirtyError](repo.RemoveWorktree(ctx, at.Dir, copied)); !ok || len(dirty.Files) != 3 {
		t.Fatalf("removing: %v", dirty)
	}
	at.Git("add", "--all")
	head := must(stage.CommitAll(ctx, "fix: a\n\n# why", copied))
	equal(t, []git.Commit{{ID: head, Subject: "fix: a", Body: "# why"}}, must(repo.Log(ctx, base, head)))
	equal(t, true, strings.HasSuffix(must(repo.Diff(ctx, base, head, "a")), "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+new\n"))
	equal(t, "okstra", at.Git("log", "-1", "--format=%an"))

	red := must(repo.AddWorktree(ctx, git.Worktree{Dir: newDir(t).Dir, Start: base}))
	check(red.CheckoutPaths(ctx, head, []string{oddName, "gone", "never-written"}))
	equal(t, files{"a": "old\n", oddName: "\x00"}, content(red.Dir))
	check(repo.DiscardWorktree(ctx, red.Dir))

	check(stage.Detach(ctx))
	check(repo.Switch(ctx, spec.Branch))
	equal(t, spec.Branch, must(repo.Branch(ctx)))
	for range 2 {
		check(repo.RemoveWorktree(ctx, at.Dir, copied))
	}
	equal(t, 1, strings.Count(r.Git("worktree", "list", "--porcelain"), "worktree "))
	absent(t, ran)
}

func TestIdentityIsTheOperators(t *testing.T) {
	r := gittest.New(t, nil)
	r.Git("config", "user.name", "Some One")
	r.Git("config", "user.email", "one@example.invalid")
	equal(t, []string{"GIT_AUTHOR_NAME=Some One", "GIT_AUTHOR_EMAIL=one@example.invalid"}, open(t, r).IdentityEnv(t.Context())[:2])
}

func TestAddWorktreeAfterACrash(t *testing.T) {
	r, at, ctx := withSubmodule(t), newDir(t), t.Context()
	repo, spec := open(t, r), git.Worktree{Dir: at.Dir, Branch: "s1", Start: "main"}
	must(repo.AddWorktree(ctx, spec))
	r.Git("worktree", "lock", "--reason", "okstra is making this worktree", at.Dir)
	check(os.Remove(at.Dir + "/a"))
	must(repo.AddWorktree(ctx, spec))
	equal(t, content(r.Dir), content(at.Dir))

	head := at.Commit("work", files{"b": "b"})
	check(os.RemoveAll(at.Dir))
	equal(t, head, must(must(repo.AddWorktree(ctx, spec)).Head(ctx)))

	at.Write(files{"vendor/lib/lib.txt": "edited"})
	if _, ok := errors.AsType[*git.DirtyError](repo.RemoveWorktree(ctx, at.Dir, nil)); !ok {
		t.Error("work in a submodule was not noticed")
	}
	foreign := newDir(t)
	foreign.Write(files{"mine": "x"})
	if _, err := repo.AddWorktree(ctx, git.Worktree{Dir: foreign.Dir, Start: "main"}); err == nil || foreign.Read("mine") != "x" {
		t.Error("a folder with files was taken over")
	}
}

func TestWorktreesAtOnce(t *testing.T) {
	repo := open(t, gittest.New(t, files{"a": "a"}))
	var group sync.WaitGroup
	for _, branch := range []string{"s1", "s2", "s3", "s4"} {
		group.Go(func() {
			stage := must(repo.AddWorktree(t.Context(), git.Worktree{Dir: newDir(t).Dir, Branch: branch, Start: "main"}))
			equal(t, branch, must(stage.Branch(t.Context())))
		})
	}
	group.Wait()
}

func TestMergeIsWholeOrNothing(t *testing.T) {
	r, ctx := gittest.New(t, files{oddName: "base"}), t.Context()
	left, right := branchOff(r, "left", files{oddName: "left"}), branchOff(r, "right", files{"b": "right"})
	clash, base := branchOff(r, "clash", files{oddName: "clash"}), r.Head()
	ran, repo := trap(t, r), open(t, r)
	equal(t, []string{oddName}, must(repo.Conflicts(ctx, left, clash)))
	equal(t, nil, must(repo.Conflicts(ctx, left, right)))

	_, err := repo.Merge(ctx, "merge", left, right, clash)
	conflict, _ := errors.AsType[*git.ConflictError](err)
	equal(t, &git.ConflictError{Commit: clash, Files: []string{oddName}}, conflict)
	equal(t, base, r.Head()+r.Git("status", "--short"))

	merged := must(repo.Merge(ctx, "merge", left, right))
	equal(t, files{oddName: "left", "b": "right"}, content(r.Dir))
	equal(t, merged, must(repo.Merge(ctx, "again", left, right)))
	equal(t, true, must(repo.Log(ctx, base, merged))[2].Merge)
	absent(t, ran)
}

func TestContains(t *testing.T) {
	squash := func(r gittest.Repo, also files) {
		r.Git("merge", "--squash", "stage")
		r.Commit("squashed", also)
	}
	for name, c := range map[string]struct {
		land func(gittest.Repo)
		want bool
	}{
		"not landed":         {func(gittest.Repo) {}, false},
		"half landed":        {func(r gittest.Repo) { r.Git("cherry-pick", "stage~") }, false},
		"solved differently": {func(r gittest.Repo) { r.Commit("other", files{"a": "other", "b": "b"}) }, false},
		"merged":             {func(r gittest.Repo) { r.Git("merge", "--no-edit", "stage") }, true},
		"squashed with more": {func(r gittest.Repo) { squash(r, files{"c": "c"}) }, true},
		"rebased, then edited": {func(r gittest.Repo) {
			r.Git("cherry-pick", "stage~", "stage")
			r.Commit("later", files{"a": "later"})
		}, true},
		"squashed, then edited": {func(r gittest.Repo) {
			squash(r, nil)
			r.Commit("later", files{"a": "later"})
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := gittest.New(t, files{"a": "old"})
			base, head := r.Head(), branchOff(r, "stage", files{"a": "new"}, files{"b": "b"})
			r.Commit("meanwhile", files{"z": "z"})
			c.land(r)
			equal(t, c.want, must(open(t, r).Contains(t.Context(), "main", base, head)))
		})
	}
}

func TestPushIsNeverForced(t *testing.T) {
	r, ctx := gittest.New(t, files{"a": "a"}), t.Context()
	origin, repo := r.AddOrigin(), open(t, r)
	first, second := branchOff(r, "first", files{"a": "1"}), branchOff(r, "second", files{"a": "2"})
	equal(t, "", must(repo.RemoteHead(ctx, "origin", "fix")))
	for range 2 {
		check(repo.Push(ctx, git.Push{Remote: "origin", Commit: first, Branch: "fix"}))
	}
	r.Git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*")
	if rejected, ok := errors.AsType[*git.RejectedError](repo.Push(ctx, git.Push{Remote: "origin", Commit: second, Branch: "fix"})); !ok || !rejected.Behind {
		t.Errorf("behind: %v", rejected)
	}
	equal(t, first, must(repo.RemoteHead(ctx, "origin", "fix")))

	origin.Write(files{"hooks/pre-receive": "#!/bin/sh\necho commits must be signed\nexit 1\n"})
	rejected, ok := errors.AsType[*git.RejectedError](repo.Push(ctx, git.Push{Remote: "origin", Commit: second, Branch: "other"}))
	if !ok || rejected.Behind || !strings.Contains(rejected.Error(), "commits must be signed") {
		t.Errorf("declined: %v", rejected)
	}
	r.Write(files{".git/hooks/pre-push": "#!/bin/sh\necho found a secret >&2\nexit 1\n"})
	if err := repo.Push(ctx, git.Push{Remote: "origin", Commit: second, Branch: "other"}); err == nil || !strings.Contains(err.Error(), "found a secret") {
		t.Errorf("the operator's pre-push hook: %v", err)
	}
}
