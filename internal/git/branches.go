package git

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/sys/disk"
)

// BranchesUnder lists the branches whose names start with prefix, which ends in a slash.
func (r Repo) BranchesUnder(ctx context.Context, prefix string) ([]string, error) {
	names, err := r.namesUnder(ctx, "refs/heads/"+prefix)
	for i, name := range names {
		names[i] = prefix + name
	}
	return names, err
}

// HasBranch reports whether there is a branch of that very name.
func (r Repo) HasBranch(ctx context.Context, name string) bool {
	_, err := r.Resolve(ctx, "refs/heads/"+name)
	return err == nil && isRefName("refs/heads/"+name)
}

// RemoteBranches lists the branches of remote as last fetched, without the remote's name.
func (r Repo) RemoteBranches(ctx context.Context, remote string) ([]string, error) {
	names, err := r.namesUnder(ctx, "refs/remotes/"+remote+"/")
	return slices.DeleteFunc(names, func(name string) bool { return name == "HEAD" }), err
}

// DefaultBranch returns the branch that work is usually merged into, or "" when nothing tells. It asks no server.
func (r Repo) DefaultBranch(ctx context.Context, remote string) (string, error) {
	prefix := "refs/remotes/" + remote + "/"
	if ref, err := r.Git().Line(ctx, "symbolic-ref", "--quiet", prefix+"HEAD"); err == nil {
		return strings.TrimPrefix(ref, prefix), nil
	}
	for _, where := range []string{prefix, "refs/heads/"} {
		names, err := r.namesUnder(ctx, where)
		if err != nil {
			return "", err
		}
		for _, usual := range []string{"main", "master", "trunk", "develop", "dev"} {
			if slices.Contains(names, usual) {
				return usual, nil
			}
		}
	}
	return "", nil
}

// CommitsOnlyUnder counts the commits of tip that no tag, no remote as last fetched, and no branch outside prefix has.
func (r Repo) CommitsOnlyUnder(ctx context.Context, tip, prefix string) (int, error) {
	return r.CountCommits(ctx, tip, "--exclude="+prefix+"*", "--branches", "--remotes", "--tags")
}

// IsPushed reports whether a remote, as last fetched or pushed to, has commit.
func (r Repo) IsPushed(ctx context.Context, commit string) (bool, error) {
	count, err := r.CountCommits(ctx, commit, "--remotes")
	return err == nil && count == 0, err
}

// CountCommits counts those of tip that none of without has.
func (r Repo) CountCommits(ctx context.Context, tip string, without ...string) (int, error) {
	out, err := r.Git().Line(ctx, append(append([]string{"rev-list", "--count", tip, "--not"}, without...), "--")...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// Switch checks out an existing branch. Git refuses when that would lose work, or another worktree has the branch.
func (r Repo) Switch(ctx context.Context, branch string) error {
	return r.Git().Run(ctx, "switch", "--quiet", "--no-guess", "--no-overwrite-ignore", "--end-of-options", branch)
}

// SwitchTo checks branch out at commit. Git refuses when that would overwrite an uncommitted or an ignored file.
func (r Repo) SwitchTo(ctx context.Context, branch, commit string) error {
	return r.Git().Run(ctx, "switch", "--quiet", "--no-track", "--no-overwrite-ignore", "--force-create", branch, "--end-of-options", commit)
}

// ResetTo puts the checked-out branch, the index and the tracked files at commit, whatever they held.
func (r Repo) ResetTo(ctx context.Context, commit string) error {
	return r.Git().Run(ctx, "reset", "--quiet", "--hard", commit, "--")
}

// Detach frees this worktree's branch for another to check out. No file changes.
func (r Repo) Detach(ctx context.Context) error {
	return r.Git().Run(ctx, "switch", "--quiet", "--detach")
}

// DeleteBranch deletes a branch, merged or not. git refuses one that is checked out.
func (r Repo) DeleteBranch(ctx context.Context, branch string) error {
	return r.Git().Run(ctx, "branch", "--delete", "--force", "--", branch)
}

// MoveBranch points a branch at commit, and keeps its settings. git refuses one that is checked out.
func (r Repo) MoveBranch(ctx context.Context, branch, commit string) error {
	return r.Git().Run(ctx, "branch", "--force", "--no-track", "--", branch, commit)
}

// Uncommit moves the checked-out branch back to commit, and leaves all that came after it staged.
func (r Repo) Uncommit(ctx context.Context, commit string) error {
	return r.Git().Run(ctx, "reset", "--quiet", "--soft", commit, "--")
}

// RenameBranch renames a branch, never over another. It leaves the trace that [Repo.CurrentName] follows.
func (r Repo) RenameBranch(ctx context.Context, from, to string) error {
	return r.Git().Run(ctx, "-c", "core.logAllRefUpdates=true", "branch", "--move", "--", from, to)
}

// CheckBranchName returns an error for a name that git would not take for a branch.
func (r Repo) CheckBranchName(_ context.Context, name string) error {
	if strings.HasPrefix(name, "-") || name == "HEAD" || !isRefName("refs/heads/"+name) {
		return fmt.Errorf("%.80q cannot be a branch's name; use letters, digits, '-', '_' and '/', as in fix/empty-cart", name)
	}
	return nil
}

// CurrentName returns what a branch is called now, which after `git branch -m` only its reflog tells.
// One that still exists, or of which there is no trace, keeps its name.
func (r Repo) CurrentName(ctx context.Context, branch string) string {
	if _, err := r.Resolve(ctx, "refs/heads/"+branch); err == nil || branch == "" {
		return branch
	}
	trace := "renamed refs/heads/" + branch + " to "
	if !DirsOf(r.Dir).mayHaveLogged(trace) {
		return branch
	}
	entries, _ := r.Git().Output(ctx, "log", "--walk-reflogs", "--branches", "--fixed-strings", "--format=%gD", "--grep-reflog="+trace) // a repository without reflogs has no trace
	if renamed, _, found := strings.Cut(entries, "@{"); found {
		return strings.TrimPrefix(renamed, "refs/heads/")
	}
	return branch
}

// mayHaveLogged is false when no branch's reflog has a text.
func (d Dirs) mayHaveLogged(trace string) bool {
	found := !d.hasRefFiles()
	_ = filepath.WalkDir(filepath.Join(d.Common, "logs", "refs", "heads"), func(file string, _ fs.DirEntry, _ error) error {
		found = found || strings.Contains(disk.Text(file), trace)
		return nil
	})
	return found
}

// HolderOf returns the folder of the worktree of r that has branch checked out, or "".
func (r Repo) HolderOf(ctx context.Context, branch string) string {
	if own, _ := r.Branch(ctx); own != branch && !disk.Exists(filepath.Join(DirsOf(r.Dir).Common, "worktrees")) {
		return ""
	}
	lines, _ := r.Git().Records(ctx, "worktree", "list", "--porcelain", "-z") // a repository that cannot be read fails the next command too
	for _, line := range slices.Backward(lines[:slices.Index(lines, "branch refs/heads/"+branch)+1]) {
		if dir, ok := strings.CutPrefix(line, "worktree "); ok && disk.Exists(dir) {
			return dir
		} else if ok {
			break
		}
	}
	return ""
}
