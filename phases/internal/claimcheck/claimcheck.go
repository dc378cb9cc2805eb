// Package claimcheck vets the checks that workers give for their claims, shows them, and reads what came of them.
// Where the runner has no sandbox, the caller needs the operator's consent.
package claimcheck

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/code/shell"
	"okstra/internal/lang/say"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/runner"
	"okstra/schemas"
)

// Largest is the most bytes of files and command in one check. Nobody would read more before agreeing to it.
const Largest = 64 << 10

// Run returns c with its result on tree. If it fails there and base names a commit, it is run on that too.
func Run(ctx context.Context, r *runner.Runner, c schemas.CheckRun, tree runner.Tree, base string) (_ schemas.CheckRun, err error) {
	if fault := faultOf(c.ClaimCheck); fault != "" {
		c.Result = &schemas.CheckResult{NotRun: fault}
		return c, nil
	}
	if c.Result, err = runOn(ctx, r, c.ClaimCheck, tree, 0); err == nil && c.Result.Failed() && base != "" {
		c.OnBase, err = runOn(ctx, r, c.ClaimCheck, atBase(tree, base), 0)
	}
	return c, err
}

func atBase(tree runner.Tree, base string) runner.Tree {
	tree.Marked.Baseline.Head, tree.Marked.Baseline.Tree = base, base
	return tree
}

func faultOf(c schemas.ClaimCheck) string {
	size := len(c.Command)
	for _, file := range c.Files {
		inGit := slices.ContainsFunc(strings.Split(path.Clean(file.Path), "/"), func(name string) bool { return strings.EqualFold(name, ".git") })
		if size += len(file.Path) + len(file.Content); !filepath.IsLocal(file.Path) || inGit {
			return say.F("its file %.80q is not one of the project", file.Path)
		}
	}
	if size > Largest {
		return say.F("it is larger than %d KB", Largest>>10)
	}
	if deed := shell.Forbidden(c.Command); deed != "" {
		return say.F("its command %s", deed)
	}
	return ""
}

func runOn(ctx context.Context, r *runner.Runner, c schemas.ClaimCheck, tree runner.Tree, again int) (*schemas.CheckResult, error) {
	tree.Altered = map[string]string{}
	for _, file := range c.Files {
		tree.Altered[path.Clean(file.Path)] = file.Content
	}
	result, err := r.Run(ctx, runner.Command{Line: c.Command, Tree: tree, Author: runner.Claim, Again: again})
	if runner.IsStopped(err) {
		return &schemas.CheckResult{NotRun: "stopped by the operator"}, nil
	}
	ended := &schemas.CheckResult{ExitCode: result.ExitCode, Output: strings.NewReplacer(result.Dir+"/", "", result.Dir, ".").Replace(result.Output)}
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
