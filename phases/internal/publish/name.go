package publish

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/store"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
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
	return name, checkName(ctx, p.repo, name, current, ours)
}

// AdmitBranch refuses, before anyone is paid, a --branch that work could not ship under. Current is the branch that the work has, if any.
func AdmitBranch(ctx context.Context, a *lead.Admission, current string) error {
	name, st := a.Request.Options["branch"], a.Home.Store
	if name == "" || name == current {
		return nil
	}
	repo := worktree.Project(st)
	if err := checkName(ctx, repo, name, current, current == "" || strings.HasPrefix(current, st.BranchPrefix(a.Request.Task))); err != nil {
		return err
	}
	if UsualTrunk(ctx, repo) == name {
		return errProtected(name)
	}
	return nil
}

func errProtected(name string) error {
	return Stopf(route.Handoff, "okstra does not push to %s. Name another branch with --branch.", name)
}

// checkName returns a [Stop] unless the branch current can be given name.
func checkName(ctx context.Context, repo git.Repo, name, current string, ours bool) error {
	if err := repo.CheckBranchName(ctx, name); err != nil {
		return Stopf(route.Handoff, "%v.", err)
	}
	if !ours {
		return Stopf(route.Handoff, "Branch %s is yours, so okstra does not rename it. To ship it as %s: git branch -m %[1]s %[2]s", current, name)
	}
	if Protected(name) {
		return errProtected(name)
	}
	// git has no room for both a/b and a.
	branches, err := repo.BranchesUnder(ctx, "")
	for _, other := range branches {
		if other != current && (strings.HasPrefix(other+"/", name+"/") || strings.HasPrefix(name, other+"/")) {
			return Stopf(route.Handoff, "There is a branch %s already. Name another with --branch.", other)
		}
	}
	return err
}

// NameFor returns the name of a new branch about id, by the config's pattern if it has one.
func NameFor(st *store.Store, pattern, id string) string {
	key, _ := st.Key(id) // a slug is a key
	return fromPattern(cmp.Or(pattern, "{id}"), key, "", "")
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
