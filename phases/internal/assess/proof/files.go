package proof

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/git"
)

// A longer file is undone whole, and not read.
const longestFile = 32 << 20

// ChangedFiles returns every file that differs between two commits, in order. It takes a few calls of git, however many there are.
func ChangedFiles(ctx context.Context, repo git.Repo, base, head string) ([]source.Change, error) {
	names, err := repo.DiffNames(ctx, base, head)
	if err != nil {
		return nil, err
	}
	was, err := repo.Listing(ctx, base)
	if err != nil {
		return nil, err
	}
	now, err := repo.Listing(ctx, head)
	if err != nil {
		return nil, err
	}
	contents := map[string]string{}
	for _, name := range names {
		for _, entry := range []string{was[name], now[name]} {
			if _, blob := entryOf(entry); blob != "" {
				contents[blob] = ""
			}
		}
	}
	err = repo.Blobs(ctx, slices.Sorted(maps.Keys(contents)), func(id string, size int64, from io.Reader) error {
		var content strings.Builder
		_, err := io.Copy(&content, from)
		if contents[id] = content.String(); size > longestFile {
			contents[id] = "\x00" + id
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	edits, err := repo.Edits(ctx, base, head)
	files := make([]source.Change, len(names))
	for i, name := range names {
		oldMode, oldBlob := entryOf(was[name])
		newMode, newBlob := entryOf(now[name])
		c := source.Change{Path: name, Old: contents[oldBlob], New: contents[newBlob], Created: was[name] == "", Deleted: now[name] == "", OldMode: oldMode, NewMode: newMode}
		for _, e := range edits[[2]string{oldBlob, newBlob}] {
			c.Edits = append(c.Edits, source.Edit{Old: source.Span{Start: e.Old, End: e.Old + e.Removed}, New: source.Span{Start: e.New, End: e.New + e.Added}})
			for line := range e.Added {
				c.Added = append(c.Added, e.New+line+1)
			}
		}
		files[i] = c
	}
	return files, err
}

// entryOf reads an entry of a listing. A submodule has no blob.
func entryOf(entry string) (mode source.Mode, blob string) {
	fields := strings.Fields(entry)
	if len(fields) != 3 {
		return "", ""
	}
	if fields[1] == "blob" {
		blob = fields[2]
	}
	return source.Mode(fields[0]), blob
}
