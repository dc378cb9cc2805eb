package runner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"okstra/dispatch"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/internal/workspace"
	"okstra/schemas"
)

const noteFile = "note.json"

// A checkout is one of the pool's, held for one command and what comes before it.
type checkout struct {
	*workspace.Checkout
	note
}

// A note lies beside a checkout, and says what it is good for.
type note struct {
	// Run is the owner of the run that had it last. From, Holds and SetUp are of the tree that it had then.
	Run, From, Holds, SetUp string
	// Ran has the keys of the lines on that tree which a later one may need to find done.
	Ran []string
	// Cached says that it has build caches, and Warmed whose code has run beside them: see [Runner.sources].
	Cached bool
	Warmed []string
	// Settled says that nothing has changed since the inventory. If not, Dispatch may name the command that ran, and By its key.
	Settled      bool
	Dispatch, By string
}

func (c *checkout) save() error { return disk.WriteJSON(c.Beside(noteFile), c.note) }

// home is the folder of what the run keeps only while it goes on.
func (r *Runner) home() string { return filepath.Join(r.journal.Store.Trees(), "benches", r.owner()) }

func (r *Runner) owner() string { return r.journal.State().Owner }

func (r *Runner) pool() workspace.Pool { return r.journal.Store.Pool() }

// placeOf returns dir with the private home of its commands. That of a checkout stays the same, since a set-up may write down its path.
func (r *Runner) placeOf(dir string) workspace.Place {
	if dir = disk.Resolved(dir); r.inPool(dir) {
		return workspace.PlaceIn(filepath.Dir(dir))
	}
	return workspace.Place{Dir: dir, Home: filepath.Join(r.home(), "home-"+text.Digest(dir))}
}

func (r *Runner) inPool(dir string) bool {
	return disk.Within(disk.Resolved(dir), disk.Resolved(r.pool().Checkouts()))
}

func (r *Runner) project(t Tree) workspace.Project {
	return workspace.Project{Dir: r.journal.Store.Root(), Copy: t.Setup.Copy}
}

// take returns the free checkout that suits q best, or a new one rather than one which this run has a better use for.
func (r *Runner) take(ctx context.Context, q request, setUp string) (*checkout, error) {
	pool, scores := r.pool(), map[int]int{}
	numbers := pool.Numbers()
	for _, n := range numbers {
		was, _ := disk.ReadJSON[note](filepath.Join(pool.Checkout(n), noteFile)) // without one it holds nothing
		scores[n] = r.suits(ctx, was, q, setUp)
	}
	for n := 1; n <= workspace.MostCheckouts; n++ {
		if !slices.Contains(numbers, n) {
			numbers, scores[n] = append(numbers, n), -1
		}
	}
	slices.SortStableFunc(numbers, func(a, b int) int { return scores[b] - scores[a] })
	for i := 0; ; i++ {
		n := workspace.MostCheckouts + 1 + i - len(numbers)
		if i < len(numbers) {
			n = numbers[i]
		}
		free, err := pool.Take(n)
		switch {
		case err != nil:
			return nil, err
		case free != nil && !free.InUse():
			was, _ := disk.ReadJSON[note](free.Beside(noteFile))
			return &checkout{free, was}, nil
		case free != nil:
			free.Release()
		}
	}
}

// suits is below -1, the score of a checkout that is yet to be made, for one that is better left as it is.
func (r *Runner) suits(ctx context.Context, n note, q request, setUp string) int {
	ours := n.Run == r.owner()
	switch {
	case ours && n.Holds == q.holds:
		return 8 + len(n.Ran)
	case n.From != "" && n.From != q.content.From:
		return -2
	case r.mayUseCaches(ctx, n, q, setUp):
		return 5
	case ours && (len(n.Ran) > 0 || n.Cached):
		return -3
	case n.SetUp == setUp:
		return 1
	}
	return 0
}

// mayUseCaches reports whether only the operator's code, and q's own, can have written to a checkout's build caches.
// They also go with the set-up: its products come with their old times, so a build that goes by times would not see that they are others.
func (r *Runner) mayUseCaches(ctx context.Context, n note, q request, setUp string) bool {
	if !n.Cached || n.SetUp != setUp || q.trial || r.rechecking() && n.Run != r.owner() {
		return false
	}
	return !slices.ContainsFunc(n.Warmed, func(source string) bool { return !slices.Contains(r.sources(q), source) && !r.isOwn(ctx, source) })
}

func (r *Runner) isOwn(ctx context.Context, source string) bool {
	own, _ := r.own.get(source, func() (bool, error) { return git.IsID(source) && r.ownCommit(ctx, source) == source, ctx.Err() })
	return own
}

// ready returns a checkout in which the command can start at once. The caller releases it, even after an error.
func (r *Runner) ready(ctx context.Context, q request) (c *checkout, warm warmth, err error) {
	release, err := r.pool().ShareSetUps(ctx)
	if err != nil {
		return nil, warm, err
	}
	defer release()
	if c, err = r.take(ctx, q, r.kept(q, "").name()); err != nil {
		return nil, warm, err
	}
	if err := r.catchUp(c); err != nil {
		return c, warm, err
	}
	s, err := r.furnish(ctx, c, q)
	if err != nil {
		return c, warm, err
	}
	for _, line := range r.needed(q) {
		if !slices.Contains(c.Ran, q.keyOf(line)) {
			if err := r.runBefore(ctx, c, q, line); err != nil {
				return c, warm, err
			}
		}
	}
	if len(q.Tree.Altered) > 0 && q.Author == Project {
		_, warm.built = c.Left()
		warm.setUp = slices.ContainsFunc(slices.Collect(maps.Keys(q.Tree.Altered)), func(name string) bool { return s.dependsOn(name, q.files[name] == "") })
	}
	return c, warm, cmp.Or(c.unsettle(), alter(c, q))
}

// A warmth says what in a checkout was made from the unaltered code: the set-up's products, or what commands have built.
type warmth struct{ setUp, built bool }

// catchUp accounts for what has happened in a checkout since its note was written, and marks it as about to change.
func (r *Runner) catchUp(c *checkout) error {
	switch d, ran := r.journal.State().Dispatch(c.Dispatch); {
	case c.Run != r.owner():
		c.Holds, c.Ran = "", nil
	case c.Settled:
		return c.unsettle()
	case ran && !d.Running() && d.Failure != schemas.FailureLost:
		_, err := c.settle(false)
		return cmp.Or(err, c.unsettle())
	default:
		c.Holds, c.Ran = "", nil
	}
	if !c.Settled && c.Dispatch != "" {
		dispatch.SweepAfter(c.Run, c.Dispatch)
	}
	_, err := c.Settle("")
	return cmp.Or(err, c.unsettle())
}

func (c *checkout) unsettle() error {
	c.Settled, c.Dispatch = false, ""
	return c.save()
}

// settle comes after a command. One that has left nothing in its tree and is sealed in, so that it can have left nothing elsewhere, is tidy.
func (c *checkout) settle(sealed bool) (isTidy bool, err error) {
	left, err := c.Settle(c.By)
	c.Cached = c.Caches() != nil // one may have had the command's work already
	if isTidy = sealed && !left && !c.Cached; !isTidy && !slices.Contains(c.Ran, c.By) && strings.HasPrefix(c.By, unalteredPrefix) {
		c.Ran = append(c.Ran, c.By)
	}
	c.Settled, c.Dispatch = err == nil, ""
	return isTidy, err
}

// needed lists the lines before q whose work it may depend on.
func (r *Runner) needed(q request) []string {
	return slices.DeleteFunc(slices.Clone(q.After), func(line string) bool { return r.is(tidy, q.keyOf(line)) })
}

// reset leaves in c the request's content, what it has of those products, and the least that q needs of what commands have left.
func (r *Runner) reset(ctx context.Context, c *checkout, q request, products string) error {
	var keep workspace.Keep
	if keep.Caches = (products != "" || q.Tree.Setup.Setup == "") && r.mayUseCaches(ctx, c.note, q, products); c.Holds == q.holds {
		keep.Builds = len(q.Tree.Altered) > 0 && q.Author == Project
		for _, line := range r.needed(q) {
			if !slices.Contains(c.Ran, q.keyOf(line)) {
				break
			}
			keep.By = append(keep.By, q.keyOf(line))
		}
	}
	if !keep.Caches && keep.By == nil && !keep.Builds {
		c.Warmed = nil
	}
	c.Warmed = slices.DeleteFunc(c.Warmed, func(source string) bool {
		return slices.Contains(r.sources(q), source) || c.Cached && r.isOwn(ctx, source)
	})
	t := q.Tree
	kept, err := c.Reset(ctx, r.project(t), workspace.Layout{
		Content: q.content, From: t.From, Paths: q.laid, Written: t.Written, Files: q.files, ID: digest(q.layout, t.Setup.Copy, r.copied(t)), Copied: r.copied(t), Session: r.owner(),
		Afresh: r.rechecking(),
	}, products, keep)
	if c.Ran = keep.By; !kept {
		c.Ran = nil
	}
	c.Run, c.From, c.Holds, c.SetUp, c.Warmed = r.owner(), q.content.From, q.holds, products, append(c.Warmed, r.sources(q)...)
	return err
}

func (r *Runner) copied(t Tree) string {
	stamp, _ := r.stamps.get(digest("copy", t.Setup.Copy), func() (string, error) { return r.project(t).CopyStamp(), nil })
	return stamp
}

// runBefore runs one of the lines that come before q, in a checkout that has not seen it.
func (r *Runner) runBefore(ctx context.Context, c *checkout, q request, line string) error {
	before := q
	before.Line, before.Why, before.Limit, before.Busy, before.Hook, before.Again, before.Tree.Altered = line, "", 0, 0, nil, 0, nil
	_, err := r.afresh(ctx, c, before.key(), func(d *run.DispatchStarted, job *dispatch.Job) error {
		job.Services = q.services
		return r.prepare(ctx, d, job, c, before)
	})
	if err == nil {
		err = r.settle(c, before)
	}
	return err
}

func (r *Runner) settle(c *checkout, q request) error {
	isTidy, err := c.settle(isSealed(q.allowed))
	if isTidy && err == nil {
		r.mark(tidy, q.maker())
	}
	return cmp.Or(err, c.save())
}

// leftBy takes the checkout of a command that an earlier lead started, if that is yet to be settled.
func (r *Runner) leftBy(d run.Dispatch) *checkout {
	n, err := strconv.Atoi(filepath.Base(filepath.Dir(d.Checkout)))
	if err != nil || d.Remembered != nil {
		return nil
	}
	waits := func() (note, bool) {
		was, _ := disk.ReadJSON[note](filepath.Join(r.pool().Checkout(n), noteFile))
		return was, was.Run == r.owner() && was.Dispatch == d.Name
	}
	if _, ok := waits(); !ok {
		return nil
	}
	free, _ := r.pool().Take(n) // whoever has it settles it
	if free == nil {
		return nil
	}
	if was, ok := waits(); ok {
		return &checkout{free, was}
	}
	free.Release()
	return nil
}

// A fact is something that was seen of a command, and that saves work. It is a file, so that a resume knows it too.
type fact string

const (
	// tidy is of a line that leaves nothing for a later one.
	tidy fact = "tidy"
	// rebuilt is of an altered run that read what was altered.
	rebuilt fact = "rebuilt"
	// begun is of a command that was started in the surroundings that its memory is named after.
	begun fact = "begun"
)

func (r *Runner) notes() string { return filepath.Join(r.home(), "notes") }

func (r *Runner) mark(f fact, key string) {
	_ = disk.Write(filepath.Join(r.notes(), string(f), key), nil)
}

func (r *Runner) is(f fact, key string) bool {
	return disk.Exists(filepath.Join(r.notes(), string(f), key))
}

// enter notes that a command is about to start in c.
func (c *checkout) enter(d *run.DispatchStarted, job *dispatch.Job, by string) error {
	d.Checkout, c.Dispatch, c.By, c.Settled = c.Dir, d.Name, by, false
	return errors.Join(c.UsedBy(job.Lock()), c.save())
}

func alter(c *checkout, q request) error {
	for _, name := range slices.Sorted(maps.Keys(q.Tree.Altered)) {
		switch err := c.Alter(name, q.Tree.Altered[name]); {
		case err != nil && q.Author == Claim && !disk.Full(err):
			return unfitError(say.F("its file could not be written: %s", err.Error()))
		case err != nil && !errors.Is(err, workspace.ErrNotAFile):
			return err
		}
	}
	return nil
}

// Close ends the commands that nobody has asked for since a resume, remembers the results, and trims the pool. The runner can go on after it.
func (r *Runner) Close(ctx context.Context) error {
	err := errors.Join(r.supervisor.EndCommands(ctx), r.discardServicesTrees(ctx))
	r.failedSetUps.Clear()
	// What cannot be remembered is run again, and what cannot be removed only takes room.
	r.remember()
	_ = errors.Join(r.pool().Trim(), os.RemoveAll(r.notes()))
	_ = os.Remove(r.home()) // once it is empty
	return err
}
