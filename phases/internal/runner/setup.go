package runner

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/dispatch"
	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/schemas"
)

// SetUp runs the config's worktree.setup in a tree that the caller keeps, such as a writer's.
// It runs once for each name, which must be fit for a file's. Its failure blocks the run.
func (r *Runner) SetUp(ctx context.Context, name, dir string, w config.Worktree) error {
	return r.explained(ctx, func() error {
		return r.setUp(ctx, name+"-"+text.Digest(dir+"\x00"+w.Setup+salt(r.allowed)), dir, "", request{Command: Command{Tree: Tree{Setup: w}}, allowed: r.allowed})
	})
}

// A setUpError is a set-up that failed in the tree at dir.
type setUpError struct {
	run.Result
	dir   string
	setup config.Worktree
}

func (e *setUpError) Error() string { return "worktree.setup failed" }

func (r *Runner) setUp(ctx context.Context, key, dir, checkout string, q request) error {
	if q.Tree.Setup.Setup == "" {
		return nil
	}
	d, err := r.supervisor.Command(ctx, key, func(d *run.DispatchStarted, job *dispatch.Job) error {
		d.Checkout, job.Shell, job.Dir, job.SetsUp = checkout, q.Tree.Setup.Setup, dir, true
		job.Env = toolchain.Trusting(r.journal.Store.Root(), dir, os.Environ())
		if err := r.admit(ctx, q.Author); err != nil || kindUnder(q.allowed) == sandbox.None {
			return err
		}
		return r.confineSetUp(ctx, job, q.Tree.Setup, q.allowed, checkout == "" || q.Author == Claim)
	})
	switch {
	case err != nil || d.Failure == "" && d.ExitCode == 0:
		return err
	case q.Author == Claim:
		return unfitError(fmt.Sprintf("worktree.setup failed with exit code %d: %s", d.ExitCode, text.Line(text.Tail(d.Output, 200))))
	default:
		return &setUpError{d.Result, dir, q.Tree.Setup}
	}
}

// confineSetUp adds the network. The more that others' changes can make the set-up do, the less it has to send there.
func (r *Runner) confineSetUp(ctx context.Context, job *dispatch.Job, w config.Worktree, allowed config.Sandbox, forWorker bool) error {
	dir, sway, use := disk.Resolved(job.Dir), toolchain.NoSway, Project.use()
	if forWorker {
		use = Claim.use()
	}
	hasLogins := r.tools().HasLogins(w.Setup)
	if hasLogins || len(w.Copy)+len(allowed.Env)+len(allowed.Read) > 0 {
		sway = r.swayIn(ctx, dir, w.Setup)
	}
	if hasLogins && sway == toolchain.NoSway {
		use = toolchain.Use{Shelf: toolchain.LoginsShelf, Setup: w.Setup}
	}
	guarded := sway == toolchain.Steers && !allowed.Online()
	if allowed.Network = new(true); guarded {
		allowed.Env, allowed.Read = nil, nil
	}
	p, err := r.confine(ctx, job, dir, allowed, use)
	if err != nil {
		return err
	}
	if letGitWrite(p, dir); guarded {
		for _, file := range copies(dir, w.Copy) {
			p.Mask[file] = ""
		}
	}
	return nil
}

func (r *Runner) blocked(ctx context.Context, e *setUpError) error {
	said := text.Tail(e.Output, 2000)
	if r.Kind() != sandbox.None && (r.tools().HasLogins(e.setup.Setup) || len(e.setup.Copy) > 0) && r.swayIn(ctx, disk.Resolved(e.dir), e.setup.Setup) != toolchain.NoSway {
		said = say.F("%s\n%s", said, "It ran without your secrets, since files that it may run were changed. If it needs a private package, install that in your own checkout first.")
	}
	return run.Refuse(schemas.Blocked, "worktree.setup (%s) failed with exit code %d. %s\n%s", e.setup.Setup, e.ExitCode, e.Reason, said)
}

// mostCopied is the most files that a copied folder of secrets has. One with more holds packages, or a build.
const mostCopied = 100

// copies lists the files that worktree.copy has put in the tree at dir.
func copies(dir string, patterns []string) (files []string) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // the config has checked the pattern
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return !disk.Below(dir, name) }) {
			if inside := filesIn(filepath.Join(dir, name), mostCopied+1); len(inside) <= mostCopied {
				files = append(files, inside...)
			}
		}
	}
	return files
}

// filesIn lists the files and links at or below top, but for git's. With most above 0 it stops at that many.
func filesIn(top string, most int) (files []string) {
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case err == nil && (entry.IsDir() || entry.Name() == ".git"):
		default:
			if files = append(files, name); len(files) == most {
				return fs.SkipAll
			}
		}
		return nil
	})
	return files
}

func (r *Runner) swayIn(ctx context.Context, dir, line string) toolchain.Sway {
	files, changed := r.foreign(ctx, dir)
	return toolchain.SwayOf(r.journal.Store.Root(), dir, line, files, changed)
}

// ownCommit returns the latest commit in the history of commit that is the operator's own, or "".
func (r *Runner) ownCommit(ctx context.Context, commit string) (own string) {
	repo := git.Repo{Dir: r.journal.Store.Root()}
	var tips []string
	if branch, _ := repo.DefaultBranch(ctx, "origin"); branch != "" {
		tips = append(tips, "refs/remotes/origin/"+branch, "refs/heads/"+branch)
	}
	// The checkout may be on someone's pull request. With no trunk to tell that by, it is all that the operator has.
	var others []string
	var unknown error
	if len(tips) > 0 {
		others, unknown = repo.OtherAuthors(ctx, "HEAD", tips)
	}
	if !r.Stranger && others == nil && unknown == nil {
		tips = append(tips, "HEAD")
	}
	for _, tip := range tips {
		shared, _ := repo.MergeBase(ctx, commit, tip) // what git cannot show is not the operator's
		if shared == commit {
			return commit
		}
		later := own == ""
		if !later && shared != "" {
			later, _ = repo.IsAncestor(ctx, own, shared)
		}
		if later {
			own = shared
		}
	}
	return own
}

// foreign lists the files of the tree at dir, and those that were added, changed or deleted by someone else than the operator.
// It reads the files themselves, since a worker can make the tree's git say anything.
func (r *Runner) foreign(ctx context.Context, dir string) (files, changed []string) {
	root := r.journal.Store.Root()
	var own map[string]string
	if head, err := (git.Repo{Dir: dir}).Head(ctx); err == nil {
		if commit := r.ownCommit(ctx, head); commit != "" {
			own, _ = r.listing(ctx, commit)
		}
	}
	for _, file := range filesIn(dir, 0) {
		name := strings.TrimPrefix(file, dir+"/")
		files = append(files, name)
		content, ok := contentOf(file)
		if ok && isBlob(own[name], content) {
			continue
		}
		theirs, has := contentOf(filepath.Join(root, name))
		if _, tracked := own[name]; !ok || !has || r.Stranger && (tracked || git.Tracks(ctx, root, name)) || !bytes.Equal(content, theirs) {
			changed = append(changed, name)
		}
	}
	for name := range own {
		if path.Dir(name) != git.OwnDir && !disk.Exists(filepath.Join(dir, name)) && disk.Exists(filepath.Join(root, name)) {
			changed = append(changed, name)
		}
	}
	return files, changed
}

// contentOf reads a file as git does, to which a link holds its target.
func contentOf(file string) ([]byte, bool) {
	if target, err := os.Readlink(file); err == nil {
		return []byte(target), true
	}
	if !isFile(file) {
		return nil, false
	}
	content, err := os.ReadFile(file)
	return content, err == nil
}

// isBlob reports whether an entry of a listing has this content.
func isBlob(entry string, content []byte) bool {
	object := append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...)
	return strings.HasSuffix(entry, fmt.Sprintf(" %x", sha1.Sum(object))) || strings.HasSuffix(entry, fmt.Sprintf(" %x", sha256.Sum256(object)))
}
