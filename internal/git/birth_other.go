//go:build !linux && !darwin

package git

func birth(string) int64 { return 0 }
