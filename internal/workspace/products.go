package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"okstra/internal/sys/disk"
)

// The files in the folder of a kept set-up. The list is written last.
const (
	productsFile = "products"
	sizeFile     = "size"
	copiesDir    = "files"
)

// packs is a folder that git lists before it reads any object.
const packs = "objects/pack"

// Products are what a set-up has added to a tree, changed in it or deleted from it. Other trees get copies, never links,
// so that nothing done there can change these.
type Products struct {
	// Made is where the set-up ran.
	Made Place
	// Bound says that they work nowhere else, since a compiled file has the path in it.
	Bound bool
	// Files has each folder before its entries.
	Files []product

	folder string
}

type product struct {
	Name string
	// Status is that of the original, and Kept that of the copy.
	Status, Kept status
	// Target is that of a link.
	Target string
	// Given says that the tree had this path before, and Local that it is a text with the tree's path in it.
	Given, Local bool
}

// Usage is what a set-up did with the files that it was given.
type Usage struct {
	// Known is false where the file system does not tell.
	Known bool
	// Read has the files that it read, ran or changed, and Listed says of each folder whether it listed that.
	Read, Listed map[string]bool
	// Asked says that it had git look at the tree or its history, and Configured that it changed the repository.
	Asked, Configured bool
}

// Watch comes right before a set-up whose products are to be gathered.
func (c *Checkout) Watch() error {
	for name, r := range c.Files {
		if file := filepath.Join(c.Dir, name); r.Status.isDir() || r.Status.isFile() && (name == ".git/index" || !isGits(name)) {
			markUnread(file)
			r.Status = statusAt(file)
			c.Files[name] = r
		}
	}
	markUnread(c.Dir)
	return c.save()
}

// Usage comes right after it.
func (c *Checkout) Usage() Usage {
	u := Usage{Read: map[string]bool{}, Listed: map[string]bool{".": wasRead(c.Dir)}, Known: ShowsReads(c.Beside(""))}
	for name, r := range c.Files {
		switch file := filepath.Join(c.Dir, name); {
		case name == ".git/index" || name == ".git/"+packs:
			u.Asked = u.Asked || wasRead(file)
		case isGits(name), r.Status.isLink():
		case r.Status.isDir():
			u.Listed[name] = wasRead(file)
		case r.Status.isFile() && (wasRead(file) || statusAt(file) != r.Status):
			u.Read[name] = true
		}
	}
	return u
}

// Gather keeps in folder what the set-up has made, and adds to u what that shows. The set-up is whole once [Products.Save] has returned.
func (c *Checkout) Gather(ctx context.Context, folder string, u *Usage) (*Products, error) {
	if _, err := c.survey(bySetUp); err != nil {
		return nil, err
	}
	p, names, given := &Products{Made: c.Place, folder: folder}, map[string]bool{}, map[int64][]string{}
	for name, r := range c.Files {
		switch {
		case r.By != bySetUp:
			if r.Status.isFile() && r.Status.Size > 0 && !u.Read[name] && !isGits(name) {
				given[r.Status.Size] = append(given[r.Status.Size], name)
			}
		case name == ".git/index":
			r.By = byNobody
			c.Files[name] = r
		case r.Status.isDir(), r.Status.isFile(), r.Status.isLink(), !r.Status.exists():
			names[name], u.Configured = true, u.Configured || disk.Within(name, ".git")
			for dir := path.Dir(name); dir != "." && !names[dir]; dir = path.Dir(dir) {
				names[dir] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		r := c.Files[name]
		p.Files = append(p.Files, product{Name: name, Status: r.Status, Given: r.Given})
	}
	c.findOriginals(p.Files, given, u.Read)
	var bound atomic.Bool
	err := inParallel(ctx, p.Files, func(i int, buffer []byte) (err error) {
		f := &p.Files[i]
		switch from := filepath.Join(c.Dir, f.Name); {
		case f.Status.isLink():
			if f.Target, err = os.Readlink(from); err == nil && !filepath.IsLocal(path.Join(path.Dir(f.Name), f.Target)) {
				f.Target = disk.From(filepath.Dir(from), f.Target)
			}
		case f.Status.isFile():
			var binary bool
			f.Local, binary, err = keepFile(from, p.copyOf(i), []byte(c.Beside("")+"/"), buffer)
			// Python tells bytecode where it lies as it loads it.
			if f.Local && binary && path.Ext(f.Name) != ".pyc" {
				bound.Store(true)
			}
			f.Local, f.Kept = f.Local && !binary, statusAt(p.copyOf(i))
		}
		return err
	}, func() (err error) {
		for i := 0; i < len(p.Files); i += copiesPerFolder {
			err = cmp.Or(err, os.MkdirAll(filepath.Dir(p.copyOf(i)), 0o700))
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("keep what worktree.setup has made: %w", err)
	}
	p.Bound, c.Products = bound.Load(), p.Name()
	c.refreshIndex(ctx)
	return p, c.save()
}

// findOriginals adds to read those of the files, listed by size, that a product is a copy of. To share a file's blocks is not to read it.
func (c *Checkout) findOriginals(products []product, bySize map[int64][]string, read map[string]bool) {
	seed := maphash.MakeSeed()
	hash := func(name string) uint64 { return maphash.String(seed, disk.Text(filepath.Join(c.Dir, name))) }
	made, sizes := map[uint64]bool{}, map[int64]bool{}
	for _, f := range products {
		if f.Status.isFile() && bySize[f.Status.Size] != nil {
			made[hash(f.Name)], sizes[f.Status.Size] = true, true
		}
	}
	for size := range sizes {
		for _, name := range bySize[size] {
			if made[hash(name)] {
				read[name] = true
			}
		}
	}
}

// The copies go by number, which spares their folders.
const copiesPerFolder = 512

func (p *Products) copyOf(i int) string {
	return filepath.Join(p.folder, copiesDir, strconv.Itoa(i/copiesPerFolder), strconv.Itoa(i))
}

// inParallel calls first, and then do for each of files, in stretches so that no two work in the same folder.
func inParallel(ctx context.Context, files []product, do func(i int, buffer []byte) error, first func() error) error {
	if err := first(); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.NumCPU(), 8))
	for start := 0; start < len(files); start += copiesPerFolder {
		group.Go(func() (err error) {
			buffer := make([]byte, 256<<10)
			for i := start; i < min(start+copiesPerFolder, len(files)) && err == nil; i++ {
				err = cmp.Or(ctx.Err(), do(i, buffer))
			}
			return err
		})
	}
	return group.Wait()
}

// keepFile copies a file, and reports whether it holds sought, and whether it is no text.
func keepFile(from, to string, sought, buffer []byte) (holds, binary bool, err error) {
	in, err := os.Open(from)
	if err != nil {
		return false, false, err
	}
	defer in.Close()
	for carried := 0; ; {
		n, err := io.ReadFull(in, buffer[carried:])
		read := buffer[:carried+n]
		holds, binary = holds || bytes.Contains(read, sought), binary || bytes.IndexByte(read, 0) >= 0
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return holds, binary, copyFile(from, to, 0o600)
		} else if err != nil {
			return false, false, err
		}
		carried = copy(buffer, read[len(read)-len(sought):])
	}
}

// Name tells the products from those of any other set-up.
func (p *Products) Name() string { return filepath.Base(p.folder) }

// Save makes the set-up one that [Pool.SetUpsOf] lists. A fleeting one is gone with the next trim.
func (p *Products) Save(fleeting bool) error {
	var size int64
	for _, f := range p.Files {
		size += max(f.Status.Size, blockSize)
	}
	if !fleeting {
		if err := disk.Write(filepath.Join(p.folder, sizeFile), []byte(strconv.FormatInt(size, 10))); err != nil {
			return err
		}
	}
	return save(filepath.Join(p.folder, productsFile), p)
}

// LoadProducts reads the set-up that is kept in folder.
func LoadProducts(folder string) (*Products, error) {
	p, err := load[Products](filepath.Join(folder, productsFile))
	p.folder = folder
	return &p, err
}

// Touch notes that the set-up is of use, so that others are trimmed first.
func (p *Products) Touch() { _ = os.Chtimes(p.folder, time.Time{}, time.Now()) }

// Remove is for a set-up that is spoiled. Its files go with the next trim, since another may be copying them.
func (p *Products) Remove() error { return os.RemoveAll(filepath.Join(p.folder, productsFile)) }

// Has reports whether name is one of the products.
func (p *Products) Has(name string) bool {
	_, found := slices.BinarySearchFunc(p.Files, name, func(f product, name string) int { return strings.Compare(f.Name, name) })
	return found
}

// Meets reports whether the tree at dir already has a path that the set-up added.
func (p *Products) Meets(dir string) bool {
	return slices.ContainsFunc(p.Files, func(f product) bool {
		return !f.Given && strings.Count(f.Name, "/") < 4 && disk.Exists(filepath.Join(dir, f.Name))
	})
}

// ErrSpoiled means that a kept set-up is no longer as it was made.
var ErrSpoiled = errors.New("a kept set-up has been changed")

// LayIn gives all the products to the tree at a place.
func (p *Products) LayIn(ctx context.Context, at Place) error {
	return p.lay(ctx, at, func(product) bool { return true })
}

// Supply gives a checkout that has been reset those of the products that it lacks.
func (c *Checkout) Supply(ctx context.Context, p *Products) error {
	// A command whose files stay may have put a link in place of a folder, and no copy may follow that.
	isReplaced := func(dir string) bool {
		r := c.Files[dir]
		return r.By != "" && !r.Status.isDir()
	}
	lacks := func(f product) bool {
		r, has := c.Files[f.Name]
		if f.Status.isDir() && r.Status.isDir() {
			return !f.Given && r.By != bySetUp
		}
		return (!has || r.By == "") && !slices.ContainsFunc(Above(f.Name), isReplaced)
	}
	lacking := slices.DeleteFunc(slices.Clone(p.Files), func(f product) bool { return !lacks(f) })
	if len(lacking) == 0 {
		return nil
	}
	if err := p.lay(ctx, c.Place, lacks); err != nil {
		return err
	}
	for _, f := range lacking {
		r := c.Files[f.Name]
		if r.Status, r.By, r.Over = (status{}), bySetUp, ""; f.Status.exists() { // what is gone may have lain behind what is now a link
			r.Status = statusAt(filepath.Join(c.Dir, f.Name))
		}
		c.Files[f.Name] = r
	}
	return c.save()
}

func (p *Products) lay(ctx context.Context, at Place, wanted func(product) bool) error {
	moved := strings.NewReplacer(p.Made.Dir, at.Dir, p.Made.Home, at.Home).Replace
	// Each folder is made a real one first, so that no link leads a copy out of the tree.
	folders := func() (err error) {
		for _, f := range p.Files {
			to := filepath.Join(at.Dir, f.Name)
			switch {
			case err != nil || !wanted(f):
			case !f.Status.exists() && disk.Below(at.Dir, path.Dir(f.Name)) && statusAt(to).exists():
				err = disk.RemoveAll(to)
			case f.Status.isDir() && os.Mkdir(to, f.Status.perm()) != nil && !statusAt(to).isDir():
				err = cmp.Or(os.Remove(to), os.Mkdir(to, f.Status.perm()))
			}
		}
		return err
	}
	return inParallel(ctx, p.Files, func(i int, _ []byte) error {
		f, from := p.Files[i], p.copyOf(i)
		if !wanted(f) || !f.Status.isFile() && !f.Status.isLink() {
			return nil
		}
		to, modified := filepath.Join(at.Dir, f.Name), time.Unix(0, f.Status.Modified)
		if err := disk.RemoveAll(to); err != nil {
			return err
		}
		var err error
		switch {
		case f.Status.isLink():
			return os.Symlink(moved(f.Target), to)
		case statusAt(from) != f.Kept:
			return ErrSpoiled
		case f.Local && at != p.Made:
			// With its old time, bytecode that has the old path would pass for current.
			modified, err = modified.Add(-2*time.Second), os.WriteFile(to, []byte(moved(disk.Text(from))), 0o600)
		default:
			err = copyFile(from, to, 0o600)
		}
		return cmp.Or(err, os.Chmod(to, f.Status.perm()), os.Chtimes(to, time.Time{}, modified))
	}, folders)
}
