package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Commit is one entry of a log.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	Body    string `json:"body,omitempty"`
	Merge   bool   `json:"merge,omitempty"`
}

// Log lists the commits that head has and base lacks, oldest first.
func (r Repo) Log(ctx context.Context, base, head string) ([]Commit, error) {
	return logOf(ctx, r.about(base, head), "--end-of-options", base+".."+head)
}

// Unpublished lists the commits of tip that no remote had when it was last fetched, oldest first.
func (r Repo) Unpublished(ctx context.Context, tip string) ([]Commit, error) {
	return logOf(ctx, r.Git(), "--not", "--remotes", "--not", "--end-of-options", tip)
}

// LastCommits lists the last few commits up to tip that are no merges, oldest first.
func (r Repo) LastCommits(ctx context.Context, tip string, most int) ([]Commit, error) {
	return logOf(ctx, r.about(tip), "--no-merges", "--max-count="+strconv.Itoa(most), "--end-of-options", tip)
}

func logOf(ctx context.Context, git Runner, revisions ...string) ([]Commit, error) {
	const fields = 4
	options := []string{"log", "-z", "--reverse", "--topo-order", "--no-notes", "--format=%H%x00%P%x00%s%x00%b"}
	records, err := git.Records(ctx, slices.Concat(options, revisions, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	var log []Commit
	for f := range slices.Chunk(records, fields) {
		log = append(log, Commit{ID: f[0], Merge: strings.Contains(f[1], " "), Subject: f[2], Body: strings.TrimSpace(f[3])})
	}
	return log, nil
}

// A Touch is a commit that changed a path.
type Touch struct {
	Day, Subject string
	// Files are those under the path that it changed.
	Files []string
}

// Recent lists the last commits that changed path, newest first. It asks no server, and needs HEAD to be a commit.
func (r Repo) Recent(ctx context.Context, path string, most int) ([]Touch, error) {
	out, err := r.Git().Offline().Bounded().Output(ctx,
		"log", "--no-merges", "--no-renames", "--no-notes", "--name-only", "--format=%x00%cs %s", "--max-count="+strconv.Itoa(most), "HEAD", "--", path)
	var touches []Touch
	for _, record := range strings.Split(out, "\x00")[1:] {
		lines := strings.FieldsFunc(record, func(r rune) bool { return r == '\n' })
		day, subject, _ := strings.Cut(lines[0], " ")
		touches = append(touches, Touch{Day: day, Subject: subject, Files: lines[1:]})
	}
	return touches, err
}

// Parent returns the first parent of a commit, or "" for one that has none.
func (r Repo) Parent(ctx context.Context, commit string) (string, error) {
	object, err := r.Git().Output(ctx, "cat-file", "commit", commit)
	header, _, _ := strings.Cut(object, "\n\n")
	_, rest, has := strings.Cut(header, "\nparent ")
	if err != nil || !has {
		return "", err
	}
	parent, _, _ := strings.Cut(rest, "\n")
	if _, err := r.Resolve(ctx, parent); err != nil {
		return "", fmt.Errorf("this shallow clone lacks the parent of %.10s; get it with `git fetch --unshallow`", commit)
	}
	return parent, nil
}

// TreeOf returns the id of a commit's tree, or [ErrUnknownRef].
func (r Repo) TreeOf(ctx context.Context, commit string) (string, error) {
	tree, err := r.about(commit).Line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", commit+"^{tree}")
	if saidNo(err) {
		err = fmt.Errorf("%q: %w", commit, ErrUnknownRef)
	}
	return tree, err
}

// Listing returns the mode, the kind and the id of each file of a commit, by its path.
func (r Repo) Listing(ctx context.Context, commit string) (map[string]string, error) {
	entries, err := r.about(commit).Records(ctx, lsTree(commit)...)
	files := make(map[string]string, len(entries))
	for _, entry := range entries {
		object, name, _ := strings.Cut(entry, "\t")
		files[name] = object
	}
	return files, err
}

func lsTree(commit string) []string {
	return []string{"ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit}
}

// ReadFile returns the content that path has in commit, and whether it has that file.
func (r Repo) ReadFile(ctx context.Context, commit, path string) (string, bool) {
	if memoryOf(ctx) != nil && IsID(commit) { // a run lists its commits anyway, and asks for many a file that is not there
		if listing, err := r.about(commit).Output(ctx, lsTree(commit)...); err == nil && !strings.Contains(listing, "\t"+filepath.Clean(path)+"\x00") {
			return "", false
		}
	}
	content, err := r.about(commit).Bounded().Output(ctx, "cat-file", "blob", commit+":"+path)
	return content, err == nil
}

// diffTree is plumbing, which no diff.* setting, external diff or text conversion reaches.
func diffTree(base, head string, paths []string, options ...string) []string {
	return slices.Concat([]string{"diff-tree", "-r", "-z"}, options, []string{"--end-of-options", base, head, "--"}, paths)
}

// findRenames has git's usual limit, which the operator's config must not change.
const findRenames, renameLimit = "--find-renames", "-l1000"

// Diff returns the patch from base to head, of paths or of everything. A renamed file has only its changed lines.
// A very long patch is cut, and says so.
func (r Repo) Diff(ctx context.Context, base, head string, paths ...string) (string, error) {
	return r.about(base, head).Bounded().Output(ctx, diffTree(base, head, paths, findRenames, renameLimit, "--patch")...)
}

// CountChanged counts the files of [Repo.Diff], in which a renamed one is one.
func (r Repo) CountChanged(ctx context.Context, base, head string) (int, error) {
	names, err := r.about(base, head).Records(ctx, diffTree(base, head, nil, findRenames, renameLimit, "--name-only")...)
	return len(names), err
}

// Hunks returns the hunks of a patch between two texts that no commit need have.
func Hunks(ctx context.Context, before, after string) (string, error) {
	dir, err := os.MkdirTemp("", "okstra-diff-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "a"), []byte(before), 0o600), os.WriteFile(filepath.Join(dir, "b"), []byte(after), 0o600)); err != nil {
		return "", err
	}
	patch, err := Runner{dir: dir}.With("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir)).
		Output(ctx, "diff", "--no-index", "--text", "--no-ext-diff", "--no-textconv", "a", "b")
	_, hunks, _ := strings.Cut(patch, "\n+++ b/b\n")
	return hunks, unlessNo(err)
}

// DiffNames lists the paths that differ between base and head: both, for a renamed file.
func (r Repo) DiffNames(ctx context.Context, base, head string, paths ...string) ([]string, error) {
	if base == head && IsID(base) {
		return nil, ctx.Err()
	}
	// Both orders give the same names, and so one answer serves for both.
	return r.about(base, head).Records(ctx, diffTree(min(base, head), max(base, head), paths, "--no-renames", "--name-only")...)
}

// IsAncestor reports whether commit is of, or in its history.
func (r Repo) IsAncestor(ctx context.Context, commit, of string) (bool, error) {
	err := r.Git().Run(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, of)
	return err == nil, unlessNo(err)
}

// MergeBase returns the newest commit that a and b share, or "" when they share none.
func (r Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	base, err := r.Git().Line(ctx, "merge-base", "--end-of-options", a, b)
	return base, unlessNo(err)
}

// ForkPoint returns the commit at which head left the branch called base, or "" when they share none. Where base lags
// its remote, as last fetched, head may hold others' commits from there, and then its own work begins after those.
func (r Repo) ForkPoint(ctx context.Context, base, head string) (string, error) {
	fork, err := r.MergeBase(ctx, base, head)
	if err != nil || fork == "" {
		return fork, err
	}
	tip, err := r.Resolve(ctx, head)
	if err != nil {
		return "", err
	}
	remote, _ := r.Remote(ctx) // without one, the names below resolve to nothing
	for _, ahead := range []string{base + "@{upstream}", "refs/remotes/" + remote + "/" + base, "refs/remotes/upstream/" + base} {
		// A remote that has all of head says nothing of where it began.
		if later, err := r.MergeBase(ctx, ahead, tip); err == nil && later != "" && later != tip {
			if isLater, _ := r.IsAncestor(ctx, fork, later); isLater {
				fork = later
			}
		}
	}
	return fork, ctx.Err()
}

// Grep lists the text files of a commit that match a POSIX extended pattern.
func (r Repo) Grep(ctx context.Context, commit, pattern string) (files []string, err error) {
	entries, err := r.about(commit).Records(ctx, "grep", "-z", "-l", "-I", "-E", "--no-color", "--no-textconv", "--no-recurse-submodules", "-e", pattern, commit, "--")
	for _, entry := range entries {
		files = append(files, strings.TrimPrefix(entry, commit+":"))
	}
	return files, unlessNo(err)
}
