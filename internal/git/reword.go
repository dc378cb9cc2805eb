package git

import (
	"context"
	"slices"
	"strings"
)

// Reword returns a commit like head, in whose history since a commit each message is as change returns it. It is head itself if
// none changes. What was merged in, or is on a remote or on a branch of the operator's other than branch, stays as it is.
func (r Repo) Reword(ctx context.Context, branch, since, head string, change func(message string) string) (string, error) {
	const fields = 5
	records, err := r.Git().Records(ctx, "log", "-z", "--reverse", "--first-parent", "--no-notes", "--format=%H%x00%P%x00%T%x00%aI%x00%B",
		head, "--not", since, "--remotes", "--exclude=okstra/*", "--exclude="+branch, "--branches", "--")
	if err != nil {
		return "", err
	}
	became := map[string]string{head: head}
	for f := range slices.Chunk(records, fields) {
		id, parents, tree, date, message := f[0], strings.Fields(f[1]), f[2], f[3], f[4]
		args, differs := []string{tree}, strings.TrimSpace(change(message)) != strings.TrimSpace(message)
		for _, parent := range parents {
			if other, reworded := became[parent]; reworded {
				parent, differs = other, true
			}
			args = append(args, "-p", parent)
		}
		if !differs {
			continue
		}
		if became[id], err = r.signed(ctx, r.Git().With("GIT_AUTHOR_DATE="+date).Reading(change(message)), "commit-tree", args...); err != nil {
			return "", err
		}
	}
	return became[head], nil
}
