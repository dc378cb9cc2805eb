package prompts

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestJSONInAPromptIsDenseAndLosesNothingThatIsSaid(t *testing.T) {
	long := strings.Repeat("a", longestLine)
	for stored, want := range map[string]string{
		`{"b":1,"a":{"path":"x","line":12345678901234567890}}`: `{"b": 1, "a": {"path": "x", "line": 12345678901234567890}}`,
		`{"cases":{"success":""},"files":[],"gone":null}`:      `{"files": [], "gone": null}`,
		`["",{},"\"\"",false]`:                                 `["", {}, "\"\"", false]`,
		`{"a":"` + long + `","b":[1,2]}`:                       `{"a": "` + long + "\",\n" + `"b": [1, 2]}`,
	} {
		if got, err := readableJSON(json.RawMessage(stored)); err != nil || got != want {
			t.Errorf("%s becomes %s (%v)", stored, got, err)
		}
	}
}
