package git

import (
	"context"
	"strconv"
)

// LastCommits lists the last few commits up to tip that are no merges, oldest first.
func (r Repo) LastCommits(ctx context.Context, tip string, most int) ([]Commit, error) {
	return r.log(ctx, "--no-merges", "--max-count="+strconv.Itoa(most), "--end-of-options", tip)
}
