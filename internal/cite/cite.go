// Package cite checks citations against the files of a tree, and never looks outside it.
package cite

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"syscall"

	"golang.org/x/text/unicode/norm"

	"okstra/internal/text"
	"okstra/schemas"
)

const (
	largestFile = 16 << 20
	// An excerpt has this many lines on each side of the quote, within the other two limits.
	excerptMargin  = 2
	excerptLines   = 12
	excerptColumns = 240
)

// A Tree reads each cited file once. Make a new one after the files may have changed.
type Tree struct {
	dir, folder string
	redactor    text.Redactor
	files       map[string]*file
}

// In returns the tree at dir. A path that is not found from there is also tried from its subfolder folder.
func In(dir, folder string, redactor text.Redactor) *Tree {
	return &Tree{dir: dir, folder: folder, redactor: redactor, files: map[string]*file{}}
}

// A file is held twice: as lines, and with all white space squeezed out, which is how quotes are compared.
type file struct {
	lines    []string
	squeezed string
	// ends holds the offset in squeezed at which each line ends.
	ends []int
}

// CheckAll checks each of citations.
func (t *Tree) CheckAll(citations []schemas.Citation) []schemas.Evidence {
	evidence := make([]schemas.Evidence, len(citations))
	for i, c := range citations {
		evidence[i] = t.Check(c)
	}
	return evidence
}

// Check looks for a citation's quote in its file, at the cited line or else as near to it as it occurs.
func (t *Tree) Check(c schemas.Citation) schemas.Evidence {
	name, f := t.find(c.Path)
	if f == nil {
		return schemas.Evidence{Citation: c, Check: schemas.CheckNotFound}
	}
	c.Path = name
	first, last := f.nearest(squeeze(c.Quote), c.Line)
	if first == 0 {
		return schemas.Evidence{Citation: c, Check: schemas.CheckNotFound}
	}
	e := schemas.Evidence{Citation: c, Check: schemas.CheckOK, ExcerptLine: max(first-excerptMargin, 1)}
	if c.Line < first || c.Line > last {
		e.Check, e.Line = schemas.CheckMoved, first
	}
	for _, line := range f.lines[e.ExcerptLine-1 : min(last+excerptMargin, len(f.lines), e.ExcerptLine-1+excerptLines)] {
		e.Excerpt = append(e.Excerpt, text.Head(line, excerptColumns))
	}
	return e
}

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
	_, f := t.find(name)
	return f != nil && strings.Contains(f.squeezed, squeeze(literal)), f != nil
}

func (t *Tree) find(name string) (string, *file) {
	name = t.relative(name)
	for _, candidate := range []string{name, path.Join(t.folder, name)} {
		if _, tried := t.files[candidate]; !tried {
			t.files[candidate] = t.read(candidate)
		}
		if f := t.files[candidate]; f != nil && visible(name) {
			return candidate, f
		}
	}
	return name, nil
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
	f := &file{}
	var squeezed strings.Builder
	for line := range strings.Lines(t.redactor.Redact(string(data))) {
		squeezed.WriteString(squeeze(line))
		f.lines, f.ends = append(f.lines, strings.TrimRight(line, "\r\n")), append(f.ends, squeezed.Len())
	}
	f.squeezed = squeezed.String()
	return f
}

// nearest returns the first and last line of the occurrence of quote that is closest to line, or zeros.
func (f *file) nearest(quote string, line int) (first, last int) {
	best := -1
	for at := 0; quote != ""; {
		i := strings.Index(f.squeezed[at:], quote)
		if i < 0 {
			break
		}
		from, to := f.lineAt(at+i), f.lineAt(at+i+len(quote)-1)
		if distance := max(from-line, line-to, 0); best < 0 || distance < best {
			best, first, last = distance, from, to
		}
		if to >= line {
			break
		}
		at = f.ends[from-1]
	}
	return first, last
}

func (f *file) lineAt(offset int) int { return sort.SearchInts(f.ends, offset+1) + 1 }

func squeeze(s string) string { return norm.NFC.String(strings.Join(strings.Fields(s), "")) }
