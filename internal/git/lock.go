package git

import (
	"context"
	"os"
	"strings"
	"time"

	"okstra/internal/sys/disk"
)

// staleAfter is the age at which a lock is taken for one that a killed git left.
const staleAfter = 5 * time.Second

// lockMet returns the lock file at which a git in dir stopped, if it guards something of okstra's: one of its trees, branches or refs.
func lockMet(dir, said string) string {
	_, rest, _ := strings.Cut(said, "Unable to create '")
	lock, _, found := strings.Cut(rest, "': File exists")
	if !found || !strings.HasSuffix(lock, ".lock") {
		return ""
	}
	lock = disk.Resolved(disk.From(dir, lock))
	inOwnTree := disk.Within(disk.Resolved(dir), disk.Resolved(disk.StateHome())) && disk.Within(lock, disk.Resolved(DirsOf(dir).Own))
	if inOwnTree || strings.Contains(lock, "/refs/heads/okstra/") || strings.Contains(lock, "/refs/okstra/") {
		return lock
	}
	return ""
}

// outwait returns true once the lock has gone, which it sees to if nothing else has by the time the lock is stale.
func outwait(ctx context.Context, lock string) bool {
	const glance = 100 * time.Millisecond
	for deadline := time.Now().Add(staleAfter); ; {
		info, err := os.Lstat(lock)
		if err != nil {
			return true
		}
		if time.Since(info.ModTime()) > staleAfter || time.Now().After(deadline) {
			return os.Remove(lock) == nil
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(glance):
		}
	}
}
