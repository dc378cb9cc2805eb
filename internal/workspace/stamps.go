package workspace

import (
	"bytes"
	"encoding/gob"
	"errors"
	"os"
	"path"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"okstra/internal/sys/disk"
)

// A status is enough to tell that a file was touched. No process can write to one, or replace it, and keep its time of change.
type status struct {
	Inode                   uint64
	Changed, Modified, Size int64
	// Mode is 0 for a file that is not there.
	Mode uint32
}

func statusOf(s *unix.Stat_t) status {
	return status{s.Ino, s.Ctim.Nano(), s.Mtim.Nano(), s.Size, uint32(s.Mode)} //nolint:unconvert // it has 16 bits on macOS
}

func statusAt(name string) status {
	var s unix.Stat_t
	if unix.Lstat(name, &s) != nil {
		return status{}
	}
	return statusOf(&s)
}

func (s status) exists() bool      { return s.Mode != 0 }
func (s status) isDir() bool       { return s.Mode&unix.S_IFMT == unix.S_IFDIR }
func (s status) isFile() bool      { return s.Mode&unix.S_IFMT == unix.S_IFREG }
func (s status) isLink() bool      { return s.Mode&unix.S_IFMT == unix.S_IFLNK }
func (s status) perm() os.FileMode { return os.FileMode(s.Mode).Perm() }

// A folder is judged by its entries.
func (s status) same(now status) bool { return s == now || s.isDir() && s.Mode == now.Mode }

// relinked reports whether only its time of change differs, as when another link to the file is removed.
func (s status) relinked(now status) bool {
	s.Changed = now.Changed
	return s == now
}

// walk visits all that is below dir, each folder before its entries, and those only if visit says so. It follows no link.
func walk(dir string, visit func(name string, s status) (enter bool)) error {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return &os.PathError{Op: "open", Path: dir, Err: err}
	}
	_ = unix.Fchmod(fd, 0o755) // a command may have closed it
	return walkOpen(fd, "", visit)
}

func walkOpen(fd int, prefix string, visit func(string, status) bool) error {
	folder := os.NewFile(uintptr(fd), prefix)
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	if err != nil {
		return err
	}
	for _, base := range names {
		var s unix.Stat_t
		if err := unix.Fstatat(fd, base, &s, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return &os.PathError{Op: "stat", Path: prefix + base, Err: err}
		}
		now, name := statusOf(&s), prefix+base
		if now.isDir() && now.perm()&0o700 != 0o700 { // tests close folders, and so does Go
			now.Mode |= 0o700
			_ = unix.Fchmodat(fd, base, uint32(now.perm()), 0) // if this fails, so does what follows
		}
		if !visit(name, now) || !now.isDir() {
			continue
		}
		inner, err := unix.Openat(fd, base, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err != nil {
			return &os.PathError{Op: "open", Path: name, Err: err}
		}
		if err := walkOpen(inner, name+"/", visit); err != nil {
			return err
		}
	}
	return nil
}

// awaitTick returns once the file system's clock has moved on, so that the next change to any file shows in its status.
func awaitTick(probe string) error {
	const longestTick = 3 * time.Second
	var first int64
	for begun, round := time.Now(), 0; time.Since(begun) < longestTick; round++ {
		if err := os.WriteFile(probe, []byte{0}, 0o600); err != nil {
			return err
		}
		if now := statusAt(probe).Changed; round == 0 {
			first = now
		} else if now != first {
			return nil
		} else {
			time.Sleep(time.Millisecond)
		}
	}
	return errors.New("the file system of " + filepath.Dir(probe) + " keeps no times of change; set XDG_STATE_HOME to a folder on another")
}

// Under the usual mount options, reading a file or listing a folder moves a time of access that is older than its last change.
var longAgo = time.Unix(1, 0)

func markUnread(name string) { _ = os.Chtimes(name, longAgo, time.Time{}) } // where this fails, it counts as read

func wasRead(name string) bool {
	var s unix.Stat_t
	return unix.Lstat(name, &s) != nil || s.Atim.Nano() != longAgo.UnixNano()
}

// ShowsReads reports whether the file system of dir says what was read. One that is mounted with noatime does not.
func ShowsReads(dir string) bool {
	dir, err := os.MkdirTemp(dir, "probe-")
	if err != nil {
		return false
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "file")
	_ = os.WriteFile(file, []byte{0}, 0o600) // if this fails, the file counts as read at once
	markUnread(dir)
	markUnread(file)
	unread := !wasRead(dir) && !wasRead(file)
	_, _ = os.ReadDir(dir)
	_, _ = os.ReadFile(file)
	return unread && wasRead(dir) && wasRead(file)
}

// Above returns the folders that name lies in, the nearest first, without the top.
func Above(name string) (folders []string) {
	for name = path.Dir(name); name != "." && name != "/"; name = path.Dir(name) {
		folders = append(folders, name)
	}
	return folders
}

// Folders returns all those that the files of a listing lie in, without the top.
func Folders(files map[string]string) map[string]bool {
	folders := map[string]bool{}
	for name := range files {
		for dir := path.Dir(name); dir != "." && !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return folders
}

// A list of all the files of an install is too long for JSON to be quick.
func save(file string, value any) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return err
	}
	return disk.Write(file, encoded.Bytes())
}

func load[T any](file string) (value T, err error) {
	encoded, err := os.ReadFile(file)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&value)
	}
	if err != nil {
		return *new(T), err
	}
	return value, nil
}
