package shipping

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

func TestTheBaseIsSetUpOnceUnlessThatCouldChangeTheResult(t *testing.T) {
	for name, c := range map[string]struct {
		setup, qa string
		setups    int
	}{
		"a proposed install":        {"npm ci", "true", 3},
		"the operator's own":        {"npm ci --quiet", "true", 4},
		"a check that left a trace": {"npm ci", "touch trace", 4},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.Commit("build: a manifest", gittest.Files{"package.json": `{"dependencies": {"a": "1"}}`, "package-lock.json": "{}"})
			s.propose(planOf(stage(1)))
			s.Allow(s.Home)
			home, log := gittest.At(t, s.Home), filepath.Join(s.Home, "setups")
			home.Write(gittest.Files{"bin/npm": "#!/bin/sh\npwd >>'" + log + "'\n"})
			if err := os.Chmod(filepath.Join(s.Home, "bin/npm"), 0o755); err != nil {
				t.Fatal(err)
			}
			s.Env = append(s.Env, "PATH="+filepath.Join(s.Home, "bin")+":"+s.gh.Path())
			s.Configure("workers: [alpha, beta]\nworktree: {setup: " + c.setup + "}\nqa: {test: '" + c.qa + "'}")
			s.implement("--approve").Want(0, "the new tests fail without the change")
			rig.Equal(t, "setups", strings.Count(home.Read("setups"), "\n"), c.setups)
			base, _, _ := strings.Cut(home.Read("setups"), "\n")
			_, err := os.Stat(base)
			rig.Equal(t, "the base's checkout being gone", os.IsNotExist(err), true)
		})
	}
}
