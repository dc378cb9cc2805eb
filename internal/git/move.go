package git

import "context"

// MoveBranch points a branch at commit, and keeps its settings. git refuses one that is checked out.
func (r Repo) MoveBranch(ctx context.Context, branch, commit string) error {
	return r.git().run(ctx, "branch", "--force", "--no-track", "--", branch, commit)
}
