package git

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// KeptRefs starts the names of the refs that keep the commits of the branches whose names start with prefix.
func KeptRefs(prefix string) string {
	return "refs/okstra/kept/" + strings.TrimPrefix(prefix, "okstra/")
}

func refFor(folder, commit string) string { return fmt.Sprintf("%s/%.12s", folder, commit) }

// Keep holds a commit of branch with a ref, so that `git gc` leaves it when the branch is squashed, rebased or deleted.
// The refs that it makes needless are dropped.
func (r Repo) Keep(ctx context.Context, branch, commit string) error {
	ref := refFor(KeptRefs(branch), commit)
	older, err := r.git().output(ctx, "for-each-ref", "--format=%(refname)", "--merged", commit, KeptRefs(branch)+"/")
	if err != nil || strings.Contains(older, ref+"\n") {
		return err
	}
	if err := r.git().run(ctx, "update-ref", ref, commit); err != nil {
		return err
	}
	_ = r.deleteRefs(ctx, strings.Fields(older)) // one that stays keeps nothing more
	return nil
}

func (r Repo) deleteRefs(ctx context.Context, refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	return r.git().reading("delete "+strings.Join(refs, "\ndelete ")+"\n").run(ctx, "update-ref", "--stdin")
}

// OnlyKept counts the commits that nothing but the refs of [KeptRefs] holds.
func (r Repo) OnlyKept(ctx context.Context, prefix string) (int, error) {
	return r.countCommits(ctx, "--glob="+KeptRefs(prefix)+"*", "--branches", "--remotes", "--tags")
}

// DropKept deletes the refs of [KeptRefs].
func (r Repo) DropKept(ctx context.Context, prefix string) error {
	refs, err := r.git().output(ctx, "for-each-ref", "--format=%(refname)", KeptRefs(prefix))
	if notARepository(err) || errors.Is(err, ErrNotInstalled) {
		return nil
	} else if err != nil {
		return err
	}
	return r.deleteRefs(ctx, strings.Fields(refs))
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
func (r Repo) keepStrays(ctx context.Context, s separate, branch string) (strays []Stray, err error) {
	if s.whole() {
		if strays, err = r.keepFrom(ctx, s.Repo, KeptRefs(branch), "", "refs/heads/"+branch); err != nil {
			return strays, err
		}
	}
	inner, err := r.keepFromSubmodules(ctx, s.Dir, "", branch)
	return append(strays, inner...), err
}

// keepFromSubmodules keeps each commit in the operator's own copy of its submodule, where `git submodule update` finds it,
// or else in r. These refs outlast the task, since merged work may point at them.
func (r Repo) keepFromSubmodules(ctx context.Context, top, prefix, branch string) (strays []Stray, err error) {
	names, err := submodules(ctx, filepath.Join(top, prefix))
	for _, name := range names {
		name = path.Join(prefix, name)
		keeper := Repo{Dir: filepath.Join(r.Dir, name)}
		if !exists(filepath.Join(keeper.Dir, ".git")) {
			keeper = r
		}
		own, err := keeper.keepFrom(ctx, Repo{Dir: filepath.Join(top, name)}, "refs/okstra/submodules/"+strings.TrimPrefix(branch, "okstra/"), name, "")
		if err != nil {
			return strays, err
		}
		inner, err := r.keepFromSubmodules(ctx, top, name, branch)
		if strays = append(append(strays, own...), inner...); err != nil {
			return strays, err
		}
	}
	return strays, err
}

// keepFrom puts a ref in folder on each tip of from that r lacks, but for the ref called except.
func (r Repo) keepFrom(ctx context.Context, from Repo, folder, submodule, except string) (strays []Stray, err error) {
	given := readFile(filepath.Join(openTree(from.Dir).gitDir, givenFile))
	args := []string{"for-each-ref", "--format=%(objectname) %(refname)", "refs/heads"}
	if given != "" { // the tags of a submodule that was fetched are its remote's
		args = append(args, "refs/tags")
	}
	refs, err := from.git().output(ctx, args...)
	if err != nil {
		return nil, err
	}
	stash, _ := from.git().output(ctx, "log", "--walk-reflogs", "--format=%H the stash", "refs/stash", "--") // fails when there is none
	if on, _ := from.git().line(ctx, "symbolic-ref", "--quiet", "HEAD"); on == "" {
		head, _ := from.Head(ctx) // one that cannot be read has nothing to keep
		refs += head + " HEAD\n"
	}
	for line := range strings.Lines(refs + stash) {
		id, was, _ := strings.Cut(strings.TrimSpace(line), " ")
		if was == except || was == "" || strings.Contains(given, id) {
			continue
		}
		commit, err := from.Resolve(ctx, id)
		if err != nil || !r.lacks(ctx, from, commit) {
			continue
		}
		stray := Stray{Commit: commit, Was: refInWords(was), Submodule: submodule, Ref: refFor(folder, commit), Dir: r.Dir}
		if err := r.takeObjects(ctx, from, commit); err != nil {
			return strays, fmt.Errorf("keep commit %.12s of %s: %w", commit, from.Dir, err)
		}
		if err := r.git().run(ctx, "update-ref", stray.Ref, commit); err != nil {
			return strays, err
		}
		strays = append(strays, stray)
	}
	return strays, ctx.Err()
}

// lacks reports whether no ref of r holds a commit of from, nor a remote that from has fetched. In doubt it does.
func (r Repo) lacks(ctx context.Context, from Repo, commit string) bool {
	if fetched, _ := from.IsPushed(ctx, commit); fetched {
		return false
	}
	unheld, err := r.seeing(from).output(ctx, "rev-list", "--max-count=1", commit, "--ignore-missing", "--not", "--all", "--")
	return unheld != "" || err != nil
}

// seeing runs git in r with the objects of other in view.
func (r Repo) seeing(other Repo) runner {
	objects := filepath.Join(openTree(other.Dir).gitDir, "objects")
	if strings.Contains(objects, ":") {
		objects = strconv.Quote(objects)
	}
	return r.git().offline().with("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + objects)
}

// takeObjects copies into r what it needs of from's objects to have commit. Unlike a fetch, it reads none of from's refs or config.
func (r Repo) takeObjects(ctx context.Context, from Repo, commit string) error {
	g := r.seeing(from)
	needed, err := g.output(ctx, "rev-list", "--objects", commit, "--ignore-missing", "--not", "--all", "--")
	if err != nil || needed == "" {
		return err
	}
	pack, err := r.git().line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "objects/pack/pack")
	if err != nil {
		return err
	}
	return g.reading(needed).run(ctx, "pack-objects", "--quiet", pack)
}
