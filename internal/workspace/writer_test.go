package workspace_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"okstra/internal/git"
	"okstra/internal/testkit/gittest"
	"okstra/internal/workspace"
)

const stageBranch = "okstra/g/t/stage-1"

// writerOf returns a tree of r on the stage's branch.
func writerOf(t *testing.T, r gittest.Repo) gittest.Repo {
	at := newDir(t)
	must(projectOf(r).Open(t.Context(), at.Dir, stageBranch, "main"))
	return at
}

func TestAWritersGitReachesNothingOfTheOperatorsAndLosesNoCommit(t *testing.T) {
	r, ctx := gittest.New(t, files{"a": "a"}), t.Context()
	r.Git("config", "user.name", `Some "O" Ne`)
	r.Git("config", "user.email", "one@example.invalid")
	r.BranchOff("feature", files{"f": "f"})
	r.Write(files{"a": "private"})
	r.Git("stash", "--quiet")
	ran, repo := gittest.Trap(t, r), git.Repo{Dir: r.Dir}
	before := must(projectOf(r).Outline(ctx))

	at := writerOf(t, r)
	equal(t, "", at.Git("stash", "list"))
	at.Git("branch", "-D", "feature")
	at.Git("config", "user.email", "bot@example.invalid")
	_ = os.Remove(ran) // a worker's own git runs the operator's hooks
	quiet := []string{"-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "hook.any.enabled=false"}
	at.Write(files{"a": "tried"})
	at.Git(append(quiet, "stash", "--quiet")...)
	stashed := at.Git("rev-parse", "stash")
	side := at.Git(append(quiet, "commit-tree", "-m", "side", "-p", "HEAD", "HEAD^{tree}")...)
	at.Git(append(quiet, "branch", "side", side)...)
	at.Write(files{"b": "work"})

	check(projectOf(r).Commit(ctx, at.Dir, "feat: work", nil))
	strays := must(projectOf(r).Bring(ctx, at.Dir, stageBranch))
	equal(t, 2, len(strays))
	equal(t, []string{side, "branch side", stashed, "the stash"}, []string{strays[0].Commit, strays[0].Was, strays[1].Commit, strays[1].Was})
	equal(t, nil, must(projectOf(r).Bring(ctx, at.Dir, stageBranch)))
	equal(t, nil, must(projectOf(r).Outline(ctx)).Since(before))
	equal(t, `Some "O" Ne one@example.invalid feat: work`, r.Git("log", "-1", "--format=%an %ae %s", stageBranch))

	head := at.Head()
	check(projectOf(r).Remove(ctx, at.Dir))
	check(repo.DeleteBranch(ctx, stageBranch))
	absent(t, at.Dir)
	absent(t, ran)
	r.Git(append(quiet, "gc", "--quiet", "--prune=now")...)
	equal(t, "work tried", r.Git("show", head+":b")+" "+r.Git("show", stashed+":a"))
	equal(t, 4, must(projectOf(r).OnlyKept(ctx, "okstra/g/t/"))) // a stash is two commits
	check(projectOf(r).DropKept(ctx, "okstra/g/t/"))
	equal(t, "", r.Git("for-each-ref", "refs/okstra"))
}

func TestCommitsByHandAreFollowedOnBothSides(t *testing.T) {
	onBranch := func(r gittest.Repo, changed files) {
		r.Git("switch", "--quiet", stageBranch)
		r.Commit("theirs", changed)
		r.Git("switch", "--quiet", "main")
	}
	for name, c := range map[string]struct {
		act  func(r, at gittest.Repo)
		name string
		want files // nil when the two stay apart
	}{
		"in the tree":   {act: func(_, at gittest.Repo) { at.Commit("ours", files{"o": "o"}) }, want: files{"a": "a", "o": "o"}},
		"on the branch": {act: func(r, _ gittest.Repo) { onBranch(r, files{"t": "t"}) }, want: files{"a": "a", "t": "t"}},
		"in both": {want: files{"a": "a", "o": "o", "t": "t"}, act: func(r, at gittest.Repo) {
			at.Commit("ours", files{"o": "o"})
			onBranch(r, files{"t": "t"})
		}},
		"on a renamed branch": {name: "fix/x", want: files{"a": "a", "o": "o"}, act: func(r, at gittest.Repo) {
			r.Git("branch", "--move", stageBranch, "fix/x")
			at.Commit("ours", files{"o": "o"})
		}},
		"in conflict": {act: func(r, at gittest.Repo) {
			at.Commit("ours", files{"a": "ours"})
			onBranch(r, files{"a": "theirs"})
		}},
		"while the operator has the branch": {act: func(r, at gittest.Repo) {
			r.Git("switch", "--quiet", stageBranch)
			at.Commit("ours", files{"o": "o"})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := gittest.New(t, files{"a": "a"})
			at := writerOf(t, r)
			c.act(r, at)
			branch := stageBranch
			if c.name != "" {
				branch = c.name
			}
			before := r.Git("rev-parse", branch)
			_, err := projectOf(r).Align(t.Context(), at.Dir, stageBranch)
			if _, apart := errors.AsType[*workspace.ApartError](err); apart && c.want == nil {
				equal(t, before, r.Git("rev-parse", branch)+r.Git("status", "--short"))
				equal(t, at.Head(), r.Git("for-each-ref", "--format=%(objectname)", "refs/okstra"))
				return
			}
			check(err)
			equal(t, c.want, content(at.Dir))
			equal(t, at.Head(), r.Git("rev-parse", branch))
		})
	}
}

func TestACommitInASubmoduleOutlivesItsTree(t *testing.T) {
	r, ctx := withSubmodule(t), t.Context()
	at := writerOf(t, r)
	inner := gittest.At(t, at.Dir+"/vendor/lib").Commit("fix", files{"lib.txt": "fixed"})
	at.Git("commit", "--quiet", "--all", "-m", "bump")
	strays := must(projectOf(r).Bring(ctx, at.Dir, stageBranch))
	equal(t, 1, len(strays))
	equal(t, inner+" vendor/lib", strays[0].Commit+" "+strays[0].Submodule)
	check(projectOf(r).Remove(ctx, at.Dir))
	r.Git("merge", "--quiet", stageBranch)
	r.Git("submodule", "--quiet", "update", "--no-fetch")
	equal(t, "fixed", r.Read("vendor/lib/lib.txt"))
}

func TestAFilterFindsItsKeyInEveryTree(t *testing.T) {
	r, ctx := gittest.New(t, nil), t.Context()
	rotate := `sh -c 'tr $(cat "$(git rev-parse --git-dir)/vault/key" || echo x y z)'`
	r.Write(files{".git/vault/key": "a-z n-za-m"})
	for _, setting := range [][2]string{{"clean", rotate}, {"smudge", rotate}, {"required", "true"}} {
		r.Git("config", "filter.vault."+setting[0], setting[1])
	}
	r.Commit("secret", files{".gitattributes": "secret filter=vault\n", "secret": "plain"})
	at := writerOf(t, r)
	equal(t, "plain", at.Read("secret"))
	at.Write(files{"secret": "other"})
	check(projectOf(r).Commit(ctx, at.Dir, "change", nil))
	equal(t, "bgure", at.Git("cat-file", "blob", "HEAD:secret"))
	checkout := must(projectOf(r).Open(ctx, newDir(t).Dir, "", "main"))
	equal(t, "plain", content(checkout.Dir)["secret"])
}

func TestCommitsAreSignedOrNamedAsUnsigned(t *testing.T) {
	r, ctx := gittest.New(t, files{"a": "a"}), t.Context()
	key := filepath.Join(gittest.TempDir(t), "key")
	if err := exec.CommandContext(ctx, "ssh-keygen", "-qt", "ed25519", "-N", "", "-f", key).Run(); err != nil {
		t.Skip("no ssh-keygen:", err)
	}
	r.Git("config", "gpg.format", "ssh")
	r.Git("config", "user.signingkey", key)
	r.Git("config", "commit.gpgsign", "true")
	repo, at := git.Repo{Dir: r.Dir}, writerOf(t, r)
	commit := func(name string) []string {
		at.Write(files{name: name})
		check(projectOf(r).Commit(ctx, at.Dir, name, nil))
		must(projectOf(r).Bring(ctx, at.Dir, stageBranch))
		return must(repo.Unsigned(ctx, stageBranch))
	}
	equal(t, nil, commit("signed"))
	equal(t, true, strings.Contains(at.Git("cat-file", "commit", "HEAD"), "\ngpgsig"))

	check(exec.CommandContext(ctx, "ssh-keygen", "-qp", "-P", "", "-N", "a passphrase", "-f", key).Run())
	unsigned := commit("locked")
	equal(t, []string{at.Head()}, unsigned)
}

func TestOnlyOkstrasOwnStaleLocksAreRemoved(t *testing.T) {
	r, ctx := gittest.New(t, files{"a": "a"}), t.Context()
	t.Setenv("XDG_STATE_HOME", gittest.TempDir(t))
	repo, at := git.Repo{Dir: r.Dir}, gittest.At(t, os.Getenv("XDG_STATE_HOME")+"/okstra/tree")
	must(projectOf(r).Open(ctx, at.Dir, stageBranch, "main"))
	long := time.Now().Add(-time.Hour)
	for _, lock := range []string{at.Dir + "/.git/index", at.Dir + "/.git/HEAD", r.Dir + "/.git/refs/heads/" + stageBranch, r.Dir + "/.git/index"} {
		check(errors.Join(os.WriteFile(lock+".lock", nil, 0o644), os.Chtimes(lock+".lock", long, long)))
	}
	at.Write(files{"b": "b"})
	check(projectOf(r).Commit(ctx, at.Dir, "work", nil))
	must(projectOf(r).Bring(ctx, at.Dir, stageBranch))
	equal(t, at.Head(), r.Git("rev-parse", stageBranch))
	if err := repo.Switch(ctx, stageBranch); err == nil {
		t.Error("the lock on the operator's index was removed")
	}
}

func TestACommitIsKeptWhileThePackedRefsAreLocked(t *testing.T) {
	r := gittest.New(t, files{"a": "a"})
	r.Git("config", "core.packedRefsTimeout", "0")
	at := writerOf(t, r)
	r.Write(files{".git/packed-refs.lock": ""})
	head := at.Commit("work", files{"b": "b"})
	must(projectOf(r).Bring(t.Context(), at.Dir, stageBranch))
	equal(t, head+head, r.Git("rev-parse", stageBranch)+r.Git("for-each-ref", "--format=%(objectname)", "--contains", head, "refs/okstra"))
}

func TestAnOutlineNamesWhatChanged(t *testing.T) {
	r, ctx := gittest.New(t, files{"a": "a"}), t.Context()
	feature := r.BranchOff("feature", files{"f": "f"})
	r.Write(files{"a": "private"})
	r.Git("stash", "--quiet")
	stashed := r.Git("rev-parse", "stash")
	before := must(projectOf(r).Outline(ctx))
	r.Git("stash", "pop", "--quiet")
	r.Git("branch", "-D", "feature")
	r.Git("config", "user.email", "bot@example.invalid")
	r.Git("switch", "--quiet", "-c", "other")
	equal(t, []string{
		"branch feature was deleted (it was at " + feature[:12] + ")", "branch other was made", stashed[:12] + " left the stash",
		"the setting user.email changed", "the checkout went from branch main to branch other", "the file a changed",
	}, must(projectOf(r).Outline(ctx)).Since(before))
}

func TestAStageFromWorktreeToCheckout(t *testing.T) {
	r, at, ctx := gittest.New(t, files{"a": "old\n", "gone": "x\n"}), newDir(t), t.Context()
	r.Write(files{".env": "secret"})
	ran, base, copied := gittest.Trap(t, r), r.Head(), []string{".env"}
	repo := git.Repo{Dir: r.Dir}
	open := func() git.Repo { return must(projectOf(r, copied...).Open(ctx, at.Dir, "okstra/s1", "main")) }
	stage := open()
	equal(t, "", must(stage.CommitAll(ctx, "nothing", copied)))
	equal(t, []string{at.Dir + "/.git"}, workspace.WriteDirs(at.Dir))

	check(os.Remove(at.Dir + "/gone"))
	at.Write(files{"a": "new\n", oddName: "\x00", ".okstra/x": ""})
	open()
	if dirty, ok := errors.AsType[*workspace.DirtyError](projectOf(r).RemoveClean(ctx, at.Dir, copied)); !ok || len(dirty.Files) != 3 {
		t.Fatalf("removing: %v", dirty)
	}
	at.Git("add", "--all")
	head := must(stage.CommitAll(ctx, "fix: a\n\n# why", copied))
	must(projectOf(r).Bring(ctx, at.Dir, "okstra/s1"))
	equal(t, []git.Commit{{ID: head, Subject: "fix: a", Body: "# why"}}, must(repo.Log(ctx, base, head)))
	equal(t, true, strings.HasSuffix(must(repo.Diff(ctx, base, head, "a")), "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+new\n"))
	equal(t, "okstra", at.Git("log", "-1", "--format=%an"))

	red := must(projectOf(r).Open(ctx, newDir(t).Dir, "", base))
	check(red.CheckoutPaths(ctx, head, []string{oddName, "gone", "never-written"}))
	equal(t, files{"a": "old\n", oddName: "\x00"}, content(red.Dir))
	check(projectOf(r).Remove(ctx, red.Dir))

	check(stage.Detach(ctx))
	check(repo.Switch(ctx, "okstra/s1"))
	equal(t, "okstra/s1", must(repo.Branch(ctx)))
	for range 2 {
		check(projectOf(r).RemoveClean(ctx, at.Dir, copied))
	}
	equal(t, 1, strings.Count(r.Git("worktree", "list", "--porcelain"), "worktree "))
	absent(t, ran)
}

func TestATreeAfterACrash(t *testing.T) {
	r, at, ctx := withSubmodule(t), newDir(t), t.Context()
	open := func() git.Repo { return must(projectOf(r).Open(ctx, at.Dir, "s1", "main")) }
	open()
	at.Write(files{".git/okstra-making": ""})
	equal(t, false, workspace.Whole(at.Dir))
	check(os.Remove(at.Dir + "/a"))
	open()
	equal(t, content(r.Dir), content(at.Dir))

	head := at.Commit("work", files{"b": "b"})
	must(projectOf(r).Bring(ctx, at.Dir, "s1"))
	check(os.RemoveAll(at.Dir))
	equal(t, head, must(open().Head(ctx)))

	at.Write(files{"vendor/lib/lib.txt": "edited"})
	if _, ok := errors.AsType[*workspace.DirtyError](projectOf(r).RemoveClean(ctx, at.Dir, nil)); !ok {
		t.Error("work in a submodule was not noticed")
	}
	foreign := newDir(t)
	foreign.Write(files{"mine": "x"})
	if _, err := projectOf(r).Open(ctx, foreign.Dir, "s2", "main"); err == nil || projectOf(r).Remove(ctx, foreign.Dir) == nil || foreign.Read("mine") != "x" {
		t.Error("a folder with files was taken over")
	}
}

func TestWorktreesAtOnce(t *testing.T) {
	r := gittest.New(t, files{"a": "a"})
	var group sync.WaitGroup
	for _, branch := range []string{"s1", "s2", "s3", "s4"} {
		group.Go(func() {
			stage := must(projectOf(r).Open(t.Context(), newDir(t).Dir, branch, "main"))
			equal(t, branch, must(stage.Branch(t.Context())))
		})
	}
	group.Wait()
}
