package earlier_test

import (
	"os"
	"path/filepath"
	"testing"

	"okstra/internal/code/cite"
	"okstra/internal/run"
	"okstra/internal/secret"
	"okstra/phases/internal/earlier"
	"okstra/schemas"
)

func TestEverySourceIsCheckedByCode(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "cart.go"), []byte("package cart\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := run.State{
		Setup:          run.Setup{Brief: "An *empty* cart\nreturns 500.\n\n## End state\n- it checks out"},
		Clarifications: []schemas.Clarification{{ID: "C-001", Answer: "Yes."}, {ID: "C-002"}},
	}
	for source, holds := range map[string]bool{
		"an empty cart returns 500": true, `The reporter says "empty cart returns"`: true, "brief: it checks out": true,
		"ES-001": true, "C-001": true, "see cart.go:1": true,
		`"a full cart is free"`: false, "the brief": false, "cart": false, "ES-002": false, "C-002": false, "cart.go:9": false, "basket.go:1": false,
	} {
		doubts := earlier.Unsourced(s, cite.In(dir, "", secret.Scanner{}), []schemas.StatedRequirement{{ID: "R-001", Source: source}})
		if holds != (len(doubts) == 0) {
			t.Errorf("the source %q gives %q", source, doubts)
		}
	}
}
