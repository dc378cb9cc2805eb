package git_test

import (
	"strings"
	"testing"

	"okstra/internal/git"
	"okstra/internal/testkit/gittest"
)

func TestRewordLeavesWhatIsNotTheBranchsOwn(t *testing.T) {
	r := gittest.New(t, files{"a": "a"})
	repo, since := git.Repo{Dir: r.Dir}, r.Head()
	r.Commit("on the trunk", files{"b": "b"})
	r.Git("switch", "--quiet", "--create", "okstra/work")
	r.Commit("KEPT", files{"c": "c"})
	r.Commit("one\n\nbody", files{"d": "d"})
	head := r.Commit("TWO", files{"e": "e"})

	reworded := must(repo.Reword(t.Context(), "okstra/work", since, head, strings.ToUpper))
	equal(t, "TWO |ONE BODY\n|KEPT |on the trunk |", strings.ReplaceAll(r.Git("log", "--format=%s %b|", since+".."+reworded), "|\n", "|"))
	equal(t, r.Git("rev-parse", head+"^{tree}", head+"~2"), r.Git("rev-parse", reworded+"^{tree}", reworded+"~2"))
	equal(t, reworded, must(repo.Reword(t.Context(), "okstra/work", since, reworded, strings.ToUpper)))
}
