package listing_test

import (
	"os"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

type listed struct {
	Task     string
	Archived bool
	Match    struct{ Where, Excerpt string }
}

func keys(t *testing.T, p *rig.Project, flags ...string) string {
	t.Helper()
	var keys []string
	for _, task := range decode[[]listed](t, p.Okstra(append([]string{"list", "--json"}, flags...)...).Want(0)) {
		keys = append(keys, task.Task)
	}
	return strings.Join(keys, " ")
}

func TestAnArchivedTaskIsHiddenAndStillFound(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Okstra("run", "error-analysis", "coupons are refused", "--task", "shop/a").Want(0)
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepAnalyse {
			return schemas.Analysis{Findings: []schemas.Claim{rig.Claim("1", "The Größe overflows \x1b[31mbadly")}}
		}
		return rig.Diagnose(c)
	})
	p.Okstra("run", "error-analysis", rig.Brief, "--task", "shop/b").Want(0)

	p.Okstra("archive", "b").Want(0)
	rig.Equal(t, "listed", keys(t, p), "shop/a")
	rig.Equal(t, "with --all", keys(t, p, "--all"), "shop/b shop/a")
	rig.Equal(t, "the task that no name means", p.Show().Task, "shop/a")
	rig.Equal(t, "the archived task", p.Show("b").Status, schemas.Completed)
	for words, want := range map[string]string{"overflows größe": "shop/b", "COUPONS": "shop/a", "division by zero": "shop/b shop/a", "coupons overflows": ""} {
		rig.Equal(t, words, keys(t, p, "--search", words), want)
	}
	if found := p.Okstra("list", "--search", "overflows").Want(0, "(archived)", "error-analysis #1", "F-001").Stdout; strings.Contains(found, "\x1b") {
		t.Errorf("a worker's text reaches the terminal: %q", found)
	}
	p.Okstra("list", "--search", " ").Want(2, "empty")
	p.Okstra("list", "--search", "two", "words").Want(2, "in quotes")

	p.Okstra("rename", "b", "a").Want(2, "there is a task shop/a")
	p.Okstra("rename", "b", "../x").Want(2, "not usable")
	p.Okstra("rename", "b", "c").Want(0, "is now shop/c")
	p.Okstra("rename", "a", "b").Want(2, "earlier key of task shop/c")
	rig.Equal(t, "listed after a rename", keys(t, p), "shop/a")
	p.Okstra("unarchive", "c").Want(0)
	rig.Equal(t, "listed again", keys(t, p), "shop/c shop/a")
	p.Okstra("archive", "a").Want(0)
	p.Okstra("run", "error-analysis", "--task", "a").Want(0)
	rig.Equal(t, "listed after a new run", keys(t, p), "shop/a shop/c")

	for _, name := range []string{"1", "error-analysis#1", "error-analysis #1"} {
		rig.Equal(t, "the run called "+name, p.Show("a", "--run", name).Run, 1)
	}
	rig.Equal(t, "by type and number", p.Show("a", "--type", "error-analysis", "--run", "2").Run, 2)
	p.Okstra("show", "a", "--run", "3").Want(2, "error-analysis#1, error-analysis#2")
}

func TestDeleteWantsATypedYes(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Okstra("run", "error-analysis", rig.Brief, "--task", "shop/a").Want(0)
	p.Write(gittest.Files{".okstra/tasks/shop/a/runs/error-analysis/001/journal.jsonl": "garbage\n"})
	p.Okstra("delete", "", "--yes").Want(2, "empty")
	p.Pipe("yes\n", "delete", "a").Want(3, "--yes")
	server := p.Tmux(80, 24)
	for _, c := range []struct {
		typed, left string
		code        int
	}{{"y", "shop/a", 3}, {"yes", "", 0}} {
		pane := server.Start(rig.Binary, "delete", "a")
		pane.WaitFor("Type yes")
		pane.Type(c.typed)
		pane.Keys("Enter")
		rig.Equal(t, "the exit code after "+c.typed, pane.WaitExit(), c.code)
		rig.Equal(t, "the tasks after "+c.typed, keys(t, p), c.left)
	}
}

func TestTheManagerShowsEveryProject(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Okstra("manager").Want(0, "No project")
	p.Okstra("run", "error-analysis", rig.Brief, "--task", "shop/first").Want(0)
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepReport {
			return rig.Diagnosis(schemas.Question{Statement: "Since when?", Blocks: schemas.BlocksNextPhase})
		}
		return rig.Diagnose(c)
	})
	second := gittest.New(t, rig.ShopFiles())
	p.Cwd = second.Dir
	p.Okstra("run", "error-analysis", rig.Brief, "--task", "shop/second").Want(3)

	p.Cwd = p.Home
	p.Okstra("manager").Want(0, p.Dir+": 1 task", "shop/first", second.Dir, "Needs you:", "Since when?")
	type overview struct {
		Projects []struct{ Root string }
		Inbox    []struct{ Project, Task, Question string }
	}
	all := decode[overview](t, p.Okstra("manager", "--json").Want(0))
	if len(all.Projects) != 2 || len(all.Inbox) != 1 || all.Inbox[0].Project != second.Dir || all.Inbox[0].Question != "C-001" {
		t.Errorf("overview %+v", all)
	}
	if err := os.RemoveAll(second.Dir); err != nil {
		t.Fatal(err)
	}
	rig.Equal(t, "projects once one has gone", len(decode[overview](t, p.Okstra("manager", "--json").Want(0)).Projects), 1)
}

func TestContractsNameEachTemplate(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	type contract struct{ TaskType, Path, SHA256 string }
	one := decode[[]contract](t, p.Okstra("contracts", "error-analysis", "--json").Want(0))
	if all := decode[[]contract](t, p.Okstra("contracts", "--json").Want(0)); len(one) < 3 || len(all) <= len(one) || len(one[0].SHA256) != 64 {
		t.Errorf("%d contracts in all, and of one type %+v", len(all), one)
	}
	p.Okstra("contracts", "nonsense").Want(2, "unknown task type")
}
