package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// These tests are of what must not outlast its cause.

const makeCache = "mkdir -p target; touch target/CACHEDIR.TAG; "

// inOneCheckout leaves the runner no other to choose.
func (r *rig) inOneCheckout() *rig {
	for n := 2; n <= 4; n++ {
		c, err := r.runner.pool().Take(n)
		r.must(err)
		r.Cleanup(c.Release)
	}
	return r
}

func TestNothingThatWasLeftComesToCountAsTheTreesOwn(t *testing.T) {
	r := newRig(t).inOneCheckout()
	const look = "echo $(find . -name .git -prune -o -print | sort | grep -v -e package -e gitignore)"
	r.must(os.Symlink("t", r.repo.Dir+"/link"))
	linked, change := r.head, r.head
	linked.Commit = r.repo.BranchOff("linked", nil)
	change.Commit = r.repo.BranchOff("change", gittest.Files{"code": "other"})

	// To remove one of a file's two names touches the other.
	r.prints(Command{Line: makeCache + "touch left; ln left target/twin", Tree: change}, "")
	r.prints(Command{Line: "ls left target 2>/dev/null", Tree: change}, "target:\nCACHEDIR.TAG\ntwin")
	r.prints(Command{Line: "cat t/planted", Tree: linked.writing("link/planted", "by a link")}, "by a link")
	r.prints(Command{Line: "touch new/a; chmod a-w .", Tree: r.head.writing("new/b", "")}, "")
	r.prints(Command{Line: look + " $(find . -prune -perm -200)", Tree: r.base}, ". ./code ./t ./t/gone .")
}

func TestATrackedFileInASetUpsFolderIsThereForEachCommand(t *testing.T) {
	r := newRig(t).seeingReads().inOneCheckout()
	r.setUpWith("mkdir -p out; echo made >out/made")
	with := r.head.writing("out/kept", "kept")
	r.prints(Command{Line: "cat out/*", Tree: with}, "keptmade")
	r.must(os.RemoveAll(r.runner.pool().Checkouts()))
	r.prints(Command{Line: "cat out/*", Tree: r.head}, "made")
	r.prints(Command{Line: "cat out/* #1", Tree: with}, "keptmade")
	r.prints(Command{Line: "cat out/* #2", Tree: with}, "keptmade")
}

func TestNoProductIsLaidThroughALinkThatACommandLeft(t *testing.T) {
	r := newRig(t).inOneCheckout()
	r.home.Write(gittest.Files{"mine/a": "canary"})
	r.setUpWith("mkdir built; echo made >built/a")
	empty, link := "rm built/a", "rm -r built; ln -s "+r.home.Dir+"/mine built"
	r.prints(Command{Line: empty, Tree: r.head}, "")
	r.prints(Command{Line: link, Tree: r.head, After: []string{empty}}, "")
	r.prints(Command{Line: ":", Tree: r.head, After: []string{link}}, "")
	if got := disk.Text(r.home.Dir + "/mine/a"); got != "canary" {
		t.Errorf("the operator's file holds %q", got)
	}
}

func TestWhatEndsABuildCache(t *testing.T) {
	for name, c := range map[string]struct {
		also   string
		before func(r *rig)
		code   string
		stays  bool
	}{
		"nothing":         {stays: true},
		"a venv in it":    {also: "mkdir target/py; touch target/py/pyvenv.cfg"},
		"a stranger's":    {before: func(r *rig) { r.runner.Stranger = true }},
		"a secret it had": {before: func(r *rig) { r.allowed.Env = []string{"SHOP_TOKEN"}; r.resume(); r.allowed.Env = nil }},
		"another set-up":  {code: "other"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t).under(sandbox.Bubblewrap).seeingReads().inOneCheckout()
			later := r.head
			if r.head.Setup, later.Setup = (config.Worktree{}), (config.Worktree{}); c.code != "" {
				r.setUpWith("cp code built")
				later = r.head.writing("code", c.code)
				r.prints(Command{Line: ":", Tree: later}, "")
			}
			if c.before != nil {
				c.before(r)
			}
			r.prints(Command{Line: makeCache + c.also, Tree: r.head}, "")
			r.next().prints(Command{Line: "ls -d target 2>/dev/null", Tree: later}, map[bool]string{true: "target"}[c.stays])
		})
	}
}

func TestACheckoutGetsWhatTheOperatorHasSinceMended(t *testing.T) {
	r := newRig(t).inOneCheckout()
	lib := gittest.New(t, gittest.Files{"lib": "one"})
	r.repo.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", lib.Dir, "sub")
	tree := Tree{Commit: r.repo.Commit("lib", nil)}
	r.repo.Git("submodule", "--quiet", "deinit", "--force", "sub")
	look := Command{Line: "cat sub/lib 2>/dev/null", Tree: tree}
	r.prints(look, "")
	r.repo.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "update", "--init")
	r = r.next()
	r.prints(look, "one")

	look = Command{Line: "cat code; false", Tree: Tree{Commit: r.repo.Commit("locked", gittest.Files{".gitattributes": "code filter=lock\n"})}}
	r.prints(look, "new")
	r.repo.Git("config", "filter.lock.smudge", "tr a-z A-Z")
	r.next().prints(look, "NEW")
}

func TestAFailureIsRememberedOnlyWhereItIsExpected(t *testing.T) {
	r := newRig(t)
	const line = "grep -q new code"
	ask := func(why string, runs int) {
		t.Helper()
		r.prints(Command{Line: line, Tree: r.head}, "")
		r.prints(Command{Line: line, Tree: r.base, Why: why}, "")
		r.started(line, runs)
		r = r.next()
	}
	ask("", 2)
	ask("red", 1)
	ask("red", 0)
	ask("", 1)
}

func TestAResultIsRememberedUnderWhatItRanWith(t *testing.T) {
	r := newRig(t).under(sandbox.Bubblewrap)
	r.home.Write(gittest.Files{"data/set": "a"})
	r.allowed.Read = []string{r.home.Dir + "/data"}
	r.resume()
	c := Command{Line: "echo $MODE $(cat ~/data/set)", Tree: r.head}
	r.prints(c, "a")
	r.home.Write(gittest.Files{"data/set": "bb"})
	r = r.next()
	r.prints(c, "bb")

	r.must(r.runner.Close(t.Context()))
	t.Setenv("MODE", "other")
	r.resume()
	r.prints(c, "bb")
	r.next().prints(c, "other bb")
}

func TestAKeptSetUpHoldsNoTextOfACopiedFile(t *testing.T) {
	r := newRig(t)
	r.repo.Write(gittest.Files{".env": "KEY=canary\n", ".git/info/exclude": ".env\n"})
	r.head.Setup = config.Worktree{Setup: "wc -l <.env >built", Copy: []string{".env"}}
	r.prints(Command{Line: "cat built", Tree: r.head}, "1")
	for _, file := range filesIn(r.runner.pool().SetUps(), 0) {
		if strings.Contains(disk.Text(file), "canary") {
			t.Errorf("%s has it", filepath.Base(file))
		}
	}
}

func TestAStrangersChangeGetsNoLoginThatTheBasesSetUpWroteDown(t *testing.T) {
	r := newRig(t).under(sandbox.Bubblewrap)
	r.runner.Stranger = true
	r.setUpWith("echo ${SHOP_TOKEN:+login} >built")
	theirs := r.head
	theirs.Commit = r.repo.BranchOff("theirs", gittest.Files{"code": "theirs"})
	r.prints(Command{Line: "cat built", Tree: r.head}, "login")
	r.prints(Command{Line: "cat built", Tree: theirs}, "")
}

func TestTheBaseGetsNoSetUpFromWhichSecretsWereKept(t *testing.T) {
	r := newRig(t).under(sandbox.Bubblewrap)
	r.allowed.Env = []string{"SHOP_TOKEN"}
	r.resume()
	r.setUpWith("echo ${SHOP_TOKEN:+secret} >built")
	r.prints(Command{Line: "cat built", Tree: r.head.writing("package.json", "{}")}, "")
	r.prints(Command{Line: "cat built", Tree: r.head}, "secret")
}

func TestASetUpMissesAFolderThatItHasSeen(t *testing.T) {
	r := newRig(t)
	r.setUpWith("ls t >built")
	r.prints(Command{Line: "cat built", Tree: r.head.writing("t/deep/test", "")}, "deep\ntest")
	r.prints(Command{Line: "cat built", Tree: r.head}, "test")
}

func TestARecheckBeginsWithNewCheckouts(t *testing.T) {
	r := newRig(t).inOneCheckout()
	dir := r.prints(Command{Line: ":", Tree: Tree{Commit: r.head.Commit}}, "").Dir
	was, err := os.Open(dir) // which keeps its inode from being used again
	r.must(err)
	defer was.Close()
	r.another(map[string]string{run.RecheckOption: "true"}).prints(Command{Line: ":", Tree: Tree{Commit: r.head.Commit}}, "")
	before, _ := was.Stat()
	if now, _ := os.Stat(dir); os.SameFile(before, now) {
		t.Error("it has the same folder")
	}
}

func TestAServicesSetUpThatFailsBlocksTheRun(t *testing.T) {
	r := newRig(t).under(sandbox.Bubblewrap)
	r.setUpWith("exit 7")
	r.runner.Serve(config.Config{Worktree: r.head.Setup, Services: config.Services{{Name: "db", Command: "true", SetUp: true}}})
	r.refuses(Command{Line: ":", Tree: r.head}, schemas.Blocked, "exit code 7")
}
