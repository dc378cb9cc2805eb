package fix

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/secret"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/lead"
	"okstra/schemas"
)

// An outgoing is verified work, as its forge knows it.
type outgoing struct {
	ledger.Subject
	repo    git.Repo
	history run.History
	task    string
}

// takeFeedback refuses to revise work that has been merged. It fills in what is to change from the pull requests, unless the operator has said.
func takeFeedback(ctx context.Context, a *lead.Admission, repo git.Repo, subject ledger.Subject) error {
	r, work := &a.Request, outgoing{subject, repo, a.History, a.Request.Task}
	r.Options["change"] = strings.TrimSpace(r.Options["change"])
	said := r.Options["change"] != ""
	own, unread := work.pullRequest(ctx, work.Branch)
	into := work.mergedInto(ctx, own)
	switch {
	case said && into != "":
		return publish.ErrMerged(into)
	case said:
		return nil
	}
	head := "refs/heads/" + work.Branch
	if work.Waits != nil && !holds(ctx, repo, head, work.Commit) {
		head = work.Commit
	}
	if base, failures := unmergeable(ctx, repo, a.History, subject, head); base != "" && into == "" {
		r.Options["change"] = toMend(failures, nil, nil) + "\nIt has to land on " + base + ", which is merged into it in your tree.\n\n"
	}
	pulls, err := work.statuses(ctx, own)
	if r.Options["change"] != "" && (err != nil || len(pulls) == 0) {
		return ctx.Err()
	}
	switch err = errors.Join(unread, err); {
	case into != "" && len(pulls) == 0:
		return publish.ErrMerged(into)
	case err == nil && len(pulls) == 0 && own != nil:
		err = say.Errorf("%s was closed", own.URL)
	case err == nil && len(pulls) == 0:
		err = say.Errorf("it has no open pull request")
	}
	if err != nil {
		return say.Errorf("cannot read what reviewers ask of branch %s: %w\nsay what should change: okstra revise %s 'your words'", work.Branch, err, r.Task)
	}
	// Work on this branch can answer what was asked of those beneath it, but cannot turn their checks green.
	top := pulls[len(pulls)-1]
	isOwn := own != nil && top.URL == own.URL
	if !isOwn || (top.Checks != forge.Failing && !slices.ContainsFunc(pulls, func(s forge.Status) bool { return len(s.Requests) > 0 })) {
		if r.Options["change"] != "" {
			return ctx.Err()
		}
		return work.nothingToRevise(ctx, pulls, isOwn)
	}
	job, _ := forge.Job(ctx, repo.Dir, pulls) // it says which logs it lacks
	r.Options["change"] += secret.OfEnv().Redact(job)
	r.Strangers = slices.Concat(r.Strangers, brief.Strangers(r.Options["change"]))
	for _, s := range pulls {
		r.Hidden += s.Hidden
	}
	return ctx.Err()
}

// pullRequest returns a branch's latest, unless that has ended and was of earlier work under the same name.
func (w outgoing) pullRequest(ctx context.Context, branch string) (*forge.Listed, error) {
	remotes, _ := w.repo.RemotesFor(ctx, branch, w.Trunk) // without one, it is no fork's
	pr, err := forge.LatestPR(ctx, w.repo.Dir, publish.Head(ctx, w.repo, remotes, branch))
	if pr == nil || pr.Life == forge.Open {
		return pr, err
	}
	if _, unknown := w.repo.Resolve(ctx, pr.Head); unknown != nil { // someone has added to it
		return pr, nil
	}
	if fork, _ := w.repo.MergeBase(ctx, pr.Head, w.Commit); fork == "" || holds(ctx, w.repo, w.Base, fork) {
		return nil, nil
	}
	return pr, nil
}

// holds reports whether commit is in the history of tip. One that git does not know is not.
func holds(ctx context.Context, repo git.Repo, tip, commit string) bool {
	within, _ := repo.IsAncestor(ctx, commit, tip)
	return within
}

// mergedInto names the branch that has taken the work in, if any. Where the forge does not say, git does, for a squash too.
func (w outgoing) mergedInto(ctx context.Context, pr *forge.Listed) string {
	switch {
	case pr != nil && pr.Life == forge.Merged:
		return pr.Base
	case pr != nil && pr.Life == forge.Open:
		return ""
	}
	return publish.MergedInto(ctx, w.repo, w.Trunk, w.Works()...)
}

// statuses reads the open pull requests of the stages that the work holds, and last its own.
func (w outgoing) statuses(ctx context.Context, own *forge.Listed) (pulls []forge.Status, _ error) {
	var branches []string
	pushed := ledger.Pushed(w.history)
	for _, stage := range slices.Sorted(maps.Keys(pushed)) {
		if push := pushed[stage]; push.Branch != w.Branch && holds(ctx, w.repo, w.Commit, push.Commit) {
			branches = list.Add(branches, push.Branch)
		}
	}
	var listed []*forge.Listed
	for _, branch := range branches {
		pr, err := w.pullRequest(ctx, branch)
		if err != nil {
			return nil, err
		}
		listed = append(listed, pr)
	}
	for _, pr := range append(listed, own) {
		if pr == nil || pr.Life != forge.Open {
			continue
		}
		s, err := forge.ReadStatus(ctx, w.repo.Dir, pr.URL)
		if err != nil {
			return nil, err
		}
		if s.Requests = slices.DeleteFunc(s.Requests, w.dealtWith); s.Life == forge.Open {
			pulls = append(pulls, s)
		}
	}
	return pulls, nil
}

// dealtWith reports whether r is a comment, which nobody can resolve, that a revision was given and passed.
func (w outgoing) dealtWith(r forge.Request) bool {
	words := secret.OfEnv().Redact(r.String())
	return r.Kind == forge.Comment && slices.ContainsFunc(w.history, func(s run.State) bool {
		_, passed := ledger.Fixed(s)
		return passed && strings.Contains(s.Request.Options["change"], words)
	})
}

// nothingToRevise says how each pull request stands. It is a failure if one needs work that a revision cannot do.
func (w outgoing) nothingToRevise(ctx context.Context, pulls []forge.Status, topIsOwn bool) error {
	var lines []string
	var stuck bool
	for i, s := range pulls {
		lacks := s.Obstacles()
		if tip := "refs/heads/" + w.Branch; topIsOwn && i == len(pulls)-1 && holds(ctx, w.repo, tip, s.Head) && !holds(ctx, w.repo, s.Head, tip) {
			lacks = append(lacks, say.F("branch %s has commits that are not pushed", w.Branch))
		}
		if stuck = stuck || s.Checks == forge.Failing || len(s.Requests) > 0 || slices.Contains(s.Holds, forge.Conflict); lacks != nil {
			lines = append(lines, say.F("%s is not ready to merge: %s.", s.URL, say.Join(lacks, "; ")))
		} else {
			lines = append(lines, say.F("%s is ready to merge: its checks pass, and it has no unresolved comment.", s.URL))
		}
		if s.Hidden > 0 {
			lines = append(lines, say.F("Hidden comments were left out: %d.", s.Hidden))
		}
	}
	if stuck {
		return run.Refuse(schemas.Blocked, "%s\nA revision of branch %s cannot mend that. Mend it on the pull request's own branch, and run `okstra recheck %s`.",
			say.Join(lines, "\n"), w.Branch, w.task)
	}
	return run.AlreadyDone("%s\nNothing asks for a change. To make one all the same: okstra revise %s 'your words'", say.Join(lines, "\n"), w.task)
}
