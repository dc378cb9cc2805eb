package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
)

// The first release made linked worktrees. None is made now, and those on disk go on as they are.

func (t tree) linked() bool {
	info, err := os.Lstat(filepath.Join(t.Dir, ".git"))
	return err == nil && info.Mode().IsRegular()
}

func (t tree) wholeLinked() bool { return t.linked() && disk.Exists(t.path("HEAD")) && !t.halfLinked() }

func (t tree) sealLinked(checkout string) error {
	return git.Reseal(t.Dir, func(s *git.Seal) { *s = git.Seal{Link: t.gitDir, Checkout: checkout} })
}

func (t tree) halfLinked() bool {
	return strings.TrimSpace(disk.Text(t.path("locked"))) == "okstra is making this worktree"
}

// A link is a repository's record of a linked worktree.
type link struct{ record, dir string }

func linksBelow(gitDir, folder string) (links []link) {
	records := filepath.Join(gitDir, "worktrees")
	entries, _ := os.ReadDir(records) // most repositories have none
	for _, entry := range entries {
		record := filepath.Join(records, entry.Name())
		dir := disk.From(record, filepath.Dir(strings.TrimSpace(disk.Text(filepath.Join(record, "gitdir")))))
		if disk.Within(dir, disk.Resolved(folder)) {
			links = append(links, link{record, dir})
		}
	}
	return links
}

// forgetLinked drops the records of worktrees in a folder that has gone. Unlike `git worktree prune`, it leaves the operator's alone.
func (p Project) forgetLinked(folder string) (err error) {
	for _, l := range linksBelow(git.DirsOf(p.Dir).Common, folder) {
		err = errors.Join(err, os.RemoveAll(l.record))
		_ = os.Remove(filepath.Dir(l.record)) // once it is empty
	}
	return err
}

// elsewhere returns where the worktree's own .git file leads, or "" if that is to the record.
func (l link) elsewhere() string {
	if t := treeAt(l.dir); t.linked() && t.gitDir != disk.Resolved(l.record) {
		return t.gitDir
	}
	return ""
}

// Stranded returns the linked worktrees below folder that the repository at root left when it was moved, each with where root was.
func Stranded(root, folder string) map[string]string {
	stranded := map[string]string{}
	for _, l := range linksBelow(filepath.Join(root, ".git"), folder) {
		if former, _, ok := strings.Cut(l.elsewhere(), "/.git/worktrees/"); ok && !disk.Exists(l.elsewhere()) {
			stranded[strings.TrimPrefix(l.dir, disk.Resolved(folder)+"/")] = former
		}
	}
	return stranded
}

// ForgetBorrowed has a copy of a repository forget the original's linked worktrees below folder. Those are not touched.
func ForgetBorrowed(root, folder string) (err error) {
	for _, l := range linksBelow(filepath.Join(root, ".git"), folder) {
		if disk.Exists(l.elsewhere()) {
			err = errors.Join(err, os.RemoveAll(l.record))
		}
	}
	return err
}
