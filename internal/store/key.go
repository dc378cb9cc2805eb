package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"okstra/internal/sys/disk"
)

const (
	defaultGroup = "default"
	// longestName, in bytes, leaves room in a file or branch name for what is added to it.
	longestName = 120
	longestSlug = 32
)

// Key returns the full key for name, which is "<group>/<id>" or a bare id.
// A bare id means the one task that has it, or else a new one in the default group. A former key means the task that had it.
func (s *Store) Key(name string) (string, error) {
	name, err := normalKey(name)
	if err != nil {
		return "", err
	}
	if !strings.Contains(name, "/") {
		var matches []string
		for _, group := range subfolders(s.path("tasks")) {
			if s.Exists(group + "/" + name) {
				matches = append(matches, group+"/"+name)
			}
		}
		if len(matches) > 1 {
			return "", fmt.Errorf("task %q is in several groups; say which: %s", name, strings.Join(matches, ", "))
		}
		if len(matches) == 0 {
			if key, ok := s.renamed(func(former string) bool { return path.Base(former) == name }); ok {
				matches = []string{key}
			}
		}
		name = append(matches, defaultGroup+"/"+name)[0]
	}
	name = s.current(name)
	return name, s.confine(name)
}

func normalKey(name string) (string, error) {
	name = norm.NFC.String(name)
	parts := strings.Split(name, "/")
	for _, part := range parts {
		if len(parts) > 2 || !validName(part) {
			return "", fmt.Errorf("task key %.80q is not usable: write <group>/<id> or <id>, each of letters, digits, '-', '_' and '.', as in shop/login-500", name)
		}
	}
	return name, nil
}

func validName(name string) bool {
	foreign := func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune("-_.", r) }
	return name != "" && len(name) <= longestName && name != contextFile &&
		!strings.ContainsAny(name[:1], "-.") && !strings.ContainsFunc(name, foreign) &&
		!strings.Contains(name, "..") && !strings.HasSuffix(name, ".") && !strings.HasSuffix(name, ".lock")
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// confine refuses a task if any of its files would be reached through a symlink. One that
// came with a clone could put any file into a prompt, or have it overwritten.
func (s *Store) confine(key string) error {
	refuse := func(link string) error {
		return fmt.Errorf("task %s: %s is a symlink, and okstra keeps a task inside its own folder; remove the link", key, s.Rel(link))
	}
	for _, shared := range []string{"", ".lock", startsLock, changesDir, decisionsDir, "tasks", path.Join("tasks", Group(key))} {
		if info, err := os.Lstat(s.path(shared)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return refuse(s.path(shared))
		}
	}
	return filepath.WalkDir(s.TaskDir(key), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink != 0 {
			return refuse(name)
		}
		return nil // what is not there, or went during the walk, is no link
	})
}

// openOwn opens a file for reading, unless it is a symlink.
func openOwn(name string) (*os.File, error) {
	return os.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
}

// Exists reports whether there is a task with key.
func (s *Store) Exists(key string) bool {
	_, err := os.Stat(s.BriefPath(key))
	return err == nil
}

// NewKey returns a key in the default group that is made from title and is not taken, nor one of promised.
func (s *Store) NewKey(title string, promised ...string) string {
	first := defaultGroup + "/" + Slug(title)
	key := first
	for n := 2; s.Exists(s.current(key)) || slices.Contains(promised, key); n++ {
		key = fmt.Sprintf("%s-%d", first, n)
	}
	return key
}

// Group returns the group of a task key.
func Group(key string) string { return path.Dir(key) }

// Slug returns the first words of title, fit for a task id or a file name.
func Slug(title string) string {
	var slug []rune
	for word := range strings.FieldsFuncSeq(norm.NFC.String(strings.ToLower(title)), func(r rune) bool { return !isWordRune(r) }) {
		if len(slug) > 0 && len(slug)+len([]rune(word)) >= longestSlug {
			break
		}
		slug = append(append(slug, '-'), []rune(word)...)
	}
	if len(slug) == 0 {
		return "task"
	}
	return string(slug[1:min(len(slug), longestSlug)])
}

func subfolders(dir string) []string {
	entries, _ := os.ReadDir(dir) // a folder that is not there has none
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// formerKeysFile lists the keys that a renamed task has had, the first first. They go on naming it,
// since its stored reports quote them, and its branches and worktrees are named after the first.
const formerKeysFile = "former-keys"

func (s *Store) formerKeys(key string) []string {
	keys, _ := s.readText(filepath.Join(s.TaskDir(key), formerKeysFile)) // one that cannot be read names none
	return slices.DeleteFunc(strings.Fields(keys), func(former string) bool {
		group, id, _ := strings.Cut(former, "/")
		return !validName(group) || !validName(id)
	})
}

// renamed returns the task that once had a key which matches.
func (s *Store) renamed(matches func(former string) bool) (string, bool) {
	for _, key := range s.keys() {
		if slices.ContainsFunc(s.formerKeys(key), matches) {
			return key, true
		}
	}
	return "", false
}

// current returns the key that the task called key has now, which is key itself if there is no such task.
func (s *Store) current(key string) string {
	if !s.Exists(key) {
		if now, ok := s.renamed(func(former string) bool { return former == key }); ok {
			return now
		}
	}
	return key
}

func (s *Store) firstKey(key string) string { return append(s.formerKeys(key), key)[0] }

// WorktreesDir is the folder of a task's worktrees. It stays the same when the task is renamed.
func (s *Store) WorktreesDir(key string) string {
	return filepath.Join(s.Trees(), strings.TrimSuffix("stages@"+s.project, "@"), s.firstKey(key))
}

// BranchPrefix starts the names of a task's branches. It stays the same when the task is renamed.
func (s *Store) BranchPrefix(key string) string { return "okstra/" + s.firstKey(key) + "/" }

// Rename gives a task with no live run another key, and returns that in full. A bare id stays in the task's group.
func (s *Store) Rename(key, name string) (string, error) {
	if !strings.Contains(name, "/") {
		name = Group(key) + "/" + name
	}
	to, err := normalKey(name)
	if err == nil {
		err = errors.Join(s.confine(key), s.confine(to))
	}
	if err != nil {
		return "", err
	}
	err = s.exclusively(func() error {
		switch holder := s.current(to); {
		case s.Exists(to):
			return fmt.Errorf("there is a task %s already; choose another key", to)
		case holder != to && holder != key:
			return fmt.Errorf("%s is an earlier key of task %s, and still names it; choose another", to, holder)
		}
		return s.move(key, to)
	})
	if err != nil {
		return "", err
	}
	s.announce(key)
	s.spare(s.TaskDir(to))
	return to, errors.Join(s.moveConclusions(key, to), s.dropSpare(key), s.amend(to, func(*Task) error { return nil }))
}

// move takes effect with the one rename of the folder: a crash before it leaves the task as it was.
func (s *Store) move(from, to string) error {
	if err := s.requireIdle(from); err != nil {
		return err
	}
	former := strings.Join(append(s.formerKeys(from), from), "\n") + "\n"
	err := errors.Join(
		disk.WriteSynced(filepath.Join(s.TaskDir(from), formerKeysFile), []byte(former)),
		os.MkdirAll(filepath.Dir(s.TaskDir(to)), 0o755))
	if err != nil {
		return err
	}
	return os.Rename(s.TaskDir(from), s.TaskDir(to))
}
