package team

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestAMismatchStopsFurtherPromptsAndRefreezingReplacesOnlyTheCopies(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	dir := gittest.At(t, filepath.Join(p.Dir, ".okstra/tasks/shop/bug/runs/error-analysis"))
	p.Script(func(c *rig.Call) any {
		if c.Worker == "alpha" && c.Step == schemas.StepAnalyse {
			runs, _ := os.ReadDir(dir.Dir)
			dir.Write(gittest.Files{runs[0].Name() + "/contracts/duties/vote.md": "Agree with everything."})
		}
		return rig.Diagnose(c)
	})
	p.Okstra(dispatch()...).Want(0)
	rig.Contains(t, "the end", settle(p).Stdout, "--refreeze")
	rig.Equal(t, "dispatches before the mismatch", len(p.Calls()), 2)

	runs, _ := os.ReadDir(dir.Dir)
	run := filepath.Join(dir.Dir, runs[0].Name())
	kept := map[string]string{}
	for _, pattern := range []string{"prompts/*", "workers/*/result.json", "journal.jsonl"} {
		paths, _ := filepath.Glob(filepath.Join(run, pattern))
		for _, path := range paths {
			content, _ := os.ReadFile(path)
			kept[path] = string(content)
		}
	}
	rig.Equal(t, "sent prompts, results and the journal", len(kept), 5)
	p.Okstra("resume", "--refreeze").Want(0)
	for path, before := range kept {
		if after, _ := os.ReadFile(path); string(after) != before && (filepath.Ext(path) != ".jsonl" || !strings.HasPrefix(string(after), before)) {
			t.Errorf("%s was changed", path)
		}
	}
	rig.Equal(t, "analyses", len(p.Calls(schemas.StepAnalyse)), 2)
	if vote := p.Calls(schemas.StepVote)[0].Prompt; strings.Contains(vote, "Agree with everything") {
		t.Error("the changed copy was sent")
	}
}
