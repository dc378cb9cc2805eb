package git_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"okstra/internal/git"
	"okstra/internal/testkit/gittest"
)

// Whatever is done to a repository, reading its files gives what git says.
func TestRefsAreReadAsGitReadsThem(t *testing.T) {
	t.Parallel()
	r, ctx, random := gittest.New(t, files{"a": "a"}), git.Remembering(t.Context()), rand.New(rand.NewPCG(1, 2))
	linked := gittest.At(t, gittest.TempDir(t)+"/linked")
	r.Git("worktree", "add", "--quiet", "--detach", linked.Dir)
	commits := []string{r.Head(), r.Commit("second", nil), r.Commit("third", nil)}
	names := []string{"a", "a/b", "한글", "config", "main"}
	for step := range 60 {
		at, name, commit := []gittest.Repo{r, linked}[random.IntN(2)], names[random.IntN(len(names))], commits[random.IntN(len(commits))]
		acts := [][]string{
			{"branch", "--force", name, commit}, {"branch", "--force", name, commit}, {"branch", "-D", name}, {"pack-refs", "--all"},
			{"tag", "--force", "-m", "annotated", name, commit}, {"tag", "-d", name}, {"switch", name}, {"switch", "--detach", commit},
			{"switch", "--orphan", name}, {"symbolic-ref", "refs/remotes/origin/HEAD", "refs/heads/" + name},
		}
		act := acts[random.IntN(len(acts))]
		_, _ = at.Try(act...) // what git refuses leaves a state that is as good a case
		repo, where := git.Repo{Dir: at.Dir}, fmt.Sprintln(step, act)
		for _, ref := range []string{"HEAD", name, "refs/heads/" + name} {
			want, err := at.Try("-c", "core.warnAmbiguousRefs=false", "rev-parse", "--verify", "--quiet", ref+"^{commit}")
			got, unknown := repo.Resolve(ctx, ref)
			if (err == nil) != (unknown == nil) || (err == nil && got != want) {
				t.Errorf("%s%s is %q (%v), and git says %q (%v)", where, ref, got, unknown, want, err)
			}
		}
		var listed []string
		for _, ref := range must(repo.Refs(ctx, "refs/heads", "refs/remotes/", "refs/tags")) {
			listed = append(listed, ref.ID+" "+ref.Name)
		}
		equal(t, where+at.Git("for-each-ref", "--format=%(objectname) %(refname)"), where+strings.Join(listed, "\n"))
		equal(t, where+at.Git("branch", "--show-current"), where+must(repo.Branch(ctx)))
	}
}

func TestRefsInAReftableAreLeftToGit(t *testing.T) {
	t.Parallel()
	r := gittest.At(t, gittest.TempDir(t))
	if _, err := r.Try("init", "--quiet", "--initial-branch=main", "--ref-format=reftable"); err != nil {
		t.Skip("this git has no reftable")
	}
	head, repo := r.Commit("first", files{"a": "a"}), git.Repo{Dir: r.Dir}
	equal(t, head+" main", must(repo.Resolve(t.Context(), "refs/heads/main"))+" "+must(repo.Branch(t.Context())))
	equal(t, []git.Ref{{Name: "refs/heads/main", ID: head}}, must(repo.Refs(t.Context(), "refs/heads")))
}

func TestBranchNamesAreThoseThatGitTakes(t *testing.T) {
	t.Parallel()
	r := gittest.New(t, nil)
	for _, name := range []string{"fix/a", "한글", "a@b", "@", "a.b", "a./b", "", "a b", "a..b", "a/", "/a", "a//b", ".a", "a/.b", "a.", "a.lock", "a.lock/b", "a@{1}", "a~", "a^", "a:b", "a?", "a*", "a[", `a\b`, "a\x7f", "a\n"} {
		_, refused := r.Try("check-ref-format", "refs/heads/"+name)
		if err := (git.Repo{Dir: r.Dir}).CheckBranchName(t.Context(), name); (err == nil) != (refused == nil) {
			t.Errorf("%q: %v, and git says %v", name, err, refused)
		}
	}
}
