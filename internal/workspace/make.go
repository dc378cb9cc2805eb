package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
)

// The files that okstra keeps in the git directory of a tree.
const (
	// makingFile is there while the tree is being made or removed.
	makingFile = "okstra-making"
	// givenFile lists the commits that the tree's refs began with, which are nobody's work.
	givenFile = "okstra-given"
	// agreedFile holds the commit at which the tree's branch and the project's were last the same.
	agreedFile = "okstra-agreed"
)

// A tree has a repository of its own, which borrows another's objects. So making one writes nothing in the operator's .git
// and takes no lock there, and git commands in it change no branch, stash or setting of the operator's.
type tree struct {
	git.Repo
	gitDir string
}

func treeAt(dir string) tree {
	dir = disk.Resolved(dir)
	_ = git.Contain(dir) // what fails here fails every git command in the tree too
	return tree{git.Repo{Dir: dir}, git.DirsOf(dir).Own}
}

func (t tree) path(name string) string { return filepath.Join(t.gitDir, name) }

func (t tree) whole() bool {
	return !t.linked() && disk.Exists(t.path(givenFile)) && !disk.Exists(t.path(makingFile))
}

func (t tree) halfMade() bool {
	files, err := os.ReadDir(t.gitDir)
	return disk.Exists(t.path(makingFile)) || (err == nil && len(files) == 0) || t.halfLinked()
}

// build is the one maker of trees. It lays out the repository, as `git init` would at the price of a process
// and its templates, and has fill give it its files.
func (t tree) build(src source, fill func() error) error {
	if err := os.MkdirAll(t.gitDir, 0o755); err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(t.path(makingFile), nil, 0o644), os.RemoveAll(t.path("refs"))); err != nil {
		return err
	}
	files := map[string]string{"HEAD": src.commit + "\n", "packed-refs": src.refs, givenFile: src.refs + src.commit + " HEAD\n"}
	if branch := cmp.Or(src.branch, unbornBranch(src)); branch != "" {
		files["HEAD"] = "ref: refs/heads/" + branch + "\n"
	}
	if src.branch != "" {
		files["refs/heads/"+src.branch], files[agreedFile] = src.commit+"\n", src.commit
	}
	maps.Copy(files, src.files)
	seal := func(s *git.Seal) {
		*s = git.Seal{Config: files["config"], Alternates: files["objects/info/alternates"]}
	}
	errs := []error{git.Reseal(t.Dir, seal), os.MkdirAll(t.path("refs/heads"), 0o755), os.MkdirAll(t.path("objects"), 0o755)}
	for name, content := range files {
		errs = append(errs, os.MkdirAll(filepath.Dir(t.path(name)), 0o755), os.WriteFile(t.path(name), []byte(content), 0o644))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return os.Remove(t.path(makingFile))
}

// checkOut makes t a tree of a commit that has the operator's config, filters and hooks. With no branch it is detached.
func (p Project) checkOut(ctx context.Context, t tree, commit, branch string) error {
	c := Content{p.Dir, Baseline{Head: commit}}
	src, err := p.sourceOf(ctx, c)
	if err != nil {
		return err
	}
	src.branch = branch
	return p.makeFrom(ctx, t, src, c, false)
}

func (p Project) sourceOf(ctx context.Context, c Content) (source, error) {
	src, err := inspect(ctx, c.From)
	if src.commit = c.Baseline.Head; err != nil || c.From != p.Dir {
		return src, err
	}
	delete(src.files, "info/attributes")
	return src, p.widen(ctx, &src)
}

// makeFrom gives t the files of c. In a tree that is not of the project's own commit, no program of the operator's runs.
// With again it has files already, and the repositories inside it are right.
func (p Project) makeFrom(ctx context.Context, t tree, src source, c Content, again bool) error {
	return t.build(src, func() error {
		if c.From != p.Dir {
			if err := t.copyOf(ctx, c, again); err != nil {
				return fmt.Errorf("copy the tree %s: %w", c.From, err)
			}
			return p.copyIgnored(ctx, t.Dir)
		}
		if err := p.lend(ctx, t); err != nil {
			return err
		}
		if err := t.Git().Run(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"); err != nil {
			_, gone := p.repo().Resolve(ctx, src.commit)
			return cmp.Or(gone, err)
		}
		if again {
			return p.copyIgnored(ctx, t.Dir)
		}
		return errors.Join(fillSubmodules(ctx, p.Dir, t.Dir), p.copyIgnored(ctx, t.Dir))
	})
}

// fillSubmodules checks out, from local objects, each submodule that root has checked out.
func fillSubmodules(ctx context.Context, root, dir string) error {
	names, err := treeAt(root).Submodules(ctx)
	for _, name := range names {
		from, to := filepath.Join(root, name), filepath.Join(dir, name)
		commit, unknown := git.Repo{Dir: dir}.Git().Line(ctx, "rev-parse", "--verify", "--quiet", "HEAD:"+name)
		if unknown == nil {
			_, unknown = git.Repo{Dir: from}.Resolve(ctx, commit)
		}
		if unknown == nil && disk.Below(dir, name) { // otherwise it stays empty, for worktree.setup to fetch
			err = errors.Join(err, cloneNested(ctx, to, Content{from, Baseline{Head: commit, Tree: commit}}), fillSubmodules(ctx, from, to))
		}
	}
	return err
}

func (t tree) copyOf(ctx context.Context, c Content, again bool) error {
	if err := t.hold(ctx, c.Baseline.Tree, false); err != nil || again {
		return err
	}
	for name, inner := range c.Baseline.Nested {
		if err := cloneNested(ctx, filepath.Join(t.Dir, name), Content{filepath.Join(c.From, name), inner}); err != nil {
			return err
		}
	}
	return nil
}

func cloneNested(ctx context.Context, dir string, c Content) error {
	src, err := Project{}.sourceOf(ctx, c)
	if err = cmp.Or(err, disk.RemoveAll(dir)); err != nil {
		return err
	}
	return Project{}.makeFrom(ctx, treeAt(dir), src, c, false)
}

// hold makes the tree hold exactly the files of treeish, but for okstra's own.
func (t tree) hold(ctx context.Context, treeish string, reused bool) error {
	if err := t.Pinned().Run(ctx, "read-tree", "--reset", "-u", treeish); err != nil {
		return err
	}
	if reused {
		if err := t.Pinned().Run(ctx, "clean", "-ffdxq"); err != nil {
			return err
		}
	}
	own := filepath.Join(t.Dir, git.OwnDir)
	if !disk.Exists(own) {
		return nil
	}
	tracked, err := t.Pinned().Records(ctx, "ls-files", "-z", "--", git.OwnDir)
	if err == nil && tracked != nil {
		err = t.Pinned().ReadingPaths(tracked).Run(ctx, "update-index", "--skip-worktree", "-z", "--stdin")
	}
	return errors.Join(err, os.RemoveAll(own))
}

// empty removes the files and leaves the git directory, so that what a crash leaves is known to be half made.
func (t tree) empty() error {
	if err := os.WriteFile(t.path(makingFile), nil, 0o644); err != nil && !errors.Is(err, os.ErrPermission) {
		return err
	}
	files, _ := os.ReadDir(t.Dir) // what cannot be listed goes with the folder
	for _, file := range files {
		if file.Name() != ".git" {
			_ = disk.RemoveAll(filepath.Join(t.Dir, file.Name())) // the folder's removal tries again, and reports
		}
	}
	return nil
}

// A source is what a copy needs to know of the repository that it borrows its history from.
type source struct {
	isRepo bool
	commit string // "" with no commit
	branch string // "" for a detached HEAD
	refs   string // in the form of packed-refs
	// files are those of the copy's .git that decide how it is checked out. When one differs, the copy starts afresh.
	files map[string]string
}

func inspect(ctx context.Context, root string) (source, error) {
	src := source{files: map[string]string{
		"config":          plainSettings("", nil).Text(),
		"info/attributes": "* -filter\n", // a filter is a program, and that of LFS downloads
	}}
	repo, dirs := git.Repo{Dir: root}, git.DirsOf(root)
	if src.isRepo = dirs.Valid(); !src.isRepo {
		return src, nil
	}
	settings, err := repo.Settings(ctx)
	if err != nil {
		return src, err
	}
	refs, err := repo.Refs(ctx, "refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return src, err
	}
	if src.commit, err = repo.Head(ctx); err != nil && !errors.Is(err, git.ErrUnknownRef) {
		return src, err
	}
	var packed strings.Builder
	for _, ref := range refs {
		packed.WriteString(ref.ID + " " + ref.Name + "\n")
	}
	for name, dir := range map[string]string{"info/exclude": dirs.Common, "shallow": dirs.Common, sparseFile: dirs.Own} {
		if content, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			src.files[name] = string(content)
		}
	}
	src.refs = packed.String()
	src.files["config"] = plainSettings(src.commit, settings.Matching(checkoutSettings)).Text()
	src.files["objects/info/alternates"] = disk.Resolved(filepath.Join(dirs.Common, "objects")) + "\n"
	return src, nil
}

// recipe identifies the files that a copy was made with.
func (s source) recipe() string { return fmt.Sprintf("%q", s.files) }

// unbornBranch is where a copy's HEAD points when there is no commit to detach it at.
func unbornBranch(s source) string {
	if s.commit == "" {
		return "snapshot"
	}
	return ""
}
