package git

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
)

// OwnDir holds okstra's records, which are no part of the project.
const OwnDir = ".okstra"

// Status is how a worktree differs from its index and HEAD.
type Status struct {
	Head    string // "" with no commit
	Branch  string // "" when detached
	Entries []Entry
	// ownDiffers says that an entry in [OwnDir] was left out, which the index or HEAD has.
	ownDiffers bool
}

// An Entry is a path that differs.
type Entry struct {
	Path      string
	Untracked bool
	Unstaged  bool // differs from the index
	Added     bool // in the index and not in HEAD
	Deleted   bool
	Repo      bool // a submodule, or an untracked repository
}

// pathField is where the path stands in each kind of porcelain v2 record.
var pathField = map[byte]int{'?': 1, '1': 8, 'u': 10}

// Status leaves out okstra's own folder, and untracked paths under those of copied.
func (g Runner) Status(ctx context.Context, copied []string) (Status, error) {
	records, err := g.Records(ctx, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
	if err != nil {
		return Status{}, err
	}
	var s Status
	for _, record := range records {
		if head, ok := strings.CutPrefix(record, "# branch.oid "); ok && head != "(initial)" {
			s.Head = head
		}
		if branch, ok := strings.CutPrefix(record, "# branch.head "); ok && branch != "(detached)" {
			s.Branch = branch
		}
		if e, ok := parseEntry(record); ok && disk.Within(e.Path, OwnDir) {
			s.ownDiffers = s.ownDiffers || !e.Untracked
		} else if ok && (!e.Untracked || !MatchesAny(e.Path, copied)) {
			s.Entries = append(s.Entries, e)
		}
	}
	return s, nil
}

func parseEntry(record string) (Entry, bool) {
	at, ok := pathField[record[0]]
	if !ok {
		return Entry{}, false
	}
	fields := strings.SplitN(record, " ", at+1)
	name, isRepo := strings.CutSuffix(fields[at], "/")
	if record[0] == '?' {
		return Entry{Path: name, Untracked: true, Repo: isRepo}, true
	}
	const absent, gitlink = "000000", "160000"
	state, mode := fields[1], fields[5] // the mode in the worktree
	if record[0] == 'u' {
		mode = fields[6]
	}
	return Entry{Path: name, Unstaged: state[1] != '.', Deleted: mode == absent, Added: state[0] == 'A', Repo: mode == gitlink}, true
}

// Paths returns those of the entries to keep, in order.
func (s Status) Paths(keep func(Entry) bool) []string {
	var paths []string
	for _, e := range s.Entries {
		if keep(e) {
			paths = append(paths, e.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Stage makes the index hold the worktree's version of each file that s names.
func (g Runner) Stage(ctx context.Context, s Status) error {
	if gone := s.Paths(func(e Entry) bool { return e.Deleted }); gone != nil {
		if err := g.ReadingPaths(gone).Run(ctx, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return err
		}
	}
	if present := s.Paths(func(e Entry) bool { return !e.Deleted && !e.Repo }); present != nil {
		return g.ReadingPaths(present).Run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	}
	return nil
}

// MatchesAny reports whether name, or a folder above it, is one of patterns.
func MatchesAny(name string, patterns []string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		for _, pattern := range patterns {
			if ok, _ := path.Match(path.Clean(pattern), name); ok {
				return true
			}
		}
	}
	return false
}

// DirtyFiles lists what is uncommitted, but for okstra's own folder and the ignored paths that were copied in.
func (r Repo) DirtyFiles(ctx context.Context, copyIgnored []string) ([]string, error) {
	now, err := r.Git().Status(ctx, copyIgnored)
	return now.Paths(func(Entry) bool { return true }), err
}

// HasStaged reports whether the index differs from what is checked out.
func (r Repo) HasStaged(ctx context.Context) (bool, error) {
	err := r.Git().Run(ctx, "diff", "--cached", "--quiet", "--no-ext-diff", "--no-textconv")
	return saidNo(err), unlessNo(err)
}

// Tracks reports whether the repository at root has any file at or under path in its index.
func Tracks(ctx context.Context, root, path string) bool {
	files, _ := Runner{dir: root}.Records(ctx, "ls-files", "-z", "--", path) // with no repository, nothing is tracked
	return len(files) > 0
}

// Files lists those of the repository at root that are in its index, and the others that it does not ignore.
func Files(ctx context.Context, root string) (tracked, untracked []string) {
	entries, _ := Runner{dir: root}.Records(ctx, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard") // with no repository, there are none
	for _, entry := range entries {
		if tag, name, _ := strings.Cut(entry, " "); tag == "?" {
			untracked = append(untracked, name)
		} else {
			tracked = append(tracked, name)
		}
	}
	return tracked, untracked
}

// Ignored lists the files that the repository at root ignores. A folder stands for all in it.
func Ignored(ctx context.Context, root string) (names []string) {
	entries, _ := Runner{dir: root}.Records(ctx, "status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=normal", "--ignore-submodules") // with no repository, there are none
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(entry, "!! "); ok {
			names = append(names, path.Clean(name))
		}
	}
	return names
}

// Untracked reports whether path is a file that the repository at root neither tracks nor ignores.
func Untracked(ctx context.Context, root, path string) bool {
	files, _ := Runner{dir: root}.Records(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--", path) // what git cannot show is not
	return slices.Contains(files, path)
}

// CheckoutPaths makes those files or folders as they are in commit. One that commit lacks is removed.
func (r Repo) CheckoutPaths(ctx context.Context, commit string, paths []string) error {
	restore := func(paths []string) error {
		return r.Git().ReadingPaths(paths).Run(ctx, "restore", "--source="+commit, "--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	if len(paths) == 0 || restore(paths) == nil {
		return nil
	}
	// git fails on a path that neither side has, as when a plan names a file that was never written.
	known, err := r.Git().Records(ctx, append([]string{"ls-files", "-z", "--with-tree=" + commit, "--"}, paths...)...)
	if err != nil || known == nil {
		return err
	}
	return restore(known)
}

// maxUntracked is the most bytes of untracked files that okstra takes in.
const maxUntracked = 2 << 30

// RefuseHuge keeps a run from copying a data set or, when started in the wrong place, a whole home folder.
func RefuseHuge(root string, work Status) error {
	var size int64
	for _, e := range work.Entries {
		if !e.Untracked {
			continue
		}
		if info, err := os.Lstat(filepath.Join(root, e.Path)); err == nil {
			size += info.Size()
		}
		if size > maxUntracked {
			return fmt.Errorf("the files that git does not track, such as %s, pass the limit of %d GB; "+
				"name what to leave out in a .gitignore, or start okstra in the project's own folder", e.Path, maxUntracked>>30)
		}
	}
	return nil
}

// ForkIndex returns the path of a copy of the index, which the caller removes. It has the index's time, by which git knows which entries to doubt.
func (r Repo) ForkIndex() (string, error) {
	gitDir := DirsOf(r.Dir).Own
	fork := filepath.Join(gitDir, "okstra-index-"+rand.Text())
	if err := disk.Copy(filepath.Join(gitDir, "index"), fork); err != nil && !errors.Is(err, fs.ErrNotExist) { // git takes a missing index for an empty one
		return "", fmt.Errorf("copy the index of %s: %w", r.Dir, err)
	}
	return fork, nil
}
