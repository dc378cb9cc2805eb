package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Exists reports whether there is anything at name, if only a symlink that leads nowhere.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// Text returns the content of a file, or "" if it cannot be read.
func Text(name string) string {
	content, _ := os.ReadFile(name)
	return string(content)
}

// Resolved returns the absolute path of name without symlinks, as far as it exists.
func Resolved(name string) string {
	name, _ = filepath.Abs(name) // fails only without a working directory, where a relative path fails anyway
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(Resolved(parent), filepath.Base(name))
	}
	return name
}

// Within reports whether the path name is dir, or lies below it.
func Within(name, dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }

// Below reports whether the relative path name is inside root without the help of a symlink.
func Below(root, name string) bool {
	return filepath.IsLocal(name) && Resolved(filepath.Join(root, name)) == filepath.Join(Resolved(root), name)
}

// RemoveAll also removes folders that a build tool made read-only, as Go does with its module cache.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // if this fails, so does the removal, which reports it
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// From returns where the path name leads from dir.
func From(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}
