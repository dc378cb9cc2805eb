package publish

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/code/shell"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/internal/toolchain"
	"okstra/phases/internal/runner"
)

const prePush = "pre-push"

// mustConfine reports whether a hook may run the code that is pushed. One among the working files may itself be a worker's.
func (p *Publisher) mustConfine(hook git.Hook) bool {
	if p.lead.Runner.Kind() == sandbox.None {
		return false
	}
	return p.amongWorkingFiles(hook.File) || hook.File != "" && !shell.RunsNoCode(disk.Text(hook.File)) ||
		slices.ContainsFunc(hook.Commands, func(command string) bool { return !shell.RunsNoCode(command) })
}

func (p *Publisher) amongWorkingFiles(file string) bool {
	return file != "" && disk.Within(disk.Resolved(file), disk.Resolved(p.repo.Dir)) && !disk.Within(disk.Resolved(file), git.DirsOf(p.repo.Dir).Common)
}

// runConfined runs the pre-push hook as a check on the commit that is pushed, and tells it what git would. There is the remote's commit, if any.
func (p *Publisher) runConfined(ctx context.Context, hook git.Hook, there string) error {
	url, err := p.repo.RemoteURL(ctx, p.Remote)
	if err != nil {
		return err
	}
	q, ref := text.ShellQuote, "refs/heads/"+p.Branch
	c := runner.Command{
		Tree: runner.Tree{Commit: p.Commit, Setup: p.lead.Config.Worktree},
		Hook: hook.Folders(p.repo.Dir),
		Line: fmt.Sprintf("export GIT_LFS_SKIP_PUSH=1 && git update-ref %[1]s %[2]s && git symbolic-ref HEAD %[1]s", q(ref), p.Commit),
	}
	update := q(strings.Join([]string{ref, p.Commit, ref, cmp.Or(there, strings.Repeat("0", len(p.Commit)))}, " "))
	for _, line := range hook.Lines(prePush, p.Remote, toolchain.WithoutLogins(url)) {
		c.Line += " && echo " + update + " | " + line
	}
	result, err := p.lead.Runner.Run(ctx, c)
	if err != nil || runner.Passed(result.Result) {
		return err
	}
	return say.Errorf("%s\n%s", "The pre-push hook refused it. It may run the pushed code, so it was confined: it had neither your logins nor your network.",
		text.Tail(strings.TrimSpace(result.Output+"\n"+result.Reason), 2000))
}
