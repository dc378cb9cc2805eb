package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/services"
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
	// Setup makes all that ready to build.
	Setup config.Worktree
	// Altered is written after the set-up and the lines of After, so trees that differ only here share those, and what they have compiled.
	// If a command of the project's then passes on something that was built from the unaltered files, it is run again with all built anew.
	Altered map[string]string
}

// A request is a command whose tree has been worked out.
type request struct {
	Command
	// files has the mode and object of each file before the alterations, and layout names them.
	files  map[string]string
	layout string
	// holds names all that a checkout's state depends on once it is set up.
	holds string
	// content is what it begins as.
	content workspace.Content
	// laid lists the files that Paths really changes.
	laid    []string
	allowed config.Sandbox
	// trial marks a run that only finds out what the command needs.
	trial bool
	// scratch, unless empty, marks an altered tree that is built from scratch. It names the tree that was altered.
	scratch string
	// services, once it is about to run, are those of the lines before it too.
	services *services.Plan
}

func (r *Runner) request(ctx context.Context, c Command) (request, error) {
	return r.requestUnder(ctx, c, r.allows(), false)
}

// salt sets apart what runs in another sandbox.
func salt(allowed config.Sandbox) string { return strings.Join(allowed.Lines(), "\n") }

func (r *Runner) requestUnder(ctx context.Context, c Command, allowed config.Sandbox, trial bool) (request, error) {
	q, t := request{Command: c, content: r.contentOf(c.Tree), allowed: allowed, trial: trial}, c.Tree
	var err error
	if t.Commit == "" {
		q.files, err = r.markedListing(ctx, t.Marked)
	} else if q.files, err = r.listing(ctx, t.Commit); err == nil && len(t.Paths) > 0 {
		var theirs map[string]string
		theirs, err = r.listing(ctx, t.From)
		q.files, q.laid = overlay(q.files, theirs, t.Paths)
	}
	if err != nil {
		return q, err
	}
	content, _ := r.stamps.get(digest("files", t.Commit, t.From, t.Paths, t.Marked.ID()), func() (string, error) { return digest(q.files), nil })
	if len(t.Written) > 0 {
		q.files = maps.Clone(q.files)
	}
	for name, written := range t.Written {
		q.files[name] = "written " + digest(written)
	}
	q.layout = digest(content, t.Written, fmt.Sprint(t.Commit == ""))
	q.holds = digest(q.layout, t.Setup.Setup, t.Setup.Copy, fmt.Sprint(c.Author, salt(allowed)+r.servicesSalt(ctx, t), trial))
	return q, nil
}

// fromScratch returns q with its alterations made before the set-up.
func (r *Runner) fromScratch(ctx context.Context, q request) (request, error) {
	c := q.Command
	c.After, c.Tree.Altered, c.Tree.Written = r.needed(q), nil, map[string]string{}
	maps.Copy(c.Tree.Written, q.Tree.Written)
	maps.Copy(c.Tree.Written, q.Tree.Altered)
	anew, err := r.requestUnder(ctx, c, q.allowed, q.trial)
	anew.scratch = q.holds
	return anew, err
}

// sources names all that has a hand in what q builds: its commits, what no commit accounts for, and its surroundings.
// Those tell apart a stranger's downloads, and a trial that had the operator's secrets.
func (r *Runner) sources(q request) []string {
	t := q.Tree
	sources := []string{cmp.Or(t.Commit, "marked "+t.Marked.ID())}
	if t.From != "" {
		sources = append(sources, t.From)
	} else if len(t.Written) > 0 && q.scratch == "" {
		sources = append(sources, "written "+q.layout)
	}
	for i, source := range sources {
		if draft, ok := r.drafts.Load(source); ok {
			sources[i] = draft.(string)
		}
		if source == r.Uncommitted && !r.Stranger { // each state of it grows out of the last
			sources[i] = "uncommitted"
		}
	}
	if q.Author == Claim {
		sources = append(sources, "claims")
	}
	return append(sources, "in "+r.surroundings(q))
}

// key names all that the result depends on.
func (q request) key() string {
	if q.Again > 0 {
		return fmt.Sprint(q.maker(), "-again-", q.Again)
	}
	return q.maker()
}

// maker is the key under which a checkout knows what the command has left.
func (q request) maker() string {
	if len(q.Tree.Altered) > 0 {
		return "altered-" + digest(q.holds, q.Line, q.Folder, q.Tree.Altered)
	}
	return q.keyOf(q.Line)
}

const unalteredPrefix = "command-"

// keyOf is the key of a line on the tree before it is altered.
func (q request) keyOf(line string) string { return unalteredPrefix + digest(q.holds, line, q.Folder) }

// digest relies on fmt, which prints a map in the order of its keys. It is too long for anyone to find two trees that share one.
func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}

func (r *Runner) listing(ctx context.Context, commit string) (map[string]string, error) {
	return r.files.get(commit, func() (map[string]string, error) { return git.Repo{Dir: r.journal.Store.Root()}.Listing(ctx, commit) })
}

// markedListing stands for each repository inside by one entry.
func (r *Runner) markedListing(ctx context.Context, c workspace.Content) (map[string]string, error) {
	return r.files.get("marked "+c.ID(), func() (map[string]string, error) {
		files, err := git.Repo{Dir: c.From}.Listing(ctx, c.Baseline.Tree)
		for name, inner := range c.Baseline.Nested {
			files[name] = submoduleMode + workspace.Content{Baseline: inner}.ID()
		}
		return files, err
	})
}

// How the entries of a listing begin that are no plain files.
const (
	linkMode      = "120000 "
	submoduleMode = "160000 "
)

func (r *Runner) contentOf(t Tree) workspace.Content {
	if t.Commit == "" {
		return t.Marked
	}
	return workspace.Content{From: r.journal.Store.Root(), Baseline: workspace.Baseline{Head: t.Commit}}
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
