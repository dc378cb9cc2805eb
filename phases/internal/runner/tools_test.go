package runner

import (
	"strings"
	"sync"
	"testing"

	"okstra/internal/sys/sandbox"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestUvSyncsOnlyWhereItHasTheNetworkOrNoVenv(t *testing.T) {
	const look = "echo $(cat built) ${UV_OFFLINE:+offline} ${UV_NO_SYNC:+as-it-is}"
	r := newRig(t).under(sandbox.Bubblewrap)
	r.setUpWith("echo $UV_OFFLINE $UV_NO_SYNC >built")
	r.prints(Command{Line: look, Tree: r.head}, "")
	r.prints(Command{Line: look, Tree: r.head.writing("uv.lock", "")}, "offline")
	r.setUpWith("mkdir .venv && touch .venv/pyvenv.cfg && echo $UV_OFFLINE $UV_NO_SYNC >built")
	r.prints(Command{Line: look, Tree: r.head.writing("uv.lock", "")}, "offline as-it-is")
	r.allowed.Network = new(true)
	r.resume()
	r.prints(Command{Line: look, Tree: r.head.writing("uv.lock", "")}, "")
}

func TestPoetryNeverInstallsIntoTheOperatorsActiveEnvironment(t *testing.T) {
	eachKind(t, func(r *rig) {
		r.Setenv("VIRTUAL_ENV", r.home.Dir+"/venv")
		r.program("poetry", "echo ${VIRTUAL_ENV-none} >built")
		r.setUpWith("poetry install")
		r.prints(Command{Line: "cat built", Tree: r.head}, "none")
	})
}

func TestJavaIsToldOfThePrivateHome(t *testing.T) {
	r := newRig(t).under(sandbox.Bubblewrap)
	r.repo.Write(gittest.Files{"pom.xml": ""})
	t.Setenv("GRADLE_USER_HOME", r.home.Dir+"/elsewhere")
	t.Setenv("MAVEN_OPTS", "")
	r.prints(Command{Line: `test "$GRADLE_USER_HOME $MAVEN_OPTS" = "$HOME/.gradle -Duser.home=$HOME" && ls $GRADLE_USER_HOME/init.d`, Tree: r.head}, "okstra.gradle")
}

func TestAFailedDownloadBlocksAndIsNotKeptThoughTheSetUpExits0(t *testing.T) {
	const setup = "gradle test --tests NoSuchTest || true"
	r := newRig(t).under(sandbox.Bubblewrap)
	r.program("gradle", `touch built; echo "  > Could not GET 'https://r.invalid/a.pom'."; exit 1`)
	r.setUpWith(setup)
	r.refuses(Command{Line: "true", Tree: r.head}, schemas.Blocked, "Could not GET")
	r.next().refuses(Command{Line: "true", Tree: r.head}, schemas.Blocked, "Could not GET")
}

func TestGradlesCommandsTakeTurns(t *testing.T) {
	r := newRig(t).under(sandbox.Bubblewrap)
	r.allowed.Write = []string{r.home.Dir + "/open"}
	r.home.Write(gittest.Files{"open/is": ""})
	r.program("gradle", "cd ~/open && mkdir busy && sleep 0.3 && rmdir busy && echo alone")
	var group sync.WaitGroup
	for _, tree := range []Tree{r.base, r.head} {
		r := r.another(nil)
		group.Go(func() {
			if result, err := r.runner.Run(t.Context(), Command{Line: "gradle test", Tree: tree}); err != nil || !result.passed() {
				t.Errorf("got %+v (%v)", result, err)
			}
		})
	}
	group.Wait()
}

func TestEveryTreeReachesThePackagesThatYarnLeftInItsCache(t *testing.T) {
	const line = "cat $(cat .pnp.cjs)"
	r := newRig(t).under(sandbox.Bubblewrap)
	t.Setenv("NPM_TOKEN", "a-made-up-login")
	r.repo.Write(gittest.Files{"yarn.lock": ""})
	r.program("yarn", "z=$YARN_GLOBAL_FOLDER/cache/a.zip; mkdir -p ${z%/*} && echo package >$z && realpath --relative-to=. $z >.pnp.cjs")
	r.setUpWith("yarn install")
	r.prints(Command{Line: line, Tree: r.head}, "package")
	r.prints(Command{Line: line, Tree: r.head, Author: Claim}, "package")

	elsewhere := gittest.At(t, gittest.TempDir(t))
	elsewhere.Git("clone", "--quiet", r.repo.Dir, ".")
	r.must(r.runner.SetUp(t.Context(), "worker", elsewhere.Dir, r.head.Setup))
	if zip := strings.TrimSpace(elsewhere.Read(".pnp.cjs")); elsewhere.Read(zip) != "package\n" {
		t.Errorf("a worktree looks in %s", zip)
	}
}
