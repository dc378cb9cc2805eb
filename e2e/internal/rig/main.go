package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/scratch"
)

// Binary is the path of the okstra that the tests run.
var Binary string

// relay is the path of the scripted workers' program.
var relay string

// Main runs the tests against an okstra that is built with the given flags of `go build`.
func Main(m *testing.M, flags ...string) {
	gittest.Isolate()
	os.Exit(scratch.Run(func() int {
		Binary, relay = filepath.Join(os.TempDir(), "okstra"), filepath.Join(os.TempDir(), "relay")
		if err := errors.Join(install(Binary, "./cmd/okstra", flags...), install(relay, "./e2e/internal/rig/relay")); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
		return m.Run()
	}))
}

// install copies a program to path. `go run`, unlike `go build`, keeps what it links in the build cache, by the digest
// of its sources. So all packages of tests share one build, and it is never stale.
func install(path, program string, flags ...string) error {
	cmd := exec.Command("go", slices.Concat([]string{"run", "-exec=cp"}, flags, []string{program, path})...)
	cmd.Dir = sourceRoot()
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", program, err, output)
	}
	return nil
}

// Race is the flag that gives okstra the race detector if the test has it. A race then changes its exit code.
func Race() string {
	info, ok := debug.ReadBuildInfo()
	return fmt.Sprintf("-race=%t", ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
}

// sourceRoot is the nearest folder with a go.mod above the test's own.
var sourceRoot = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
})

// dependOnSources reads okstra's folders, so that go test does not reuse a result after any file
// in them has changed. It takes note only of what is read while a test runs.
var dependOnSources = sync.OnceFunc(func() {
	_ = filepath.WalkDir(sourceRoot(), func(_ string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		return nil
	})
})
