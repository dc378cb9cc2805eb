package git

import (
	"context"
	"strconv"
	"strings"
)

// A Touch is a commit that changed a path.
type Touch struct {
	Day, Subject string
	// Files are those under the path that it changed.
	Files []string
}

// Recent lists the last commits that changed path, newest first. It asks no server, and needs HEAD to be a commit.
func (r Repo) Recent(ctx context.Context, path string, most int) ([]Touch, error) {
	out, err := r.git().offline().bounded().output(ctx,
		"log", "--no-merges", "--no-renames", "--no-notes", "--name-only", "--format=%x00%cs %s", "--max-count="+strconv.Itoa(most), "HEAD", "--", path)
	var touches []Touch
	for _, record := range strings.Split(out, "\x00")[1:] {
		lines := strings.FieldsFunc(record, func(r rune) bool { return r == '\n' })
		day, subject, _ := strings.Cut(lines[0], " ")
		touches = append(touches, Touch{Day: day, Subject: subject, Files: lines[1:]})
	}
	return touches, err
}
