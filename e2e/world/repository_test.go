package world

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// checkout returns all the files of the operator's, those of .git among them.
func checkout(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := tree(t, dir)
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.Contains("/"+name, "/.okstra/") })
	return files
}

func TestAnyRepositoryIsLeftUntouched(t *testing.T) {
	t.Parallel()
	unborn := func(t *testing.T, p *rig.Project) { must(t, os.RemoveAll(filepath.Join(p.Dir, ".git"))) }
	for name, tc := range map[string]struct {
		arrange func(*testing.T, *rig.Project)
		// sees is a file that workers must find, and a part of its content.
		sees [2]string
	}{
		"no repository": {arrange: unborn},
		"no commit": {arrange: func(t *testing.T, p *rig.Project) {
			unborn(t, p)
			p.Git("init", "--quiet")
		}},
		"detached, with work staged and stashed": {sees: [2]string{"new", "unstaged"}, arrange: func(_ *testing.T, p *rig.Project) {
			p.Git("checkout", "--quiet", "--detach")
			p.Write(gittest.Files{"stashed": "x"})
			p.Git("stash", "--include-untracked")
			p.Write(gittest.Files{"new": "staged"})
			p.Git("add", "new")
			p.Write(gittest.Files{"new": "unstaged"})
		}},
		"a subfolder": {sees: [2]string{"a/b/c", "deep"}, arrange: func(_ *testing.T, p *rig.Project) {
			p.Commit("deep", gittest.Files{"a/b/c": "deep"})
			p.Cwd = filepath.Join(p.Dir, "a/b")
		}},
		"a linked worktree": {sees: [2]string{"own", "linked"}, arrange: func(t *testing.T, p *rig.Project) {
			p.Git("worktree", "add", "--quiet", "-b", "side", "side")
			p.Cwd = filepath.Join(p.Dir, "side")
			gittest.At(t, p.Cwd).Commit("side", gittest.Files{"own": "linked"})
		}},
		"submodules, one never fetched": {sees: [2]string{"lib/lib.go", "edited"}, arrange: func(t *testing.T, p *rig.Project) {
			lib := gittest.New(t, gittest.Files{"lib.go": "package lib"})
			for _, name := range []string{"lib", "absent"} {
				p.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", lib.Dir, name)
			}
			p.Commit("submodules", nil)
			p.Git("submodule", "--quiet", "deinit", "absent")
			p.Write(gittest.Files{"lib/lib.go": "edited"})
		}},
		"a merge in progress": {sees: [2]string{"both", "<<<<<<<"}, arrange: func(t *testing.T, p *rig.Project) {
			conflict(t, p, "merge")
		}},
		"a rebase in progress": {sees: [2]string{"both", "<<<<<<<"}, arrange: func(t *testing.T, p *rig.Project) {
			conflict(t, p, "rebase")
		}},
		"hooks that leave a mark": {arrange: func(t *testing.T, p *rig.Project) {
			mark := "#!/bin/sh\necho $0 >>'" + p.Dir + "/mark'\n"
			for _, hook := range []string{"post-checkout", "post-index-change", "reference-transaction", "pre-commit", "post-commit", "fsmonitor"} {
				p.Write(gittest.Files{".git/hooks/" + hook: mark})
			}
			hooks := filepath.Join(p.Dir, ".git/hooks")
			home(t, p).Write(gittest.Files{".gitconfig": "[core]\nhooksPath = \"" + hooks + "\"\nfsmonitor = \"" + hooks + "/fsmonitor\"\n"})
		}},
		"no identity": {arrange: func(t *testing.T, p *rig.Project) {
			home(t, p).Write(gittest.Files{".gitconfig": "[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n"})
		}},
		"started by a hook, while git holds the index": {arrange: func(_ *testing.T, p *rig.Project) {
			p.Write(gittest.Files{".git/index.lock": ""})
			p.Env = append(p.Env, "GIT_DIR="+filepath.Join(p.Dir, ".git"), "GIT_INDEX_FILE="+filepath.Join(p.Dir, ".git/index"))
		}},
		"line ends that git converts": {sees: [2]string{"dos", "b"}, arrange: func(t *testing.T, p *rig.Project) {
			p.Commit("dos", gittest.Files{"dos": "a\r\nb\r\n"})
			p.Write(gittest.Files{".gitattributes": "* text=auto eol=crlf\n"})
			home(t, p).Write(gittest.Files{".gitconfig": "[core]\nautocrlf = true\nsafecrlf = true\n[status]\nshowUntrackedFiles = no\n"})
		}},
		"a repository inside, with no commit": {sees: [2]string{"inner/file", "x"}, arrange: func(_ *testing.T, p *rig.Project) {
			p.Write(gittest.Files{"inner/file": "x"})
			p.Git("init", "--quiet", "inner")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := rig.Shop(t)
			tc.arrange(t, p)
			p.Script(func(c *rig.Call) any {
				if name := tc.sees[0]; name != "" {
					rig.Contains(t, name, gittest.At(t, c.Dir).Read(name), tc.sees[1])
				}
				return rig.Diagnose(c)
			})
			before := checkout(t, p.Dir)
			p.Okstra(analysis("--repro", "echo x >>cart.go")...).Want(0)
			rig.Equal(t, "the checkout and its .git", checkout(t, p.Dir), before)
			rig.Equal(t, "a citation", p.Show().Findings[0].Evidence[0].Check, schemas.CheckOK)
		})
	}
}

func conflict(t *testing.T, p *rig.Project, verb string) {
	t.Helper()
	p.Git("checkout", "--quiet", "-b", "side")
	p.Commit("theirs", gittest.Files{"both": "theirs\n"})
	p.Git("checkout", "--quiet", "main")
	p.Commit("ours", gittest.Files{"both": "ours\n"})
	if _, err := p.Try(verb, "side"); err == nil {
		t.Fatalf("the %s did not stop", verb)
	}
}

func TestARepositoryWithNoFileRuns(t *testing.T) {
	t.Parallel()
	p := rig.New(t, nil)
	provide(t, p, "idle", sayAnswer)
	p.Okstra(analysis("--workers", "idle,idle")...).Want(0)
	rig.Equal(t, "git status", p.Git("status", "--porcelain"), "")
}

func TestAHugeFolderIsNotCopied(t *testing.T) {
	t.Parallel()
	p := rig.In(t, gittest.At(t, gittest.TempDir(t)))
	p.Script(rig.Diagnose)
	p.Write(rig.ShopFiles())
	p.Write(gittest.Files{"film.mkv": ""})
	must(t, os.Truncate(filepath.Join(p.Dir, "film.mkv"), 2<<30+1))
	p.Okstra(analysis()...).Want(1, "film.mkv", "2 GB")
	rig.Equal(t, "dispatches", len(p.Calls()), 0)
	p.Write(gittest.Files{".gitignore": "*.mkv"})
	p.Okstra("resume").Want(0)
}

// analyseUnprivileged runs an analysis to which permissions apply, even if the tests run as root.
func analyseUnprivileged(t *testing.T, p *rig.Project) {
	t.Helper()
	script := `"$0" run error-analysis x`
	if os.Geteuid() == 0 {
		script = need(t, "setpriv") + " --bounding-set=-dac_override,-dac_read_search " + script
	}
	if code, output := shell(t, p, script); code != 0 {
		t.Fatalf("exit code %d:\n%s", code, output)
	}
}

func TestAWorkersReadOnlyCacheIsRemoved(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Configure("workers: [builder]")
	provide(t, p, "builder", "mkdir -p cache/mod; touch cache/mod/file; chmod 555 cache/mod cache; pwd >~/tree\n"+sayAnswer)
	analyseUnprivileged(t, p)
	if _, err := os.Stat(filepath.Join(strings.TrimSpace(home(t, p).Read("tree")), "cache")); err == nil {
		t.Error("the cache is still there")
	}
}

func TestAnUnreadableStrayFileIsLeftOut(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Write(gittest.Files{"left by a container": "x"})
	must(t, os.Chmod(filepath.Join(p.Dir, "left by a container"), 0))
	analyseUnprivileged(t, p)
	rig.Equal(t, "what workers saw", checkout(t, p.Calls()[0].Dir)["left by a container"], "")
}

func TestAnIgnoredFolderIsPointedOut(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Write(gittest.Files{".gitignore": "other\n", "other/main.go": "package main"})
	p.Cwd = filepath.Join(p.Dir, "other")
	p.Okstra(analysis()...).Want(0, "workers do not see it")
}

func TestAWorkerThatDestroysItsTreeViolatesTheContract(t *testing.T) {
	t.Parallel()
	for _, name := range []string{".git", "."} {
		p := rig.Shop(t)
		p.Script(func(c *rig.Call) any {
			if err := os.RemoveAll(filepath.Join(c.Dir, name)); err != nil {
				t.Error(err)
			}
			return rig.Diagnose(c)
		})
		p.Okstra(analysis("--workers", "alpha")...).Want(1)
		rig.Equal(t, "status", p.Show().Status, schemas.ContractViolated)
		p.Script(rig.Diagnose)
		p.Okstra(analysis("--workers", "alpha,beta")...).Want(0)
	}
}

func TestWithoutAUsableHome(t *testing.T) {
	t.Parallel()
	t.Run("none", func(t *testing.T) {
		t.Parallel()
		p := rig.Shop(t)
		p.Env = append(p.Env, "HOME=", "TMPDIR="+t.TempDir(), "XDG_CONFIG_HOME="+filepath.Join(p.Home, ".config"))
		p.Okstra(analysis()...).Want(0)
	})
	t.Run("one that cannot be written to", func(t *testing.T) {
		t.Parallel()
		p := rig.Shop(t)
		home(t, p).Write(gittest.Files{".local": "a file, since permissions do not stop root"})
		p.Okstra(analysis()...).Want(1, ".local", "XDG_STATE_HOME")
		p.Env = append(p.Env, "XDG_STATE_HOME="+t.TempDir())
		p.Okstra("run", "--task", "shop/bug").Want(0)
	})
	t.Run("a read-only one, with state kept elsewhere", func(t *testing.T) {
		t.Parallel()
		p := rig.Shop(t)
		p.Env = append(p.Env, "XDG_STATE_HOME="+t.TempDir())
		must(t, os.Chmod(p.Home, 0o555))
		t.Cleanup(func() { must(t, os.Chmod(p.Home, 0o755)) })
		analyseUnprivileged(t, p)
	})
	t.Run("the project itself", func(t *testing.T) {
		t.Parallel()
		p := rig.Shop(t)
		p.Env = append(p.Env, "HOME="+p.Dir, "XDG_CONFIG_HOME="+filepath.Join(p.Home, ".config"))
		p.Okstra(analysis("--repro", "true")...).Want(0)
	})
}
