package toolchain

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// Confined commands keep what they download and compile on a shelf: a folder of okstra's that is laid out like a home folder.
// What the operator has downloaded already is lent to it as links, so it is there without being writable.

// shelved lists the parts of a confined command's home that outlast it.
var shelved = []string{
	".cache", "Library/Caches", "go/pkg", ".cargo/registry", ".cargo/git", ".npm", ".yarn/berry", ".bun/install",
	".local/share/uv", pnpmHome, ".nuget", ".pub-cache", ".bundle/cache", ".hex/packages", ".ivy2/cache",
	".m2/repository", ".m2/wrapper", gradleCaches, ".gradle/wrapper", ".gradle/jdks",
}

// A store is a folder of downloads that can be lent.
type store struct {
	// path is its place on a shelf, and in the operator's home unless variable names another. Then it is the part below that.
	path, variable, below string
	// usedBy matches a file of the projects that need it.
	usedBy string
	// depth is where folders are lent whole. With 0 those are that have a version in their name.
	depth int
}

const (
	everyFile = 99
	// inPlace is for downloads that a set-up names by their path. Later shelves may read them there, and get no links.
	inPlace = -1
)

var userCache = map[bool]string{false: ".cache", true: "Library/Caches"}[runtime.GOOS == "darwin"]

var stores = []store{
	{path: goModules, variable: "GOMODCACHE", usedBy: "go.mod"},
	{".cargo/registry/index", "CARGO_HOME", "registry/index", "Cargo.toml", everyFile},
	{".cargo/registry/cache", "CARGO_HOME", "registry/cache", "Cargo.toml", 2},
	{".cargo/registry/src", "CARGO_HOME", "registry/src", "Cargo.toml", 2},
	{".cargo/git/db", "CARGO_HOME", "git/db", "Cargo.toml", everyFile},
	{".cargo/git/checkouts", "CARGO_HOME", "git/checkouts", "Cargo.toml", 2},
	{".npm/_cacache/content-v2", "npm_config_cache", "_cacache/content-v2", "package-lock.json", everyFile},
	{path: ".yarn/berry/cache", usedBy: "yarn.lock", depth: inPlace},
	{".cache/node/corepack", "COREPACK_HOME", "", "package.json", 3},
	{userCache + "/ms-playwright", "PLAYWRIGHT_BROWSERS_PATH", "", "playwright.config.*", 1},
	{".cache/puppeteer", "PUPPETEER_CACHE_DIR", "", "package.json", 2},
	{userCache + "/Cypress", "CYPRESS_CACHE_FOLDER", "", "cypress.config.*", 1},
	{userCache + "/pip/http-v2", "PIP_CACHE_DIR", "http-v2", "*.py", everyFile},
	{uvPythons, "UV_PYTHON_INSTALL_DIR", "", "uv.lock", 1},
	{userCache + "/pre-commit", "PRE_COMMIT_HOME", "", ".pre-commit-config.yaml", 1},
	{".gradle/wrapper/dists", "GRADLE_USER_HOME", "wrapper/dists", "gradlew", everyFile},
	{gradleCaches + "/modules-2/files-2.1", "GRADLE_USER_HOME", "caches/modules-2/files-2.1", "*.gradle*", 4},
	{path: ".m2/repository", usedBy: "pom.xml", depth: everyFile},
	{".nuget/packages", "NUGET_PACKAGES", "", "*.*proj", 2},
}

const (
	goSettings   = ".config/go/env"
	goModules    = "go/pkg/mod"
	pnpmHome     = ".local/share/pnpm"
	gradleCaches = ".gradle/caches"
	uvPythons    = ".local/share/uv/python"
)

// operators returns where the operator has s.
func (s store) operators(env environment) string {
	env = env.withGoSettings()
	home, gopath := env.get("HOME"), cmp.Or(env.list("GOPATH")...)
	switch named := env.get(s.variable); {
	case filepath.IsAbs(named):
		return filepath.Join(named, s.below)
	case s.path == goModules && gopath != "":
		return filepath.Join(gopath, "pkg/mod")
	case strings.HasPrefix(s.path, ".cache/") && env.get("XDG_CACHE_HOME") != "":
		return filepath.Join(env.get("XDG_CACHE_HOME"), strings.TrimPrefix(s.path, ".cache/"))
	default:
		return filepath.Join(home, s.path)
	}
}

// Caches are the shelves of one project.
type Caches struct {
	// Dir holds them, and Root is the operator's checkout.
	Dir, Root string
	Environ   []string
	// used lists the stores that the project has a use for.
	used []store
}

// A Shelf is written by one kind of command. Each is lent the downloads of those before it, and runs nothing that a later one left.
type Shelf int

// The shelves: of set-ups that have the operator's logins, of the commands that a verdict rests on, and of workers and their claims.
const (
	LoginsShelf Shelf = iota
	ChecksShelf
	WorkersShelf
)

func (c Caches) shelf(s Shelf) string {
	return filepath.Join(c.Dir, [...]string{"logins", "checks", "workers"}[s])
}

// sources lists, for each store that the project uses, the folders that are lent to a shelf.
func (c Caches) sources(to Shelf) map[store][]string {
	all := map[store][]string{}
	for _, s := range c.used {
		if s.depth != inPlace {
			all[s] = []string{s.operators(c.Environ)}
		}
		for earlier := range to {
			if disk.Below(c.shelf(earlier), s.path) {
				all[s] = append(all[s], filepath.Join(c.shelf(earlier), s.path))
			}
		}
	}
	return all
}

// Stock brings a shelf up to date with what can be lent to it. What it fails to lend is only downloaded again.
func (c Caches) Stock(to Shelf) error {
	if err := os.MkdirAll(c.shelf(to), 0o700); err != nil {
		return err
	}
	shelf, err := os.OpenRoot(c.shelf(to)) // commands write there, so no link in it is followed out of it
	if err != nil {
		return err
	}
	defer shelf.Close()
	for _, name := range shelved {
		_ = shelf.MkdirAll(name, 0o755)
	}
	for s, folders := range c.sources(to) {
		for _, from := range folders {
			if s.depth != inPlace {
				s.lend(shelf, from, s.path, 1)
			}
		}
	}
	return nil
}

// notLent matches what a tool writes in place, and what may hold a login.
var notLent = text.Pattern(`(\.lock|\.lck|/\.links|/FETCH_HEAD|/@v/list|/cache/(lock|vcs)|/_remote\.repositories|\.lastUpdated|/resolver-status\.properties|/maven-metadata[^/]*)$`)

func (s store) lend(parent *os.Root, from, name string, depth int) {
	entries, _ := os.ReadDir(from)
	if len(entries) > 0 {
		_ = parent.MkdirAll(name, 0o755)
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return
	}
	defer dir.Close()
	there := map[string]bool{}
	own, _ := fs.ReadDir(dir.FS(), ".")
	for _, entry := range own {
		if there[entry.Name()] = true; entry.Type()&fs.ModeSymlink != 0 && !exists(filepath.Join(dir.Name(), entry.Name())) {
			there[entry.Name()] = dir.Remove(entry.Name()) != nil // its lender has dropped it
		}
	}
	for _, entry := range entries {
		name := entry.Name()
		whole := depth == s.depth || s.depth == 0 && strings.Index(name, "@") > 0
		switch {
		case notLent().MatchString(filepath.Join(from, name)):
		case entry.IsDir() && !whole:
			s.lend(dir, filepath.Join(from, name), name, depth+1)
		case !there[name] && entry.Type()&fs.ModeSymlink == 0:
			_ = dir.Symlink(filepath.Join(from, name), name)
		}
	}
}
