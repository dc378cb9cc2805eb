package brief_test

import (
	"fmt"
	"strings"
	"testing"

	"okstra/internal/brief"
)

func TestABriefSaysWhatItWants(t *testing.T) {
	for source, want := range map[string]string{
		"an empty cart returns 500": "an empty cart returns 500",
		"# Export orders":           "Export orders",
		"Add an export.\n\nIt must be CSV. Nobody likes XML. Should it zip?":                               "Add an export.|It must be CSV.",
		"# Export\n\nPeople ask for it.\n\nThe file should have a header.":                                 "The file should have a header.",
		"# Export\n\n## Acceptance criteria\nThese:\n\n## Requirements\n- [ ] CSV,\n  in UTF-8\n2. a link": "CSV, in UTF-8|a link",
		"Export\n\n**Done when**\n* it downloads\n\n## Out of scope\n* it must zip":                        "it downloads",
		"# Crash\n\n## Steps to reproduce\n1. open it\n\n## Expected behaviour\nIt shows 0.":               "It shows 0.",
		"# Export\n## Goals\n- a link\n## End state\n- a file\n- terminology: order\n```\n- code\n```":     "a file|a link",
		"Export\n======\n\nRequirements\n------------\n- CSV\n\nOut of scope\n---\n- zip":                  "CSV",
		"Totals are wrong.\n---\nSee the log.":                                                             "Totals are wrong.",
		"# Export\n## Goals\n1. a file like:\n   ```\n- id\n   ```\n2. a link":                             "a file like:|a link",
	} {
		b, err := brief.Parse(source)
		if got := strings.Join(b.Wants(), "|"); err != nil || got != want {
			t.Errorf("%q wants %q (%v), not %q", source, got, err, want)
		}
	}
}

func TestEndStatesKeepTheirNumbersOrGetFreeOnes(t *testing.T) {
	b, _ := brief.Parse("# Export\n## End state\n- a file\n- **ES-001**: a link\n- a header\n## Notes\n- later")
	if got, want := fmt.Sprint(b.EndStates()), "[{ES-002 a file} {ES-001 a link} {ES-003 a header}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
