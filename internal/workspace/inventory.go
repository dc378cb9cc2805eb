package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
)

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

// refreshIndex tells git of new times, or it would take the files for changed, and write them again.
func (c *Checkout) refreshIndex(ctx context.Context) {
	const index = ".git/index"
	if r := c.Files[index]; r.By == "" {
		_ = treeAt(c.Dir).Git().Run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh") // it fails for a file that does differ
		r.Status = statusAt(filepath.Join(c.Dir, index))
		c.Files[index] = r
	}
}
