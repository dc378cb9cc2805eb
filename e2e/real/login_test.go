//go:build real

package real

import (
	"fmt"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// mostLoginTries is far below the ten or more that Claude Code makes, over three minutes, when left alone.
const mostLoginTries = 4

func TestALoginFailureIsQuickAndTheRunGoesOn(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli string) {
		for name, key := range map[string]string{"refused key": "sk-another-made-up-key", "no login": ""} {
			t.Run(name, func(t *testing.T) {
				m := newMachine(t, diagnose)
				m.setKey(cli, key)
				report := m.run("error-analysis", rig.Brief, "--workers", "alpha,beta,"+cli)

				failed := worker(t, report, cli)
				t.Logf("after %.1f s and %d requests: %s", failed.Seconds, len(m.heard), failed.Reason)
				if failed.Status != schemas.DispatchError || !strings.Contains(failed.Reason, "is not logged in. Run `"+cli) {
					t.Errorf("%s: %s", failed.Status, failed.Reason)
				}
				if len(m.heard) > mostLoginTries {
					t.Errorf("it made %d requests", len(m.heard))
				}
				if report.Status != schemas.Completed || len(report.Findings) != 2 {
					t.Errorf("the run is %s, with %d findings", report.Status, len(report.Findings))
				}
			})
		}
	})
}

func TestClaudeFindsAKeyInItsUserSettings(t *testing.T) {
	t.Parallel()
	m := newMachine(t, diagnose)
	m.home.Write(gittest.Files{".claude/settings.json": fmt.Sprintf(`{"env": {"ANTHROPIC_API_KEY": %q}}`, madeUpKey)})
	m.setKey("claude", "")
	wantClean(t, m.run("error-analysis", rig.Brief, "--workers", "claude,alpha"))
}
