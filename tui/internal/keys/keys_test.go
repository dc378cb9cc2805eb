package keys

import (
	"fmt"
	"os"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestTheManualHasTheTable(t *testing.T) {
	var want strings.Builder
	for _, entry := range Table {
		if entry.Section != "" {
			fmt.Fprintf(&want, "\n### %s\n\n| Key | Does |\n|---|---|\n", entry.Section)
		}
		fmt.Fprintf(&want, "| `%s` | %s |\n", entry.Shown, entry.Help)
	}
	manual, err := os.ReadFile("../../../docs/reference/console.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasSuffix(string(manual), "## Keys\n"+want.String()) {
		t.Errorf("docs/reference/console.md must end with:\n## Keys\n%s", want.String())
	}
}

func TestJamoAreNamedAfterTheirKeys(t *testing.T) {
	for typed, want := range map[rune]string{'ㅂ': "q", 'ㅑ': "i", 'ㄴ': "s", 'ㅏ': "k", 'ㅍ': "v", 'ㅡ': "m", '한': "한", 'q': "q"} {
		if got := Name(tea.KeyPressMsg{Code: typed, Text: string(typed)}); got != want {
			t.Errorf("%c is named %q, want %q", typed, got, want)
		}
	}
	if got := Name(tea.KeyPressMsg{Code: 'ㅊ', Mod: tea.ModCtrl}); got != "ctrl+c" {
		t.Errorf("ctrl and ㅊ is named %q", got)
	}
}
