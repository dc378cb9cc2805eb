package runner

import (
	"slices"
	"testing"

	"okstra/internal/config"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func withIgnoredFiles(t *testing.T, line string) (*rig, Command) {
	r := newRig(t)
	own := r.repo.Commit("ignore", gittest.Files{".gitignore": ".env\n*.local\ndist\n"})
	r.repo.Write(gittest.Files{".env": "MODE=test", "notes.local": "", "t/other.local": "", "dist/app": ""})
	return r, Command{Line: line, Tree: Tree{Commit: own}, Trusted: []string{line}}
}

func TestTheIgnoredFileThatACommandNeedsIsFoundAndOffered(t *testing.T) {
	r, c := withIgnoredFiles(t, "test -f .env")
	r.refuses(c, schemas.AwaitingInput, "It needs worktree.copy: [.env].")

	r.answer = Allow
	r.resume()
	r.refuses(c, schemas.AwaitingInput, "Saved worktree.copy: [.env].")
	if cfg, err := config.Load(r.repo.Dir); err != nil || !slices.Equal(cfg.Worktree.Copy, []string{".env"}) {
		t.Errorf("the config copies %q: %v", cfg.Worktree.Copy, err)
	}
}

func TestACommandThatNoIgnoredSettingMendsJustFails(t *testing.T) {
	r, c := withIgnoredFiles(t, "test -f dist/app")
	if result, err := r.runner.Run(t.Context(), c); err != nil || result.ExitCode != 1 || r.journal.State().Notices != nil {
		t.Errorf("exit code %d, %v, and %q", result.ExitCode, err, r.journal.State().Notices)
	}
}
