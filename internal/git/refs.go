package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"okstra/internal/sys/disk"
)

// Refs are asked for more often than anything else, so they are read from their files, afresh each time. Whatever
// gitrepository-layout(5) does not describe, such as a reftable, is left to git.

// A Ref is a full name, and the object that it stands for.
type Ref struct{ Name, ID string }

// Resolve returns the full id of the commit that ref names, or [ErrUnknownRef].
func (r Repo) Resolve(ctx context.Context, ref string) (string, error) {
	found, sure := DirsOf(r.Dir).branchCalled(ref)
	err := ctx.Err()
	if !sure {
		found.ID, err = r.Git().Line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	}
	if saidNo(err) || (err == nil && !IsID(found.ID)) {
		return "", fmt.Errorf("%q: %w", ref, ErrUnknownRef)
	}
	return found.ID, err
}

// Head returns the commit that is checked out.
func (r Repo) Head(ctx context.Context) (string, error) { return r.Resolve(ctx, "HEAD") }

// Branch returns the branch that is checked out, or "" when HEAD is detached.
func (r Repo) Branch(ctx context.Context) (string, error) {
	head, sure := DirsOf(r.Dir).branchCalled("HEAD")
	if branch, ok := strings.CutPrefix(head.Name, "refs/heads/"); sure && ok {
		return branch, ctx.Err()
	} else if sure && head.Name == "HEAD" {
		return "", ctx.Err()
	}
	return r.Git().Line(ctx, "branch", "--show-current")
}

// Refs lists, by name, the refs under each of folders. A folder can also be the name of one ref.
func (r Repo) Refs(ctx context.Context, folders ...string) ([]Ref, error) {
	if refs, sure := DirsOf(r.Dir).refsUnder(folders); sure {
		return refs, ctx.Err()
	}
	out, err := r.Git().Output(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, folders...)...)
	return parseRefs(out), err
}

// namesUnder returns the names of the refs that start with prefix, which ends in a slash, without that.
func (r Repo) namesUnder(ctx context.Context, prefix string) (names []string, err error) {
	refs, err := r.Refs(ctx, prefix)
	for _, ref := range refs {
		names = append(names, strings.TrimPrefix(ref.Name, prefix))
	}
	return names, err
}

// UpdateRefs carries out all or none of commands, which are those of `git update-ref --stdin`.
func (r Repo) UpdateRefs(ctx context.Context, reason string, commands ...string) error {
	if len(commands) == 0 {
		return nil
	}
	return r.Git().Reading(strings.Join(commands, "\n")+"\n").Run(ctx, "update-ref", "-m", reason, "--stdin")
}

func parseRefs(lines string) (refs []Ref) {
	for line := range strings.Lines(lines) {
		if id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); IsID(id) {
			refs = append(refs, Ref{name, id})
		}
	}
	return refs
}

// hasRefFiles is false for another way of storing refs, which leaves this mark in HEAD.
func (d Dirs) hasRefFiles() bool {
	return d.Valid() && !strings.HasPrefix(disk.Text(filepath.Join(d.Own, "HEAD")), "ref: refs/heads/.invalid")
}

// branchCalled reads HEAD or a branch, which can only stand for a commit.
func (d Dirs) branchCalled(name string) (_ Ref, sure bool) {
	if !isRefName(name) || IsID(strings.ToLower(name)) || !d.hasRefFiles() {
		return Ref{}, false
	}
	if name == "HEAD" || strings.HasPrefix(name, "refs/heads/") {
		return d.read(name, mostSymbolic)
	}
	for _, preferred := range []string{"refs/" + name, "refs/tags/" + name} {
		if ref, sure := d.read(preferred, mostSymbolic); !sure || ref.ID != "" {
			return Ref{}, false
		}
	}
	ref, sure := d.read("refs/heads/"+name, mostSymbolic)
	return ref, sure && ref.ID != "" && !disk.Exists(filepath.Join(d.Own, name)) && !disk.Exists(filepath.Join(d.Common, name))
}

// mostSymbolic is how many symbolic refs git follows.
const mostSymbolic = 5

// read returns the ref that name leads to, with no id if there is none.
func (d Dirs) read(name string, hops int) (_ Ref, sure bool) {
	file := filepath.Join(d.Common, name)
	if name == "HEAD" {
		file = filepath.Join(d.Own, name)
	}
	switch info, err := os.Lstat(file); {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), err == nil && info.IsDir():
		packed, sure := d.packed()
		before, _, found := strings.Cut(packed, " "+name+"\n")
		if !found {
			return Ref{Name: name}, sure
		}
		id := before[strings.LastIndex(before, "\n")+1:]
		return Ref{name, id}, IsID(id)
	case err != nil, !info.Mode().IsRegular():
		return Ref{}, false
	}
	value := strings.TrimSuffix(disk.Text(file), "\n")
	if target, symbolic := strings.CutPrefix(value, "ref: refs/"); symbolic && hops > 0 && isRefName(target) {
		return d.read("refs/"+target, hops-1)
	}
	return Ref{name, value}, IsID(value)
}

// packed must be read after the loose refs, since git packs a ref before it removes its file.
func (d Dirs) packed() (_ string, sure bool) {
	content, err := os.ReadFile(filepath.Join(d.Common, "packed-refs"))
	return string(content), err == nil || errors.Is(err, fs.ErrNotExist)
}

func (d Dirs) refsUnder(folders []string) (refs []Ref, sure bool) {
	if !d.hasRefFiles() {
		return nil, false
	}
	sure = true
	for _, folder := range folders {
		_ = filepath.WalkDir(filepath.Join(d.Common, folder), func(file string, entry fs.DirEntry, err error) error {
			if name := strings.TrimPrefix(file, d.Common+"/"); err != nil {
				sure = sure && errors.Is(err, fs.ErrNotExist)
			} else if !entry.IsDir() && isRefName(name) {
				ref, read := d.read(name, mostSymbolic)
				refs, sure = append(refs, Ref{name, ref.ID}), sure && read
			}
			return nil
		})
	}
	packed, read := d.packed()
	for _, ref := range parseRefs(packed) {
		if slices.ContainsFunc(folders, func(folder string) bool { return disk.Within(ref.Name, strings.TrimSuffix(folder, "/")) }) {
			refs = append(refs, ref)
		}
	}
	slices.SortStableFunc(refs, func(a, b Ref) int { return strings.Compare(a.Name, b.Name) })
	refs = slices.CompactFunc(refs, func(a, b Ref) bool { return a.Name == b.Name })
	return slices.DeleteFunc(refs, func(ref Ref) bool { return ref.ID == "" }), sure && read
}

// isRefName holds name to the rules of git-check-ref-format(1).
func isRefName(name string) bool {
	forbidden := func(r rune) bool { return r <= ' ' || strings.ContainsRune("\x7f~^:?*[\\", r) }
	if name == "@" || strings.HasSuffix(name, ".") || strings.Contains(name, "..") || strings.Contains(name, "@{") || strings.ContainsFunc(name, forbidden) {
		return false
	}
	return !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "" || strings.HasPrefix(part, ".") || strings.HasSuffix(part, ".lock")
	})
}
