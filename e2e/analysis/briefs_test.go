package analysis

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/brief"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func lastPrompt(p *rig.Project) string {
	calls := p.Calls(schemas.StepAnalyse)
	return calls[len(calls)-1].Prompt
}

func fileOf(t *testing.T, p *rig.Project, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(p.Dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestABriefIsWrittenFromATemplateAndCheckedAsARunChecksIt(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	template := p.Okstra("brief", "error-analysis").Want(0).Stdout
	p.Okstra("brief", "implementation").Want(2, "has no template")
	p.Okstra("brief", "error-analysis", "--file", "bug.md").Want(0, "okstra run error-analysis --brief bug.md")
	rig.Equal(t, "the file", fileOf(t, p, "bug.md"), template)
	p.Okstra("brief", "check", "bug.md").Want(2, "bug.md: the template is not filled in")
	analyseFile := []string{"run", "error-analysis", "--task", "bug", "--brief", "bug.md"}
	p.Okstra(analyseFile...).Want(2, "not filled in")

	filled := strings.Replace(template, "## Source Material\n", "## Source Material\n"+rig.Brief+"\n", 1)
	p.Pipe(filled, "brief", "check", "-").Want(0, "Title: "+rig.Brief)
	filled = strings.Replace(filled, "## Additions\n", "## Additions\n- intent-inference: guests too\n", 1)
	p.Write(gittest.Files{"bug.md": filled})
	p.Okstra("brief", "fix", "--file", "bug.md").Want(2, "exists")
	rig.Equal(t, "the file that was there", fileOf(t, p, "bug.md"), filled)
	p.Okstra("brief", "check", "bug.md").Want(1, "bug.md:27: guess: guests too", "bug.md:27: warning: each intent-inference: needs")
	p.Okstra(analyseFile...).Want(0, "The brief: line 27: each intent-inference: needs")
	rig.Contains(t, "the prompt", lastPrompt(p), "Rest no requirement or conclusion on one:\n- guests too")
	if prompt := lastPrompt(p); strings.Contains(prompt, "<!--") || strings.Contains(prompt, "## Expected") {
		t.Errorf("what is left of the template reached a worker:\n%s", prompt)
	}
}

func TestAFollowUpIsListedAndStartsByItsKeyWithItsOwnType(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(unless("report-writer", schemas.StepReport, func(c *rig.Call) any {
		draft := rig.Diagnosis()
		if c.Input.Task == "shop/bug" {
			draft.FollowUps = []schemas.Idea{{Title: "Tax is off", Brief: "It rounds down.", Scope: "tax.go", Why: "It is another fault.", StartWith: "error-analysis"}}
		}
		return draft
	}))
	p.Okstra("run", "error-analysis", rig.Brief+"\n\n"+brief.FromStranger("@sam", "Tax too."), "--task", "shop/bug").Want(0)
	p.Okstra("run", "--task", "shop/tax-is-off", "--dry-run", "--json").Want(0, `"strangers"`, `"@sam"`)
	p.Okstra("show").Want(0, "out-of-plan", "tax.go", "It is another fault.", "okstra run --task shop/tax-is-off")
	p.Okstra("run", "--task", "shop/tax-is-off", "--dry-run").Want(0, "error-analysis on task shop/tax-is-off")
	p.Okstra("show", "shop/tax-is-off").Want(2, "no such task")
	p.Okstra("run", "--task", "tax-is-off").Want(0, "shop/tax-is-off error-analysis #1")
	rig.Contains(t, "the prompt", lastPrompt(p), "It rounds down.", "Scope: tax.go")
	rig.Contains(t, "a report with no follow-up, which says so outright", fileOf(t, p, p.Show().ReportPath), "## Follow-ups\n\nNone.")
}

func TestAGroupsContextIsCheckedBeforeARunAndOrdersItsTasks(t *testing.T) {
	t.Parallel()
	const context = ".okstra/tasks/shop/context.md"
	p := rig.Shop(t)
	analyse(p).Want(0)
	p.Okstra("group", "check", "shop").Want(0, "needs none")
	p.Okstra("group", "edit", "../shop").Want(2, "no group's name")
	for range 2 {
		p.Okstra("group", "edit", "shop").Want(0, context)
	}
	skeleton := fileOf(t, p, context)
	rig.Equal(t, "skeletons and conclusions", [2]int{strings.Count(skeleton, "## Goal"), strings.Count(skeleton, "- shop/bug")}, [2]int{1, 1})
	p.Okstra("group", "check", "shop").Want(1, context+`:3: warning: the section "Goal" is not filled in`)

	p.Write(gittest.Files{context: strings.Replace(skeleton, "## Order of tasks\n", "## Order of tasks\n1. bug\n2. shop/tax\n", 1)})
	p.Okstra("run", "error-analysis", "--task", "shop/tax", "tax is off").Want(0,
		`The context of group shop: line 3: the section "Goal"`, "shop/bug should come before this task, and is not done.", "The group's next task: okstra run --task shop/bug")
	rig.Contains(t, "the prompt", lastPrompt(p), "2. shop/tax", "- shop/bug error-analysis #1: cause-found")
	schedule := p.Okstra("schedule", "shop").Want(0, "Wave 2").Stdout
	rig.Contains(t, "the second wave", schedule[strings.LastIndex(schedule, "Wave"):], "shop/tax")
}

func TestARunThatFailsItsClosingStepsAddsNoConclusion(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(unless("report-writer", schemas.StepReport, func(*rig.Call) any { return rig.Exit(1) }))
	analyse(p)
	rig.Equal(t, "the verdict", p.Show().Verdict, "no-report")
	if content, err := os.ReadFile(filepath.Join(p.Dir, ".okstra/tasks/shop/context.md")); err == nil {
		t.Errorf("the group's context has %q", content)
	}
}

func TestARunTakesADirectiveAndRelatedTasksWhoseConclusionsWorkersGet(t *testing.T) {
	t.Parallel()
	const concluded = "- shop/bug error-analysis #1: cause-found. An empty cart divides by zero."
	p := rig.Shop(t)
	analyse(p).Want(0)
	other := []string{"run", "error-analysis", "--task", "blog/feed", "the feed is empty"}
	p.Okstra(append(other, "--related", "gone")...).Want(2, "--related: no such task")
	p.Okstra(append(other, "--related", "bug", "--directive", "Leave the cache alone.")...).Want(0)
	for _, c := range p.Calls() {
		if c.Input.Task == "blog/feed" {
			rig.Contains(t, "the prompt", c.Prompt, concluded, "- Leave the cache alone.")
		}
	}
	p.Okstra("show").Want(0, "Leave the cache alone.")
	p.Okstra(other...).Want(0)
	rig.Equal(t, "what the next run keeps", [2]bool{strings.Contains(lastPrompt(p), concluded), strings.Contains(lastPrompt(p), "cache alone")}, [2]bool{true, false})
	p.Okstra(append(other, "--related", "none")...).Want(0)
	rig.Equal(t, "related after none", strings.Contains(lastPrompt(p), concluded), false)
}

func TestErrorsMetHoldsWhatAWorkerSaysWentWrongAndChangesNoVerdict(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(unless("beta", schemas.StepAnalyse, func(*rig.Call) any {
		return schemas.Analysis{Findings: []schemas.Claim{rig.Claim("1", "average divides by zero")}, Trouble: "rg is not installed"}
	}))
	analyse(p).Want(0)
	p.Okstra("show").Want(0, "cause-found", "Errors met", "rg is not installed")
}

func TestAQuestionThatMissesARuleIsAskedWithAWarningAndNoRepair(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(unless("report-writer", schemas.StepReport, func(*rig.Call) any {
		return rig.Diagnosis(
			schemas.Question{Statement: "Zero or an error?", Checked: "cart.go:4", Recommended: "Zero", Why: "It is simpler.", Ticket: "SHOP-12", Blocks: schemas.BlocksApproval},
			schemas.Question{Statement: "Which region?", Checked: "cart.go:40", Recommended: "EU", Why: "Most orders."})
	}))
	analyse(p).Want(3)
	report := p.Show()
	rig.Equal(t, "the notices", report.Notices, []string{"Question C-002: It says that it checked cart.go:40, which is not in the project."})
	rig.Equal(t, "the writer's dispatches", len(p.Calls(schemas.StepReport)), 1)
	rig.Equal(t, "the category of a worker's question that blocks approval", report.Clarifications[0].Category, schemas.UserDecision)
	p.Okstra("show").Want(0, "SHOP-12")
}
