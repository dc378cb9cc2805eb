package review

import (
	"cmp"
	"context"
	"slices"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

var othersStep = run.Step[others]{Key: "others"}

// others says who but the operator wrote the code under review, and is empty if nobody did.
type others struct {
	Authors []string `json:"authors,omitempty"`
	// Base is the last commit before theirs, whose instructions for agents can be trusted.
	Base string `json:"base,omitempty"`
}

// findOthers looks at all that the subject has beyond the trunk, since what lies beneath a commit runs with it.
func findOthers(ctx context.Context, l *lead.Lead, s subject) (o others, err error) {
	if s.Kind == ofPR {
		return others{[]string{s.PR.Author.Login}, s.Base}, nil
	}
	repo, tip := worktree.Project(l.Store), s.Head
	if s.Uncommitted {
		if tip, err = repo.Parent(ctx, s.Head); err != nil || tip == "" {
			return o, err
		}
	}
	trunks, err := trunksOf(ctx, repo)
	if err != nil {
		return o, err
	}
	// A host could name the very commits as the base that it wants to have run.
	if (l.Option(baseOption) != "" && !l.State().Request.ByHost) || len(trunks) == 0 {
		trunks = append(trunks, s.Base)
	}
	if o.Authors, err = repo.OtherAuthors(ctx, tip, trunks); err != nil || o.Authors == nil {
		return o, err
	}
	beneath, err := repo.OtherAuthors(ctx, s.Base, trunks)
	if o.Base = s.Base; err != nil || beneath == nil {
		return o, err
	}
	if o.Base, err = repo.MergeBase(ctx, trunks[0], s.Base); err == nil && o.Base == "" {
		o.Base, err = repo.EmptyCommit(ctx)
	}
	return o, err
}

// trunksOf returns the commits of the project's main lines, the default branch first. The local ones count only where no remote has one.
func trunksOf(ctx context.Context, repo git.Repo) (commits []string, err error) {
	remote, err := repo.Remote(ctx)
	if err != nil {
		return nil, err
	}
	usual, err := repo.DefaultBranch(ctx, remote)
	for _, folders := range [][]string{{"refs/remotes/" + remote + "/", "refs/remotes/upstream/"}, {"refs/heads/"}} {
		for _, name := range []string{cmp.Or(usual, "main"), "master", "develop"} {
			for _, folder := range folders {
				if commit, unknown := repo.Resolve(ctx, folder+name); unknown == nil && !slices.Contains(commits, commit) {
					commits = append(commits, commit)
				}
			}
		}
		if commits != nil {
			break
		}
	}
	return commits, err
}
