package workspace_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/scratch"
	"okstra/internal/workspace"

	"github.com/google/go-cmp/cmp"
)

type files = gittest.Files

const oddName = `it's "한글" #1 [a]*.txt`

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(scratch.Run(m.Run))
}

// must panics, which fails the test with the line of the call.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func projectOf(r gittest.Repo, copied ...string) workspace.Project {
	return workspace.Project{Dir: r.Dir, Copy: copied}
}

func newDir(t *testing.T) gittest.Repo {
	return gittest.At(t, filepath.Join(gittest.TempDir(t), `a "폴더" #2`))
}

// content reads every file outside .git. A symlink reads as "-> target".
func content(dir string) files {
	all := files{}
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		name := must(filepath.Rel(dir, path))
		switch {
		case err != nil:
			return err
		case name != "." && entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			all[name] = "-> " + must(os.Readlink(path))
		case !entry.IsDir() && entry.Name() != ".git":
			all[name] = string(must(os.ReadFile(path)))
		}
		return nil
	}))
	return all
}

// snapshotOf takes a snapshot, and checks that it is clean and left the operator's repository as it was.
func snapshotOf(t *testing.T, root string, at gittest.Repo, copied ...string) workspace.Snapshot {
	t.Helper()
	state := func() []files {
		if _, err := os.Stat(filepath.Join(root, ".git", "HEAD")); err != nil {
			return []files{content(root)}
		}
		return []files{content(root), content(filepath.Join(root, ".git"))}
	}
	before := state()
	snapshot := must(workspace.Project{Dir: root, Copy: copied}.Snapshot(t.Context(), at.Dir))
	equal(t, before, state())
	equal(t, workspace.Changes{}, must(snapshot.Tree().Audit(t.Context())))
	return snapshot
}

func withSubmodule(t *testing.T) gittest.Repo {
	library, r := gittest.New(t, files{"lib.txt": "lib"}), gittest.New(t, files{"a": "a"})
	r.Git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", library.Dir, "vendor/lib")
	r.Commit("add a submodule", nil)
	check(os.RemoveAll(library.Dir))
	return r
}

func absent(t *testing.T, path string) {
	t.Helper()
	if _, err := os.Lstat(path); err == nil {
		t.Errorf("%s exists", path)
	}
}
