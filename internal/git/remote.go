package git

import (
	"context"
	"slices"
	"strings"
)

// Remote returns the usual remote: origin, or else the first. It is "" when there is none.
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
	pairs, err := r.git().config(ctx, `^(branch\..*\.(push)?remote|remote\.pushdefault|remote\..*\.(url|gh-resolved))$`)
	settings := map[string]string{}
	var chosenForGh string
	for _, pair := range pairs {
		settings[pair[0]] = pair[1]
		if name, ok := strings.CutSuffix(pair[0], ".gh-resolved"); ok && pair[1] == "base" {
			chosenForGh = strings.TrimPrefix(name, "remote.")
		}
	}
	first := func(names ...string) string {
		for _, name := range names {
			if settings["remote."+name+".url"] != "" {
				return name
			}
		}
		return usual
	}
	own, trunks := "branch."+branch, "branch."+trunk
	return Remotes{
		Push: first(settings[own+".pushremote"], settings["remote.pushdefault"], settings[own+".remote"], settings[trunks+".pushremote"]),
		Base: first(chosenForGh, "upstream", settings[trunks+".remote"]),
	}, err
}

// Addresses returns a remote's address as git uses it, and then as it is written in the config.
func (r Repo) Addresses(ctx context.Context, remote string) []string {
	used, _ := r.RemoteURL(ctx, remote) // a remote with no address has none to return
	written, _ := r.git().line(ctx, "config", "--get", "remote."+remote+".url")
	return []string{used, written}
}

// RemoteDefault asks remote for its default branch. It is "" when the remote names none.
func (r Repo) RemoteDefault(ctx context.Context, remote string) (string, error) {
	out, err := r.git().output(ctx, "ls-remote", "--symref", "--", remote, "HEAD")
	if ref, ok := strings.CutPrefix(out, "ref: refs/heads/"); ok {
		branch, _, _ := strings.Cut(ref, "\t")
		return branch, nil
	}
	return "", err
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
