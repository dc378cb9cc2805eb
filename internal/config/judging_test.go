package config

import (
	"path/filepath"
	"slices"
	"testing"

	"okstra/internal/sys/disk"
)

func TestWhichConfigJudgesAChange(t *testing.T) {
	const old, narrowed = "qa: {test: all}\n", "qa: {test: one}\n"
	const open = old + "sandbox: {network: true}\nworktree: {copy: [.env]}\n"
	for name, c := range map[string]struct {
		base, now string
		trusted   []string
		test      string
		want      Judging
	}{
		"none":                       {},
		"trusted":                    {old, narrowed, []string{narrowed}, "one", Judging{}},
		"as it came with a clone":    {old, old, nil, "all", Judging{Unread: true}},
		"rewritten":                  {old, narrowed, []string{old}, "all", Judging{FromBase: true}},
		"emptied":                    {old, "qa: {}\n", nil, "all", Judging{FromBase: true, Unread: true}},
		"brought by the change":      {"", narrowed, nil, "", Judging{FromBase: true}},
		"opening the sandbox":        {open, open, nil, "all", Judging{Unread: true, Withheld: true}},
		"with a set-up that is none": {"worktree: {setup: ''}\n", "worktree: {setup: ''}\n", nil, "", Judging{SetsSetup: true}},
	} {
		root := t.TempDir()
		t.Setenv("XDG_CONFIG_HOME", t.TempDir())
		t.Setenv("XDG_STATE_HOME", t.TempDir())
		for i, text := range append(slices.Clone(c.trusted), c.now) {
			err := disk.Write(filepath.Join(root, ProjectFile), []byte(text))
			if cfg, _ := Load(root); err == nil && i < len(c.trusted) {
				err = Trust(root, cfg.Untrusted.Digest)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		j, err := LoadJudging(root, c.base)
		flags := func(j Judging) [4]bool { return [4]bool{j.FromBase, j.Unread, j.Withheld, j.SetsSetup} }
		if test := append(j.QA, Check{})[0].Command; err != nil || test != c.test || flags(j) != flags(c.want) || j.Sandbox.Online() || j.Worktree.Copy != nil {
			t.Errorf("%s: got %+v (%v)", name, j, err)
		}
	}
}
