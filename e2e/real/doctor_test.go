//go:build real

package real

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// It runs alone, since doctor starts every CLI at once and gives each only so long.
func TestDoctor(t *testing.T) {
	need(t, append(clis, "opencode")...)
	m := newMachine(t, diagnose)
	examine := func(wantCode int) (faults, versioned []string) {
		type checkup struct{ Subject, Check, Status, Version, Remedy string }
		for _, c := range decode[[]checkup](t, []byte(m.Okstra("doctor", "--json").Want(wantCode).Stdout)) {
			if c.Status == "fault" && c.Remedy != "" {
				faults = append(faults, c.Subject+" "+c.Check)
			}
			if c.Version != "" && c.Subject != "git" {
				versioned = append(versioned, c.Subject)
			}
		}
		return faults, versioned
	}

	if _, versioned := examine(0); !cmp.Equal(versioned, append(clis, "opencode")) {
		t.Errorf("it found the versions of %q", versioned)
	}
	for _, cli := range clis {
		m.setKey(cli, "")
	}
	// Grok and Kimi can tell only by a model request.
	if faults, _ := examine(1); !cmp.Equal(faults, []string{"claude login", "codex login", "gemini login"}) {
		t.Errorf("with no login, the faults are %q", faults)
	}
	if len(m.heard) > 0 {
		t.Errorf("it made %d model requests", len(m.heard))
	}
}
