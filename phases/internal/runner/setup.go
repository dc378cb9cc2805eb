package runner

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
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
	"okstra/internal/workspace"
	"okstra/schemas"
)

// SetUp makes a tree that the caller keeps, such as a writer's, ready to build. It gets the products of a set-up that is kept, and
// else the config's worktree.setup runs there. That is done once for each name, which must be fit for a file's. A failure blocks the run.
func (r *Runner) SetUp(ctx context.Context, name, dir string, w config.Worktree) error {
	return r.explained(ctx, func() error { return r.setUpIn(ctx, name, dir, w) })
}

// TrySetUp is [Runner.SetUp] for a tree that is of some use without, so a failure is let pass.
func (r *Runner) TrySetUp(ctx context.Context, name, dir string, w config.Worktree) error {
	err := r.setUpIn(ctx, name, dir, w)
	if errors.As(err, new(*setUpError)) {
		return nil
	}
	return err
}

func (r *Runner) setUpIn(ctx context.Context, name, dir string, w config.Worktree) error {
	if w.Setup == "" {
		return nil
	}
	q := request{Command: Command{Line: w.Setup, Tree: Tree{Setup: w}}, allowed: r.allows()}
	key := name + "-" + text.Digest(dir+"\x00"+w.Setup+salt(q.allowed))
	release, err := r.busy.take(ctx, key)
	if err != nil {
		return err
	}
	defer release()
	if d, tried := r.journal.State().LastAttempt(key, run.LeadID); !tried || d.Failure == schemas.FailureLost {
		endTurn, err := r.awaitTurn(ctx, q, false)
		if err != nil {
			return err
		}
		defer endTurn()
		if !tried {
			if err := r.lend(ctx, key, dir, q); err != nil {
				return err
			}
		}
	}
	d, err := r.supervisor.Command(ctx, key, func(_ *run.DispatchStarted, job *dispatch.Job) error {
		_, err := r.prepareSetUp(ctx, job, dir, q)
		return err
	})
	return cmp.Or(err, r.faultOf(ctx, d, dir, q))
}

// lend copies a kept set-up into the tree at dir and journals that under key, if one will do as well as running it there.
// Only one from a checkout will, since a worker may have left anything in a tree of its own.
func (r *Runner) lend(ctx context.Context, key, dir string, q request) error {
	q, err := r.requestFor(ctx, dir, q)
	if err != nil { // such as a commit that only this tree has
		return ctx.Err()
	}
	release, err := r.pool().ShareSetUps(ctx)
	if err != nil {
		return err
	}
	defer release()
	s := r.kept(q, "")
	if s == nil && q.Tree.Commit != "" {
		if s, err = r.setUpApart(ctx, q); err != nil {
			return err
		}
	}
	// A copy that was cut short leaves this file.
	copying := filepath.Join(r.home(), key)
	defer os.Remove(copying)
	if s == nil || !s.travels() || !disk.Exists(copying) && s.Meets(dir) {
		return nil
	}
	if err := disk.Write(copying, nil); err != nil {
		return err
	}
	if err := s.LayIn(ctx, r.placeOf(dir)); errors.Is(err, workspace.ErrSpoiled) {
		return s.Remove()
	} else if err != nil {
		return err
	}
	_ = os.Remove(copying)
	return r.supervisor.Recall(key, run.DispatchStarted{Command: q.Line, Remembered: &s.Origin}, run.Result{}, nil)
}

// requestFor gives q the content of the tree at dir.
func (r *Runner) requestFor(ctx context.Context, dir string, q request) (request, error) {
	dirty, err := workspace.Uncommitted(ctx, dir, q.Tree.Setup.Copy)
	if err == nil && dirty == nil {
		q.Tree.Commit, err = git.Repo{Dir: dir}.Head(ctx)
	} else if err == nil {
		var marked workspace.Tree
		marked, err = r.project(q.Tree).Mark(ctx, dir)
		q.Tree.Marked = marked.Content()
	}
	if err != nil {
		return q, err
	}
	return r.requestUnder(ctx, q.Command, q.allowed, false)
}

func (r *Runner) setUpApart(ctx context.Context, q request) (*setUp, error) {
	c, err := r.take(ctx, q, "")
	if err != nil {
		return nil, err
	}
	defer c.Release()
	if err := r.catchUp(c); err != nil {
		return nil, err
	}
	s, err := r.obtain(ctx, c, q)
	return s, cmp.Or(err, c.save())
}

// furnish resets c to the request's content, set up.
func (r *Runner) furnish(ctx context.Context, c *checkout, q request) (*setUp, error) {
	if q.Tree.Setup.Setup == "" {
		return nil, r.reset(ctx, c, q, "")
	}
	for again := true; ; again = false {
		s, err := r.obtain(ctx, c, q)
		if err == nil {
			err = r.reset(ctx, c, q, s.name())
		}
		if err == nil {
			err = c.Supply(ctx, s.Products)
		}
		if !errors.Is(err, workspace.ErrSpoiled) || !again {
			return s, err
		}
		_, err = c.Settle("")
		if err = cmp.Or(err, s.Remove()); err != nil {
			return nil, err
		}
	}
}

// obtain returns a set-up for the request's content that works in c. If none is kept, it runs one there.
func (r *Runner) obtain(ctx context.Context, c *checkout, q request) (*setUp, error) {
	if s := r.kept(q, c.Dir); s != nil {
		return s, nil
	}
	// Whoever is setting up now may be making what this needs.
	release, err := r.pool().Lock("setup-" + r.setUpKey(q)[:1]).Take(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if s := r.kept(q, c.Dir); s != nil {
		return s, nil
	}
	if failed, ok := r.failedSetUps.Load(q.holds); ok {
		return nil, failed.(error)
	}
	c.Holds = ""
	if err := r.reset(ctx, c, q, ""); err != nil {
		return nil, err
	}
	s := r.newSetUp(q, c.Dir)
	d, err := r.afresh(ctx, c, "setup-"+q.holds, func(d *run.DispatchStarted, job *dispatch.Job) (err error) {
		if s.Guarded, err = r.prepareSetUp(ctx, job, c.Dir, q); err != nil {
			return err
		}
		s.Lasting = s.Lasting && !s.Guarded
		c.Holds = "" // a resume cannot go on from here
		return cmp.Or(c.enter(d, job, ""), c.Watch())
	})
	if err != nil {
		return nil, err
	}
	usage := c.Usage()
	if err := r.faultOf(ctx, d, c.Dir, q); err != nil {
		r.failedSetUps.Store(q.holds, err)
		return nil, err
	}
	c.Dispatch, c.Cached, s.Origin = "", false, r.originOf(d)
	return s, r.keep(ctx, s, c, q, usage)
}

// prepareSetUp reports whether secrets are kept from it, since someone else has changed what steers it.
func (r *Runner) prepareSetUp(ctx context.Context, job *dispatch.Job, dir string, q request) (guarded bool, err error) {
	job.Shell, job.Dir, job.SetsUp = q.Tree.Setup.Setup, dir, true
	var unset []string
	job.Env, unset = toolchain.SetUpEnv(r.journal.Store.Root(), dir, job.Shell, os.Environ())
	if kindUnder(q.allowed) != sandbox.None {
		guarded, err = r.confineSetUp(ctx, job, q.Tree.Setup, q.allowed, !r.inPool(dir))
	}
	job.Unset = append(job.Unset, unset...)
	return guarded, err
}

// A setUpError is a set-up that failed.
type setUpError struct {
	run.Result
	setup config.Worktree
	// own is the commit to try it on with less confinement, if nobody else has had a hand in it.
	own string
	// denied says that it had no secrets because of what was changed.
	denied bool
}

func (e *setUpError) Error() string { return "worktree.setup failed" }

// faultOf returns the error of a set-up that has ended in the tree at dir.
func (r *Runner) faultOf(ctx context.Context, d run.Dispatch, dir string, q request) error {
	if Passed(d.Result) && toolchain.FailedToFetch(q.Tree.Setup.Setup, d.Output) {
		d.ExitCode = 1
	}
	switch w := q.Tree.Setup; {
	case Passed(d.Result):
		return nil
	case q.Author == Claim || q.scratch != "":
		return unfitError(fmt.Sprintf("worktree.setup failed with exit code %d: %s", d.ExitCode, text.Line(text.Tail(d.Output, 200))))
	case kindUnder(q.allowed) == sandbox.None:
		return &setUpError{Result: d.Result, setup: w}
	default:
		e, dir := &setUpError{Result: d.Result, setup: w}, disk.Resolved(dir)
		head, unknown := git.Repo{Dir: dir}.Head(ctx)
		files, changed := r.foreign(ctx, dir)
		if unknown == nil && (len(changed) == 0 || r.ownCommit(ctx, head) == head) {
			e.own = head
		}
		e.denied = (r.tools().HasLogins(w.Setup) || len(w.Copy) > 0) && toolchain.SwayOf(r.journal.Store.Root(), dir, w.Setup, files, changed) != toolchain.NoSway
		return e
	}
}

// confineSetUp adds the network. The more that others' changes can make the set-up do, the less it has to send there.
func (r *Runner) confineSetUp(ctx context.Context, job *dispatch.Job, w config.Worktree, allowed config.Sandbox, forWorker bool) (guarded bool, err error) {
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
	guarded = sway == toolchain.Steers && !allowed.Online()
	if allowed.Network = new(true); guarded {
		allowed.Env, allowed.Read = nil, nil
	}
	p, err := r.confine(ctx, job, dir, allowed, use)
	if err != nil {
		return false, err
	}
	if letGitWrite(p, dir); guarded {
		for _, file := range copies(dir, w.Copy) {
			p.Mask[file] = ""
		}
	}
	return guarded, nil
}

func (e *setUpError) refusal() error {
	said := text.Tail(toolchain.WithoutStockAdvice(e.Output), 2000)
	if e.denied {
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
