package catalog_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"okstra/internal/run"
	"okstra/phases/catalog"
	"okstra/phases/lead"
	"okstra/schemas"
)

func TestAnAnalysisThatLacksItsStepsBlocks(t *testing.T) {
	s := run.State{Draft: &schemas.Draft[json.RawMessage]{Summary: "All is well.", Body: json.RawMessage("{}")}}
	s.Request.Options = map[string]string{"repro": "make test"}
	types := catalog.Types()
	for name := range strings.FieldsSeq("error-analysis implementation-option-selection technical-verification implementation-planning " +
		"improvement-discovery project-analysis feature-analysis change-impact-analysis") {
		taskType := types[slices.IndexFunc(types, func(t lead.TaskType) bool { return t.Name == name })]
		if o := taskType.Conclude(s); o.Status != schemas.Blocked || !strings.Contains(o.Summary, "never taken") {
			t.Errorf("%s is %s: %s", name, o.Status, o.Summary)
		}
	}
}
