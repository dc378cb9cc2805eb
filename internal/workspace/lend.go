package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
)

const (
	// checkoutSettings are those that decide which files a checkout has, and their bytes.
	checkoutSettings = `^core\.(autocrlf|eol|symlinks|ignorecase|precomposeunicode|sparsecheckout|sparsecheckoutcone|excludesfile)$`
	// writerSettings are copied as they hold in the project, whichever file sets them.
	writerSettings = checkoutSettings + `|^(user|author|committer|gpg|filter)\.|^(commit\.gpgsign|core\.(attributesfile|sshcommand))$`
)

func settingsOf(pairs ...string) (all git.Settings) {
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, git.Setting{Name: pair[0], Value: pair[1]})
	}
	return all
}

// ownSettings are those of every tree, in a repository that has an object with this id. 0 workers is one for each core.
func ownSettings(id string) git.Settings {
	const sha256Length = 64
	all := settingsOf("core.repositoryformatversion", "1", "core.bare", "false", "checkout.workers", "0", "gc.auto", "0", "maintenance.auto", "false")
	if len(id) == sha256Length {
		all = append(all, settingsOf("extensions.objectformat", "sha256")...)
	}
	return all
}

// plainSettings are those of a tree in which no program of the operator's runs.
func plainSettings(id string, theirs git.Settings) git.Settings {
	plain := settingsOf("core.filemode", "true", "core.hooksPath", os.DevNull, "core.precomposeunicode", strconv.FormatBool(runtime.GOOS == "darwin"))
	return slices.Concat(plain, theirs, ownSettings(id))
}

// configure gives a tree the operator's config, which undoes whatever a worker has set there.
func (p Project) configure(ctx context.Context, t tree) error {
	theirs, err := p.repo().Settings(ctx)
	if err != nil {
		return err
	}
	// A file that is included for the project's folder would not be for the tree's.
	var includes git.Settings
	for _, condition := range theirs.Matching(`^includeif\.gitdir`) {
		if file := condition.Included(); slices.ContainsFunc(theirs, func(s git.Setting) bool { return s.File == file }) {
			includes = append(includes, settingsOf("include.path", file)...)
		}
	}
	common := git.DirsOf(p.Dir).Common
	var largeFiles string
	if len(theirs.Matching(`^filter\.lfs\.`)) > 0 {
		largeFiles = p.repo().LargeFiles(ctx)
	}
	id, _, _ := strings.Cut(disk.Text(t.path(givenFile)), " ")
	all := slices.Concat(includes, settingsOf("include.path", filepath.Join(common, "config")), theirs.Matching(writerSettings),
		settingsOf("lfs.storage", "lfs"), ownSettings(id))
	if disk.Exists(t.path(sparseFile)) {
		all = append(all, plainPatterns...)
	}
	if err := git.Reseal(t.Dir, func(s *git.Seal) { s.Config, s.Checkout, s.LargeFiles = all.Text(), p.Dir, largeFiles }); err != nil {
		return err
	}
	return disk.Write(t.path("config"), []byte(all.Text()))
}

// WriteDirs lists the folders beside its files that a commit in the tree at dir writes to.
func WriteDirs(dir string) []string {
	own := git.DirsOf(dir)
	return slices.Compact([]string{own.Own, own.Common})
}

// SharedDirs says which folders outside the tree at dir its git needs in a sandbox, given its [WriteDirs].
// A linked worktree only reads the operator's repository there, so okstra makes its commits.
func SharedDirs(dir string, writeDirs []string) (read, write []string) {
	if !treeAt(dir).linked() {
		return nil, slices.Clone(writeDirs)
	}
	return []string{git.DirsOf(dir).Common}, nil
}

// DropIncludes keeps git in the tree at dir from reading the operator's config files, until okstra next commits there.
func DropIncludes(dir string) error {
	t := treeAt(dir)
	config := disk.Text(t.path("config"))
	if !t.whole() || git.WithoutIncludes(config) == config {
		return nil
	}
	return disk.Write(t.path("config"), []byte(git.WithoutIncludes(config)))
}

// lend gives a new tree the operator's config, hooks and keys. So the hooks see the commits which a worker or the operator makes in it.
func (p Project) lend(ctx context.Context, t tree) error {
	if err := p.configure(ctx, t); err != nil {
		return err
	}
	dirs := git.DirsOf(p.Dir)
	if settings, _ := p.repo().Settings(ctx); len(settings.Matching(`^filter\.`)) > 0 { // configure has just read them
		for _, dir := range slices.Compact([]string{dirs.Own, dirs.Common}) {
			lendKeys(ctx, dir, t)
		}
	}
	hooks, _ := os.ReadDir(filepath.Join(dirs.Common, "hooks")) // there may be none
	if !slices.ContainsFunc(hooks, func(hook fs.DirEntry) bool { return !strings.HasSuffix(hook.Name(), ".sample") }) {
		return nil
	}
	return copier{dirs.Common, t.gitDir}.all(ctx, "hooks")
}

// mostLent is the most bytes that count as a filter's keys. What is larger is some tool's cache.
const mostLent = 1 << 20

// gitsOwn are the entries of a git directory that git, LFS and okstra make.
var gitsOwn = []string{
	"*HEAD", "*MSG", "MERGE_*", "BISECT_*", "AUTO_MERGE", "*.lock", "branches", "commondir", "config*", "description", "fsmonitor*",
	"gc.*", "gitdir", "hooks", "index", "info", "lfs", "locked", "logs", "modules", "objects", "okstra*", "packed-refs*", "rebase-*",
	"refs", "reftable", "remotes", "rr-cache", "sequencer", "shallow", "sharedindex.*", "worktrees",
}

// lendKeys copies what filters may keep in a git directory, as git-crypt does its keys.
func lendKeys(ctx context.Context, gitDir string, t tree) {
	files, _ := os.ReadDir(gitDir) // git has just read it
	names := []string{"info/attributes"}
	for _, file := range files {
		if !git.MatchesAny(file.Name(), gitsOwn) && isSmall(filepath.Join(gitDir, file.Name())) {
			names = append(names, file.Name())
		}
	}
	for _, name := range names {
		if disk.Exists(disk.Resolved(filepath.Join(gitDir, name))) {
			_ = copier{gitDir, t.gitDir}.all(ctx, name) // a filter that lacks a file says so itself
		}
	}
}

func isSmall(name string) bool {
	var size int64
	return filepath.WalkDir(name, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		if size > mostLent {
			return errors.New("too large")
		}
		return nil
	}) == nil
}
