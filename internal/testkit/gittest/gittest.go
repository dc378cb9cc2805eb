// Package gittest makes real git repositories for tests, apart from the machine's own git config.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// Files maps paths to their content.
type Files = map[string]string

// A Repo is a repository in a test's temporary folder. Its methods end the test on any error.
type Repo struct {
	Dir string
	t   testing.TB
}

var isolation = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}

// Isolate hides the machine's git config and identity from the code under test. Call it from TestMain.
func Isolate() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "GIT_") || name == "EMAIL" {
			_ = os.Unsetenv(name) // the name came from the environment, so it is valid
		}
	}
	for _, entry := range isolation {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
}

// New returns a repository on branch main, with files as its first commit. With no files it has no commit.
func New(t testing.TB, files Files) Repo {
	t.Helper()
	r := At(t, TempDir(t))
	r.Git("init", "--quiet", "--initial-branch=main", "--template=")
	if len(files) > 0 {
		r.Commit("first", files)
	}
	return r
}

// At returns the helpers for a folder, which need not exist yet.
func At(t testing.TB, dir string) Repo { return Repo{Dir: dir, t: t} }

// TempDir is t.TempDir without symlinks, as git reports paths.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Try runs git and returns all that it printed, without the last line end.
func (r Repo) Try(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") }), isolation...)
	out, err := cmd.CombinedOutput()
	return strings.TrimSuffix(string(out), "\n"), err
}

// Git is Try for a command that must succeed.
func (r Repo) Git(args ...string) string {
	r.t.Helper()
	out, err := r.Try(args...)
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// Write saves files, making their folders. One that starts with #! is executable.
func (r Repo) Write(files Files) {
	r.t.Helper()
	// A child that another test forks meanwhile would hold a script open, which then could not start.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for name, content := range files {
		path, mode := filepath.Join(r.Dir, name), os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			r.t.Fatal(err)
		}
	}
}

// Read returns a file's content.
func (r Repo) Read(name string) string {
	r.t.Helper()
	content, err := os.ReadFile(filepath.Join(r.Dir, name))
	if err != nil {
		r.t.Fatal(err)
	}
	return string(content)
}

// Commit writes files, commits everything, and returns the commit.
func (r Repo) Commit(message string, files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Head()
}

// Head returns the commit that is checked out.
func (r Repo) Head() string {
	r.t.Helper()
	return r.Git("rev-parse", "HEAD")
}

// AddOrigin pushes the current branch to a new bare repository, and returns that.
func (r Repo) AddOrigin() Repo {
	r.t.Helper()
	origin := At(r.t, TempDir(r.t))
	origin.Git("init", "--quiet", "--bare", "--initial-branch=main", "--template=")
	r.Git("remote", "add", "origin", origin.Dir)
	r.Git("push", "--quiet", "--set-upstream", "origin", "HEAD")
	return origin
}
