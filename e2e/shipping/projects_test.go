package shipping

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// A pair is a shop whose config names a second project, web, with a remote and a check of its own.
type pair struct {
	*shop
	web, webOrigin gittest.Repo
}

func newPair(t *testing.T) pair {
	t.Helper()
	p := pair{shop: newShop(t)}
	p.web = gittest.New(t, gittest.Files{"page.txt": "the total goes here\n", ".okstra/config.yaml": "qa: {page: test -f page.txt}\n"})
	p.webOrigin = p.web.AddOrigin()
	p.configure(p.web.Dir)
	return p
}

func (p pair) configure(web string) {
	p.Write(gittest.Files{".okstra/config.yaml": "qa: {readme: test -f README.md}\nprojects: {api: ., web: '" + web + "'}\n", ".git/info/exclude": ".okstra\n"})
}

func (p pair) trust(dirs ...string) {
	for _, p.Cwd = range append(dirs, p.Dir) {
		p.Okstra("trust").Want(0)
	}
}

// acrossBoth returns a plan whose stage 2 is in web and waits for stage 1, and whose stage 3 builds on both.
func acrossBoth() schemas.Plan {
	plan := planOf(stage(1), stage(2, 1), stage(3, 1, 2))
	for i, project := range []string{"api", "web", "api"} {
		plan.Stages[i].Title = "[" + project + "] " + plan.Stages[i].Title
	}
	for i := range plan.Stages[1].Steps {
		step := &plan.Stages[1].Steps[i]
		step.Files[0], step.Command = "@web/"+step.Files[0], "cd @web && "+step.Command
	}
	plan.Files[1].Path = "@web/part2.txt"
	plan.Validation = []string{"test -f part1.txt", "cd @web && test -f part2.txt"}
	plan.Dependencies = []string{"Stage 2 waits for stage 1: the page shows its part.", "Stage 3 waits for both parts."}
	return plan
}

func approvedPair(t *testing.T) pair {
	t.Helper()
	p := newPair(t)
	p.trust(p.web.Dir)
	p.propose(acrossBoth())
	p.Okstra("approve", task).Want(0)
	return p
}

func filesAt(repo gittest.Repo, ref string) []string {
	return strings.Fields(repo.Git("ls-tree", "-r", "--name-only", ref))
}

func TestAPlanAcrossTwoProjectsIsBuiltVerifiedAndShippedInEach(t *testing.T) {
	p := approvedPair(t)
	plan := p.Show(task).Plan
	rig.Equal(t, "the warnings", plan.Warnings, nil)
	rig.Contains(t, "the commands", strings.Join(plan.Commands, "\n"), "test -f README.md", "cd @web && test -f page.txt")
	rig.Contains(t, "the report", p.Okstra("show", task).Stdout, "[web] add part 2", "web (@web/)", "Stage 2 waits for stage 1: the page shows its part.")
	p.implement("--stage", "2").Want(1, "depends on stage 1")

	p.implement("--stage", "all").Want(0, "This run works in project web")
	executor := p.Calls(schemas.StepExecute)[1].Prompt
	rig.Contains(t, "what the executor in web is told", executor, "+part 1", "test -f page.txt", `"sh tests/part2.sh"`)
	rig.Equal(t, "it is told of the other project's check", strings.Contains(executor, "test -f README.md"), false)
	verifier := p.Calls(schemas.StepVerify)[2].Prompt
	rig.Contains(t, "what its verifiers are told", verifier, "This tree is project web.", "Stage 1, in api: The part is there.")
	rig.Equal(t, "no commit crosses to web", filesAt(p.web, branchOf("stage-2")), []string{".okstra/config.yaml", "page.txt", "part2.txt", "tests/part2.sh"})
	rig.Equal(t, "stage 3 has stage 1 alone beneath it", p.Git("rev-parse", branchOf("stage-3")+"~"), p.Git("rev-parse", branchOf("stage-1")))

	p.Okstra("run", "--task", task).Want(0)
	rig.Equal(t, "the stages verified first", body[record](t, p.want("accepted", handoff)).Stages, []int{1, 3})
	p.run(handoff, "--stage", "all", "--action", "push", "--base", "main", "--pr-text", "accept").Want(0)
	rig.Equal(t, "what follows the first push", p.Show(task).Next.Phase, finalVerification)

	p.Okstra("run", "--task", task).Want(0)
	verdict := p.want("accepted", handoff)
	rig.Equal(t, "the stages verified next", body[record](t, verdict).Stages, []int{2})
	rig.Contains(t, "its checks", string(verdict.Body), "test -f part2.txt", "test -f page.txt")
	p.run(handoff, "--action", "push", "--base", "main").Want(3)
	p.answer("accept").Want(0) // a resumed run is in its project again
	rig.Equal(t, "what follows the second push", p.Show(task).Next.Phase, schemas.Done)
	rig.Equal(t, "pushed from api", p.origin.Git("rev-parse", branchOf("stage-3")), p.Git("rev-parse", branchOf("stage-3")))
	rig.Equal(t, "pushed from web", p.webOrigin.Git("rev-parse", branchOf("stage-2")), p.web.Git("rev-parse", branchOf("stage-2")))
	rig.Equal(t, "the checkout of web", p.web.Git("status", "--porcelain", "--ignored"), "")
}

func TestAnotherProjectIsReadAndItsCommandsRunOnlyOnceTrusted(t *testing.T) {
	p := newPair(t)
	p.run(planning, "Add the parts", "--direction", "One file each").Want(2, "projects.web", "okstra trust")
	p.trust()
	p.propose(acrossBoth())
	rig.Contains(t, "the warnings", strings.Join(p.Show(task).Plan.Warnings, "\n"), "No stage of project web can start yet")
	p.implement("--approve").Want(0)
	p.implement().Want(2, "run `okstra trust` in "+p.web.Dir)
}

func TestPlannersReadEachProjectAndTheirCitationsAreChecked(t *testing.T) {
	p := newPair(t)
	p.trust(p.web.Dir)
	p.plan = acrossBoth()
	citing := func(title, quote string) schemas.Claim {
		return schemas.Claim{Title: title, Severity: schemas.Minor, Evidence: []schemas.Citation{{Path: "@web/page.txt", Line: 1, Quote: quote}}}
	}
	p.act(acts{schemas.StepAnalyse: func(c *rig.Call) any {
		return schemas.Analysis{Findings: []schemas.Claim{citing("real", gittest.At(t, c.Dir).Read("@web/page.txt")), citing("invented", "a price list")}}
	}})
	p.run(planning, "Add the parts", "--direction", "One file each").Want(3, "okstra approve")
	checks := map[string]schemas.Check{}
	for _, f := range p.Show(task).Findings {
		checks[f.Title] = f.Evidence[0].Check
	}
	rig.Equal(t, "the citations", checks, map[string]schemas.Check{"real": schemas.CheckOK, "invented": schemas.CheckNotFound})

	p.act(acts{schemas.StepAnalyse: func(c *rig.Call) any {
		gittest.At(t, c.Dir).Write(gittest.Files{"@web/page.txt": "edited\n"})
		return rig.Raw(`{"findings": []}`)
	}})
	p.run(planning).Want(1, "changed @web/page.txt")
	rig.Equal(t, "the checkout of web", p.web.Git("status", "--porcelain"), "")
}

func TestDriftIsMeasuredInTheStagesOwnProject(t *testing.T) {
	p := approvedPair(t)
	p.web.Commit("feat: a part 1 that is not the plan's", gittest.Files{"part1.txt": "other\n"})
	p.web.Commit("feat: a part 2", gittest.Files{"part2.txt": "other\n"})
	p.implement().Want(0)
	p.implement().Want(3, "have changed since it was written: part2.txt.")
}

func TestHousekeepingReachesEveryProjectOfATask(t *testing.T) {
	p := approvedPair(t)
	p.implement("--stage", "2,1").Want(0)
	moved := filepath.Join(gittest.TempDir(t), "web")
	if err := os.Rename(p.web.Dir, moved); err != nil {
		t.Fatal(err)
	}
	p.Okstra("worktrees", task).Want(1, "project web is not at")
	p.web = gittest.At(t, moved)
	p.configure(moved)
	p.trust(moved)
	tree := p.worktrees()[1]
	rig.Equal(t, "the worktree in web", []any{tree.Project, tree.Unmerged}, []any{"web", 1})
	p.Okstra("gc", "--yes").Want(0)
	rig.Equal(t, "the worktrees that gc leaves", len(p.worktrees()), 2)

	p.Okstra("delete", task, "--yes").Want(0, branchOf("stage-2")+" in project web, with 1 commit", tree.Dir)
	rig.Equal(t, "the branches of web", p.web.Git("branch", "--format=%(refname:short)"), "main")
	if _, err := os.Stat(tree.Dir); err == nil {
		t.Errorf("%s is still there", tree.Dir)
	}
}

func TestTheCommandThatOpensAPullRequestByHandEntersTheStagesProject(t *testing.T) {
	p := newPair(t)
	p.trust(p.web.Dir)
	plan := planOf(stage(1))
	plan.Stages[0].Title = "[web] add part 1"
	p.propose(plan)
	p.implement("--approve").Want(0)
	p.run(finalVerification).Want(0)
	p.gh.LogOut()
	onServer(p.web, p.webOrigin)
	p.push().Want(0, "cd "+p.web.Dir+" && gh pr create", "--body-file '"+p.Dir)
}

func TestAQuestionAboutAStageIsAnsweredFromItsOwnProject(t *testing.T) {
	p := approvedPair(t)
	p.implement("--stage", "1,2").Want(0)
	p.Script(func(c *rig.Call) any {
		return map[string]string{"summary": "It has " + gittest.At(t, c.Dir).Read("part2.txt")}
	})
	p.Okstra("ask", task, "What is there?").Want(0, "It has part 2")
}
