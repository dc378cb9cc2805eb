package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A source is what a copy needs to know of the repository that it borrows its history from.
type source struct {
	isRepo bool
	commit string // "" with no commit
	refs   string // in the form of packed-refs
	// files are those of the copy's .git that decide how it is checked out. When one differs, the copy starts afresh.
	files map[string]string
}

const (
	emptyTree    = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
	sha256Length = 64
	// checkoutSettings are those that decide which files a checkout has, and their bytes.
	checkoutSettings = `^core\.(autocrlf|eol|symlinks|ignorecase|precomposeunicode|sparsecheckout|sparsecheckoutcone|excludesfile)$`
)

func inspect(ctx context.Context, root string) (source, error) {
	src := source{files: map[string]string{
		"config":          configFile("", nil),
		"info/attributes": "* -filter\n", // a filter is a program, and that of LFS downloads
	}}
	if _, err := os.Lstat(filepath.Join(root, ".git")); err != nil {
		return src, nil
	}
	g := runner{dir: root}.offline()
	var core [][2]string
	var group errgroup.Group
	group.Go(func() (err error) {
		core, err = g.config(ctx, checkoutSettings)
		return err
	})
	group.Go(func() (err error) {
		src.refs, err = g.output(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
		return err
	})
	borrowed := []string{"info/exclude", "info/sparse-checkout", "shallow"}
	args := []string{"rev-parse", "--path-format=absolute", "--git-path", "objects"}
	for _, name := range borrowed {
		args = append(args, "--git-path", name)
	}
	out, err := g.line(ctx, append(args, "--verify", "--quiet", "HEAD")...)
	if err = cmp.Or(unlessNo(err), group.Wait()); notARepository(err) {
		return src, nil
	} else if err != nil {
		return src, err
	}
	lines := strings.Split(out+"\n", "\n")
	for i, name := range borrowed {
		if content, err := os.ReadFile(lines[1+i]); err == nil {
			src.files[name] = string(content)
		}
	}
	src.isRepo, src.commit = true, lines[1+len(borrowed)]
	src.files["config"] = configFile(src.commit, core)
	src.files["objects/info/alternates"] = lines[0] + "\n"
	return src, nil
}

func configFile(commit string, core [][2]string) string {
	var file strings.Builder
	file.WriteString("[core]\n\trepositoryformatversion = 1\n\tbare = false\n\tfilemode = true\n\thooksPath = " + os.DevNull + "\n")
	if runtime.GOOS == "darwin" {
		file.WriteString("\tprecomposeunicode = true\n")
	}
	for _, setting := range core {
		fmt.Fprintf(&file, "\t%s = %s\n", strings.TrimPrefix(setting[0], "core."), strconv.Quote(setting[1]))
	}
	file.WriteString("[checkout]\n\tworkers = 0\n[gc]\n\tauto = 0\n") // 0 workers is one for each core
	if len(commit) == sha256Length {
		file.WriteString("[extensions]\n\tobjectformat = sha256\n")
	}
	return file.String()
}

// recipe identifies the files that a copy was made with.
func (s source) recipe() string { return fmt.Sprintf("%q", s.files) }

// write lays out a repository at gitDir, as `git init` would at the price of a process and its templates.
func (s source) write(gitDir string) error {
	if err := os.RemoveAll(filepath.Join(gitDir, "refs")); err != nil {
		return err
	}
	for _, dir := range []string{"refs/heads", "objects/info", "info"} {
		if err := os.MkdirAll(filepath.Join(gitDir, dir), 0o755); err != nil {
			return err
		}
	}
	head := s.commit
	if head == "" {
		head = "ref: refs/heads/" + unbornBranch(s)
	}
	errs := []error{
		os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte(head+"\n"), 0o644),
		os.WriteFile(filepath.Join(gitDir, "packed-refs"), []byte(s.refs), 0o644),
	}
	for name, content := range s.files {
		errs = append(errs, os.WriteFile(filepath.Join(gitDir, name), []byte(content), 0o644))
	}
	return errors.Join(errs...)
}

// submodules lists those that are checked out in root.
func submodules(ctx context.Context, root string) ([]string, error) {
	if _, err := os.Stat(filepath.Join(root, ".gitmodules")); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	// During a merge the file may hold conflict markers, and then the submodules stay empty.
	declared, _ := runner{dir: root}.config(ctx, `^submodule\..*\.path$`, "--file", ".gitmodules")
	var paths []string
	for _, setting := range declared {
		name := filepath.Clean(setting[1])
		if _, err := os.Lstat(filepath.Join(root, name, ".git")); err == nil && name != "." && isBelow(root, name) {
			paths = append(paths, name)
		}
	}
	return paths, ctx.Err()
}

// isBelow reports whether name is inside root without the help of a symlink.
func isBelow(root, name string) bool {
	return filepath.IsLocal(name) && resolved(filepath.Join(root, name)) == filepath.Join(resolved(root), name)
}

// resolved returns the absolute path of name without symlinks, as far as it exists.
func resolved(name string) string {
	name, _ = filepath.Abs(name) // fails only without a working directory, where a relative path fails anyway
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(resolved(parent), filepath.Base(name))
	}
	return name
}

// unbornBranch is where a copy's HEAD points when there is no commit to detach it at.
func unbornBranch(s source) string {
	if s.commit == "" {
		return "snapshot"
	}
	return ""
}
