package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/worktree"
)

// A merge is that of a base into the branch. Its conflicts are marked in the goal's Start, a commit that is never published.
type merge struct {
	Ours   string   `json:"ours"`
	Theirs string   `json:"theirs"`
	Files  []string `json:"files,omitempty"`
}

// unmergeable names the base that head cannot land on as it is, for a conflict or for the failures of its last trial merge, or else returns "".
func unmergeable(ctx context.Context, repo git.Repo, h run.History, work ledger.Subject, head string) (base string, failures []gate.Failure) {
	if base, failures = publish.LastTrial(h, work.Commit); base == "" && len(work.Stages) > 0 { // a stage may go into another's branch
		return "", nil
	}
	work.Trunk = cmp.Or(base, work.Trunk)
	trunk := publish.FetchTrunk(ctx, repo, work)
	if trunk.Commit == "" || holds(ctx, repo, head, trunk.Commit) {
		return "", nil
	}
	if conflicts, _ := repo.Conflicts(ctx, head, trunk.Commit); len(conflicts)+len(failures) == 0 { // the push says why git cannot merge
		return "", nil
	}
	return trunk.Branch, failures
}

// takeInBase has g start from the merge with the base, if the work cannot land on that as it is.
func (f *fixer) takeInBase(ctx context.Context, work ledger.Subject, g *goal) error {
	var base string
	repair := f.State().Request.Repair
	if repair != nil {
		base = repair.Merge
	} else {
		base, _ = unmergeable(ctx, f.project, f.History, work, g.Start)
	}
	if base == "" {
		return nil
	}
	remotes, err := f.project.RemotesFor(ctx, work.Branch, work.Trunk)
	if err != nil {
		return err
	}
	m := merge{Ours: g.Start}
	err = publish.Patiently(ctx, f.Lead, func() error {
		m.Theirs, err = f.project.Fetch(ctx, remotes.Base, base)
		return err
	})
	if err != nil || holds(ctx, f.project, m.Ours, m.Theirs) {
		return err
	}
	if g.Start, m.Files, err = f.project.MarkedMerge(ctx, m.Ours, m.Theirs); err != nil {
		return err
	}
	if repair == nil {
		if err := f.Notice("The work cannot land on %s as it is, so the workers start from its merge with that (%s).", base, ledger.Short(m.Theirs)); err != nil {
			return err
		}
		if len(m.Files) == 0 {
			g.Start, err = f.project.MergeCommit(ctx, m.Ours, m.Theirs, worktree.Fit(ctx, f.Lead)("chore: merge "+base))
			return err
		}
	}
	g.Merge = &m
	g.Change += fmt.Sprintf("\n\n## The pull request conflicts with %s\nThat branch (%s) is merged into this one (%s) in your tree. "+
		"Settle the conflicts so that what both sides meant holds, and leave no marker. Name a test that the branch has already. The files that conflict: %s",
		base, m.Theirs, m.Ours, strings.Join(m.Files, ", "))
	return nil
}

// settle makes c the merge commit itself, so that the branch's history has no marker.
func (m merge) settle(ctx context.Context, f *fixer, c *candidate) error {
	marked, err := f.project.Grep(ctx, c.Head, "^(<{7,} "+m.Ours+"|>{7,} "+m.Theirs+")")
	if err != nil {
		return err
	}
	if marked = list.Where(marked, func(file string) bool { return slices.Contains(m.Files, file) }); len(marked) > 0 {
		c.Unusable = say.F("it leaves conflict markers in %s", strings.Join(marked, ", "))
		return nil
	}
	message := "chore: merge the base"
	if c.Head != c.Start {
		if message, err = f.project.Message(ctx, c.Head); err != nil {
			return err
		}
	}
	c.Head, err = f.project.CommitMerge(ctx, c.Head+"^{tree}", m.Ours, m.Theirs, message)
	return err
}
