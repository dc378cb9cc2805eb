package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
)

// A Checkout is a tree of a [Pool], in which one command after another runs. Beside it, out of their reach, lies an inventory:
// the status of each file, and who made it. So going to other content costs only what differs, and nothing that a command left stays unseen.
// An inventory that is out of date is safe too, since a file that does not match it is removed.
//
//	Reset → Supply, or: Watch, a set-up, Gather → Alter → a command → Settle → Reset …
type Checkout struct {
	Number int
	Place
	Release func()

	inventory
}

// A Place is where a tree lies, and the private home folder of its commands.
type Place struct{ Dir, Home string }

// Beside returns the path of a file that belongs to the checkout, and that no confined command can reach.
func (c *Checkout) Beside(name string) string { return filepath.Join(filepath.Dir(c.Dir), name) }

// UsedBy names the lock that a command's launcher holds. It may outlive the process that has taken the checkout.
func (c *Checkout) UsedBy(lock string) error { return disk.Write(c.Beside("launcher"), []byte(lock)) }

// InUse reports whether that launcher is still at work.
func (c *Checkout) InUse() bool {
	lock := disk.Text(c.Beside("launcher"))
	if lock == "" || !disk.Exists(lock) {
		return false
	}
	return disk.Lock(lock).Taken()
}

// Reset makes a settled checkout hold l, the files that it has of the products with that name, and what keep lets stay.
// It reports whether the files of keep.By are still whole. If not, they are gone.
func (c *Checkout) Reset(ctx context.Context, p Project, l Layout, products string, keep Keep) (kept bool, err error) {
	c.load()
	kept = l.ID == c.Layout && products == c.Products
	doomed, damages := c.doomed(l, products, keep)
	if damages {
		keep.By, kept = nil, false
		doomed, _ = c.doomed(l, products, keep)
	}
	if len(doomed) == 0 && l.ID == c.Layout && l.head() == c.Head {
		c.Products = products
		return kept, nil
	}
	earlier := map[string]int64{}
	for name, r := range c.Files {
		if r.Given && r.Status.isFile() {
			earlier[name] = r.Status.Modified
		}
	}
	missing := slices.DeleteFunc(slices.Clone(doomed), func(name string) bool { return !c.Files[name].Given })
	anew := c.Basis == "" || slices.ContainsFunc(missing, c.inNested)
	if !anew {
		anew = c.drop(doomed) != nil || c.update(ctx, p, l, missing, doomed) != nil
	}
	if anew {
		if kept, err = false, cmp.Or(ctx.Err(), c.wipe()); err == nil {
			err = c.fill(ctx, p, l, false)
		}
		if err != nil {
			return false, err
		}
	}
	c.Head, c.Layout, c.Products = l.head(), l.ID, products
	return kept, c.takeStock(ctx, p, l, earlier)
}

// inNested reports whether name lies in a repository inside the tree.
func (c *Checkout) inNested(name string) bool {
	return slices.ContainsFunc(append(Above(name), name), func(dir string) bool { return c.Files[dir+"/.git"].Given })
}

// drop takes names with each folder after its entries.
func (c *Checkout) drop(names []string) error {
	var emptied []string
	for _, name := range names {
		file, was := filepath.Join(c.Dir, name), c.Files[name].Status
		if was.exists() {
			if err := os.Remove(file); err != nil && (!was.isDir() || os.Chmod(file, 0o755) != nil) {
				return err
			} else if r := c.Files[name]; err != nil && !r.Given { // it holds something that stays
				r.Status = statusAt(file)
				c.Files[name] = r
				continue
			}
		}
		if r := c.Files[name]; r.Listed || r.Written {
			emptied = append(emptied, path.Dir(name))
		}
		delete(c.Files, name)
	}
	for _, dir := range emptied {
		for ; dir != "." && c.Files[dir].Status.isDir() && os.Remove(filepath.Join(c.Dir, dir)) == nil; dir = path.Dir(dir) {
			delete(c.Files, dir) // as git would have
		}
	}
	return nil
}

var errOtherBasis = errors.New("the checkout has another basis")

// update brings in the layout, of which the missing files were there before.
func (c *Checkout) update(ctx context.Context, p Project, l Layout, missing, doomed []string) error {
	if l.ID != c.Layout || l.head() != c.Head || slices.ContainsFunc(doomed, isGits) {
		return c.fill(ctx, p, l, true)
	}
	var tracked []string
	for _, name := range missing {
		if _, written := l.Written[name]; l.Files[name] != "" && !written {
			tracked = append(tracked, name)
		} else if err := c.restoreOther(ctx, p, l, name); err != nil {
			return err
		}
	}
	if tracked == nil {
		return nil
	}
	return treeAt(c.Dir).Git().ReadingPaths(tracked).Run(ctx, "checkout-index", "--force", "--index", "-z", "--stdin")
}

func (c *Checkout) restoreOther(ctx context.Context, p Project, l Layout, name string) error {
	if content, written := l.Written[name]; written {
		return Write(c.Dir, name, content, 0o644)
	}
	if !git.MatchesAny(name, p.Copy) {
		return nil // a folder, which git makes with its files
	}
	return p.copyIgnored(ctx, c.Dir)
}

// fill makes the tree, or with again has git rewrite just the files that differ from its index.
func (c *Checkout) fill(ctx context.Context, p Project, l Layout, again bool) error {
	src, err := p.sourceOf(ctx, l.Content)
	if err != nil {
		return err
	}
	basis := l.basis(ctx, src)
	if again && basis != c.Basis {
		return errOtherBasis
	}
	t := treeAt(c.Dir)
	entries, _ := os.ReadDir(t.gitDir)
	for _, entry := range entries {
		if entry.Name() != "index" {
			err = cmp.Or(err, disk.RemoveAll(t.path(entry.Name())))
		}
	}
	if err = cmp.Or(err, p.makeFrom(ctx, t, src, l.Content, again)); err == nil {
		err = cmp.Or(os.MkdirAll(t.path(packs), 0o755), t.CheckoutPaths(ctx, l.From, l.Paths))
	}
	for name, content := range l.Written {
		if failed := Write(c.Dir, name, content, 0o644); !errors.Is(failed, ErrNotAFile) {
			err = cmp.Or(err, failed)
		}
	}
	c.Basis = basis
	return err
}

// Alter writes a file that counts as the next command's own. A new one is executable, since a claim may run it by name.
func (c *Checkout) Alter(name, content string) error {
	err := Write(c.Dir, name, content, 0o755)
	if err == nil {
		markUnread(filepath.Join(c.Dir, name))
	}
	return err
}

// Overlooked reports whether a file that was altered is known not to have been read since.
func (c *Checkout) Overlooked(name string) bool {
	return !wasRead(filepath.Join(c.Dir, name)) && ShowsReads(c.Beside(""))
}
