package planning_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

func TestTheRoadFromARequestToAnApprovedPlan(t *testing.T) {
	p := team{}.project(t)
	next := func() rig.Result { return p.Okstra("run", "--task", task) }
	start(p, discovery).Want(0)
	rig.Equal(t, "the next phase", p.Show().Next.Phase, selection)

	next().Want(3, "user-confirm C-001", "okstra answer shop/cart C-001 1")
	pick := p.Show().Clarifications[0]
	rig.Equal(t, "the options", strings.Join(pick.Options, "|"), "D-001 The way of beta|D-002 The way of alpha")
	rig.Equal(t, "the columns", strings.Join(pick.Compare.Head, "|"), "|D-001|D-002")
	rig.Contains(t, "the voter's prompt", last(p.Calls(schemas.StepVote)).Prompt, "R-001: An empty cart checks out.")
	next().Want(3, "C-001")
	p.Okstra("run", planning, "--task", task).Want(3, "C-001")
	p.Okstra("answer", task, "C-001", "D-002").Want(0)

	next().Want(3, "phase-5.5.9-plan-verify round=1 items=14", "okstra approve shop/cart")
	rig.Contains(t, "the planner's prompt", last(p.Calls(schemas.StepAnalyse)).Prompt, "# The chosen direction\n\n<attachment>\nThe way of alpha")
	first := p.Show()
	rig.Equal(t, "the gate", first.Plan.Gate, schemas.GatePassed)
	rig.Equal(t, "approved", first.Plan.Approved, false)
	rig.Equal(t, "the commit", len(first.Commit), 40)

	p.Okstra("approve", task, "--revise", "Run the tests with make.").Want(0)
	p.Okstra("approve", task).Want(1, "sent this plan back")
	p.Script(team{plan: func(plan *schemas.Plan) { plan.Validation = []string{"make test"} }}.answer)
	next().Want(3, "round=1 items=14")
	rig.Contains(t, "the planner's prompt", last(p.Calls(schemas.StepAnalyse)).Prompt, "Run the tests with make.", "The previous plan", "The way of alpha")
	rig.Contains(t, "the changes", strings.Join(p.Show().Plan.Changes, "\n"), "Changed P-Val-3", "make test")

	p.Okstra("approve", task).Want(0)
	approved := p.Show()
	rig.Equal(t, "the status", approved.Status, schemas.Completed)
	rig.Equal(t, "the next step", approved.Next.Phase+" "+string(approved.Next.Status), "implementation ready")
	rig.Equal(t, "the approved digest", approved.Plan.Approval.Digest, approved.Plan.Plan.Digest())
	p.Okstra("verify", task).Want(0)
}

func TestANamedDirectionStandsInForThePickAndForNoOtherAnswer(t *testing.T) {
	question := schemas.Question{Statement: "May guests check out?", Blocks: schemas.BlocksNextPhase}
	p := team{questions: []schemas.Question{question}}.project(t)
	start(p, selection).Want(3, "C-002 Which direction")
	plan(p).Want(3, "C-001 blocks the next phase: May guests check out?", "okstra answer shop/cart C-001")
	p.Okstra("answer", task, "C-001", "Yes.").Want(0)
	plan(p).Want(3, "okstra approve shop/cart")
	rig.Equal(t, "the pick", p.Show().Clarifications[1].Status, schemas.Obsolete)
}

func TestARequestFansOutWhenTheOperatorSaysYes(t *testing.T) {
	p := team{children: []schemas.ChildTask{
		{ID: "a", Idea: schemas.Idea{Title: "Page", Brief: "Show the total."}, After: []string{"b"}},
		{ID: "b", Idea: schemas.Idea{Title: "Sum", Brief: "Work out the total."}},
	}}.project(t)
	start(p, discovery).Want(3, "okstra answer shop/cart C-001 1")
	p.Okstra("run", "--task", "shop/cart-1-sum", "--dry-run").Want(2, "no task")

	p.Okstra("answer", task, "C-001", "yes").Want(0)
	report := p.Show(task)
	rig.Equal(t, "the parent's next step", report.Next.Status, schemas.NextTerminal)
	rig.Equal(t, "the order", report.FollowUps[0].Task+" "+report.FollowUps[1].Task, "shop/cart-1-sum shop/cart-2-page")
	rig.Equal(t, "what the second waits for", strings.Join(report.FollowUps[1].After, " "), "shop/cart-1-sum")
	p.Script(team{}.answer)
	p.Okstra("run", "--task", "shop/cart-1-sum").Want(0)
	rig.Contains(t, "the child's prompt", last(p.Calls()).Prompt, "Work out the total.")
}

func TestReporterConfirmations(t *testing.T) {
	brief := func(state string) string {
		return "---\nreporter-confirmations: " + state + "\n---\n# Empty cart\n\n- intent-check: Is 0 the right total?\n" +
			"- intent-check: Guests too? [CONFIRMED yes]\n- adr-candidate: zero or an error\n"
	}
	run := func(p *rig.Project, state string, args ...string) rig.Result {
		return p.Pipe(brief(state), append([]string{"run", "--brief", "-", "--task", task}, args...)...)
	}
	t.Run("complete", func(t *testing.T) {
		p := team{}.project(t)
		run(p, "complete", discovery).Want(0)
		rig.Equal(t, "questions", len(p.Show().Clarifications), 0)
	})
	t.Run("pending starts no worker", func(t *testing.T) {
		p := team{}.project(t)
		run(p, "pending", discovery).Want(3, "okstra answer shop/cart C-001")
		rig.Equal(t, "dispatches", len(p.Calls()), 0)
		p.Okstra("answer", task, "C-001", "Yes, nothing to pay.").Want(0)
		p.Okstra("resume", task).Want(0)
		rig.Contains(t, "the first prompt", p.Calls()[0].Prompt, "Yes, nothing to pay.")
	})
	t.Run("partial blocks the next phase", func(t *testing.T) {
		p := team{}.project(t)
		run(p, "partial", discovery).Want(3)
		rig.Equal(t, "questions", len(p.Show().Clarifications), 1)
		p.Okstra("run", selection, "--task", task).Want(3, "Is 0 the right total?")
	})
	t.Run("skipped blocks approval", func(t *testing.T) {
		p := team{}.project(t)
		run(p, "skipped", planning, "--direction", "Guard it.").Want(3)
		rig.Equal(t, "what it blocks", p.Show().Clarifications[0].Blocks, schemas.BlocksApproval)
		rig.Contains(t, "the writer's prompt", last(p.Calls(schemas.StepReport)).Prompt, "decision record\n\n<attachment>\nzero or an error")
		p.Okstra("approve", task).Want(3, "C-001 blocks approval")
	})
}

func TestCandidatesMergeOnAVoteAndANamedOneNeedsNoPick(t *testing.T) {
	p := team{}.project(t)
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepVote {
			return c.Ballot(func(rig.Item) schemas.Opinion {
				return schemas.Opinion{Verdict: schemas.Agree, SameAs: c.Input.Own[0].ID}
			})
		}
		return team{}.answer(c)
	})
	start(p, selection, "--direction", "Guard the division.", "--workers", "alpha,beta,gamma").Want(0)
	rig.Contains(t, "the first prompt", p.Calls()[0].Prompt, `"namedDirection": "Guard the division."`)
	report := p.Show()
	var body schemas.Selection
	if err := json.Unmarshal(report.Body, &body); err != nil || len(body.Directions) != 1 {
		t.Fatalf("want one direction, got %s (%v)", report.Body, err)
	}
	rig.Equal(t, "the pick", body.Picked, "D-001")
	rig.Equal(t, "workers who hold it feasible", body.Directions[0].Feasible, 3)
	rig.Equal(t, "the next step", report.Next.Phase+" "+string(report.Next.Status), planning+" ready")
}

func TestANamedDirectionThatIsVotedDownIsNotPicked(t *testing.T) {
	p := team{}.project(t)
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepVote {
			return c.Ballot(func(rig.Item) schemas.Opinion { return schemas.Opinion{Verdict: schemas.Disagree} })
		}
		return team{}.answer(c)
	})
	start(p, selection, "--direction", "Guard the division.", "--workers", "alpha,beta,gamma").Want(1)
	rig.Equal(t, "the verdict", p.Show().Verdict, "no-valid-candidate")
	p.Okstra("run", planning, "--task", task).Want(3, "--direction")
	p.Okstra("run", trial, "--task", task).Want(3, "--fact")
}

var openFact = []schemas.OpenFact{{Statement: "The driver retries.", Test: "Drop the link.", Findings: []string{"F-001", "F-002"}}}

func TestAnOpenDecisionComesBeforeExperiments(t *testing.T) {
	question := schemas.Question{Kind: schemas.KindDecision, Statement: "May we change the driver?", Blocks: schemas.BlocksNextPhase}
	p := team{facts: openFact, questions: []schemas.Question{question}}.project(t)
	start(p, selection).Want(1)
	p.Okstra("answer", task, "C-001", "No.").Want(0)
	rig.Equal(t, "the next phase", p.Show().Next.Phase, trial)
}

func TestOpenFactsAreTestedInTreesThatAreThrownAway(t *testing.T) {
	p := team{facts: openFact}.project(t)
	start(p, selection).Want(0)
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepAnalyse {
			return team{}.answer(c)
		}
		if err := os.WriteFile(filepath.Join(c.Dir, "cart.go"), []byte("package "+c.Worker), 0o600); err != nil {
			t.Error(err)
		}
		return schemas.Trials{Analysis: schemas.Analysis{Findings: []schemas.Claim{}}, Experiments: []schemas.Experiment{
			{Fact: "TV-001", Command: "echo retried twice", Output: "retried twice", Result: schemas.FactSupported},
			{Fact: "TV-002", Command: "true", Output: "a fact of my own", Result: schemas.FactSupported},
		}}
	})
	p.Okstra("run", "--task", task).Want(0)

	experiments := p.Calls(schemas.StepAnalyse)[2:]
	rig.Contains(t, "the prompt", experiments[0].Prompt, "The driver retries.", "You may change files")
	rig.Equal(t, "sharing a tree", experiments[0].Dir == experiments[1].Dir, false)
	for _, c := range experiments {
		if _, err := os.Stat(c.Dir); !os.IsNotExist(err) {
			t.Errorf("%s is still there (%v)", c.Dir, err)
		}
	}
	cart, _ := os.ReadFile(filepath.Join(p.Dir, "cart.go"))
	rig.Equal(t, "the operator's file", string(cart), rig.ShopFiles()["cart.go"])
	report := p.Show()
	rig.Equal(t, "the outcome", report.TaskType+" "+report.Verdict+" "+report.Next.Phase, trial+" facts-settled "+selection)
	rig.Equal(t, "keeping a fact that was not frozen", strings.Contains(string(report.Body), "TV-002"), false)
	p.Okstra("run", planning, "--task", task).Want(3, "none has been picked")

	p.Script(team{}.answer)
	p.Okstra("run", "--task", task).Want(3, "Which direction")
	rig.Contains(t, "the next selection's prompt", last(p.Calls(schemas.StepAnalyse)).Prompt, "retried twice")
}

func TestAnExperimentCountsOnlyIfItsRerunPrintsTheSame(t *testing.T) {
	t.Parallel()
	p := rig.New(t, rig.ShopFiles())
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepAnalyse {
			return team{}.answer(c)
		}
		if err := os.WriteFile(filepath.Join(c.Dir, "drop.sh"), []byte("echo retried twice\n"), 0o600); err != nil {
			t.Error(err)
		}
		e := schemas.Experiment{Fact: "TV-001", Command: "sh " + c.Dir + "/drop.sh", Output: "retried twice", Result: schemas.FactSupported}
		if c.Worker == "beta" {
			e.Output, e.Result = "gave up", schemas.FactRefuted
		}
		return schemas.Trials{Analysis: schemas.Analysis{Findings: []schemas.Claim{}}, Experiments: []schemas.Experiment{e}}
	})
	p.Configure("workers: [alpha, beta]\nrun-checks: false")
	p.Okstra("run", trial, "The driver retries.", "--task", task).Want(0)
	rig.Equal(t, "the verdict on the workers' word", p.Show().Verdict, "inconclusive")
	p.Configure("workers: [alpha, beta]")
	p.Okstra("run", trial, "--task", task).Want(0)
	report := p.Show()
	rig.Equal(t, "the verdict", report.Verdict, "facts-settled")
	rig.Contains(t, "the body", string(report.Body), "same-output", "output-differs")
	p.Okstra("verify").Want(0)
}

func TestAPlansWriterIsToldWhatItsCommandsWillFind(t *testing.T) {
	p := team{}.project(t)
	p.Configure("workers: [alpha, beta]\nworktree: {setup: touch installed}\nqa: {test: make check}")
	p.Okstra("run", planning, "An empty cart checks out.", "--task", task, "--direction", "a guard").Want(3)
	rig.Contains(t, "the writer's prompt", last(p.Calls(schemas.StepReport)).Prompt, "plan no install: `touch installed`", "the plan need not: `make check`")
}
