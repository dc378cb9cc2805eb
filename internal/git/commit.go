package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// signingPatience is how long a signer gets, which may be waiting for a touch or a passphrase that never comes.
const signingPatience = 20 * time.Second

// CommitAll commits what [Repo.DirtyFiles] lists, and returns the commit. With nothing to commit it returns "".
func (r Repo) CommitAll(ctx context.Context, message string, copyIgnored []string) (string, error) {
	g := r.git()
	now, err := g.status(ctx, copyIgnored)
	if err != nil {
		return "", err
	}
	if err := g.stage(ctx, now); err != nil {
		return "", err
	}
	// A worker's `git add -A` may have staged these.
	keepOut := append(now.paths(func(e entry) bool { return e.added && matchesAny(e.path, copyIgnored) }), ownDir)
	if err := g.readingPaths(keepOut).run(ctx, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
		return "", err
	}
	if err := g.run(ctx, "diff-index", "--cached", "--quiet", cmp.Or(now.head, emptyTree), "--"); !saidNo(err) {
		return "", err
	}
	if _, err := r.signed(ctx, g.reading(message), "commit", "--quiet", "--cleanup=whitespace", "--file=-"); err != nil {
		return "", err
	}
	return r.Head(ctx)
}

// signed runs a verb that makes a commit, as the operator. Where they sign and that fails, the commit is made unsigned: see [Repo.Unsigned].
func (r Repo) signed(ctx context.Context, g runner, verb string, args ...string) (string, error) {
	g = g.with(r.IdentityEnv(ctx)...)
	if r.signs(ctx) {
		patient, cancel := context.WithTimeout(ctx, signingPatience)
		defer cancel()
		// These would put a prompt on the console's terminal, or in a window that nobody expects.
		out, err := g.with("GPG_TTY=", "SSH_ASKPASS_REQUIRE=never").line(patient, slices.Concat([]string{verb, "--gpg-sign"}, args)...)
		if err == nil || ctx.Err() != nil {
			return out, err
		}
	}
	return g.line(ctx, slices.Concat([]string{verb, "--no-gpg-sign"}, args)...)
}

func (r Repo) signs(ctx context.Context) bool {
	value, _ := r.git().line(ctx, "config", "--type=bool", "--get", "commit.gpgsign") // fails when it is not set
	return value == "true"
}

// Unsigned lists the commits without a signature that a task's branch has, and no remote or branch of the operator's.
// It lists none unless the operator signs.
func (r Repo) Unsigned(ctx context.Context, branch string) ([]string, error) {
	if !r.signs(ctx) {
		return nil, ctx.Err()
	}
	commits, err := r.git().records(ctx, "rev-list", "--header", "refs/heads/"+branch, "--not", "--exclude=okstra/*", "--exclude="+branch, "--branches", "--remotes", "--")
	var unsigned []string
	for _, commit := range commits {
		if header, _, _ := strings.Cut(commit, "\n\n"); !strings.Contains(header, "\ngpgsig") {
			id, _, _ := strings.Cut(header, "\n")
			unsigned = append(unsigned, id)
		}
	}
	return unsigned, err
}
