package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"okstra/internal/testkit/gittest"
)

// A fixture is a folder that is filled once for all the tests of a package that give its name.
type fixture struct {
	sync.Mutex
	// live is where it was made, and kept a copy of it from then.
	live, kept string
}

var fixtures sync.Map

// Prepared returns a test's own copy of the folder that prepare fills. Only the first test to give the name calls prepare.
func Prepared(t testing.TB, name string, prepare func(dir string)) string {
	t.Helper()
	f := fixtureNamed(name)
	f.Lock()
	defer f.Unlock()
	f.fill(t, prepare)
	dir := gittest.TempDir(t)
	Copy(t, f.kept, dir)
	return dir
}

// PreparedInPlace is [Prepared] for files that hold their own paths, as a worktree's do. Tests take turns at one folder.
func PreparedInPlace(t testing.TB, name string, prepare func(dir string)) string {
	t.Helper()
	f := fixtureNamed(name)
	f.Lock()
	t.Cleanup(f.Unlock)
	f.fill(t, prepare)
	Restore(t, f.kept, f.live)
	return f.live
}

func fixtureNamed(name string) *fixture {
	f, _ := fixtures.LoadOrStore(name, &fixture{})
	return f.(*fixture)
}

func (f *fixture) fill(t testing.TB, prepare func(dir string)) {
	if f.kept != "" { // it stays empty if prepare ends its test, and the next one tries again
		return
	}
	dir, err := os.MkdirTemp("", "fixture") //nolint:usetesting // it outlives this test, and Main removes it
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if f.live = filepath.Join(dir, "live"); err == nil {
		err = os.Mkdir(f.live, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	prepare(f.live)
	Copy(t, f.live, filepath.Join(dir, "kept"))
	f.kept = filepath.Join(dir, "kept")
}

// Copy copies what one folder holds into another, with the files' modes and times.
func Copy(t testing.TB, from, to string) {
	t.Helper()
	if output, err := exec.Command("cp", "-Rp", from+"/.", to).CombinedOutput(); err != nil {
		t.Fatalf("copy %s: %v: %s", from, err, output)
	}
}

// Restore is [Copy] into a folder that loses all that it held.
func Restore(t testing.TB, from, to string) {
	t.Helper()
	if err := os.RemoveAll(to); err != nil {
		t.Fatal(err)
	}
	Copy(t, from, to)
}
