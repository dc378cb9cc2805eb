package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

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

// A Push sets a branch on a remote to a commit.
type Push struct {
	Remote, Commit, Branch string
	// From, if set, is a checkout of the commit that has r's refs and config, in which the pre-push hook then runs.
	From string
	// Env is added to the environment of git and its hook.
	Env []string
	// Unhooked is for a caller that has run the hook itself. What LFS would have uploaded there is uploaded all the same.
	Unhooked bool
}

// Push pushes, never by force. A refusal is a [*RejectedError].
// Here alone the operator's hook runs: pre-push is where LFS uploads, and where secret scanners stop a leak.
func (r Repo) Push(ctx context.Context, p Push) error {
	commit, err := r.Resolve(ctx, p.Commit) // an id cannot start with the + that forces
	if err != nil {
		return err
	}
	g, args := r.withHooks().With(p.Env...), []string{"push"}
	if p.Unhooked {
		g = r.Git().With(p.Env...)
		if held, _ := os.ReadDir(filepath.Join(DirsOf(r.Dir).Common, "lfs", "objects")); len(held) > 0 && r.Git().Run(ctx, "lfs", "version") == nil {
			if err := g.Run(ctx, "lfs", "push", "--", p.Remote, commit); err != nil {
				return err
			}
		}
	} else if p.From != "" {
		if g, args, err = r.pushingFrom(ctx, g, p); err != nil {
			return err
		}
		defer r.followTracking(ctx, Repo{Dir: p.From})()
	}
	out, err := g.Output(ctx, append(args, "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--", p.Remote, commit+":refs/heads/"+p.Branch)...)
	f, failed := errors.AsType[*failure](err)
	if !failed {
		return err
	}
	for line := range strings.Lines(out) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); len(fields) == 3 && fields[0] == "!" {
			behind := strings.Contains(fields[2], "non-fast-forward") || strings.Contains(fields[2], "fetch first")
			return &RejectedError{Remote: p.Remote, Branch: p.Branch, Behind: behind, Reason: fields[2] + serverWords(f.said)}
		}
	}
	f.verb = "push"
	return fmt.Errorf("%w; check that `git push %s` works in a terminal without asking for anything", err, p.Remote)
}

// Track makes a branch's namesake on remote its upstream, as `git push -u` does, unless it has one.
func (r Repo) Track(ctx context.Context, branch, remote string) error {
	section := "branch." + branch
	if settings, err := r.Settings(ctx); err != nil || settings.Get(section+".merge") != "" || !r.HasBranch(ctx, branch) {
		return err
	}
	if err := r.Git().Run(ctx, "config", "--local", "--", section+".remote", remote); err != nil {
		return err
	}
	return r.Git().Run(ctx, "config", "--local", "--", section+".merge", "refs/heads/"+branch)
}

// followTracking returns a function that moves r's remote-tracking refs as those of other have moved since.
// git too takes a push for done when it cannot move them.
func (r Repo) followTracking(ctx context.Context, other Repo) func() {
	before, _ := other.Refs(ctx, "refs/remotes")
	return func() {
		after, _ := other.Refs(ctx, "refs/remotes")
		var moves []string
		for _, ref := range after {
			if _, kept := slices.BinarySearchFunc(before, ref, func(a, b Ref) int { return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID)) }); !kept {
				moves = append(moves, "update "+ref.Name+" "+ref.ID)
			}
		}
		_ = r.UpdateRefs(ctx, "update by push", moves...)
	}
}

// pushingFrom readies p.From, so that the hook sees the branch's name too. The hook is still the checkout's own, and a
// remote that is a relative path is still found from the checkout.
func (r Repo) pushingFrom(ctx context.Context, g Runner, p Push) (Runner, []string, error) {
	hooks, err := r.hooksDir(ctx)
	if err != nil {
		return g, nil, err
	}
	if tip, _ := r.Resolve(ctx, "refs/heads/"+p.Branch); tip == p.Commit {
		if err := (Runner{dir: p.From}).Run(ctx, "symbolic-ref", "HEAD", "refs/heads/"+p.Branch); err != nil {
			return g, nil, err
		}
	}
	args := []string{"-c", "core.hooksPath=" + hooks}
	if url, _ := r.Git().Line(ctx, "remote", "get-url", "--push", "--", p.Remote); url != "" && !filepath.IsAbs(url) && !strings.Contains(url, ":") {
		args = append(args, "-c", fmt.Sprintf("url.%s.insteadOf=%s", filepath.Join(r.Dir, url), url))
	}
	g.dir = p.From
	return g, append(args, "push"), nil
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

// A Link is a submodule's place in a tree, and the commit that it points at.
type Link struct{ Path, Commit string }

// DanglingLinks lists the submodules that base..head points at a commit which their own remotes are not seen to have.
func (r Repo) DanglingLinks(ctx context.Context, base, head string) ([]Link, error) {
	const submoduleMode = "160000"
	records, err := r.Git().Records(ctx, diffTree(base, head, nil, "--no-renames", "--raw")...)
	var dangling []Link
	for pair := range slices.Chunk(records, 2) { // ":mode mode id id status", then the path
		if fields := strings.Fields(pair[0]); len(pair) == 2 && len(fields) == 5 && fields[1] == submoduleMode {
			if link := (Link{Path: pair[1], Commit: fields[3]}); !r.published(ctx, link) {
				dangling = append(dangling, link)
			}
		}
	}
	return dangling, err
}

func (r Repo) published(ctx context.Context, link Link) bool {
	module := Runner{dir: filepath.Join(r.Dir, link.Path)}
	if _, err := os.Stat(filepath.Join(module.dir, ".git")); err != nil {
		return false
	}
	onRemote := func() bool {
		refs, _ := module.Output(ctx, "for-each-ref", "--count=1", "--contains="+link.Commit, "refs/remotes/") // it fails for an unknown commit
		return refs != ""
	}
	return onRemote() || (module.Run(ctx, "fetch", "--quiet", "--no-write-fetch-head") == nil && onRemote())
}
