package git

import (
	"context"
	"strings"
)

// Listing returns the mode, the kind and the id of each file of a commit, by its path.
func (r Repo) Listing(ctx context.Context, commit string) (map[string]string, error) {
	entries, err := r.git().records(ctx, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit)
	files := make(map[string]string, len(entries))
	for _, entry := range entries {
		object, name, _ := strings.Cut(entry, "\t")
		files[name] = object
	}
	return files, err
}
