package proof

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"okstra/internal/code/diff"
	"okstra/internal/git"
	"okstra/internal/text/textfile"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

const (
	// A prompt carries this much of a diff. Workers can open the files for the rest.
	longestDiff = 200 << 10
	// Of the files that git calls binary, this many are shown, each of this size at most.
	mostRevealed, longestRevealed = 100, 1 << 20
)

// A Diff is the whole of a change, and what reviewers are shown of it.
type Diff struct {
	Files        []string
	Whole, Shown string
	Omitted      []diff.Omission
}

// ReadDiff returns the diff of a change, with no secret in it.
func ReadDiff(ctx context.Context, l *lead.Lead, c Change) (d Diff, err error) {
	repo := worktree.Project(l.Store)
	if d.Files, err = repo.DiffNames(ctx, c.Base, c.Head); err != nil {
		return d, err
	}
	if d.Whole, err = repo.Diff(ctx, c.Base, c.Head); err != nil {
		return d, err
	}
	binary, err := d.reveal(ctx, repo, c)
	if err != nil {
		return d, err
	}
	d.Whole = l.Redact(d.Whole)
	d.Shown, d.Omitted = diff.Cut(d.Whole, longestDiff, d.Files...)
	d.Omitted = append(d.Omitted, binary...)
	return d, nil
}

// ShownBytes is how much of a unified diff a prompt would hold.
func ShownBytes(whole string) int {
	shown, _ := diff.Cut(whole, longestDiff)
	return len(shown)
}

const binaryMark = "\nBinary files "

// reveal puts in the lines of text that git calls binary, for an attribute, a NUL or UTF-16, and lists the rest.
func (d *Diff) reveal(ctx context.Context, repo git.Repo, c Change) (binary []diff.Omission, err error) {
	if !strings.Contains(d.Whole, binaryMark) {
		return nil, nil
	}
	files := diff.Parse(d.Whole)
	sides, err := textsOf(ctx, repo, c, files)
	if err != nil {
		return nil, err
	}
	var whole strings.Builder
	var revealed int
	for i, f := range files {
		var hunks string
		if both, isText := sides[i]; isText && revealed < mostRevealed {
			revealed++
			if hunks, err = git.Hunks(ctx, both[0], both[1]); err != nil {
				return nil, err
			}
		}
		if header, _, _ := strings.Cut(f.Text, binaryMark); hunks != "" {
			fmt.Fprintf(&whole, "%s\n--- %s\n+++ %s\n%s", header, inHeader("a/", f.OldPath), inHeader("b/", f.NewPath), hunks)
			continue
		}
		if whole.WriteString(f.Text); f.Binary && f.NewPath != "" {
			binary = append(binary, diff.Omission{Path: f.NewPath, Binary: true})
		}
	}
	d.Whole = whole.String()
	// Only the first few are named, and pictures must not crowd out a program.
	slices.SortStableFunc(binary, func(a, b diff.Omission) int { return cmp.Compare(mediaRank(a.Path), mediaRank(b.Path)) })
	return binary, nil
}

func mediaRank(name string) int {
	const media = ".png .jpg .jpeg .gif .webp .avif .ico .pdf .ttf .otf .woff .woff2 .mp3 .mp4 .wav"
	if slices.Contains(strings.Fields(media), strings.ToLower(path.Ext(name))) {
		return 1
	}
	return 0
}

// textsOf returns, by their place in files, the old and the new text of the binary ones that are text and not generated.
func textsOf(ctx context.Context, repo git.Repo, c Change, files []diff.File) (map[int][2]string, error) {
	was, err := repo.Listing(ctx, c.Base)
	if err != nil {
		return nil, err
	}
	now, err := repo.Listing(ctx, c.Head)
	if err != nil {
		return nil, err
	}
	sides, wanted := map[int][2]string{}, map[string]bool{}
	for i, f := range files {
		if f.Binary && !f.Generated() {
			_, oldBlob := entryOf(was[f.OldPath])
			_, newBlob := entryOf(now[f.NewPath])
			sides[i], wanted[oldBlob], wanted[newBlob] = [2]string{oldBlob, newBlob}, true, true
		}
	}
	delete(wanted, "")
	texts := map[string]string{"": ""}
	err = repo.Blobs(ctx, slices.Sorted(maps.Keys(wanted)), func(id string, size int64, from io.Reader) error {
		content, err := io.ReadAll(io.LimitReader(from, longestRevealed))
		if words, isText := asText(content); isText && size <= longestRevealed {
			texts[id] = words
		}
		if err == nil {
			_, err = io.Copy(io.Discard, from)
		}
		return err
	})
	for i, blobs := range sides {
		before, wasText := texts[blobs[0]]
		after, isText := texts[blobs[1]]
		if sides[i] = [2]string{before, after}; !wasText || !isText {
			delete(sides, i)
		}
	}
	return sides, err
}

// asText decodes content, with each NUL made visible. It is no text if over a fifth of it cannot be printed.
func asText(content []byte) (string, bool) {
	words := textfile.Decode(content)
	var odd int
	for _, r := range words {
		if r == utf8.RuneError || r < ' ' && !strings.ContainsRune("\t\n\r\f", r) {
			odd++
		}
	}
	return strings.ReplaceAll(words, "\x00", "␀"), odd*5 <= len(words)
}

// inHeader writes a path as a patch names one side of a file.
func inHeader(side, name string) string {
	switch {
	case name == "":
		return "/dev/null"
	case strings.ContainsAny(name, "\"\\\t\n\r"):
		return strconv.Quote(side + name)
	default:
		return side + name
	}
}
