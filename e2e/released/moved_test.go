package released

import (
	"os"
	"path/filepath"
	"testing"

	"okstra/e2e/internal/rig"
)

func TestAnInterruptedRunGoesOnAfterItsProjectWasMoved(t *testing.T) {
	before := first.upgraded(t)
	moved := filepath.Join(before.folder.Dir, "moved")
	must(t, os.Rename(before.Dir, moved))
	for _, c := range interruptions {
		t.Run(c.task, func(t *testing.T) {
			p := first.projectIn(t, before.folder.Dir)
			p.Dir, p.Cwd = moved, moved
			if c.answer != nil {
				p.Okstra(append([]string{"answer", c.task}, c.answer...)...).Want(0)
			}
			p.Okstra("resume", c.task).Want(c.code)
			rig.Equal(t, "the verdict", p.Show(c.task).Verdict, c.verdict)
			if c.then != nil {
				c.then(t, p)
			}
		})
	}
}
