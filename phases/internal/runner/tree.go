package runner

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/text"
	"okstra/internal/workspace"
)

// A Tree describes content, and names no folder. Two that come to the same files are the same tree.
type Tree struct {
	// It begins as Commit, which is an id, or else as Marked, which may hold uncommitted work.
	Commit string
	Marked workspace.Content
	// Base, if known, is the commit before the change. Services run from its files.
	Base string
	// Paths, which are files or folders, are as they are in the commit From. Then Written is laid over them.
	From    string
	Paths   []string
	Written map[string]string
	// OnlyTests promises that Paths and Written change nothing that an install reads.
	OnlyTests bool
	// Setup makes all that ready to build.
	Setup config.Worktree
	// Altered is written after the set-up, so trees that differ only here share one.
	Altered map[string]string
}

// A request is a command whose tree has been worked out.
type request struct {
	Command
	// holds names all that a checkout's state depends on once it is set up.
	holds string
	// laid lists the files that Paths really changes.
	laid    []string
	allowed config.Sandbox
	// trial marks a run that only finds out what the command needs.
	trial bool
}

func (r *Runner) request(ctx context.Context, c Command) (request, error) {
	return r.requestUnder(ctx, c, r.allowed, false)
}

// salt sets apart what runs in another sandbox.
func salt(allowed config.Sandbox) string { return strings.Join(allowed.Lines(), "\n") }

func (r *Runner) requestUnder(ctx context.Context, c Command, allowed config.Sandbox, trial bool) (request, error) {
	q, t := request{Command: c, allowed: allowed, trial: trial}, c.Tree
	content := t.Marked.ID()
	if t.Commit != "" {
		files, err := r.listing(ctx, t.Commit)
		if err == nil && len(t.Paths) > 0 {
			var theirs map[string]string
			theirs, err = r.listing(ctx, t.From)
			files, q.laid = overlay(files, theirs, t.Paths)
		}
		if err != nil {
			return q, err
		}
		content = digest(files)
	}
	q.holds = digest(content, t.Written, t.Setup.Setup, t.Setup.Copy, fmt.Sprint(c.Author, salt(allowed)+r.servicesSalt(ctx, t), trial))
	return q, nil
}

// key names all that the result depends on.
func (q request) key() string {
	key := q.keyOf(q.Line)
	if len(q.Tree.Altered) > 0 {
		key = "altered-" + q.holds + "-" + digest(q.Line, q.Folder, q.Tree.Altered)
	}
	if q.Again > 0 {
		key += fmt.Sprint("-again-", q.Again)
	}
	return key
}

// keyOf is the key of a line on the tree before it is altered. Each begins with unaltered.
func (q request) keyOf(line string) string { return q.unaltered() + digest(line, q.Folder) }
func (q request) unaltered() string        { return "command-" + q.holds + "-" }

// digest relies on fmt, which prints a map in the order of its keys.
func digest(parts ...any) string { return text.Digest(fmt.Sprintf("%q", parts)) }

func (r *Runner) listing(ctx context.Context, commit string) (map[string]string, error) {
	if files, read := r.files[commit]; read {
		return files, nil
	}
	files, err := git.Repo{Dir: r.journal.Store.Root()}.Listing(ctx, commit)
	if err == nil {
		r.files[commit] = files
	}
	return files, err
}

// overlay returns the listing ours with paths as they are in theirs, and the files that this changes.
func overlay(ours, theirs map[string]string, paths []string) (files map[string]string, changed []string) {
	files = maps.Clone(ours)
	for _, side := range []map[string]string{ours, theirs} {
		for name := range side {
			covers := func(p string) bool { return path.Clean(p) == "." || strings.HasPrefix(name+"/", path.Clean(p)+"/") }
			if files[name] == theirs[name] || !slices.ContainsFunc(paths, covers) {
				continue
			}
			if files[name], changed = theirs[name], append(changed, name); theirs[name] == "" {
				delete(files, name)
			}
		}
	}
	return files, changed
}
