package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/phases/internal/questions"
	"okstra/schemas"
)

// When a command of the config fails on a commit of the operator's own, nobody else has had a hand in it.
// So it can be tried with less confinement, to find what it lacked.

// errWidened means that the sandbox has changed, so that what failed is worth running again.
var errWidened = errors.New("the sandbox was widened")

// explained calls do until neither it nor a set-up within it fails for want of something that the operator then allows.
func (r *Runner) explained(ctx context.Context, do func() error) error {
	for {
		err := do()
		if failed, ok := errors.AsType[*setUpError](err); ok {
			if err = r.explainSetUp(ctx, failed); err == nil {
				err = failed.refusal()
			}
		}
		if !errors.Is(err, errWidened) {
			return err
		}
	}
}

func (r *Runner) explainSetUp(ctx context.Context, e *setUpError) error {
	if e.own == "" || e.Failure != "" {
		return nil
	}
	_, err := r.explain(ctx, Command{Line: "true", Tree: Tree{Commit: e.own, Setup: e.setup}, onlySetsUp: true}, e.setup.Setup, Result{Result: e.Result})
	return err
}

// explain returns the result that stands for a trusted command which has failed. The operator knows it as line.
func (r *Runner) explain(ctx context.Context, c Command, line string, failed Result) (Result, error) {
	t := c.Tree
	if t.Commit == "" || len(t.Paths)+len(t.Written)+len(t.Altered) > 0 || r.ownCommit(ctx, t.Commit) != t.Commit {
		return failed, nil
	}
	c.After = slices.DeleteFunc(slices.Clone(c.After), func(before string) bool { return !slices.Contains(c.Trusted, before) })
	if !c.onlySetsUp && r.mayBeServedNow(failed) {
		var err error
		c.Again += r.supervisor.Earlier
		if failed, err = r.run(ctx, c, r.allows(), false); err != nil || failed.passed() {
			return failed, err
		}
	}
	if err := r.explainIgnored(ctx, c, line, failed); err != nil {
		return failed, err
	}
	if r.Unread || r.Kind() == sandbox.None {
		return failed, r.explainServer(ctx, c, line, failed)
	}
	c.Why = "did it fail only because it is confined?"
	s := search{ctx: ctx, r: r, c: c}
	need := config.Sandbox{Enabled: new(false)}
	if !s.passes(need) {
		if s.err != nil {
			return failed, s.err
		}
		return failed, r.explainServer(ctx, c, line, s.last)
	}
	s.c.Limit = time.Minute + 3*s.last.took // what lacks a server may wait for it for ever
	if least, found := s.least(failed.Output); found {
		need = least
	}
	// It may be flaky, or have lacked only a download that is now in the cache.
	if s.passes(config.Sandbox{}) || s.err != nil {
		return s.last, s.err
	}
	return failed, r.offer(ctx, line, need)
}

func (r *Runner) offer(ctx context.Context, line string, need config.Sandbox) error {
	line, lines := r.journal.Redact(line), need.Lines()
	answer, err := r.asker.Ask(ctx, schemas.Clarification{
		Key: "sandbox/" + digest(lines), Form: schemas.FormOne, Detail: strings.Join(lines, "\n"),
		Question: schemas.Question{
			Statement: say.F("`%s` passes on your own code only with more than the sandbox gives. May okstra run the project's commands with this, and save it in .okstra/config.yaml?", line),
			Checked:   "The code that workers write would get it too. Otherwise the command counts as failing.",
		},
	}.Offering(Allow, Decline), questions.Withdraw)
	switch {
	case err != nil, answer.Took(Decline):
		return err
	case !answer.Took(Allow):
		return run.Refuse(schemas.AwaitingInput, "`%s` fails on your own code only because it is confined. It needs %s. Add that to .okstra/config.yaml, then: %s",
			line, strings.Join(lines, "; "), "okstra trust && "+cmp.Or(r.Again, "okstra resume "+r.journal.State().Task))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.allowed = r.allowed.With(need)
	if err := config.AcceptSandbox(r.journal.Store.Root(), need); err != nil {
		return errors.Join(r.journal.Notice("It is allowed for this run alone: %s.", err.Error()), errWidened)
	}
	return errWidened
}

// A search tries one command under several sandboxes, each time in a fresh checkout. After an error nothing passes.
type search struct {
	ctx  context.Context
	r    *Runner
	c    Command
	last Result
	err  error
}

func (s *search) passes(more ...config.Sandbox) bool {
	if s.err != nil {
		return false
	}
	s.last, s.err = s.r.run(s.ctx, s.c, s.r.allows().With(sum(more)), true)
	if failed, ok := errors.AsType[*setUpError](s.err); ok {
		s.last, s.err = Result{Result: failed.Result}, nil
	}
	return s.err == nil && s.last.passed()
}

func sum(grants []config.Sandbox) (all config.Sandbox) {
	for _, grant := range grants {
		all = all.With(grant)
	}
	return all
}

// A command that stops at the first path which it lacks names one more in each round.
const (
	mostRounds = 3
	mostPaths  = 12
)

// least returns a smallest widening with which the command passes, if its output leads to one.
func (s *search) least(output string) (config.Sandbox, bool) {
	var paths []string
	if s.r.Kind() == sandbox.Landlock {
		paths = []string{"/dev/pts"} // which no error names
	}
	for round := range mostRounds {
		known := len(paths)
		if paths = s.r.pathsIn(s.c.Line+"\n"+s.c.Tree.Setup.Setup+"\n"+output, paths); round > 0 && len(paths) == known {
			break
		}
		// The milder ones come first, and are preferred.
		var grants []config.Sandbox
		for _, path := range paths {
			grants = append(grants, config.Sandbox{Read: []string{path}})
		}
		for _, name := range text.SecretNames(os.Environ()) {
			grants = append(grants, config.Sandbox{Env: []string{name}})
		}
		for _, path := range paths {
			grants = append(grants, config.Sandbox{Write: []string{path}})
		}
		if grants = append(grants, config.Sandbox{Network: new(true)}); s.passes(grants...) {
			return sum(fewest(nil, grants, false, s.passes)), true
		}
		output = s.last.Output
	}
	return config.Sandbox{}, false
}

// fewest returns a part of candidates that passes together with given, and from which none can be left out. It halves them,
// so it tries a few for each that is needed. With grown, given has not been tried by itself.
func fewest[T any](given, candidates []T, grown bool, passes func(...T) bool) []T {
	if grown && passes(given...) {
		return nil
	}
	if len(candidates) == 1 {
		return candidates
	}
	first, second := candidates[:len(candidates)/2], candidates[len(candidates)/2:]
	ofSecond := fewest(slices.Concat(given, first), second, true, passes)
	return slices.Concat(fewest(slices.Concat(given, ofSecond), first, len(ofSecond) > 0, passes), ofSecond)
}

var absolutePath = text.Pattern(`(?:^|[\s'"=(<>\x60]|://)((?:~|\$HOME)?(?:/[\w.@+-]+)+)`)

// pathsIn adds to paths those that a text names, as far as they exist. It leaves out what would open all of the operator's files.
func (r *Runner) pathsIn(said string, paths []string) []string {
	home := os.Getenv("HOME")
	said = regexp.MustCompile(regexp.QuoteMeta(r.home())+`/home-\w+|`+regexp.QuoteMeta(disk.Resolved(r.pool().Checkouts()))+`/\d+/home`).ReplaceAllString(said, "~")
	for _, m := range absolutePath().FindAllStringSubmatch(said, -1) {
		path := filepath.Clean(strings.NewReplacer("~", home, "$HOME", home).Replace(strings.TrimRight(m[1], ".")))
		for !disk.Exists(path) {
			path = filepath.Dir(path)
		}
		switch {
		case len(paths) == mostPaths, slices.Contains(paths, path), disk.Within(home, path), disk.Within(path, disk.StateHome()), disk.Within(disk.StateHome(), path):
		case slices.ContainsFunc([]string{"/usr", "/bin", "/lib", "/proc"}, func(dir string) bool { return disk.Within(path, dir) }):
		default:
			paths = append(paths, path)
		}
	}
	return paths
}
