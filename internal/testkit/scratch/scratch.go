// Package scratch gives a package's tests one temporary folder, in memory where the machine allows it.
// Tests of repositories make and sync many thousands of small files, and a disk makes that the larger part of their cost.
package scratch

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const (
	memory = "/dev/shm"
	// room is well above what the tests use, and above the little that containers get by default.
	room = 1 << 30
)

// Run calls tests with TMPDIR set to a new folder, removes that, and returns their exit code.
// To keep the files on a disk, set TMPDIR.
func Run(tests func() int) int {
	parent := os.TempDir()
	if os.Getenv("TMPDIR") == "" && fit(memory) {
		parent = memory
	}
	dir, err := os.MkdirTemp(parent, "t") // short, since sockets go below it
	if err == nil {
		defer os.RemoveAll(dir)
		err = os.Setenv("TMPDIR", dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "make a folder for the tests:", err)
		return 1
	}
	return tests()
}

// fit reports whether dir has room, and lets programs in it run.
func fit(dir string) bool {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil || fs.Bavail*uint64(fs.Bsize) < room {
		return false
	}
	trial, err := os.MkdirTemp(dir, "trial")
	if err != nil {
		return false
	}
	defer os.RemoveAll(trial)
	program := filepath.Join(trial, "program")
	return os.WriteFile(program, nil, 0o700) == nil && unix.Access(program, unix.X_OK) == nil
}
