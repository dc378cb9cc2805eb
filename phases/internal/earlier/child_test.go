package earlier

import (
	"testing"

	"okstra/internal/code/cite"
	"okstra/internal/run"
	"okstra/internal/secret"
	"okstra/schemas"
)

func TestAChildTasksSourceMustGoBackToAPersonsWords(t *testing.T) {
	const wrote = "Export\nOrders come as a file. It is sent by fax.\n## End state\n- orders come as a file\n- a fax goes out"
	parent := split{run.State{Setup: run.Setup{Brief: "We want that orders come as a file, and a page."}}, wrote}
	child := run.State{Setup: run.Setup{Brief: "# " + wrote + "\n\nThe file is UTF-8."}}
	for source, holds := range map[string]bool{
		`"orders come as a file"`: true, "ES-001": true, `"The file is UTF-8"`: true,
		`"It is sent by fax"`: false, "ES-002": false, `"it is free of charge"`: false,
	} {
		doubts := doubted(child, []split{parent}, cite.In(t.TempDir(), "", secret.Scanner{}), []schemas.StatedRequirement{{ID: "R-001", Source: source}})
		if holds != (len(doubts) == 0) {
			t.Errorf("the source %s gives %q", source, doubts)
		}
	}
}
