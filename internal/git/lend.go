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

	"okstra/internal/sys/disk"
)

// writerSettings are copied as they hold in the project, since an `includeIf "gitdir:…"` that sets them does not reach another folder.
const writerSettings = checkoutSettings + `|^(user|author|committer|gpg|filter)\.|^(commit\.gpgsign|core\.(attributesfile|sshcommand)|lfs\.storage)$`

// configure writes the config of a separate tree, which undoes whatever a worker has set there.
func (r Repo) configure(ctx context.Context, s separate) error {
	dirs, err := r.GitDirs(ctx)
	if err != nil {
		return err
	}
	common := dirs[len(dirs)-1]
	theirs, err := r.git().config(ctx, writerSettings)
	if err != nil {
		return err
	}
	// LFS uploads from the project's store, so a writer's large files go there.
	largeFiles := filepath.Join(common, "lfs")
	for _, setting := range theirs {
		if setting[0] == "lfs.storage" {
			if largeFiles = setting[1]; !filepath.IsAbs(largeFiles) {
				largeFiles = filepath.Join(common, largeFiles)
			}
		}
	}
	all := slices.Concat([][2]string{{"include.path", filepath.Join(common, "config")}}, theirs, [][2]string{
		{"core.repositoryformatversion", "1"}, {"core.bare", "false"}, {"lfs.storage", largeFiles},
		{"checkout.workers", "0"}, {"gc.auto", "0"}, {"maintenance.auto", "false"},
	})
	if first, _, _ := strings.Cut(readFile(s.path(givenFile)), " "); len(first) == sha256Length {
		all = append(all, [2]string{"extensions.objectformat", "sha256"})
	}
	return disk.Write(s.path("config"), []byte(configText(all)))
}

func readFile(name string) string {
	content, _ := os.ReadFile(name) // each caller has a meaning for none
	return string(content)
}

func configText(settings [][2]string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var file strings.Builder
	for _, setting := range settings {
		section, key, _ := strings.Cut(setting[0], ".")
		if dot := strings.LastIndex(key, "."); dot >= 0 {
			section, key = section+` "`+escape(key[:dot])+`"`, key[dot+1:]
		}
		fmt.Fprintf(&file, "[%s]\n\t%s = \"%s\"\n", section, key, escape(setting[1]))
	}
	return file.String()
}

// WriteDirs lists the folders beside its files that a commit in r writes to.
func (r Repo) WriteDirs(ctx context.Context) ([]string, error) {
	dirs, err := r.GitDirs(ctx)
	if largeFiles, _ := r.git().line(ctx, "config", "--get", "lfs.storage"); filepath.IsAbs(largeFiles) && exists(largeFiles) {
		dirs = append(dirs, largeFiles)
	}
	return dirs, err
}

// mostLent is the most bytes that count as a filter's keys. What is larger is some tool's cache.
const mostLent = 1 << 20

// gitsOwn are the entries of a git directory that git, LFS and okstra make.
var gitsOwn = []string{
	"*HEAD", "*MSG", "MERGE_*", "BISECT_*", "AUTO_MERGE", "*.lock", "branches", "commondir", "config*", "description", "fsmonitor*",
	"gc.*", "gitdir", "hooks", "index", "info", "lfs", "locked", "logs", "modules", "objects", "okstra*", "packed-refs*", "rebase-*",
	"refs", "reftable", "remotes", "rr-cache", "sequencer", "shallow", "sharedindex.*", "worktrees",
}

// lendFiles copies to another git directory what r's filters may keep in its own, as git-crypt does its keys.
func (r Repo) lendFiles(ctx context.Context, gitDir string) error {
	filters, err := r.git().config(ctx, `^filter\.`)
	if err != nil || filters == nil {
		return err
	}
	dirs, err := r.GitDirs(ctx)
	for _, dir := range dirs {
		files, _ := os.ReadDir(dir) // git has just read it
		names := []string{"info/attributes"}
		for _, file := range files {
			if !matchesAny(file.Name(), gitsOwn) && isSmall(filepath.Join(dir, file.Name())) {
				names = append(names, file.Name())
			}
		}
		for _, name := range names {
			if exists(resolved(filepath.Join(dir, name))) {
				_ = copier{dir, gitDir}.all(ctx, name) // a filter that lacks a file says so itself
			}
		}
	}
	return err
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

// lendHooks copies the operator's hooks, so that they see the commits which a worker or the operator makes in the tree.
func (r Repo) lendHooks(ctx context.Context, s separate) error {
	dirs, err := r.GitDirs(ctx)
	if err != nil {
		return err
	}
	common := dirs[len(dirs)-1]
	hooks, _ := os.ReadDir(filepath.Join(common, "hooks")) // there may be none
	if !slices.ContainsFunc(hooks, func(hook fs.DirEntry) bool { return !strings.HasSuffix(hook.Name(), ".sample") }) {
		return nil
	}
	return copier{common, s.gitDir}.all(ctx, "hooks")
}
