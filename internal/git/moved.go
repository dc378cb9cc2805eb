package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"okstra/internal/sys/disk"
)

// Fingerprint tells the repository at root from a copy of it and from another clone, and stays the same when it is moved
// within a file system. It writes nothing, and is "" where there is nothing to tell by.
func Fingerprint(root string) string {
	gitDir := filepath.Join(root, ".git")
	info, err := os.Lstat(gitDir)
	if err != nil {
		return ""
	}
	born := birth(gitDir)
	if description, err := os.Lstat(filepath.Join(gitDir, "description")); born == 0 && err == nil {
		born = description.ModTime().UnixNano() // git writes it once
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || born == 0 {
		return ""
	}
	return fmt.Sprintf("%d-%d", stat.Ino, born)
}

// A link is a linked worktree that a repository knows of, but whose own .git file leads elsewhere.
type link struct {
	// record is its folder in the repository, dir its path from the folder that was searched, and gitDir where it leads.
	record, dir, gitDir string
}

func linksBelow(root, folder string) (links []link) {
	records := filepath.Join(root, ".git", "worktrees")
	entries, _ := os.ReadDir(records) // most repositories have none
	for _, entry := range entries {
		record := filepath.Join(records, entry.Name())
		dir := filepath.Dir(strings.TrimSpace(readFile(filepath.Join(record, "gitdir"))))
		inner, below := strings.CutPrefix(dir, resolved(folder)+"/")
		if gitDir := openTree(dir).gitDir; below && separateAt(dir).linked() && resolved(gitDir) != resolved(record) {
			links = append(links, link{record, inner, gitDir})
		}
	}
	return links
}

// Stranded returns the linked worktrees below folder that the repository at root left when it was moved, each with where root was.
func Stranded(root, folder string) map[string]string {
	stranded := map[string]string{}
	for _, l := range linksBelow(root, folder) {
		if former, _, ok := strings.Cut(l.gitDir, "/.git/worktrees/"); ok && !exists(l.gitDir) {
			stranded[l.dir] = former
		}
	}
	return stranded
}

// ForgetBorrowed has a copy of a repository forget the original's linked worktrees below folder. Those are not touched.
func ForgetBorrowed(root, folder string) (err error) {
	for _, l := range linksBelow(root, folder) {
		if exists(l.gitDir) {
			err = errors.Join(err, os.RemoveAll(l.record))
		}
	}
	return err
}

// Relink points the trees below dir, which borrow from a project that was at from, to where that is now.
func Relink(ctx context.Context, dir, from, to string) error {
	var faults []error
	_ = filepath.WalkDir(dir, func(name string, entry os.DirEntry, err error) error {
		switch {
		case err != nil || entry.Name() != ".git": // a folder that cannot be read holds no tree of okstra's
			return nil
		case !entry.IsDir():
			if strings.HasPrefix(openTree(filepath.Dir(name)).gitDir, from+"/") {
				_ = runner{dir: to}.run(ctx, "worktree", "repair", filepath.Dir(name)) // one that git has forgotten is refused when it is needed
			}
			return nil
		}
		for _, file := range []string{filepath.Join(name, "objects/info/alternates"), filepath.Join(name, "config")} {
			if content, _ := os.ReadFile(file); strings.Contains(string(content), from+"/") {
				moved := strings.NewReplacer(dir+"/", dir+"/", to+"/", to+"/", from+"/", to+"/").Replace(string(content))
				faults = append(faults, disk.Write(file, []byte(moved)))
			}
		}
		return filepath.SkipDir
	})
	return errors.Join(append(faults, ctx.Err())...)
}
