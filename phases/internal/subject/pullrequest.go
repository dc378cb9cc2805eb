package subject

import (
	"context"
	"fmt"
	"slices"

	"okstra/internal/forge"
	"okstra/internal/git"
)

// PullRequest returns the one that t is, if any. It must be of one of the project's remotes.
func (t Target) PullRequest(ctx context.Context, repo git.Repo) (*forge.Submission, error) {
	if t.Kind != OfPR {
		return nil, nil
	}
	pr, err := forge.ViewPR(ctx, repo.Dir, t.pr)
	if err == nil {
		_, err = remoteOf(ctx, repo, pr)
	}
	return &pr, err
}

// FetchPR gets a pull request's commits, and returns the one at which it left its base branch.
func FetchPR(ctx context.Context, repo git.Repo, pr forge.Submission) (string, error) {
	remote, err := remoteOf(ctx, repo, pr)
	if err != nil {
		return "", err
	}
	trunk, err := repo.RemoteHead(ctx, remote, pr.Base)
	if err != nil {
		return "", err
	}
	if trunk == "" {
		return "", fmt.Errorf("%s has no branch %.80q, which is the base of pull request #%d", remote, pr.Base, pr.Number)
	}
	refs := []string{"refs/heads/" + pr.Base}
	if _, err := repo.Resolve(ctx, pr.Head); err != nil {
		at, _ := forge.ParsePRAddress(pr.URL) // ViewPR has checked it
		refs = append(refs, at.HeadRef())
	}
	if err := repo.FetchObjects(ctx, remote, refs...); err != nil {
		return "", err
	}
	if head, err := repo.Resolve(ctx, pr.Head); err != nil || head != pr.Head {
		return "", fmt.Errorf("pull request #%d changed while it was being fetched; try again", pr.Number)
	}
	base, err := repo.MergeBase(ctx, trunk, pr.Head)
	if err == nil && base == "" {
		err = fmt.Errorf("pull request #%d shares no commit with %s here; in a shallow clone, run `git fetch --unshallow`", pr.Number, pr.Base)
	}
	return base, err
}

// remoteOf returns the remote that is the pull request's repository. One whose address tells nothing is taken on trust.
func remoteOf(ctx context.Context, repo git.Repo, pr forge.Submission) (string, error) {
	at, _ := forge.ParsePRAddress(pr.URL) // ViewPR has checked it
	remotes, err := repo.RemoteNames(ctx)
	if err != nil {
		return "", err
	}
	var unknown []string
	for _, remote := range remotes {
		switch known, ok := forge.RepositoryOf(ctx, repo.Dir, remote); {
		case !ok:
			unknown = append(unknown, remote)
		case known.Is(at.Repository):
			return remote, nil
		}
	}
	if len(unknown) == 0 {
		return "", fmt.Errorf("pull request #%d belongs to %s/%s, which is no remote of this project; go to a clone of that, or add it with `git remote add`", pr.Number, at.Owner, at.Name)
	}
	return unknown[max(slices.Index(unknown, "origin"), 0)], nil
}
