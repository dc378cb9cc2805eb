package demo

import (
	"testing"
	"time"

	"okstra/internal/testkit/gittest"
)

func TestTheNumberOfTrialsDoesNotFollowTheMachinesLoad(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", gittest.TempDir(t))
	t.Setenv("XDG_STATE_HOME", gittest.TempDir(t))
	project, err := SetUp(t.Context(), gittest.TempDir(t), true)
	if err != nil {
		t.Fatal(err)
	}
	if cfg, err := Config(project); err != nil || cfg.MutationTime != time.Hour {
		t.Errorf("the demo's trials get %v (%v), want an hour", cfg.MutationTime, err)
	}
}
