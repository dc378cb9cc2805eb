package git

import (
	"context"
	"path"
	"slices"
	"strings"
)

// ownDir holds okstra's records, which are no part of the project.
const ownDir = ".okstra"

// status is how a worktree differs from its index and HEAD.
type status struct {
	head    string // "" with no commit
	branch  string // "" when detached
	entries []entry
}

type entry struct {
	path      string
	untracked bool
	unstaged  bool // differs from the index
	added     bool // in the index and not in HEAD
	deleted   bool
	repo      bool // a submodule, or an untracked repository
}

// pathField is where the path stands in each kind of porcelain v2 record.
var pathField = map[byte]int{'?': 1, '1': 8, 'u': 10}

// status leaves out okstra's own folder, and untracked paths under those of copied.
func (g runner) status(ctx context.Context, copied []string) (status, error) {
	records, err := g.records(ctx, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
	if err != nil {
		return status{}, err
	}
	var s status
	for _, record := range records {
		if head, ok := strings.CutPrefix(record, "# branch.oid "); ok && head != "(initial)" {
			s.head = head
		}
		if branch, ok := strings.CutPrefix(record, "# branch.head "); ok && branch != "(detached)" {
			s.branch = branch
		}
		if e, ok := parseEntry(record); ok && !within(e.path, ownDir) && (!e.untracked || !matchesAny(e.path, copied)) {
			s.entries = append(s.entries, e)
		}
	}
	return s, nil
}

func parseEntry(record string) (entry, bool) {
	at, ok := pathField[record[0]]
	if !ok {
		return entry{}, false
	}
	fields := strings.SplitN(record, " ", at+1)
	name, isRepo := strings.CutSuffix(fields[at], "/")
	if record[0] == '?' {
		return entry{path: name, untracked: true, repo: isRepo}, true
	}
	const absent, gitlink = "000000", "160000"
	state, mode := fields[1], fields[5] // the mode in the worktree
	if record[0] == 'u' {
		mode = fields[6]
	}
	return entry{path: name, unstaged: state[1] != '.', deleted: mode == absent, added: state[0] == 'A', repo: mode == gitlink}, true
}

func (s status) paths(keep func(entry) bool) []string {
	var paths []string
	for _, e := range s.entries {
		if keep(e) {
			paths = append(paths, e.path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// stage makes the index hold the worktree's version of each file that s names.
func (g runner) stage(ctx context.Context, s status) error {
	if gone := s.paths(func(e entry) bool { return e.deleted }); gone != nil {
		if err := g.readingPaths(gone).run(ctx, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return err
		}
	}
	if present := s.paths(func(e entry) bool { return !e.deleted && !e.repo }); present != nil {
		return g.readingPaths(present).run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	}
	return nil
}

func within(name, dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }

// matchesAny reports whether name, or a folder above it, is one of patterns.
func matchesAny(name string, patterns []string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		for _, pattern := range patterns {
			if ok, _ := path.Match(path.Clean(pattern), name); ok {
				return true
			}
		}
	}
	return false
}
