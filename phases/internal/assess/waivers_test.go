package assess

import (
	"fmt"
	"strings"
	"testing"
)

func TestAWaiverNeedsAllItsParts(t *testing.T) {
	for content, fault := range map[string]string{
		"":             "",
		"# none yet\n": "",
		"- {hit: a, reason: b, acknowledgedBy: c}\n":                        "",
		"- {hit: a, reason: b, acknowledgedBy: c}\n- {hit: a, reason: b}\n": "waivers.yaml: line 2",
		"hit: a\n": "waivers.yaml: line 1",
	} {
		_, err := parseWaivers(strings.NewReader(content), "waivers.yaml")
		if (err == nil) != (fault == "") || !strings.Contains(fmt.Sprint(err), fault) {
			t.Errorf("%q: %v", content, err)
		}
	}
}
