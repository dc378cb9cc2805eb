package worktree

import (
	"context"
	"fmt"

	"okstra/internal/disk"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/phases/internal/shipping"
	"okstra/prompts"
)

// DiffFile is the name of the diff in a run's folder.
const DiffFile = "changes.diff"

// A prompt carries this much of a diff. Workers can open the files for the rest.
const longestDiff = 200 << 10

// SaveDiff keeps the diff of base..head in the run's folder, and returns it for a prompt.
func SaveDiff(ctx context.Context, l *phases.Lead, base, head string) (prompts.Attachment, error) {
	diff, err := Project(l.Store).Diff(ctx, base, head)
	if err != nil {
		return prompts.Attachment{}, err
	}
	diff = l.Redact(diff)
	l.Reviewing(diff)
	attachment := prompts.Attachment{Title: fmt.Sprintf("The diff from %s to %s", shipping.Short(base), shipping.Short(head)), Text: text.Head(diff, longestDiff)}
	return attachment, disk.Write(l.Dir().Path(DiffFile), []byte(diff))
}
