package sandbox

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"okstra/internal/sys/disk"
)

// largestKept bounds the files whose content is put back. No setting is larger; a pack or an index may be.
const largestKept = 1 << 20

// kept is what the paths of Keep held before the process started, where the kind cannot refuse a change.
type kept struct {
	roots   []string
	entries map[string]entry
}

type entry struct {
	mode fs.FileMode
	// content is a link's target, or a file's bytes unless it is large.
	content []byte
	large   bool
}

func (b *Box) keep() (kept, error) {
	k := kept{entries: map[string]entry{}}
	for i, path := range slices.Concat(b.Keep, b.Undo, slices.Collect(maps.Keys(b.Mask))) {
		path = filepath.Join(disk.Resolved(filepath.Dir(path)), filepath.Base(path))
		if refused := i < len(b.Keep) && b.Kind != Landlock && b.rules.at(path) == frozen; refused || !slices.Contains([]access{writable, frozen}, b.rules.at(filepath.Dir(path))) {
			continue
		}
		for !disk.Exists(filepath.Dir(path)) { // or it could be made a link
			path = filepath.Dir(path)
		}
		k.roots = append(k.roots, path)
		// A folder on the way could be swapped for a link, or for a file that names another.
		for above := filepath.Dir(path); above != "/" && b.rules.at(filepath.Dir(above)) == writable; above = filepath.Dir(above) {
			if e, err := read(above); err == nil {
				k.entries[above] = e
			}
		}
		err := filepath.WalkDir(path, func(name string, _ fs.DirEntry, err error) error {
			if err == nil {
				k.entries[name], err = read(name)
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return k, err
		}
	}
	return k, nil
}

func read(path string) (entry, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return entry{}, err
	}
	e := entry{mode: info.Mode(), large: info.Mode().IsRegular() && info.Size() > largestKept}
	if e.mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		return entry{mode: e.mode, content: []byte(target)}, err
	}
	if e.mode.IsRegular() && !e.large {
		e.content, err = os.ReadFile(path)
	}
	return e, err
}

func (k kept) restore() error {
	for _, path := range slices.Sorted(maps.Keys(k.entries)) {
		if err := k.entries[path].restore(path); err != nil {
			return err
		}
	}
	for _, root := range k.roots {
		err := filepath.WalkDir(root, func(name string, d fs.DirEntry, err error) error {
			if _, was := k.entries[name]; !was {
				if err = disk.RemoveAll(name); err == nil && d != nil && d.IsDir() {
					return fs.SkipDir
				}
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (e entry) restore(path string) error {
	now, err := read(path)
	switch {
	case err == nil && now.mode == e.mode && now.large == e.large && bytes.Equal(now.content, e.content):
		return nil
	case err == nil && now.mode.IsDir() && e.mode.IsDir():
		return os.Chmod(path, e.mode)
	}
	switch err := disk.RemoveAll(path); {
	case err != nil:
		return err
	case e.mode.IsDir():
		return os.Mkdir(path, e.mode.Perm())
	case e.mode&fs.ModeSymlink != 0:
		return os.Symlink(string(e.content), path)
	case e.mode.IsRegular() && !e.large:
		return cmp.Or(os.WriteFile(path, e.content, 0o600), os.Chmod(path, e.mode))
	}
	return nil
}
