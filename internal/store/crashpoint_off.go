//go:build !crashpoint

package store

// crashPoint does something only in the build that the crash sweep tests.
func (*Journal) crashPoint([]byte) {}
