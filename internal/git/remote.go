package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// RemoteNames lists the remotes.
func (r Repo) RemoteNames(ctx context.Context) ([]string, error) {
	out, err := r.Git().Output(ctx, "remote")
	return strings.Fields(out), err
}

// Remote returns the usual remote: origin, or else the first. It is "" when there is none.
func (r Repo) Remote(ctx context.Context) (string, error) {
	names, err := r.RemoteNames(ctx)
	if slices.Contains(names, "origin") {
		return "origin", err
	}
	return cmp.Or(names...), err
}

// Remotes are the two ends of a pull request, which differ for a fork. Both are empty when there is no remote.
type Remotes struct {
	// Push is where `git push` would send the branch, and Base the repository that it is to be merged into.
	Push string `json:"push"`
	Base string `json:"base"`
}

// RemotesFor returns the remotes for a branch that builds on trunk. Git's config picks the one, and gh's habits the other.
func (r Repo) RemotesFor(ctx context.Context, branch, trunk string) (Remotes, error) {
	usual, err := r.Remote(ctx)
	if err != nil || usual == "" {
		return Remotes{}, err
	}
	settings, err := r.Settings(ctx)
	var chosenForGh string
	for _, s := range settings {
		if name, ok := strings.CutSuffix(s.Name, ".gh-resolved"); ok && s.Value == "base" {
			chosenForGh = strings.TrimPrefix(name, "remote.")
		}
	}
	first := func(names ...string) string {
		for _, name := range names {
			if settings.Get("remote."+name+".url") != "" {
				return name
			}
		}
		return usual
	}
	own, trunks := "branch."+branch, "branch."+trunk
	return Remotes{
		Push: first(settings.Get(own+".pushremote"), settings.Get("remote.pushdefault"), settings.Get(own+".remote"), settings.Get(trunks+".pushremote")),
		Base: first(chosenForGh, "upstream", settings.Get(trunks+".remote")),
	}, err
}

// RemoteURL returns the address of remote, after git's own rewriting.
func (r Repo) RemoteURL(ctx context.Context, remote string) (string, error) {
	return r.Git().Line(ctx, "remote", "get-url", "--", remote)
}

// Addresses returns a remote's address as git uses it, and then as it is written in the config.
func (r Repo) Addresses(ctx context.Context, remote string) []string {
	used, _ := r.RemoteURL(ctx, remote) // a remote with no address has none to return
	settings, _ := r.Settings(ctx)
	return []string{used, settings.Get("remote." + remote + ".url")}
}

// IsFolder reports whether remote is on this machine, by each of its [Repo.Addresses].
func (r Repo) IsFolder(ctx context.Context, remote string) bool {
	return !slices.ContainsFunc(r.Addresses(ctx, remote), func(address string) bool {
		host, _, hasColon := strings.Cut(address, ":")
		return hasColon && host != "file" && !strings.Contains(host, "/")
	})
}

// RemoteDefault asks remote for its default branch. It is "" when the remote names none.
func (r Repo) RemoteDefault(ctx context.Context, remote string) (string, error) {
	out, err := r.Git().Output(ctx, "ls-remote", "--symref", "--", remote, "HEAD")
	if ref, ok := strings.CutPrefix(out, "ref: refs/heads/"); ok {
		branch, _, _ := strings.Cut(ref, "\t")
		return branch, nil
	}
	return "", err
}

// RemoteHead asks remote for the commit of branch. It is "" when the branch is not there.
func (r Repo) RemoteHead(ctx context.Context, remote, branch string) (string, error) {
	ref := "refs/heads/" + branch
	out, err := r.Git().Output(ctx, "ls-remote", "--", remote, ref)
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
	if err := r.Git().Run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, "+refs/heads/"+branch+":"+tracking); err != nil {
		return "", err
	}
	return r.Resolve(ctx, tracking)
}

// FetchObjects gets what remote has under refs.
func (r Repo) FetchObjects(ctx context.Context, remote string, refs ...string) error {
	return r.Git().Run(ctx, append([]string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--refmap=", "--", remote}, refs...)...)
}
