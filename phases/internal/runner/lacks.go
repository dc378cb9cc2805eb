package runner

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/questions"
	"okstra/schemas"
)

// A fresh tree has none of the files that git ignores. A command that fails for that is no fault of the code.

// explainIgnored stops the run if c passes with some of the operator's ignored files, and they do not decline to lend those.
func (r *Runner) explainIgnored(ctx context.Context, c Command, line string, failed Result) error {
	root, copied := r.journal.Store.Root(), c.Tree.Setup.Copy
	candidates := slices.DeleteFunc(ignoredSettings(ctx, root), func(name string) bool { return git.MatchesAny(name, copied) })
	if len(candidates) == 0 {
		return nil
	}
	if r.Unread { // so it gets no secret, and there is only the output to go by
		if named := slices.DeleteFunc(candidates, func(name string) bool { return !strings.Contains(failed.Output, path.Base(name)) }); len(named) > 0 {
			return r.journal.Notice("`%s` fails on your own code, and names files that git ignores. A fresh checkout gets them with this in .okstra/config.yaml: %s", r.journal.Redact(line), config.CopyLine(named))
		}
		return nil
	}
	c.Why = "did it fail only for want of a file that git ignores?"
	s := search{ctx: ctx, r: r, c: c}
	passes := func(files ...string) bool {
		s.c.Tree.Setup.Copy = slices.Concat(copied, files)
		return s.passes()
	}
	if !passes(candidates...) {
		return s.err
	}
	needed := fewest(nil, candidates, false, passes)
	if passes() || s.err != nil { // it failed by chance
		return s.err
	}
	return r.offerCopy(ctx, r.journal.Redact(line), needed)
}

func (r *Runner) offerCopy(ctx context.Context, line string, files []string) error {
	mends, again := config.CopyLine(files), cmp.Or(r.Again, "okstra resume "+r.journal.State().Task)
	answer, err := r.asker.Ask(ctx, schemas.Clarification{
		Key: "copy/" + digest(files), Form: schemas.FormOne, Detail: mends,
		Question: schemas.Question{
			Statement: say.F("`%s` passes on your own code only with files that git ignores. May okstra run the project's commands with copies of them, and save that in .okstra/config.yaml?", line),
			Checked:   "The code that workers write would get it too. Otherwise the command counts as failing.",
		},
	}.Offering(Allow, Decline), questions.Withdraw)
	switch {
	case err != nil, answer.Took(Decline):
		return err
	case answer.Took(Allow) && config.AcceptCopy(r.journal.Store.Root(), files) == nil:
		// Every tree of the run needs them, so it goes on from the top.
		return run.Refuse(schemas.AwaitingInput, "Saved %s. To go on with it: %s", mends, again)
	}
	return run.Refuse(schemas.AwaitingInput, "`%s` fails in a fresh checkout only for want of files that git ignores. It needs %s. Add that to .okstra/config.yaml, then: %s",
		line, mends, "okstra trust && "+again)
}

// notASetting matches what tools make. A copy of that would be stale, and pass for the tree's own.
var notASetting = text.Pattern(`(?i)(^|/)(\.okstra|\.DS_Store|\.idea|\.vscode|\.claude|\.codex|\.gemini|\.cursor|\.coverage|[^/]*cache[^/]*|node_modules|\.?venv|vendor|` +
	`_?build|dist|out|bin|lib|obj|target|coverage|tmp|logs?|\.next|\.turbo|\.tox|\.gradle|\.husky)(/|$)|(\.(py[co]|[oad]|so|class|log|out|test|sw.|orig|bak|map|tsbuildinfo|egg-info|lock)|-lock\.json|~)$`)

const (
	mostSettings   = 64
	largestSetting = 1 << 20
)

// ignoredSettings lists the ignored files and folders at root that a person may have written, those nearest the top first.
func ignoredSettings(ctx context.Context, root string) []string {
	names := slices.DeleteFunc(git.Ignored(ctx, root), func(name string) bool {
		if notASetting().MatchString(name) || strings.ContainsAny(name, `*?[\`) {
			return true
		}
		inside := filesIn(filepath.Join(root, name), mostCopied+1)
		return len(inside) == 0 || len(inside) > mostCopied || slices.ContainsFunc(inside, func(file string) bool {
			info, err := os.Stat(file)
			return err != nil || info.Size() > largestSetting || info.Mode()&(fs.ModeType|0o100) != 0 || notASetting().MatchString(strings.TrimPrefix(file, root))
		})
	})
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return names[:min(len(names), mostSettings)]
}
