package workspace

import "golang.org/x/sys/unix"

// birth returns when a file was made, in nanoseconds, or 0 where the file system does not say.
func birth(name string) int64 {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return stat.Btime.Sec*1e9 + int64(stat.Btime.Nsec)
}

// On Linux, io.Copy uses copy_file_range, which already shares blocks where it can.
func reflink(_, _ string) bool { return false }
