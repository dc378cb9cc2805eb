package git_test

import (
	"errors"
	"os"
	"testing"

	"okstra/internal/git"
	"okstra/internal/testkit/gittest"
)

func TestOnlyWhatCannotChangeIsRemembered(t *testing.T) {
	r, ctx := gittest.New(t, files{"a": "old"}), git.Remembering(t.Context())
	base, head := r.Head(), r.BranchOff("side", files{"a": "new"})
	repo := open(t, r)
	equal(t, []string{"a"}, must(repo.DiffNames(ctx, base, head)))
	equal(t, []string{"a"}, must(repo.DiffNames(ctx, base, "side")))
	equal(t, head, must(repo.Resolve(ctx, head)))
	equal(t, true, must(repo.IsAncestor(ctx, base, head)))

	r.Git("branch", "--force", "side", base)
	r.Git("reflog", "expire", "--expire=now", "--all")
	r.Git("gc", "--quiet", "--prune=now")
	equal(t, nil, must(repo.DiffNames(ctx, base, "side")))
	equal(t, []string{"a"}, must(repo.DiffNames(ctx, head, base)))
	_, gone := repo.Resolve(ctx, head)
	_, noAncestor := repo.IsAncestor(ctx, base, head)
	_, inAnotherRun := repo.DiffNames(git.Remembering(t.Context()), base, head)
	equal(t, true, errors.Is(gone, git.ErrUnknownRef) && noAncestor != nil && inAnotherRun != nil)
}

func TestSettingsFollowEachFileThatTheyComeFrom(t *testing.T) {
	r, home, ctx := gittest.New(t, files{"a": "a"}), gittest.At(t, gittest.TempDir(t)), git.Remembering(t.Context())
	t.Setenv("GIT_CONFIG_GLOBAL", home.Dir+"/config")
	repo := open(t, r)
	want := func(value string) {
		t.Helper()
		equal(t, value, must(repo.Settings(ctx)).Get("some.key"))
	}
	want("")
	home.Write(files{"config": "[some]\nkey=global\n[include]\npath=more\n[includeIf \"onbranch:side\"]\npath=side\n", "side": "[some]\nkey=side\n"})
	want("global")
	home.Write(files{"more": "[some]\nkey=1\n"})
	want("1")
	home.Write(files{"more": "[some]\nkey=2\n"})
	want("2")
	r.Git("switch", "--quiet", "-c", "side")
	want("side")
	r.Git("config", "some.key", "local")
	want("local")
	t.Setenv("PATH", os.DevNull) // so the next answer needs no git
	want("local")
}
