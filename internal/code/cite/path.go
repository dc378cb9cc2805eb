package cite

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"okstra/internal/text"
	"okstra/internal/text/textfile"
)

const largestFile = 16 << 20

// lineSuffix matches the end of x.go:12, x.go:12:5, x.go:12-14, x.go#L12-L14 and x.go (line 12).
var lineSuffix = text.Pattern(`(?i)(?::L?|#L|,? \(?lines? )(\d+)(?:[-–:,] ?L?\d+)*[):]?$`)

// Exists reports whether the tree has a file or a folder at name. Inside is false for a path that leaves the tree.
func (t *Tree) Exists(name string) (exists, inside bool) {
	name = t.relative(name)
	root, err := os.OpenRoot(t.dir)
	if err != nil {
		return false, false
	}
	defer root.Close()
	_, err = root.Stat(name)
	return err == nil, visible(name) && (err == nil || os.IsNotExist(err))
}

// Contains reports whether the file at name holds literal, white space aside. Readable is false when there is no such file.
func (t *Tree) Contains(name, literal string) (contains, readable bool) {
	at, _ := t.open(name)
	return at.now != nil && strings.Contains(at.now.whole.squeezed, at.now.squeeze(literal)), at.now != nil
}

// locate finds the file that a worker means. A name as it stands wins over a name with something taken off.
func (t *Tree) locate(name string, line int) (place, bool) {
	bare := strings.ReplaceAll(strings.TrimPrefix(strings.Trim(name, "`\"' \t"), "file://"), `\`, "/")
	if suffix := lineSuffix().FindStringSubmatch(bare); suffix != nil {
		bare = strings.Trim(strings.TrimSuffix(bare, suffix[0]), "`")
		if line <= 1 { // what a worker gives that has already put the line in the path
			line, _ = strconv.Atoi(suffix[1])
		}
	}
	names := []string{name, bare, strings.TrimPrefix(bare, "a/"), strings.TrimPrefix(bare, "b/"), t.change.endingIn(bare)}
	for _, candidate := range slices.Compact(names) {
		if at, ok := t.open(candidate); ok {
			at.line = max(line, 0)
			return at, true
		}
	}
	return place{}, false
}

func (t *Tree) open(name string) (place, bool) {
	if name = t.relative(name); !visible(name) {
		return place{}, false
	}
	for _, candidate := range []string{name, path.Join(t.folder, name)} {
		at := place{path: candidate, now: t.file(candidate)}
		if changed, ok := t.change.files[candidate]; ok {
			at.before = removedFrom(changed, t.redactor)
			if at.now == nil { // deleted, or cited by the name that it had
				at.path, at.now = changed.Path(), t.file(changed.Path())
			}
		}
		if at.now != nil || at.before != nil {
			return at, true
		}
	}
	return place{}, false
}

// relative lets a worker cite a file by the absolute path that its tools showed it.
func (t *Tree) relative(name string) string {
	name = path.Clean(strings.TrimSpace(name))
	resolved, _ := filepath.EvalSymlinks(t.dir)
	for _, dir := range []string{t.dir, resolved} {
		if inside, ok := strings.CutPrefix(name, dir+"/"); ok && dir != "" {
			return inside
		}
	}
	return name
}

func visible(name string) bool {
	return filepath.IsLocal(name) && !slices.Contains(strings.Split(name, "/"), ".git")
}

func (t *Tree) file(name string) *file {
	if _, tried := t.files[name]; !tried {
		t.files[name] = t.read(name)
	}
	return t.files[name]
}

func (t *Tree) read(name string) *file {
	root, err := os.OpenRoot(t.dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	// Without O_NONBLOCK, opening a named pipe would wait for good.
	source, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer source.Close()
	if info, err := source.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(source, largestFile))
	if err != nil {
		return nil
	}
	plain := textfile.Decode(data)
	redacted := t.redactor.Redact(plain)
	f := fileOf(redacted)
	if redacted != plain {
		f.plain = fileOf(plain)
	}
	return f
}

func fileOf(text string) *file {
	var lines []line
	for content := range strings.Lines(text) {
		lines = append(lines, line{number: len(lines) + 1, text: strings.TrimRight(content, "\r\n")})
	}
	return newFile(lines, false)
}
