package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/git"
	"okstra/internal/text"
)

// Kind is what software a server runs.
type Kind string

// The kinds.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
	Other  Kind = ""
)

// Program names the CLI through which okstra reaches such a server.
func (k Kind) Program() string {
	if k == GitLab {
		return "glab"
	}
	return "gh"
}

// Download is where that CLI is to be had.
func (k Kind) Download() string {
	if k == GitLab {
		return "https://gitlab.com/gitlab-org/cli"
	}
	return "https://cli.github.com"
}

// A Repository is one on a server, as an address names it. On GitLab, Owner may be a group with its subgroups.
type Repository struct{ Owner, Name string }

func (r Repository) String() string { return r.Owner + "/" + r.Name }

// Is reports whether both are the same. A proxy's address may have more in front.
func (r Repository) Is(other Repository) bool {
	a, b := strings.ToLower("/"+r.String()), strings.ToLower("/"+other.String())
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

// A Site is a repository and its server.
type Site struct {
	Kind Kind
	Host string
	Repository
	// Folder names the remote if that is on this machine. gh is then tried all the same, since it may know another.
	Folder string
}

// SiteOf returns where the pull requests of the repository at dir go. With no server, that is gh's default.
func SiteOf(ctx context.Context, dir string) Site {
	repo := git.Repo{Dir: dir}
	usual := Site{Kind: GitHub, Host: cmp.Or(os.Getenv("GH_HOST"), "github.com")}
	if remotes, _ := repo.RemotesFor(ctx, "", ""); remotes.Base != "" { // without one, the default is all that we know
		for _, address := range repo.Addresses(ctx, remotes.Base) {
			if site := serverAt(ctx, dir, address); site.Host != "" {
				site.Repository, _ = repositoryAt(address)
				return site
			}
		}
		if repo.IsFolder(ctx, remotes.Base) {
			usual.Folder = remotes.Base
		}
	}
	return usual
}

// serverAt tells a server's kind by the logins that there are, or failing that by its name.
func serverAt(ctx context.Context, dir, address string) Site {
	written, bySSH := hostOf(address)
	hosts := []string{written}
	if bySSH && public(written).Host == "" {
		hosts = slices.Compact([]string{cmp.Or(unaliased(ctx, written), written), written})
	}
	hosts = slices.DeleteFunc(hosts, func(host string) bool { return !strings.Contains(host, ".") })
	for _, host := range hosts {
		hub, lab := Site{Kind: GitHub, Host: host}, Site{Kind: GitLab, Host: host}
		switch {
		case public(host).Host != "":
			return public(host)
		case strings.EqualFold(host, os.Getenv("GH_HOST")), client{hub, dir}.setting(ctx, "user") != "":
			return hub
		case client{lab, dir}.hasGitLabToken(ctx):
			return lab
		}
	}
	for _, host := range hosts {
		for word := range strings.FieldsFuncSeq(host, func(r rune) bool { return r == '.' || r == '-' }) {
			if kind := Kind(word); kind == GitHub || kind == GitLab {
				return Site{Kind: kind, Host: host}
			}
		}
	}
	return Site{Host: cmp.Or(hosts...)}
}

// public returns github.com or gitlab.com, for its own name, those of its ssh servers, and the usual form of an alias.
func public(host string) Site {
	for _, kind := range []Kind{GitHub, GitLab} {
		if name := string(kind) + ".com"; host == name || strings.HasSuffix(host, "."+name) || strings.HasPrefix(host, name+"-") {
			return Site{Kind: kind, Host: name}
		}
	}
	return Site{}
}

// hostOf reads scheme://user@host:port/path or user@host:path. It is "" for a folder.
func hostOf(address string) (host string, bySSH bool) {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		rest = address
	}
	authority, _, _ := strings.Cut(rest, "/")
	host, _, hasColon := strings.Cut(authority[strings.LastIndex(authority, "@")+1:], ":")
	if !isURL && !hasColon {
		return "", false
	}
	return strings.ToLower(host), !isURL || strings.Contains(scheme, "ssh")
}

var sshHostname = text.Pattern(`(?m)^hostname (\S+)$`)

// unaliased returns the server that the operator's ssh config has for host. It connects to nothing.
func unaliased(ctx context.Context, host string) string {
	config := filepath.Join(os.Getenv("HOME"), ".ssh", "config")
	if _, err := os.Stat(config); err != nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, localPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "ssh", "-G", "-F", config, "-o", "CanonicalizeHostname=no", "--", host)
	cmd.WaitDelay = stopGrace
	out, _ := cmd.Output() // without ssh, the name stands as it is
	if found := sshHostname().FindSubmatch(out); found != nil {
		return string(found[1])
	}
	return ""
}

// RepositoryOf returns the repository behind a remote, and is false for one that is a folder.
func RepositoryOf(ctx context.Context, dir, remote string) (Repository, bool) {
	for _, address := range (git.Repo{Dir: dir}).Addresses(ctx, remote) {
		if repository, ok := repositoryAt(address); ok {
			return repository, true
		}
	}
	return Repository{}, false
}

func repositoryAt(address string) (Repository, bool) {
	if host, _ := hostOf(address); host == "" {
		return Repository{}, false
	}
	_, rest, _ := strings.Cut(address, ":")
	if below, isURL := strings.CutPrefix(rest, "//"); isURL {
		_, rest, _ = strings.Cut(below, "/")
	}
	owner, name := path.Split(strings.TrimSuffix(strings.Trim(rest, "/"), ".git"))
	return Repository{strings.TrimSuffix(owner, "/"), name}, owner != ""
}

// source returns the repository and the branch that head names. A fork is that of the remote which has its owner.
func (s Site) source(ctx context.Context, dir, head string) (Repository, string) {
	owner, branch, forked := strings.Cut(head, ":")
	if !forked {
		return s.Repository, head
	}
	remotes, _ := git.Repo{Dir: dir}.RemoteNames(ctx) // a fork mostly keeps the name
	for _, remote := range remotes {
		if fork, _ := RepositoryOf(ctx, dir, remote); fork.Owner == owner && fork != s.Repository {
			return fork, branch
		}
	}
	return Repository{owner, s.Name}, branch
}

// An Address is where a pull request or an issue is.
type Address struct {
	Site
	Number int
	URL    string
}

var (
	onGitHub = text.Pattern(`^/([\w.-]+)/([\w.-]+)/(pull|issues)/(\d+)(?:/.*)?$`)
	onGitLab = text.Pattern(`^/([\w./-]+)/([\w.-]+)/-/(merge_requests|issues|work_items)/(\d+)(?:/.*)?$`)
)

// ParsePRAddress reads the address of a pull request, or of one of its tabs.
func ParsePRAddress(address string) (Address, bool) {
	return parseAddress(address, "pull", "merge_requests")
}

// ParseIssueAddress reads the address of an issue.
func ParseIssueAddress(address string) (Address, bool) {
	return parseAddress(address, "issues", "work_items")
}

func parseAddress(address string, lists ...string) (Address, bool) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http") || strings.ContainsAny(address, " \n") {
		return Address{}, false
	}
	kind, match := GitLab, onGitLab().FindStringSubmatch(u.Path)
	if match == nil {
		kind, match = GitHub, onGitHub().FindStringSubmatch(u.Path)
	}
	if match == nil || !slices.Contains(lists, match[3]) {
		return Address{}, false
	}
	number, err := strconv.Atoi(match[4])
	return Address{Site{Kind: kind, Host: u.Hostname(), Repository: Repository{match[1], match[2]}}, number, address}, err == nil && number > 0
}

func pullAt(address string) (Address, error) {
	at, ok := ParsePRAddress(address)
	if !ok {
		return at, fmt.Errorf("%.200q is not the address of a pull request", address)
	}
	return at, nil
}
