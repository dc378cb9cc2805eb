package released

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
)

// interruptions are the runs that the release did not finish, and how each must end.
var interruptions = []struct {
	task, taskType string
	// answer is given before the run is resumed.
	answer  []string
	code    int
	verdict string
	// missing are the dispatches that the run cannot end without, besides the writer's.
	missing []string
	then    func(*testing.T, *project)
}{
	{task: "shop/mid-analysis", taskType: errorAnalysis, verdict: "cause-found", missing: []string{"analyse beta", "vote alpha", "vote beta"}},
	{task: "shop/mid-vote", taskType: errorAnalysis, verdict: "cause-found", missing: []string{"vote beta"}},
	{task: "shop/mid-plan-vote", taskType: planning, code: 3, verdict: "passed", missing: []string{"plan-vote beta"}},
	{task: "shop/mid-commit", taskType: implementation, verdict: "PASS", missing: []string{"verify alpha", "verify beta"}, then: committedOnce("shop/mid-commit")},
	{task: "shop/mid-review", taskType: implementation, verdict: "PASS", missing: []string{"verify beta"}, then: committedOnce("shop/mid-review")},
	{task: "shop/mid-checks", taskType: finalVerification, verdict: "accepted", missing: []string{"analyse alpha", "analyse beta"}},
	{task: "shop/paused-handoff", taskType: handoff, answer: []string{"C-003", "accept"}, verdict: "pr-opened", then: func(t *testing.T, p *project) {
		rig.Equal(t, "what was pushed", p.folder.Git("-C", "origin.git", "rev-parse", "mine"), p.Git("rev-parse", "mine"))
		rig.Equal(t, "pull requests", len(p.gh.PRs()), 1)
	}},
}

func committedOnce(task string) func(*testing.T, *project) {
	return func(t *testing.T, p *project) {
		branch := "okstra/" + task + "/stage-1"
		rig.Equal(t, "the stage's commits", p.Git("log", "--format=%s", "main.."+branch), "feat: add the part")
		rig.Equal(t, "the executor's work", p.Git("show", branch+":part.txt"), "the part")
	}
}

func TestAnInterruptedRunIsCarriedOver(t *testing.T) {
	folder := first.upgraded(t).folder.Dir
	for _, c := range interruptions {
		t.Run(c.task, func(t *testing.T) {
			p, r := first.projectIn(t, folder), first.runOf(c.task, c.taskType)
			workflow := func() int {
				return decoded[struct{ Workflow int }](t, p.Okstra("show", c.task, "--json").Want(0).Stdout).Workflow
			}
			before := workflow()
			if c.answer != nil {
				p.Okstra(append([]string{"answer", c.task}, c.answer...)...).Want(0)
			}
			result := p.Okstra("resume", c.task).Want(c.code)

			report := p.Show(c.task)
			rig.Equal(t, "the run and its verdict", []any{report.TaskType, report.Run, report.Verdict}, []any{c.taskType, 1, c.verdict})
			p.wantJournalKept(r)
			rig.Equal(t, "the dispatches", p.dispatched(), c.missing)
			for _, call := range p.Calls() {
				if dispatch := string(call.Step) + " " + call.Worker; slices.Contains(answered(t, r.released("journal.jsonl")), dispatch) {
					t.Errorf("%s was paid for twice", dispatch)
				}
			}
			p.Okstra("verify", c.task).Want(0)
			if c.then != nil {
				c.then(t, p)
			}
			if after := workflow(); before != 1 || after < 2 {
				t.Errorf("the workflow went from %d to %d, want from 1 to today's", before, after)
			}
			rig.Contains(t, "what resume said", result.Stderr, "carried over")
		})
	}
}

func TestAStoredResultIsNotTakenForThatOfAnotherCommand(t *testing.T) {
	p := first.upgraded(t)
	p.Configure("workers: [alpha, beta]\nqa: {test: exit 1}")
	p.Okstra("resume", "shop/mid-checks").Want(1)
	rig.Equal(t, "the verdict", p.Show("shop/mid-checks").Verdict, "blocked")
}

func (p *project) wantJournalKept(r storedRun) {
	p.t.Helper()
	if !strings.HasPrefix(p.journal(r), r.released("journal.jsonl")) {
		p.t.Errorf("what the release had journaled in %s was changed", r.dir)
	}
}

// dispatched lists the dispatches so far but the writer's, sorted, each as its step and worker.
func (p *project) dispatched() (dispatches []string) {
	for _, call := range p.Calls() {
		if call.Worker != "report-writer" {
			dispatches = append(dispatches, string(call.Step)+" "+call.Worker)
		}
	}
	slices.Sort(dispatches)
	return dispatches
}

// answered lists the dispatches whose answer is in a journal, each as its step and worker.
func answered(t *testing.T, journal string) (dispatches []string) {
	t.Helper()
	started := map[string]string{}
	for line := range strings.Lines(journal) {
		if !strings.HasSuffix(line, "\n") {
			break // it is being written
		}
		record := decoded[struct {
			Type string
			Data struct {
				Name, Step, Worker, Dispatch string
				Answer                       json.RawMessage
			}
		}](t, line)
		switch data := record.Data; {
		case record.Type == "dispatch-started":
			started[data.Name] = data.Step + " " + data.Worker
		case record.Type == "dispatch-ended" && data.Answer != nil:
			dispatches = append(dispatches, started[data.Dispatch])
		}
	}
	return dispatches
}
