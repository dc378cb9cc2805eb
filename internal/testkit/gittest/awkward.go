package gittest

import (
	"path/filepath"
	"testing"
)

// Trap sets up r as an awkward operator might. The returned file appears if any program of theirs runs.
func Trap(t *testing.T, r Repo) string {
	tools := At(t, TempDir(t))
	ran := filepath.Join(tools.Dir, "ran")
	for _, name := range []string{"post-checkout", "pre-commit", "prepare-commit-msg", "post-commit", "post-merge", "reference-transaction", "post-index-change", "tool"} {
		tools.Write(Files{name: "#!/bin/sh\necho $0 >>'" + ran + "'\nexit 1\n"})
	}
	tool := filepath.Join(tools.Dir, "tool")
	tools.Write(Files{"config": "[core]\nhooksPath=" + tools.Dir + "\nfsmonitor=" + tool + "\nquotePath=true\n[color]\nui=always\ndiff=always\n" +
		"[diff]\nnoprefix=true\nexternal=" + tool + "\n[status]\nshowUntrackedFiles=no\n[hook \"any\"]\ncommand=" + tool + "\nevent=pre-commit\nevent=post-checkout\nevent=post-index-change\nevent=reference-transaction\n[merge]\nff=false\n"})
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(tools.Dir, "config"))
	t.Setenv("GIT_DIR", filepath.Join(r.Dir, ".git"))
	t.Setenv("GIT_INDEX_FILE", ran)
	t.Setenv("GIT_EXTERNAL_DIFF", tool)
	t.Setenv("LANG", "ko_KR.UTF-8")
	return ran
}

// BranchOff commits on a new branch from main, and goes back.
func (r Repo) BranchOff(name string, commits ...Files) string {
	r.Git("switch", "--quiet", "-c", name, "main")
	for _, changed := range commits {
		r.Commit(name, changed)
	}
	r.Git("switch", "--quiet", "main")
	return r.Git("rev-parse", name)
}
