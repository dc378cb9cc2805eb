package handoff

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"okstra/internal/disk"
	"okstra/internal/gh"
	"okstra/internal/git"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/phases/internal/route"
	"okstra/phases/internal/shipping"
	"okstra/phases/internal/worktree"
)

// checkOut moves the branch from its worktree to the operator's checkout.
func (h handoff) checkOut(ctx context.Context) (ending, error) {
	done := h.shipped(checkedOut, fmt.Sprintf("Your checkout is on branch %s, at %s. Nothing was pushed.", h.Branch, shipping.Short(h.Commit)))
	if err := h.intend(ctx, checkoutIntentStep); err != nil {
		return done, err
	}
	if current, err := h.repo.Branch(ctx); err != nil || current == h.Branch {
		return done, err
	}
	if dirty, err := h.repo.DirtyFiles(ctx, h.Config.Worktree.Copy); err != nil {
		return done, err
	} else if len(dirty) > 0 {
		return done, stopf(route.Handoff, "Your checkout has uncommitted work (%s), so it was left as it is. Commit or stash that first.", strings.Join(dirty, ", "))
	}
	var holder git.Repo
	for _, place := range worktree.Places(h.Store, h.State().Task) {
		if place.Branch == h.Branch {
			holder.Dir = place.Dir
			if err := holder.Detach(ctx); err != nil {
				return done, err
			}
		}
	}
	err := h.repo.Switch(ctx, h.Branch)
	if err == nil {
		return done, nil
	}
	if holder.Dir != "" {
		err = errors.Join(err, holder.Switch(ctx, h.Branch))
	}
	return done, stopf(route.Handoff, "Branch %s could not be checked out: %v", h.Branch, err)
}

// A pull is what gh had to say: a pull request, none, or its trouble.
type pull struct {
	PR      *gh.PR `json:"pr,omitempty"`
	Trouble string `json:"trouble,omitempty"`
}

// publish asks what a pull request needs, then pushes the branch and opens one. One that is open is reused.
func (h handoff) publish(ctx context.Context) (e ending, err error) {
	open, err := phases.Do(h.Lead, openPRStep, func() (pull, error) { return h.findPR(ctx), ctx.Err() })
	if err != nil {
		return e, err
	}
	var base, words string
	if open.PR != nil {
		base = open.PR.Base
	} else if base, err = h.askBase(ctx); err != nil {
		return e, err
	}
	p, err := phases.Do(h.Lead, probeStep, func() (probe, error) { return h.probe(ctx, base) })
	if err == nil && len(p.Conflicts) > 0 {
		err = h.Notice("%s", p.into(base))
	}
	if err != nil {
		return e, err
	}
	if open.PR == nil || h.Option("pr-text") == textCancel.ID {
		if words, err = h.askText(ctx, base, p); err != nil || words == "" {
			return h.unchanged(cancelled), err
		}
	}
	if err := h.push(ctx); err != nil {
		return e, err
	}
	e = h.shipped(pushed, fmt.Sprintf("Branch %s is pushed to %s, at %s. %s", h.Branch, h.Remote, shipping.Short(h.Commit), p.into(base)))
	e.Remote, e.Base, e.Text = h.Remote, base, words
	if open.PR != nil {
		e.Verdict, e.PR, e.Summary = updated, open.PR.URL, e.Summary+" Its pull request was open already: "+open.PR.URL
		return e, nil
	}
	return h.openPR(ctx, e)
}

func (h handoff) findPR(ctx context.Context) pull {
	pr, err := gh.FindPR(ctx, h.repo.Dir, h.Branch)
	return h.pull(pr, err)
}

func (h handoff) pull(pr *gh.PR, err error) pull {
	if err != nil {
		return pull{Trouble: h.Redact(err.Error())}
	}
	return pull{PR: pr}
}

// push looks at the remote first, so that a resumed run does not push twice.
func (h handoff) push(ctx context.Context) error {
	if err := h.intend(ctx, pushIntentStep); err != nil {
		return err
	}
	_, err := phases.Do(h.Lead, pushStep, func() (bool, error) {
		there, err := h.repo.RemoteHead(ctx, h.Remote, h.Branch)
		if err == nil && there != h.Commit {
			err = h.repo.Push(ctx, h.Remote, h.Commit, h.Branch)
		}
		if err == nil {
			return true, nil
		}
		mend := route.Handoff
		if rejected, ok := errors.AsType[*git.RejectedError](err); ok && rejected.Behind {
			mend = route.FinalVerification
		}
		return false, stopf(mend, "Branch %s was not pushed. %v", h.Branch, err)
	})
	return err
}

// openPR opens the pull request of a pushed branch, or says how to where gh cannot.
func (h handoff) openPR(ctx context.Context, e ending) (ending, error) {
	title, body, _ := strings.Cut(e.Text, "\n")
	pr := gh.NewPR{Base: e.Base, Head: h.Branch, Title: text.Line(title), Body: strings.TrimSpace(body)}
	if _, err := phases.Do(h.Lead, prIntentStep, func() (gh.NewPR, error) { return pr, nil }); err != nil {
		return e, err
	}
	made, err := phases.Do(h.Lead, prStep, func() (pull, error) {
		if found := h.findPR(ctx); found != (pull{}) {
			return found, ctx.Err()
		}
		created, err := gh.CreatePR(ctx, h.repo.Dir, pr)
		return h.pull(&created, err), ctx.Err()
	})
	if err != nil {
		return e, err
	}
	if made.PR != nil {
		e.Verdict, e.PR, e.Summary = opened, made.PR.URL, e.Summary+" Its pull request: "+made.PR.URL
		return e, nil
	}
	path := h.Dir().Path("pull-request.md")
	e.ToDo = fmt.Sprintf("No pull request was opened: %s.\nOpen one from %s into %s on your git host, with the text in %s.",
		made.Trouble, pr.Head, pr.Base, h.Store.Rel(path))
	e.Command = fmt.Sprintf("gh pr create --base %s --head %s --title %s --body-file %s",
		text.ShellQuote(pr.Base), text.ShellQuote(pr.Head), text.ShellQuote(pr.Title), text.ShellQuote(h.Store.Rel(path)))
	return e, disk.Write(path, []byte(pr.Body+"\n"))
}
