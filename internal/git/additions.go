package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// An Addition is all that a commit brings to a history.
type Addition struct {
	ID, Message string
	Parents     []string
	// Files are those that differ from every parent's.
	Files []FileVersion
}

// A FileVersion is a file as a commit has it.
type FileVersion struct {
	// Blob is empty for a file that is deleted, and for a submodule. Before has those of the parents.
	Path, Blob string
	Before     []string
}

// asStored shows objects as a push sends them, whatever `git replace` has put in their place.
func (r Repo) asStored() Runner { return r.Git().With("GIT_NO_REPLACE_OBJECTS=1") }

// Additions lists the commits that tip has and the revisions of had lack, parents first. Those may be options, such as --remotes.
func (r Repo) Additions(ctx context.Context, tip string, had ...string) ([]Addition, error) {
	records, err := r.asStored().Records(ctx, slices.Concat([]string{
		"log", "-z", "--reverse", "--topo-order", "--no-notes", "--format=%H %P%x00%B", "--raw", "-c", "--root", "--no-abbrev", "--no-renames", "--no-relative", tip, "--not",
	}, had, []string{"--"})...)
	var commits []Addition
	for i := 0; i+1 < len(records); i++ {
		record := strings.TrimLeft(records[i], "\n")
		fields := strings.Fields(strings.TrimLeft(record, ":"))
		if len(fields) == 0 {
			continue
		}
		if i++; record[0] != ':' {
			commits = append(commits, Addition{ID: fields[0], Parents: fields[1:], Message: records[i]})
			continue
		}
		// The modes of the parents and the commit, their ids, and a status.
		file, sides := FileVersion{Path: records[i]}, len(fields)/2
		for side, mode := range fields[:sides] {
			switch id := fields[sides+side]; {
			case mode == "000000" || mode == "160000":
			case side == sides-1:
				file.Blob = id
			default:
				file.Before = append(file.Before, id)
			}
		}
		commits[len(commits)-1].Files = append(commits[len(commits)-1].Files, file)
	}
	return commits, err
}

// Blobs hands each of the blobs to read, which must take all of it. None is held in memory.
func (r Repo) Blobs(ctx context.Context, ids []string, read func(id string, size int64, content io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	from, to := io.Pipe()
	defer from.Close()
	g := r.asStored().Reading(strings.Join(ids, "\n") + "\n")
	g.stream = to
	go func() { to.CloseWithError(g.Run(ctx, "cat-file", "--batch", "--buffer")) }()
	stream := bufio.NewReaderSize(from, 64<<10)
	for _, id := range ids {
		var size int64
		header, err := stream.ReadString('\n')
		if err == nil {
			if _, unread := fmt.Sscanf(header, id+" blob %d", &size); unread != nil {
				err = errors.New("the repository does not have it")
			}
		}
		if err == nil {
			err = read(id, size, io.LimitReader(stream, size))
		}
		if err == nil {
			_, err = stream.Discard(1)
		}
		if err != nil {
			return fmt.Errorf("read object %.12s: %w", id, err)
		}
	}
	_, err := io.Copy(io.Discard, stream)
	return err
}

// Holding returns those of lines that some file of the commits has, as a part of any line. It leaves out what it cannot
// show, as in a partial clone, and all but the first hundreds, since git reads the files once for each.
func (r Repo) Holding(ctx context.Context, lines []string, commits ...string) []string {
	const most = 300
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.ContainsAny(line, "\x00\r\n") })
	if len(lines) == 0 || len(commits) == 0 {
		return nil
	}
	slices.Sort(lines)
	lines = slices.Compact(lines)
	lines = lines[:min(len(lines), most)]
	out, _ := r.asStored().Offline().Bounded().Reading(strings.Join(lines, "\n")+"\n").Output(ctx, slices.Concat([]string{
		"grep", "--fixed-strings", "--text", "--only-matching", "-h", "--no-line-number", "--no-column", "--no-color", "--no-textconv", "-f", "-",
	}, commits, []string{"--"})...)
	return slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(out, line) })
}
