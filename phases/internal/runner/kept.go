package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"okstra/internal/code/source"
	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/internal/workspace"
)

const inputsFile = "inputs.json"

// A setUp is one that has run and is kept. It serves every tree that differs from its own in nothing that it was seen to use.
type setUp struct {
	*workspace.Products `json:"-"`

	Line   string
	Origin run.Origin
	// Owner is that of the run that made it, which is the only one that it serves unless it is Lasting.
	Owner   string
	Lasting bool
	// Guarded says that it ran without secrets, which a tree with other manifests might get.
	Guarded bool
	// Only, unless empty, names the one request that it serves.
	Only string
	// Given is the listing of the tree that it ran on.
	Given map[string]string
	// Read has the files that it used, and Listed the folders. With Everything, any change counts.
	Read, Listed map[string]bool
	Everything   bool
	// RunsCode says that it is more than a package manager's install. Mentions is then the text of the small files that it read.
	RunsCode bool
	Mentions string
	// AboutGit says that it goes by the tree's repository, or changes that.
	AboutGit bool
}

// name is "" for no set-up.
func (s *setUp) name() string {
	if s == nil {
		return ""
	}
	return s.Name()
}

// travels reports whether a copy works in a tree outside the pool.
func (s *setUp) travels() bool {
	for _, f := range s.Files {
		if toolchain.LeadsOut(f.Name) {
			return false
		}
	}
	return !s.Bound && !s.AboutGit
}

// serves reports whether a tree with these files would get the same from the set-up.
func (s *setUp) serves(files map[string]string) bool {
	for name, entry := range files {
		if was := s.Given[name]; was != entry && (s.dependsOn(name, was == "") || isIndirect(was) || isIndirect(entry)) {
			return false
		}
	}
	folders := sync.OnceValue(func() map[string]bool { return workspace.Folders(files) })
	missed := func(dir string) bool {
		return s.RunsCode && !folders()[dir] && (s.Listed[path.Dir(dir)] || strings.Contains(s.Line, path.Base(dir)))
	}
	for name, was := range s.Given {
		if files[name] == "" && (s.dependsOn(name, true) || isIndirect(was) || slices.ContainsFunc(workspace.Above(name), missed)) {
			return false
		}
	}
	return true
}

// isIndirect is true of links and submodules, which no time of access speaks for.
func isIndirect(entry string) bool {
	return strings.HasPrefix(entry, linkMode) || strings.HasPrefix(entry, submoduleMode)
}

// dependsOn reports whether it matters that a file has other content or, with newOrGone, that it is there or not.
// To look for a file that is not there leaves no trace, so for those the name has to tell.
func (s *setUp) dependsOn(name string, newOrGone bool) bool {
	switch {
	case s == nil:
		return false
	case s.Everything || s.Read[name] || s.Has(name) || s.Guarded && steers(s.Line, name):
		return true
	case !newOrGone: // a program may not trouble to read an empty file
		return s.RunsCode && isBlob(s.Given[name], nil)
	case steers(s.Line, name):
		return true
	}
	// What has come or gone is the file, or the topmost of its folders that is new.
	entry := name
	for _, dir := range workspace.Above(name) {
		if _, known := s.Listed[dir]; !known {
			entry = dir
		}
	}
	folder, mayBeSought := path.Dir(entry), source.RoleOf(name) != source.Test && !source.IsProse(name)
	switch {
	case s.Has(entry):
		return true
	case s.RunsCode:
		// Tools look for settings and modules beside what they read, and above it.
		return s.Listed[folder] || strings.Contains(s.Mentions, path.Base(name)) || strings.Contains(s.Mentions, path.Base(entry)) ||
			mayBeSought && s.hasRead(func(read string) bool { return folder == "." || disk.Within(read, folder) })
	default:
		// An installer lists folders to find manifests, unless it is building a package of the sources there.
		return s.Listed[folder] && s.hasRead(func(read string) bool {
			return path.Dir(read) == folder && !toolchain.IsManifest(read) && (mayBeSought && !source.IsProse(read) || path.Ext(read) == path.Ext(name))
		})
	}
}

func (s *setUp) hasRead(matches func(name string) bool) bool {
	for name := range s.Read {
		if matches(name) {
			return true
		}
	}
	return false
}

func steers(line, name string) bool {
	return toolchain.SwayOf("", "", line, nil, []string{name}) == toolchain.Steers
}

// setUpKey names what a set-up depends on beside the tree's own files.
func (r *Runner) setUpKey(q request) string {
	t := q.Tree
	// A tree of uncommitted work has its files without the operator's filters.
	unfiltered := t.Commit == "" && workspace.NamesAFilter(filepath.Join(q.content.From, ".gitattributes"))
	return digest(t.Setup.Setup, t.Setup.Copy, r.surroundings(q), map[bool]string{true: "unfiltered"}[unfiltered])
}

// surroundings names what any command finds beside the files of its commit.
func (r *Runner) surroundings(q request) string {
	stamp, _ := r.stamps.get(digest("machine", salt(q.allowed)), func() (string, error) {
		kind, caches := kindUnder(q.allowed), ""
		if kind != sandbox.None {
			caches = r.cachesID()
		}
		return digest(toolchain.Machine(r.journal.Store.Root(), environUnder(q.allowed)), kind, salt(q.allowed), caches), nil
	})
	return digest(stamp, r.copied(q.Tree))
}

func environUnder(allowed config.Sandbox) []string {
	secret := text.SecretNames(os.Environ())
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return kindUnder(allowed) != sandbox.None && slices.Contains(secret, name) && !slices.Contains(allowed.Env, name)
	})
}

// cachesID changes when the caches are removed, with what set-ups have downloaded there. Strangers have their own.
func (r *Runner) cachesID() string {
	link := filepath.Join(r.tools().Dir, "id")
	_ = os.MkdirAll(filepath.Dir(link), 0o700)
	_ = os.Symlink(rand.Text(), link) // the first one stays
	id, err := os.Readlink(link)
	if err != nil {
		return r.owner()
	}
	return id
}

func (r *Runner) rechecking() bool {
	return r.Recheck || r.journal.State().Request.Options[run.RecheckOption] != ""
}

// only is set for a request that shares no set-up with others: a trial has to run its own.
func (q request) only() string {
	if q.trial {
		return q.holds
	}
	return ""
}

// kept returns the newest set-up that serves q, in the checkout at dir unless that is empty, or nil. The caller shares the pool's set-ups.
func (r *Runner) kept(q request, dir string) *setUp {
	if q.Tree.Setup.Setup == "" {
		return nil
	}
	for _, folder := range r.pool().SetUpsOf(r.setUpKey(q)) {
		s, err := r.setUps.get(filepath.Base(folder), func() (*setUp, error) {
			s, err := disk.ReadJSON[setUp](filepath.Join(folder, inputsFile))
			if err == nil {
				s.Products, err = workspace.LoadProducts(folder)
			}
			return &s, err
		})
		switch {
		case err != nil, s.Only != q.only(), s.Bound && dir != "" && dir != s.Made.Dir:
		case s.Owner != r.owner() && (!s.Lasting || r.rechecking()):
		case s.serves(q.files):
			s.Touch()
			return s
		}
	}
	return nil
}

// newSetUp describes one that is about to run in the tree at dir.
func (r *Runner) newSetUp(q request, dir string) *setUp {
	s := &setUp{Line: q.Tree.Setup.Setup, Owner: r.owner(), Lasting: !q.trial && q.scratch == "", Only: q.only(), Given: q.files}
	const anyCode = "some/code"
	s.RunsCode = toolchain.SwayOf(r.journal.Store.Root(), dir, s.Line, slices.Collect(maps.Keys(q.files)), []string{anyCode}) != toolchain.NoSway
	return s
}

// keep stores a set-up that has just passed in c.
func (r *Runner) keep(ctx context.Context, s *setUp, c *checkout, q request, usage workspace.Usage) (err error) {
	folder := r.pool().NewSetUp(r.setUpKey(q))
	if s.Products, err = c.Gather(ctx, folder, &usage); err != nil {
		return err
	}
	s.Read, s.Listed = usage.Read, usage.Listed
	// An installer asks git only for a version to write down.
	s.Everything = s.RunsCode && usage.Asked
	if s.AboutGit = s.Everything || usage.Configured; !usage.Known {
		// The installs that okstra proposes are known to build no source.
		s.Everything = s.RunsCode || s.Line != toolchain.Recognise(ctx, r.journal.Store.Root()).Setup
		s.AboutGit = s.RunsCode || usage.Configured
		for name := range q.files {
			s.Read[name] = toolchain.IsManifest(name) || s.Read[name]
		}
		maps.DeleteFunc(s.Read, func(_ string, read bool) bool { return !read })
	}
	if s.RunsCode {
		// It may have written a login down, and one on a stranger's change would have had none.
		s.Everything = s.Everything || r.Stranger && r.tools().HasLogins(s.Line)
		s.Mentions = s.Line + s.mentions(c.Dir)
		// One that has made nothing here has done its work elsewhere, as on a database, where it may since have been undone.
		s.Lasting = s.Lasting && len(s.Files) > 0
	}
	return cmp.Or(disk.WriteJSON(filepath.Join(folder, inputsFile), s), s.Save(q.scratch != "" || q.trial))
}

// mentions returns the text of the files that it read which are small enough to be scripts. Copied files are secret, and are left out.
func (s *setUp) mentions(dir string) string {
	const longestScript, most = 64 << 10, 1 << 20
	var all strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.Read)) {
		if s.Given[name] == "" || !disk.Below(dir, name) {
			continue
		}
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() && info.Size() <= longestScript && all.Len() < most {
			all.WriteString("\n" + disk.Text(filepath.Join(dir, name)))
		}
	}
	return all.String()
}
