package fix

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// working has one worker write the right code, and then run the next of scripts in its tree.
func (p project) working(scripts ...string) {
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepExecute {
			return review{}
		}
		s := p.write(c, right)
		sh := exec.Command("sh", "-ec", scripts[min(len(p.Calls(schemas.StepExecute)), len(scripts))-1])
		sh.Dir, sh.Env = c.Dir, c.Env
		if out, err := sh.CombinedOutput(); err != nil {
			p.t.Errorf("the worker's script: %v\n%s", err, out)
		}
		return s
	})
}

func (p project) has(files gittest.Files) {
	p.Commit("chore: more", files)
	p.Git("push", "--quiet", "origin", "main")
}

func (p project) hook(event, script string) {
	p.t.Helper()
	dir := filepath.Join(p.Dir, ".git", "hooks")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, event), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
		p.t.Fatal(err)
	}
}

func (p project) push() rig.Result { return p.fix("--workers", "alpha", "--action", "push") }

// wantPushed looks at every commit, since a file that a later one removes is published all the same.
func (p project) wantPushed(files string) {
	p.t.Helper()
	rig.Equal(p.t, "the files in what was pushed", strings.Join(strings.Fields(p.origin.Git("log", "--format=", "--name-only", "main.."+branch)), " "), files)
}

func TestOnlyWhatBelongsIsPushed(t *testing.T) {
	p := newProject(t)
	p.has(gittest.Files{".gitignore": "*.log\n", "deps.lock": "pad 1.0\n", "other.lock": "1\n", "guide.md": "a\r\nb\r\n"})
	p.Configure(`worktree: {setup: "echo newer >>deps.lock; echo newer >>other.lock"}`)
	p.working(`echo trace >debug.log; git add -f debug.log; git commit -qm 'wip: log'
		echo 2 >other.lock; printf 'a\nb\n' >guide.md; ln -s "$PWD" here; echo MODE=dev >.env; cp double.sh double.sh.orig; head -c 2000000 /dev/zero >core.1234
		echo 2 >factor.conf; echo 'echo $(($1 * $(cat *.conf)))' >double.sh`)
	p.push().Want(0, "worktree.setup: deps.lock.", "out of the project: here.", "needs it: debug.log.", "endings changed: guide.md.", "needs it: .env, core.1234, double.sh.orig.")

	p.wantPushed("double.sh double_test.sh factor.conf other.lock")
	rig.Equal(t, "the commits", p.origin.Git("log", "--format=%s", "main.."+branch), "fix: double the number")
	rig.Equal(t, "dispatches", len(p.Calls()), 2)
	rig.Contains(t, "what the reviewer is told", p.Calls()[1].Prompt, "Left out")
	_, whole, _ := strings.Cut(p.Show().Summary, "Commit ")
	p.Git("gc", "--quiet", "--prune=now")
	rig.Equal(t, "what was left out", p.Git("show", strings.Fields(whole)[0]+":.env"), "MODE=dev")
}

func TestANeededSourceThatGitIgnoresShipsOnceYouAgree(t *testing.T) {
	p := newProject(t)
	p.has(gittest.Files{".gitignore": "lib/\n*.log\n"})
	p.working(`mkdir lib; echo factor=2 >lib/factor.sh; echo trace >run.log; echo '. lib/factor.sh; echo $(($1 * factor))' >double.sh`)
	p.push().Want(3, "files that git ignores", "lib/factor.sh")
	p.wantNoPush()

	p.Okstra("answer", task, "C-001", "include").Want(0)
	p.Okstra("resume", task).Want(0, "so it is committed")
	p.wantPushed("double.sh double_test.sh lib/factor.sh")
	rig.Equal(t, "dispatches", len(p.Calls()), 2)
}

func TestANeededSettingThatGitIgnoresIsNamedToItsAuthor(t *testing.T) {
	p := newProject(t)
	p.has(gittest.Files{".gitignore": "*.local\n"})
	p.working(`echo 2 >factor.local; echo 'echo $(($1 * $(cat factor.local)))' >double.sh`, "true")
	p.push().Want(0)
	rig.Contains(t, "the second try's prompt", p.Calls(schemas.StepExecute)[1].Prompt, "git ignores factor.local, and the checks fail without that. It is not committed")
	p.wantPushed("double.sh double_test.sh")
}

func TestAHooksRefusalGoesToTheAuthor(t *testing.T) {
	p := newProject(t)
	canary := filepath.Join(gittest.TempDir(t), "canary")
	p.hook("pre-commit", "touch "+canary+" 2>/dev/null; exec git diff --cached --check")
	p.working("echo '# loose   ' >>double.sh; echo mine >scratch.txt", "true")
	p.push().Want(0, "needs it: scratch.txt")

	rig.Contains(t, "the second try's prompt", p.Calls(schemas.StepExecute)[1].Prompt, "pre-commit hook refuses", "trailing whitespace")
	p.wantCode(p.origin, right)
	if _, err := os.Stat(canary); err == nil {
		t.Error("the hook wrote outside its tree")
	}
}

func TestARefusalHoldsUntilTheHookAgrees(t *testing.T) {
	p := newProject(t)
	p.hook("commit-msg", `! grep double "$1"`)
	p.working("true")
	p.push().Want(1, "commit-msg hook refuses")
	p.wantNoPush()
	p.Okstra("recheck", task).Want(1, "commit-msg hook refuses")
	p.Git("switch", "--quiet", branch)
	p.Commit("docs: by hand", gittest.Files{"NOTE": "later\n"})
	p.Okstra("recheck", task).Want(1, "commit-msg hook refuses")
	p.hook("commit-msg", "true")
	p.Okstra("recheck", task).Want(0)
}

func TestWhatHooksMendIsCommittedAndSignedOff(t *testing.T) {
	p := newProject(t)
	p.Git("config", "user.name", "Dev")
	p.Git("config", "user.email", "dev@example.com")
	p.Git("commit", "--quiet", "--allow-empty", "--author", "Dev <dev@example.com>", "--date", "now", "--message", "chore: mine\n\nSigned-off-by: Dev <dev@example.com>")
	p.Git("push", "--quiet", "origin", "main")
	p.hook("pre-commit", `grep -q '^# loose' double.sh || exit 0; grep -v '^# loose' double.sh >.git/mended; cat .git/mended >double.sh; exit 1`)
	p.hook("commit-msg", `grep -q '^Signed-off-by: ' "$1" && echo 'Change-Id: I1' >>"$1"`)
	p.working("echo '# loose' >>double.sh")
	p.push().Want(0)

	p.wantCode(p.origin, right)
	rig.Equal(t, "the commits", p.origin.Git("log", "--format=%B", "main.."+branch), "fix: double the number\n\nSigned-off-by: Dev <dev@example.com>\nChange-Id: I1\n")
	rig.Equal(t, "dispatches", len(p.Calls()), 2)
}

func TestTheHookSeesEachMessageAndARefusedCommitJoinsTheNext(t *testing.T) {
	p := newProject(t)
	p.hook("commit-msg", `! grep -q wip "$1" && echo 'Change-Id: I1' >>"$1"`)
	p.working(`git add double_test.sh; git commit -nqm 'test: cover it'; git commit -nqam 'wip: try'; echo '# more' >>double.sh; git commit -nqam 'wip: more'
		echo '# done' >>double.sh; mkdir tools; echo 'echo 1' >tools/poke.sh`)
	p.push().Want(3, "is now part of the next", "may be scratch work: tools/poke.sh.")
	p.wantNoPush()
	p.Okstra("answer", task, "C-001", "include").Want(0)
	p.Okstra("resume", task).Want(0)

	rig.Equal(t, "the commits", strings.Fields(p.origin.Git("log", "--reverse", "--format=%B", "--name-only", "main.."+branch)),
		strings.Fields("test: cover it Change-Id: I1 double_test.sh fix: double the number Change-Id: I1 double.sh tools/poke.sh"))
	rig.Equal(t, "dispatches", len(p.Calls()), 2)
}

func TestAHookThatCannotWorkConfinedIsNamedAndBlamesNobody(t *testing.T) {
	p := newProject(t)
	p.hook("pre-commit", "echo cannot reach the registry; exit 3")
	p.working("true")
	p.push().Want(0, "pre-commit hook was not applied", "cannot reach the registry")
	rig.Equal(t, "dispatches", len(p.Calls()), 2)
}

func TestABadBranchNameCostsNothing(t *testing.T) {
	p := newProject(t)
	p.working("true")
	p.Git("branch", "fix/old")
	for name, why := range map[string]string{"a b": "cannot be a branch's name", "main": "does not push", "fix/old": "already", "fix": "fix/old already", "fix/old/more": "fix/old already"} {
		p.fix("--branch", name).Want(2, why)
	}
	rig.Equal(t, "dispatches", len(p.Calls()), 0)
}

func TestScratchWorkIsNotPushedUnaskedByALaterRun(t *testing.T) {
	p := newProject(t)
	p.working("mkdir tools; echo 'echo 1' >tools/poke.sh")
	p.fix("--action", "skip").Want(0)
	p.Okstra("run", "release-handoff", "--task", task, "--action", "push", "--base", "main", "--pr-text", "accept").Want(3, "may be scratch work: tools/poke.sh.")
	p.wantNoPush()
}

func TestNewCodeThatACheckNeedsIsNoScratchWork(t *testing.T) {
	p := newProject(t)
	p.has(gittest.Files{"plugins/a.sh": ":\n"})
	p.working(`cp double.sh plugins/b.sh; echo 'for p in plugins/*; do sh $p "$1"; done' >double.sh`)
	p.push().Want(0)
	rig.Equal(t, "the plugins", p.origin.Git("ls-tree", "--name-only", branch, "plugins/"), "plugins/a.sh\nplugins/b.sh")
}
