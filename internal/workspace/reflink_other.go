//go:build !darwin

package workspace

// On Linux, io.Copy uses copy_file_range, which already shares blocks where it can.
func reflink(_, _ string) bool { return false }
