package team

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/secret"
	"okstra/internal/sys/disk"
)

// CheckFiles refuses to read for a host a file that workers would not see anyway. Its own rules may keep it from that file.
func CheckFiles(ctx context.Context, root, briefFile string, attached []string) error {
	if briefFile != "" && briefFile != "-" && !amongWork(ctx, root, briefFile) {
		return fmt.Errorf("--brief %s is none of the project's working files, and okstra reads no other for a host: nothing was started\n"+
			"give the brief as text, or on stdin with --brief -", briefFile)
	}
	for _, file := range attached {
		if !amongWork(ctx, root, file) {
			return fmt.Errorf("--attach %s is none of the project's working files, and okstra reads no other for a host: nothing was started\n"+
				"copy it to a folder of the project that git does not ignore", file)
		}
	}
	return nil
}

func amongWork(ctx context.Context, root, file string) bool {
	if !filepath.IsAbs(file) { // not cleaned, since ".." after a link leads elsewhere
		here, err := filepath.Abs(".")
		if err != nil {
			return false
		}
		file = here + "/" + file
	}
	file, err := filepath.EvalSymlinks(file)
	name, inside := strings.CutPrefix(file, disk.Resolved(root)+"/")
	if err != nil || !inside || slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), func(part string) bool { return part == ".git" || part == git.OwnDir }) {
		return false
	}
	if !git.DirsOf(root).Valid() {
		return len(secret.Files(root, []string{name})) == 0
	}
	return git.Tracks(ctx, root, name) || git.Untracked(ctx, root, name) && len(secret.Files(root, []string{name})) == 0
}
