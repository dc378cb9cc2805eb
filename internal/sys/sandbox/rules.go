package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
)

// system lists what every process may read. It has no folder in which servers put their sockets.
var system = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys", "/snap",
	"/nix/store", "/gnu/store", "/run/current-system", "/etc/resolv.conf", "/etc/localtime",
	"/var/lib/alternatives", "/var/lib/ca-certificates", "/var/cache/fontconfig",
	"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/Library", "/Applications", "/var/db", "/var/select",
}

// systemSecrets lie inside those. The first are open only to root.
var (
	rootSecrets   = []string{"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private", "/etc/krb5.keytab"}
	systemSecrets = []string{"/Library/Keychains", "/usr/local/var", "/opt/homebrew/var"}
)

// Of two accesses to one path, the later one here holds.
type access int

const (
	absent access = iota
	readable
	writable
	frozen
	hidden
)

// A rule's path exists, and has no symlink in it.
type rule struct {
	path   string
	access access
	isDir  bool
}

// rules are sorted so that a folder comes before what it holds, and each one changes what the earlier ones say.
type rules []rule

func (p Policy) rules(temp string) (kept rules) {
	var all rules
	add := func(a access, paths ...string) {
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
				all = append(all, rule{disk.Resolved(path), a, info.IsDir()})
			}
		}
	}
	add(readable, slices.Concat(system, p.Read)...)
	add(writable, append(slices.Clone(p.Write), temp)...)
	add(frozen, p.Keep...)
	add(hidden, slices.Concat(systemSecrets, p.Hide)...)
	if os.Geteuid() == 0 {
		add(hidden, rootSecrets...)
	}
	slices.SortFunc(all, func(a, b rule) int { return cmp.Or(strings.Compare(a.path, b.path), int(b.access-a.access)) })
	for _, r := range slices.CompactFunc(all, func(a, b rule) bool { return a.path == b.path }) {
		switch around := kept.at(r.path); {
		case r.access == around:
		case r.access == readable && (around == writable || around == frozen):
		case r.access == frozen && around != writable:
		case r.access == hidden && around == absent:
		default:
			kept = append(kept, r)
		}
	}
	return kept
}

func (all rules) at(path string) access {
	for _, r := range slices.Backward(all) {
		if r.covers(path) {
			return r.access
		}
	}
	return absent
}

func (r rule) covers(path string) bool { return r.path == "/" || disk.Within(path, r.path) }

// Reads reports whether a process under p can read path.
func (p Policy) Reads(path string) bool {
	a := p.rules("").at(disk.Resolved(path))
	return a != absent && a != hidden
}

// Writes reports whether a process under p can change path.
func (p Policy) Writes(path string) bool { return p.rules("").at(disk.Resolved(path)) == writable }

// linksTo adds to found the symlinks that are followed on the way to path, with their targets.
func linksTo(path string, found map[string]string) {
	for ; filepath.IsAbs(path) && path != "/"; path = filepath.Dir(path) {
		target, err := os.Readlink(path)
		if err != nil {
			continue
		}
		link := filepath.Join(disk.Resolved(filepath.Dir(path)), filepath.Base(path))
		if _, seen := found[link]; !seen {
			if found[link] = target; !filepath.IsAbs(target) {
				target = filepath.Join(filepath.Dir(link), target)
			}
			linksTo(target, found)
		}
	}
}
