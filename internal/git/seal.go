package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"okstra/internal/sys/disk"
)

// Workers and checks can write all of a tree, its .git too, and okstra's git is not confined. So each tree has a seal
// beside it, out of their reach, and whatever would make git run a program or leave the tree is undone before git starts.

// A Seal is what okstra has put in the git directory of a tree.
type Seal struct {
	Config     string `json:"config,omitempty"`
	Alternates string `json:"alternates,omitempty"`
	// Link is the git directory of a linked worktree. Its config is the operator's.
	Link string `json:"link,omitempty"`
	// Checkout is the operator's, in which the programs of their config start, and LargeFiles is its LFS store, if they use LFS.
	Checkout   string `json:"checkout,omitempty"`
	LargeFiles string `json:"largeFiles,omitempty"`
}

const (
	// inertSettings may be added to a tree, as a setup does. They name no program that okstra's git would run, and no place to write or push to.
	inertSettings = `^core\.(repositoryformatversion|filemode|logallrefupdates|hookspath|autocrlf|eol|symlinks|ignorecase|precomposeunicode|` +
		`sparsecheckout|sparsecheckoutcone|excludesfile)$|^extensions\.(objectformat|refstorage|worktreeconfig)$|` +
		`^(checkout\.workers|gc\.auto|maintenance\.auto)$|^submodule\..+\.(url|active)$|^branch\..+\.(remote|merge)$`
	// inertInside is for a repository inside a tree, from which okstra neither fetches nor pushes.
	inertInside = inertSettings + `|^remote\..+\.(url|fetch)$`
)

func sealPath(tree string) string {
	return filepath.Join(filepath.Dir(tree), "."+filepath.Base(tree)+".okstra-seal")
}

// sealedTree returns the outermost tree that holds dir, or "". A seal further in could be a worker's.
func sealedTree(dir string) (tree string) {
	for ; dir != "/"; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(sealPath(dir)); err == nil && info.Mode().IsRegular() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() {
			tree = dir
		}
	}
	return tree
}

// Reseal makes or changes the seal of the tree at dir. A repository inside a tree gets none.
func Reseal(dir string, change func(*Seal)) error {
	dir = disk.Resolved(dir)
	if sealedTree(filepath.Dir(dir)) != "" {
		return nil
	}
	seal, _ := disk.ReadJSON[Seal](sealPath(dir)) // a new tree has none
	if change(&seal); seal == (Seal{}) {
		return nil
	}
	if seal.LargeFiles != "" {
		if err := disk.Write(storePath(dir), []byte(Settings{{Name: "lfs.storage", Value: seal.LargeFiles}}.Text())); err != nil {
			return err
		}
	}
	return disk.WriteJSON(sealPath(dir), seal)
}

// Unseal is for a tree that is gone.
func Unseal(dir string) {
	_ = os.Remove(storePath(disk.Resolved(dir)))
	_ = os.Remove(sealPath(disk.Resolved(dir)))
}

// A place is a repository in a sealed tree: the tree's own, or one inside it.
type place struct {
	tree, top string
	seal      Seal
	Dirs
}

func (p *place) isTreesOwn() bool { return p.Common == filepath.Join(p.tree, ".git") }

// Contain removes what leads out of a sealed tree from the git directory at dir, so that okstra can write there.
func Contain(dir string) error {
	_, err := contained(dir)
	return err
}

// contained is [Contain], and returns the repository that holds dir, or nil outside any sealed tree.
func contained(dir string) (p *place, err error) {
	dir = disk.Resolved(dir)
	if p = (&place{tree: sealedTree(dir), top: dir}); p.tree == "" {
		return nil, nil
	}
	if p.seal, err = disk.ReadJSON[Seal](sealPath(p.tree)); err != nil {
		return nil, err
	}
	for p.top != p.tree && !disk.Exists(filepath.Join(p.top, ".git")) {
		p.top = filepath.Dir(p.top)
	}
	err = p.mendEntry()
	p.Dirs = DirsOf(p.top)
	for _, gitDir := range slices.Compact([]string{p.Own, p.Common}) {
		if err == nil && disk.Within(gitDir, p.tree) {
			err = removeLinks(gitDir)
		}
	}
	alternates := filepath.Join(p.Common, "objects/info/alternates")
	if err == nil && p.isTreesOwn() && p.seal.Alternates != "" && disk.Exists(alternates) && disk.Text(alternates) != p.seal.Alternates {
		err = disk.Write(alternates, []byte(p.seal.Alternates))
	}
	if err != nil {
		return nil, fmt.Errorf("check the git directory of %s: %w", p.top, err)
	}
	return p, nil
}

// mendEntry sees that .git leads where it should. One that was replaced then counts as deleted.
func (p *place) mendEntry() error {
	entry := filepath.Join(p.top, ".git")
	info, err := os.Lstat(entry)
	switch {
	case err != nil:
		return nil
	case info.IsDir() && (p.top != p.tree || p.seal.Link == ""):
		return os.RemoveAll(filepath.Join(entry, "commondir"))
	case p.top == p.tree && p.seal.Link != "":
		if info.Mode().IsRegular() && (DirsOf(p.top).Own == p.seal.Link || !disk.Exists(p.seal.Link)) { // the project may have been moved
			return nil
		}
		return errors.Join(os.RemoveAll(entry), disk.Write(entry, []byte("gitdir: "+p.seal.Link+"\n")))
	case p.top != p.tree && info.Mode().IsRegular():
		inside := func(dir string) bool {
			return disk.Within(dir, p.tree) || p.seal.Link != "" && disk.Within(dir, p.seal.Link)
		}
		if dirs := DirsOf(p.top); inside(dirs.Own) && inside(dirs.Common) {
			return nil
		}
	}
	return os.Remove(entry)
}

// removeLinks leaves only files and folders where git writes. Through a link, it would put a reflog or a message in any file.
func removeLinks(gitDir string) error {
	return filepath.WalkDir(gitDir, func(name string, entry fs.DirEntry, err error) error {
		inner := strings.TrimPrefix(name, gitDir+"/")
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && (inner == "hooks" || inner == "modules" || len(inner) == len("objects/00") && strings.HasPrefix(inner, "objects/")):
			return fs.SkipDir // git runs no hook here, overwrites no object, and goes into a submodule only from its own folder
		case entry.IsDir(), entry.Type().IsRegular(), inner == "hooks":
			return nil
		}
		return os.RemoveAll(name)
	})
}

func (p *place) mendConfigs(ctx context.Context) error {
	if !disk.Within(p.Common, p.tree) || !disk.Exists(p.Common) {
		return nil
	}
	sealed, inert := "", inertInside
	if p.isTreesOwn() {
		sealed, inert = p.seal.Config, inertSettings
	}
	return errors.Join(mendConfig(ctx, filepath.Join(p.Common, "config"), sealed, inert), mendConfig(ctx, filepath.Join(p.Own, "config.worktree"), "", inert))
}

// mendConfig leaves in a file the sealed text, and the inert settings that were added to it.
func mendConfig(ctx context.Context, file, sealed, inert string) error {
	content := disk.Text(file)
	if content == WithoutIncludes(content) { // as a sandbox may need it
		sealed = WithoutIncludes(sealed)
	}
	if content == sealed {
		return nil
	}
	ours := settingsIn(ctx, sealed)
	added := slices.DeleteFunc(settingsIn(ctx, content).Matching(inert), func(s Setting) bool { return slices.Contains(ours, s) })
	if mended := sealed + added.Text(); mended != content && ctx.Err() == nil {
		return disk.Write(file, []byte(mended))
	}
	return ctx.Err()
}

// settingsIn parses the text of a config, and follows none of its includes. One that is not valid has no settings.
func settingsIn(ctx context.Context, config string) Settings {
	if config == "" {
		return nil
	}
	listing, _ := memoryOf(ctx).answer("settings in "+config, func() (string, error) {
		return Runner{dir: "/"}.Reading(config).Output(ctx, "config", "-z", "--show-origin", "--no-includes", "--file", "-", "--list")
	})
	return parseSettings("/", listing)
}

// guard mends the repository in which g is about to run, if that is in a sealed tree, and returns the variables that hold git to it.
func (g Runner) guard(ctx context.Context, args []string) (env []string, err error) {
	p, err := contained(g.dir)
	if p == nil {
		return nil, err
	}
	if g.hooks { // they would hand the variables on to every git that they run. Once this passes, git finds the same place by itself.
		err = Runner{dir: g.dir}.Run(ctx, "rev-parse", "--git-dir")
	} else {
		env, err = []string{"GIT_DIR=" + p.Own, "GIT_WORK_TREE=" + p.top}, p.mendConfigs(ctx)
	}
	if err != nil || slices.Contains(quietVerbs, args[0]) {
		return env, err
	}
	programs, err := p.programEnv(ctx)
	return append(env, programs...), err
}
