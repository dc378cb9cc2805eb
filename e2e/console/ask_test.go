package console

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/report/ask"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// replying cites one line that is there and one that is not.
func replying(c *rig.Call) any {
	if c.Step != ask.Step {
		return rig.Diagnose(c)
	}
	return ask.Answer{Summary: "Because count is 0.", Evidence: []schemas.Citation{
		{Path: "cart.go", Line: 4, Quote: "return total / count"}, {Path: "cart.go", Line: 2, Quote: "const guardAgainstZero = true"},
	}}
}

func TestAskingByCommand(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(replying)
	p.Okstra("run", "error-analysis", rig.Brief, "--task", task).Want(0)
	stored := func() string {
		manifest, _ := os.ReadFile(filepath.Join(p.Dir, ".okstra", "tasks", task, "task.json"))
		return string(manifest) + p.Okstra("show", "--json").Want(0).Stdout + p.Okstra("list", task, "--json").Want(0).Stdout
	}
	before := stored()

	reply := p.Okstra("ask", "--finding", "f-001", "why zero?").Want(0).Stdout
	rig.Contains(t, "the reply", reply, "why zero?", "Because count is 0.", "✓ cart.go:4 · ok", "✗ cart.go:2 · not-found")
	calls := p.Calls(ask.Step)
	rig.Equal(t, "dispatches", len(calls), 1)
	rig.Contains(t, "the prompt", calls[0].Prompt, "why zero?", "F-001", "An empty cart divides by zero.", "read-only")
	if calls[0].Dir == p.Dir {
		t.Error("the worker ran in the operator's checkout")
	}

	for _, refused := range [][]string{{}, {task}, {" "}, {"--finding", "F-099", "why?"}, {"--worker", "nobody", "why?"}, {"shop/none", "why?"}} {
		p.Okstra(append([]string{"ask"}, refused...)...).Want(2)
	}
	p.Script(func(c *rig.Call) any {
		gittest.At(t, c.Dir).Write(gittest.Files{"cart.go": "package changed\n"})
		return replying(c)
	})
	rig.Contains(t, "the refusal", p.Okstra("ask", task, "and now?", "--worker", "gamma").Want(1).Stderr, "not kept", "cart.go")
	p.Script(func(*rig.Call) any { return ask.Answer{} })
	rig.Contains(t, "the refusal", p.Okstra("ask", "nothing to say?").Want(1).Stderr, "No worker gave a valid answer")
	rig.Equal(t, "the task", stored(), before)

	p.Okstra("rename", task, "cart").Want(0)
	var kept []ask.Reply
	if err := json.Unmarshal([]byte(p.Okstra("ask", "shop/cart", "--list", "--json").Want(0).Stdout), &kept); err != nil || len(kept) != 1 {
		t.Fatalf("%d replies are kept, want 1: %v", len(kept), err)
	}
	rig.Equal(t, "what was kept", kept[0].About.String()+" "+kept[0].Finding+" "+kept[0].Summary, "shop/cart error-analysis #1 F-001 Because count is 0.")
}

func TestAskingByKey(t *testing.T) {
	d := sit(t)
	release := d.hold(ask.Step, replying)
	d.analyse("--backend", "pty")
	d.see(completed)
	d.press("a", "Ask about the report")
	d.Type("why zero?")
	d.press("Enter", "A worker is reading")
	d.press("Escape", "q quit")
	release()
	d.see("The reply on " + task + " has come")

	d.press("v", "enter finding")
	d.press("a", "Ask about F-001", "why zero?", "Because count is 0.", "✓ cart.go:4")
	d.Type("is it the only place?")
	d.press("Enter", "On F-001 of error-analysis #1", "enter ask")
	d.press("Escape", "enter finding")
	d.press("Escape", completed, "s start implementation-option-selection")
	d.quit(0)
}
