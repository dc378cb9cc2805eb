package git

import "context"

// RemoteURL returns the address of remote, after git's own rewriting.
func (r Repo) RemoteURL(ctx context.Context, remote string) (string, error) {
	return r.git().line(ctx, "remote", "get-url", "--", remote)
}
