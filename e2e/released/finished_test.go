package released

import (
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

func (r storedRun) finished() bool {
	return strings.Contains(r.released("journal.jsonl"), `"type":"finished"`)
}

func TestEveryRunOpensWhole(t *testing.T) {
	t.Parallel()
	p := first.copied(t)
	p.Okstra("stats").Want(0, "alpha", "beta", "scripted-a")
	rig.Equal(t, "the number of task types", len(p.openEveryRun(p.Okstra("list").Want(0).Stdout)), 12)
}

// openEveryRun lists, shows and verifies each stored run, and returns their task types.
func (p *project) openEveryRun(listed string) map[string]bool {
	taskTypes, runsOf := map[string]bool{}, map[string]rig.Result{}
	for _, r := range p.release.storedRuns(p.t) {
		task, taskType := r.task(), r.taskType()
		taskTypes[taskType] = true
		if _, ok := runsOf[task]; !ok {
			rig.Contains(p.t, "the list", listed, task)
			runsOf[task] = p.Okstra("list", task)
		}
		runsOf[task].Want(0, taskType)
		if !r.finished() {
			p.Okstra("show", task).Want(0, taskType)
			continue
		}
		p.Okstra("show", task, "--run", r.ref()).Want(0)
		p.wantAsStored(r)
		p.Okstra("verify", task, "--run", r.ref()).Want(0)
	}
	p.wantJournalsAsStored()
	return taskTypes
}

func TestEveryTaskCanBeWatched(t *testing.T) {
	t.Parallel()
	p := first.copied(t)
	for _, r := range p.latestRuns() {
		watched := p.Okstra("watch", r.task(), "--plain")
		rig.Contains(t, "the checkpoints of "+r.dir, watched.Stdout, "PROGRESS: phase-1-intake complete")
		rig.Equal(t, "whether "+r.dir+" is shown as complete", strings.Contains(watched.Stdout, "complete final-report="), r.finished())
	}
}

func TestResumingAFinishedRunJudgesNothingAgain(t *testing.T) {
	t.Parallel()
	p := first.copied(t)
	p.Configure("workers: [alpha, beta]\nqa: {test: 'true'}")
	codes := map[schemas.Status]int{schemas.Completed: 0, schemas.Blocked: 1, schemas.AwaitingInput: 3}
	for _, r := range p.latestRuns() {
		if r.finished() {
			p.Okstra("resume", r.task()).Want(codes[decoded[schemas.Report](t, r.released("report.json")).Status])
			p.wantAsStored(r)
		}
	}
	p.wantJournalsAsStored()
	rig.Equal(t, "dispatches", len(p.Calls()), 0)
}

func TestWhatWasBlockedStaysBlocked(t *testing.T) {
	t.Parallel()
	p := first.copied(t)
	for _, task := range []string{"shop/confirmed-finding", "shop/failed-check"} {
		p.Okstra("resume", task).Want(1)
		rig.Equal(t, "the verdict of "+task, p.Show(task).Verdict, "blocked")
		p.run(handoff, task, "--action", "push", "--base", "main", "--pr-text", "accept").Want(1)
	}
	p.run(finalVerification, "shop/failed-stage").Want(1)
	rig.Equal(t, "pull requests", len(p.gh.PRs()), 0)
}

func TestAnOpenQuestionOnAFindingDecidesTheVerdict(t *testing.T) {
	t.Parallel()
	const task = "shop/open-finding"
	for _, c := range []struct {
		answer, verdict string
		code            int
	}{{"It holds", "blocked", 1}, {"1", "blocked", 1}, {"It does not hold", "accepted", 0}} {
		t.Run(c.answer, func(t *testing.T) {
			t.Parallel()
			p := first.copied(t)
			p.Okstra("answer", task, "C-001", c.answer).Want(0)
			p.Okstra("resume", task).Want(c.code)
			rig.Equal(t, "the verdict", p.Show(task).Verdict, c.verdict)
			p.Okstra("verify", task).Want(0)
			rig.Equal(t, "dispatches", len(p.Calls()), 0)
			p.run(handoff, task, "--action", "skip").Want(c.code)
		})
	}
}

func TestAnOpenPickLeadsToThatDirectionsPlan(t *testing.T) {
	t.Parallel()
	const task, second = "shop/open-pick", "The checkout hides its errors"
	p := first.copied(t)
	p.Okstra("answer", task, "C-001", "2").Want(0)
	p.run(planning, task).Want(3, "okstra approve")
	rig.Contains(t, "what the planners were told", p.Calls(schemas.StepAnalyse)[0].Prompt, second)
	rig.Contains(t, "the pick", strings.Join(p.Show(task, "--type", optionSelection).Clarifications[0].Picked, "\n"), second)
}

func TestAStoredPlanIsBuiltOnceItIsApproved(t *testing.T) {
	t.Parallel()
	p := first.copied(t)
	p.run(implementation, "shop/waiting-plan").Want(3, "okstra approve")
	rig.Equal(t, "dispatches before the approval", len(p.Calls()), 0)
	p.Okstra("approve", "shop/waiting-plan").Want(0)
	for _, task := range []string{"shop/waiting-plan", "shop/approved-plan"} {
		p.Okstra("run", "--task", task).Want(0)
		rig.Equal(t, "the verdict of "+task, p.Show(task).Verdict, "PASS")
		committedOnce(task)(t, p)
	}
}

// A plan gains typed keys when it is read, and its digest stays that of what was stored.
func TestAStoredPlanHasTheDigestThatWasApproved(t *testing.T) {
	t.Parallel()
	p := first.copied(t)
	p.Okstra("approve", "shop/waiting-plan").Want(0)
	for _, task := range []string{"shop/waiting-plan", "shop/approved-plan"} {
		stored := decoded[schemas.Report](t, first.runOf(task, planning).released("report.json")).Plan.Digest
		now := p.Show(task).Plan
		rig.Equal(t, "the digest and the approval of "+task, []string{now.Digest, now.Approval.Digest}, []string{stored, stored})
	}
}

func TestAFailedStageIsMendedAndVerified(t *testing.T) {
	const task = "shop/failed-stage"
	p := first.upgraded(t)
	p.Okstra("run", "--task", task).Want(0)
	rig.Contains(t, "what the executor was told", string(p.Calls(schemas.StepExecute)[0].RawInput), `"fix"`)
	p.Okstra("run", "--task", task).Want(0)
	rig.Equal(t, "the verdict", p.Show(task).Verdict, "accepted")
}

// latestRuns returns the last run of each task.
func (p *project) latestRuns() []storedRun {
	taskTypes := map[string]string{}
	for _, listed := range decoded[[]struct{ Task, TaskType string }](p.t, p.Okstra("list", "--json").Want(0).Stdout) {
		taskTypes[listed.Task] = listed.TaskType
	}
	latest := slices.DeleteFunc(p.release.storedRuns(p.t), func(r storedRun) bool { return taskTypes[r.task()] != r.taskType() })
	for _, r := range p.release.storedRuns(p.t) {
		if taskTypes[r.task()] == "" {
			p.t.Errorf("%s is not listed", r.task())
		}
	}
	return latest
}

func (p *project) wantAsStored(r storedRun) {
	p.t.Helper()
	shown := p.Okstra("show", r.task(), "--run", r.ref(), "--json").Want(0).Stdout
	rig.KeepsJSON(p.t, r.dir, shown, r.released("report.json"))
}

func (p *project) wantJournalsAsStored() {
	p.t.Helper()
	for _, r := range p.release.storedRuns(p.t) {
		rig.Equal(p.t, "the journal of "+r.dir, p.journal(r), r.released("journal.jsonl"))
	}
}
