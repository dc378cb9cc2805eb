// Package listing_test drives the commands that only look: doctor, list, stats and watch.
package listing_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"okstra/e2e/internal/rig"
	"okstra/internal/run"
	"okstra/internal/run/stats"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m) }

func decode[T any](t *testing.T, result rig.Result) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(result.Stdout), &value); err != nil {
		t.Fatalf("%v:\n%s", err, result.Stdout)
	}
	return value
}

func TestAnEmptyProjectListsNothing(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	for _, command := range []string{"list", "stats"} {
		if result := p.Okstra(command).Want(0); result.Stdout != "" || result.Stderr == "" {
			t.Errorf("%s printed %q, and said %q", command, result.Stdout, result.Stderr)
		}
		if got := p.Okstra(command, "--json").Want(0).Stdout; got != "[]\n" {
			t.Errorf("%s --json printed %q", command, got)
		}
	}
	p.Okstra("list", "nothing").Want(2, "no such task")
	p.Okstra("watch").Want(2, "nothing has run")
}

func TestListShowsWhereEachTaskStands(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Okstra("run", "error-analysis", "빈 장바구니 \x1b[31merror", "--task", "가게/장바구니").Want(0)
	p.Okstra("run", "error-analysis", "--task", "가게/장바구니").Want(0)
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepReport {
			return rig.Diagnosis(schemas.Question{Statement: "Since when?", Blocks: schemas.BlocksNextPhase})
		}
		return rig.Diagnose(c)
	})
	p.Okstra("run", "error-analysis", rig.Brief, "--task", "shop/asks").Want(3)

	table := p.Okstra("list").Want(0, "awaiting-input", "implementation-option-selection (pending)", "C-001", "unknown", "빈 장바구니").Stdout
	lines := strings.Split(strings.TrimSpace(table), "\n")
	if len(lines) != 4 || strings.Contains(table, "\x1b") {
		t.Fatalf("want a head, a rule and two clean rows:\n%q", table)
	}
	for _, row := range lines[2:] {
		if before, _, _ := strings.Cut(row, "error-analysis"); ansi.StringWidth(before) != strings.Index(lines[0], "Last type") {
			t.Errorf("the columns are out of line:\n%s", table)
		}
	}

	tasks := decode[[]struct {
		Task, Status, TaskType string
		Runs                   int
		Needs                  []run.Need
	}](t, p.Okstra("list", "--json").Want(0))
	if len(tasks) != 2 || tasks[0].Task != "shop/asks" || len(tasks[0].Needs) != 1 || tasks[1].Status != "completed" || tasks[1].Runs != 2 {
		t.Errorf("tasks %+v", tasks)
	}
	p.Okstra("list", "장바구니").Want(0, "error-analysis #1", "error-analysis #2", "cause-found")
	if runs := decode[[]run.Summary](t, p.Okstra("list", "장바구니", "--json").Want(0)); len(runs) != 2 || runs[1].Seq != 2 {
		t.Errorf("runs %+v", runs)
	}
}

func TestStatsCountEachProviderAndPassOverADamagedRun(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Okstra("run", "error-analysis", rig.Brief, "--task", "damaged").Want(0)
	p.Write(gittest.Files{".okstra/tasks/default/damaged/runs/error-analysis/001/journal.jsonl": "garbage\n"})
	p.Script(func(c *rig.Call) any {
		invented := rig.Claim("1", "a made-up cause")
		invented.Evidence[0].Quote = "no such line"
		switch {
		case c.Worker == "gamma":
			return rig.Exit(1)
		case c.Worker == "beta" && c.Step == schemas.StepAnalyse:
			return schemas.Analysis{Findings: []schemas.Claim{invented}}
		default:
			return rig.Diagnose(c)
		}
	})
	p.Okstra("run", "error-analysis", rig.Brief, "--workers", "alpha:big,beta,gamma").Want(0)

	rows := decode[[]stats.Row](t, p.Okstra("stats", "--json").Want(0, "default/damaged error-analysis #1 is not counted"))
	if len(rows) != 3 {
		t.Fatalf("rows %+v", rows)
	}
	if alpha, beta, gamma := rows[0], rows[1], rows[2]; alpha.Model != "big" || alpha.Runs != 1 || alpha.Upheld != 1 ||
		beta.Refuted != 1 || beta.Invented != 1 || gamma.Failures == 0 || gamma.Raised != 0 {
		t.Errorf("rows %+v", rows)
	}
	if table := p.Okstra("stats").Want(0, "Invented", "big", "unknown").Stdout; strings.Contains(table, "$0") {
		t.Errorf("an unknown cost reads as nothing:\n%s", table)
	}
}

func TestTablesGiveUpColumnsToFitANarrowTerminal(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Okstra("run", "error-analysis", rig.Brief, "--task", "shop/cart").Want(0)
	server := p.Tmux(80, 24)
	for command, row := range map[string]string{
		"list":      `shop/cart +completed +implementation-option-selection +unknown`,
		"list cart": `error-analysis #1 +completed +cause-found`,
		"stats":     `alpha +default +1 +1 +0 +0 +0/3`,
	} {
		pane := server.Start(append([]string{rig.Binary}, strings.Fields(command)...)...)
		if code := pane.WaitExit(); code != 0 {
			t.Fatalf("%s exited with %d", command, code)
		}
		tmuxtest.Poll(t, command+" to print "+row, func() bool { return regexp.MustCompile(row).MatchString(pane.History()) })
	}
}
