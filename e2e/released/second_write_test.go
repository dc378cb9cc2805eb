package released

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

const (
	missing      = "The part is missing"
	partsAreFree = "Parts are free."
)

func TestWriteTheSecondFixture(t *testing.T) {
	second.create(t)
	if !t.Run("tasks", writeSecondTasks) {
		return
	}
	t.Run("outputs", writeSecondOutputs)
}

func writeSecondOutputs(t *testing.T) {
	folder := second.unpacked(t).folder.Dir
	second.save(t, "english.json", second.projectIn(t, folder).englishInKorean())
	second.save(t, "json.json", second.projectIn(t, folder).jsonOutputs(secondJSONCommands))
	progress := outputs{}
	for name := range newRuns {
		p := second.projectIn(t, folder)
		p.restorePulls()
		_, progress[name] = p.newRun(name)
	}
	second.save(t, "progress.json", progress)
}

func writeSecondTasks(t *testing.T) {
	p := second.projectIn(t, second.claimOriginalFolder(t))
	p.begin()
	p.Commit("chore: begin", gittest.Files{"qa.sh": waitIfAsked, oldTests: keptTest + oldTest})
	p.Git("push", "--quiet", "origin", "main")
	p.Git("switch", "--quiet", "-c", "mine")
	p.Commit("feat: add the part", part("the part\n"))
	p.Git("switch", "--quiet", "-c", "tidy")
	p.Commit("test: tidy", gittest.Files{oldTests: keptTest})
	p.Git("switch", "--quiet", "main")

	for _, write := range []func(){p.writePlans, p.writeFixes, p.writeReviews} {
		write()
		p.Script(diligent(t))
	}
	p.storeTasks()
	p.pack()
	second.save(t, "pulls.json", p.gh.PRs())
}

func (p *project) fix(task string, args ...string) rig.Result {
	p.t.Helper()
	return p.Okstra(append([]string{"fix", missing, "--task", task}, args...)...)
}

// writing has each executor write files over its usual work.
func (p *project) writing(files gittest.Files) {
	p.but(schemas.StepExecute, func(c *rig.Call, usual any) any {
		gittest.At(p.t, c.Dir).Write(files)
		return usual
	})
}

func (p *project) writeFixes() {
	p.fix("shop/passed-fix", "--action", "skip").Want(0)
	p.Okstra("ask", "shop/passed-fix", "Why was it missing?").Want(0)
	p.fix("shop/waiting-fix").Want(3)
	p.fix("shop/revised", "--action", "push").Want(0)
	p.Okstra("revise", "shop/revised", "Add a note", "--action", "push").Want(0)
	p.fix("shop/waiting-revision", "--action", "push").Want(0)
	p.Okstra("revise", "shop/waiting-revision", "Add a note").Want(3)
	p.fix("shop/korean", "--language", "ko", "--action", "skip").Want(0)

	p.killAtWorker(schemas.StepExecute, "fix", "shop/fix-mid-execute", missing, "--action", "skip")
	p.killAtCommand("test", "fix", missing, "--task", "shop/fix-mid-checks", "--action", "skip")
	p.killAtWorker(schemas.StepVerify, "fix", "shop/fix-mid-review", missing, "--action", "skip")

	p.writing(part("something else\n"))
	p.fix("shop/failed-fix", "--action", "skip").Want(1)
	p.writing(gittest.Files{oldTests: keptTest})
	p.fix("shop/fix-with-hit", "--action", "skip").Want(1, "test_old")

	p.Script(func(c *rig.Call) any {
		switch c.Step {
		case schemas.StepVote:
			return divided(p.t)(c)
		case schemas.StepVerify:
			return alphaFindsNoPrice(c, rig.Raw(noFindings))
		default:
			return diligent(p.t)(c)
		}
	})
	p.fix("shop/undecided-fix", "--action", "skip").Want(3)

	p.Script(func(*rig.Call) any {
		return rig.Raw(`{"summary": "It is unclear.", "questions": [{"statement": "Which part is meant?"}]}`)
	})
	p.fix("shop/asking-fix", "--action", "skip").Want(3, "Which part is meant?")
}

func (p *project) writeReviews() {
	p.Okstra("review", "mine", "--task", "shop/archived").Want(0)
	p.Okstra("archive", "shop/archived").Want(0)
	p.Okstra("review", "tidy", "--task", "shop/review-with-hit").Want(1, "test_old")
	p.killAtWorker(schemas.StepAnalyse, "review", "shop/review-mid-analysis", "mine")

	p.but(schemas.StepAnalyse, alphaFindsNoPrice)
	p.Okstra("review", "mine", "--task", "shop/waived-review").Want(1)
	p.Okstra("answer", "shop/waived-review", "F-001", "--as", "accept-risk", partsAreFree).Want(0)
	p.Okstra("review", "mine", "--task", "shop/waived-review").Want(0, "1 waiver")
}

func (p *project) writePlans() {
	p.approve("shop/stack")
	p.wantNobodyNamed("shop/stack")
	p.run(implementation, "shop/stack", "--stage", "all").Want(0)
	p.run(finalVerification, "shop/stack").Want(0)
	p.run(handoff, "shop/stack", "--stack", "--action", "push", "--base", "main", "--pr-text", "accept").Want(0, "/pull/2")

	p.run(planning, "shop/chain", "Add the part", "--direction", "One file", "--auto").Want(3, "okstra approve")
	p.approve("shop/worded-plan")

	p.approve("shop/stage-mid-review")
	p.killAtWorker(schemas.StepVerify, implementation, "shop/stage-mid-review")

	p.Git("switch", "--quiet", "mine")
	p.killAtWorker(schemas.StepAnalyse, finalVerification, "shop/verification-mid-review", "Add the part", "--base", "main")
	p.Git("switch", "--quiet", "main")

	p.approve("shop/stage-with-hit")
	p.writing(gittest.Files{oldTests: keptTest})
	p.run(implementation, "shop/stage-with-hit").Want(1, "test_old")
}
