package subject

import (
	"cmp"
	"context"
	"slices"

	"okstra/internal/git"
	"okstra/internal/list"
)

// Others says who but the operator wrote a subject's code, and is empty if nobody did.
type Others struct {
	Authors []string `json:"authors,omitempty"`
	// Base is the last commit before theirs, whose instructions for agents can be trusted.
	Base string `json:"base,omitempty"`
}

// Others looks at all that s has beyond the trunk, since what lies beneath a commit runs with it.
// With ownBase, the operator has named the base, and so vouches for it.
func (s Subject) Others(ctx context.Context, repo git.Repo, ownBase bool) (o Others, err error) {
	if s.Kind == OfPR {
		return Others{[]string{s.PR.Author.Login}, s.Base}, nil
	}
	tip := s.Head
	if s.Uncommitted {
		if tip, err = repo.Parent(ctx, s.Head); err != nil || tip == "" {
			return o, err
		}
	}
	trunks, err := trunksOf(ctx, repo)
	if err != nil {
		return o, err
	}
	if ownBase || len(trunks) == 0 {
		trunks = append(trunks, s.Base)
	}
	if slices.Contains(trunks, tip) {
		return o, nil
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
		var names []string
		for _, name := range []string{cmp.Or(usual, "main"), "master", "develop"} {
			for _, folder := range folders {
				names = append(names, folder+name)
			}
		}
		refs, err := repo.Refs(ctx, names...)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if ref, found := list.Find(refs, func(ref git.Ref) bool { return ref.Name == name }); found && !slices.Contains(commits, ref.ID) {
				commits = append(commits, ref.ID)
			}
		}
		if commits != nil {
			break
		}
	}
	return commits, err
}
