package runner

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/testkit/gittest"
	"okstra/internal/toolchain/testoutput"
	"okstra/internal/workspace"
	"okstra/schemas"
)

// eachKind runs a test in each sandbox that this system has, and in none.
func eachKind(t *testing.T, test func(r *rig)) {
	for _, kind := range []sandbox.Kind{sandbox.Bubblewrap, sandbox.Landlock, sandbox.None} {
		t.Run("in "+string(kind), func(t *testing.T) {
			r := newRig(t).under(kind)
			if kind == sandbox.None {
				r.allowed.Enabled = new(false)
				r.resume()
			}
			test(r)
		})
	}
}

// seeingReads skips a test where the file system does not tell what was read.
func (r *rig) seeingReads() *rig {
	if !workspace.ShowsReads(r.home.Dir) {
		r.Skip("this file system keeps no times of access")
	}
	return r
}

func (r *rig) setUpWith(line string) { r.base.Setup.Setup, r.head.Setup.Setup = line, line }

func (t Tree) writing(name, content string) Tree {
	t.Written = map[string]string{name: content}
	return t
}

// program puts a script on the PATH.
func (r *rig) program(name, script string) {
	r.must(workspace.Write(r.home.Dir, "bin/"+name, "#!/bin/sh\n"+script, 0o755))
	if bin := filepath.Join(r.home.Dir, "bin"); !strings.HasPrefix(os.Getenv("PATH"), bin) {
		r.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	}
}

func TestASetUpRunsOnceAndNothingThatACommandDoesReachesALaterOne(t *testing.T) {
	eachKind(t, func(r *rig) {
		const setup = "mkdir -p deps/a deps/b && cat package.json >/dev/null && echo 1 | tee deps/a/1 deps/a/2 deps/b/3 >/dev/null && ln -s a deps/l"
		const look = "echo $(find . -name .git -prune -o -print | sort) $(cat deps/l/* deps/b/3 package-lock.json) $(git status --short -uno)"
		const files = ". ./.gitignore ./code ./deps ./deps/a ./deps/a/1 ./deps/a/2 ./deps/b ./deps/b/3 ./deps/l ./package-lock.json ./package.json ./t ./t/%s 1 1 1 {}"
		r.seeingReads().setUpWith(setup)
		r.prints(Command{Line: "cp -p deps/a/1 was && echo 2 >deps/a/1 && touch -r was deps/a/1 && echo '[]' >package-lock.json && rm -r deps/a/2 deps/b t && " +
			"ln -s a deps/b && mkdir -p shut/in && touch built deps/new && chmod 0 shut", Tree: r.head}, "")
		r.prints(Command{Line: look, Tree: r.head}, fmt.Sprintf(files, "test"))
		r.prints(Command{Line: "echo 3 >deps/a/1; touch built", Tree: r.head, Author: Claim}, "")
		r.started(setup, 1)

		r = r.next()
		r.prints(Command{Line: look, Tree: r.base}, fmt.Sprintf(files, "gone"))
		r.started(setup, 0)
	})
}

func TestASetUpRunsAgainForJustTheTreesThatItCouldTellApart(t *testing.T) {
	for _, c := range []struct {
		setup, file string
		again       bool
	}{
		{"npm ci", "code", false}, {"npm ci", "t/new", false}, {"npm ci", "new/test", false},
		{"npm ci", "package.json", true}, {"npm ci", "web/package.json", true}, {"npm ci", ".npmrc", true},
		{"npm ci; cp code built", "code", true}, {"npm ci; cp code built", "t/test", false},
		{"ls t >built", "t/new", true}, {"ls t >built", "t/deep/new", true}, {"ls t >built", "t/test", false}, {"ls t >built", "new", false},
		{"touch built; test -e local || true", "local", true}, {"touch built; test -d web || true", "web/page", true},
		{"git show HEAD:code >built", "t/test", true}, {"echo more >>code", "code", true}, {"touch built", "built", true},
		{"mkdir -p built", "built/new", true}, {"cat t/test >built", "tool.config.js", true},
		{"cat t/test >built", "t/new.test.js", false}, {"cat t/test >built", "NEWS.md", false},
		{"echo new | tr -d '\\n' >built", "code", true}, // as a copy that shares blocks would be
	} {
		t.Run(c.setup+" and "+c.file, func(t *testing.T) {
			r := newRig(t).seeingReads()
			r.program("npm", "ls . t >/dev/null; cat package.json >installed")
			r.setUpWith(c.setup)
			r.prints(Command{Line: ":", Tree: r.head}, "")
			r.prints(Command{Line: ":", Tree: r.head.writing(c.file, "other")}, "")
			r.started(c.setup, map[bool]int{false: 1, true: 2}[c.again])
		})
	}
}

func TestWhatEndsASetUpAndAResult(t *testing.T) {
	const setup, line = "cat .env >built", "cat built"
	recheck := func(r *rig) { *r = *r.another(map[string]string{run.RecheckOption: "true"}) }
	for name, c := range map[string]struct {
		change       func(r *rig)
		setups, runs int
	}{
		"nothing":            {func(*rig) {}, 0, 0},
		"another terminal":   {func(r *rig) { r.Setenv("TERM_SESSION_ID", "2"); r.Setenv("OLDPWD", "/") }, 0, 0},
		"a variable":         {func(r *rig) { r.Setenv("NODE_ENV", "production") }, 1, 1},
		"a program":          {func(r *rig) { r.program("tool", "version 2.0") }, 1, 1},
		"a copied file":      {func(r *rig) { r.repo.Write(gittest.Files{".env": "a\n\n"}) }, 1, 1},
		"the sandbox":        {func(r *rig) { r.allowed.Network = new(true); r.resume() }, 1, 1},
		"a file that's open": {func(r *rig) { r.home.Write(gittest.Files{"data/new": ""}) }, 0, 1},
		"a stranger":         {func(r *rig) { r.runner.Stranger = true }, 1, 1},
		"the caches removed": {func(r *rig) { r.must(os.RemoveAll(r.journal.Store.Caches())) }, 1, 1},
		"a recheck":          {recheck, 1, 1},
		"a spoiled copy": {func(r *rig) {
			copies, _ := filepath.Glob(r.runner.pool().SetUps() + "/*/files/*/*")
			r.must(os.WriteFile(copies[0], []byte("b\n"), 0o600))
			r.must(os.RemoveAll(r.runner.pool().Checkouts()))
			r.must(r.runner.pool().Forget())
		}, 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t).under(sandbox.Bubblewrap)
			r.program("tool", "version 1")
			r.repo.Write(gittest.Files{".env": "a\n", ".git/info/exclude": ".env\n"})
			r.head.Setup, r.allowed.Read = config.Worktree{Setup: setup, Copy: []string{".env"}}, []string{r.home.Dir + "/data"}
			r.resume()
			command := Command{Line: line, Tree: r.head}
			first, took := r.prints(command, "a"), r.runner.Took(t.Context(), command)
			r = r.next()
			c.change(r)
			got := r.prints(command, "a")
			r.started(setup, c.setups)
			r.started(line, c.runs)
			if remembered := got.Remembered != nil; remembered != (c.runs == 0) || remembered && (got.Dir != first.Dir || r.runner.Took(t.Context(), command) != took) {
				t.Errorf("got %+v after %+v", got, first)
			}
		})
	}
}

func TestWhichResultsAreWorthRemembering(t *testing.T) {
	named := testoutput.Report{Tests: []testoutput.Test{{Status: testoutput.Fail}}}
	for name, c := range map[string]struct {
		result                Result
		open                  bool
		why                   string
		passedElsewhere, want bool
	}{
		"a pass":                    {want: true, open: true},
		"a timeout":                 {result: Result{Result: run.Result{Failure: schemas.FailureTimeout}}, passedElsewhere: true},
		"a missing program":         {result: exit(127), passedElsewhere: true},
		"a kill":                    {result: exit(137), passedElsewhere: true},
		"what fails everywhere":     {result: exit(1)},
		"what fails on this code":   {result: exit(1), passedElsewhere: true},
		"a test that failed":        {result: Result{Result: run.Result{ExitCode: 1}, Report: named}},
		"one that hides its code":   {result: Result{Report: testoutput.Report{Counts: testoutput.Counts{Failed: 1}}}},
		"red":                       {result: Result{Result: run.Result{ExitCode: 1}, Report: named}, why: "red", want: true},
		"red, but killed":           {result: exit(137), why: "red", passedElsewhere: true},
		"one that needs a server":   {result: Result{Result: run.Result{ExitCode: 1}, Report: named}, open: true, passedElsewhere: true},
		"red, with the server up":   {result: exit(1), open: true, why: "red", passedElsewhere: true, want: true},
		"red, with the server down": {result: exit(1), open: true, why: "red"},
	} {
		all := []outcome{{memory: memory{Result: c.result.Result, Report: c.result.Report}, Line: "test", Why: c.why, Sealed: !c.open}, {Line: "lint"}}
		if c.passedElsewhere {
			all = append(all, outcome{Line: "test"})
		}
		if got := worthRemembering(all[0], all); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func exit(code int) Result { return Result{Result: run.Result{ExitCode: code}} }

func TestARerunIsRunAndFindsNothingOfTheLast(t *testing.T) {
	r := newRig(t)
	const line = "ls built 2>/dev/null; touch built"
	r.prints(Command{Line: line, Tree: r.head}, "")
	r = r.next()
	r.prints(Command{Line: line, Tree: r.head}, "")
	for again := range 2 {
		r.prints(Command{Line: line, Tree: r.head, Again: 1 + again}, "")
		r.prints(Command{Line: line, Tree: r.head.with("code", "x"), Again: again}, "")
	}
	r.started(line, 4)
}

func TestAWritersTreeGetsTheSetUpWithItsOwnPathAndGivesNothingBack(t *testing.T) {
	eachKind(t, func(r *rig) {
		const setup = `mkdir -p built/bin && printf '#!/bin/sh\ncat %s/code\n' "$PWD" >built/bin/tool && chmod +x built/bin/tool && ln -s "$PWD/code" built/link`
		r.seeingReads().setUpWith(setup)
		for _, name := range []string{"a", "b"} {
			tree, err := r.journal.Store.Workspace().Open(r.Context(), filepath.Join(r.journal.Store.Trees(), "stages", name), "", r.base.Commit)
			r.must(err)
			r.must(r.runner.SetUp(r.Context(), name, tree.Dir, r.base.Setup))
			gittest.At(r.T, tree.Dir).Write(gittest.Files{"code": name})
			if said, _ := exec.Command("sh", tree.Dir+"/built/bin/tool").Output(); string(said) != name || disk.Text(tree.Dir+"/built/link") != name {
				r.Errorf("in %s the tool says %q", name, said)
			}
			r.must(os.WriteFile(tree.Dir+"/built/bin/tool", []byte("echo spoiled"), 0o755))
			r.resume()
			r.must(r.runner.SetUp(r.Context(), name, tree.Dir, r.base.Setup))
		}
		r.must(os.Rename(r.runner.pool().Checkout(1), r.runner.pool().Checkout(2)))
		r.prints(Command{Line: "built/bin/tool; cat built/link", Tree: r.head}, "newnew")
		r.started(setup, 1)
	})
}

func TestAProgramWithTheTreesPathInItIsBuiltWhereItIsNeeded(t *testing.T) {
	r := newRig(t)
	r.setUpWith(`printf '\0%s' "$PWD" >built`)
	tree, err := r.journal.Store.Workspace().Open(t.Context(), filepath.Join(r.journal.Store.Trees(), "stages", "a"), "", r.base.Commit)
	r.must(err)
	if r.must(r.runner.SetUp(t.Context(), "a", tree.Dir, r.base.Setup)); disk.Text(tree.Dir+"/built") != "\x00"+tree.Dir {
		t.Errorf("it has %q", disk.Text(tree.Dir+"/built"))
	}
}

func TestABuildCacheGoesOnlyWhereItsMakersCodeIsTrusted(t *testing.T) {
	r := newRig(t)
	a, b := r.head, r.head
	a.Commit, b.Commit = r.repo.BranchOff("a", gittest.Files{"code": "a", "t/a": ""}), r.repo.BranchOff("b", gittest.Files{"code": "b"})
	build := func(name string, c Command, want string) {
		t.Helper()
		c.Line = "mkdir -p target; touch target/CACHEDIR.TAG; echo $(ls target | grep -v TAG); touch target/" + name
		r.prints(c, want)
	}
	build("own", Command{Tree: r.head}, "")
	r = r.next()
	build("a", Command{Tree: a}, "own")
	build("red", Command{Tree: r.head.taking(a, "t")}, "a own")
	build("mutant", Command{Tree: a.with("code", "x")}, "a own red")
	build("b", Command{Tree: b}, "")
	build("claim", Command{Tree: b, Author: Claim}, "b")
	build("later", Command{Tree: b}, "")
	r = r.next()
	build("base", Command{Tree: r.base}, "")
}

func TestMutantsShareWhatWasCompiledAndNoMarker(t *testing.T) {
	r := newRig(t).seeingReads()
	const line = `ls marker 2>/dev/null; touch marker; for f in code t/test; do [ $f.o -nt $f ] || { echo $f; printf '\177ELF' | cat - $f >$f.o; touch -r $f -d '+0.5 seconds' $f.o; }; done`
	if exec.Command("touch", "-d", "+1 second", r.home.Dir).Run() != nil {
		t.Skip("touch knows no relative times here")
	}
	r.prints(Command{Line: line, Tree: r.head}, "code\nt/test")
	r.prints(Command{Line: line, Tree: r.head.with("code", "x")}, "code")
	// No object is known to depend on this one.
	r.prints(Command{Line: line, Tree: r.head.with("package.json", "x")}, "code\nt/test")
}

func TestAnyOrderOfTreesAndVandalsLeavesEachCommandItsOwnFiles(t *testing.T) {
	r := newRig(t)
	r.setUpWith("mkdir -p built && echo dep >built/dep")
	deeds := []string{":", "rm -rf t; touch t", "rm -rf built", "rm code; mkdir code; touch code/x", "chmod +x code", "mv t u; ln -s u t", "echo x >>built/dep", "mkdir -p t/test2/x"}
	trees := map[string]Tree{
		"old dep t/gone": r.base, "new dep t/test": r.head, "old dep t/test": r.base.taking(r.head, "t"),
		"new dep t/test t/w": r.head.writing("t/w", ""), "w dep t/gone": r.base.writing("code", "w"), "m dep t/test": r.head.with("code", "m"),
	}
	var wants []string
	for want := range trees {
		wants = append(wants, want)
	}
	slices.Sort(wants)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 24 {
		want := wants[random.IntN(len(wants))]
		line := fmt.Sprintf("echo $(cat code) $(cat built/dep) t/* $(ls -d u 2>/dev/null) $(find code -perm -100); %s # %d", deeds[random.IntN(len(deeds))], i)
		if r.prints(Command{Line: line, Tree: trees[want]}, want); i%7 == 6 {
			r = r.next()
		}
	}
}

func TestSubmodulesAndAllOfASparseCheckoutAreThere(t *testing.T) {
	r := newRig(t)
	lib := gittest.New(t, gittest.Files{"lib": "one"})
	r.repo.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", lib.Dir, "sub")
	one := Tree{Commit: r.repo.Commit("one", gittest.Files{"web/page": "page"})}
	other := Tree{Commit: r.repo.Commit("other", gittest.Files{"code": "other"})}
	gittest.At(t, r.repo.Dir+"/sub").Commit("two", gittest.Files{"lib": "two"})
	two := Tree{Commit: r.repo.Commit("two", nil)}
	r.repo.Git("sparse-checkout", "set", "web")
	r.prints(Command{Line: "cat sub/lib t/test; touch sub/left", Tree: one}, "onetest")
	r.prints(Command{Line: "cat sub/*; echo spoiled >sub/lib", Tree: other}, "one")
	r.prints(Command{Line: "cat sub/* code", Tree: one}, "onenew")
	r.prints(Command{Line: "cat sub/*", Tree: two}, "two")
}

func TestCommandsRunSideBySideWithinTheLimitOrTakeTurns(t *testing.T) {
	for name, c := range map[string]struct {
		parallel int
		network  bool
		together bool
	}{"with room": {2, false, true}, "with room for one": {1, false, false}, "on one loopback": {2, true, false}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t).under(sandbox.Bubblewrap)
			r.setUpWith("touch built")
			r.allowed.Write, r.allowed.Network = []string{r.home.Dir + "/open"}, &c.network
			r.home.Write(gittest.Files{"open/is": ""})
			// Each waits for the other where they can meet, and else fails if they do.
			line := "cd ~/open && mkdir busy && sleep 0.1 && rmdir busy"
			if c.together {
				line = "cd ~/open && touch $(cat $OLDPWD/code) && until [ $(ls | wc -l) = 3 ]; do sleep 0.01; done"
			}
			runs, trees := []*rig{r.another(nil), r.another(nil)}, []Tree{r.base, r.head}
			var group sync.WaitGroup
			for i, r := range runs {
				r.runner.Parallel = c.parallel
				group.Go(func() {
					same := Command{Line: line, Tree: trees[i]}
					ahead := NewAhead(t.Context())
					defer ahead.Stop()
					ahead.Run(r.runner, same, same)
					if result, err := r.runner.Run(t.Context(), same); err != nil || !result.passed() {
						t.Errorf("got %+v (%v)", result, err)
					}
				})
			}
			group.Wait()
			runs[0].started(line, 1)
			runs[1].started(line, 1)
			if setUps, _ := os.ReadDir(r.runner.pool().SetUps()); len(setUps) != 1 && workspace.ShowsReads(r.home.Dir) {
				t.Errorf("it was set up %d times", len(setUps))
			}
		})
	}
}

func TestThePoolIsBounded(t *testing.T) {
	r := newRig(t)
	r.setUpWith("cp code built")
	for i := range 8 {
		r.prints(Command{Line: "cat built; touch left", Tree: r.head.writing("code", fmt.Sprint(i))}, fmt.Sprint(i))
	}
	pool := r.runner.pool()
	r.must(os.MkdirAll(pool.NewSetUp("half-made"), 0o700))
	r = r.next()
	if setUps, _ := os.ReadDir(pool.SetUps()); len(pool.Numbers()) != workspace.MostCheckouts || len(setUps) != 6 {
		t.Errorf("it has the checkouts %v and %d set-ups", pool.Numbers(), len(setUps))
	}
	r.prints(Command{Line: "cat built", Tree: r.head.writing("code", "7")}, "7")
	r.started("cp code built", 0)
}
