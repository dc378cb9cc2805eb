package workspace_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"okstra/internal/testkit/gittest"
	"okstra/internal/workspace"
)

func TestSnapshotHoldsUncommittedWork(t *testing.T) {
	r, at := gittest.New(t, files{
		"staged": "old", "unstaged": "old", "deleted": "old", "was-file": "old", "was-dir/a": "old", "to-link/a": "old", "uncached": "old",
		".gitignore": "*.log\n", ".okstra/config.yaml": "{}",
	}), newDir(t)
	r.Write(files{"staged": "stashed"})
	r.Git("stash", "--quiet")
	r.Git("rm", "--quiet", "--cached", "uncached")
	for _, name := range []string{"deleted", "was-file", "was-dir", "to-link"} {
		check(os.RemoveAll(filepath.Join(r.Dir, name)))
	}
	check(os.Symlink("was-file", filepath.Join(r.Dir, "to-link")))
	r.Write(files{"staged": "new", "unstaged": "new", "was-file/a": "new", "was-dir": "new", oddName: "new", "run": "#!/bin/sh", "x.log": "", ".okstra/tasks/t": ""})
	r.Git("add", "staged")

	snapshot := snapshotOf(t, r.Dir, at)
	want := content(r.Dir)
	for _, name := range []string{"x.log", ".okstra/tasks/t", ".okstra/config.yaml"} {
		delete(want, name)
	}
	equal(t, want, content(at.Dir))
	equal(t, r.Head(), snapshot.Commit)
	equal(t, true, snapshot.Dirty)
	equal(t, r.Git("log", "main"), at.Git("log"))
	equal(t, "", at.Git("stash", "list")+at.Git("remote"))
	equal(t, true, must(os.Stat(at.Dir+"/run")).Mode()&0o100 != 0)

	clone := newDir(t)
	at.Write(files{"staged": "a worker's edit"})
	check(projectOf(r).Make(t.Context(), clone.Dir, snapshot.Tree().Content()))
	equal(t, want, content(clone.Dir))
	equal(t, r.Head(), clone.Head())
	check(projectOf(r).Discard(t.Context(), clone.Dir))
	absent(t, clone.Dir)
	snapshotOf(t, r.Dir, at)
	equal(t, want, content(at.Dir))
}

func TestSnapshotOfEveryKindOfCheckout(t *testing.T) {
	base := files{"a": "a", "in/b": "b", "out/c": "c"}
	for name, prepare := range map[string]func(*testing.T, gittest.Repo) gittest.Repo{
		"clean": func(_ *testing.T, r gittest.Repo) gittest.Repo { return r },
		"empty": func(t *testing.T, _ gittest.Repo) gittest.Repo { return gittest.New(t, nil) },
		"no commit": func(t *testing.T, _ gittest.Repo) gittest.Repo {
			r := gittest.New(t, nil)
			r.Write(base)
			r.Git("add", "a")
			return r
		},
		"no repository": func(_ *testing.T, r gittest.Repo) gittest.Repo {
			check(os.RemoveAll(r.Dir + "/.git"))
			return r
		},
		"detached": func(_ *testing.T, r gittest.Repo) gittest.Repo {
			r.Git("checkout", "--quiet", "--detach")
			return r
		},
		"linked worktree": func(t *testing.T, r gittest.Repo) gittest.Repo {
			linked := newDir(t)
			r.Git("worktree", "add", "--quiet", linked.Dir, "-b", "side")
			linked.Commit("side", files{"side": "s"})
			return linked
		},
		"merge in progress": func(t *testing.T, r gittest.Repo) gittest.Repo {
			r.Git("checkout", "--quiet", "-b", "side")
			r.Commit("side", files{"a": "side"})
			r.Git("checkout", "--quiet", "main")
			r.Commit("main", files{"a": "main"})
			if _, err := r.Try("merge", "side"); err == nil {
				t.Fatal("no conflict")
			}
			return r
		},
		"sparse partial clone": func(t *testing.T, r gittest.Repo) gittest.Repo {
			r.Git("config", "uploadpack.allowFilter", "true")
			clone := newDir(t)
			r.Git("clone", "--quiet", "--filter=blob:none", "--sparse", "file://"+r.Dir, clone.Dir)
			clone.Git("sparse-checkout", "set", "in")
			clone.Write(files{"in/b": "edited"})
			return clone
		},
		"shallow": func(t *testing.T, r gittest.Repo) gittest.Repo {
			r.Commit("second", nil)
			clone := newDir(t)
			r.Git("clone", "--quiet", "--depth=1", "file://"+r.Dir, clone.Dir)
			return clone
		},
		"sha256": func(t *testing.T, _ gittest.Repo) gittest.Repo {
			r := gittest.At(t, gittest.TempDir(t))
			r.Git("init", "--quiet", "--object-format=sha256")
			r.Commit("first", base)
			return r
		},
		"submodule": func(t *testing.T, _ gittest.Repo) gittest.Repo {
			r := withSubmodule(t)
			r.Write(files{"vendor/lib/new": "uncommitted"})
			return r
		},
		"repository inside": func(_ *testing.T, r gittest.Repo) gittest.Repo {
			r.Git("clone", "--quiet", ".", "inner")
			return r
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, at, clone := prepare(t, gittest.New(t, base)), newDir(t), newDir(t)
			snapshotOf(t, r.Dir, at)
			snapshot, want := snapshotOf(t, r.Dir, at), content(r.Dir)
			equal(t, want, content(at.Dir))
			if snapshot.Commit != "" {
				equal(t, r.Git("log", "--oneline"), at.Git("log", "--oneline"))
			}
			check(projectOf(r).Make(t.Context(), clone.Dir, snapshot.Tree().Content()))
			equal(t, want, content(clone.Dir))

			for name := range want {
				if name != ".gitmodules" {
					at.Write(files{name: "spoiled"})
				}
			}
			at.Commit("by a worker", files{"stray": ""})
			changes := must(snapshot.Tree().Audit(t.Context()))
			equal(t, true, changes.HeadMoved && len(changes.Changed) >= len(want)-1)
			check(snapshot.Tree().Restore(t.Context()))
			equal(t, want, content(at.Dir))
			equal(t, workspace.Changes{}, must(snapshot.Tree().Audit(t.Context())))
		})
	}
}

func TestSnapshotIsReusedOrMended(t *testing.T) {
	r, at := gittest.New(t, files{"same": "same", "gone": "x", ".gitignore": "build\n"}), newDir(t)
	r.Write(files{"untracked": "x"})
	snapshotOf(t, r.Dir, at)
	kept := filepath.Join(gittest.TempDir(t), "kept")
	at.Write(files{".git/witness": ""})
	check(os.Link(at.Dir+"/.git/witness", kept))
	at.Write(files{"build/out": "", "stray": ""})
	check(os.Remove(r.Dir + "/gone"))
	check(os.Remove(r.Dir + "/untracked"))
	r.Commit("second", files{"new": "x"})
	equal(t, false, snapshotOf(t, r.Dir, at).Dirty)
	equal(t, content(r.Dir), content(at.Dir))
	equal(t, true, os.SameFile(must(os.Stat(kept)), must(os.Stat(at.Dir+"/.git/witness"))))

	for _, damage := range []files{{".git/index.lock": ""}, {".git/index": "torn"}, {".git/okstra-ready": ""}} {
		at.Write(damage)
		snapshotOf(t, r.Dir, at)
		equal(t, content(r.Dir), content(at.Dir))
	}
}

func TestIgnoredPathsAreCopiedNeverLinked(t *testing.T) {
	r, at := gittest.New(t, files{"a": "a", ".gitignore": ".env*\nmodules\n"}), newDir(t)
	r.Write(files{".env.real": "secret", "modules/x/y": "y", "not-ignored": "n"})
	check(os.Symlink(r.Dir+"/.env.real", r.Dir+"/.env"))
	check(os.Symlink(r.Dir+"/a", r.Dir+"/modules/back"))
	snapshot := snapshotOf(t, r.Dir, at, ".env*", "modules", "not-ignored", "missing")
	equal(t, "secret y n a", fmt.Sprint(at.Read(".env"), " ", at.Read("modules/x/y"), " ", at.Read("not-ignored"), " ", at.Read("modules/back")))
	equal(t, false, snapshot.Dirty)

	before := content(r.Dir)
	at.Write(files{".env": "x", "modules/back": "x", "not-ignored": "x"})
	equal(t, before, content(r.Dir))
	changes := must(snapshot.Tree().Audit(t.Context()))
	equal(t, []string{"a"}, append(changes.Changed, changes.Strays...))
}

func TestSnapshotRunsNoFilter(t *testing.T) {
	r, at := gittest.New(t, files{".gitattributes": "*.bin filter=big\n", "a.bin": "pointer"}), newDir(t)
	r.Write(files{".git/global": "[filter \"big\"]\nclean=cat\nsmudge=false\nrequired=true\n"})
	t.Setenv("GIT_CONFIG_GLOBAL", r.Dir+"/.git/global")
	snapshotOf(t, r.Dir, at)
	equal(t, "pointer", at.Read("a.bin"))
}

func TestSnapshotsAtOnce(t *testing.T) {
	r := gittest.New(t, files{"a": "a"})
	r.Write(files{"b": "b"})
	var group sync.WaitGroup
	for range 4 {
		at := newDir(t)
		group.Go(func() {
			snapshotOf(t, r.Dir, at)
			equal(t, content(r.Dir), content(at.Dir))
		})
	}
	group.Wait()
}

func TestTheCheckoutIsNeverEmptied(t *testing.T) {
	r := gittest.New(t, files{"a": "a"})
	for _, dir := range []string{r.Dir, filepath.Dir(r.Dir)} {
		if _, err := projectOf(r).Snapshot(t.Context(), dir); err == nil || projectOf(r).Discard(t.Context(), dir) == nil {
			t.Errorf("%s was accepted", dir)
		}
	}
	equal(t, "a", r.Read("a"))
}

// BenchmarkSnapshot sets a first snapshot of 50,000 files, and a refreshed one, beside `git worktree add`.
func BenchmarkSnapshot(b *testing.B) {
	r, many := gittest.New(b, nil), files{}
	for i := range 50_000 {
		many[fmt.Sprintf("d%d/f%d.txt", i/100, i)] = fmt.Sprintf("file %d\n", i)
	}
	r.Commit("many", many)
	r.Git("repack", "-adq")
	r.Write(files{"d0/f0.txt": "edited", "new": "new"})
	b.Run("git-worktree-add", func(b *testing.B) {
		for b.Loop() {
			r.Git("worktree", "add", "--quiet", "--detach", b.TempDir())
		}
	})
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			must(projectOf(r).Snapshot(b.Context(), b.TempDir()))
		}
	})
	b.Run("refresh", func(b *testing.B) {
		snapshot := must(projectOf(r).Snapshot(b.Context(), b.TempDir()))
		for b.Loop() {
			must(projectOf(r).Snapshot(b.Context(), snapshot.Dir))
		}
	})
}

func TestARefreshDropsARemovedSubmodule(t *testing.T) {
	r, at := withSubmodule(t), newDir(t)
	snapshotOf(t, r.Dir, at)
	r.Git("submodule", "deinit", "--quiet", "--all")
	snapshotOf(t, r.Dir, at)
	equal(t, content(r.Dir), content(at.Dir))
}

func TestASnapshotDropsEarlierVersionsOfAFile(t *testing.T) {
	r, at := gittest.New(t, files{"a": "a"}), newDir(t)
	var blobs []string
	for range 2 {
		noise := make([]byte, 2<<20)
		must(rand.Read(noise))
		r.Write(files{"data/dev.sqlite": string(noise), "notes/kept": "kept"})
		snapshotOf(t, r.Dir, at)
		blobs = append(blobs, r.Git("hash-object", "data/dev.sqlite"))
	}
	if _, err := at.Try("cat-file", "-e", blobs[0]); err == nil {
		t.Error("the earlier version is still there")
	}
	clone := newDir(t)
	check(projectOf(r).Make(t.Context(), clone.Dir, snapshotOf(t, r.Dir, at).Tree().Content()))
	equal(t, blobs[1]+"kept", clone.Git("hash-object", "data/dev.sqlite")+clone.Read("notes/kept"))
}
