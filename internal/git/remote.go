package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Remote returns the remote to push to: origin, or else the first. It is "" when there is none.
func (r Repo) Remote(ctx context.Context) (string, error) {
	out, err := r.git().output(ctx, "remote")
	switch names := strings.Fields(out); {
	case len(names) == 0:
		return "", err
	case slices.Contains(names, "origin"):
		return "origin", nil
	default:
		return names[0], nil
	}
}

// RemoteHead asks remote for the commit of branch. It is "" when the branch is not there.
func (r Repo) RemoteHead(ctx context.Context, remote, branch string) (string, error) {
	ref := "refs/heads/" + branch
	out, err := r.git().output(ctx, "ls-remote", "--", remote, ref)
	for line := range strings.Lines(out) {
		if commit, name, _ := strings.Cut(strings.TrimSpace(line), "\t"); name == ref {
			return commit, nil
		}
	}
	return "", err
}

// Fetch brings branch from remote up to date, and returns its commit.
func (r Repo) Fetch(ctx context.Context, remote, branch string) (string, error) {
	tracking := "refs/remotes/" + remote + "/" + branch
	if err := r.git().run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, "+refs/heads/"+branch+":"+tracking); err != nil {
		return "", err
	}
	return r.Resolve(ctx, tracking)
}

// A RejectedError is a push that the remote turned down.
type RejectedError struct {
	Remote, Branch string
	Behind         bool   // the remote's branch has commits that ours lacks
	Reason         string // in the words of git and the server
}

func (e *RejectedError) Error() string {
	if e.Behind {
		return fmt.Sprintf("%s rejected the push: its %s has commits that this branch lacks, and okstra never forces; "+
			"merge them in and verify again, or push under another name", e.Remote, e.Branch)
	}
	return fmt.Sprintf("%s rejected the push of %s: %s; mend that and push again", e.Remote, e.Branch, e.Reason)
}

// Push sets branch on remote to commit, never by force. A refusal is a [*RejectedError].
// Here alone the operator's hook runs: pre-push is where LFS uploads, and where secret scanners stop a leak.
func (r Repo) Push(ctx context.Context, remote, commit, branch string) error {
	commit, err := r.Resolve(ctx, commit) // an id cannot start with the + that forces
	if err != nil {
		return err
	}
	g := r.git()
	g.hooks = true
	out, err := g.output(ctx, "push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--", remote, commit+":refs/heads/"+branch)
	f, failed := errors.AsType[*failure](err)
	if !failed {
		return err
	}
	for line := range strings.Lines(out) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); len(fields) == 3 && fields[0] == "!" {
			behind := strings.Contains(fields[2], "non-fast-forward") || strings.Contains(fields[2], "fetch first")
			return &RejectedError{Remote: remote, Branch: branch, Behind: behind, Reason: fields[2] + serverWords(f.said)}
		}
	}
	return fmt.Errorf("%w; check that `git push %s` works in a terminal without asking for anything", err, remote)
}

func serverWords(stderr string) string {
	var words strings.Builder
	for line := range strings.Lines(stderr) {
		if said, ok := strings.CutPrefix(line, "remote:"); ok {
			words.WriteString(" " + strings.TrimSpace(said))
		}
	}
	return words.String()
}
