package git

import "context"

// Tracks reports whether the repository at root has any file at or under path in its index.
func Tracks(ctx context.Context, root, path string) bool {
	files, _ := runner{dir: root}.records(ctx, "ls-files", "-z", "--", path) // with no repository, nothing is tracked
	return len(files) > 0
}
