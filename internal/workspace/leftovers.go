package workspace

import (
	"path"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
)

// Keep says which of the files that commands have left may stay.
type Keep struct {
	// Caches are the folders that say so with a CACHEDIR.TAG, as Cargo's target does.
	Caches bool
	// By lists the commands whose files stay.
	By []string
	// Builds are compiled files, with the new folders that they lie in, and what has replaced a file of those commands.
	Builds bool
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
