package review

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestUntrackedSecretsReachNoWorker(t *testing.T) {
	p, _ := shop(t)
	password, key := "made-up-"+rand.Text(), "ghp_"+(rand.Text() + rand.Text())[:36]
	p.Write(gittest.Files{"api[1]/.env": "DB_PASSWORD=" + password + "\n", "client.py": "import os\nKEY = '" + key + "'\n"})
	answer := finding(schemas.Claim{
		ID: "1", Title: "A key is written out", Severity: schemas.Major,
		Evidence: []schemas.Citation{{Path: "client.py", Line: 2, Quote: "KEY = '[redacted github-token]'"}, {Path: "client.py", Line: 2, Quote: "KEY = '" + key[:20]}},
	})
	p.Script(func(c *rig.Call) any {
		if _, err := os.Stat(filepath.Join(c.Dir, "api[1]/.env")); err == nil || strings.Contains(c.Prompt, password) || strings.Contains(c.Prompt, key) {
			t.Errorf("a secret reaches %s in the %s step", c.Worker, c.Step)
		}
		if c.Input.TaskType == "review" {
			return answer(c)
		}
		return rig.Diagnose(c)
	})
	const said = "which look like secrets: api[1]/.env"
	p.Okstra("review").Want(1, said, "client.py:2: commit ")
	rig.Equal(t, "the files", reviewed(t, p), "cart.go\nclient.py")
	rig.Contains(t, "the prompt", p.Calls()[0].Prompt, "+KEY = '[redacted github-token]'", "Never write one")
	for _, e := range p.Show().Findings[0].Evidence {
		rig.Equal(t, "a citation", []string{string(e.Check), e.Quote}, []string{string(schemas.CheckOK), "KEY = '[redacted github-token]'"})
	}

	p.Okstra("run", "error-analysis", "The cart crashes.").Want(0, said)
}
