package console

import (
	"path/filepath"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

func (d *desk) demoFix() (origin gittest.Repo) {
	d.t.Helper()
	d.project.Configure("") // so that the panes' teardown is asked about, as it is by default
	dir := gittest.TempDir(d.t)
	d.Start("env", "PATH="+only(d.t, "sh", "git", "tmux", "grep"), rig.Binary, "demo", "--fast", "--dir", dir)
	d.see("Ship the fix", "Own checks", "✗ failed", "› 1 push", listening)
	return gittest.At(d.t, filepath.Join(dir, "origin.git"))
}

func TestAFixTakesThreeKeys(t *testing.T) {
	d := sit(t)
	origin := d.demoFix()
	d.press("Enter", "Keep or clean the panes?", "c clean")
	d.press("c", completed, "q quit")
	d.quit(0)
	rig.Contains(t, "the origin's history", origin.Git("log", "--all", "--format=%s"), "fix: refuse an empty cart")
}

func TestTheModalOfAFix(t *testing.T) {
	d := sit(t)
	origin := d.demoFix()
	d.press("Right", "[Diff]", `echo "400 cart is empty"`)
	d.press("Right", "[Pull request]", "## Problem")
	d.press("4", "› 4 take-")
	d.press("Enter", "okstra would have picked", listening)
	d.press("Escape", "Own checks", "to decide")
	rig.Equal(t, "okstra's branches on the remote", origin.Git("for-each-ref", "refs/heads/okstra"), "")
}
