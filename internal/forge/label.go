package forge

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"okstra/internal/list"
)

// MostLabelled bounds the issues of one label that are taken at once.
const MostLabelled = 200

// Labelled returns the numbers of the open issues that have a label, in the repository at dir, oldest first.
func Labelled(ctx context.Context, dir, label string) ([]int, error) {
	numbers, err := SiteOf(ctx, dir).at(dir).labelled(ctx, label)
	if err != nil {
		return nil, err
	}
	if len(numbers) > MostLabelled {
		return nil, fmt.Errorf("more than %d open issues have it; choose a narrower label, or name the issues", MostLabelled)
	}
	slices.Sort(numbers)
	return numbers, nil
}

func (g github) labelled(ctx context.Context, label string) ([]int, error) {
	issues, err := decode[[]PR](g.run(ctx, "", "issue", "list", "--label="+label, "--state=open", fmt.Sprint("--limit=", MostLabelled+1), "--json=number"))
	return list.Map(issues, func(issue PR) int { return issue.Number }), err
}

func (g *gitlab) labelled(ctx context.Context, label string) ([]int, error) {
	issues, err := getAll[labRequest](ctx, g, project(g.Repository)+"/issues?state=opened&labels="+url.QueryEscape(label))
	return list.Map(issues, func(issue labRequest) int { return issue.IID }), err
}
