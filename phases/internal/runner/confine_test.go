package runner

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/testkit/gittest"
	"okstra/phases/internal/questions"
	"okstra/schemas"
)

func (r *rig) Witness(_, _ run.State) {}

func (r *rig) Decide(_ run.State, need run.Need) run.Command {
	if r.answer.ID == "" {
		return run.Command{Verb: run.Skip}
	}
	return run.Command{Verb: run.Answer, Question: need.Question, Text: r.answer.Label}
}

func (r *rig) asker() *questions.Asker {
	return questions.New(r.journal, r, func(_ context.Context, c run.Command) error {
		return r.journal.Record(run.QuestionAnswered{ID: c.Question, Answer: c.Text, Picked: []string{c.Text}, Disposition: schemas.AsAnswer})
	})
}

// under has the runner find that kind alone.
func (r *rig) under(kind sandbox.Kind) *rig {
	if kind != sandbox.None && kind.Probe() != nil {
		r.Skip("this system lacks", kind)
	}
	detect = func() (sandbox.Kind, error) { return kind, errors.New("the test has no other") }
	r.Cleanup(func() { detect = sandbox.Detect })
	return r
}

func (r *rig) refuses(c Command, status schemas.Status, want string) {
	r.Helper()
	_, err := r.runner.Run(r.Context(), c)
	if refusal, _ := errors.AsType[run.Refusal](err); refusal.Status != status || !strings.Contains(refusal.Message, want) {
		r.Errorf("got %v, want %s with %q", err, status, want)
	}
}

func TestACommandHasItsTreeAndItsHistoryAndNothingOfTheOperators(t *testing.T) {
	for _, kind := range []sandbox.Kind{sandbox.Bubblewrap, sandbox.Landlock, sandbox.SandboxExec} {
		t.Run(string(kind), func(t *testing.T) {
			r := newRig(t).under(kind)
			r.home.Write(gittest.Files{".ssh/key": "canary", ".npmrc": "registry=http://r.invalid/\n//r.invalid/:_authToken=canary\n"})
			r.repo.Write(gittest.Files{"draft": "canary", ".okstra/record": "canary"})
			r.repo.Git("config", "http.extraheader", "canary")
			peek := "cat ~/.npmrc ~/.ssh/key " + r.home.Dir + "/.ssh/key " + r.repo.Dir + "/draft " + r.repo.Dir + "/.okstra/record 2>/dev/null; git config http.extraheader"
			r.prints(Command{Line: "echo $(git log -1 --format=%s; git status --short; git show HEAD~:code; " + peek + ") $SHOP_TOKEN", Tree: r.head}, "change oldregistry=http://r.invalid/")

			r.head.Setup.Setup = "git config core.fsmonitor planted && mkdir -p .git/hooks && touch .git/hooks/planted"
			dir := r.prints(Command{Line: "(echo planted >>.git/config; echo x >" + r.repo.Dir + "/draft) 2>/dev/null; true", Tree: r.head}, "").Dir
			if config := disk.Text(dir + "/.git/config"); strings.Contains(config, "planted") || !strings.Contains(config, "[include]") ||
				disk.Exists(dir+"/.git/hooks/planted") || r.repo.Read("draft") != "canary" {
				t.Errorf("something was planted; the config is\n%s", config)
			}
		})
	}
}

func TestASetUpHasTheLoginsOnlyWhileNobodyElseCanSwayIt(t *testing.T) {
	r := newRig(t)
	t.Setenv("NPM_TOKEN", "a-made-up-login")
	r.home.Write(gittest.Files{".npmrc": "_authToken=file\n", "bin/npm": "#!/bin/sh\ncat package.json >/dev/null\necho ${NPM_TOKEN:+variable} $SHOP_TOKEN $(cat ~/.npmrc .env 2>/dev/null) >built\n"})
	r.must(os.Chmod(filepath.Join(r.home.Dir, "bin/npm"), 0o755))
	t.Setenv("PATH", filepath.Join(r.home.Dir, "bin")+":"+os.Getenv("PATH"))
	r.repo.Write(gittest.Files{".env": "copy\n", ".git/info/exclude": ".env\n"})
	for _, c := range []struct{ setup, changed, want string }{
		{"npm ci", "", "variable _authToken=file copy copy"},
		{"npm ci", "code", "variable _authToken=file copy copy"},
		{"npm run prepare", "code", "copy copy"},
		{"npm ci", "package.json", "copy"},
		{"npm ci", ".npmrc", "copy"},
	} {
		tree := Tree{Commit: r.head.Commit, Setup: config.Worktree{Setup: c.setup, Copy: []string{".env"}}}
		if c.changed != "" {
			tree.Written = map[string]string{c.changed: "a worker's"}
		}
		r.prints(Command{Line: "echo $(cat built .env) $NPM_TOKEN", Tree: tree}, c.want)
	}
}

func TestWhatATrustedCommandLacksIsFoundNamedAndSaved(t *testing.T) {
	r := newRig(t)
	t.Setenv("OTHER_TOKEN", "another-made-up-secret")
	r.home.Write(gittest.Files{"data/in": "in", "data/unused": ""})
	line := `echo ~/data/unused >/dev/null; [ -n "$SHOP_TOKEN" ] && cat ~/data/in`
	c := Command{Line: line, Tree: r.head, Trusted: []string{line}}
	r.refuses(c, schemas.AwaitingInput, "It needs sandbox.read: [~/data/in]; sandbox.env: [SHOP_TOKEN].")

	r.answer = Allow
	r.prints(c, "in")
	if cfg, err := config.Load(r.repo.Dir); err != nil || cfg.Untrusted != nil || !slices.Equal(cfg.Sandbox.Lines(), r.runner.allowed.Lines()) {
		t.Errorf("the config came to %+v (%v)", cfg, err)
	}
}

func TestNobodyElsesCodeIsTriedUnconfined(t *testing.T) {
	r := newRig(t)
	r.repo.Git("switch", "--quiet", "--detach")
	theirs := Tree{Commit: r.repo.Commit("theirs", gittest.Files{"code": "theirs"})}
	const line = `[ -n "$SHOP_TOKEN" ]`
	r.runner.Stranger = true
	r.prints(Command{Line: line, Tree: theirs, Trusted: []string{line}}, "")
	r.runner.Stranger = false
	r.prints(Command{Line: line, Tree: r.head}, "")
	r.prints(Command{Line: line, Tree: r.head.with("code", "x"), Trusted: []string{line}}, "")
	r.started(line, 3)

	r.prints(Command{Line: "false", Tree: r.head, Trusted: []string{"false"}}, "")
	r.started("false", 2)
}

func TestABranchThatWasFetchedAndCheckedOutIsNotTriedUnconfined(t *testing.T) {
	r := newRig(t)
	fork := gittest.At(t, gittest.TempDir(t))
	fork.Git("clone", "--quiet", r.repo.Dir, ".")
	theirs := Tree{Commit: fork.Commit("theirs", gittest.Files{"code": "theirs"})}
	r.repo.Git("fetch", "--quiet", fork.Dir, "HEAD:refs/heads/pull-7")
	r.repo.Git("switch", "--quiet", "pull-7")
	const line = `[ -n "$SHOP_TOKEN" ]`
	r.prints(Command{Line: line, Tree: theirs, Trusted: []string{line}}, "")
	r.started(line, 1)
}

func TestFewestFindsExactlyWhatIsNeeded(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		all := random.Perm(1 + random.IntN(20))
		needed := slices.Sorted(slices.Values(all[:1+random.IntN(min(3, len(all)))]))
		slices.Sort(all)
		got := fewest(nil, all, false, func(have ...int) bool {
			return !slices.ContainsFunc(needed, func(n int) bool { return !slices.Contains(have, n) })
		})
		if !slices.Equal(got, needed) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, needed)
		}
	}
}

func TestWithNoSandboxTheProjectIsAskedAboutOnce(t *testing.T) {
	r := newRig(t).under(sandbox.None)
	r.refuses(Command{Line: "cat code", Tree: r.head}, schemas.AwaitingInput, "no sandbox")
	r.started("true", 0)
	r.prints(Command{Line: "echo ${SHOP_TOKEN-unset}", Tree: r.head, Author: Claim}, "unset")

	r.answer = Allow
	r.prints(Command{Line: "echo $SHOP_TOKEN", Tree: r.head}, "[redacted SHOP_TOKEN]")
	if !config.AllowsUnconfined(r.repo.Dir) || config.AllowsUnconfined(r.home.Dir) {
		t.Error("the answer does not hold for this project alone")
	}
}
