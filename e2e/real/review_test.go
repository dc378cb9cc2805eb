//go:build real

package real

import (
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mockmodel"
	"okstra/schemas"
)

func TestReview(t *testing.T) {
	t.Parallel()
	m := newMachine(t, func(c mockmodel.Conversation) []mockmodel.Step {
		if !asksFor(c, "findings") {
			return diagnose(c)
		}
		type review struct {
			Findings []schemas.Claim `json:"findings"`
			Mended   []string        `json:"mended"`
		}
		return []mockmodel.Step{mockmodel.Read("cart.go"), answerAsAsked(c, complete(review{Findings: analysisBy(c).Findings}))}
	})
	const uncommitted = "// An empty cart is allowed now."
	m.Write(gittest.Files{"cart.go": rig.ShopFiles()["cart.go"] + uncommitted + "\n"})

	m.Okstra("review", "--workers", "claude,codex").Want(1, "2 upheld blockers")

	var steps []schemas.Step
	for _, span := range m.Show().Timeline {
		steps = append(steps, span.Step)
	}
	rig.Equal(t, "the dispatches", steps, []schemas.Step{schemas.StepAnalyse, schemas.StepAnalyse, schemas.StepVote, schemas.StepVote})
	for _, cli := range []string{"claude", "codex"} {
		if results := m.lastHeard(cli, "Review the change whose diff").Results; len(results) == 0 || !strings.Contains(results[0], uncommitted) {
			t.Errorf("%s could not read the uncommitted work: %q", cli, results)
		}
	}
}
