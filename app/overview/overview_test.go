package overview

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/schemas"
)

func task(key string, after ...string) Task {
	return Task{Task: store.Task{Key: key, Suggested: "error-analysis", After: after}}
}

func planned(t Task) Task {
	t.Plan, t.Done = &schemas.PlanRecord{}, []int{1}
	t.Plan.Plan.Stages = []schemas.Stage{
		{Number: 1, Title: "Guard"},
		{Number: 2, Title: "Report", DependsOn: []int{1}, Steps: make([]schemas.PlanStep, 3)},
		{Number: 3, Title: "Tidy", DependsOn: []int{1, 2}, Steps: make([]schemas.PlanStep, 1)},
	}
	return t
}

func lines(blocks []schemas.Block) (lines []string) {
	for _, b := range blocks {
		for _, item := range b.Items {
			lines = append(lines, b.Caption+": "+item)
		}
		if b.Table != nil {
			for _, row := range b.Table.Rows {
				lines = append(lines, fmt.Sprintf("%.10s: %s, %s", b.Caption, row[0], row[2]))
			}
		}
	}
	return lines
}

func TestAScheduleHasOpenTasksAndStagesInWavesByDependency(t *testing.T) {
	done := task("shop/done")
	done.Runs = []run.Summary{{Finished: true, Status: schemas.Completed, Next: schemas.Next{Status: schemas.NextTerminal}}}
	got := lines(Schedule("shop", []Task{
		task("shop/c", "shop/a"), planned(task("shop/a", "shop/done")), task("shop/b", "bank/x", "shop/gone"), done, task("bank/x"),
		task("shop/hen", "shop/egg"), task("shop/egg", "shop/hen"),
	}))
	want := []string{
		"Wave 1: shop/a stage 2, 3 steps", "Wave 1: shop/b, not planned", "Wave 2: shop/a stage 3, 1 step", "Wave 3: shop/c, not planned",
		"In no wave: shop/egg, not planned", "In no wave: shop/hen, not planned",
		"Blockers: shop/b: It comes after bank/x, which is not done, and is archived or of another group.",
		"Blockers: shop/b: It comes after shop/gone, which is no task.",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAScheduleAlwaysHasItsSectionsAndColumnsInOneOrder(t *testing.T) {
	var got []string
	for _, b := range Schedule("shop", []Task{task("shop/egg", "shop/egg"), task("shop/b", "shop/a"), task("shop/a", "shop/gone")}) {
		if got = append(got, b.Caption); b.Table != nil && fmt.Sprint(b.Table.Head) != "[Work Title Effort After]" {
			t.Errorf("%s has the columns %q", b.Caption, b.Table.Head)
		}
	}
	if diff := cmp.Diff([]string{"Wave 1", "Wave 2", "In no wave, since they wait in a circle, or for one", "Blockers"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestARecapShowsNoReportOfARunThatWasNeverValidated(t *testing.T) {
	cut := run.State{Status: schemas.Interrupted, Reason: "Ctrl+C.", Outcome: &run.Outcome{Conclusion: schemas.Conclusion{Verdict: "PASS", Summary: "Built."}}}
	cut.Type, cut.Seq = "implementation", 1
	whole := cut
	whole.Status, whole.Finished, whole.Seq = schemas.Completed, true, 2
	recapped := planned(task("shop/a"))
	recapped.History = []run.State{cut, whole}
	day := "Runs: " + cut.Started.Local().Format("2006-01-02")
	const stages = "Stages (the plan is not approved): "
	want := []string{
		day + " implementation #1: interrupted, no report. Ctrl+C.", day + " implementation #2: completed, PASS. Built. (report: --run 2)",
		stages + "1 Guard: done", stages + "2 Report: open", stages + "3 Tidy: open, after 2",
	}
	if diff := cmp.Diff(want, lines(Recap(recapped))); diff != "" {
		t.Error(diff)
	}
}
