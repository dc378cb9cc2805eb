package workspace

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
)

// KeptRefs starts the names of the refs that keep the commits of the branches whose names start with prefix.
func KeptRefs(prefix string) string {
	return "refs/okstra/kept/" + strings.TrimPrefix(prefix, "okstra/")
}

func refFor(folder, commit string) string { return fmt.Sprintf("%s/%.12s", folder, commit) }

// Keep holds a commit of branch with a ref, so that `git gc` leaves it when the branch is squashed, rebased or deleted.
// The refs that it makes needless are dropped.
func (p Project) Keep(ctx context.Context, branch, commit string) error {
	return p.keep(ctx, branch, commit)
}

// keep carries out other commands on refs at the same time.
func (p Project) keep(ctx context.Context, branch, commit string, commands ...string) error {
	const reason = "okstra: made for a task"
	kept, err := p.repo().Refs(ctx, KeptRefs(branch)+"/")
	if err != nil {
		return err
	}
	if slices.ContainsFunc(kept, func(ref git.Ref) bool { return ref.ID == commit }) {
		return p.repo().UpdateRefs(ctx, reason, commands...)
	}
	commands = append(commands, "update "+refFor(KeptRefs(branch), commit)+" "+commit)
	if len(kept) > 0 {
		// To delete takes the lock on all packed refs. Where that fails, the refs that stay keep nothing more.
		older, _ := p.repo().Git().Line(ctx, "for-each-ref", "--format=delete %(refname)", "--merged", commit, KeptRefs(branch)+"/")
		if older != "" && p.repo().UpdateRefs(ctx, reason, append(commands, older)...) == nil {
			return nil
		}
	}
	return p.repo().UpdateRefs(ctx, reason, commands...)
}

// OnlyKept counts the commits that nothing but the refs of [KeptRefs] holds.
func (p Project) OnlyKept(ctx context.Context, prefix string) (int, error) {
	return p.repo().CountCommits(ctx, "--glob="+KeptRefs(prefix)+"*", "--branches", "--remotes", "--tags")
}

// DropKept deletes the refs of [KeptRefs].
func (p Project) DropKept(ctx context.Context, prefix string) error {
	if !git.DirsOf(p.Dir).Valid() {
		return nil
	}
	commands, err := p.repo().Git().Line(ctx, "for-each-ref", "--format=delete %(refname)", KeptRefs(prefix))
	if err != nil || commands == "" {
		return err
	}
	return p.repo().UpdateRefs(ctx, "okstra: deleted with its task", commands)
}

// A Stray is a commit that was made in a tree but not on its branch, and is now kept in the project.
type Stray struct {
	Commit string
	// Was says where it was found, and Submodule in which, if in any.
	Was, Submodule string
	// Ref keeps it, in the repository at Dir.
	Ref, Dir string
}

func (s Stray) String() string {
	where := s.Was
	if s.Submodule != "" {
		where += " of the submodule " + s.Submodule
	}
	return fmt.Sprintf("%.12s (%s) is kept as %s in %s", s.Commit, where, s.Ref, s.Dir)
}

// keepStrays keeps the commits that only the tree has, or only its submodules.
func (p Project) keepStrays(ctx context.Context, s tree, branch string) (strays []Stray, err error) {
	if s.whole() {
		if strays, err = p.keepFrom(ctx, s.Repo, KeptRefs(branch), "", "refs/heads/"+branch); err != nil {
			return strays, err
		}
	}
	inner, err := p.keepFromSubmodules(ctx, s.Dir, "", branch)
	return append(strays, inner...), err
}

// keepFromSubmodules keeps each commit in the operator's own copy of its submodule, where `git submodule update` finds it,
// or else in p. These refs outlast the task, since merged work may point at them.
func (p Project) keepFromSubmodules(ctx context.Context, top, prefix, branch string) (strays []Stray, err error) {
	names, err := treeAt(filepath.Join(top, prefix)).Submodules(ctx)
	for _, name := range names {
		name = path.Join(prefix, name)
		keeper := Project{Dir: filepath.Join(p.Dir, name)}
		if !disk.Exists(filepath.Join(keeper.Dir, ".git")) {
			keeper = p
		}
		own, err := keeper.keepFrom(ctx, git.Repo{Dir: filepath.Join(top, name)}, "refs/okstra/submodules/"+strings.TrimPrefix(branch, "okstra/"), name, "")
		if err != nil {
			return strays, err
		}
		inner, err := p.keepFromSubmodules(ctx, top, name, branch)
		if strays = append(append(strays, own...), inner...); err != nil {
			return strays, err
		}
	}
	return strays, err
}

// keepFrom puts a ref in folder on each tip of from that p lacks, but for the ref called except.
func (p Project) keepFrom(ctx context.Context, from git.Repo, folder, submodule, except string) (strays []Stray, err error) {
	given, folders := disk.Text(filepath.Join(git.DirsOf(from.Dir).Own, givenFile)), []string{"refs/heads"}
	if given != "" { // the tags of a submodule that was fetched are its remote's
		folders = append(folders, "refs/tags")
	}
	tips, err := from.Refs(ctx, folders...)
	if err != nil {
		return nil, err
	}
	if branch, _ := from.Branch(ctx); branch == "" {
		head, _ := from.Head(ctx) // one that cannot be read has nothing to keep
		tips = append(tips, git.Ref{Name: "HEAD", ID: head})
	}
	for _, id := range stashOf(ctx, from) {
		tips = append(tips, git.Ref{Name: "the stash", ID: id})
	}
	for _, tip := range tips {
		if tip.Name == except || strings.Contains(given, tip.ID) {
			continue
		}
		commit, err := from.Resolve(ctx, tip.ID)
		if err != nil || !p.lacks(ctx, from, commit) {
			continue
		}
		stray := Stray{Commit: commit, Was: refInWords(tip.Name), Submodule: submodule, Ref: refFor(folder, commit), Dir: p.Dir}
		if err := p.takeObjects(ctx, from, commit); err != nil {
			return strays, fmt.Errorf("keep commit %.12s of %s: %w", commit, from.Dir, err)
		}
		if err := p.repo().Git().Run(ctx, "update-ref", stray.Ref, commit); err != nil {
			return strays, err
		}
		strays = append(strays, stray)
	}
	return strays, ctx.Err()
}

// stashOf lists the commits of a repository's stash, newest first.
func stashOf(ctx context.Context, repo git.Repo) []string {
	if refs, _ := repo.Refs(ctx, "refs/stash"); len(refs) == 0 {
		return nil
	}
	stash, _ := repo.Git().Offline().Output(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--") // it may have just been dropped
	return strings.Fields(stash)
}

// lacks reports whether no ref of p holds a commit of from, nor a remote that from has fetched. In doubt it does.
func (p Project) lacks(ctx context.Context, from git.Repo, commit string) bool {
	if fetched, _ := from.IsPushed(ctx, commit); fetched {
		return false
	}
	unheld, err := p.seeing(from).Output(ctx, "rev-list", "--max-count=1", commit, "--ignore-missing", "--not", "--all", "--")
	return unheld != "" || err != nil
}

// seeing runs git in p with the objects of other in view.
func (p Project) seeing(other git.Repo) git.Runner {
	objects := filepath.Join(git.DirsOf(other.Dir).Own, "objects")
	if strings.Contains(objects, ":") {
		objects = strconv.Quote(objects)
	}
	return p.repo().Git().Offline().With("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + objects)
}

// takeObjects copies into p what it needs of from's objects to have commit. Unlike a fetch, it reads none of from's refs or config.
func (p Project) takeObjects(ctx context.Context, from git.Repo, commit string) error {
	if err := from.HandOverLargeFiles(); err != nil {
		return err
	}
	g := p.seeing(from)
	needed, err := g.Output(ctx, "rev-list", "--objects", commit, "--ignore-missing", "--not", "--all", "--")
	if err != nil || needed == "" {
		return err
	}
	return g.Reading(needed).Run(ctx, "pack-objects", "--quiet", filepath.Join(git.DirsOf(p.Dir).Common, "objects", "pack", "pack"))
}
