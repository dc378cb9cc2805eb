package runner

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/toolchain"
	"okstra/internal/workspace"
	"okstra/schemas"
)

const (
	// mostCheckouts are on disk at once. It is enough for claims that go to and fro between three candidates and their base.
	mostCheckouts = 4
	namePrefix    = "tree-"
	note          = ".git/okstra-checkout.json"
)

// A checkout is a tree on disk. Its name is never given twice in a run, so the journal tells what has run in it, its set-up
// included. The exported fields are kept in a note inside it. One without a note is good for nothing.
type checkout struct {
	dir string
	// ran has the commands that were started here, and used tells which checkout had the latest.
	ran  []run.Dispatch
	used int

	Holds string `json:"holds"`
	// Originals has what each file held before it was first altered, or nil for one that was not there.
	Originals map[string][]byte `json:"originals,omitempty"`
	// Clean is what a claim's checkout looked like once it was set up.
	Clean *workspace.Baseline `json:"clean,omitempty"`
}

func (c *checkout) name() string { return filepath.Base(c.dir) }
func (c *checkout) save() error  { return disk.WriteJSON(filepath.Join(c.dir, note), c) }

// spoil comes before a change that must not be taken for whole if it is interrupted.
func (c *checkout) spoil() { _ = os.Remove(filepath.Join(c.dir, note)) }

func (r *Runner) home() string {
	return filepath.Join(r.journal.Store.Trees(), "benches", r.journal.State().Owner)
}

func (r *Runner) project(t Tree) workspace.Project {
	return workspace.Project{Dir: r.journal.Store.Root(), Copy: t.Setup.Copy}
}

// checkouts lists those on disk, the one used last first.
func (r *Runner) checkouts() (all []*checkout) {
	entries, _ := os.ReadDir(r.home())
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), namePrefix) {
			continue
		}
		dir := filepath.Join(r.home(), entry.Name())
		c, _ := disk.ReadJSON[checkout](filepath.Join(dir, note)) // without one it holds nothing
		c.dir = dir
		for i, d := range r.journal.State().Dispatches {
			if d.Checkout == c.name() {
				c.ran, c.used = append(c.ran, d), i+1
			}
		}
		all = append(all, &c)
	}
	slices.SortStableFunc(all, func(a, b *checkout) int { return b.used - a.used })
	return all
}

// ready returns a checkout in which the command can start at once.
func (r *Runner) ready(ctx context.Context, q request) (*checkout, error) {
	c, err := r.find(ctx, q)
	if err != nil {
		return nil, err
	}
	if err := r.setUp(ctx, "setup-"+c.name(), c.dir, c.name(), q); err != nil {
		return nil, err
	}
	if q.Author == Claim && c.Clean == nil {
		marked, err := r.project(q.Tree).Mark(ctx, c.dir)
		if err != nil {
			return nil, err
		}
		c.Clean = &marked.Baseline
	}
	for _, line := range q.After {
		if slices.ContainsFunc(c.ran, func(d run.Dispatch) bool { return d.Batch == q.keyOf(line) && d.Failure != schemas.FailureLost }) {
			continue
		}
		before := request{Command: Command{Line: line, Tree: q.Tree, Folder: q.Folder, Author: q.Author}, allowed: q.allowed, trial: q.trial}
		if _, err := r.launch(ctx, q.keyOf(line)+"-in-"+c.name(), before, func() (*checkout, error) { return c, c.alter(nil, q.Author) }); err != nil {
			return nil, err
		}
	}
	return c, c.alter(q.Tree.Altered, q.Author)
}

// find returns a checkout with the request's content, which may be yet to be set up.
func (r *Runner) find(ctx context.Context, q request) (*checkout, error) {
	all := r.checkouts()
	for _, c := range all {
		if c.serves(q) && (c.Clean == nil || workspace.Tree{Dir: c.dir, Baseline: *c.Clean}.Restore(ctx) == nil) {
			return c, nil
		}
	}
	c, err := r.installed(ctx, q, all)
	if err == nil && c == nil {
		c, err = r.add(ctx, q.Tree, all)
	}
	if err != nil {
		return nil, err
	}
	if err := workspace.Lay(ctx, c.dir, q.Tree.From, q.laid); err != nil {
		return nil, err
	}
	for name, content := range q.Tree.Written {
		if err := workspace.Write(c.dir, name, content, 0o644); err != nil && !errors.Is(err, workspace.ErrNotAFile) {
			return nil, err
		}
	}
	c.Holds = q.holds
	return c, c.save()
}

// serves reports whether the request may run here. So that no check passes on what another left behind,
// one on unaltered code wants a checkout in which nothing has run but the lines that come before it.
func (c *checkout) serves(q request) bool {
	if c.Holds != q.holds || q.Author == Claim || len(q.Tree.Altered) > 0 {
		return c.Holds == q.holds
	}
	return len(c.Originals) == 0 && !slices.ContainsFunc(c.ran, func(d run.Dispatch) bool {
		isIt := func(line string) bool { return strings.HasPrefix(d.Batch, q.keyOf(line)) }
		return strings.HasPrefix(d.Batch, q.unaltered()) && !isIt(q.Line) && !slices.ContainsFunc(q.After, isIt)
	})
}

// installed returns a checkout of the bare commit to which tests can be added after its set-up, or nil. That is known
// only of the installs that okstra proposes: the operator's own command may build the tests, and would miss the new ones.
func (r *Runner) installed(ctx context.Context, q request, all []*checkout) (*checkout, error) {
	t := q.Tree
	if !t.OnlyTests || t.Setup.Setup == "" {
		return nil, nil
	}
	bare, err := r.request(ctx, Command{Tree: Tree{Commit: t.Commit, Base: t.Base, Setup: t.Setup}, Author: q.Author})
	i := slices.IndexFunc(all, func(c *checkout) bool { return c.Holds == bare.holds && len(c.Originals) == 0 })
	if err != nil || i < 0 || t.Setup.Setup != toolchain.Recognise(ctx, r.journal.Store.Root()).Setup {
		return nil, err
	}
	repo := git.Repo{Dir: all[i].dir}
	head, _ := repo.Head(ctx) // where git cannot tell, a new checkout is right
	if dirty, unknown := repo.DirtyFiles(ctx, t.Setup.Copy); unknown == nil && len(dirty) == 0 && head == t.Commit {
		all[i].spoil()
		return all[i], nil
	}
	return nil, nil
}

// add makes a checkout of what t begins as, and room for it among all.
func (r *Runner) add(ctx context.Context, t Tree, all []*checkout) (c *checkout, err error) {
	if err := r.discard(ctx, all[min(len(all), mostCheckouts-1):]...); err != nil {
		return nil, err
	}
	n := 1
	for slices.ContainsFunc(r.journal.State().Dispatches, func(d run.Dispatch) bool { return d.Checkout == namePrefix+strconv.Itoa(n) }) {
		n++
	}
	c = &checkout{dir: filepath.Join(r.home(), namePrefix+strconv.Itoa(n))}
	content := t.Marked
	if t.Commit != "" {
		if content, err = r.project(t).At(ctx, t.Commit); err != nil {
			return nil, err
		}
	}
	c.spoil() // one in which nothing has run may be there
	return c, r.project(t).Make(ctx, c.dir, content)
}

func (r *Runner) discard(ctx context.Context, checkouts ...*checkout) (err error) {
	for _, c := range checkouts {
		c.spoil()
		err = errors.Join(err, r.project(Tree{}).Discard(ctx, c.dir))
	}
	return err
}

// alter writes files, and puts back all that was altered before.
func (c *checkout) alter(files map[string]string, author Author) error {
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	originals := map[string][]byte{}
	for name := range files {
		if _, err := root.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			originals[name] = nil
		} else if content, err := root.ReadFile(name); err == nil {
			originals[name] = content
		}
	}
	maps.Copy(originals, c.Originals)
	c.Originals = originals
	if err := c.save(); err != nil {
		return err
	}
	for name, content := range originals {
		if _, again := files[name]; again {
			continue
		}
		if content == nil {
			_ = root.RemoveAll(name) // it fails where no such file can be
		} else if err := workspace.Write(c.dir, name, string(content), 0o644); err != nil && author == Project && !errors.Is(err, workspace.ErrNotAFile) {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// A new file is executable, since a claim may run it by name.
		switch err := workspace.Write(c.dir, name, files[name], 0o755); {
		case err != nil && author == Claim && !disk.Full(err):
			return unfitError(say.F("its file could not be written: %s", err.Error()))
		case err != nil && !errors.Is(err, workspace.ErrNotAFile):
			return err
		}
	}
	return nil
}
