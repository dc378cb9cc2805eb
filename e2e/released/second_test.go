package released

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

// The tasks go on side by side in one copy of the fixture, once it has been read as it was left.
func TestTheSecondFixture(t *testing.T) {
	t.Parallel()
	folder := second.unpacked(t).folder.Dir
	t.Run("opens", func(t *testing.T) {
		p := second.projectIn(t, folder)
		p.Okstra("stats").Want(0, "alpha", "beta")
		taskTypes := slices.Sorted(maps.Keys(p.openEveryRun(p.Okstra("list", "--all").Want(0).Stdout)))
		rig.Equal(t, "the task types", taskTypes, []string{finalVerification, "fix", implementation, planning, handoff, "review"})
	})
	t.Run("in Korean", func(t *testing.T) {
		released := stored[map[string]string](t, second, "english.json")
		for run, words := range second.projectIn(t, folder).englishInKorean() {
			for word := range strings.FieldsSeq(words) {
				if !slices.Contains(strings.Fields(released[run]), word) {
					t.Errorf("%s is drawn with the English %q, which the release did not leave there", run, word)
				}
			}
		}
	})
	t.Run("JSON keys", func(t *testing.T) {
		p := second.projectIn(t, folder)
		p.wantKeysKept(p.jsonOutputs(secondJSONCommands))
	})
	for name, goOn := range sequels {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, task := second.projectIn(t, folder), "shop/"+name
			goOn(p, task)
			p.Okstra("verify", task).Want(0)
			for _, r := range second.storedRuns(t) {
				if r.task() == task {
					p.wantJournalKept(r)
				}
			}
		})
	}
}

var secondJSONCommands = [][]string{
	{"list", "--all"}, {"list", "shop/stack"}, {"list", "shop/chain"}, {"list", "shop/waiting-fix"}, {"list", "--search", "price"},
	{"stats"}, {"worktrees"}, {"gc"}, {"manager"}, {"contracts"}, {"contracts", "fix"},
	{"show", "shop/waiting-fix"}, {"show", "shop/asking-fix"}, {"show", "shop/undecided-fix"}, {"show", "shop/fix-mid-review"},
	{"show", "shop/review-mid-analysis"}, {"show", "shop/stage-mid-review"},
	{"fix", missing, "--dry-run"}, {"revise", "shop/revised", "Add a note", "--dry-run"}, {"review", "mine", "--dry-run"},
	{"run", "--task", "shop/worded-plan", "--dry-run"},
	{"ask", "shop/passed-fix", "--list"}, {"ask", "shop/passed-fix", "Is that all?"}, {"translate", "shop/review-with-hit", "fr"},
}

// newRuns are the commands whose checkpoints progress.json holds.
var newRuns = map[string]struct {
	task string
	args []string
}{
	"fix":    {"shop/failed-fix", []string{"fix", missing, "--action", "skip", "--task", "shop/failed-fix"}},
	"revise": {"shop/revised", []string{"revise", "shop/revised", "Add another note", "--action", "push"}},
	"review": {"shop/waived-review", []string{"review", "mine", "--task", "shop/waived-review"}},
}

func (p *project) newRun(name string) (rig.Result, output) {
	p.but(schemas.StepAnalyse, alphaFindsNoPrice) // only a review has that step
	result := p.Okstra(newRuns[name].args...)
	return result, output{result.Code, steady(result.Checkpoints(), newRuns[name].task)}
}

func (p *project) runAsReleased(name string) rig.Result {
	p.t.Helper()
	result, today := p.newRun(name)
	released := stored[outputs](p.t, p.release, "progress.json")[name]
	// The manual has those two lines for each round of votes, and none is held on a finding that is waived already.
	if vote := slices.Index(released.Lines, "phase-5.5-convergence round=* queue=*"); name == "review" {
		rig.Equal(p.t, "the votes", len(p.Calls(schemas.StepVote)), 0)
		released.Lines = slices.Delete(released.Lines, vote-1, vote+1)
	}
	wantCheckpointsKept(p.t, name, today, released)
	return result
}

// sequels says how each task of the group shop goes on.
var sequels = map[string]func(p *project, task string){
	"passed-fix": func(p *project, task string) {
		p.Okstra("ask", task, "--list").Want(0, "Why was it missing?", "The part was forgotten.")
		p.run(handoff, task, "--action", "push", "--base", "main", "--pr-text", "accept").Want(0, "/pull/1")
		p.wantShipped(task)
	},
	"waiting-fix": func(p *project, task string) {
		rig.Equal(p.t, "the verdict meanwhile", p.Show(task).Verdict, "PASS")
		p.answer(task, "push").Want(0, "/pull/1")
		p.wantShipped(task)
	},
	"asking-fix": func(p *project, task string) {
		p.answer(task, "The one in part.txt.").Want(0)
		p.wantFixed(task, "execute alpha", "execute beta", "verify alpha", "verify beta")
		rig.Contains(p.t, "the prompt", p.Calls()[0].Prompt, "The one in part.txt.")
	},
	"undecided-fix": func(p *project, task string) {
		rig.Equal(p.t, "the verdict meanwhile", p.Show(task).Verdict, "undecided")
		p.answer(task, "does-not-hold").Want(0)
		p.wantFixed(task)
	},
	"fix-mid-execute": resumesFix("execute beta", "verify alpha", "verify beta"),
	"fix-mid-checks":  resumesFix("verify alpha", "verify beta"),
	"fix-mid-review":  resumesFix("verify beta"),
	"failed-fix": func(p *project, task string) {
		p.Okstra("resume", task).Want(1)
		p.run(handoff, task, "--action", "push").Want(1)
		p.Okstra("run", "--task", task, "--dry-run").Want(0, errorAnalysis)
		p.runAsReleased("fix").Want(0)
		rig.Equal(p.t, "the verdict of another try", p.Show(task).Verdict, "PASS")
	},
	"fix-with-hit": func(p *project, task string) {
		waivesHit(p, task)
		p.run(handoff, task, "--action", "push", "--base", "main", "--pr-text", "accept").Want(0, "/pull/1")
		rig.Contains(p.t, "the pull request", p.gh.PRs()[0].Body, testMoved)
	},
	"revised": func(p *project, task string) {
		p.restorePulls()
		p.runAsReleased("revise").Want(0, "open already", "/pull/3")
		rig.Equal(p.t, "what was pushed", p.pushed(task), "the part\nnote-1\nnote-2")
	},
	"waiting-revision": func(p *project, task string) {
		p.restorePulls()
		rig.Equal(p.t, "what was pushed before", p.pushed(task), "the part")
		p.answer(task, "push").Want(0, "open already", "/pull/4")
		rig.Equal(p.t, "what was pushed", p.pushed(task), "the part\nnote-1")
		p.wantEnd(task, "PASS")
	},

	"waived-review": func(p *project, task string) {
		p.runAsReleased("review").Want(0, "1 waiver")
		p.Okstra("show", task).Want(0, "#3", partsAreFree)
	},
	"review-with-hit": waivesHit,
	"review-mid-analysis": func(p *project, task string) {
		p.Okstra("resume", task).Want(0)
		p.wantEnd(task, "PASS", "analyse beta")
	},
	"archived": func(p *project, task string) {
		listed := func() bool { return strings.Contains(p.Okstra("list").Want(0).Stdout, task) }
		rig.Equal(p.t, "listed while archived", listed(), false)
		p.Okstra("unarchive", task).Want(0)
		rig.Equal(p.t, "listed afterwards", listed(), true)
	},

	"chain": func(p *project, task string) {
		p.Okstra("approve", task).Want(0)
		p.Okstra("resume", task).Want(3, "implementation #1: completed", "final-verification #1: completed", "release-handoff #1: awaiting-input")
		committedOnce(task)(p.t, p)
		p.answer(task, "skip").Want(0)
	},
	"stack": func(p *project, task string) {
		p.restorePulls()
		before := p.gh.PRs()
		p.run(handoff, task, "--stack", "--action", "push", "--base", "main", "--pr-text", "accept").Want(0, "open already", "/pull/1", "/pull/2")
		rig.Equal(p.t, "the pull requests", p.gh.PRs(), before)
		rig.Equal(p.t, "the dispatches", p.dispatched(), nil)
	},
	// Stage 1 removes the test that a step retires in words, and fails a script that requires "db", which only advises.
	"worded-plan": func(p *project, task string) {
		p.run(implementation, task, "--stage", "all").Want(0, "implementation #2: completed")
		p.Okstra("show", task, "--run", "implementation#1").Want(0, "PASS", "nothing is listening", "the new tests fail without the change")
		rig.Equal(p.t, "the old tests", p.Git("show", "okstra/"+task+"/stage-2:"+oldTests), strings.TrimSpace(keptTest))
		rig.Equal(p.t, "the price", p.Git("show", "okstra/"+task+"/stage-2:price.txt"), "5 euros")
	},
	"stage-with-hit": func(p *project, task string) {
		waivesHit(p, task)
		p.Okstra("recheck", task).Want(0)
		p.wantEnd(task, "PASS")
	},
	"stage-mid-review": func(p *project, task string) {
		p.Okstra("resume", task).Want(0)
		p.wantEnd(task, "PASS", "verify beta")
		committedOnce(task)(p.t, p)
	},
	"verification-mid-review": func(p *project, task string) {
		p.Okstra("resume", task).Want(0)
		p.wantEnd(task, "accepted", "analyse beta")
	},
}

const testMoved = "The test has moved."

func waivesHit(p *project, task string) {
	p.Okstra("resume", task).Want(1)
	p.Okstra("answer", task, "C-001", "--as", "accept-risk", testMoved).Want(0)
	p.wantEnd(task, "PASS")
	p.Okstra("show", task).Want(0, testMoved)
}

func resumesFix(dispatches ...string) func(*project, string) {
	return func(p *project, task string) {
		p.Okstra("resume", task).Want(0)
		p.wantFixed(task, dispatches...)
	}
}

// answer answers the task's open question, and resumes it.
func (p *project) answer(task, words string) rig.Result {
	p.t.Helper()
	questions := p.Show(task).Clarifications
	open := slices.IndexFunc(questions, func(c schemas.Clarification) bool { return c.Status == schemas.Open })
	if open < 0 {
		p.t.Fatalf("%s has no open question", task)
	}
	p.Okstra("answer", task, questions[open].ID, words).Want(0)
	return p.Okstra("resume", task)
}

// wantEnd checks the verdict of the task's latest run, and all that was paid for since the release, the writer aside.
func (p *project) wantEnd(task, verdict string, dispatches ...string) {
	p.t.Helper()
	rig.Equal(p.t, "the verdict", p.Show(task).Verdict, verdict)
	rig.Equal(p.t, "the dispatches", p.dispatched(), dispatches)
}

// wantFixed checks that alpha's candidate, which is the smaller, is the one commit on the task's branch.
func (p *project) wantFixed(task string, dispatches ...string) {
	p.t.Helper()
	p.wantEnd(task, "PASS", dispatches...)
	branch := "okstra/" + task + "/fix"
	rig.Equal(p.t, "the commits", p.Git("log", "--format=%s", "main.."+branch), "fix: add the part")
	rig.Equal(p.t, "the part", p.Git("show", branch+":part.txt"), "the part")
}

func (p *project) pushed(task string) string {
	p.t.Helper()
	return p.folder.Git("-C", "origin.git", "show", "okstra/"+task+"/fix:part.txt")
}

func (p *project) wantShipped(task string) {
	p.t.Helper()
	rig.Equal(p.t, "what was pushed", p.pushed(task), "the part")
	rig.Contains(p.t, "the pull request", p.gh.PRs()[0].Body, missing, "It was forgotten.", "fails without the change")
	rig.Equal(p.t, "the dispatches", p.dispatched(), nil)
}

// restorePulls opens with the double of gh the pull requests that the release had opened.
func (p *project) restorePulls() {
	p.t.Helper()
	for _, pull := range stored[[]struct{ Base, Head, Title, Body string }](p.t, p.release, "pulls.json") {
		create := exec.Command(filepath.Join(p.gh.Dir, "gh"), "pr", "create", "--base="+pull.Base, "--head="+pull.Head, "--title="+pull.Title)
		create.Stdin = strings.NewReader(pull.Body)
		must(p.t, create.Run())
	}
}
