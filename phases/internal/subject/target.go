// Package subject finds the change that the operator means, for a review and for a check.
package subject

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
)

// Kind is what sort of change is meant.
type Kind string

// The kinds.
const (
	OfCheckout Kind = "checkout" // the branch that is checked out, with what is not committed
	OfStaged   Kind = "staged"
	OfBranch   Kind = "branch"
	OfCommit   Kind = "commit"
	OfRange    Kind = "range"
	OfPR       Kind = "pull-request"
)

// Named is a change as the command line has it.
type Named struct {
	What, Base string
	Staged     bool
}

// Command returns the command line of okstra's verb that names the same.
func (n Named) Command(verb string) string {
	command := say.F("%s %s", "okstra", verb)
	if n.What != "" {
		command = say.F("%s %s", command, text.ShellQuote(n.What))
	}
	if n.Staged {
		command += " --staged"
	}
	if n.Base != "" {
		command += " --base " + text.ShellQuote(n.Base)
	}
	return command
}

// A Target is the change that was named. Finding it changes nothing, and asks no server.
type Target struct {
	Kind Kind
	// Name is for people, and Key is the same whenever the same thing is meant.
	Name, Key string
	// Base and Tip are commits, and empty before the first. A pull request has neither yet.
	Base, Tip string
	Branch    string
	// against names what the base was taken from.
	against string
	// checkout is the branch that was checked out, or HEAD for none, if the target hangs on that.
	checkout string
	// pr is a number or an address.
	pr string
}

// Find returns the target that n names in the project at root.
func Find(ctx context.Context, root string, n Named) (Target, error) {
	repo, err := git.Open(ctx, root)
	if err != nil {
		return Target{}, err
	}
	what := strings.TrimSpace(n.What)
	t, err := locate(ctx, repo, what, n.Base, n.Staged)
	switch {
	case err != nil:
	case n.Staged && what != "":
		err = fmt.Errorf("--staged takes the index, so it does not go with %.80q; keep one", what)
	case n.Base != "" && t.Kind != OfCheckout && t.Kind != OfBranch && t.Kind != OfCommit:
		err = fmt.Errorf("--base goes with a branch or a commit, and %s has a base of its own; leave it out", t.Name)
	}
	return t, err
}

// ErrUnknown is for words that name no change.
var ErrUnknown = errors.New("no commit, branch, range or pull request; give one of those, or nothing for your own branch")

// shortestCommit is the fewest digits that may mean a commit rather than a pull request.
const shortestCommit = 7

func locate(ctx context.Context, repo git.Repo, what, base string, staged bool) (Target, error) {
	if what == "" {
		return checkoutTarget(ctx, repo, base, staged)
	}
	if address, ok := forge.ParsePRAddress(what); ok {
		return prTarget(address.Number, what), nil
	}
	commit, unknown := repo.Resolve(ctx, what)
	if number, err := strconv.Atoi(strings.TrimPrefix(what, "#")); err == nil && number > 0 && (len(what) < shortestCommit || unknown != nil) {
		return prTarget(number, strconv.Itoa(number)), nil
	}
	if from, to, isRange := strings.Cut(what, ".."); isRange {
		return rangeTarget(ctx, repo, what, cmp.Or(from, "HEAD"), cmp.Or(strings.TrimPrefix(to, "."), "HEAD"))
	}
	if unknown != nil {
		return Target{}, fmt.Errorf("%.80q is %w", what, ErrUnknown)
	}
	isBranch := slices.ContainsFunc([]string{"refs/heads/", "refs/remotes/"}, func(prefix string) bool {
		_, err := repo.Resolve(ctx, prefix+what)
		return err == nil && !strings.ContainsAny(what, "~^") && !strings.Contains(what, "@{")
	})
	if isBranch {
		t := Target{Kind: OfBranch, Name: say.F("branch %s", what), Key: what, Tip: commit, Branch: what}
		return t, t.findBase(ctx, repo, base)
	}
	short := ledger.Short(commit)
	if base != "" {
		t := Target{Kind: OfCommit, Name: base + ".." + short, Key: base + "-to-" + short, Tip: commit}
		return t, t.findBase(ctx, repo, base)
	}
	parent, err := repo.Parent(ctx, commit)
	return Target{Kind: OfCommit, Name: say.F("commit %s", short), Key: short, Base: parent, Tip: commit, against: "its parent"}, err
}

func prTarget(number int, name string) Target {
	return Target{Kind: OfPR, Name: say.F("pull request #%d", number), Key: fmt.Sprintf("pr-%d", number), pr: name}
}

// rangeTarget starts at the merge base with either spelling, or what only from has would read as removed.
func rangeTarget(ctx context.Context, repo git.Repo, what, from, to string) (t Target, err error) {
	t = Target{Kind: OfRange, Name: what, against: from}
	start, err := repo.Resolve(ctx, from)
	if err != nil {
		return t, err
	}
	if t.Tip, err = repo.Resolve(ctx, to); err != nil {
		return t, err
	}
	t.Base, err = repo.MergeBase(ctx, start, t.Tip)
	t.Base = cmp.Or(t.Base, start)
	// HEAD means another thing on each branch.
	if strings.HasPrefix(to, "HEAD") {
		t.checkout = CheckedOut(ctx, repo)
	}
	if to == "HEAD" {
		to = t.checkout
	}
	t.Key = ledger.Short(t.Base) + "-to-" + to
	return t, err
}

// CheckedOut returns the branch that is checked out, or HEAD for none.
func CheckedOut(ctx context.Context, repo git.Repo) string {
	branch, _ := repo.Branch(ctx) // a repository that cannot be read fails on the next question
	return cmp.Or(branch, "HEAD")
}

func checkoutTarget(ctx context.Context, repo git.Repo, base string, staged bool) (t Target, err error) {
	if t.Branch, err = repo.Branch(ctx); err != nil {
		return t, err
	}
	if t.Tip, err = repo.Head(ctx); err != nil && !errors.Is(err, git.ErrUnknownRef) {
		return t, err
	}
	t.checkout = cmp.Or(t.Branch, "HEAD")
	if staged {
		t.Kind, t.Name, t.Key, t.Base, t.against = OfStaged, "what is staged", cmp.Or(t.Branch, "detached")+"-staged", t.Tip, "HEAD"
		return t, nil
	}
	t.Kind, t.Name, t.Key = OfCheckout, say.F("branch %s", t.Branch), t.Branch
	if t.Tip == "" {
		return t, nil
	}
	err = t.findBase(ctx, repo, base)
	if t.Branch == "" {
		t.Name, t.Key = "the detached checkout", "since-"+ledger.Short(t.Base)
	}
	return t, err
}

// findBase takes the newest merge base with the branch called name, here or on a remote as last fetched.
// On that branch itself, the work is what the remote lacks.
func (t *Target) findBase(ctx context.Context, repo git.Repo, name string) error {
	remote, err := repo.Remote(ctx)
	if err != nil {
		return err
	}
	if name == "" {
		if name, err = repo.DefaultBranch(ctx, remote); err != nil {
			return err
		}
	}
	if name = cmp.Or(name, t.Branch); name == "" {
		return errors.New("nothing tells which branch is the default; name the one to compare with, as in `--base main`")
	}
	refs := []string{name, remote + "/" + name, "upstream/" + name}
	refs = slices.DeleteFunc(refs, func(ref string) bool {
		_, err := repo.Resolve(ctx, ref)
		return err != nil || (ref != name && strings.HasPrefix(name, "HEAD"))
	})
	if len(refs) == 0 {
		return fmt.Errorf("the base %.80q: %w", name, git.ErrUnknownRef)
	}
	if len(refs) > 1 && refs[0] == t.Branch {
		refs = refs[1:]
	}
	for _, ref := range refs {
		base, err := repo.MergeBase(ctx, ref, t.Tip)
		if err != nil {
			return err
		}
		later := t.Base == ""
		if !later && base != t.Base {
			later, _ = repo.IsAncestor(ctx, t.Base, base)
		}
		if later && base != "" {
			t.Base, t.against = base, ref
		}
	}
	if t.Base == "" {
		return fmt.Errorf("%s shares no commit with %s; in a shallow clone run `git fetch --unshallow`, or name another base with --base", t.Name, name)
	}
	return nil
}
