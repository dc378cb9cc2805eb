package disk

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// Full reports whether err comes of a full disk or a spent quota.
func Full(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// Room returns an error if a small file cannot be written in dir.
func Room(dir string) error {
	path := filepath.Join(dir, ".room")
	defer os.Remove(path)
	return Write(path, make([]byte, 64<<10))
}
