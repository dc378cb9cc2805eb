package disk

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Stamp returns a digest of the names, sizes and times of the files at or below paths, which changes when one of them does.
// It gives up after most of them.
func Stamp(most int, paths ...string) (stamp string, whole bool) {
	sum, whole := sha256.New(), true
	for _, top := range paths {
		_ = filepath.WalkDir(Resolved(top), func(name string, entry fs.DirEntry, err error) error {
			if most--; most < 0 {
				whole = false
				return fs.SkipAll
			}
			if err == nil && !entry.IsDir() {
				_, _ = fmt.Fprintln(sum, StampOf(name))
			}
			return nil // what cannot be read is of no use to anyone
		})
	}
	return hex.EncodeToString(sum.Sum(nil)), whole
}

// StampOf is the same for one file, or for the list of one folder's entries. It follows links.
func StampOf(name string) string {
	info, err := os.Stat(name)
	if err != nil {
		return ""
	}
	return fmt.Sprint(name, info.Size(), info.Mode(), info.ModTime().UnixNano())
}
