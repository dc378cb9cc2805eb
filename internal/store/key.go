package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	defaultGroup = "default"
	// longestName, in bytes, leaves room in a file or branch name for what is added to it.
	longestName = 120
	longestSlug = 32
)

// ErrNoTask wraps the failure to find a task.
var ErrNoTask = errors.New("no such task")

// Key returns the full key for name, which is "<group>/<id>" or a bare id.
// A bare id means the one task that has it, or else a new one in the default group.
func (s *Store) Key(name string) (string, error) {
	name = norm.NFC.String(name)
	parts := strings.Split(name, "/")
	for _, part := range parts {
		if len(parts) > 2 || !validName(part) {
			return "", fmt.Errorf("task key %.80q is not usable: write <group>/<id> or <id>, each of letters, digits, '-', '_' and '.', as in shop/login-500", name)
		}
	}
	if len(parts) == 1 {
		var matches []string
		for _, group := range subfolders(s.path("tasks")) {
			if s.Exists(group + "/" + name) {
				matches = append(matches, group+"/"+name)
			}
		}
		if len(matches) > 1 {
			return "", fmt.Errorf("task %q is in several groups; say which: %s", name, strings.Join(matches, ", "))
		}
		name = append(matches, defaultGroup+"/"+name)[0]
	}
	return name, s.confine(name)
}

func validName(name string) bool {
	foreign := func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune("-_.", r) }
	return name != "" && len(name) <= longestName && name != contextFile &&
		!strings.ContainsAny(name[:1], "-.") && !strings.ContainsFunc(name, foreign) &&
		!strings.Contains(name, "..") && !strings.HasSuffix(name, ".") && !strings.HasSuffix(name, ".lock")
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// confine refuses a task whose files would be reached through a symlink.
func (s *Store) confine(key string) error {
	for dir := path.Join("tasks", key, "runs"); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(s.path(dir)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("task %s: %s is a symlink, and okstra keeps a task inside its own folder; remove the link or use another key", key, s.Rel(s.path(dir)))
		}
	}
	return nil
}

// Exists reports whether there is a task with key.
func (s *Store) Exists(key string) bool {
	_, err := os.Stat(filepath.Join(s.TaskDir(key), briefFile))
	return err == nil
}

// NewKey returns a key in the default group that is made from title and is not taken.
func (s *Store) NewKey(title string) string {
	first := defaultGroup + "/" + Slug(title)
	key := first
	for n := 2; s.Exists(key); n++ {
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
