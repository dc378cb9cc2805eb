package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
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

type inventory struct {
	At string
	// Basis, Head and Layout name what it holds. With another basis it is made anew, and with another head its repository is.
	Basis, Head, Layout string
	// Products names the set-up that it has.
	Products string
	Files    map[string]record
	// Config is the text of its git config, which a sandbox writes anew for each command.
	Config string
}

type record struct {
	Status status
	// Given says that it came with the layout, and Listed that it is one of the layout's files: no folder, copy, or part of a repository.
	Given, Listed bool
	// Written says that git knows nothing of its content, and that it is no copy either.
	Written bool
	// By is who made or deleted it, or "" if it is as given. Over is who else had made it before.
	By, Over string
	// Compiled says that a command left machine code or bytecode in it.
	Compiled bool
}

// The makers that are not commands.
const (
	bySetUp  = "set-up"
	byNobody = "unknown"
)

// A Layout is what a checkout is to hold.
type Layout struct {
	Content Content
	// Paths are as in the commit From, and Written is laid over them.
	From    string
	Paths   []string
	Written map[string]string
	// Files has the mode and object of each file that this comes to, and ID names all that.
	Files map[string]string
	ID    string
	// Copied names the state of the files of [Project.Copy].
	Copied string
	// Session names the time for which the project's refs and settings are taken as they were.
	Session string
	// Afresh says that no file from another session may stay.
	Afresh bool
}

func (l Layout) head() string {
	return l.Content.From + " " + l.Content.Baseline.Head + " " + l.Session
}

// submoduleMode begins the entry of a repository inside the tree.
const submoduleMode = "160000 "

// basis names what git would not bring up to date in a file that stays.
func (l Layout) basis(ctx context.Context, src source) string {
	parts, afresh := []string{l.Content.From, l.Copied, src.recipe(), fmt.Sprint(l.Content.Baseline.Nested)}, l.Afresh
	for name, entry := range l.Files {
		if path.Base(name) == ".gitattributes" {
			// What a filter gives may change, as when the operator unlocks the repository or pulls its large files.
			parts, afresh = append(parts, name+entry), afresh || NamesAFilter(filepath.Join(l.Content.From, name))
		} else if strings.HasPrefix(entry, submoduleMode) {
			commit, _ := git.Repo{Dir: filepath.Join(l.Content.From, name)}.Resolve(ctx, entry[strings.LastIndex(entry, " ")+1:]) // the operator may get it later
			parts = append(parts, name+entry+commit)
		}
	}
	if afresh {
		parts = append(parts, l.Session)
	}
	slices.Sort(parts)
	return text.Digest(strings.Join(parts, "\x00"))
}

// NamesAFilter reports whether a file of git's attributes does.
func NamesAFilter(file string) bool {
	return statusAt(file).isFile() && strings.Contains(disk.Text(file), "filter=")
}

// Keep says which of the files that commands have left may stay.
type Keep struct {
	// Caches are the folders that say so with a CACHEDIR.TAG, as Cargo's target does.
	Caches bool
	// By lists the commands whose files stay.
	By []string
	// Builds are compiled files, with the new folders that they lie in, and what has replaced a file of those commands.
	Builds bool
}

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

func (c *Checkout) load() {
	if c.Files == nil {
		c.inventory, _ = load[inventory](c.Beside("inventory")) // without one, it is made anew
	}
	if c.At != c.Dir { // its files may name the folder that it was moved from
		c.inventory = inventory{At: c.Dir, Files: map[string]record{}}
	}
}

func (c *Checkout) save() error {
	return errors.Join(save(c.Beside("inventory"), c.inventory), awaitTick(c.Beside("clock")))
}

func (c *Checkout) wipe() error {
	c.inventory = inventory{At: c.Dir, Files: map[string]record{}}
	_ = os.Remove(c.Beside("inventory"))
	defer git.Unseal(c.Dir)
	return disk.RemoveAll(c.Dir)
}

// Settle puts down to a command all that has changed since the last call, and reports whether anything has. With by empty, nobody answers for it.
func (c *Checkout) Settle(by string) (left bool, err error) {
	if c.load(); c.Basis == "" {
		return false, nil
	}
	if left, err = c.survey(cmp.Or(by, byNobody)); err != nil { // such as a tree that was deleted, or is too deep to read
		return true, c.wipe()
	}
	if !left && by != "" {
		return false, nil
	}
	return left, c.save()
}

func (c *Checkout) survey(by string) (changed bool, err error) {
	note := func(name string, now status) {
		r := c.Files[name]
		if name == ".git/config" && now.isFile() && r.By == "" && disk.Text(filepath.Join(c.Dir, name)) == c.Config {
			r.Status = now
			c.Files[name] = r
			return
		}
		if r.Over == "" && r.By != by {
			r.Over = r.By
		}
		r.Status, r.By, r.Compiled = now, by, by != bySetUp && now.isFile() && isCompiled(filepath.Join(c.Dir, name))
		c.Files[name], changed = r, true
	}
	seen := make(map[string]bool, len(c.Files))
	err = walk(c.Dir, func(name string, now status) bool {
		if seen[name] = true; !c.Files[name].Status.same(now) {
			note(name, now)
		}
		return true
	})
	for name, r := range c.Files {
		if err == nil && !seen[name] && r.Status.exists() {
			note(name, status{})
		}
	}
	return changed, err
}

// isCompiled knows ELF, Mach-O, Java's classes, archives of objects and WebAssembly.
func isCompiled(file string) bool {
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	start := make([]byte, 4)
	_, _ = f.Read(start) // a shorter file is none of them
	return slices.ContainsFunc([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "!<ar", "\x00asm"}, func(magic string) bool { return bytes.Equal(start, []byte(magic)) })
}

// Caches lists the build caches that commands have left. A venv says that it is one, but keeps a package that is no longer asked for.
func (c *Checkout) Caches() (folders []string) {
	c.load()
	venvs := map[string]bool{}
	for name, r := range c.Files {
		switch base := path.Base(name); {
		case base == "pyvenv.cfg":
			for _, dir := range Above(name) {
				venvs[dir] = true
			}
		case base == "CACHEDIR.TAG" && r.Status.isFile() && c.Files[path.Dir(name)].isLeft() && !isGits(name):
			folders = append(folders, path.Dir(name))
		}
	}
	if folders = slices.DeleteFunc(folders, func(dir string) bool { return venvs[dir] }); len(folders) == 0 {
		return nil
	}
	return folders
}

// isLeft reports whether commands alone have made it.
func (r record) isLeft() bool {
	return r.Status.exists() && !r.Given && r.By != "" && r.By != bySetUp && r.Over != bySetUp
}

func isGits(name string) bool { return strings.Contains("/"+name+"/", "/.git/") }

// Left reports whether there is anything that commands have left, and whether some of it lies outside the caches.
func (c *Checkout) Left() (anything, outside bool) {
	caches := c.Caches()
	for name, r := range c.Files {
		if r.By != "" && r.By != bySetUp && !isGits(name) && !inAny(name, caches) {
			return true, true
		}
	}
	return caches != nil, false
}

func inAny(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(dir string) bool { return disk.Within(name, dir) })
}

// doomed lists what has to go, and reports whether that takes away a file of the commands in keep.By.
func (c *Checkout) doomed(l Layout, products string, keep Keep) (names []string, damages bool) {
	var caches []string
	builds := map[string]bool{}
	if keep.Caches {
		caches = c.Caches()
	}
	var cached int64
	for name, r := range c.Files {
		if inAny(name, caches) {
			cached += r.Status.Size
		} else if r.Compiled && r.isLeft() && keep.Builds {
			builds[name] = true
			for _, dir := range Above(name) {
				builds[dir] = c.Files[dir].isLeft()
			}
		}
	}
	if cached > mostBytes {
		caches = nil
	}
	same := l.ID == c.Layout && products == c.Products
	for name, r := range c.Files {
		var stays bool
		switch {
		case r.By == "":
			stays = l.ID == c.Layout || !r.Written && (!r.Listed || l.Files[name] != "")
		case r.By == bySetUp:
			stays = products == c.Products && products != ""
		case same && slices.Contains(keep.By, r.By):
			stays = true
		case r.By == byNobody:
		case inAny(name, caches):
			// A tool knows when its cache is stale. A script that looks for the finished program does not.
			stays = r.Status.exists() && !r.Given && (same || !isProgram(name, r, caches))
		case same && keep.Builds && !r.Given:
			stays = slices.Contains(keep.By, r.Over) || r.isLeft() && (builds[name] || slices.ContainsFunc(Above(name), func(dir string) bool { return builds[dir] }))
		}
		if !stays {
			names, damages = append(names, name), damages || slices.Contains(keep.By, r.Over) && !isGits(name)
		}
	}
	// A new repository has git put back every file of its own.
	if l.head() != c.Head || slices.ContainsFunc(names, isGits) {
		for name, r := range c.Files {
			damages = damages || r.Given && slices.Contains(keep.By, r.By) && !isGits(name)
		}
	}
	slices.Sort(names)
	slices.Reverse(names)
	return names, damages
}

func isProgram(name string, r record, caches []string) bool {
	return r.Status.isFile() && r.Status.perm()&0o100 != 0 && (slices.Contains(caches, path.Dir(name)) || slices.Contains(caches, path.Dir(path.Dir(name))))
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

// takeStock records as given what okstra has just written. Each such file ends up a second newer than it was: see [outdating].
func (c *Checkout) takeStock(ctx context.Context, p Project, l Layout, earlier map[string]int64) error {
	seen, skipped, tracked, outdated := map[string]bool{}, map[string]bool{}, Folders(l.Files), false
	err := walk(c.Dir, func(name string, now status) bool {
		r := c.Files[name]
		if r.By != "" && r.Status.relinked(now) {
			r.Status = now
			c.Files[name] = r
		}
		if seen[name] = true; r.Status.same(now) {
			// git has no business in a set-up's own folder, and those are the large ones.
			skipped[name] = now.isDir() && r.By == bySetUp && !r.Given && !tracked[name] && !isGits(name)
			return !skipped[name]
		}
		if least := time.Unix(0, earlier[name]).Add(time.Second); now.isFile() && now.Modified < least.Truncate(time.Second).UnixNano() && !isGits(name) {
			outdated = os.Chtimes(filepath.Join(c.Dir, name), time.Time{}, least) == nil || outdated
			now = statusAt(filepath.Join(c.Dir, name))
		}
		c.Files[name] = record{Status: now, Given: true, Listed: l.Files[name] != "" && !now.isDir(), Written: !now.isDir() && l.isWritten(p, name)}
		return true
	})
	if err != nil {
		return err
	}
	for name, r := range c.Files {
		if !seen[name] && r.Status.exists() && (r.By != bySetUp || r.Given || isGits(name)) && !slices.ContainsFunc(Above(name), func(dir string) bool { return skipped[dir] }) {
			delete(c.Files, name)
		}
	}
	if outdated {
		c.refreshIndex(ctx)
	}
	c.Config = disk.Text(filepath.Join(c.Dir, ".git/config"))
	return c.save()
}

// isWritten is also true of a file that nothing else accounts for, as one that was written by way of a link.
func (l Layout) isWritten(p Project, name string) bool {
	if _, written := l.Written[name]; written || l.Files[name] != "" {
		return written
	}
	return !isGits(name) && !git.MatchesAny(name, p.Copy) && !slices.ContainsFunc(Above(name), func(dir string) bool { return strings.HasPrefix(l.Files[dir], submoduleMode) })
}

// refreshIndex tells git of new times, or it would take the files for changed, and write them again.
func (c *Checkout) refreshIndex(ctx context.Context) {
	const index = ".git/index"
	if r := c.Files[index]; r.By == "" {
		_ = treeAt(c.Dir).Git().Run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh") // it fails for a file that does differ
		r.Status = statusAt(filepath.Join(c.Dir, index))
		c.Files[index] = r
	}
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
