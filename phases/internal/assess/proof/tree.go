package proof

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/worktree"
)

// A check's record keeps this much of the end of its output. The lead's log has the rest.
const longestOutput = 6 << 10

// A checkout says what a throw-away tree holds: a commit, with some files as they are at the head, and then some written over.
type checkout struct {
	purpose, commit string
	fromHead        []string
	written         map[string]string
}

// A tree is a checkout that is set up when its first command needs it.
type tree struct {
	prover
	checkout
	dir string
	// name holds all that the tree's content depends on. It is in the key of each of its commands.
	name string
	// installed marks one that was set up before its files were changed.
	fresh, installed, ready bool
}

func (r prover) nameOf(c checkout) string {
	content := []string{c.commit}
	if len(c.fromHead) > 0 {
		content = slices.Concat(content, []string{r.Head}, c.fromHead)
	}
	return strings.TrimPrefix(r.Name+"-"+c.purpose, "-") + "-" + text.Digest(strings.Join(content, "\x00"))
}

func (r prover) within(ctx context.Context, c checkout, use func(*tree) error) error {
	name := r.nameOf(c)
	_, absent := os.Stat(worktree.CheckoutDir(r.Lead, name))
	return worktree.WithCheckout(ctx, r.Lead, name, c.commit, func(repo git.Repo) error {
		return use(&tree{prover: r, checkout: c, dir: repo.Dir, name: name, fresh: absent != nil})
	})
}

func (t *tree) setUp(ctx context.Context) error {
	if t.ready {
		return nil
	}
	if err := (git.Repo{Dir: t.dir}).CheckoutPaths(ctx, t.Head, t.fromHead); err != nil {
		return err
	}
	if err := t.write(t.written); err != nil {
		return err
	}
	if t.ready = t.installed; t.ready {
		return nil
	}
	// A checkout that had to be made again is set up again.
	prefix := "setup-" + t.name + "-"
	times := len(t.commandsRun(prefix))
	if t.fresh || times == 0 {
		times++
	}
	err := t.SetUp(ctx, prefix+strconv.Itoa(times), t.dir)
	t.ready = err == nil
	return err
}

// commandsRun returns the time that each of the lead's commands took whose key starts with prefix.
func (r prover) commandsRun(prefix string) map[string]time.Duration {
	took := map[string]time.Duration{}
	for _, d := range r.State().Dispatches {
		if d.Worker == run.LeadID && strings.HasPrefix(d.Batch, prefix) {
			took[d.Batch] = max(d.Ended.Sub(d.Started), 0)
		}
	}
	return took
}

// run runs a command once for each state of the tree, which variant names. A limit of 0 is the run's own.
func (t *tree) run(ctx context.Context, variant, command string, limit time.Duration) (run.Result, error) {
	return t.CommandWith(ctx, t.name+"-"+variant, t.dir, command, t.whyItShouldFail(variant), toolchain.Env(t.Store.Root(), t.dir, os.Environ()), limit)
}

const (
	asCommitted = "check"
	asBroken    = "broken"
	// forRed is the purpose of a tree that has new tests on the base's code, and forHead that of one with the whole change.
	forRed  = "red"
	forHead = "head"
)

// whyItShouldFail explains a failure that is the result hoped for, and is "" for any other run.
func (t *tree) whyItShouldFail(variant string) string {
	switch {
	case variant == asBroken:
		return "meant to fail: okstra broke the changed code"
	case variant != asCommitted:
		return "meant to fail: okstra put a fault into the code"
	case t.purpose == forRed:
		return "meant to fail: the new tests, without the change"
	default:
		return ""
	}
}

func (t *tree) checkAll(ctx context.Context, checks gate.Checks) (gate.Checks, error) {
	ran := slices.Clone(checks)
	for i, c := range checks {
		if err := t.setUp(ctx); err != nil {
			return nil, err
		}
		result, err := t.run(ctx, asCommitted, c.Command, 0)
		if err != nil {
			return nil, err
		}
		c.Command, c.ExitCode, c.Output = t.Redact(c.Command), result.ExitCode, text.Tail(result.Output, longestOutput)
		readTests := testoutput.Read
		if c.Kind == gate.Red {
			readTests = testoutput.ReadRed
		}
		c.Tests = readTests(result.Output, result.ExitCode)
		if c.Result, c.Reason = read(c.Kind, result, c.Tests); c.Tests.Outcome == testoutput.ToolMissing {
			c.Reason += ". " + strings.TrimSuffix(toolchain.Remedy(ctx, t.Store.Root(), c.Tests.Missing, t.Redact(t.Config.Worktree.Setup)), ".")
		}
		c.Unreported = unreported(c.Proves, result.Output)
		if c.Faults, err = t.countFaults(ctx, c, checks[i].Command, result.Output); err != nil {
			return nil, err
		}
		if c.Faults != nil {
			c.Reason += fmt.Sprintf("; faults: %d, on new lines: %d", c.Faults.All, c.Faults.New)
		}
		ran[i] = c
	}
	return ran, nil
}

// write gives files their content. It follows no link, so nothing outside the tree can change.
func (t *tree) write(files map[string]string) error {
	root, err := os.OpenRoot(t.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, content := range files {
		if err := rewrite(root, name, content); err != nil {
			return fmt.Errorf("change %s in a throw-away checkout: %w", name, err)
		}
	}
	return nil
}

func rewrite(root *os.Root, name, content string) error {
	changed := time.Now()
	if info, err := root.Lstat(name); err == nil {
		if old, _ := root.ReadFile(name); !info.Mode().IsRegular() || string(old) == content {
			return nil
		}
		// Python takes a file of the same size and second for the one that it has compiled.
		if next := info.ModTime().Add(time.Second); next.After(changed) {
			changed = next
		}
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if err := root.WriteFile(name, []byte(content), 0o644); err != nil {
		return err
	}
	return root.Chtimes(name, changed, changed)
}
