package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/forge/gh"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/workspace"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

var subjectStep = run.Step[subject]{Key: "subject"}

// A subject is a target as two commits.
type subject struct {
	Kind kind   `json:"kind"`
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
	// PR is the pull request that is reviewed, or that the review is to be posted on.
	PR *gh.Submission `json:"pr,omitempty"`
}

// beforeFix says how to get the subject into the last commit of the checkout, where a fix starts.
func (s subject) beforeFix() string {
	switch {
	case s.Uncommitted:
		return "commit your work"
	case !s.Elsewhere:
		return ""
	case s.Kind == ofPR:
		return say.F("run `gh pr checkout %d`", s.PR.Number)
	default:
		return say.F("check out %s", s.Name)
	}
}

// identify names the task after what is reviewed, so that a second review finds the first.
func identify(ctx context.Context, a *lead.Admission) error {
	st, r := a.Home.Store, &a.Request
	if r.Options[run.RecheckOption] != "" && r.Task != "" {
		return nil
	}
	t, err := findTarget(ctx, st.Root(), r.Options)
	if err != nil {
		return err
	}
	a.Identified = t
	if r.Task, err = st.Key(cmp.Or(r.Task, t.task())); err != nil {
		return err
	}
	if strings.TrimSpace(r.Brief) == "" && !st.Exists(r.Task) {
		r.Brief = "Review " + t.name
	}
	return nil
}

// nothingToReview refuses a run, and is no failure.
type nothingToReview string

func (n nothingToReview) Error() string { return "nothing to review: " + string(n) }
func (nothingToReview) Unwrap() error   { return run.ErrAlreadyDone }

// sameTarget has a recheck look at what the last review did. That of a checkout is its branch, wherever the checkout is now.
func sameTarget(ctx context.Context, a *lead.Admission) error {
	again, err := lastReview(a.History, a.Request.Task)
	if err != nil {
		return err
	}
	options := a.Request.Options
	for _, name := range []string{targetOption, stagedOption, baseOption, postOption} {
		was := again.Run.Request.Options[name]
		if given := options[name]; given != "" && (given != was || name == postOption) {
			return fmt.Errorf("--recheck checks what run %s reviewed; leave out --%s", again.Run.Ref, name)
		}
		if was != "" && name != postOption {
			options[name] = was
		}
	}
	was, err := subjectStep.Result(again.Run)
	if err != nil {
		return err
	}
	now := checkedOut(ctx, worktree.Project(a.Home.Store))
	switch branch, named := strings.CutPrefix(was.Name, "branch "); {
	case was.Kind == ofCommit:
		options[targetOption] = was.Head // it may have been given as HEAD
	case was.Kind == ofCheckout && named && now != branch:
		options[targetOption] = branch
	case was.Checkout != "" && now != was.Checkout:
		return run.Refuse(schemas.Blocked, "run %s was of the checkout on %s, which is now on %s; go back there, or make a new review", again.Run.Ref, was.Checkout, now)
	}
	return nil
}

// admitted returns the target that the task was named after, or for a recheck that of the last review.
func admitted(ctx context.Context, a *lead.Admission) (target, error) {
	if a.Request.Options[run.RecheckOption] != "" {
		if err := sameTarget(ctx, a); err != nil {
			return target{}, err
		}
	} else if t, found := a.Identified.(target); found {
		return t, nil
	}
	return findTarget(ctx, a.Home.Store.Root(), a.Request.Options)
}

func admit(ctx context.Context, a *lead.Admission) error {
	t, err := admitted(ctx, a)
	if err != nil {
		return err
	}
	repo := worktree.Project(a.Home.Store)
	uncommitted, err := t.hasUncommitted(ctx, a.Home.Store.Workspace(a.Config.Worktree.Copy...))
	if err != nil {
		return err
	}
	if t.kind != ofPR && !uncommitted {
		if err := t.requireChange(ctx, repo); err != nil {
			return err
		}
	}
	if a.DryRun && t.kind != ofPR && t.kind != ofStaged && t.base != "" && t.tip != "" {
		committed, err := repo.Diff(ctx, t.base, t.tip)
		if err != nil {
			return err
		}
		a.DiffBytes = proof.ShownBytes(committed)
	}
	posting := a.Request.Options[postOption] != ""
	if posting && uncommitted {
		return fmt.Errorf("--post comments on lines that a pull request has, and %s is not all committed; commit and push, or give the pull request's number", t.name)
	}
	if pr, err := t.pullRequest(ctx, repo, posting); err != nil || t.kind != ofPR {
		return err
	} else if _, err := remoteOf(ctx, repo, *pr); err != nil {
		return err
	}
	return nil
}

func (t target) hasUncommitted(ctx context.Context, project workspace.Project) (bool, error) {
	switch repo := (git.Repo{Dir: project.Dir}); t.kind {
	case ofStaged:
		return repo.HasStaged(ctx)
	case ofCheckout:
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

func (t target) requireChange(ctx context.Context, repo git.Repo) error {
	switch {
	case t.kind == ofStaged:
		return nothingToReview("nothing is staged")
	case t.tip == "":
		return nothingToReview("the repository has no commit and no file")
	case t.base == "":
		return nil
	}
	files, err := repo.DiffNames(ctx, t.base, t.tip)
	switch {
	case err != nil, files != nil:
		return err
	case t.kind == ofCheckout:
		return nothingToReview(fmt.Sprintf("%s adds nothing to %s, and nothing is uncommitted. For the last commit: okstra review HEAD", t.name, t.against))
	default:
		return nothingToReview(fmt.Sprintf("%s adds nothing to %s", t.name, t.against))
	}
}

// pullRequest returns the one that t is, or with posting the one that has t's branch as it is here.
func (t target) pullRequest(ctx context.Context, repo git.Repo, posting bool) (*gh.Submission, error) {
	name := t.pr
	switch {
	case t.kind == ofPR:
	case !posting:
		return nil, nil
	case t.branch == "" || t.kind == ofStaged:
		return nil, fmt.Errorf("--post needs a pull request, and %s is none; give its number, as in `okstra review 12 --post`", t.name)
	default:
		open, err := gh.FindPR(ctx, repo.Dir, t.branch)
		if err != nil {
			return nil, err
		}
		if open == nil {
			return nil, fmt.Errorf("--post needs a pull request, and %s has no open one; open it first, or leave --post out", t.name)
		}
		name = strconv.Itoa(open.Number)
	}
	pr, err := gh.ViewPR(ctx, repo.Dir, name)
	if err == nil && t.kind != ofPR && pr.Head != t.tip {
		err = fmt.Errorf("pull request #%d is at %.10s, and %s at %.10s; push or pull first, or review it as it is: okstra review %[1]d --post", pr.Number, pr.Head, t.name, t.tip)
	}
	return &pr, err
}

// pin settles the commits that the run is about.
func pin(ctx context.Context, l *lead.Lead) (subject, error) {
	s, err := commitsOf(ctx, l)
	if err != nil && ctx.Err() == nil {
		err = run.Refuse(schemas.Blocked, "The change cannot be read: %v", err)
	}
	return s, err
}

func commitsOf(ctx context.Context, l *lead.Lead) (s subject, err error) {
	repo := worktree.Project(l.Store)
	t, err := findTarget(ctx, repo.Dir, l.State().Request.Options)
	if err != nil {
		return s, err
	}
	s = subject{Kind: t.kind, Name: t.name, Checkout: t.checkout, Base: t.base, Head: t.tip}
	if s.PR, err = t.pullRequest(ctx, repo, l.Option(postOption) != ""); err != nil {
		return s, err
	}
	if t.kind == ofPR {
		s.Head = s.PR.Head
		s.Base, err = fetchPR(ctx, repo, *s.PR)
	} else if s.Base == "" {
		s.Base, err = repo.EmptyCommit(ctx)
	}
	if err != nil {
		return s, err
	}
	if t.kind == ofCheckout || t.kind == ofStaged {
		if s.Head, err = commitWork(ctx, l, cmp.Or(t.tip, s.Base), t.kind == ofStaged); err != nil {
			return s, err
		}
		s.Uncommitted = s.Head != t.tip
	} else {
		here, _ := repo.IsAncestor(ctx, s.Head, "HEAD") // a checkout with no commit has none
		s.Elsewhere = !here
	}
	if s.PR != nil {
		s.PR.Title, s.PR.Body = l.Redact(s.PR.Title), l.Redact(s.PR.Body)
	}
	files, err := repo.DiffNames(ctx, s.Base, s.Head)
	s.Files = len(files)
	return s, err
}

// commitWork makes a commit of what is uncommitted, less the untracked secrets. Prompts and the reviewers' tree come from that alone.
func commitWork(ctx context.Context, l *lead.Lead, parent string, staged bool) (_ string, err error) {
	var notWork, secrets []string
	if !staged {
		if notWork, secrets, err = l.Workspace().NotWork(ctx); err != nil {
			return "", err
		}
	}
	if err := l.NoticeLeftOut(secrets); err != nil {
		return "", err
	}
	return worktree.Project(l.Store).CommitWork(ctx, parent, staged, notWork)
}

// fetchPR gets a pull request's commits, and returns the one at which it left its base branch.
func fetchPR(ctx context.Context, repo git.Repo, pr gh.Submission) (string, error) {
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
		refs = append(refs, fmt.Sprintf("refs/pull/%d/head", pr.Number))
	}
	if err := repo.FetchObjects(ctx, remote, refs...); err != nil {
		return "", err
	}
	if head, err := repo.Resolve(ctx, pr.Head); err != nil || head != pr.Head {
		return "", fmt.Errorf("pull request #%d changed while it was being fetched; review it again", pr.Number)
	}
	base, err := repo.MergeBase(ctx, trunk, pr.Head)
	if err == nil && base == "" {
		err = fmt.Errorf("pull request #%d shares no commit with %s here; in a shallow clone, run `git fetch --unshallow`", pr.Number, pr.Base)
	}
	return base, err
}

// remoteOf returns the remote that is the pull request's repository. One whose address tells nothing is taken on trust.
func remoteOf(ctx context.Context, repo git.Repo, pr gh.Submission) (string, error) {
	at, _ := gh.ParsePRAddress(pr.URL) // ViewPR has checked it
	remotes, err := repo.RemoteNames(ctx)
	if err != nil {
		return "", err
	}
	var unknown []string
	for _, remote := range remotes {
		switch known, ok := gh.RepositoryOf(ctx, repo.Dir, remote); {
		case !ok:
			unknown = append(unknown, remote)
		case strings.EqualFold(known.Owner, at.Owner) && strings.EqualFold(known.Name, at.Name):
			return remote, nil
		}
	}
	if len(unknown) == 0 {
		return "", fmt.Errorf("pull request #%d belongs to %s/%s, which is no remote of this project; review it in a clone of that, or add it with `git remote add`", pr.Number, at.Owner, at.Name)
	}
	return unknown[max(slices.Index(unknown, "origin"), 0)], nil
}
