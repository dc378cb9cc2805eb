package commits

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/list"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
)

// A sign is why a file may be no part of a change.
type sign int

// No check can speak for the first two: each makes its own set-up, and nobody else has this machine.
const (
	bySetUp sign = iota
	leadsOutside
	ignored
	onlyEndings
	unaccounted
)

func (s sign) certain() bool { return s <= leadsOutside }

// suspects has the sign of each path.
type suspects map[string]sign

func (s suspects) paths() []string { return slices.Sorted(maps.Keys(s)) }

func (s suspects) where(is func(sign) bool) []string {
	return list.Where(s.paths(), func(name string) bool { return is(s[name]) })
}

// facts are all that is known of a change before anything runs.
type facts struct {
	Work
	changed []source.Change
	// before lists the files at the start, and ignored those of the change's commit that git ignores.
	before, ignored []string
	// asSetUp are the files that are as the set-up left them.
	asSetUp []string
}

// largest is the size in bytes above which a file's neighbours do not account for it.
const largest = 1 << 20

var aboutEndings = text.Pattern(`(?i)\bcrlf\b|line[- ]endings?|\beol\b|carriage return|줄 ?바꿈|개행`)

// suspects returns the files that nothing accounts for, or that are plainly not the author's work.
func (f facts) suspects() suspects {
	found := suspects{}
	endingsMeant := aboutEndings().MatchString(f.Asked+f.Said) || f.changes(func(c source.Change) bool { return path.Base(c.Path) == ".gitattributes" })
	for _, c := range f.changed {
		switch wanted := ledger.Covers(f.Named, c.Path) || mentions(f.Asked, path.Base(c.Path)); {
		case slices.Contains(f.asSetUp, c.Path):
			found[c.Path] = bySetUp
		case c.LeadsOutside() && !mentions(f.Asked, path.Base(c.Path)):
			found[c.Path] = leadsOutside
		case c.Created && slices.Contains(f.ignored, c.Path) && !slices.Contains(f.Named, c.Path) && !IsHabit(c.Path, f.ignored, func(other string) bool { return slices.Contains(f.before, other) }):
			found[c.Path] = ignored
		case wanted:
		case !c.Created && !endingsMeant && c.OldMode == c.NewMode && c.Old != c.New && withoutCR(c.Old) == withoutCR(c.New):
			found[c.Path] = onlyEndings
		case c.Created && c.NewMode != source.Submodule:
			found[c.Path] = unaccounted
		}
	}
	f.account(found)
	if len(found) == len(f.changed) { // then they are the change
		maps.DeleteFunc(found, func(_ string, s sign) bool { return s > ignored })
	}
	return found
}

// unnamed returns the new code that belongs only by where it lies. It is committed, and may yet be scratch work.
// A Go file needs no naming in a package that was there.
func (f facts) unnamed(found suspects) (names []string) {
	before := neighboursOf(f.before)
	kept := list.Where(f.changed, func(c source.Change) bool { _, suspect := found[c.Path]; return !suspect })
	for _, c := range kept {
		dir := path.Dir(c.Path)
		inPackage := source.LanguageOf(c.Path) == source.Go && slices.ContainsFunc(f.before, func(name string) bool { return path.Dir(name) == dir && path.Ext(name) == ".go" })
		if !c.Created || dir == "." || !c.IsCode() || source.RoleOf(c.Path) == source.Test || source.IsHarness(c.Path) || inPackage || ledger.Covers(f.Named, c.Path) || f.isMoved(c) {
			continue
		}
		others := list.Where(kept, func(other source.Change) bool { return other.Path != c.Path })
		if len(others) > 0 && !before.isNamedIn(f.words()+"\n"+addedLines(others), c) {
			names = append(names, c.Path)
		}
	}
	return names
}

func (f facts) words() string { return f.Asked + "\n" + f.Said + "\n" + f.Message }

func withoutCR(content string) string { return strings.ReplaceAll(content, "\r\n", "\n") }

func (f facts) changes(is func(source.Change) bool) bool { return slices.ContainsFunc(f.changed, is) }

// IsHabit reports whether the project itself commits such ignored files as name, in its folder. Has says which of ignored it has.
func IsHabit(name string, ignored []string, has func(string) bool) bool {
	return slices.ContainsFunc(ignored, func(other string) bool {
		return path.Dir(other) == path.Dir(name) && path.Ext(other) == path.Ext(name) && has(other)
	})
}

// account clears the new files that belong, and then those that these account for.
func (f facts) account(found suspects) {
	p, words := neighboursOf(f.before), f.words()
	for fresh := list.Where(f.changed, func(c source.Change) bool { _, suspect := found[c.Path]; return !suspect }); ; words = "" {
		for _, c := range fresh {
			p.add(c.Path)
		}
		code := addedLines(fresh)
		fresh = list.Where(f.changed, func(c source.Change) bool {
			return found[c.Path] == unaccounted && (p.isNamedIn(words, c) || p.isNamedIn(code, c) || p.fits(c, f.Planned) || f.isMoved(c))
		})
		if len(fresh) == 0 {
			return
		}
		for _, c := range fresh {
			delete(found, c.Path)
		}
	}
}

func addedLines(files []source.Change) string {
	var added strings.Builder
	for _, c := range files {
		if len(c.New) > largest || isBinary(c.New) {
			continue
		}
		lines := strings.Split(c.New, "\n")
		for _, n := range c.Added {
			if n <= len(lines) {
				added.WriteString(lines[n-1] + "\n")
			}
		}
	}
	return added.String()
}

func isBinary(content string) bool {
	return strings.Contains(content[:min(len(content), 8000)], "\x00")
}

// isMoved reports whether a new file may be one that the change deletes.
func (f facts) isMoved(c source.Change) bool {
	return f.changes(func(gone source.Change) bool {
		return gone.Deleted && (gone.Old == c.New || stem(gone.Path) == stem(c.Path) || path.Ext(c.Path) != "" && path.Ext(gone.Path) == path.Ext(c.Path))
	})
}

// neighbours are the files that belong, with their folders, and the extensions at or below each of those.
type neighbours struct {
	files, folders map[string]bool
	kinds          map[[2]string]bool
}

func neighboursOf(files []string) neighbours {
	n := neighbours{kinds: map[[2]string]bool{}, folders: map[string]bool{}, files: map[string]bool{}}
	for _, name := range files {
		n.add(name)
	}
	return n
}

func (n neighbours) add(name string) {
	n.files[name] = true
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		n.folders[dir], n.kinds[[2]string{dir, path.Ext(name)}] = true, true
	}
}

// fits reports whether a file is of a kind that lies where it does. Scratch work lies at the root, where only a few kinds fit.
// Elsewhere much is used with no word of its name and no test, as a migration is, and to drop that is worse than to keep a stray.
func (n neighbours) fits(c source.Change, planned bool) bool {
	dir, copied := path.Dir(c.Path), n.isCopy(c.Path)
	written := (c.Family() != "" || source.IsProse(c.Path)) && !isBinary(c.New) && !copied
	switch {
	case len(c.New) > largest:
		return false
	case source.IsHarness(c.Path), strings.HasPrefix(path.Base(c.Path), ".git"):
		return true
	case dir == ".":
		return written && (planned && !strings.HasPrefix(c.Path, ".") || source.LanguageOf(c.Path) == source.Go || c.IsCode() && source.RoleOf(c.Path) == source.Test)
	case written, source.RoleOf(c.Path) == source.Test && !copied:
		return true
	}
	for dir != "." && !n.folders[dir] {
		dir = path.Dir(dir)
	}
	return n.kinds[[2]string{dir, path.Ext(c.Path)}]
}

// isCopy reports whether name is another file's with something added, as backups and rejected patches are.
func (n neighbours) isCopy(name string) bool {
	dir, base := path.Split(name)
	original := strings.TrimSuffix(base, path.Ext(base))
	return n.files[dir+original] || n.files[dir+strings.TrimPrefix(original, ".")] || strings.HasSuffix(name, "~")
}

// isNamedIn reports whether words have a file's name, or a folder's that is new. Code and prose also go by their stem.
func (n neighbours) isNamedIn(words string, c source.Change) bool {
	names := []string{path.Base(c.Path)}
	if (c.IsCode() || source.IsProse(c.Path)) && !isBinary(c.New) && !n.isCopy(c.Path) {
		names = append(names, stem(c.Path))
	}
	for dir := path.Dir(c.Path); dir != "." && !n.folders[dir]; dir = path.Dir(dir) {
		names = append(names, path.Base(dir))
	}
	return slices.ContainsFunc(names, func(name string) bool { return mentions(words, name) })
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// mentions reports whether name is a word of words, in any case.
func mentions(words, name string) bool {
	word, err := regexp.Compile(`(?i)(^|\W)` + regexp.QuoteMeta(name) + `($|\W)`)
	return err == nil && name != "" && word.MatchString(words)
}
