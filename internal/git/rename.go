package git

import (
	"context"
	"fmt"
	"strings"
)

// CurrentName returns what a branch is called now, which after `git branch -m` only its reflog tells.
// One that still exists, or of which there is no trace, keeps its name.
func (r Repo) CurrentName(ctx context.Context, branch string) string {
	if _, err := r.Resolve(ctx, "refs/heads/"+branch); err == nil || branch == "" {
		return branch
	}
	entries, _ := r.git().output(ctx, "log", "--walk-reflogs", "--branches", "--fixed-strings", "--format=%gD",
		"--grep-reflog=renamed refs/heads/"+branch+" to ") // a repository without reflogs has no trace
	if renamed, _, found := strings.Cut(entries, "@{"); found {
		return strings.TrimPrefix(renamed, "refs/heads/")
	}
	return branch
}

// CheckBranchName returns an error for a name that git would not take for a branch.
func (r Repo) CheckBranchName(ctx context.Context, name string) error {
	if strings.HasPrefix(name, "-") || name == "HEAD" || r.git().run(ctx, "check-ref-format", "refs/heads/"+name) != nil {
		return fmt.Errorf("%.80q cannot be a branch's name; use letters, digits, '-', '_' and '/', as in fix/empty-cart", name)
	}
	return nil
}

// RenameBranch renames a branch, never over another. It leaves the trace that [Repo.CurrentName] follows.
func (r Repo) RenameBranch(ctx context.Context, from, to string) error {
	return r.git().run(ctx, "-c", "core.logAllRefUpdates=true", "branch", "--move", "--", from, to)
}
