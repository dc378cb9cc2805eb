// Package ship is the task type that takes a branch which someone else wrote to its pull request.
//
//	the gate ─▶ a review, unless these files have had one ─▶ one question ─▶ commit, push, pull request
//
// Nothing of the operator's changes before that answer. What is blocked goes to a revision, on the same branch.
package ship

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"slices"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/subject"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/phases/review"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

var (
	workStep = run.Step[work]{Key: "work"}
	// sameStep names the run whose review is kept, if any.
	sameStep = run.Step[run.Ref]{Key: "same"}
	// hookStep has what a commit hook said in refusing, for each event.
	hookStep = run.Step[string]{Key: "hook"}
	// commitStep has the commit that ships, and placedStep marks that its branch has it.
	commitStep = run.Step[string]{Key: "commit"}
	placedStep = run.Step[bool]{Key: "placed"}
	storyStep  = run.Step[publish.Told]{Key: "story"}
	endingStep = run.Step[publish.Ending]{Key: "ending"}

	records = run.Product[record]{Name: "ship", Type: route.Ship}
)

// Type returns the task type, which is a review with more to follow.
func Type() lead.TaskType {
	t := review.Type()
	t.Profile, t.Identify, t.Admit, t.Conduct, t.Conclude = lead.MustProfile(profile), identify, admit, conduct, conclude
	t.Steps = slices.Concat(t.Steps, publish.Steps(), []run.AnyStep{workStep, beneathStep, sameStep, hookStep, commitStep, placedStep, storyStep, endingStep, records})
	t.Choices = slices.Concat(t.Choices, publish.Choices(), publish.OfferChoices(), []schemas.Choice{haveMended, takeAlong, stopHere})
	return t
}

// A shipper conducts one run.
type shipper struct {
	*lead.Lead
	work
	repo git.Repo
}

func conduct(ctx context.Context, l *lead.Lead) (err error) {
	s := shipper{Lead: l, repo: worktree.Project(l.Store)}
	if s.work, err = lead.Do(l, workStep, func() (work, error) { return s.pin(ctx) }); err != nil {
		return err
	}
	if err := s.takeBeneath(ctx); err != nil {
		return err
	}
	if _, err := lead.Do(l, subject.Step, func() (subject.Subject, error) { return s.Subject, nil }); err != nil || s.work.Files == 0 {
		return err
	}
	a, err := s.assess(ctx)
	if err != nil || len(l.State().Violations) > 0 || l.Option(run.RecheckOption) != "" {
		return err
	}
	if a.Verdict == gate.Undecided { // the operator may settle it here and now
		if err := s.SayInterim("undecided", conclude); err != nil {
			return err
		}
		if err := l.AwaitOpen(ctx); err != nil {
			return err
		}
		if a, err = assess.Of(l.State(), ""); err != nil {
			return err
		}
	}
	_, err = lead.Do(l, endingStep, func() (publish.Ending, error) {
		result, err := s.end(ctx, a)
		if stop, stopped := errors.AsType[publish.Stop](err); stopped && ctx.Err() == nil {
			return stop.Ending(l), nil
		}
		return publish.Ending{Result: result}, err
	})
	return err
}

func (s shipper) pin(ctx context.Context) (work, error) {
	_, w, err := find(ctx, s.Store, s.Config.Worktree.Copy, s.State().Request.Options)
	if err != nil {
		return w, cmp.Or(ctx.Err(), run.Refuse(schemas.Blocked, "The change cannot be read: %v", err))
	}
	if err := s.NoticeLeftOut(w.Secrets); err != nil || len(w.Strays) == 0 {
		return w, err
	}
	return w, s.Notice("%s", w.straysNote())
}

func (s shipper) assess(ctx context.Context) (a assess.Assessment, err error) {
	again, err := s.again(ctx)
	if err != nil {
		return a, err
	}
	if allowed, err := review.MayRun(ctx, s.Lead, s.Subject, again); err != nil {
		return a, err
	} else if !allowed {
		return a, run.Refuse(schemas.Blocked, "Branch %s has commits that were not made in this clone, and is not shipped untested. To let their code run: okstra ship --task %s --run-code",
			s.Branch(), s.State().Task)
	}
	if s.Uncommitted {
		if err := s.passHook(ctx, "pre-commit", s.Head); err != nil {
			return a, err
		}
	}
	return review.Hear(ctx, s.Lead, s.Subject, again)
}

// again returns the review that need not be paid for again, or nil.
func (s shipper) again(ctx context.Context) (*assess.Again, error) {
	if s.Option(run.RecheckOption) != "" {
		if last, err := review.Last(s.History, s.State().Task); err == nil {
			return last, nil
		}
	}
	ref, err := lead.Do(s.Lead, sameStep, func() (run.Ref, error) { return review.Same(ctx, s.Lead, s.Subject, s.Strays) })
	if err != nil || ref == (run.Ref{}) {
		return nil, err
	}
	earlier, _ := s.Store.Load(ref) // it has no review if it was deleted meanwhile
	again, _ := review.Of(earlier)
	if again == nil {
		return nil, run.Refuse(schemas.Blocked, "The review of run %s can no longer be read.", ref)
	}
	if again.Head != s.Head && len(s.Strays) > 0 && again.Kept == nil { // they have seen all of it, and those files too
		again.Head = s.Head
	}
	return again, assess.TakeWaivers(s.Store, s.State().Task, earlier)
}
