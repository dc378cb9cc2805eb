package workspace

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// setUpFile is among a writer's tree's own files.
const setUpFile = "okstra-set-up"

// leftBySetUp is what a writer's tree held before the writer came.
type leftBySetUp struct {
	// Files has a digest of each that differed from the commit. Ignored may name folders.
	Files   map[string]string `json:"files"`
	Ignored []string          `json:"ignored"`
}

// NoteSetUp records what a set-up has made of files in the tree at dir, and what is ignored there by now.
func NoteSetUp(ctx context.Context, dir string, files []string) error {
	left := leftBySetUp{Files: map[string]string{}, Ignored: git.Ignored(ctx, dir)}
	for _, name := range files {
		left.Files[name] = digestOf(dir, name)
	}
	return disk.WriteJSON(treeAt(dir).path(setUpFile), left)
}

func noted(dir string) (left leftBySetUp) {
	if file := treeAt(dir).path(setUpFile); isRegular(file) {
		left, _ = disk.ReadJSON[leftBySetUp](file) // without it, all is the writer's
	}
	return left
}

func isRegular(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode().IsRegular()
}

// digestOf follows no link, and is empty for a file that is not there.
func digestOf(dir, name string) string {
	file := path.Join(dir, name)
	if target, err := os.Readlink(file); err == nil {
		return "link " + target
	}
	if !isRegular(file) || !disk.Below(dir, name) {
		return ""
	}
	return text.Digest(disk.Text(file))
}

// AsSetUp lists the files of [NoteSetUp] that nobody has changed since.
func AsSetUp(dir string) (files []string) {
	for name, digest := range noted(dir).Files {
		if digestOf(dir, name) == digest {
			files = append(files, name)
		}
	}
	return files
}

// A folder with more files than mostWritten, or a file above longestWritten, is a tool's work.
const mostWritten, longestWritten = 20, 256 << 10

// NewlyIgnored lists the ignored files that a writer may have written in the tree at dir: they are new since the set-up, text, and few.
func NewlyIgnored(ctx context.Context, dir string, notWork []string) (files []string) {
	before := noted(dir).Ignored
	for _, top := range git.Ignored(ctx, dir) {
		if slices.Contains(before, top) || git.MatchesAny(top, notWork) || disk.Within(top, git.OwnDir) || !disk.Below(dir, top) {
			continue
		}
		if written := writtenIn(dir, top); len(files)+len(written) <= 2*mostWritten {
			files = append(files, written...)
		}
	}
	return slices.DeleteFunc(files, func(name string) bool { return git.MatchesAny(name, notWork) })
}

func writtenIn(dir, top string) (files []string) {
	seen := 0
	_ = fs.WalkDir(os.DirFS(dir), top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && entry.Name() != ".git" {
			return nil
		}
		if seen++; seen > mostWritten || entry.Name() == "CACHEDIR.TAG" || entry.Name() == ".git" {
			files = nil
			return fs.SkipAll
		}
		file := path.Join(dir, name)
		if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() && info.Size() <= longestWritten && !strings.Contains(disk.Text(file), "\x00") {
			files = append(files, name)
		}
		return nil
	})
	return files
}

// DraftWith gives p a commit, on no branch and on top of head, of the index of the tree at dir with files added, ignored or not.
func (p Project) DraftWith(ctx context.Context, dir, head string, files []string) (string, error) {
	t := treeAt(dir)
	index, err := t.ForkIndex()
	if err != nil {
		return "", err
	}
	defer os.Remove(index)
	g := t.Pinned().UsingIndex(index)
	if len(files) > 0 {
		if err := g.ReadingPaths(files).Run(ctx, "update-index", "--add", "-z", "--stdin"); err != nil {
			return "", err
		}
	}
	staged, err := g.Line(ctx, "write-tree", "--missing-ok")
	if err != nil {
		return "", err
	}
	commit, err := t.CommitTree(ctx, staged, head, "What the tree held besides")
	if err != nil || commit == head {
		return commit, err
	}
	return commit, p.takeObjects(ctx, t.Repo, commit)
}
