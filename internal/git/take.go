package git

import (
	"context"
	"path/filepath"
	"slices"

	"okstra/internal/sys/disk"
)

// CommitAs returns a commit by the operator that has the files of another. It moves no ref.
func (r Repo) CommitAs(ctx context.Context, files, message string, parents ...string) (string, error) {
	args := []string{"-m", message}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.signed(ctx, r.Git(), "commit-tree", append(args, files+"^{tree}")...)
}

// Midway reports whether a merge, a rebase or the like is under way in the checkout.
func (r Repo) Midway(ctx context.Context) bool {
	unmerged, _ := r.Git().Output(ctx, "ls-files", "--unmerged") // a checkout that cannot be read fails on the next question
	return unmerged != "" || slices.ContainsFunc([]string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"}, func(name string) bool {
		return disk.Exists(filepath.Join(DirsOf(r.Dir).Own, name))
	})
}

// TakeCommit puts the checkout on branch at commit, which was made of its files. No file changes, so what was edited since stays uncommitted.
// The branch is new, or where the checkout is. It is safe to call twice.
func (r Repo) TakeCommit(ctx context.Context, branch, commit, subject string) error {
	head, err := r.Head(ctx)
	if err != nil {
		return err
	}
	files, err := r.DiffNames(ctx, head, commit)
	if err == nil && files != nil {
		err = r.Git().ReadingPaths(files).Run(ctx, "reset", "--quiet", commit, "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	if err != nil {
		return err
	}
	ref, reason := "refs/heads/"+branch, "commit: "+subject
	if head == commit { // it may be someone else's: see [Repo.OtherAuthors]
		reason = "branch: Created from HEAD"
	}
	if tip, absent := r.Resolve(ctx, ref); absent != nil {
		err = r.UpdateRefs(ctx, reason, "create "+ref+" "+commit)
	} else if tip != commit {
		err = r.UpdateRefs(ctx, reason, "update "+ref+" "+commit+" "+head)
	}
	if err != nil {
		return err
	}
	on, err := r.Branch(ctx)
	if err != nil || on == branch {
		return err
	}
	if on == "" {
		on = head
	}
	return r.Git().Run(ctx, "symbolic-ref", "-m", "checkout: moving from "+on+" to "+branch, "HEAD", ref)
}
