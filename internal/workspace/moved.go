package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"okstra/internal/git"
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

// Relink points the trees below dir, which borrow from a project that was at from, to where that is now.
func Relink(ctx context.Context, dir, from, to string) error {
	var faults []error
	moved := strings.NewReplacer(dir+"/", dir+"/", to+"/", to+"/", from+"/", to+"/").Replace
	_ = filepath.WalkDir(dir, func(name string, entry os.DirEntry, err error) error {
		switch {
		case err != nil || entry.Name() != ".git": // a folder that cannot be read holds no tree of okstra's
			return nil
		case !entry.IsDir():
			if strings.HasPrefix(git.DirsOf(filepath.Dir(name)).Own, from+"/") {
				_ = git.Repo{Dir: to}.Git().Run(ctx, "worktree", "repair", filepath.Dir(name)) // one that git has forgotten is refused when it is needed
			}
			return nil
		}
		t := treeAt(filepath.Dir(name))
		for _, file := range []string{t.path("objects/info/alternates"), t.path("config")} {
			if content := disk.Text(file); strings.Contains(content, from+"/") {
				faults = append(faults, disk.Write(file, []byte(moved(content))))
			}
		}
		faults = append(faults, git.Reseal(t.Dir, func(s *git.Seal) {
			s.Config, s.Alternates, s.LargeFiles = moved(s.Config), moved(s.Alternates), moved(s.LargeFiles)
			s.Checkout = strings.TrimSuffix(moved(s.Checkout+"/"), "/")
		}))
		return filepath.SkipDir
	})
	return errors.Join(append(faults, ctx.Err())...)
}
