// Package fix tests `okstra fix` and `okstra revise` from outside, with scripted workers.
package fix

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	task   = "calc/double"
	branch = "okstra/calc/double/fix"
)

// A try is a worker's double.sh, and the cases of its test.
type try struct{ code, cases string }

var (
	right   = try{"echo $(($1 * 2))", `[ "$(sh double.sh 2)" = 4 ] && [ "$(sh double.sh 5)" = 10 ]`}
	wordy   = try{"n=$1\necho $((n + n))", `[ "$(sh double.sh 3)" = 6 ]`}
	narrow  = try{"echo 4", `[ "$(sh double.sh 2)" = 4 ]`}
	vacuous = try{"echo $(($1 * 2))", "true"}
)

type solution struct {
	Summary       string `json:"summary"`
	Cause         string `json:"cause"`
	CommitMessage string `json:"commitMessage"`
	Kind          string `json:"kind,omitempty"`
	Test          struct {
		Command string   `json:"command"`
		Files   []string `json:"files"`
	} `json:"test"`
	Questions []schemas.Question `json:"questions,omitempty"`
	TooLarge  string             `json:"tooLarge,omitempty"`
}

type finding struct {
	schemas.Claim
	Candidate string `json:"candidate,omitempty"`
}

type review struct {
	Findings []finding `json:"findings"`
	Prefer   string    `json:"prefer,omitempty"`
}

type body struct {
	Branch, Picked string
	Candidates     []struct{ ID, Worker, Verdict string }
}

type project struct {
	*rig.Project
	t      *testing.T
	origin gittest.Repo
	gh     ghtest.Double
}

func newProject(t *testing.T) project {
	t.Parallel()
	p := project{Project: rig.New(t, gittest.Files{"double.sh": "echo $1\n"}), t: t, gh: ghtest.New(t)}
	p.origin = p.AddOrigin()
	p.Env = append(p.Env, "PATH="+p.gh.Path())
	return p
}

func (p project) write(c *rig.Call, given try) solution {
	gittest.At(p.t, c.Dir).Write(gittest.Files{"double.sh": given.code + "\n", "double_test.sh": given.cases + "\n"})
	s := solution{Summary: "Double it, says " + c.Worker, Cause: "It echoed its argument.", CommitMessage: "fix: double the number"}
	s.Test.Command, s.Test.Files = "sh double_test.sh", []string{"double_test.sh"}
	return s
}

// script has alpha and beta write these, and leaves reviews and votes to judge. Without one, nothing is found.
func (p project) script(alpha, beta try, judge func(*rig.Call) any) {
	p.Script(func(c *rig.Call) any {
		switch {
		case c.Step == schemas.StepExecute && c.Worker == "alpha":
			return p.write(c, alpha)
		case c.Step == schemas.StepExecute:
			return p.write(c, beta)
		case judge != nil:
			return judge(c)
		default:
			return review{}
		}
	})
}

func (p project) fix(flags ...string) rig.Result {
	p.t.Helper()
	return p.Okstra(append([]string{"fix", "double.sh does not double", "--task", task}, flags...)...)
}

func (p project) body() (b body) {
	p.t.Helper()
	if err := json.Unmarshal(p.Show().Body, &b); err != nil {
		p.t.Fatal(err)
	}
	return b
}

func (p project) wantCode(repo gittest.Repo, want try) {
	p.t.Helper()
	rig.Equal(p.t, "the code on "+branch, repo.Git("show", branch+":double.sh"), want.code)
}

func (p project) wantNoPush() {
	p.t.Helper()
	rig.Equal(p.t, "okstra's branches on the remote", p.origin.Git("for-each-ref", "refs/heads/okstra"), "")
}

// idWith returns the id of the candidate whose diff adds the first line of some code, or "".
func idWith(c *rig.Call, given try) string {
	var input struct {
		Attachments []struct{ Title, Text string }
	}
	_ = json.Unmarshal(c.RawInput, &input)
	first, _, _ := strings.Cut(given.code, "\n")
	for _, a := range input.Attachments {
		if id, isDiff := strings.CutPrefix(a.Title, "The diff of candidate "); isDiff && strings.Contains(a.Text, "+"+first+"\n") {
			return id
		}
	}
	return ""
}

// blaming has beta raise a blocker on the right code, with no candidate named, and alpha vote so.
func blaming(verdict schemas.Verdict) func(*rig.Call) any {
	return func(c *rig.Call) any {
		switch {
		case c.Step == schemas.StepVote:
			return c.Ballot(func(rig.Item) schemas.Opinion { return schemas.Opinion{Verdict: verdict, Reason: "I ran it."} })
		case c.Worker == "alpha" || idWith(c, right) == "":
			return review{}
		}
		return review{Findings: []finding{{Claim: schemas.Claim{
			Title: "It reads 08 as octal", Severity: schemas.Major, Evidence: []schemas.Citation{{Path: "double.sh", Line: 1, Quote: right.code}},
		}}}}
	}
}

func TestTheMatrixOutweighsTheReviewers(t *testing.T) {
	p := newProject(t)
	p.script(narrow, right, func(c *rig.Call) any { return review{Prefer: idWith(c, narrow)} })
	p.fix("--action", "push", "--pr-text", "accept").Want(0, "No qa is configured", "passes more of the other candidates' tests")

	p.wantCode(p.origin, right)
	rig.Equal(t, "dispatches", len(p.Calls()), 4)
	rig.Equal(t, "the verdict", p.Show().Verdict, "PASS")
	rig.Equal(t, "the body's branch", p.body().Branch, branch)
	rig.Equal(t, "the base", p.gh.PRs()[0].Base, "main")
	rig.Contains(t, "the pull request", p.gh.PRs()[0].Body, "double.sh does not double", "It echoed its argument.", "Double it, says beta", "fails without the change")
	rig.Equal(t, "the branches that are left", p.Git("for-each-ref", "--format=%(refname:short)", "refs/heads"), "main\n"+branch)
	rig.Equal(t, "the checkout", p.Git("status", "--porcelain", "--branch"), "## main...origin/main")
	rig.Contains(t, "the report", p.Okstra("show").Want(0).Stdout, "+"+narrow.code)
	for _, c := range p.Calls() {
		if seen := c.Prompt + string(c.RawInput) + filepath.Base(c.Dir); strings.Contains(seen, "alpha") || strings.Contains(seen, "beta") {
			t.Errorf("a worker is named in the %s step:\n%s", c.Step, seen)
		}
		if _, err := os.Stat(c.Dir); err == nil {
			t.Errorf("%s is left", c.Dir)
		}
	}
	rig.Contains(t, "the lead's log", gittest.At(t, p.RunDir(p.Show())).Read("workers/lead.log"),
		"exit 1 (meant to fail: the new tests, without the change)", "(meant to fail: okstra undid the change, or a part of it)")
	p.Okstra("verify").Want(0)
}

func TestTheSameCommandOnTheSameTreeRunsOnce(t *testing.T) {
	p := newProject(t)
	p.Allow(p.Home)
	counted := try{right.code, `echo "$(tr "\n" . <double.sh)" >>"$HOME/runs"; ` + right.cases}
	p.script(counted, counted, nil)
	p.fix("--action", "skip").Want(0)
	rig.Equal(t, "runs on the fixed code", strings.Count(gittest.At(t, p.Home).Read("runs"), right.code+".\n"), 1)
	rig.Equal(t, "candidates", len(p.body().Candidates), 2)
}

func TestATestThatCannotBeBuiltCountsForNothing(t *testing.T) {
	p := newProject(t)
	ownNames := try{wordy.code, wordy.cases + ` || exit 1
n=; set -- 3; . ./double.sh
[ -n "$n" ] || { printf '# calc [calc.test]\n./a_test.go:3:2: undefined: n\nFAIL\tcalc [build failed]\n'; exit 1; }`}
	p.script(ownNames, right, nil)
	result := p.fix("--action", "skip").Want(0)
	shown := p.Okstra("show").Want(0).Stdout
	rig.Contains(t, "the report", shown, "not built")
	if strings.Contains(shown+result.Stderr, "fails the test of") {
		t.Errorf("it was held against the code:\n%s", shown)
	}
}

func TestWithNoActionItWaits(t *testing.T) {
	for name, ship := range map[string]func(project){
		"answer and resume": func(p project) {
			p.Okstra("answer", task, "C-001", "please rename it").Want(2, "no option")
			p.Okstra("answer", task, "C-001", "push").Want(0)
			p.Okstra("resume", task).Want(0)
		},
		"release-handoff": func(p project) {
			p.Okstra("run", "release-handoff", "--task", task, "--action", "push", "--base", "main", "--pr-text", "accept").Want(0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.script(right, narrow, nil)
			p.fix().Want(3, "+"+right.code, "## Cause")
			rig.Equal(t, "the verdict meanwhile", p.Show().Verdict, "PASS")
			rig.Equal(t, "the branch meanwhile", p.body().Branch, branch)
			p.wantNoPush()
			ship(p)
			p.wantCode(p.origin, right)
			rig.Contains(t, "the pull request", p.gh.PRs()[0].Body, "It echoed its argument.")
			rig.Equal(t, "dispatches", len(p.Calls()), 4)
		})
	}
}

func TestTheSelfCheckOfThePullRequestAddsNoQuestion(t *testing.T) {
	p := newProject(t)
	p.Write(gittest.Files{".okstra/pull_request_template.md": "## Rollout\n"})
	p.script(right, narrow, nil)
	p.fix().Want(3, "Line 3 starts an empty section: Rollout")
	p.Okstra("answer", task, "C-001", "push").Want(0)
	p.Okstra("resume", task).Want(0, "looks unfinished")
	rig.Equal(t, "pull requests", len(p.gh.PRs()), 1)
}

func TestTakingAnotherAndAskingForAChange(t *testing.T) {
	p := newProject(t)
	var other string
	p.script(right, wordy, func(c *rig.Call) any {
		if c.Worker == "alpha" {
			other = idWith(c, wordy)
		}
		return review{}
	})
	p.fix().Want(3, "its diff is smaller")
	answer := func(id, words string, code int) {
		t.Helper()
		p.Okstra("answer", task, id, words).Want(0)
		p.Okstra("resume", task).Want(code)
	}
	answer("C-001", "take-"+other, 3)
	p.wantCode(p.Repo, wordy)

	explained := try{"# Doubles its argument.\n" + wordy.code, wordy.cases}
	p.script(explained, explained, nil)
	answer("C-002", "change", 3)
	answer("C-003", "say what it does", 3)
	rig.Contains(t, "the prompt", p.Calls(schemas.StepExecute)[2].Prompt, "say what it does")
	answer("C-004", "local", 0)
	rig.Equal(t, "the checkout", p.Read("double.sh"), explained.code+"\n")
	p.wantNoPush()
}

func TestAnUpheldBlockerTakesItsCandidateOut(t *testing.T) {
	p := newProject(t)
	p.script(right, wordy, blaming(schemas.Agree))
	p.fix("--action", "skip").Want(0)
	p.wantCode(p.Repo, wordy)
	rig.Equal(t, "the citation, in its candidate's tree", p.Show().Findings[0].Evidence[0].Check, schemas.CheckOK)
}

func TestAMinorFindingIsShownBeforeThePush(t *testing.T) {
	p := newProject(t)
	p.script(right, narrow, func(c *rig.Call) any {
		r := blaming(schemas.Agree)(c).(review)
		for i := range r.Findings {
			r.Findings[i].Severity = schemas.Minor
		}
		return r
	})
	p.fix().Want(3, "To weigh: F-001 It reads 08 as octal (minor, not voted on)")
	rig.Equal(t, "dispatches", len(p.Calls()), 4)
	p.Okstra("answer", task, "C-001", "skip").Want(0)
	p.Okstra("resume", task).Want(0)
	p.Okstra("show", task).Want(0, "advice-not-taken", "okstra run --task "+task+"-it-reads-08-as-octal")
	p.Okstra("run", "--task", task+"-it-reads-08-as-octal", "--dry-run").Want(0, "fix on task")
}

func TestADisputeThatThePickHangsOnIsTheOperators(t *testing.T) {
	p := newProject(t)
	p.script(right, narrow, blaming(schemas.Disagree))
	p.fix("--action", "skip").Want(3)
	rig.Equal(t, "the verdict", p.Show().Verdict, "undecided")
	p.Okstra("answer", task, "C-001", "does-not-hold").Want(0)
	p.Okstra("resume", task).Want(0)
	p.wantCode(p.Repo, right)
}

func TestOneRepair(t *testing.T) {
	p := newProject(t)
	p.Script(func(c *rig.Call) any {
		switch {
		case c.Step != schemas.StepExecute:
			return blaming(schemas.Agree)(c)
		case strings.Contains(c.Prompt, "It reads 08 as octal"):
			rig.Equal(t, "the tree of the repair", gittest.At(t, c.Dir).Read("double.sh"), right.code+"\n")
			return p.write(c, wordy)
		case c.Worker == "alpha":
			return p.write(c, right)
		default:
			return p.write(c, vacuous)
		}
	})
	p.fix("--action", "skip").Want(0)
	p.wantCode(p.Repo, wordy)
	rig.Equal(t, "commits", p.Git("rev-list", "--count", "main.."+branch), "1")
	rig.Equal(t, "candidates", len(p.body().Candidates), 4)
}

func TestTheSameCodeDoesNotPassOnALuckierReview(t *testing.T) {
	p := newProject(t)
	p.script(right, right, func(c *rig.Call) any {
		if len(p.Calls(schemas.StepExecute)) > 2 {
			return review{}
		}
		return blaming(schemas.Agree)(c)
	})
	p.fix("--action", "push", "--pr-text", "accept").Want(1, "It reads 08 as octal")
	rig.Equal(t, "the verdict", p.Show().Verdict, "FAIL")
	p.Okstra("run", "release-handoff", "--task", task, "--action", "push").Want(1)
	p.wantNoPush()
}

func TestCommandsThatAreNotRun(t *testing.T) {
	p := newProject(t)
	p.Allow(p.Home)
	p.Script(func(c *rig.Call) any {
		s := p.write(c, right)
		s.Test.Command = map[string]string{"alpha": "git push origin HEAD:refs/heads/okstra/x", "beta": "sed -i s/a/a/ double.sh"}[c.Worker] + `; touch "$HOME/ran"; sh double_test.sh`
		return s
	})
	p.fix("--action", "skip").Want(1)
	rig.Contains(t, "the report", string(p.Show().Body), "pushes", "rewrites files (-i)")
	rig.Equal(t, "dispatches", len(p.Calls()), 4)
	if _, err := os.Stat(filepath.Join(p.Home, "ran")); err == nil {
		t.Error("one of them was run")
	}
}

func TestAWorkerAsks(t *testing.T) {
	p := newProject(t)
	p.Script(func(c *rig.Call) any {
		switch {
		case c.Step != schemas.StepExecute:
			return review{}
		case strings.Contains(c.Prompt, "Whole numbers only."):
			return p.write(c, right)
		default:
			return solution{Questions: []schemas.Question{{Statement: "Should it take fractions?"}}}
		}
	})
	p.fix("--action", "skip").Want(3, "Should it take fractions?")
	p.Okstra("answer", task, "C-001", "Whole numbers only.").Want(0)
	p.Okstra("resume", task).Want(0)
	rig.Equal(t, "dispatches", len(p.Calls()), 6)
}

func TestTooLargeOffersTheLongRoad(t *testing.T) {
	p := newProject(t)
	p.Script(func(*rig.Call) any { return solution{TooLarge: "It needs a parser."} })
	p.fix().Want(1, "It needs a parser.", "next: requirements-discovery")
	rig.Equal(t, "the verdict", p.Show().Verdict, "blocked")
	rig.Equal(t, "dispatches", len(p.Calls()), 2)
}

func TestWithNoReviewNothingPasses(t *testing.T) {
	p := newProject(t)
	p.script(right, wordy, func(*rig.Call) any { return rig.Exit(1) })
	p.fix("--action", "push", "--pr-text", "accept").Want(1, "no worker reviewed it")
	rig.Equal(t, "the verdict", p.Show().Verdict, "blocked")
	p.wantNoPush()
}

func TestARevisionMovesYourCheckoutOnlyOnceYouShipIt(t *testing.T) {
	p := newProject(t)
	p.script(right, narrow, nil)
	p.fix("--action", "local").Want(0)
	before := p.Head()
	p.Write(gittest.Files{"notes.txt": "mine\n"})
	lenient := try{"echo $((${1:-0} * 2))", right.cases + ` && [ "$(sh double.sh)" = 0 ]`}
	p.script(lenient, lenient, nil)
	p.Okstra("revise", task, "answer 0 to nothing", "--action", "skip").Want(0, "git merge --ff-only")
	p.Git("branch", "--delete", "--force", aside) // which gives that revision up
	p.Okstra("revise", task, "answer 0 to nothing").Want(3, "push and local move it forward")
	rig.Equal(t, "the checkout meanwhile", p.Head(), before)

	p.Okstra("answer", task, p.Show().Clarifications[0].ID, "push").Want(0)
	p.Okstra("resume", task).Want(0)
	p.wantCode(p.origin, lenient)
	rig.Equal(t, "the checkout", []string{p.Read("double.sh"), p.Git("status", "--porcelain")}, []string{lenient.code + "\n", "?? notes.txt"})
	p.Okstra("worktrees", task).Want(0)
}

func TestRevise(t *testing.T) {
	p := newProject(t)
	p.script(right, narrow, nil)
	p.Okstra("fix", "--workers", "alpha,beta,gamma,delta,alpha", "it is wrong").Want(2, "1 to 4")
	p.fix("--action", "push", "--pr-text", "accept").Want(0)

	broken := try{"echo 0", `[ "$(sh double.sh)" = 1 ]`}
	p.script(broken, broken, nil)
	p.Okstra("revise", task, "answer 0 to nothing", "--action", "push").Want(1)
	p.wantCode(p.Repo, right)

	lenient := try{"echo $((${1:-0} * 2))", right.cases + ` && [ "$(sh double.sh)" = 0 ]`}
	p.script(lenient, lenient, nil)
	p.Okstra("revise", task, "answer 0 to nothing").Want(3, "updates https://")
	p.wantCode(p.origin, right)
	p.Okstra("answer", task, "C-001", "push").Want(0)
	p.Okstra("resume", task).Want(0, "open already")
	p.wantCode(p.origin, lenient)
	rig.Equal(t, "pull requests", len(p.gh.PRs()), 1)
}
