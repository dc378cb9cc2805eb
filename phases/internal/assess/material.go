package assess

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/prompts"
)

// A prompt carries this much of the commits' messages.
const longestMessages = 16 << 10

// DiffFile is the name, in the run's folder, of the diff of the change called name.
func DiffFile(name string) string { return cmp.Or(name, "changes") + ".diff" }

func saveDiff(ctx context.Context, l *lead.Lead, c Change) (proof.Diff, error) {
	d, err := proof.ReadDiff(ctx, l, c.Change)
	if err != nil {
		return d, err
	}
	return d, disk.Write(l.Dir().Path(DiffFile(c.Name)), []byte(d.Whole))
}

// material saves the diff of a run's one change, and returns all that its reviewers need to see.
func material(ctx context.Context, l *lead.Lead, c Change, a Assessment) ([]prompts.Attachment, error) {
	d, err := saveDiff(ctx, l, c)
	if err != nil {
		return nil, err
	}
	l.Reviewing(d.Whole)
	log, err := worktree.Project(l.Store).Log(ctx, c.Base, c.Head)
	if err != nil {
		return nil, err
	}
	var messages strings.Builder
	for _, commit := range log {
		fmt.Fprintf(&messages, "%s\n\n", strings.TrimSpace(ledger.Short(commit.ID)+" "+commit.Subject+"\n"+commit.Body))
	}
	return append([]prompts.Attachment{
		{Title: "The commits' messages, which are only claims", Text: text.Head(l.Redact(strings.TrimSpace(messages.String())), longestMessages)},
		{Title: fmt.Sprintf("The diff from %s to %s", ledger.Short(c.Base), ledger.Short(c.Head)), Text: d.Shown},
		a.attachment(),
	}, ledger.OtherProjects(l.History, l.Store.Project())...), nil
}
