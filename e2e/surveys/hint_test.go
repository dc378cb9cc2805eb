package surveys_test

import (
	"encoding/json"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/run"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestTheNewestAcceptedMapIsAHintMarkedExactOrStale(t *testing.T) {
	p := newShop(t, analyse("Checkout"))
	p.Okstra("run", "project-analysis", "map the shop", "--task", "maps/shop").Want(0)
	p.Script(rig.Diagnose)
	diagnose := func(task string) string {
		p.Okstra("run", "error-analysis", rig.Brief, "--task", task)
		return lastPrompt(p)
	}
	wantNone(t, diagnose("shop/unreviewed"), "A map of the project")

	p.Okstra("answer", "maps/shop", "C-001", "accept").Want(0)
	wantAll(t, diagnose("shop/exact"), "# A map of the project (exact)", "never evidence", "- Cart [shop/cart.go:3]: All about Cart.")
	p.Write(gittest.Files{"shop/new.go": "package shop\n"})
	wantAll(t, diagnose("shop/stale"), "# A map of the project (stale)", "- Checkout")
	for _, c := range p.Calls(schemas.StepVote, schemas.StepReport) {
		wantNone(t, c.Prompt, "A map of the project")
	}

	p.Okstra("recap", "maps/shop").Want(0, "project-analysis #1: completed, accepted", "→ accept", "done.")
	p.Okstra("schedule", "shop").Want(0, "Wave 1", "shop/exact", "not planned")
	p.Okstra("schedule", "maps").Want(0, "no open task")
	p.Okstra("schedule", "nowhere").Want(2, "no task is in the group")
}

func TestADryRunEstimatesTokensAndTheLeastCostAndChangesNothing(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	args := []string{"run", "error-analysis", rig.Brief + "\n" + strings.Repeat("a line of the log\n", 1000), "--task", "shop/bug"}
	p.Okstra(append(args, "--dry-run")...).Want(0, "instructions", "Least cost: unknown")
	p.Configure("workers: [alpha, beta]\nprices: {alpha: {input: 10, output: 50}}")
	var preview run.Preview
	if err := json.Unmarshal([]byte(p.Okstra(append(args, "--dry-run", "--json")...).Want(0).Stdout), &preview); err != nil {
		t.Fatal(err)
	}
	p.Okstra("list").Want(0, "No tasks yet")
	alpha, writer := preview.Prompts[0].Tokens(), preview.Prompts[2].Tokens()
	if want := float64(alpha+writer) * 10 / 1e6; !preview.Least.Unpriced || preview.Least.Dollars() < want*0.999 || preview.Least.Dollars() > want*1.001 {
		t.Errorf("the least cost is %+v, want %f and beta unpriced", preview.Least, want)
	}
	p.Okstra(args...).Want(0)
	if sent := len(lastPrompt(p)) / 4; alpha < sent*9/10 || alpha > sent*11/10 {
		t.Errorf("%d tokens were estimated, and about %d sent", alpha, sent)
	}
}
