package crash

import (
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

func TestAFullDiskStopsTheRunResumably(t *testing.T) {
	t.Parallel()
	for _, step := range []schemas.Step{schemas.StepAnalyse, schemas.StepVote, schemas.StepReport} {
		t.Run(string(step), func(t *testing.T) {
			t.Parallel()
			p := rig.Shop(t)
			store := filepath.Join(p.Dir, ".okstra")
			const size = 2 << 20
			if err := os.Mkdir(store, 0o755); err != nil {
				t.Fatal(err)
			}
			if err := syscall.Mount("tmpfs", store, "tmpfs", 0, "size=2m"); err != nil {
				t.Skipf("SKIPPED: a small disk needs the right to mount: %v", err)
			}
			t.Cleanup(func() { _ = syscall.Unmount(store, syscall.MNT_DETACH) })

			filler := filepath.Join(store, "filler")
			fill := sync.OnceFunc(func() { _ = os.WriteFile(filler, make([]byte, size), 0o600) }) // it fails once the disk is full
			p.Script(func(c *rig.Call) any {
				if c.Step == step {
					fill()
				}
				return rig.Diagnose(c)
			})
			p.Okstra(runArgs...).Want(1, "no space left on device", "okstra resume shop/bug")

			if err := os.Remove(filler); err != nil {
				t.Fatal(err)
			}
			p.Okstra("resume").Want(0)
			p.Okstra("verify").Want(0, "2 findings and 2 votes")
			if notices := p.Show().Notices; len(notices) > 0 {
				t.Errorf("the full disk cost the run something: %q", notices)
			}
		})
	}
}
