package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"time"
)

// ErrNotAFile means that [Write] met a link or a folder, and left it as it was.
var ErrNotAFile = errors.New("it is a link or a folder")

// Write gives a file of the tree at dir its content, and a new one its mode. Nothing outside the tree can change.
func Write(dir, name, content string, mode fs.FileMode) error {
	root, err := os.OpenRoot(dir)
	if err == nil {
		err = write(root, name, content, mode)
		_ = root.Close()
	}
	if err != nil {
		return fmt.Errorf("write %s in a throw-away tree: %w", name, err)
	}
	return nil
}

func write(root *os.Root, name, content string, mode fs.FileMode) error {
	if info, err := root.Lstat(name); err == nil {
		if !info.Mode().IsRegular() {
			return ErrNotAFile
		}
		if old, _ := root.ReadFile(name); string(old) == content {
			return nil
		}
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return outdating(root.Name(), []string{name}, func() error { return root.WriteFile(name, []byte(content), mode) })
}

// outdating sees that change leaves each of the files a second newer than it was.
// Python takes a file of the same size and second for the one that it has compiled.
func outdating(dir string, names []string, change func() error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	earliest := map[string]time.Time{}
	for _, name := range names {
		if info, err := root.Lstat(name); err == nil {
			earliest[name] = info.ModTime().Add(time.Second)
		}
	}
	err = change()
	for name, moment := range earliest {
		if info, gone := root.Lstat(name); gone == nil && info.Mode().IsRegular() && info.ModTime().Before(moment) {
			err = errors.Join(err, root.Chtimes(name, moment, moment))
		}
	}
	return err
}
