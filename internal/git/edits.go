package git

import (
	"context"
	"strconv"
	"strings"
)

// An Edit replaces lines of one version of a file with lines of another. Old and New count the lines before it.
type Edit struct{ Old, Removed, New, Added int }

// Edits returns the edits of each text file that differs between base and head, by its blobs there, of which an absent one is "". None is left out, however long the diff.
func (r Repo) Edits(ctx context.Context, base, head string) (map[[2]string][]Edit, error) {
	patch, err := r.about(base, head).Output(ctx, "diff-tree", "-r", "--no-renames", "--patch", "--unified=0", "--full-index", "--end-of-options", base, head, "--")
	edits := map[[2]string][]Edit{}
	var blobs [2]string
	for line := range strings.Lines(patch) {
		switch {
		case strings.HasPrefix(line, "index "):
			blobs[0], blobs[1], _ = strings.Cut(strings.Fields(line)[1], "..")
			for i, id := range blobs {
				if strings.Trim(id, "0") == "" {
					blobs[i] = ""
				}
			}
			delete(edits, blobs) // two files may have changed alike
		case strings.HasPrefix(line, "@@ -"):
			var e Edit
			fields := strings.Fields(line)
			e.Old, e.Removed = lineRange(fields[1][1:])
			e.New, e.Added = lineRange(fields[2][1:])
			edits[blobs] = append(edits[blobs], e)
		}
	}
	return edits, err
}

// lineRange reads "3,2" in the header of a hunk. A range of no lines names the line before it.
func lineRange(written string) (before, count int) {
	first, length, counted := strings.Cut(written, ",")
	before, _ = strconv.Atoi(first) // git wrote these
	if count = 1; counted {
		count, _ = strconv.Atoi(length)
	}
	return before - min(count, 1), count
}
