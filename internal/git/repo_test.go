package git_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"okstra/internal/git"
	"okstra/internal/testkit/gittest"
)

func open(t *testing.T, r gittest.Repo) git.Repo { return must(git.Open(t.Context(), r.Dir)) }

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

func TestIdentityIsTheOperators(t *testing.T) {
	r := gittest.New(t, nil)
	r.Git("config", "user.name", "Some One")
	r.Git("config", "user.email", "one@example.invalid")
	equal(t, []string{"GIT_AUTHOR_NAME=Some One", "GIT_AUTHOR_EMAIL=one@example.invalid"}, open(t, r).IdentityEnv(t.Context())[:2])
}

func TestMergeIsWholeOrNothing(t *testing.T) {
	r, ctx := gittest.New(t, files{oddName: "base"}), t.Context()
	left, right := r.BranchOff("left", files{oddName: "left"}), r.BranchOff("right", files{"b": "right"})
	clash, base := r.BranchOff("clash", files{oddName: "clash"}), r.Head()
	ran, repo := gittest.Trap(t, r), open(t, r)
	equal(t, []string{oddName}, must(repo.Conflicts(ctx, left, clash)))
	equal(t, nil, must(repo.Conflicts(ctx, left, right)))

	_, err := repo.Merge(ctx, "merge", left, right, clash)
	conflict, _ := errors.AsType[*git.ConflictError](err)
	equal(t, &git.ConflictError{Commit: clash, Files: []string{oddName}}, conflict)
	equal(t, base, r.Head()+r.Git("status", "--short"))

	merged := must(repo.Merge(ctx, "merge", left, right))
	equal(t, "left right", r.Read(oddName)+" "+r.Read("b")+r.Git("status", "--short"))
	equal(t, merged, must(repo.Merge(ctx, "again", left, right)))
	equal(t, true, must(repo.Log(ctx, base, merged))[2].Merge)
	if _, err := os.Lstat(ran); err == nil {
		t.Error("a program of the operator's ran")
	}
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
			base, head := r.Head(), r.BranchOff("stage", files{"a": "new"}, files{"b": "b"})
			r.Commit("meanwhile", files{"z": "z"})
			c.land(r)
			equal(t, c.want, must(open(t, r).Contains(t.Context(), "main", base, head)))
		})
	}
}

func TestPushIsNeverForced(t *testing.T) {
	r, ctx := gittest.New(t, files{"a": "a"}), t.Context()
	origin, repo := r.AddOrigin(), open(t, r)
	first, second := r.BranchOff("first", files{"a": "1"}), r.BranchOff("second", files{"a": "2"})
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

func TestRoot(t *testing.T) {
	r, linked, plain := gittest.New(t, files{"sub/a": "a"}), gittest.At(t, gittest.TempDir(t)+"/linked"), gittest.TempDir(t)
	r.Git("worktree", "add", "--quiet", "--detach", linked.Dir)
	for dir, want := range map[string]string{r.Dir + "/sub": r.Dir, linked.Dir + "/sub": linked.Dir, plain: plain} {
		equal(t, want, must(git.Root(dir)))
	}
}

func TestAForkPointLeavesOutWhatALaggingBaseLacks(t *testing.T) {
	r, ctx := gittest.New(t, files{"a": "a"}), t.Context()
	r.AddOrigin()
	old, theirs := r.Head(), r.Commit("theirs", files{"t": "t"})
	r.Git("push", "--quiet", "origin", "main")
	mine := r.BranchOff("mine", files{"m": "m"})
	r.Git("reset", "--quiet", "--hard", old)
	repo := open(t, r)
	equal(t, theirs, must(repo.ForkPoint(ctx, "main", mine)))
	equal(t, old, must(repo.ForkPoint(ctx, old, mine)))
	r.Git("push", "--quiet", "origin", "mine:main")
	equal(t, old, must(repo.ForkPoint(ctx, "main", mine)))
}
