package crash

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

var fixing = []string{"fix", "double.sh does not double", "--task", "calc/double", "--action", "skip"}

// newRepair scripts a fix in which a check on one candidate fails both. Their authors dispute it in the repair, and win the vote.
func newRepair(t *testing.T) *rig.Project {
	p := rig.New(t, gittest.Files{"double.sh": "echo $1\n"})
	p.Configure("workers: [alpha, beta]\nmutation: off")
	p.Script(func(c *rig.Call) any {
		var input struct{ Repair struct{ Findings []rig.Item } }
		_ = json.Unmarshal(c.RawInput, &input) // it has a repair or not
		switch {
		case c.Step == schemas.StepVote:
			return c.Ballot(func(rig.Item) schemas.Opinion { return schemas.Opinion{Verdict: schemas.Disagree} })
		case c.Step == schemas.StepExecute:
			code := fmt.Sprintf("echo $(($1 * 2 + %d * 0 + %d * 0))\n", len(c.Worker), len(input.Repair.Findings))
			gittest.At(t, c.Dir).Write(gittest.Files{"double.sh": code, "double_test.sh": `[ "$(sh double.sh 2)" = 4 ]` + "\n"})
			answer := map[string]any{"summary": "Double it.", "test": map[string]string{"command": "sh double_test.sh"}}
			for _, f := range input.Repair.Findings {
				answer["disputes"] = schemas.Dispute{ID: f.ID, Reason: "It is to double."}
			}
			return answer
		case c.Worker == "beta" && strings.Contains(c.Prompt, "The diff of candidate A\n"):
			return rig.Raw(`{"findings": [{"candidate": "A", "title": "1 is 2 now", "severity": "major", "check": {"command": "[ $(sh double.sh 1) = 1 ]"}}]}`)
		default:
			return rig.Raw(`{"findings": []}`)
		}
	})
	return p
}

func TestCrashSweepOfAProvedAndDisputedFinding(t *testing.T) {
	t.Parallel()
	findings := func(p *rig.Project) string {
		shown, _ := json.MarshalIndent(p.Show().Findings, "", " ")
		return string(shown)
	}
	whole := newRepair(t)
	whole.Okstra(fixing...).Want(0)
	rig.Equal(t, "findings without a crash", len(whole.Show().Findings), 4)
	var all []point
	for i, line := range strings.Split(gittest.At(t, whole.RunDir(whole.Show())).Read("journal.jsonl"), "\n") {
		var event struct{ Type string }
		if json.Unmarshal([]byte(line), &event) == nil && slices.Contains([]string{"findings-raised", "check-ended", "check-disputed", "tallied", "votes-cast"}, event.Type) {
			all = append(all, point{event: i + 1})
		}
	}
	for _, at := range sample(seeded(t), all, 1) {
		t.Run(fmt.Sprint("event ", at.event), func(t *testing.T) {
			t.Parallel()
			p := newRepair(t)
			usual := p.Env
			p.Env = slices.Concat(usual, at.env())
			p.Okstra(fixing...).Want(-1)
			p.Env = usual
			p.Okstra("resume", "calc/double").Want(0)
			rig.Equal(t, "the findings", findings(p), findings(whole))
			p.Okstra("verify").Want(0)
		})
	}
}
