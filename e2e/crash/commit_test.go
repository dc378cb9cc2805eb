package crash

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// newLittered scripts a fix whose author leaves a stray, and whose hooks change its files and its message.
func newLittered(t *testing.T) *rig.Project {
	p := rig.New(t, gittest.Files{"double.sh": "echo $1\n"})
	p.Configure("workers: [alpha]\nmutation: off")
	for event, script := range map[string]string{"pre-commit": "echo '# formatted' >>double.sh; git add double.sh", "commit-msg": `printf '\nChange-Id: I1\n' >>"$1"`} {
		p.Write(gittest.Files{".git/hooks/" + event: "#!/bin/sh\n" + script + "\n"})
		if err := os.Chmod(filepath.Join(p.Dir, ".git/hooks", event), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepExecute {
			return rig.Raw(`{"findings": []}`)
		}
		gittest.At(t, c.Dir).Write(gittest.Files{"double.sh": "echo $(($1 * 2))\n", "double_test.sh": `[ "$(sh double.sh 2)" = 4 ]` + "\n", "scratch.txt": "x\n"})
		return rig.Raw(`{"summary": "Double it.", "commitMessage": "fix: double", "test": {"command": "sh double_test.sh"}}`)
	})
	return p
}

func TestCrashSweepOfACommitWithStraysAndHooks(t *testing.T) {
	t.Parallel()
	committed := func(p *rig.Project) string {
		return p.Git("log", "--format=%B", "--patch", "main..okstra/calc/double/fix")
	}
	whole := newLittered(t)
	whole.Okstra(fixing...).Want(0, "scratch.txt")
	rig.Contains(t, "the commit without a crash", committed(whole), "+# formatted", "Change-Id: I1")
	var all []point
	for i, line := range strings.Split(gittest.At(t, whole.RunDir(whole.Show())).Read("journal.jsonl"), "\n") {
		if all != nil || strings.Contains(line, `"batch-closed"`) {
			all = append(all, point{event: i + 1})
		}
		if strings.Contains(line, "commit/hooked") {
			break
		}
	}
	for _, at := range sample(seeded(t), all, 2) {
		t.Run(fmt.Sprint("event ", at.event), func(t *testing.T) {
			t.Parallel()
			p := newLittered(t)
			usual := p.Env
			p.Env = append(at.env(), usual...)
			p.Okstra(fixing...).Want(-1)
			p.Env = usual
			p.Okstra("resume", "calc/double").Want(0, "scratch.txt")
			rig.Equal(t, "the commit", committed(p), committed(whole))
			rig.Equal(t, "dispatches", len(p.Calls()), 2)
		})
	}
}
