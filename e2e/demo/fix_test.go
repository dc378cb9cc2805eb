package demo

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
)

func TestTheDemoOpensOnAFixOfTwoRounds(t *testing.T) {
	t.Parallel()
	p, result := play(t)
	result.Want(0)
	report := p.Show()
	var body struct {
		Candidates []struct {
			Verdict       string
			Picked        bool
			Passes, Fails []string
		}
	}
	if err := json.Unmarshal(report.Body, &body); err != nil || len(body.Candidates) != 2 {
		t.Fatalf("%v: %s", err, report.Body)
	}
	for _, c := range body.Candidates {
		if c.Verdict != "PASS" || (len(c.Passes) == 1) != c.Picked || (len(c.Fails) == 1) == c.Picked {
			t.Errorf("only the matrix should tell the candidates apart: %+v", c)
		}
	}

	run := filepath.Join(p.Cwd, ".okstra/tasks/shop/fix/runs/fix/001")
	journal, _ := os.ReadFile(filepath.Join(run, "journal.jsonl"))
	rig.Equal(t, "rounds", strings.Count(string(journal), `"type":"batch-opened"`), 2)
	prompts, _ := filepath.Glob(filepath.Join(run, "prompts/*.md"))
	rig.Equal(t, "dispatches", len(prompts), 4)
	size := 0
	for _, path := range prompts {
		prompt, _ := os.ReadFile(path)
		size += len(prompt)
	}
	if t.Logf("%d bytes of prompts", size); size > 30_000 {
		t.Error("that is over 30 kB")
	}
}
