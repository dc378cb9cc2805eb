package secret

import (
	"context"
	"io"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/text"
	"okstra/internal/text/textfile"
)

// A Hit is a secret that a commit adds. It holds no part of the value.
type Hit struct {
	Commit string `json:"commit"`
	// File is empty for the commit's message, and Line is 0 for the file's name.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Rule names the variable, the setting or the shape.
	Rule string `json:"rule"`
	// Tag tells one secret from the next. It is 16 bits of a digest, too few to find the value by.
	Tag string `json:"tag"`
	// Gone says that a later commit has removed it, so that only the history has it.
	Gone bool `json:"gone,omitempty"`
	// Mark says that this is no secret, but the mark that stood for one in a prompt.
	Mark bool `json:"mark,omitempty"`
}

// Past reports whether only the history has h, so that no further commit can remove it.
func (h Hit) Past() bool { return h.Gone || h.File == "" }

// A sighting is a hit with its value. Needle is a line of that, by which other files are searched for it.
type sighting struct {
	Hit
	value, needle string
}

// sightings returns each secret and each mark in content once, at its first line.
func (s Scanner) sightings(content string) (found []sighting) {
	matches := append(s.find(content), s.findMarks(content)...)
	slices.SortStableFunc(matches, func(a, b match) int { return a.start - b.start })
	seen := map[string]bool{}
	line, counted, done := 1, 0, 0
	var last match
	for _, m := range matches {
		value := content[m.start:m.end]
		inside, lastLine := m.start < done, line
		line, counted, done = line+strings.Count(content[counted:m.start], "\n"), m.start, max(done, m.end)
		// A known value with several lines is one secret.
		goesOn := m.rest || (m.rule == last.rule && line == lastLine+1 && !isShape(m.rule))
		if !inside {
			last = m
		}
		if inside || goesOn {
			continue
		}
		one := sighting{Hit{Line: line, Rule: m.rule, Mark: strings.HasPrefix(value, markStart)}, value, value}
		if m.whole != "" {
			one.value, one.needle = m.whole, m.telling
		}
		if !seen[one.value] {
			one.Tag, seen[one.value] = text.Digest(one.value)[:4], true
			found = append(found, one)
		}
	}
	return found
}

func isShape(rule string) bool {
	return slices.ContainsFunc(shapes, func(s shape) bool { return s.name == rule })
}

var markPattern = text.Pattern(`\[redacted ([\w.-]+)\]`)

// findMarks finds the marks that s itself makes.
func (s Scanner) findMarks(content string) (marks []match) {
	if !Marked(content) {
		return nil
	}
	for _, at := range markPattern().FindAllStringSubmatchIndex(content, -1) {
		if rule := content[at[2]:at[3]]; isShape(rule) || slices.ContainsFunc(s.values, func(v Value) bool { return v.Name == rule }) {
			marks = append(marks, match{start: at[0], end: at[1], rule: rule})
		}
	}
	return marks
}

// A file is read in windows of this size, which overlap by more than any key's.
const window, overlap = 16 << 20, 64 << 10

func (s Scanner) inBlob(size int64, r io.Reader) (found []sighting, err error) {
	buffer, kept, lines := make([]byte, min(size, window)), 0, 0
	for size > 0 {
		n, err := io.ReadFull(r, buffer[kept:min(int64(len(buffer)), int64(kept)+size)])
		if err != nil {
			return nil, err
		}
		content := textfile.Decode(buffer[:kept+n])
		for _, one := range s.sightings(content) {
			one.Line, one.value, one.needle = one.Line+lines, strings.Clone(one.value), strings.Clone(one.needle)
			found = append(found, one)
		}
		if size -= int64(n); size > 0 {
			lines += strings.Count(string(buffer[:window-overlap]), "\n")
			kept = copy(buffer, buffer[window-overlap:])
		}
	}
	return found, nil
}

// InCommits returns the secrets that the commits of tip add, in files of any kind, in their names or in messages. Had are
// the revisions whose commits are not looked at, and a secret that those have where the new ones branch off is no hit.
func (s Scanner) InCommits(ctx context.Context, repo git.Repo, tip string, had ...string) ([]Hit, error) {
	commits, err := repo.Additions(ctx, tip, had...)
	if err != nil {
		return nil, err
	}
	blobs := map[string][]sighting{}
	scan := func(ids []string) error {
		ids = slices.DeleteFunc(ids, func(id string) bool { _, known := blobs[id]; return known || id == "" })
		slices.Sort(ids)
		return repo.Uploads(ctx, slices.Compact(ids), func(id string, size int64, content io.Reader) (err error) {
			blobs[id], err = s.inBlob(size, content)
			return err
		})
	}
	var after, before []string
	for _, c := range commits {
		for _, f := range c.Files {
			after = append(after, f.Blob)
		}
	}
	if err := scan(after); err != nil {
		return nil, err
	}
	for _, c := range commits {
		for _, f := range c.Files {
			if blobs[f.Blob] != nil {
				before = append(before, f.Before...)
			}
		}
	}
	if err := scan(before); err != nil {
		return nil, err
	}
	return s.unlessHad(ctx, repo, commits, s.added(commits, blobs)), ctx.Err()
}

// added follows each secret of each file from the commit that brings it to the last that touches the file.
func (s Scanner) added(commits []git.Addition, blobs map[string][]sighting) (found []sighting) {
	type place struct{ file, value string }
	at, last := map[place]int{}, map[string]string{}
	add := func(commit, file string, one sighting) {
		if _, known := at[place{file, one.value}]; !known {
			one.Commit, one.File, at[place{file, one.value}] = commit, file, len(found)
			found = append(found, one)
		}
	}
	for _, c := range commits {
		for _, one := range s.sightings(c.Message) {
			if !one.Mark {
				add(c.ID, "", one)
			}
		}
		for _, f := range c.Files {
			had := map[string]bool{}
			for _, id := range f.Before {
				for _, one := range blobs[id] {
					had[one.value] = true
				}
			}
			for _, one := range blobs[f.Blob] {
				if !had[one.value] {
					add(c.ID, f.Path, one)
				}
			}
			if last[f.Path] = f.Blob; f.Before == nil {
				for _, one := range s.sightings(f.Path) {
					one.Line = 0
					add(c.ID, f.Path, one)
				}
			}
		}
	}
	for i, one := range found {
		found[i].Gone = one.File != "" && (one.Line > 0 || last[one.File] == "")
	}
	alive := map[string]bool{}
	for file, blob := range last {
		for _, one := range blobs[blob] {
			if i, ours := at[place{file, one.value}]; ours {
				found[i].Gone, found[i].Line, alive[one.value] = false, one.Line, true
			}
		}
	}
	// What has moved is named where it is now, and a mark in the history does no harm.
	return slices.DeleteFunc(found, func(one sighting) bool { return one.Gone && (one.Mark || alive[one.value]) })
}

// unlessHad drops what any file had before the commits, such as a test's key that has moved, or a default that .env repeats.
func (s Scanner) unlessHad(ctx context.Context, repo git.Repo, commits []git.Addition, found []sighting) (hits []Hit) {
	ours := map[string]bool{}
	var bases, needles []string
	for _, c := range commits { // parents come first
		ours[c.ID] = true
		for _, parent := range c.Parents {
			if !ours[parent] && !slices.Contains(bases, parent) {
				bases = append(bases, parent)
			}
		}
	}
	for _, one := range found {
		needles = append(needles, one.needle)
	}
	had := repo.Holding(ctx, needles, bases...)
	for _, one := range found {
		if !slices.Contains(had, one.needle) {
			one.File = s.Redact(one.File)
			hits = append(hits, one.Hit)
		}
	}
	return hits
}
