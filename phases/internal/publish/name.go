package publish

import (
	"context"
	"path"
	"slices"
	"strings"

	"okstra/internal/store"
	"okstra/phases/internal/route"
)

// protected are never published, and neither is a remote's default branch.
var protected = []string{"main", "master", "prod", "preprod", "staging", "dev"}

// Protected reports whether a branch has one of the names that shared branches usually have.
func Protected(branch string) bool { return slices.Contains(protected, branch) }

// name returns the name that the branch ships under: that of --branch, or of the config's pattern, or its own.
// A branch that the operator made or has renamed keeps its name.
func (p *Publisher) name(ctx context.Context, current string) (string, error) {
	s := p.lead.State()
	name, ours := p.lead.Option("branch"), strings.HasPrefix(current, p.lead.Store.BranchPrefix(s.Task))
	if name != "" && p.OneOfSeveral {
		name += "-" + p.Part
	} else if pattern := p.lead.Config.Branch; name == "" && pattern != "" && ours {
		name = fromPattern(pattern, s.Task, issueOf(s.Brief).number, p.Part)
	}
	if name == "" || name == current {
		return current, nil
	}
	if err := p.repo.CheckBranchName(ctx, name); err != nil {
		return "", Stopf(route.Handoff, "%v.", err)
	}
	switch _, err := p.repo.Resolve(ctx, "refs/heads/"+name); {
	case !ours:
		return "", Stopf(route.Handoff, "Branch %s is yours, so okstra does not rename it. To ship it as %s: git branch -m %[1]s %[2]s", current, name)
	case Protected(name):
		return "", Stopf(route.Handoff, "okstra does not push to %s. Name another branch with --branch.", name)
	case err == nil:
		return "", Stopf(route.Handoff, "There is a branch %s already. Name another with --branch.", name)
	default:
		return name, nil
	}
}

// fromPattern fills in a pattern such as fix/{issue}-{id}. With no issue, the sign after {issue} goes too.
func fromPattern(pattern, task, issue, part string) string {
	words := []string{"{group}", store.Group(task), "{id}", path.Base(task)}
	if issue == "" {
		words = append(words, "{issue}-", "", "{issue}_", "", "{issue}/", "", "-{issue}", "")
	}
	name := strings.NewReplacer(append(words, "{issue}", issue)...).Replace(pattern)
	if part != "" {
		name += "-" + part
	}
	return name
}
