package shipping

import (
	"os"
	"path/filepath"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestAStageCommitsOnlyWhatBelongsAndAnswersToTheHooks(t *testing.T) {
	s := approved(t, stage(1))
	s.Commit("chore: lock", gittest.Files{"deps.lock": "1\n"})
	s.Configure("workers: [alpha, beta]\nworktree: {setup: 'echo newer >>deps.lock'}")
	s.Write(gittest.Files{".git/hooks/pre-commit": "#!/bin/sh\nexec git diff --cached --check\n"})
	if err := os.Chmod(filepath.Join(s.Dir, ".git/hooks/pre-commit"), 0o755); err != nil {
		t.Fatal(err)
	}
	s.act(s.writes(gittest.Files{"part1.txt": "part 1   \n", "part1.txt.orig": "old\n"}))
	s.implement("--accept-drift").Want(1, "pre-commit hook refuses", "worktree.setup: deps.lock", "needs it: part1.txt.orig")

	s.act(nil)
	s.implement().Want(0)
	executed := s.Calls(schemas.StepExecute)
	rig.Contains(t, "the fix run's prompt", executed[len(executed)-1].Prompt, "trailing whitespace")
	rig.Equal(t, "the stage's files", body[record](t, s.Show(task)).Files, []string{"part1.txt", "tests/part1.sh"})
	rig.Equal(t, "what is uncommitted in its worktree", s.worktrees()[0].Uncommitted, []string{})
}

func TestARefusedMessageDoesNotShipBeneathTheFixRunsCommit(t *testing.T) {
	s := approved(t, stage(1))
	s.Write(gittest.Files{".git/hooks/commit-msg": "#!/bin/sh\n! grep -q wip \"$1\"\n"})
	says := func(message string, files gittest.Files) acts {
		return acts{schemas.StepExecute: func(c *rig.Call) any {
			done := s.write(c, files)
			tree := gittest.At(t, c.Dir)
			tree.Git("add", "--all")
			tree.Git("commit", "--quiet", "--no-verify", "--message", message)
			return done
		}}
	}
	s.act(says("feat: wip", work(1)))
	s.implement().Want(1, "commit-msg hook refuses")
	s.act(says("feat: add part 1", gittest.Files{"part1.txt": "part 1, done\n"}))
	s.implement().Want(0)
	rig.Equal(t, "the messages", s.Git("log", "--format=%s", "main.."+branchOf("stage-1")), "feat: add part 1")
}
