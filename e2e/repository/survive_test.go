package repository

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// anotherDisk returns a temporary folder that is not on the file system of dir.
func anotherDisk(t *testing.T, dir string) string {
	var here, there syscall.Stat_t
	must(t, syscall.Stat(dir, &here))
	for _, other := range []string{"/dev/shm", "/var/tmp"} {
		if syscall.Stat(other, &there) == nil && there.Dev != here.Dev {
			return other
		}
	}
	t.Skip("SKIPPED: this needs a second file system")
	return ""
}

func TestATaskSurvivesGitClean(t *testing.T) {
	for _, name := range []string{"the state on the same disk", "the state on another disk"} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			if strings.Contains(name, "another") {
				other, err := os.MkdirTemp(anotherDisk(t, s.Dir), "okstra") //nolint:usetesting // it has to be another file system
				if err != nil {
					t.Skip(err)
				}
				t.Cleanup(func() { must(t, os.RemoveAll(other)) })
				s.Env = append(s.Env, "XDG_STATE_HOME="+other)
			}
			s.during(schemas.StepExecute, func(gittest.Repo) { s.Git("clean", "-xfdq") })
			s.implement().Want(1, "were restored")
			s.Okstra("resume", task).Want(0, "passed")

			s.Git("clean", "-xfdq")
			s.Okstra("list").Want(0, task, "were restored")
			s.Okstra("verify", task).Want(0)
			rig.Equal(t, "git status", s.Git("status", "--porcelain"), "")

			s.Okstra("delete", task, "--yes").Want(0)
			s.Git("clean", "-xfdq")
			s.Okstra("show", task).Want(2, "no such task")
		})
	}
}

func TestAMovedProjectKeepsItsTreeAndACloneInItsPlaceIsAnother(t *testing.T) {
	s := newShop(t)
	first, moved := s.Dir, s.Dir+" 2"
	s.during(schemas.StepExecute, func(gittest.Repo) { must(t, os.Rename(first, moved)) })
	s.implement().Want(1, "if the project was moved")

	must(t, os.RemoveAll(first))
	gittest.At(t, filepath.Dir(first)).Git("clone", "--quiet", moved, first)
	s.Okstra("show", task).Want(2, "no such task")
	s.run("implementation-planning", "Write a note", "--direction", "One note").Want(3)
	s.Okstra("worktrees").Want(0, "No worktrees")

	s.goTo(moved)
	rig.Equal(t, "the executor's work", s.tree().Git("status", "--porcelain"), "?? NOTES.md")
	s.Okstra("resume", task).Want(0, "passed")
}

func TestACopyNeverWritesToTheOriginal(t *testing.T) {
	s := newShop(t)
	s.implement().Want(0)
	original, trees, copied := s.Dir, filepath.Dir(s.tree().Dir), s.Dir+" copy"
	must(t, exec.CommandContext(t.Context(), "cp", "-Rp", original, copied).Run())
	before := files(t, original) + files(t, filepath.Join(trees, "../../.."))

	s.goTo(copied)
	s.run("final-verification").Want(0, "is a copy of")
	s.Okstra("delete", task, "--yes").Want(0)
	rig.Equal(t, "the original", files(t, original)+files(t, filepath.Join(trees, "../../..")), before)
}

func TestNobodyIsBlamedForADeletedStateFolder(t *testing.T) {
	s := newShop(t)
	// Another worker may be starting, and write there meanwhile.
	remove := func(gittest.Repo) {
		tmuxtest.Poll(t, "the state folder to go", func() bool { return os.RemoveAll(s.state()) == nil })
	}
	s.during(schemas.StepExecute, remove)
	s.implement().Want(1, "before its work was committed")
	rig.Equal(t, "status", s.Show(task).Status, schemas.Blocked)

	s.during(schemas.StepVerify, remove)
	s.implement().Want(1, "state folder was deleted")
	s.Okstra("resume", task).Want(0, "passed")
}

func TestARunGoesOnAfterItsCommitWasDroppedAndCollected(t *testing.T) {
	s := newShop(t)
	drop := func(gittest.Repo) {
		s.Git("reset", "--quiet", "--hard", "HEAD~")
		s.Git("reflog", "expire", "--expire=now", "--all")
		s.Git("gc", "--quiet", "--prune=now")
	}
	s.Commit("wip", gittest.Files{"README.md": "A draft.\n"})
	s.during(schemas.StepAnalyse, drop)
	s.run("implementation-planning", "--direction", "One note").Want(1, "has gone from the repository")
	s.Commit("wip again", gittest.Files{"README.md": "Another draft.\n"})
	s.Okstra("resume", task).Want(3, "later workers saw other code")

	drop(gittest.Repo{})
	s.Okstra("approve", task).Want(0)
	s.run("implementation", "--accept-drift").Want(0, "passed")
}
