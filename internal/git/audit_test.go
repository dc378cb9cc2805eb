package git_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"okstra/internal/git"
	"okstra/internal/testkit/gittest"
)

func TestAuditSeesAndRestoreUndoes(t *testing.T) {
	for name, c := range map[string]struct {
		act  func(gittest.Repo)
		want git.Changes
	}{
		"an edit of the same size":      {func(at gittest.Repo) { at.Write(files{"a": "b"}) }, git.Changes{Changed: []string{"a"}}},
		"the operator's untracked file": {func(at gittest.Repo) { at.Write(files{oddName: "x"}) }, git.Changes{Changed: []string{oddName}}},
		"a deletion":                    {func(at gittest.Repo) { check(os.RemoveAll(at.Dir + "/dir")) }, git.Changes{Changed: []string{"dir/b"}}},
		"a mode":                        {func(at gittest.Repo) { check(os.Chmod(at.Dir+"/a", 0o755)) }, git.Changes{Changed: []string{"a"}}},
		"a stray":                       {func(at gittest.Repo) { at.Write(files{"new/x": ""}) }, git.Changes{Strays: []string{"new/x"}}},
		"a stash":                       {func(at gittest.Repo) { at.Git("stash") }, git.Changes{Changed: []string{oddName}}},
		"a commit":                      {func(at gittest.Repo) { at.Commit("x", nil) }, git.Changes{HeadMoved: true}},
		"a new branch":                  {func(at gittest.Repo) { at.Git("switch", "-c", "x") }, git.Changes{HeadMoved: true}},
		"a touch":                       {func(at gittest.Repo) { at.Write(files{"a": "a"}) }, git.Changes{}},
		"a hidden edit": {func(at gittest.Repo) {
			at.Git("update-index", "--assume-unchanged", "a")
			at.Write(files{"a": "hidden"})
		}, git.Changes{Changed: []string{"a"}}},
		"a hidden stray": {func(at gittest.Repo) { at.Write(files{"dir/.gitignore": "x\n", "dir/x": ""}) }, git.Changes{Strays: []string{"dir/.gitignore"}}},
		"a file made a folder": {func(at gittest.Repo) {
			check(os.Remove(at.Dir + "/a"))
			at.Write(files{"a/x": ""})
		}, git.Changes{Changed: []string{"a"}, Strays: []string{"a/x"}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, at := gittest.New(t, files{"a": "a", "dir/b": "b"}), newDir(t)
			r.Write(files{oddName: "untracked"})
			var journaled git.Snapshot
			check(json.Unmarshal(must(json.Marshal(snapshotOf(t, r.Dir, at))), &journaled))
			status := at.Git("status", "--short", "--branch")

			c.act(at)
			got := must(git.Audit(t.Context(), at.Dir, journaled.Baseline))
			equal(t, c.want.Changed != nil, got.Diff != "")
			got.Diff = ""
			equal(t, c.want, got)

			check(git.Restore(t.Context(), at.Dir, journaled.Baseline))
			equal(t, content(r.Dir), content(at.Dir))
			equal(t, status, at.Git("status", "--short", "--branch"))
		})
	}
}

func TestMarkOfAWorktreeOnABranch(t *testing.T) {
	r, at, ctx := gittest.New(t, files{"a": "a", "b": "b"}), newDir(t), t.Context()
	r.Git("worktree", "add", "--quiet", "-b", "stage", at.Dir)
	at.Write(files{"a": "staged", "b": "unstaged", "c": "untracked", ".env": "copied"})
	at.Git("add", "a")
	want, status := content(at.Dir), at.Git("status", "--short", "--branch")
	baseline := must(git.Mark(ctx, at.Dir, []string{".env"}))
	equal(t, status, at.Git("status", "--short", "--branch"))
	equal(t, git.Changes{}, must(git.Audit(ctx, at.Dir, baseline)))

	at.Commit("by a verifier", files{"c": "edited"})
	must(git.Mark(ctx, at.Dir, nil)) // an earlier baseline outlasts a later one
	equal(t, []string{"c"}, must(git.Audit(ctx, at.Dir, baseline)).Changed)
	check(git.Restore(ctx, at.Dir, baseline))
	equal(t, want, content(at.Dir))
	equal(t, status, at.Git("status", "--short", "--branch"))
	equal(t, r.Head(), at.Head())
}

func TestAuditIgnoresTheOperatorsSettings(t *testing.T) {
	r, at := gittest.New(t, files{"한글": "old\n"}), newDir(t)
	ran := trap(t, r)
	snapshot := snapshotOf(t, r.Dir, at)
	at.Write(files{"한글": "new\n", "stray": ""})
	changes := must(git.Audit(t.Context(), at.Dir, snapshot.Baseline))
	if !strings.HasSuffix(changes.Diff, "--- a/한글\n+++ b/한글\n@@ -1 +1 @@\n-old\n+new\n") {
		t.Errorf("diff: %q", changes.Diff)
	}
	equal(t, []string{"stray"}, changes.Strays)
	check(git.Restore(t.Context(), at.Dir, snapshot.Baseline))
	absent(t, ran)
}

func TestADeletedSubmoduleIsAChange(t *testing.T) {
	r, at := withSubmodule(t), newDir(t)
	snapshot := snapshotOf(t, r.Dir, at)
	check(os.RemoveAll(at.Dir + "/vendor"))
	equal(t, []string{"vendor/lib"}, must(git.Audit(t.Context(), at.Dir, snapshot.Baseline)).Changed)
	snapshotOf(t, r.Dir, at)
	equal(t, content(r.Dir), content(at.Dir))
}
