package subject

import (
	"cmp"
	"context"
	"strings"

	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/workspace"
)

// A Subject is a target as two commits.
type Subject struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	Base string `json:"base"`
	Head string `json:"head"`
	// Checkout is the branch that was checked out, or HEAD for none, if the subject hangs on that.
	Checkout string `json:"checkout,omitempty"`
	// Uncommitted marks a Head that okstra made, and that no ref has.
	Uncommitted bool `json:"uncommitted,omitempty"`
	// Elsewhere marks a Head that the checkout does not have.
	Elsewhere bool `json:"elsewhere,omitempty"`
	Files     int  `json:"files"`
	// PR is the pull request that is meant, or that a review is to be posted on.
	PR *forge.Submission `json:"pr,omitempty"`
}

// Branch returns the one that s is of, if it is of any.
func (s Subject) Branch() string {
	if branch, is := strings.CutPrefix(s.Name, "branch "); is && (s.Kind == OfCheckout || s.Kind == OfBranch) {
		return branch
	}
	return ""
}

// On returns t as the work of a branch, which need not be there yet.
func (t Target) On(branch string) Target {
	t.Name, t.Key, t.Branch = say.F("branch %s", branch), branch, branch
	return t
}

// Identity is the same only for targets that mean the same work, which two with one Key need not.
func (t Target) Identity() string { return identity(t.Kind, t.Name, t.checkout) }

// Is reports whether s was pinned from a target that means the same work as t.
func (s Subject) Is(t Target) bool {
	// The first releases did not store the checkout.
	return identity(s.Kind, s.Name, cmp.Or(s.Checkout, t.checkout)) == t.Identity()
}

func identity(kind Kind, name, checkout string) string {
	switch kind {
	case OfCheckout, OfBranch:
		return name
	case OfRange: // where it starts has many names
		_, to, _ := strings.Cut(name, "..")
		if name = cmp.Or(strings.TrimPrefix(to, "."), "HEAD"); name == "HEAD" {
			name, checkout = checkout, ""
		}
		if !strings.HasPrefix(name, "HEAD") {
			checkout = ""
		}
	case OfCommit, OfPR:
		checkout = ""
	case OfStaged:
	}
	return strings.Join([]string{string(kind), name, checkout}, " ")
}

// HasUncommitted reports whether t takes in work that no commit has.
func (t Target) HasUncommitted(ctx context.Context, project workspace.Project) (bool, error) {
	switch repo := (git.Repo{Dir: project.Dir}); t.Kind {
	case OfStaged:
		return repo.HasStaged(ctx)
	case OfCheckout:
		notWork, _, err := project.NotWork(ctx)
		if err != nil {
			return false, err
		}
		files, err := repo.DirtyFiles(ctx, notWork)
		return len(files) > 0, err
	default:
		return false, nil
	}
}

// WhyEmpty says in what way t changes nothing, for okstra's verb.
func (t Target) WhyEmpty(verb string) string {
	switch {
	case t.Kind == OfStaged:
		return "nothing is staged"
	case t.Kind == OfPR:
		return say.F("%s adds nothing to %s", t.Name, "its base")
	case t.Tip == "":
		return "the repository has no commit and no file"
	case t.Kind == OfCheckout:
		return say.F("%s adds nothing to %s, and nothing is uncommitted. For the last commit: %s", t.Name, t.against, Named{What: "HEAD"}.Command(verb))
	default:
		return say.F("%s adds nothing to %s", t.Name, t.against)
	}
}

// Pin settles the commits of t, whose pull request is pr if it has one.
// What is uncommitted becomes a commit on no branch, less the untracked secrets, which are returned.
func (t Target) Pin(ctx context.Context, project workspace.Project, pr *forge.Submission) (s Subject, leftOut []string, err error) {
	repo := git.Repo{Dir: project.Dir}
	s = Subject{Kind: t.Kind, Name: t.Name, Checkout: t.checkout, Base: t.Base, Head: t.Tip, PR: pr}
	if t.Kind == OfPR {
		s.Head = pr.Head
		s.Base, err = FetchPR(ctx, repo, *pr)
	} else if s.Base == "" {
		s.Base, err = repo.EmptyCommit(ctx)
	}
	var notWork []string
	if err == nil && t.Kind == OfCheckout {
		notWork, leftOut, err = project.NotWork(ctx)
	}
	if err != nil {
		return s, nil, err
	}
	if t.Kind == OfCheckout || t.Kind == OfStaged {
		if s.Head, err = repo.CommitWork(ctx, cmp.Or(t.Tip, s.Base), t.Kind == OfStaged, notWork); err != nil {
			return s, nil, err
		}
		s.Uncommitted = s.Head != t.Tip
	} else {
		here, _ := repo.IsAncestor(ctx, s.Head, "HEAD") // a checkout with no commit has none
		s.Elsewhere = !here
	}
	s.Files, err = repo.CountChanged(ctx, s.Base, s.Head)
	return s, leftOut, err
}
