package commits

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/runner"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

const (
	preCommit   = "pre-commit"
	messageFile = ".git/COMMIT_EDITMSG"
	// A refusal keeps this much of the end of its output, and a message of its start.
	longestOutput, longestMessage = 4 << 10, 64 << 10
)

// A hook is one of the operator's, for an event of making a commit.
type hook struct {
	git.Hook
	event string
}

// hooks are in the order in which git runs them.
type hooks []hook

func hooksOf(ctx context.Context, l *lead.Lead, w Work) (found hooks, _ error) {
	// A tree that an earlier okstra made shares the operator's repository, which no hook may write.
	if dirs := git.DirsOf(l.Store.Here(w.Place.Dir)); w.Place.Dir != "" && dirs.Own != dirs.Common {
		return nil, nil
	}
	events := []string{preCommit, "prepare-commit-msg", "commit-msg"}
	all, err := worktree.Project(l.Store).Hooks(ctx, events...)
	for i, h := range all {
		if h.Exists() {
			found = append(found, hook{h, events[i]})
		}
	}
	return found, err
}

// line runs the hook as git would. A fixer fails once it has mended the files, so those are staged for a second go, as a person would.
func (h hook) line(file string) string {
	switch h.event {
	case preCommit:
		return fmt.Sprintf("%s || { refused=$?; git diff --quiet && exit $refused; git add --update && %[1]s; }", h.Line(h.event))
	case "commit-msg":
		return h.Line(h.event, file)
	default:
		return h.Line(h.event, file, "message")
	}
}

// apply runs the hooks in the writer's tree, which is set up, with the change staged. What they make of its files and message is committed.
func (all hooks) apply(ctx context.Context, l *lead.Lead, w Work, m Made) (Made, error) {
	project, tree := worktree.Project(l.Store), git.Repo{Dir: l.Store.Here(w.Place.Dir)}
	message, err := project.Message(ctx, m.Head)
	if err != nil {
		return m, err
	}
	for i, h := range all {
		result, err := l.Runner.RunHook(ctx, "hook-"+text.Digest(w.Change.Name+h.event+m.Head), tree.Dir, h.line(messageFile), h.Folders(project.Dir), func() error {
			if i > 0 {
				return nil
			}
			return errors.Join(tree.ResetTo(ctx, m.Head), tree.Uncommit(ctx, w.Change.Base), writeMessage(tree.Dir, messageFile, message))
		})
		if runner.IsStopped(err) {
			m.Hooks = append(m.Hooks, gate.Hook{Event: h.event, Output: err.Error()})
			return m, nil
		}
		if err == nil && !runner.Passed(result) {
			err = h.refused(ctx, l, &m.Hooks, result, w.Change.Base, w.Place.Branch)
		}
		if err != nil {
			return m, err
		}
	}
	if slices.ContainsFunc(m.Hooks, func(h gate.Hook) bool { return !h.FailsOnBase }) {
		return m, nil
	}
	// What a hook has left of a go that failed is not taken.
	staged := m.Head
	if !slices.ContainsFunc(m.Hooks, func(h gate.Hook) bool { return h.Event == preCommit }) {
		if staged, err = l.Workspace().DraftWith(ctx, tree.Dir, m.Head, nil); err != nil {
			return m, err
		}
	}
	if edited := readMessage(tree.Dir, messageFile); edited != "" && edited != strings.TrimSpace(message) {
		message = worktree.Fit(ctx, l)(edited)
	}
	files, err := project.TreeOf(ctx, staged)
	if err != nil {
		return m, err
	}
	// A hook that cannot work here says nothing of the earlier messages.
	working := list.Where(all, func(h hook) bool {
		return h.event != preCommit && !slices.ContainsFunc(m.Hooks, func(refusal gate.Hook) bool { return refusal.Event == h.event })
	})
	head, beneath := m.Head, ""
	// What is not the writer's stays as it is.
	m.Head, err = project.Rewrite(ctx, project.CurrentName(ctx, w.Place.Branch), cmp.Or(w.Refused, w.Start), head, func(c *git.Rewritten) (err error) {
		if c.ID == head {
			c.Tree, c.Message = files, message
			return nil
		}
		taken, err := hooks(working).reword(ctx, l, w, c)
		if err == nil && !taken { // its writer may not rewrite it, so okstra does: a commit that changes nothing is dropped
			m.Notes = append(m.Notes, say.F("A hook refused the message of %s, so that commit is now part of the next.", ledger.Short(c.ID)))
			c.Tree, err = project.TreeOf(ctx, cmp.Or(beneath, c.ID+"^"))
		}
		beneath = c.Tree
		return err
	})
	return m, err
}

// reword runs the hooks on the message of a commit beneath the last, and reports whether they take it. Git's own message for a merge is taken.
func (all hooks) reword(ctx context.Context, l *lead.Lead, w Work, c *git.Rewritten) (bool, error) {
	project, dir, file := worktree.Project(l.Store), l.Store.Here(w.Place.Dir), messageFile+"."+ledger.Short(c.ID)
	if _, single := project.Resolve(ctx, c.ID+"^2"); len(all) == 0 || single == nil {
		return true, nil
	}
	for i, h := range all {
		result, err := l.Runner.RunHook(ctx, "hook-"+text.Digest(w.Change.Name+h.event+c.ID), dir, h.line(file), h.Folders(project.Dir), func() error {
			if i > 0 {
				return nil
			}
			return writeMessage(dir, file, c.Message)
		})
		if err != nil || !runner.Passed(result) {
			return false, err
		}
	}
	if edited := readMessage(dir, file); edited != "" && edited != strings.TrimSpace(c.Message) {
		c.Message = worktree.Fit(ctx, l)(edited)
	}
	return true, nil
}

// refused adds a refusal to those so far, once it is known whether the hook works here at all. On the base, it must
// take a commit of nothing, or one of the project's last messages.
func (h hook) refused(ctx context.Context, l *lead.Lead, refusals *[]gate.Hook, r run.Result, base, branch string) error {
	control := h.line(messageFile)
	if h.event != preCommit {
		control = fmt.Sprintf("for n in 0 1 2 3 4; do git log -1 --skip=$n --no-merges --format=%%B >%s && test -s %[1]s && %s && exit; done; exit 1", messageFile, control)
	}
	ref := text.ShellQuote("refs/heads/" + branch)
	onBase, err := h.inCheckout(ctx, l, base, fmt.Sprintf("git update-ref %s HEAD && git symbolic-ref HEAD %[1]s && { %s; }", ref, control))
	const notExecutable, notFound = 126, 127
	*refusals = append(*refusals, gate.Hook{
		Event: h.event, Output: text.Tail(strings.TrimSpace(r.Output+"\n"+r.Reason), longestOutput),
		FailsOnBase: !runner.Passed(onBase) || r.ExitCode == notExecutable || r.ExitCode == notFound,
	})
	return err
}

func (h hook) inCheckout(ctx context.Context, l *lead.Lead, commit, line string) (run.Result, error) {
	result, err := l.Runner.Run(ctx, runner.Command{Line: line, Tree: runner.Tree{Commit: commit, Setup: l.Config.Worktree}, Hook: h.Folders(l.Store.Root())})
	return result.Result, err
}

// Recheck runs again the hooks that once refused a change, on it as it is now. It alters nothing, so a hook that would has refused.
func Recheck(ctx context.Context, l *lead.Lead, before []gate.Hook, base, head, branch string) (refusals []gate.Hook, _ error) {
	if len(before) == 0 {
		return nil, nil
	}
	all, err := hooksOf(ctx, l, Work{})
	for _, h := range all {
		if err != nil || !slices.ContainsFunc(before, func(was gate.Hook) bool { return was.Event == h.event }) {
			continue
		}
		var result run.Result
		commits := head
		if h.event != preCommit {
			commits = fmt.Sprintf("$(git rev-list --no-merges %s..%s)", base, head)
		}
		line := fmt.Sprintf("git reset --quiet --soft %s && for c in %s; do git log -1 --format=%%B $c >%s && { %s; } || exit; done && git diff --cached --exit-code %s",
			base, commits, messageFile, h.line(messageFile), head)
		if result, err = h.inCheckout(ctx, l, head, line); err == nil && !runner.Passed(result) {
			err = h.refused(ctx, l, &refusals, result, base, branch)
		}
	}
	return refusals, err
}

// A worker could have made the file a link, so it is reached only through the tree's root.
func writeMessage(dir, name, message string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return errors.Join(root.RemoveAll(name), root.WriteFile(name, []byte(strings.TrimSpace(message)+"\n"), 0o644))
}

// readMessage returns "" for one that cannot be read.
func readMessage(dir, name string) string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	message, _ := io.ReadAll(io.LimitReader(file, longestMessage))
	return strings.TrimSpace(text.Clean(string(message)))
}
