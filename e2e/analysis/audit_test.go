package analysis

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestWorkersSeeUncommittedWorkInASnapshotThatIsReused(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	for _, content := range []string{"first", "second"} {
		p.Write(gittest.Files{"notes.txt": content})
		p.Script(unless("alpha", schemas.StepAnalyse, func(c *rig.Call) any {
			rig.Equal(t, "the untracked file", gittest.At(t, c.Dir).Read("notes.txt"), content)
			return rig.Diagnose(c)
		}))
		analyse(p).Want(0)
	}
	calls := p.Calls()
	rig.Equal(t, "the second run's tree", calls[len(calls)-1].Dir, calls[0].Dir)
}

func TestAChangedFileViolatesTheContract(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(unless("beta", schemas.StepAnalyse, func(c *rig.Call) any {
		gittest.At(t, c.Dir).Write(gittest.Files{"cart.go": "tampered\n"})
		return rig.Diagnose(c)
	}))
	analyse(p).Want(1, "changed cart.go")

	report, original := p.Show(), rig.ShopFiles()["cart.go"]
	rig.Equal(t, "status", report.Status, schemas.ContractViolated)
	rig.Contains(t, "the saved diff", gittest.At(t, p.RunDir(report)).Read("violation-analyse.diff"), "+tampered")
	rig.Equal(t, "the snapshot", gittest.At(t, p.Calls()[0].Dir).Read("cart.go"), original)
	rig.Equal(t, "the checkout", p.Read("cart.go"), original)
	rig.Equal(t, "dispatches", len(p.Calls()), 2)
	p.Okstra("verify").Want(0)
}

func TestAStrayFileIsRemovedAndNoted(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(unless("beta", schemas.StepAnalyse, func(c *rig.Call) any {
		gittest.At(t, c.Dir).Write(gittest.Files{"scratch.txt": "x"})
		return rig.Diagnose(c)
	}))
	analyse(p).Want(0, "Stray files were removed after the analyse step: scratch.txt")
	if _, err := os.Stat(filepath.Join(p.Calls()[0].Dir, "scratch.txt")); err == nil {
		t.Error("the stray file is still there")
	}
}

// fakeClaude puts a program called claude on PATH that plays back one stream, whatever it is asked.
func fakeClaude(t *testing.T, p *rig.Project, command string) {
	t.Helper()
	stream := `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"` + command + `"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"done"}]}}
{"type":"result","is_error":false,"total_cost_usd":0.6,"usage":{"input_tokens":900,"output_tokens":100},"structured_output":{"findings":[],"votes":[],"summary":"Nothing."}}`
	gittest.At(t, p.Home).Write(gittest.Files{"bin/claude": "#!/bin/sh\nhead -n 1 >/dev/null\ncat <<'END'\n" + stream + "\nEND\n"})
	p.Env = append(p.Env, "PATH="+filepath.Join(p.Home, "bin")+":"+os.Getenv("PATH"))
}

func TestAForbiddenCommandViolatesTheContract(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	fakeClaude(t, p, "grep 'git push' README.md")
	analyse(p, "--workers", "alpha,beta,claude").Want(0)
	fakeClaude(t, p, "cd sub && git push origin main")
	analyse(p).Want(1, "claude ran a command that pushes")
}

func TestASpentBudgetPausesBeforeTheNextBatch(t *testing.T) {
	t.Parallel()
	for _, budget := range []string{"$0.50", "1k"} {
		p := rig.Shop(t)
		fakeClaude(t, p, "ls")
		analyse(p, "--workers", "alpha,claude", "--budget", budget).Want(3, "user-confirm C-001 The budget of "+budget+" is spent")
		rig.Equal(t, "dispatches", len(p.Show().Timeline), 2)

		p.Okstra("answer", "bug", "C-001", "stop").Want(0)
		p.Okstra("resume").Want(130)
		p.Okstra("resume").Want(3, "C-002")
		p.Okstra("answer", "bug", "C-002", "finish").Want(0)
		p.Okstra("run", "--task", "bug").Want(3, "The vote left F-001 unverified")

		report := p.Show()
		rig.Equal(t, "claude's tokens, over an analysis and two rounds", worker(report, "claude").Usage.Tokens(), 3000)
		rig.Equal(t, "alpha's cost", worker(report, "alpha").Usage.Cost, nil)
	}
}

func TestOnlyTheLeadCanReproduce(t *testing.T) {
	t.Parallel()
	for repro, want := range map[string]bool{"": false, "no-such-program": false, "echo boom; echo x > cart.go; exit 3": true} {
		p := rig.Shop(t)
		p.Script(unless("report-writer", schemas.StepReport, func(*rig.Call) any {
			draft := rig.Diagnosis()
			draft.Body.Reproduced = true
			return draft
		}))
		analyse(p, "--repro", repro).Want(0)
		var body schemas.Diagnosis
		if err := json.Unmarshal(p.Show().Body, &body); err != nil {
			t.Fatal(err)
		}
		rig.Equal(t, "reproduced by "+repro, body.Reproduced, want)
		rig.Equal(t, "git status", p.Git("status", "--porcelain"), "")
		if want {
			rig.Contains(t, "the prompt", p.Calls()[0].Prompt, "boom", "[exit code 3]")
		}
	}
}

func TestNoSecretIsStored(t *testing.T) {
	t.Parallel()
	const secret = "sk-made-up-0123456789"
	p := rig.Shop(t)
	p.Env = append(p.Env, "SHOP_API_KEY="+secret)
	p.Write(gittest.Files{"key.txt": "key = " + secret + "\n"})
	p.Git("add", "key.txt") // untracked, it would not reach the workers at all
	p.Script(func(c *rig.Call) any {
		rig.Contains(t, "the worker's environment", strings.Join(c.Env, "\n"), secret)
		c.Say("the key is " + secret)
		if c.Step != schemas.StepAnalyse {
			return asking(schemas.BlocksNothing)(c)
		}
		claim := rig.Claim("1", "leaks "+secret)
		claim.Evidence = []schemas.Citation{{Path: "key.txt", Line: 1, Quote: "key = " + secret}}
		return schemas.Analysis{Findings: []schemas.Claim{claim}}
	})
	p.Okstra("run", "error-analysis", "x", "--repro", "curl -H "+secret).Want(2, "holds a secret")
	p.Okstra("run", "error-analysis", "fails with "+secret, "--repro", "env").Want(0)
	report := p.Show()
	p.Okstra("answer", report.Task, "C-001", "use "+secret).Want(0)
	rig.Equal(t, "a quote with a secret", report.Findings[0].Evidence[0].Check, schemas.CheckOK)

	err := filepath.WalkDir(filepath.Join(p.Dir, ".okstra"), func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(path+string(data), secret) {
			t.Errorf("%s holds the secret", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
