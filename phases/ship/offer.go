package ship

import (
	"context"
	"slices"

	"okstra/internal/lang/say"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
	"okstra/phases/internal/subject"
	"okstra/phases/lead"
	"okstra/phases/review"
	"okstra/schemas"
)

var haveMended = schemas.Choice{ID: "revise", Label: "revise: commit it, and have the workers mend it on that branch"}

// end asks the run's one question, and carries the answer out.
func (s shipper) end(ctx context.Context, a assess.Assessment) (result publish.Result, err error) {
	said := review.Said(s.State(), a)
	// Work that is blocked needs no question if it is on its branch, since the task's next step mends it.
	if a.Verdict != gate.Pass && (s.onBranch() || !a.Mendable() || slices.ContainsFunc(a.Failures, isSecret) || s.Option(actionOption) != "") {
		return result, nil
	}
	commit, err := s.commit(ctx, said)
	if err != nil {
		return result, err
	}
	if _, err := lead.Do(s.Lead, storyStep, func() (publish.Told, error) { return publish.Tell(ctx, s.repo, s.Base, commit, said) }); err != nil {
		return result, err
	}
	if err := s.SayInterim("ship", conclude); err != nil {
		return result, err
	}
	if err := s.Enter("choose"); err != nil {
		return result, err
	}
	if a.Verdict != gate.Pass {
		return s.offerToMend(ctx, a, commit)
	}
	return s.offer(ctx, a, commit)
}

// stillPasses stops the shipping of files that a later run has failed while this one waited.
func (s shipper) stillPasses(ctx context.Context) error {
	history, err := s.Store.History(s.State().Task)
	last, pinned, found := subject.Last(history)
	if err != nil || !found || last.Ref == s.State().Ref || last.Outcome == nil {
		return err
	}
	a, unjudged := assess.Of(last, "")
	if differing, collected := s.repo.DiffNames(ctx, pinned.Head, s.Head); unjudged == nil && collected == nil && len(differing) == 0 && a.Verdict != gate.Pass {
		return publish.Stopf(route.Ship, "The verdict of run %s is %s, which does not allow a release.", last.Ref, a.Verdict)
	}
	return nil
}

func (s shipper) offerToMend(ctx context.Context, a assess.Assessment, commit string) (publish.Result, error) {
	answer, err := s.Ask(ctx, schemas.Clarification{Key: "mend", Form: schemas.FormOne, Question: schemas.Question{
		Statement:   say.F("The work is blocked. Commit it on branch %s, and have it mended there?", s.Branch()),
		Checked:     say.Join(slices.Concat(ledger.Lines(a.Holding), ledger.Lines(a.Failures), s.toDo(ctx, commit)), "\n"),
		Recommended: haveMended.Label,
	}}.Offering(haveMended, publish.ActionSkip), questions.Withdraw)
	if err != nil || !answer.Took(haveMended) {
		return publish.Result{}, err
	}
	return publish.Result{Revise: true}, s.place(ctx, commit)
}

func (s shipper) offer(ctx context.Context, a assess.Assessment, commit string) (publish.Result, error) {
	r, err := recordOf(s.State(), a)
	if err != nil {
		return publish.Result{}, err
	}
	p, err := publish.New(ctx, s.Lead, publish.Work{
		Branch: s.Branch(), Base: s.Base, Commit: commit, Trunk: s.Trunk, Scratch: s.Scratch, Story: publish.StoryOf(s.State(), r.Fix),
		Gate: func(ctx context.Context) error {
			if err := s.stillPasses(ctx); err != nil {
				return err
			}
			return s.place(ctx, commit)
		},
	})
	if err != nil {
		return publish.Result{}, err
	}
	diff, err := proof.ReadDiff(ctx, s.Lead, proof.Change{Base: s.Base, Head: s.Head})
	if err != nil {
		return publish.Result{}, err
	}
	offer := publish.Offer{
		Turn: "1", Diff: diff.Shown, Lines: slices.Concat(s.toDo(ctx, commit), standing(a)),
		Statement: say.F("Branch %s passed. What is to be done with it?", s.Branch()),
		Local:     publish.ActionLocal, Action: s.Option(actionOption),
	}
	offer.Unasked = func(o publish.Proposal) (bool, string, error) { // a push that changes nothing needs no leave
		if o.Open == nil || len(o.Conflicts) > 0 || !s.onBranch() {
			return false, "", nil
		}
		there, _ := s.repo.RemoteHead(ctx, p.Remote, p.Branch) // the push says why it cannot be asked
		return there == commit, "", nil
	}
	switch {
	case s.Uncommitted:
		offer.Statement = say.F("Your work passed. Commit it on branch %s, and ship that?", s.Branch())
		offer.Local.Label = say.F("local: commit it, and push nothing")
		if s.Option(commitOption) == "" && offer.Action != publish.ActionSkip.ID {
			offer.Action = ""
		}
	case s.New:
		offer.Statement = say.F("Your commits passed. Put them on a new branch %s, and ship that?", s.Branch())
	case s.Kind == subject.OfCheckout:
		offer.Local = schemas.Choice{}
	}
	result, _, err := p.Offer(ctx, offer)
	if err == nil && result.Revise {
		err = s.place(ctx, commit)
	}
	if !s.onBranch() && (result.Verdict == publish.Skipped || result.Verdict == publish.Cancelled) {
		result.Summary = say.F("Nothing was changed.")
	}
	return result, err
}

// standing says, a line each, what to know before shipping.
func standing(a assess.Assessment) (lines []string) {
	if lines = append(toWeigh(a), a.Ran); a.Kept != nil {
		lines = append(lines, a.Kept.Note())
	}
	for _, waived := range a.Waived {
		lines = append(lines, say.F("Waived: %s", waived.String()))
	}
	return lines
}
