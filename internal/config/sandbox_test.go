package config

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/internal/sys/disk"
)

func TestTheSandboxOfAProjectNeedsTrustAndTakesWhatIsAccepted(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("XDG_STATE_HOME", "")
	more := Sandbox{Write: []string{home + "/my data"}, Network: new(true)}
	for before, want := range map[string]string{
		"":                                   "sandbox:\n  network: true\n  write: [\"~/my data\"]\n",
		"sandbox: {write: [/a]} # mine\n":    "sandbox: {\"network\": true, write: [\"~/my data\", /a]} # mine\n",
		"sandbox:\n  write:\n    - /a\n":     "sandbox:\n  network: true\n  write:\n    - \"~/my data\"\n    - /a\n",
		"providers: {x: {sandbox: false}}\n": "providers: {x: {sandbox: false}}\nsandbox:\n  network: true\n  write: [\"~/my data\"]\n",
	} {
		root := t.TempDir()
		path := filepath.Join(root, ".okstra", "config.yaml")
		if err := disk.Write(path, []byte(before)); err != nil {
			t.Fatal(err)
		}
		c, err := Load(root)
		if err == nil && (c.Untrusted != nil) != (before != "") || c.Sandbox.Lines() != nil || c.Providers["x"].Sandbox != nil {
			t.Errorf("%q holds without trust: %+v", before, c)
		}
		if c.Untrusted != nil {
			err = Trust(root, c.Untrusted.Digest)
		}
		if err == nil {
			err = AcceptSandbox(root, more)
		}
		if c, _ = Load(root); err != nil || disk.Text(path) != want || !c.Sandbox.Online() || !slices.Contains(c.Sandbox.Write, more.Write[0]) {
			t.Errorf("%q came to %q, which gives %s (%v)", before, disk.Text(path), strings.Join(c.Sandbox.Lines(), "; "), err)
		}
	}
}

func TestUntrustedSaysWhatWouldBeConfined(t *testing.T) {
	off, on := Config{Sandbox: Sandbox{Enabled: new(false)}}, Sandbox{Enabled: new(true)}
	own := func(sandbox *bool) Config {
		return Config{Providers: map[string]Provider{"own": {Command: []string{"own"}, Sandbox: sandbox}}}
	}
	for _, c := range []struct {
		user, project      Config
		confined, programs bool
	}{
		{Config{}, own(new(true)), true, false},
		{Config{}, own(nil), true, true},
		{Config{}, off, false, false},
		{off, own(nil), false, true},
		{off, Config{Sandbox: on}, true, false},
	} {
		if u := untrusted(t.TempDir(), c.user, c.project); u.Confined != c.confined || u.Programs != c.programs {
			t.Errorf("%+v gives %+v", c, u)
		}
	}
}
