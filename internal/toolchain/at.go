package toolchain

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/git"
)

// RecogniseAt is [Recognise] for each of commits, as if that were checked out at root beside what git ignores there.
func RecogniseAt(ctx context.Context, root string, commits ...string) ([]config.Proposal, error) {
	repo := git.Repo{Dir: root}
	dirty, err := repo.DirtyFiles(ctx, nil)
	if err != nil {
		return nil, err
	}
	head, _ := repo.Head(ctx) // before the first commit, every file is dirty
	proposals := make([]config.Proposal, len(commits))
	for i, commit := range commits {
		differing, err := repo.DiffNames(ctx, commit, cmp.Or(head, commit))
		if err == nil {
			proposals[i], err = recogniseAt(ctx, repo, commit, append(differing, dirty...))
		}
		if err != nil {
			return nil, err
		}
	}
	return proposals, nil
}

// Of the files in which a commit differs from the checkout, this many are read. The others are only known to be there.
const mostRead = 200

// recogniseAt reads a folder that has the differing files as they are in commit, and links to all else in the checkout.
func recogniseAt(ctx context.Context, repo git.Repo, commit string, differing []string) (p config.Proposal, err error) {
	listing, err := repo.Listing(ctx, commit)
	if err != nil {
		return p, err
	}
	dir, err := os.MkdirTemp("", "okstra-")
	if err != nil {
		return p, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	put := func(name string, create func(path string) error) {
		// What cannot be put there says nothing about the project.
		if at := filepath.Join(dir, name); filepath.IsLocal(name) && os.MkdirAll(filepath.Dir(at), 0o700) == nil {
			_ = create(at)
		}
	}
	slices.SortFunc(differing, func(a, b string) int { return cmp.Or(cmp.Compare(remoteness(a), remoteness(b)), strings.Compare(a, b)) })
	differs, opened := map[string]bool{}, map[string]bool{".": true}
	for i, name := range slices.Compact(differing) {
		name = strings.TrimSuffix(name, "/")
		differs[name] = true
		for folder := path.Dir(name); !opened[folder]; folder = path.Dir(folder) {
			opened[folder] = true
		}
		if mode, _, _ := strings.Cut(listing[name], " "); strings.HasPrefix(mode, "100") {
			var content string
			if i < mostRead {
				content, _ = repo.ReadFile(ctx, commit, name)
			}
			put(name, func(at string) error { return os.WriteFile(at, []byte(content), permissions[mode]) })
		}
	}
	// The links come last, and into opened folders only, so nothing is ever written through one.
	for folder := range opened {
		entries, _ := os.ReadDir(filepath.Join(repo.Dir, folder))
		for _, entry := range entries {
			if name := path.Join(folder, entry.Name()); !differs[name] && !opened[name] {
				put(name, func(at string) error { return os.Symlink(filepath.Join(repo.Dir, name), at) })
			}
		}
	}
	return checkout{root: dir, env: os.Environ(), files: slices.Sorted(maps.Keys(listing))}.propose(), ctx.Err()
}

var permissions = map[string]os.FileMode{"100644": 0o600, "100755": 0o700}

// remoteness is least for the files that most likely say how a project is tested.
func remoteness(name string) int {
	if IsManifest(name) || strings.HasPrefix(name, ".github/") {
		return 0
	}
	return 1 + strings.Count(name, "/")
}
