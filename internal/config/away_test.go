package config

import (
	"slices"
	"testing"
)

func TestAProjectsNotifyCommandWaitsForTrust(t *testing.T) {
	root := project(t, "", "notify: ./tell-me")
	before := load(t, root)
	if before.Notify != "" || !slices.Equal(before.Untrusted.Commands, []string{"notify: ./tell-me"}) || !before.Untrusted.Programs {
		t.Fatalf("before trust: %q, %+v", before.Notify, before.Untrusted)
	}
	if err := Trust(root, before.Untrusted.Digest); err != nil {
		t.Fatal(err)
	}
	if got := load(t, root).Notify.Command(); got != "./tell-me" {
		t.Errorf("after trust: %q", got)
	}
}

func TestHowManyRunsAndHowToTellAreTheOperatorsToSay(t *testing.T) {
	for _, c := range []struct {
		user, own string
		parallel  int
		notify    Notify
	}{
		{"", "parallel: 9\nnotify: false", 3, NotifyOff},
		{"parallel: 1\nnotify: say done", "parallel: 9\nnotify: off", 1, "say done"},
	} {
		cfg := load(t, project(t, c.user, c.own))
		if n, err := Parallel(); n != c.parallel || err != nil || cfg.Notify != c.notify || cfg.Untrusted != nil {
			t.Errorf("%+v: %d, %v, %+v", c, n, err, cfg)
		}
	}
}
