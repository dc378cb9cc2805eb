package console

import (
	"os"
	"path/filepath"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestKeepingHouse(t *testing.T) {
	d := sit(t)
	d.project.Okstra("run", "error-analysis", rig.Brief, "--task", task).Want(0)
	d.project.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepAnalyse {
			return schemas.Analysis{Findings: []schemas.Claim{rig.Claim("1", "the walrus rounds down")}}
		}
		return rig.Diagnose(c)
	})
	d.project.Okstra("run", "error-analysis", "The total is wrong", "--task", "shop/total").Want(0)
	d.project.Script(rig.Diagnose)
	d.project.Okstra("run", "error-analysis", "--task", "shop/total").Want(0)
	d.okstra()
	d.see("› ✓ The total is wrong", rig.Brief)

	d.press("/", "words of a key")
	d.Type("walrus")
	d.see("F-001 the walrus rounds down")
	d.WaitGone(rig.Brief)
	d.press("Enter", "enter open")
	d.press("Enter", "finding 1 of", "F-001 · the walrus rounds down")
	d.press("Escape", "cause-found")
	d.press("Escape", "clear the search")
	d.press("Escape", rig.Brief)
	d.press("h", "2 runs", "› ✓ error-analysis #2")
	d.press("Up", "› ✓ error-analysis #1")
	d.press("Enter", "cause-found")
	d.press("v", "walrus")
	d.press("Escape", "cause-found")
	d.press("Escape", "2 runs")
	d.press("Escape", "[all 2]")

	d.press("z", "shop/total is archived", "[all 1]", "archived 1")
	d.press("BTab", "[archived 1]", "› ✓ The total is wrong")
	d.press("z", "[archived 0]")
	d.press("Tab", "[all 2]", "› ✓ The total is wrong")

	d.press("r", "Rename shop/total")
	d.Keys("C-u")
	d.Type("bug")
	d.press("Enter", "Not done", task)
	d.press("Escape", "enter rename")
	d.Type("-2")
	d.press("Enter", "The task is now shop/bug-2.", "shop/bug-2  next")

	d.press("x", "Delete shop/bug-2?", "2 runs", "y delete")
	d.press("Escape", "[all 2]", "q quit")
	d.press("x", "y delete")
	d.press("y", "shop/bug-2 is deleted.", "[all 1]")
	d.quit(0)
	d.project.Okstra("show", "shop/bug-2").Want(2)
	d.project.Okstra("show", task).Want(0)
}

func TestAnotherProjectIsAnsweredFromHere(t *testing.T) {
	d := sit(t)
	d.project.Okstra("run", "error-analysis", rig.Brief, "--task", task).Want(0)
	here, there := d.project.Cwd, gittest.New(t, rig.ShopFiles()).Dir
	d.project.Script(asking("Which region?"))
	d.project.Cwd = there
	d.project.Okstra("run", "error-analysis", "The tax is wrong", "--task", task).Want(3)

	other := filepath.Base(there) + ": " + task
	d.okstra()
	d.see("and 1 other project", rig.Brief, "The tax is wrong", "1 needs you")
	d.press("p", "[all 1]", rig.Brief)
	d.press("p", "[all 1]", "The tax is wrong")
	d.press("i", other, "Which region?")
	d.press("Enter", "Question · C-001", listening)
	d.press("Enter", "s start")
	d.hold(schemas.StepAnalyse, planners())
	d.press("s", "implementation-option-selection", "2 running")
	d.press("q", "Quit with 1 live run?", other)
	d.Keys("s")
	d.exits(0)
	rig.Equal(t, "the run there", d.project.Show().Status, schemas.Cancelled)
	d.project.Cwd = here
	rig.Equal(t, "the run here", d.project.Show().TaskType, "error-analysis")
}

func TestAlwaysAndAuto(t *testing.T) {
	d := sit(t)
	d.project.Configure("workers: [alpha, beta]")
	d.project.Script(planners())
	d.okstra("run", "requirements-discovery", rig.Brief, "--task", task)
	d.see("Keep or clean", "a always")
	d.press("a", "[✓] Always")
	d.press("c", "teardown: clean", "s start implementation-option-selection")
	saved, _ := os.ReadFile(filepath.Join(d.project.Home, ".config", "okstra", "config.yaml"))
	rig.Contains(t, "the operator's config", string(saved), "teardown: clean", "workers: [alpha, beta]")

	d.press("g", "Pick a direction", listening)
	d.press("Enter", "Plan · "+task, deciding)
	d.press("Escape", "implementation-planning · auto", "q quit")
	d.press("g", "Auto is off")
	d.quit(3)
	rig.Equal(t, "approved", d.project.Show().Plan.Approved, false)
}
