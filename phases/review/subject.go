package review

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/route"
	"okstra/phases/internal/subject"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// The options of the profile.
const (
	targetOption  = "target"
	stagedOption  = "staged"
	baseOption    = "base"
	postOption    = "post"
	runCodeOption = "run-code"
)

var othersStep = run.Step[subject.Others]{Key: "others"}

func named(options map[string]string) subject.Named {
	return subject.Named{What: options[targetOption], Base: options[baseOption], Staged: options[stagedOption] != ""}
}

func findTarget(ctx context.Context, root string, options map[string]string) (subject.Target, error) {
	t, err := subject.Find(ctx, root, named(options))
	if errors.Is(err, subject.ErrUnknown) {
		err = fmt.Errorf("%w. What to look for goes in --brief", err)
	}
	return t, err
}

// beforeFix says how to get the subject into the last commit of the checkout, where a fix starts.
func beforeFix(s subject.Subject) string {
	switch {
	case s.Uncommitted:
		return "commit your work"
	case !s.Elsewhere:
		return ""
	case s.Kind == subject.OfPR:
		at, _ := forge.ParsePRAddress(s.PR.URL) // it was checked when it was read
		return say.F("run the command `%s`", at.CheckoutCommand())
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
	if r.Task == "" {
		r.Task, err = subject.Task(st, t, route.Review)
	} else {
		r.Task, err = st.Key(r.Task)
	}
	if err != nil {
		return err
	}
	if strings.TrimSpace(r.Brief) == "" && !st.Exists(r.Task) {
		r.Brief = "Review " + t.Name
	}
	return nil
}

// sameTarget has a recheck look at what the last review did. That of a checkout is its branch, wherever the checkout is now.
func sameTarget(ctx context.Context, a *lead.Admission) error {
	again, err := Last(a.History, a.Request.Task)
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
	was, err := subject.Step.Result(again.Run)
	if err != nil {
		return err
	}
	now := subject.CheckedOut(ctx, worktree.Project(a.Home.Store))
	switch branch := was.Branch(); {
	case was.Kind == subject.OfCommit:
		options[targetOption] = was.Head // it may have been given as HEAD
	case was.Kind == subject.OfCheckout && branch != "" && now != branch:
		options[targetOption] = branch
	case was.Checkout != "" && now != was.Checkout:
		return run.Refuse(schemas.Blocked, "run %s was of the checkout on %s, which is now on %s; go back there, or make a new review", again.Run.Ref, was.Checkout, now)
	}
	return nil
}

// admitted returns the target that the task was named after, or for a recheck that of the last review.
func admitted(ctx context.Context, a *lead.Admission) (subject.Target, error) {
	if a.Request.Options[run.RecheckOption] != "" {
		if err := sameTarget(ctx, a); err != nil {
			return subject.Target{}, err
		}
	} else if t, found := a.Identified.(subject.Target); found {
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
	uncommitted, err := t.HasUncommitted(ctx, a.Home.Store.Workspace(a.Config.Worktree.Copy...))
	if err != nil {
		return err
	}
	if t.Kind != subject.OfPR && !uncommitted {
		if err := requireChange(ctx, repo, t); err != nil {
			return err
		}
	}
	if a.DryRun && t.Kind != subject.OfPR && t.Kind != subject.OfStaged && t.Base != "" && t.Tip != "" {
		committed, err := repo.Diff(ctx, t.Base, t.Tip)
		if err != nil {
			return err
		}
		a.DiffBytes = proof.ShownBytes(committed)
	}
	posting := a.Request.Options[postOption] != ""
	if posting && uncommitted {
		return fmt.Errorf("--post comments on lines that a pull request has, and %s is not all committed; commit and push, or give the pull request's number", t.Name)
	}
	_, err = pullRequest(ctx, repo, t, posting)
	return err
}

// pullRequest returns the one that t is, or with posting the one that has t's branch as it is here.
func pullRequest(ctx context.Context, repo git.Repo, t subject.Target, posting bool) (*forge.Submission, error) {
	if t.Kind == subject.OfPR || !posting {
		return t.PullRequest(ctx, repo)
	}
	if t.Branch == "" || t.Kind == subject.OfStaged {
		return nil, fmt.Errorf("--post needs a pull request, and %s is none; give its number, as in `okstra review 12 --post`", t.Name)
	}
	open, err := forge.FindPR(ctx, repo.Dir, t.Branch)
	if err != nil {
		return nil, err
	}
	if open == nil {
		return nil, fmt.Errorf("--post needs a pull request, and %s has no open one; open it first, or leave --post out", t.Name)
	}
	pr, err := forge.ViewPR(ctx, repo.Dir, strconv.Itoa(open.Number))
	if err == nil && pr.Head != t.Tip {
		err = fmt.Errorf("pull request #%d is at %.10s, and %s at %.10s; push or pull first, or review it as it is: okstra review %[1]d --post", pr.Number, pr.Head, t.Name, t.Tip)
	}
	return &pr, err
}

func requireChange(ctx context.Context, repo git.Repo, t subject.Target) error {
	if t.Kind != subject.OfStaged && t.Tip != "" {
		if t.Base == "" {
			return nil
		}
		if files, err := repo.DiffNames(ctx, t.Base, t.Tip); err != nil || files != nil {
			return err
		}
	}
	return run.AlreadyDone("nothing to review: %s", t.WhyEmpty(route.Review))
}

// pin settles the commits that the run is about.
func pin(ctx context.Context, l *lead.Lead) (subject.Subject, error) {
	s, err := commitsOf(ctx, l)
	if err != nil && ctx.Err() == nil {
		err = run.Refuse(schemas.Blocked, "The change cannot be read: %v", err)
	}
	return s, err
}

func commitsOf(ctx context.Context, l *lead.Lead) (s subject.Subject, err error) {
	repo := worktree.Project(l.Store)
	t, err := findTarget(ctx, repo.Dir, l.State().Request.Options)
	if err != nil {
		return s, err
	}
	pr, err := pullRequest(ctx, repo, t, l.Option(postOption) != "")
	if err != nil {
		return s, err
	}
	if pr != nil {
		pr.Title, pr.Body = l.Redact(pr.Title), l.Redact(pr.Body)
	}
	s, secrets, err := t.Pin(ctx, l.Workspace(), pr)
	if err != nil {
		return s, err
	}
	return s, l.NoticeLeftOut(secrets)
}
