package finalverification

import (
	"encoding/json"
	"maps"
	"testing"

	"okstra/internal/run"
)

func TestAConclusionThatLacksAStepBlocks(t *testing.T) {
	const requirements, support = `{"requirements": [{"id": "R-001"}]}`, `{"R-001": {"cited": "a.txt:1"}}`
	lacksEach(t, 3, map[string]string{"scope": requirements, "assess/terms": requirements, "assess/hearing": `{"support": ` + support + `}`})
	lacksEach(t, 2, map[string]string{"scope": requirements, "proofs": support})
}

func lacksEach(t *testing.T, workflow int, steps map[string]string) {
	maps.Copy(steps, map[string]string{"subject": `{"branch": "mine"}`, "waivers": `[]`, "asked": `{"files": ["a.txt"]}`, "checks": `[]`, "scan": `{}`})
	verdict := func(key, value string) string {
		s := run.State{Setup: run.Setup{Ref: run.Ref{Type: "final-verification"}, Workflow: workflow}}
		for k, v := range steps {
			if k == key {
				v = value
			}
			if v != "" {
				s = s.Apply(run.Record{Key: k, Event: run.Remembered{Value: json.RawMessage(v)}})
			}
		}
		return conclude(s).Verdict
	}
	if got := verdict("", ""); got != "accepted" {
		t.Fatalf("with every step it is %s", got)
	}
	for key := range steps {
		for _, value := range []string{"", `"garbled"`} {
			if got := verdict(key, value); got != "blocked" {
				t.Errorf("with %q for %s it is %s", value, key, got)
			}
		}
	}
}
