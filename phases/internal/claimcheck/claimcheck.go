// Package claimcheck runs the checks that workers give for their claims: in a throw-away tree, and without the environment's secrets.
// That keeps a careless command from harm. It is no sandbox, so the caller needs the operator's consent.
package claimcheck

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"okstra/dispatch"
	"okstra/internal/code/shell"
	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/store/recorder"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/supervisor"
	"okstra/schemas"
)

const (
	// Largest is the most bytes of files and command in one check. Nobody would read more before agreeing to it.
	Largest = 64 << 10
	longest = 10 * time.Minute
)

// A Target is the code that a check is about: the tree at Dir and, for a change, the commit Base.
type Target struct{ Dir, Base string }

// A Runner runs checks one at a time, in trees under Dir that it makes when they are first needed.
type Runner struct {
	Journal    *recorder.Recorder
	Supervisor *supervisor.Supervisor
	Worktree   config.Worktree
	Dir        string

	// trees holds, by folder, what each tree that is set up looked like then.
	trees map[string]git.Baseline
}

// A notRun is the reason why one check cannot run. The run goes on.
type notRun string

func (n notRun) Error() string { return string(n) }

// Run returns c with its result. One that fails on a change is run on the base too.
func (r *Runner) Run(ctx context.Context, c schemas.CheckRun, target Target) (_ schemas.CheckRun, err error) {
	if fault := faultOf(c.ClaimCheck); fault != "" {
		c.Result = &schemas.CheckResult{NotRun: fault}
		return c, nil
	}
	if c.Result, err = r.runOn(ctx, c.ClaimCheck, Target{Dir: target.Dir}); err == nil && c.Result.Failed() && target.Base != "" {
		c.OnBase, err = r.runOn(ctx, c.ClaimCheck, target)
	}
	return c, err
}

// Close removes the trees.
func (r *Runner) Close(ctx context.Context) error {
	return git.Discard(ctx, r.Journal.Store.Root(), r.Dir)
}

func faultOf(c schemas.ClaimCheck) string {
	size := len(c.Command)
	for _, file := range c.Files {
		inGit := slices.ContainsFunc(strings.Split(path.Clean(file.Path), "/"), func(name string) bool { return strings.EqualFold(name, ".git") })
		if size += len(file.Path) + len(file.Content); !filepath.IsLocal(file.Path) || inGit {
			return fmt.Sprintf("its file %.80q is not one of the project", file.Path)
		}
	}
	if size > Largest {
		return fmt.Sprintf("it is larger than %d KB", Largest>>10)
	}
	if deed := shell.Forbidden(c.Command); deed != "" {
		return "its command " + deed
	}
	return ""
}

// runOn runs c on the target's base if it names one, and else on its tree. Two workers' checks that are the same run once.
func (r *Runner) runOn(ctx context.Context, c schemas.ClaimCheck, target Target) (*schemas.CheckResult, error) {
	dir := filepath.Join(r.Dir, text.Digest(target.Dir+"\x00"+target.Base))
	result, err := r.Supervisor.CommandWith(ctx, "check-"+text.Digest(fmt.Sprintf("%q", c.Files)), dir, c.Command, func(job *dispatch.Job) error {
		if err := r.ready(ctx, dir, target); err != nil {
			return err
		}
		job.Timeout, job.Unset = min(job.Timeout, longest), text.SecretNames(os.Environ())
		job.Env = toolchain.Env(r.Journal.Store.Root(), dir, os.Environ())
		return write(dir, c.Files)
	})
	if reason, ok := errors.AsType[notRun](err); ok {
		return &schemas.CheckResult{NotRun: r.Journal.Redact(string(reason))}, nil
	}
	ended := &schemas.CheckResult{ExitCode: result.ExitCode, Output: strings.NewReplacer(dir+"/", "", dir, ".").Replace(result.Output)}
	if ended.NotRun = showsNothing(c, *ended); result.Failure != "" {
		ended.NotRun = result.Reason
	}
	return ended, err
}

// showsNothing says why an exit code is about the check itself, and not about the claim.
func showsNothing(c schemas.ClaimCheck, r schemas.CheckResult) string {
	namesOwnFile := slices.ContainsFunc(c.Files, func(f schemas.CheckFile) bool { return strings.Contains(r.Output, path.Base(f.Path)) })
	switch outcome := testoutput.Read(r.Output, r.ExitCode).Outcome; {
	case r.ExitCode == 126, r.ExitCode == 127, outcome == testoutput.ToolMissing:
		return "a program that it needs could not be started"
	case outcome == testoutput.NoTests:
		return "it ran no test"
	case outcome == testoutput.NotBuilt && namesOwnFile:
		return "its own files did not build"
	default:
		return ""
	}
}

// ready makes dir a clean copy of the target, set up as the config says.
func (r *Runner) ready(ctx context.Context, dir string, target Target) error {
	if baseline, made := r.trees[dir]; made && git.Restore(ctx, dir, baseline) == nil {
		return nil
	}
	delete(r.trees, dir)
	baseline, err := git.Mark(ctx, target.Dir, r.Worktree.Copy)
	if err != nil {
		return err
	}
	if target.Base != "" {
		baseline.Head, baseline.Tree = target.Base, target.Base
	}
	if err := git.Clone(ctx, git.Snapshot{Dir: target.Dir, Baseline: baseline}, r.Journal.Store.Root(), dir, r.Worktree.Copy); err != nil {
		return err
	}
	if r.Worktree.Setup != "" {
		// The tree is new, so no earlier result of the setup may stand for this one.
		result, err := r.Supervisor.Command(ctx, fmt.Sprintf("check-setup-%d", r.Journal.State().Records), dir, r.Worktree.Setup)
		if err != nil {
			return err
		}
		if result.Failure != "" || result.ExitCode != 0 {
			return notRun(fmt.Sprintf("worktree.setup failed with exit code %d: %s", result.ExitCode, text.Line(text.Tail(result.Output, 200))))
		}
	}
	if baseline, err = git.Mark(ctx, dir, r.Worktree.Copy); err != nil {
		return err
	}
	if r.trees == nil {
		r.trees = map[string]git.Baseline{}
	}
	r.trees[dir] = baseline
	return nil
}

// write puts files in dir, and follows no link out of it. They are executable, since a check may run one by name.
func write(dir string, files []schemas.CheckFile) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		err := root.MkdirAll(filepath.Dir(file.Path), 0o755)
		if err == nil {
			err = root.WriteFile(file.Path, []byte(file.Content), 0o755)
		}
		if disk.Full(err) {
			return err
		} else if err != nil {
			return notRun("its file could not be written: " + err.Error())
		}
	}
	return nil
}
