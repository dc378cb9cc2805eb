//go:build !linux && !darwin

package workspace

func birth(string) int64 { return 0 }
