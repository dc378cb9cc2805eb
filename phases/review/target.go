package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"okstra/internal/forge/gh"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
)

// The options of the profile.
const (
	targetOption  = "target"
	stagedOption  = "staged"
	baseOption    = "base"
	postOption    = "post"
	runCodeOption = "run-code"
)

// kind is what sort of change is reviewed.
type kind string

const (
	ofCheckout kind = "checkout" // the branch that is checked out, with what is not committed
	ofStaged   kind = "staged"
	ofBranch   kind = "branch"
	ofCommit   kind = "commit"
	ofRange    kind = "range"
	ofPR       kind = "pull-request"
)

// A target is what the operator asks to have reviewed. Finding it changes nothing, and asks no server.
type target struct {
	kind kind
	// name is for people, and key is the same whenever the same thing is reviewed.
	name, key string
	// base and tip are commits, and empty before the first. A pull request has neither yet.
	base, tip string
	// against names what the base was taken from.
	against string
	branch  string
	// checkout is the branch that was checked out, or HEAD for none, if the target hangs on that.
	checkout string
	// pr is a number or an address.
	pr string
}

// shortestCommit is the fewest digits that may mean a commit rather than a pull request.
const shortestCommit = 7

func findTarget(ctx context.Context, root string, options map[string]string) (target, error) {
	repo, err := git.Open(ctx, root)
	if err != nil {
		return target{}, err
	}
	what, base := strings.TrimSpace(options[targetOption]), options[baseOption]
	t, err := locate(ctx, repo, what, base, options[stagedOption] != "")
	switch {
	case err != nil:
	case options[stagedOption] != "" && what != "":
		err = fmt.Errorf("--staged reviews the index, so it does not go with %.80q; keep one", what)
	case base != "" && t.kind != ofCheckout && t.kind != ofBranch:
		err = fmt.Errorf("--base goes with a branch, and %s has a base of its own; leave it out", t.name)
	}
	return t, err
}

func locate(ctx context.Context, repo git.Repo, what, base string, staged bool) (target, error) {
	if what == "" {
		return checkoutTarget(ctx, repo, base, staged)
	}
	if address, ok := gh.ParsePRAddress(what); ok {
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
		return target{}, fmt.Errorf("%.80q is no commit, branch, range or pull request; give one of those, or nothing for your own branch. What to look for goes in --brief", what)
	}
	isBranch := slices.ContainsFunc([]string{"refs/heads/", "refs/remotes/"}, func(prefix string) bool {
		_, err := repo.Resolve(ctx, prefix+what)
		return err == nil && !strings.ContainsAny(what, "~^") && !strings.Contains(what, "@{")
	})
	if isBranch {
		t := target{kind: ofBranch, name: say.F("branch %s", what), key: what, tip: commit, branch: what}
		return t, t.findBase(ctx, repo, base)
	}
	parent, err := repo.Parent(ctx, commit)
	short := ledger.Short(commit)
	return target{kind: ofCommit, name: say.F("commit %s", short), key: short, base: parent, tip: commit, against: "its parent"}, err
}

func prTarget(number int, name string) target {
	return target{kind: ofPR, name: say.F("pull request #%d", number), key: fmt.Sprintf("pr-%d", number), pr: name}
}

// rangeTarget starts at the merge base with either spelling, or what only from has would read as removed.
func rangeTarget(ctx context.Context, repo git.Repo, what, from, to string) (t target, err error) {
	t = target{kind: ofRange, name: what, against: from}
	start, err := repo.Resolve(ctx, from)
	if err != nil {
		return t, err
	}
	if t.tip, err = repo.Resolve(ctx, to); err != nil {
		return t, err
	}
	t.base, err = repo.MergeBase(ctx, start, t.tip)
	t.base = cmp.Or(t.base, start)
	// HEAD means another thing on each branch.
	if strings.HasPrefix(to, "HEAD") {
		t.checkout = checkedOut(ctx, repo)
	}
	if to == "HEAD" {
		to = t.checkout
	}
	t.key = ledger.Short(t.base) + "-to-" + to
	return t, err
}

func checkedOut(ctx context.Context, repo git.Repo) string {
	branch, _ := repo.Branch(ctx) // a repository that cannot be read fails on the next question
	return cmp.Or(branch, "HEAD")
}

func checkoutTarget(ctx context.Context, repo git.Repo, base string, staged bool) (t target, err error) {
	if t.branch, err = repo.Branch(ctx); err != nil {
		return t, err
	}
	if t.tip, err = repo.Head(ctx); err != nil && !errors.Is(err, git.ErrUnknownRef) {
		return t, err
	}
	t.checkout = cmp.Or(t.branch, "HEAD")
	if staged {
		t.kind, t.name, t.key, t.base, t.against = ofStaged, "what is staged", cmp.Or(t.branch, "detached")+"-staged", t.tip, "HEAD"
		return t, nil
	}
	t.kind, t.name, t.key = ofCheckout, say.F("branch %s", t.branch), t.branch
	if t.tip == "" {
		return t, nil
	}
	err = t.findBase(ctx, repo, base)
	if t.branch == "" {
		t.name, t.key = "the detached checkout", "since-"+ledger.Short(t.base)
	}
	return t, err
}

// findBase takes the newest merge base with the branch called name, here or on a remote as last fetched.
// On that branch itself, the work is what the remote lacks.
func (t *target) findBase(ctx context.Context, repo git.Repo, name string) error {
	remote, err := repo.Remote(ctx)
	if err != nil {
		return err
	}
	if name == "" {
		if name, err = repo.DefaultBranch(ctx, remote); err != nil {
			return err
		}
	}
	if name = cmp.Or(name, t.branch); name == "" {
		return errors.New("nothing tells which branch is the default; name the one to compare with, as in `okstra review --base main`")
	}
	refs := []string{name, remote + "/" + name, "upstream/" + name}
	refs = slices.DeleteFunc(refs, func(ref string) bool {
		_, err := repo.Resolve(ctx, ref)
		return err != nil || (ref != name && strings.HasPrefix(name, "HEAD"))
	})
	if len(refs) == 0 {
		return fmt.Errorf("the base %.80q: %w", name, git.ErrUnknownRef)
	}
	if len(refs) > 1 && refs[0] == t.branch {
		refs = refs[1:]
	}
	for _, ref := range refs {
		base, err := repo.MergeBase(ctx, ref, t.tip)
		if err != nil {
			return err
		}
		if later, _ := repo.IsAncestor(ctx, t.base, base); base != t.base && base != "" && (later || t.base == "") {
			t.base, t.against = base, ref
		}
	}
	if t.base == "" {
		return fmt.Errorf("%s shares no commit with %s; in a shallow clone run `git fetch --unshallow`, or name another base with --base", t.name, name)
	}
	return nil
}

// task returns the id of the task that holds the target's reviews.
func (t target) task() string {
	const longest = 80
	words := strings.FieldsFunc(t.key, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	id := strings.Join(append([]string{"review"}, words...), "-")
	if len(id) > longest {
		id = strings.ToValidUTF8(id[:longest], "") + "-" + text.Digest(t.key)
	}
	return id
}
