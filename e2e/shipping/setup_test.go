package shipping

import (
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/gittest"
	"okstra/internal/workspace"
)

func TestAStageIsSetUpOnceAndGCRemovesWhatWasKept(t *testing.T) {
	s := newShop(t)
	if !workspace.ShowsReads(s.Home) {
		t.Skip("this file system keeps no times of access")
	}
	s.Commit("build: a manifest", gittest.Files{"deps.txt": "a", ".gitignore": "deps\n"})
	s.propose(planOf(stage(1)))
	s.Allow(s.Home)
	s.Configure("workers: [alpha, beta]\nworktree: {setup: 'pwd >>" + filepath.Join(s.Home, "setups") + "; cp deps.txt deps'}\nqa: {test: 'test -f deps && touch trace'}")
	s.implement("--approve").Want(0)
	where := gittest.At(t, s.Home).Read("setups")
	rig.Equal(t, "setups", strings.Count(where, "\n"), 1)

	s.Okstra("gc", "--yes").Want(0, "pool/checkouts/1", "pool/setups")
	rig.Equal(t, "the checkout being there", disk.Exists(strings.TrimSpace(where)), false)
}
