package finalverification

import (
	"encoding/json"
	"testing"

	"okstra/internal/run"
)

func TestAConclusionThatLacksAStepBlocks(t *testing.T) {
	steps := map[string]string{
		"scope":   `{"requirements": [{"id": "R-001"}]}`,
		"subject": `{"branch": "mine"}`,
		"proofs":  `{"R-001": {"cited": "a.txt:1"}}`,
		"waivers": `[]`, "asked": `{"files": ["a.txt"]}`, "checks": `[]`, "scan": `{}`,
	}
	verdict := func(key, value string) string {
		s := run.State{Setup: run.Setup{Workflow: 2}}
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
