package fix

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

func TestEachReviewerHasAnOrderOfItsOwnAndTheAuthorsClaims(t *testing.T) {
	p := newProject(t)
	p.script(right, wordy, func(c *rig.Call) any {
		return map[string]any{"findings": []finding{}, "prefer": idWith(c, wordy), "why": "It names its argument.", "checked": "0 and -3"}
	})
	p.fix().Want(3, "the reviewers prefer it", "It names its argument.")
	p.wantRounds("execute verify")
	var orders []string
	for _, c := range p.Calls(schemas.StepVerify) {
		var input struct{ Candidates []rig.Item }
		if err := json.Unmarshal(c.RawInput, &input); err != nil {
			t.Fatal(err)
		}
		first, second := input.Candidates[0].ID, input.Candidates[1].ID
		orders = append(orders, first+second)
		rig.Equal(t, "the diffs in that order", strings.Index(c.Prompt, "diff of candidate "+first) < strings.Index(c.Prompt, "diff of candidate "+second), true)
		rig.Contains(t, "a reviewer's prompt", c.Prompt, "It echoed its argument.", "Double it, says [a worker]")
	}
	rig.Equal(t, "the orders", slices.Sorted(slices.Values(orders)), []string{"AB", "BA"})
	for _, c := range p.Calls(schemas.StepExecute) {
		if name := filepath.Base(c.Dir); strings.HasSuffix(name, "-a") || strings.HasSuffix(name, "-b") {
			t.Errorf("an author's tree, %s, has its letter", name)
		}
	}
	p.Okstra("show").Want(0, "A reviewer checked: 0 and -3")
}

func TestTestLinesDoNotCountAgainstACandidate(t *testing.T) {
	p := newProject(t)
	thorough := try{right.code, strings.Repeat(right.cases+" || exit 1\n", 9)}
	p.script(thorough, wordy, func(*rig.Call) any { return review{Prefer: "tie"} })
	p.fix("--action", "skip").Want(0, "its diff is smaller")
	p.wantCode(p.Repo, thorough)
}
