package shipping

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// The shops here are made once for all the tests that ask for the same, so Calls has none of the dispatches that made them.

const shopFolder = "내 shop #1"

// newShop returns a shop with no task.
func newShop(t *testing.T) *shop {
	t.Helper()
	t.Parallel()
	return openShop(t, founded(t), schemas.Plan{})
}

// approved returns a shop whose plan of the stages is approved.
func approved(t *testing.T, all ...schemas.Stage) *shop {
	t.Helper()
	t.Parallel()
	return openShop(t, planned(t, planOf(all...), nil), planOf(all...))
}

// built returns a shop whose stages have all passed.
func built(t *testing.T, all ...schemas.Stage) *shop {
	t.Helper()
	return after(t, "built", planOf(all...), func(s *shop) { s.implement("--stage", "all").Want(0) })
}

// begun returns a shop whose first stage has passed.
func begun(t *testing.T, all ...schemas.Stage) *shop {
	t.Helper()
	return after(t, "begun", planOf(all...), func(s *shop) { s.implement().Want(0) })
}

// verified returns a shop whose one stage is built and accepted.
func verified(t *testing.T) *shop {
	t.Helper()
	return after(t, "verified", planOf(stage(1)), func(s *shop) {
		s.implement().Want(0)
		s.run(finalVerification).Want(0)
	})
}

// after returns a shop whose plan was approved, and in which steps were then taken.
func after(t *testing.T, name string, plan schemas.Plan, steps func(*shop)) *shop {
	t.Helper()
	t.Parallel()
	return openShop(t, rig.PreparedInPlace(t, fixtureName(name, plan), func(dir string) {
		rig.Copy(t, planned(t, plan, nil), dir)
		steps(openShop(t, dir, plan))
	}), plan)
}

// founded returns a folder with a shop's repository and its origin.
func founded(t *testing.T) string {
	return rig.Prepared(t, "founded", func(dir string) {
		repo := gittest.At(t, filepath.Join(dir, shopFolder))
		repo.Write(gittest.Files{"README.md": "A shop.\n", ".gitignore": ".env\n"})
		repo.Git("init", "--quiet", "--initial-branch=main")
		repo.Commit("chore: begin", nil)
		rig.Copy(t, repo.AddOrigin().Dir, filepath.Join(dir, "origin"))
	})
}

// planned returns the folder of a shop in which files were committed, if there are any, and a plan was approved.
func planned(t *testing.T, plan schemas.Plan, files gittest.Files) string {
	return rig.Prepared(t, fixtureName("planned", plan, files), func(dir string) {
		rig.Copy(t, founded(t), dir)
		s := openShop(t, dir, plan)
		if len(files) > 0 {
			s.Commit("feat: the cart", files)
		}
		s.propose(plan)
		s.Okstra("approve", task).Want(0)
		// These tie the project to its place, and each copy would be told that it is one.
		for _, tie := range []string{filepath.Join(s.Dir, ".okstra", "home.json"), stateOf(dir)} {
			if err := os.RemoveAll(tie); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func fixtureName(parts ...any) string {
	name, _ := json.Marshal(parts) // plans and files are plain data
	return string(name)
}

func stateOf(dir string) string { return filepath.Join(dir, "상태 dir") }

func openShop(t *testing.T, dir string, plan schemas.Plan) *shop {
	repo, origin := gittest.At(t, filepath.Join(dir, shopFolder)), gittest.At(t, filepath.Join(dir, "origin"))
	repo.Git("remote", "set-url", "origin", origin.Dir)
	s := &shop{Project: rig.In(t, repo), t: t, origin: origin, gh: ghtest.New(t), plan: plan}
	s.Env = append(s.Env, "PATH="+s.gh.Path(), "XDG_STATE_HOME="+stateOf(dir))
	s.act(nil)
	return s
}
