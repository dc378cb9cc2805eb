package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// bubblewrapArgs builds a root that has only what the rules name.
func (b *Box) bubblewrapArgs(dir string) []string {
	args := []string{"--unshare-all", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--bind", b.temp, "/tmp"}
	if b.Network {
		args = append(args, "--share-net")
	}
	if b.Serves && os.Geteuid() == 0 {
		args = append(args, "--unshare-user", "--uid", strconv.Itoa(nobody), "--gid", strconv.Itoa(nobody))
	}
	var last []string
	pinned := map[string]bool{}
	for i, r := range b.rules {
		// A mount point cannot be renamed, so neither can the folders that lead to what is kept.
		var above []string
		for dir := filepath.Dir(r.path); r.access == frozen && dir != "/" && !pinned[dir] && b.rules[:i].at(filepath.Dir(dir)) == writable; dir = filepath.Dir(dir) {
			above, pinned[dir] = append([]string{"--bind", dir, dir}, above...), true
		}
		switch args = append(args, above...); {
		case r.access == writable && isDevice(r.path):
			args = append(args, "--dev-bind", r.path, r.path)
		case r.access == writable:
			args = append(args, "--bind", r.path, r.path)
		case r.access != hidden:
			args = append(args, "--ro-bind", r.path, r.path)
		case r.isDir:
			args, last = append(args, "--tmpfs", r.path), append(last, "--remount-ro", r.path)
		default:
			args = append(args, "--dev-bind", "/dev/null", r.path)
		}
	}
	links := map[string]string{}
	for _, path := range slices.Concat(system, b.Read, b.Write, []string{dir}) {
		linksTo(path, links)
	}
	for _, link := range slices.Sorted(maps.Keys(links)) {
		if a := b.rules.at(link); a == absent || a == hidden {
			args = append(args, "--symlink", links[link], link)
		}
	}
	if b.rules.at("/") == absent {
		last = append(last, "--remount-ro", "/")
	}
	if dir != "" {
		last = append(last, "--chdir", dir)
	}
	return slices.Concat(args, last)
}

func isDevice(path string) bool { return rule{path: "/dev"}.covers(path) }
