package proof

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"okstra/phases/lead"

	"okstra/internal/code/diff"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/prompts"
)

// A prompt carries this much of a diff, and of the commits' messages. Workers can open the files for the rest.
const (
	longestDiff     = 200 << 10
	longestMessages = 16 << 10
)

// DiffFile is the name, in the run's folder, of the diff of the change called name.
func DiffFile(name string) string { return cmp.Or(name, "changes") + ".diff" }

// A shownDiff is a change's diff, and what reviewers get of it.
type shownDiff struct {
	files      []string
	whole, cut string
	omitted    []diff.Omission
}

func (r prover) readDiff(ctx context.Context) (d shownDiff, err error) {
	if d.files, err = r.repo.DiffNames(ctx, r.Base, r.Head); err != nil {
		return d, err
	}
	if d.whole, err = r.repo.Diff(ctx, r.Base, r.Head); err != nil {
		return d, err
	}
	d.whole = r.Redact(d.whole)
	d.cut, d.omitted = diff.Cut(d.whole, longestDiff, d.files...)
	return d, nil
}

// Material saves the diff of a change that has been [Run], and returns all that its reviewers need to see.
func Material(ctx context.Context, l *lead.Lead, c Change) ([]prompts.Attachment, error) {
	r := newProver(ctx, l, c)
	e, err := Evidence(l.State(), c.Name)
	if err != nil {
		return nil, err
	}
	d, err := r.readDiff(ctx)
	if err != nil {
		return nil, err
	}
	l.Reviewing(d.whole)
	log, err := r.repo.Log(ctx, c.Base, c.Head)
	if err != nil {
		return nil, err
	}
	var messages strings.Builder
	for _, commit := range log {
		fmt.Fprintf(&messages, "%s\n\n", strings.TrimSpace(ledger.Short(commit.ID)+" "+commit.Subject+"\n"+commit.Body))
	}
	return append([]prompts.Attachment{
		{Title: "The commits' messages, which are only claims", Text: text.Head(l.Redact(strings.TrimSpace(messages.String())), longestMessages)},
		{Title: fmt.Sprintf("The diff from %s to %s", ledger.Short(c.Base), ledger.Short(c.Head)), Text: d.cut},
		Attachment(e),
	}, ledger.OtherProjects(l.History, l.Store.Project())...), disk.Write(l.Dir().Path(DiffFile(c.Name)), []byte(d.whole))
}
