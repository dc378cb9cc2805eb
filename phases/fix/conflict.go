package fix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
)

// A merge is that of a base into the branch. Its conflicts are marked in the goal's Start, a commit that is never published.
type merge struct {
	Ours   string   `json:"ours"`
	Theirs string   `json:"theirs"`
	Files  []string `json:"files,omitempty"`
}

// takeInBase has g start from the merge with the base that the pull request conflicts with, if this is a repair of that.
func (f *fixer) takeInBase(ctx context.Context, work ledger.Subject, g *goal) error {
	repair := f.State().Request.Repair
	if repair == nil || repair.Merge == "" {
		return nil
	}
	remotes, err := f.project.RemotesFor(ctx, work.Branch, work.Trunk)
	if err != nil {
		return err
	}
	m := merge{Ours: g.Start}
	err = publish.Patiently(ctx, f.Lead, func() error {
		m.Theirs, err = f.project.Fetch(ctx, remotes.Base, repair.Merge)
		return err
	})
	if err != nil || holds(ctx, f.project, m.Ours, m.Theirs) {
		return err
	}
	if g.Start, m.Files, err = f.project.MarkedMerge(ctx, m.Ours, m.Theirs); err != nil {
		return err
	}
	g.Merge = &m
	g.Change += fmt.Sprintf("\n\n## The pull request conflicts with %s\nThat branch (%s) is merged into this one (%s) in your tree. "+
		"Settle the conflicts so that what both sides meant holds, and leave no marker. Name a test that the branch has already. The files that conflict: %s",
		repair.Merge, m.Theirs, m.Ours, strings.Join(m.Files, ", "))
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
