package fix

import (
	"encoding/json"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

var fractions = schemas.Question{Statement: "Should it take fractions?", Options: []string{"No", "Yes"}, Recommended: "No", Blocks: schemas.BlocksNextPhase}

func TestARepairIsGivenItsOwnEarlierAnswerAndNoReviewerIs(t *testing.T) {
	p := newProject(t)
	p.repairing(func(c *rig.Call) any { return p.write(c, decimal) })
	p.fix("--action", "skip").Want(0)
	for i, c := range p.Calls() {
		isRepair := c.Step == schemas.StepExecute && i >= 4
		if strings.Contains(c.Prompt, `"summary":"Double it, says `+c.Worker) != isRepair || strings.Count(c.Prompt, `"summary":"Double it`) > 1 {
			t.Errorf("dispatch %d, to %s:\n%s", i, c.Worker, c.Prompt)
		}
	}
}

func TestTwoWhoAskOneThingAreAnsweredOnceAndKeepTheirWork(t *testing.T) {
	p := newProject(t)
	reworded := fractions
	reworded.Statement = "Can the script take a fraction, too?"
	p.Script(func(c *rig.Call) any {
		asked := []schemas.Question{map[string]schemas.Question{"alpha": fractions, "beta": reworded}[c.Worker]}
		switch tree := gittest.At(t, c.Dir); {
		case c.Step != schemas.StepExecute:
			return review{}
		case !strings.Contains(c.Prompt, "Whole numbers only."):
			tree.Write(gittest.Files{"double.sh": narrow.code + "\n"})
			return solution{Summary: "Half done by " + c.Worker, Questions: asked}
		default:
			rig.Equal(t, "its work", tree.Read("double.sh"), narrow.code+"\n")
			rig.Contains(t, "its prompt", c.Prompt, "Half done by "+c.Worker)
			s := p.write(c, right)
			s.Questions = asked // as a model may, when it gives its whole answer again
			return s
		}
	})
	p.fix("--action", "skip").Want(3, fractions.Statement, reworded.Statement)
	p.Okstra("answer", task, "C-001", "Whole numbers only.").Want(0)
	p.Okstra("resume", task).Want(0)
	rig.Equal(t, "questions", len(p.Show().Clarifications), 1)
	rig.Equal(t, "dispatches", len(p.Calls()), 6)
}

func TestOnlyThoseWriteAgainWhoseWorkAnAnswerMayChange(t *testing.T) {
	for name, c := range map[string]struct {
		betaRecommends, answer string
		again                  int
	}{
		"both built on the answer": {"No", "No", 0},
		"the only asker did":       {"", "No", 0},
		"one of two did":           {"Yes", "No", 1},
		"the only asker did not":   {"", "Yes", 2},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Script(func(call *rig.Call) any {
				if call.Step != schemas.StepExecute {
					return review{}
				}
				s, q := p.write(call, map[string]try{"alpha": right, "beta": wordy}[call.Worker]), fractions
				if call.Worker == "beta" {
					q.Recommended = c.betaRecommends
				}
				if q.Recommended != "" {
					s.Questions = append(s.Questions, q)
				}
				return s
			})
			p.fix("--action", "skip").Want(3)
			p.Okstra("answer", task, "C-001", c.answer).Want(0)
			p.Okstra("resume", task).Want(0)
			rig.Equal(t, "those who wrote again", len(p.Calls(schemas.StepExecute))-2, c.again)
			rig.Equal(t, "candidates", len(p.body().Candidates), 2)
		})
	}
}

// The config's command fails on the base, and only for beta's code does it pass.
func TestNobodyRepairsWhatIsNotTheirs(t *testing.T) {
	for name, c := range map[string]struct {
		alpha   try
		repairs int
	}{"it has nothing else": {decimal, 1}, "it has a fault too": {vacuous, 2}} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Configure("workers: [alpha, beta]\nqa: {lint: grep -q 'n + n' double.sh}")
			p.Script(func(call *rig.Call) any {
				var input struct {
					Repair *struct {
						Failures []struct{ Text string }
						NotYours []string
					}
				}
				switch err := json.Unmarshal(call.RawInput, &input); {
				case err != nil || call.Step != schemas.StepExecute:
					return breaking(wordy, octal)(call)
				case call.Worker == "beta" && input.Repair != nil:
					return p.write(call, try{decimal.code + " # n + n", right.cases})
				case call.Worker == "beta":
					return p.write(call, wordy)
				case input.Repair != nil:
					rig.Equal(t, "failures to mend, and to leave", []int{len(input.Repair.Failures), len(input.Repair.NotYours)}, []int{1, 1})
					rig.Contains(t, "what it is to leave", strings.Join(input.Repair.NotYours, ""), "as it does on the base")
				}
				return p.write(call, c.alpha)
			})
			p.fix("--action", "skip").Want(0)
			rig.Equal(t, "repairs", len(p.Calls(schemas.StepExecute))-2, c.repairs)
			rig.Equal(t, "candidates", len(p.body().Candidates), 4)
		})
	}
}
