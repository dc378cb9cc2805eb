package git_test

import (
	"strings"
	"testing"

	"okstra/internal/list"
	"okstra/internal/testkit/gittest"
)

func TestWhoseCommitsABranchHas(t *testing.T) {
	// Each row is git commands in a clone on its own branch. The other clone's commits have the operator's name, but for sam's.
	for name, c := range map[string]struct {
		commands string
		foreign  bool
	}{
		"its own":                     {"", false},
		"amended":                     {"commit --amend -m new", false},
		"pushed and fetched":          {"push origin own; fetch origin", false},
		"with the trunk merged":       {"fetch origin; merge --no-edit origin/main", false},
		"rebased on the trunk":        {"pull --rebase origin main", false},
		"with the forge's merge":      {"pull --ff-only origin updated", false},
		"with no reflog":              {"reflog expire --expire=all --all", false},
		"fetched":                     {"fetch origin; switch forged", true},
		"fetched as a pull request":   {"fetch origin refs/pull/1/head:pr; switch pr", true},
		"fetched with no ref":         {"fetch origin refs/pull/1/head; checkout FETCH_HEAD; fetch origin main", true},
		"fetched, and built on":       {"fetch origin; switch forged; commit --allow-empty -m more", true},
		"fetched, and rebased":        {"fetch origin; switch forged; rebase own", true},
		"fetched, and amended":        {"fetch origin; switch forged; commit --amend --no-edit --allow-empty", true},
		"amended to itself":           {"fetch origin; switch forged; update-ref -m commit·(amend):·forged HEAD HEAD", true},
		"pulled in":                   {"pull --no-rebase --no-edit origin refs/pull/1/head", true},
		"picked":                      {"fetch origin; cherry-pick origin/sams", true},
		"a merge with its own lines":  {"pull --ff-only origin smuggled", true},
		"another's, with no log left": {"fetch origin; switch sams; update-ref -d refs/remotes/origin/sams; reflog expire --expire=all --all", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := gittest.New(t, files{"a": "a"})
			r.Git("config", "user.name", "Test")
			r.Git("config", "user.email", "test@example.invalid")
			origin := r.AddOrigin()
			r.Git("switch", "-qc", "own")
			r.Commit("own", files{"own": "own"})
			other := gittest.At(t, gittest.TempDir(t))
			other.Git("clone", "-q", "--branch=own", r.Dir, ".")
			other.Git("switch", "-q", "main")
			other.Commit("trunk", files{"trunk": "trunk"})
			other.Git("switch", "-qc", "forged")
			other.Commit("forged", files{"forged": "forged"})
			other.Git("switch", "-qc", "sams", "main")
			other.Write(files{"a": "sam's"})
			other.Git("commit", "-qam", "sam's", "--author=Sam <sam@example.invalid>")
			other.Git("switch", "-qc", "updated", "own")
			other.Git("merge", "-q", "--no-edit", "main")
			other.Git("switch", "-qc", "smuggled")
			other.Write(files{"a": "smuggled"})
			other.Git("commit", "-qa", "--amend", "--no-edit")
			other.Git("push", "-q", origin.Dir, "main", "forged", "sams", "updated", "smuggled", "forged:refs/pull/1/head")

			r.Git("fetch", "-q", "origin", "main")
			for command := range strings.SplitSeq(c.commands, ";") {
				if command != "" {
					r.Git(list.Map(strings.Fields(command), strings.NewReplacer("·", " ").Replace)...)
				}
			}
			authors := must(open(t, r).OtherAuthors(t.Context(), r.Head(), []string{r.Git("rev-parse", "origin/main")}))
			equal(t, c.foreign, authors != nil)
		})
	}
}
