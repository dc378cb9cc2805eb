//go:build crashpoint

package main

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"okstra/internal/store"
)

func init() { store.CrashPoint = crashPoint }

var appended atomic.Int64

// crashPoint lets the crash sweep kill a lead at an exact place. With OKSTRA_CRASH_AFTER=N the process dies once its
// Nth record is on disk, even in the middle of an append; with OKSTRA_CRASH_TORN too, once half of that record is.
// With OKSTRA_CRASH_IN=fix/001, only that run's records count.
func crashPoint(dir store.RunDir, file *os.File, size int64, lines []byte) {
	if !strings.HasSuffix(string(dir), os.Getenv("OKSTRA_CRASH_IN")) {
		return
	}
	after, _ := strconv.ParseInt(os.Getenv("OKSTRA_CRASH_AFTER"), 10, 64)
	end := 0
	for line := range bytes.Lines(lines) {
		if end += len(line); appended.Add(1) != after {
			continue
		}
		if os.Getenv("OKSTRA_CRASH_TORN") != "" {
			end -= len(line) / 2
		}
		_, _ = file.WriteAt(lines[:end], size)
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}
