package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// worthDropping is how many bytes of its own objects a snapshot has before it spends a process on finding the unused ones.
const worthDropping = 1 << 20

// dropUnused deletes a snapshot's own objects that its tree does not need: earlier versions of uncommitted files.
// Unlike `git prune`, it walks no history. What it fails to delete only takes room.
func (t tree) dropUnused(ctx context.Context, commit, kept string) {
	own, size := map[string]string{}, int64(0)
	objects := filepath.Join(t.gitDir, "objects")
	folders, _ := os.ReadDir(objects)
	for _, folder := range folders {
		files, _ := os.ReadDir(filepath.Join(objects, folder.Name()))
		for _, file := range files {
			if info, err := file.Info(); err == nil && len(folder.Name()) == 2 {
				own[folder.Name()+file.Name()] = filepath.Join(objects, folder.Name(), file.Name())
				size += max(info.Size(), blockSize)
			}
		}
	}
	if size < worthDropping {
		return
	}
	// Each line of the difference names the object that the tree has in place of the commit's.
	difference, err := t.output(ctx, "diff-tree", "-r", "-t", "--raw", "--no-renames", "--no-abbrev", commit, kept, "--")
	if err != nil {
		return
	}
	delete(own, kept)
	for line := range strings.Lines(difference) {
		for field := range strings.FieldsSeq(line) {
			delete(own, field)
		}
	}
	for _, file := range own {
		_ = os.Remove(file)
	}
}

// blockSize is the room that the smallest file takes.
const blockSize = 4096
