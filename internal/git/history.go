package git

import (
	"context"
	"slices"
	"strings"
)

// A Commit is one entry of a log.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	Body    string `json:"body,omitempty"`
	Merge   bool   `json:"merge,omitempty"`
}

// Log lists the commits that head has and base lacks, oldest first.
func (r Repo) Log(ctx context.Context, base, head string) ([]Commit, error) {
	return r.log(ctx, "--end-of-options", base+".."+head)
}

// Unpublished lists the commits of tip that no remote had when it was last fetched, oldest first.
func (r Repo) Unpublished(ctx context.Context, tip string) ([]Commit, error) {
	return r.log(ctx, "--not", "--remotes", "--not", "--end-of-options", tip)
}

func (r Repo) log(ctx context.Context, revisions ...string) ([]Commit, error) {
	const fields = 4
	options := []string{"log", "-z", "--reverse", "--topo-order", "--no-notes", "--format=%H%x00%P%x00%s%x00%b"}
	records, err := r.git().records(ctx, slices.Concat(options, revisions, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	var log []Commit
	for f := range slices.Chunk(records, fields) {
		log = append(log, Commit{ID: f[0], Merge: strings.Contains(f[1], " "), Subject: f[2], Body: strings.TrimSpace(f[3])})
	}
	return log, nil
}

// diffTree is plumbing, which no diff.* setting, external diff or text conversion reaches.
func diffTree(format, base, head string, paths []string) []string {
	return append([]string{"diff-tree", "-r", "-z", "--no-renames", format, "--end-of-options", base, head, "--"}, paths...)
}

// Diff returns the patch from base to head, of paths or of everything. A very long one is cut, and says so.
func (r Repo) Diff(ctx context.Context, base, head string, paths ...string) (string, error) {
	return r.git().bounded().output(ctx, diffTree("--patch", base, head, paths)...)
}

// DiffNames lists the files that differ between base and head.
func (r Repo) DiffNames(ctx context.Context, base, head string, paths ...string) ([]string, error) {
	return r.git().records(ctx, diffTree("--name-only", base, head, paths)...)
}

// IsAncestor reports whether commit is of, or in its history.
func (r Repo) IsAncestor(ctx context.Context, commit, of string) (bool, error) {
	err := r.git().run(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, of)
	return err == nil, unlessNo(err)
}

// MergeBase returns the newest commit that a and b share, or "" when they share none.
func (r Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	base, err := r.git().line(ctx, "merge-base", "--end-of-options", a, b)
	return base, unlessNo(err)
}

// ForkPoint returns the commit at which head left the branch called base, or "" when they share none. Where base lags
// its remote, as last fetched, head may hold others' commits from there, and then its own work begins after those.
func (r Repo) ForkPoint(ctx context.Context, base, head string) (string, error) {
	fork, err := r.MergeBase(ctx, base, head)
	if err != nil || fork == "" {
		return fork, err
	}
	tip, err := r.Resolve(ctx, head)
	if err != nil {
		return "", err
	}
	remote, _ := r.Remote(ctx) // without one, the names below resolve to nothing
	for _, ahead := range []string{base + "@{upstream}", "refs/remotes/" + remote + "/" + base, "refs/remotes/upstream/" + base} {
		// A remote that has all of head says nothing of where it began.
		if later, err := r.MergeBase(ctx, ahead, tip); err == nil && later != "" && later != tip {
			if isLater, _ := r.IsAncestor(ctx, fork, later); isLater {
				fork = later
			}
		}
	}
	return fork, ctx.Err()
}

// Contains reports whether the changes of base..head have reached commit, by a merge, a rebase or a squash.
func (r Repo) Contains(ctx context.Context, commit, base, head string) (bool, error) {
	if merged, err := r.IsAncestor(ctx, head, commit); merged || err != nil {
		return merged, err
	}
	if names, err := r.DiffNames(ctx, base, head); names == nil || err != nil {
		return false, err
	}
	squashed, err := r.probe(ctx, head+"^{tree}", base)
	if err != nil {
		return false, err
	}
	for _, tip := range []string{squashed, head} {
		marks, err := r.git().output(ctx, "cherry", commit, tip, base) // + before a patch that commit lacks
		if err != nil || (marks != "" && !strings.Contains(marks, "+")) {
			return err == nil, err
		}
	}
	return r.addsNothing(ctx, commit, base, head)
}

// addsNothing finds changes that were squashed together with others: applying them again leaves commit as it is.
func (r Repo) addsNothing(ctx context.Context, commit, base, head string) (bool, error) {
	onBase, err := r.probe(ctx, commit+"^{tree}", base)
	if err != nil {
		return false, err
	}
	merged, conflicts, err := r.mergeTree(ctx, onBase, head)
	if err != nil || conflicts != nil {
		return false, err
	}
	names, err := r.DiffNames(ctx, commit, merged)
	return err == nil && names == nil, err
}
