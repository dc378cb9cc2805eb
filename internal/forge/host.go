package forge

import (
	"cmp"
	"context"
	"os"
	"strings"

	"okstra/internal/git"
)

const defaultHost = "github.com"

// Host names the server of the repository at dir, or gh's default where there is none.
func Host(ctx context.Context, dir string) string {
	repo := git.Repo{Dir: dir}
	var address string
	if remote, err := repo.Remote(ctx); err == nil && remote != "" {
		address, _ = repo.RemoteURL(ctx, remote) // without one, the default is all that we know
	}
	return cmp.Or(hostOf(address), os.Getenv("GH_HOST"), defaultHost)
}

// hostOf reads scheme://user@host:port/path or user@host:path. It is "" for a folder.
func hostOf(address string) string {
	_, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		rest = address
	}
	authority, _, _ := strings.Cut(rest, "/")
	host, _, hasColon := strings.Cut(strings.ToLower(authority[strings.LastIndex(authority, "@")+1:]), ":")
	switch {
	case !isURL && !hasColon, !strings.Contains(host, "."): // a name without a dot is an alias of ssh's
		return ""
	case strings.HasSuffix(host, "."+defaultHost), strings.HasPrefix(host, defaultHost+"-"):
		return defaultHost
	default:
		return host
	}
}

// A Repository is one on a server, as an address names it.
type Repository struct{ Owner, Name string }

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
	_, rest, onServer := strings.Cut(address, ":")
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(rest, "/"), ".git"), "/")
	if !onServer || strings.HasPrefix(address, "file:") || len(parts) < 2 {
		return Repository{}, false
	}
	return Repository{Owner: parts[len(parts)-2], Name: parts[len(parts)-1]}, true
}
