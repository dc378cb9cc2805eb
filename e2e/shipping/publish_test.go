package shipping

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
)

func (s *shop) pushed() string { return s.origin.Git("branch", "--format=%(refname:short)") }

func TestUnpushedCommitsBeneathTheWorkGoOutOnlyByYourWord(t *testing.T) {
	s := ownBranch(t)
	s.Git("switch", "--quiet", "main")
	s.Commit("wip: keep local", gittest.Files{"notes.txt": "private\n"})
	s.Git("rebase", "--quiet", "main", "mine")
	s.reviewBranch().Want(0)
	s.push().Want(3, "wip: keep local", "unpushed")
	s.answer("cancel").Want(0)
	rig.Equal(t, "the remote's branches", s.pushed(), "main")
	s.push().Want(3)
	s.answer("include").Want(0, "nobody reviewed it")
	rig.Equal(t, "the remote's branches", s.pushed(), "main\nmine")
}

func TestASubmoduleCommitThatIsNowhereElseIsNotPushedUnasked(t *testing.T) {
	s := ownBranch(t)
	s.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",vendor/lib")
	s.Git("commit", "--quiet", "--message", "chore: bump lib")
	s.Git("checkout", "--quiet", "--", "vendor/lib")
	s.reviewBranch().Want(0)
	s.push().Want(3, "Submodule vendor/lib points at 1111111111")
	rig.Equal(t, "the remote's branches", s.pushed(), "main")
}

func TestTheRemotesDefaultBranchIsProtectedWhateverItsName(t *testing.T) {
	s := ownBranch(t)
	s.origin.Git("branch", "mine", "main")
	s.origin.Git("symbolic-ref", "HEAD", "refs/heads/mine")
	s.reviewBranch().Want(0)
	s.push().Want(1, "mine is the default branch of origin")
	rig.Equal(t, "the remote's branch", s.origin.Git("rev-parse", "mine"), s.origin.Git("rev-parse", "main"))
}

func TestABranchGoesToTheForkThatGitPushWouldUse(t *testing.T) {
	s := ownBranch(t)
	fork := gittest.At(t, filepath.Join(s.Home, "fork.git"))
	s.Git("clone", "--quiet", "--bare", s.origin.Dir, fork.Dir)
	s.Git("remote", "add", "fork", "https://github.example/me/project.git")
	s.Git("config", "url."+fork.Dir+".insteadOf", "https://github.example/me/project.git")
	s.Git("config", "remote.pushDefault", "fork")
	s.reviewBranch().Want(0)
	s.push().Want(0, "pushed to fork")
	rig.Equal(t, "origin, the fork and the head", []string{s.pushed(), fork.Git("rev-parse", "mine"), s.gh.PRs()[0].Head}, []string{"main", s.Head(), "me:mine"})
}

func TestABranchShipsUnderItsNewNameAndItsHookSeesItsTree(t *testing.T) {
	s := verified(t)
	s.Allow(s.Home)
	s.Write(gittest.Files{".git/hooks/pre-push": "#!/bin/sh\ngit branch --show-current >\"$HOME/saw\" && sh tests/part1.sh\n"})
	s.origin.Write(gittest.Files{"hooks/update": "#!/bin/sh\ncase $1 in refs/heads/SHOP-*) ;; *) echo it must start with SHOP-; exit 1;; esac\n"})
	s.run(handoff, "--action", "push", "--base", "main", "--pr-text", "accept", "--branch", "cart").Want(1, "must start with SHOP-")
	s.Git("branch", "--move", "cart", "SHOP-12")
	s.push().Want(0)
	rig.Equal(t, "the remote's branches", s.pushed(), "SHOP-12\nmain")
	rig.Equal(t, "the branch that the hook saw", gittest.At(t, s.Home).Read("saw"), "SHOP-12\n")
}

func TestAPushThatOutlivedItsLeadIsEndedBeforeTheNext(t *testing.T) {
	s := ownBranch(t)
	s.reviewBranch().Want(0)
	// The first hook hangs. The second fails if the first is still there.
	s.Write(gittest.Files{".git/hooks/pre-push": `#!/bin/sh
if [ -e "$HOME/first" ]; then ! ps -o stat= -p "$(cat "$HOME/first")" | grep -q '^ *[^Z]'; exit; fi
echo $$ >"$HOME/pid" && mv "$HOME/pid" "$HOME/first" && exec sleep 300
`})
	first := s.Start("run", handoff, "--task", task, "--action", "push", "--base", "main", "--pr-text", "accept")
	tmuxtest.Poll(t, "the hook", func() bool {
		_, err := os.Stat(filepath.Join(s.Home, "first"))
		return err == nil
	})
	first.Signal(syscall.SIGKILL)
	first.Wait()
	s.Okstra("resume", task).Want(0, "is pushed")
}

func TestNoFlagPushesWhatConflictsWithItsBase(t *testing.T) {
	s := ownBranch(t)
	s.Git("switch", "--quiet", "main")
	s.Commit("feat: another part 1", gittest.Files{"part1.txt": "theirs\n"})
	s.Git("push", "--quiet", "origin", "main")
	s.Git("switch", "--quiet", "mine")
	s.reviewBranch().Want(0)
	s.push().Want(3, "Branch mine conflicts with main in part1.txt")
	rig.Equal(t, "the remote's branches", s.pushed(), "main")
	s.answer("include").Want(0)
	rig.Equal(t, "the remote's branches", s.pushed(), "main\nmine")
}
