package runner

import (
	"context"
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"okstra/dispatch"
	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/recorder"
	"okstra/internal/testkit/gittest"
	"okstra/internal/workspace"
	"okstra/panes"
	"okstra/phases/internal/supervisor"
	"okstra/schemas"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == dispatch.LauncherCommand {
		os.Exit(dispatch.Launch(os.Args[2:]))
	}
	gittest.Isolate()
	m.Run()
}

// A rig is a run in a project of two commits, with the real launcher.
type rig struct {
	*testing.T
	repo, home gittest.Repo
	journal    *recorder.Recorder
	runner     *Runner
	base, head Tree
	allowed    config.Sandbox
	// answer is the option that the operator takes. With none, nobody is there.
	answer schemas.Choice
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, home: gittest.At(t, gittest.TempDir(t))}
	t.Setenv("HOME", r.home.Dir)
	t.Setenv("XDG_STATE_HOME", filepath.Join(r.home.Dir, "state"))
	t.Setenv("SHOP_TOKEN", "a-made-up-secret")
	r.repo = gittest.New(t, gittest.Files{"code": "old", "t/gone": "gone", ".gitignore": "built\n", "package.json": `{"dependencies": {"a": "1"}}`, "package-lock.json": "{}"})
	setup := config.Worktree{Setup: "true"}
	r.base = Tree{Commit: r.repo.Head(), Setup: setup}
	r.repo.Git("rm", "--quiet", "t/gone")
	r.head = Tree{Commit: r.repo.Commit("change", gittest.Files{"code": "new", "t/test": "test"}), Setup: setup}

	return r.another(nil)
}

// another returns the rig of a new run in the same project.
func (r *rig) another(options map[string]string) *rig {
	next, owner := *r, strings.ToLower(cryptorand.Text())
	journal, err := recorder.Create(store.Open(r.repo.Dir), "shop/"+owner, "fix", nil)
	r.must(err)
	r.Cleanup(func() { r.must(journal.Close()) })
	r.must(journal.Record(run.Started{Setup: run.Setup{Ref: journal.Ref(), Owner: owner, Request: run.Request{Options: options}}}))
	next.journal = journal
	next.resume()
	return &next
}

// next ends the run, and returns another.
func (r *rig) next() *rig {
	r.must(r.runner.Close(r.Context()))
	return r.another(nil)
}

// resume replaces the runner with one that remembers nothing.
func (r *rig) resume() {
	r.runner = New(r.journal, supervisor.New(r.journal, nil, config.Config{}, panes.NewPty()), r.asker(), r.allowed)
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// prints runs c, and holds its output to want.
func (r *rig) prints(c Command, want string) Result {
	r.Helper()
	result, err := r.runner.Run(r.Context(), c)
	if r.must(err); strings.TrimSpace(result.Output) != want || result.Failure != "" {
		r.Errorf("`%s` printed %q (%s), want %q", c.Line, result.Output, result.Reason, want)
	}
	return result
}

// started holds how often a line has been started to want.
func (r *rig) started(line string, want int) {
	r.Helper()
	others := func(d run.Dispatch) bool { return d.Command != line || d.Remembered != nil }
	if got := len(slices.DeleteFunc(slices.Clone(r.journal.State().Dispatches), others)); got != want {
		r.Errorf("`%s` was started %d times, want %d", line, got, want)
	}
}

func (t Tree) taking(from Tree, paths ...string) Tree {
	t.From, t.Paths = from.Commit, paths
	return t
}

func (t Tree) with(name, content string) Tree {
	t.Altered = map[string]string{name: content}
	return t
}

func TestACommandRunsOnceOnTheSameContentAndThenNeedsNoTree(t *testing.T) {
	r := newRig(t)
	first := r.prints(Command{Line: "cat code", Tree: r.head}, "new")
	r.must(errors.Join(r.runner.Close(t.Context()), os.RemoveAll(r.runner.pool().Checkouts())))
	r.resume()
	again := r.head
	r.repo.Git("commit", "--quiet", "--allow-empty", "--message=nothing")
	again.Commit = r.repo.Head()
	for _, same := range []Tree{r.head, again, r.base.taking(r.head, "./code", "t/"), r.head.taking(r.base, "never-written")} {
		if got := r.prints(Command{Line: "cat code", Tree: same, Why: "another asks"}, "new"); got.Dir != first.Dir {
			t.Errorf("it ran in %s, want %s", got.Dir, first.Dir)
		}
	}
	r.started("cat code", 1)
	if numbers := r.runner.pool().Numbers(); numbers != nil {
		t.Errorf("it made the checkouts %v", numbers)
	}
}

func TestAllThatAResultDependsOnIsInItsKey(t *testing.T) {
	r := newRig(t)
	keys := map[string]string{}
	for name, change := range map[string]func(*Command){
		"nothing":    func(*Command) {},
		"line":       func(c *Command) { c.Line = "false" },
		"folder":     func(c *Command) { c.Folder = "t" },
		"author":     func(c *Command) { c.Author = Claim },
		"commit":     func(c *Command) { c.Tree = r.base },
		"paths":      func(c *Command) { c.Tree = r.head.taking(r.base, "t/gone") },
		"written":    func(c *Command) { c.Tree.Written = map[string]string{"code": "x"} },
		"altered":    func(c *Command) { c.Tree = r.head.with("code", "x") },
		"altered so": func(c *Command) { c.Tree = r.head.with("code", "y") },
		"setup":      func(c *Command) { c.Tree.Setup.Setup = "make" },
		"copy":       func(c *Command) { c.Tree.Setup.Copy = []string{".env"} },
	} {
		c := Command{Line: "true", Tree: r.head}
		change(&c)
		q, err := r.runner.request(t.Context(), c)
		if r.must(err); keys[q.key()] != "" {
			t.Errorf("changing %s and changing %s give the same key", name, keys[q.key()])
		}
		keys[q.key()] = name
	}
}

func TestAnOverlayTakesItsPathsAndNothingElse(t *testing.T) {
	names := []string{"a", "ab", "d/a", "d/e/a", "de/a"}
	covered := map[string][]string{"a": {"a"}, "d": {"d/a", "d/e/a"}, "./d/e/": {"d/e/a"}, ".": names, "x": nil}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		ours, theirs := map[string]string{}, map[string]string{}
		for _, name := range names {
			for _, side := range []map[string]string{ours, theirs} {
				if version := random.IntN(3); version > 0 {
					side[name] = fmt.Sprint(version)
				}
			}
		}
		path := slices.Sorted(maps.Keys(covered))[random.IntN(len(covered))]
		files, changed := overlay(ours, theirs, []string{path})
		for _, name := range names {
			want := ours[name]
			if slices.Contains(covered[path], name) {
				want = theirs[name]
			}
			if got, has := files[name]; got != want || has != (want != "") || slices.Contains(changed, name) != (want != ours[name]) {
				t.Fatalf("seed %d: %v with %s from %v gives %v, changing %v", seed, ours, path, theirs, files, changed)
			}
		}
	}
}

func TestWrittenComesBeforeTheSetUpAndAlteredAfterIt(t *testing.T) {
	r := newRig(t)
	tree := r.base.taking(r.head, "t")
	tree.Written, tree.Setup.Setup = map[string]string{"code": "written "}, "cat code t/* >built"
	r.prints(Command{Line: "cat code built; false", Tree: tree.with("code", "altered ")}, "altered written test")
	r.started(tree.Setup.Setup, 1)
	// A pass may rest on what the set-up made of the unaltered file.
	r.prints(Command{Line: "cat code built", Tree: tree.with("code", "altered ")}, "altered altered test")
	r.prints(Command{Line: "cat built", Tree: tree.with("package.json", "unread")}, "written test")
	r.started(tree.Setup.Setup, 2)
}

func TestAlteredTreesShareASetUpAndLeaveNoTraceInEachOther(t *testing.T) {
	r := newRig(t)
	const line = "cat code t/test; ls extra 2>/dev/null"
	dir := r.prints(Command{Line: line, Tree: r.head}, "newtest").Dir
	seconds := map[int64]bool{}
	for _, c := range []struct{ file, content, want string }{
		{"code", "one", "onetest"}, {"code", "two", "twotest"}, {"t/test", "!", "new!"}, {"extra", "", "newtestextra"}, {"code", "six", "sixtest"},
	} {
		r.resume()
		r.prints(Command{Line: line, Tree: r.head.with(c.file, c.content)}, c.want)
		info, err := os.Stat(filepath.Join(dir, "code"))
		if r.must(err); c.file == "code" && seconds[info.ModTime().Unix()] {
			t.Errorf("%q has the size and the second of an earlier content", c.content)
		}
		seconds[info.ModTime().Unix()] = true
	}
	r.started("true", 1)
}

func TestACommandFindsWhatThoseBeforeItLeftAndNothingElse(t *testing.T) {
	r := newRig(t)
	const build = "cp code built"
	r.prints(Command{Line: build, Tree: r.head}, "")
	r.prints(Command{Line: "cat built", Tree: r.head, After: []string{build}}, "new")
	r.started("true", 1)
	r.prints(Command{Line: "test -e built || echo none", Tree: r.head}, "none")
	r.started(build, 1)

	r.must(os.RemoveAll(r.runner.pool().Checkouts()))
	r.prints(Command{Line: "cat built code", Tree: r.head.with("code", "!"), After: []string{build}}, "new!")
	r.prints(Command{Line: "cat built code", Tree: r.head.with("code", "?"), After: []string{build}}, "new?")
	r.started(build, 2)
	// This one never looks at what was altered, so the build is run on that.
	r.prints(Command{Line: "cat built", Tree: r.head.with("code", "!"), After: []string{build}}, "!")

	r.prints(Command{Line: "echo more >>built", Tree: r.base, After: []string{build}}, "")
	r.prints(Command{Line: "cat built", Tree: r.base, After: []string{build}}, "old")
	r.started("true", 1)
}

func TestAClaimGetsNoSecretAndACleanTreeOfUncommittedWork(t *testing.T) {
	r := newRig(t)
	snapshot := filepath.Join(r.home.Dir, "snapshot")
	r.repo.Git("clone", "--quiet", ".", snapshot)
	gittest.At(t, snapshot).Write(gittest.Files{"code": "uncommitted"})
	marked, err := workspace.Project{Dir: r.repo.Dir}.Mark(t.Context(), snapshot)
	r.must(err)
	tree := Tree{Marked: marked.Content(), Setup: config.Worktree{Setup: "echo ${SHOP_TOKEN:+set} >made"}}

	script := "#!/bin/sh\necho $(cat code made) ${SHOP_TOKEN-unset}; echo spoiled | tee code >stray"
	r.prints(Command{Line: "./built", Tree: tree.with("built", script), Author: Claim}, "uncommitted unset")
	r.prints(Command{Line: "cat code; ls built stray 2>/dev/null", Tree: tree, Author: Claim}, "uncommitted")
	r.started(tree.Setup.Setup, 1)
	r.prints(Command{Line: "echo ${SHOP_TOKEN-unset}", Tree: tree}, "unset")
}

func TestWhatBlocksTheProjectOnlyKeepsAClaimFromRunning(t *testing.T) {
	r := newRig(t)
	failing := r.head
	failing.Setup.Setup = "echo no network; exit 4"
	_, err := r.runner.Run(t.Context(), Command{Line: "ls", Tree: failing})
	if refusal, _ := errors.AsType[run.Refusal](err); refusal.Status != schemas.Blocked || !strings.Contains(refusal.Message, "no network") {
		t.Errorf("got %v, want a refusal with the set-up's output", err)
	}
	for want, tree := range map[string]Tree{"exit code 4: no network": failing, "could not be written": r.head.with("t", "a folder")} {
		result, err := r.runner.Run(t.Context(), Command{Line: "ls", Tree: tree, Author: Claim})
		if r.must(err); result.Failure != schemas.FailureNotRun || !strings.Contains(result.Reason, want) {
			t.Errorf("got %+v, want it not run, with %q", result, want)
		}
	}
	r.started("ls", 0)
}

func TestALimitEndsACommandAndItsTimeIsKnown(t *testing.T) {
	r := newRig(t)
	c := Command{Line: "sleep 600", Tree: r.head, Limit: 50 * time.Millisecond}
	before := r.runner.Took(t.Context(), c)
	result, err := r.runner.Run(t.Context(), c)
	if after := r.runner.Took(t.Context(), c); err != nil || before != 0 || after < c.Limit || result.Failure != schemas.FailureTimeout {
		t.Errorf("it took %v and then %v, and came to %+v (%v)", before, after, result, err)
	}
}

func TestAResumeAdoptsACommandThatStillRuns(t *testing.T) {
	r := newRig(t)
	r.allowed.Write = []string{r.home.Dir}
	r.resume()
	c := Command{Line: "cd " + r.home.Dir + "; touch begun; until [ -e go ]; do sleep 0.01; done; cat $OLDPWD/code", Tree: r.head}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for _, err := os.Stat(filepath.Join(r.home.Dir, "begun")); err != nil && ctx.Err() == nil; _, err = os.Stat(filepath.Join(r.home.Dir, "begun")) {
			time.Sleep(5 * time.Millisecond)
		}
	}()
	if _, err := r.runner.Run(ctx, c); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want it cut short", err)
	}
	r.resume()
	r.home.Write(gittest.Files{"go": ""})
	r.prints(c, "new")
	r.started(c.Line, 1)
	r.started("true", 1)
}
