package workspace_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"okstra/internal/testkit/gittest"
	"okstra/internal/workspace"
)

func TestAuditSeesAndRestoreUndoes(t *testing.T) {
	for name, c := range map[string]struct {
		act  func(gittest.Repo)
		want workspace.Changes
	}{
		"an edit of the same size":      {func(at gittest.Repo) { at.Write(files{"a": "b"}) }, workspace.Changes{Changed: []string{"a"}}},
		"the operator's untracked file": {func(at gittest.Repo) { at.Write(files{oddName: "x"}) }, workspace.Changes{Changed: []string{oddName}}},
		"a deletion":                    {func(at gittest.Repo) { check(os.RemoveAll(at.Dir + "/dir")) }, workspace.Changes{Changed: []string{"dir/b"}}},
		"a mode":                        {func(at gittest.Repo) { check(os.Chmod(at.Dir+"/a", 0o755)) }, workspace.Changes{Changed: []string{"a"}}},
		"a stray":                       {func(at gittest.Repo) { at.Write(files{"new/x": ""}) }, workspace.Changes{Strays: []string{"new/x"}}},
		"a stash":                       {func(at gittest.Repo) { at.Git("stash") }, workspace.Changes{Changed: []string{oddName}}},
		"a commit":                      {func(at gittest.Repo) { at.Commit("x", nil) }, workspace.Changes{HeadMoved: true}},
		"a new branch":                  {func(at gittest.Repo) { at.Git("switch", "-c", "x") }, workspace.Changes{HeadMoved: true}},
		"a touch":                       {func(at gittest.Repo) { at.Write(files{"a": "a"}) }, workspace.Changes{}},
		"a hidden edit": {func(at gittest.Repo) {
			at.Git("update-index", "--assume-unchanged", "a")
			at.Write(files{"a": "hidden"})
		}, workspace.Changes{Changed: []string{"a"}}},
		"a hidden stray": {func(at gittest.Repo) { at.Write(files{"dir/.gitignore": "x\n", "dir/x": ""}) }, workspace.Changes{Strays: []string{"dir/.gitignore"}}},
		"a file made a folder": {func(at gittest.Repo) {
			check(os.Remove(at.Dir + "/a"))
			at.Write(files{"a/x": ""})
		}, workspace.Changes{Changed: []string{"a"}, Strays: []string{"a/x"}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, at := gittest.New(t, files{"a": "a", "dir/b": "b"}), newDir(t)
			r.Write(files{oddName: "untracked"})
			var journaled workspace.Snapshot
			check(json.Unmarshal(must(json.Marshal(snapshotOf(t, r.Dir, at))), &journaled))
			status := at.Git("status", "--short", "--branch")

			c.act(at)
			got := must(journaled.Tree().Audit(t.Context()))
			equal(t, c.want.Changed != nil, got.Diff != "")
			got.Diff = ""
			equal(t, c.want, got)

			check(journaled.Tree().Restore(t.Context()))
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
	marked := must(projectOf(r, ".env").Mark(ctx, at.Dir))
	equal(t, status, at.Git("status", "--short", "--branch"))
	equal(t, workspace.Changes{}, must(marked.Audit(ctx)))

	at.Commit("by a verifier", files{"c": "edited"})
	must(projectOf(r).Mark(ctx, at.Dir)) // an earlier baseline outlasts a later one
	equal(t, []string{"c"}, must(marked.Audit(ctx)).Changed)
	check(marked.Restore(ctx))
	equal(t, want, content(at.Dir))
	equal(t, status, at.Git("status", "--short", "--branch"))
	equal(t, r.Head(), at.Head())
}

func TestAuditIgnoresTheOperatorsSettings(t *testing.T) {
	r, at := gittest.New(t, files{"한글": "old\n"}), newDir(t)
	ran := gittest.Trap(t, r)
	snapshot := snapshotOf(t, r.Dir, at)
	at.Write(files{"한글": "new\n", "stray": ""})
	changes := must(snapshot.Tree().Audit(t.Context()))
	if !strings.HasSuffix(changes.Diff, "--- a/한글\n+++ b/한글\n@@ -1 +1 @@\n-old\n+new\n") {
		t.Errorf("diff: %q", changes.Diff)
	}
	equal(t, []string{"stray"}, changes.Strays)
	check(snapshot.Tree().Restore(t.Context()))
	absent(t, ran)
}

func TestADeletedSubmoduleIsAChange(t *testing.T) {
	r, at := withSubmodule(t), newDir(t)
	snapshot := snapshotOf(t, r.Dir, at)
	check(os.RemoveAll(at.Dir + "/vendor"))
	equal(t, []string{"vendor/lib"}, must(snapshot.Tree().Audit(t.Context())).Changed)
	snapshotOf(t, r.Dir, at)
	equal(t, content(r.Dir), content(at.Dir))
}
