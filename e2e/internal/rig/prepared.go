package rig

import (
	"os"
	"os/exec"
	"sync"
	"testing"

	"okstra/internal/testkit/gittest"
)

type fixture struct {
	sync.Mutex
	dir string
}

var fixtures sync.Map

// Prepared returns a test's own copy of the folder that prepare fills. Of all the tests that give one name, only the first has to call it.
func Prepared(t testing.TB, name string, prepare func(dir string)) string {
	t.Helper()
	stored, _ := fixtures.LoadOrStore(name, &fixture{})
	dir := gittest.TempDir(t)
	Copy(t, stored.(*fixture).folder(t, prepare), dir)
	return dir
}

func (f *fixture) folder(t testing.TB, prepare func(dir string)) string {
	f.Lock()
	defer f.Unlock()
	if f.dir == "" { // also after prepare has ended another test
		made := gittest.TempDir(t)
		prepare(made)
		kept, err := os.MkdirTemp("", "fixture") //nolint:usetesting // it outlives this test, and Main removes it
		if err != nil {
			t.Fatal(err)
		}
		Copy(t, made, kept)
		f.dir = kept
	}
	return f.dir
}

// Copy copies what one folder holds into another, with the files' modes and times.
func Copy(t testing.TB, from, to string) {
	t.Helper()
	if output, err := exec.Command("cp", "-Rp", from+"/.", to).CombinedOutput(); err != nil {
		t.Fatalf("copy %s: %v: %s", from, err, output)
	}
}
