package git

import "context"

// ReadFile returns the content that path has in commit, and whether it has that file.
func (r Repo) ReadFile(ctx context.Context, commit, path string) (string, bool) {
	content, err := r.git().bounded().output(ctx, "cat-file", "blob", commit+":"+path)
	return content, err == nil
}

// TreeOf returns the id of a commit's tree.
func (r Repo) TreeOf(ctx context.Context, commit string) (string, error) {
	return r.git().line(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
}
