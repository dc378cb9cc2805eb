// Package git is the only place that runs git. Its results do not depend on the operator's hooks, display settings,
// locale or GIT_* variables.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"okstra/internal/text"
)

const (
	// stopGrace is how long a cancelled git gets to remove its lock files.
	stopGrace    = 2 * time.Second
	maxErrorText = 2000
	maxDiff      = 8 << 20
	// mostLocks is how many locks one command takes: of the index, HEAD and a branch.
	mostLocks = 3
)

// ErrNotInstalled means that there is no git on PATH.
var ErrNotInstalled = errors.New("git was not found on PATH; install it")

// settings override whatever would run a program of the operator's, or change what git prints.
var settings = []string{
	"core.fsmonitor=false", "core.quotePath=false", "core.safecrlf=false", "core.splitIndex=false", "core.ignoreStat=false",
	"color.ui=false", "log.showSignature=false", "i18n.logOutputEncoding=UTF-8", "diff.suppressBlankEmpty=false",
	"submodule.recurse=false", "gc.auto=0", "maintenance.auto=false", "rerere.enabled=false",
}

// hookEvents are those that okstra's commands can raise. A hook that git's config defines for one ignores core.hooksPath.
var hookEvents = []string{
	"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-merge-commit", "post-merge", "post-checkout",
	"post-index-change", "post-rewrite", "reference-transaction", "pre-auto-gc", "pre-push",
}

// redirections are the variables with which a hook or an alias points git at some other repository or output.
var redirections = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_NAMESPACE", "GIT_PREFIX", "GIT_CONFIG", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_QUARANTINE_PATH", "GIT_ATTR_SOURCE",
	"GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_LITERAL_PATHSPECS",
}

// CleanEnv returns environ without the variables that would point git away from its working directory.
func CleanEnv(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(redirections, name)
	})
}

// A Runner runs git in one place. Its methods return changed copies.
type Runner struct {
	dir   string
	env   []string
	stdin string
	hooks bool
	// stream, if set, gets the output as it comes.
	stream io.Writer
	limit  int // the most bytes of output to keep; 0 for all
	// lasting marks a question whose answer cannot change: see [Remembering].
	lasting bool
}

// With adds to the environment.
func (g Runner) With(env ...string) Runner {
	g.env = slices.Concat(g.env, env)
	return g
}

// Offline stops LFS and partial clones from fetching what they lack.
func (g Runner) Offline() Runner {
	return g.With("GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "GIT_LFS_SKIP_SMUDGE=1")
}

// UsingIndex takes the file at path for the index.
func (g Runner) UsingIndex(path string) Runner { return g.With("GIT_INDEX_FILE=" + path) }

// Reading gives git its input.
func (g Runner) Reading(stdin string) Runner {
	g.stdin = stdin
	return g
}

// ReadingPaths gives git paths, for a command with -z.
func (g Runner) ReadingPaths(paths []string) Runner {
	return g.Reading(strings.Join(paths, "\x00") + "\x00")
}

// Bounded cuts an output that is longer than any diff worth reading.
func (g Runner) Bounded() Runner {
	g.limit = maxDiff
	return g
}

// Output returns what git printed, even when it failed. A stale lock on what is okstra's own does not stop it.
func (g Runner) Output(ctx context.Context, args ...string) (string, error) {
	if g.lasting {
		g.lasting = false
		return memoryOf(ctx).answer(g.dir+"\x00"+strings.Join(args, "\x00"), func() (string, error) { return g.Output(ctx, args...) })
	}
	for locks := 0; ; locks++ {
		out, err := g.once(ctx, args)
		f, failed := errors.AsType[*failure](err)
		if !failed || locks == mostLocks {
			return out, err
		}
		if lock := lockMet(g.dir, f.said); lock == "" || !outwait(ctx, lock) {
			return out, err
		}
	}
}

func (g Runner) once(ctx context.Context, args []string) (string, error) {
	pinned, err := g.guard(ctx, args)
	if err != nil {
		return "", err
	}
	argv := []string{"--no-pager", "-C", g.dir}
	for _, setting := range settings {
		argv = append(argv, "-c", setting)
	}
	env := []string{"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"}
	if !g.hooks {
		argv = append(argv, "-c", "core.hooksPath="+os.DevNull, "--literal-pathspecs")
		for _, event := range hookEvents {
			argv = append(argv, "-c", "hook."+event+".enabled=false")
		}
	}
	cmd := exec.CommandContext(ctx, "git", append(argv, args...)...)
	cmd.Env = slices.Concat(CleanEnv(os.Environ()), env, pinned, g.env)
	if g.stdin != "" {
		cmd.Stdin = strings.NewReader(g.stdin)
	}
	stdout, stderr := &capped{limit: g.limit}, &capped{limit: maxDiff}
	cmd.Stdout, cmd.Stderr = cmp.Or[io.Writer](g.stream, stdout), stderr
	// With no terminal, ssh and gpg fail at once where they would prompt underneath the console.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = stopGrace
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a credential helper may outlive git and hold its pipes
		return stdout.String(), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", ErrNotInstalled
	case ctx.Err() != nil:
		return "", ctx.Err()
	default:
		said := text.Tail(text.Clean(strings.TrimSpace(stderr.String())), maxErrorText)
		return stdout.String(), &failure{verb: args[0], dir: g.dir, code: cmd.ProcessState.ExitCode(), said: cmp.Or(said, err.Error())}
	}
}

// Run is [Runner.Output] for a command whose output does not matter.
func (g Runner) Run(ctx context.Context, args ...string) error {
	_, err := g.Output(ctx, args...)
	return err
}

// Line is [Runner.Output] without the last newline.
func (g Runner) Line(ctx context.Context, args ...string) (string, error) {
	out, err := g.Output(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// Records splits the output of a command that was given -z.
func (g Runner) Records(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.Output(ctx, args...)
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}

// A failure is a git that exited with a status other than 0.
type failure struct {
	verb, dir, said string
	code            int
}

func (f *failure) Error() string { return fmt.Sprintf("git %s in %s: %s", f.verb, f.dir, f.said) }

// saidNo tells status 1, which many commands use for "no" or "none", from real trouble.
func saidNo(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.code == 1
}

func unlessNo(err error) error {
	if saidNo(err) {
		return nil
	}
	return err
}

func notARepository(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && strings.Contains(f.said, "not a git repository")
}

// capped keeps the start of a stream and says how much more there was.
type capped struct {
	kept           bytes.Buffer
	limit, dropped int
}

func (c *capped) Write(p []byte) (int, error) {
	room := len(p)
	if c.limit > 0 {
		room = min(room, c.limit-c.kept.Len())
	}
	c.kept.Write(p[:room])
	c.dropped += len(p) - room
	return len(p), nil
}

func (c *capped) String() string {
	if c.dropped > 0 {
		return fmt.Sprintf("%s\n[cut: %d more bytes]\n", &c.kept, c.dropped)
	}
	return c.kept.String()
}
