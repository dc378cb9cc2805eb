package implementation

import (
	"strings"
	"testing"

	"okstra/internal/config"
)

func TestAnArchitectureStyleMakesItsRuleBlock(t *testing.T) {
	for style, want := range map[config.Style]string{config.Hexagonal: "on a concrete adapter, and not on a port, blocks.", config.Layered: "on one above it blocks.", "": ""} {
		if got := architectureRule(style); !strings.HasSuffix(got, want) || (got == "") != (want == "") {
			t.Errorf("%q: %q", style, got)
		}
	}
}
