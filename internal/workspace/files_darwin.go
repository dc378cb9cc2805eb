package workspace

import "golang.org/x/sys/unix"

// birth returns when a file was made, in nanoseconds, or 0 where the file system does not say.
func birth(name string) int64 {
	var stat unix.Stat_t
	if unix.Lstat(name, &stat) != nil {
		return 0
	}
	return max(0, stat.Btim.Nano())
}

func reflink(from, to string) bool { return unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) == nil }
