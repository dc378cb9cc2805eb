package panes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// cmuxSockets lists where cmux's socket may be, best first. A path that was
// given to us is the only candidate: any other would be another app's.
func cmuxSockets(given, home string) []string {
	if given != "" {
		return []string{given}
	}
	var paths []string
	if home != "" {
		for _, dir := range []string{".local/state/cmux", "Library/Application Support/cmux"} {
			if last, err := os.ReadFile(filepath.Join(home, dir, "last-socket-path")); err == nil {
				paths = append(paths, strings.TrimSpace(string(last)))
			}
			paths = append(paths, filepath.Join(home, dir, "cmux.sock"))
		}
	}
	return append(paths, "/tmp/cmux.sock")
}

// checkSocket keeps our password and command lines from a socket that another user put there.
func checkSocket(path string, uid int) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w (%w)", ErrDenied, err)
	case err != nil || info.Mode().Type() != fs.ModeSocket:
		return fmt.Errorf("%w at %s", errCmuxGone, path)
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != uid {
		return fmt.Errorf("socket %s belongs to another user", path)
	}
	return nil
}
