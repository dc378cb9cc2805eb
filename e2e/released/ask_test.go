package released

import (
	"os"
	"path/filepath"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/report/ask"
)

func TestEveryReportCanBeAskedAbout(t *testing.T) {
	t.Parallel()
	p := first.copied(t)
	p.Script(func(c *rig.Call) any {
		if files, _ := filepath.Glob(filepath.Join(c.Dir, "*")); len(files) == 0 {
			t.Errorf("the worker has no code in %s", c.Dir)
		}
		return ask.Answer{Summary: "It is as the report says."}
	})
	listed, asked := p.Okstra("list", "--json").Want(0).Stdout, map[string]bool{}
	for _, r := range first.storedRuns(t) {
		if !r.finished() || asked[r.taskType()] {
			continue
		}
		asked[r.taskType()] = true
		p.Okstra("ask", r.task(), "--type", r.taskType(), "why?").Want(0, "It is as the report says.")
		p.wantAsStored(r)
	}
	rig.Equal(t, "dispatches", len(p.Calls()), 12)
	rig.Equal(t, "the list", p.Okstra("list", "--json").Want(0).Stdout, listed)
	p.wantJournalsAsStored()
	for _, c := range p.Calls() {
		if _, err := os.Stat(c.Dir); err == nil && filepath.Base(filepath.Dir(c.Dir)) == "scratch" {
			t.Errorf("%s was left behind", c.Dir)
		}
	}
}
