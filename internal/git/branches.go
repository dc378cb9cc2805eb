package git

import (
	"context"
	"strconv"
)

// BranchesUnder lists the branches whose names start with prefix, which ends in a slash.
func (r Repo) BranchesUnder(ctx context.Context, prefix string) ([]string, error) {
	names, err := r.refsUnder(ctx, "refs/heads/"+prefix)
	for i, name := range names {
		names[i] = prefix + name
	}
	return names, err
}

// CommitsOnlyUnder counts the commits of tip that no tag, no remote as last fetched, and no branch outside prefix has.
func (r Repo) CommitsOnlyUnder(ctx context.Context, tip, prefix string) (int, error) {
	return r.countCommits(ctx, tip, "--exclude="+prefix+"*", "--branches", "--remotes", "--tags")
}

// IsPushed reports whether a remote, as last fetched or pushed to, has commit.
func (r Repo) IsPushed(ctx context.Context, commit string) (bool, error) {
	count, err := r.countCommits(ctx, commit, "--remotes")
	return err == nil && count == 0, err
}

func (r Repo) countCommits(ctx context.Context, tip string, without ...string) (int, error) {
	out, err := r.git().line(ctx, append(append([]string{"rev-list", "--count", tip, "--not"}, without...), "--")...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// DeleteBranch deletes a branch, merged or not. git refuses one that is checked out.
func (r Repo) DeleteBranch(ctx context.Context, branch string) error {
	return r.git().run(ctx, "branch", "--delete", "--force", "--", branch)
}
