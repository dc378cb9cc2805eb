package assess

import (
	"cmp"
	"context"
	"slices"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

var keptStep = run.Step[Kept]{Key: "recheck"}

// Again is an earlier run's assessment of the work that is now checked again.
type Again struct {
	Run run.State
	Assessment
	// Head is the commit that it judged.
	Head string
	Said Said
}

// Kept is what the workers of an earlier run said of the work.
type Kept struct {
	Of     run.Ref     `json:"of"`
	Review gate.Review `json:"review"`
	// Head is the commit that they saw.
	Head string `json:"head,omitempty"`
	// Carried are the blockers that it took over from a review before, and that can still be waived. Review is without them.
	Carried []EarlierFinding `json:"carried,omitempty"`
	Said
}

// Said is what a report takes from workers, and no verdict does.
type Said struct {
	Title    string                  `json:"title,omitempty"`
	Summary  string                  `json:"summary,omitempty"`
	NewNames []string                `json:"newNames,omitempty"`
	Flag     string                  `json:"flag,omitempty"`
	Notes    schemas.AcceptanceNotes `json:"notes,omitzero"`
}

// CanKeep refuses a run whose review cannot be taken over.
func (a Assessment) CanKeep(s run.State) error {
	switch {
	case !a.Reviewed(), a.lenient:
		return run.Refuse(schemas.Blocked, "run %s has no review to keep, so checks alone cannot settle it: okstra run %s --task %s", s.Ref, s.Type, s.Task)
	case s.SentBack():
		return run.Refuse(schemas.Blocked, "you sent run %s back, which checks cannot mend: okstra run %s --task %s", s.Ref, s.Type, s.Task)
	default:
		return nil
	}
}

// keep takes the earlier review over, and puts its findings that stand before the operator again.
func keep(ctx context.Context, l *lead.Lead, c Change) error {
	was := c.Again
	_, err := lead.Do(l, keptStep, func() (Kept, error) {
		k := Kept{Of: was.Run.Ref, Review: *was.Evidence.Review, Head: was.Head, Said: was.Said}
		if was.Kept != nil {
			k.Of, k.Head = cmp.Or(was.Kept.Of, k.Of), cmp.Or(was.Kept.Head, k.Head)
		}
		for _, f := range was.Fates {
			if f.stillBlocks() && f.Waiver == nil {
				k.Carried = append(k.Carried, f.EarlierFinding)
				k.Review.Holding = slices.DeleteFunc(slices.Clone(k.Review.Holding), func(b gate.Blocker) bool { return b.ID == f.ID })
			}
		}
		now, err := proof.Evidence(l.State(), c.Name)
		if err == nil {
			k.Review.Unseen = unseen(ctx, worktree.Project(l.Store), k.Head, c.Base, c.Head, slices.Concat(now.Asked.Files, was.Evidence.Asked.Files, k.Review.Unseen))
		}
		return k, err
	})
	if err == nil && was.hearing != nil {
		_, err = lead.Do(l, hearingStep.For(c.Name), func() (hearing, error) { return *was.hearing, nil })
	}
	if err != nil {
		return err
	}
	return l.KeepFindings(slices.DeleteFunc(slices.Clone(was.Findings), func(f schemas.Finding) bool {
		holding := slices.ContainsFunc(was.Holding, func(b gate.Blocker) bool { return b.ID == f.ID })
		undecided := slices.ContainsFunc(was.Undecided, func(other schemas.Finding) bool { return other.ID == f.ID })
		remark := !f.MayBlock() && was.Run.Unvoted(f)
		return !holding && !undecided && !remark && (!f.Upheld() || (f.MayBlock() && f.Waiver == nil))
	}))
}

// unseen returns those of the work's files that differ from what was reviewed, other than by the base's own changes.
// Once git has collected that commit, any may.
func unseen(ctx context.Context, repo git.Repo, reviewed, base, head string, files []string) []string {
	reviewed = onto(ctx, repo, reviewed, base)
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	changed, err := repo.DiffNames(ctx, reviewed, head)
	return slices.DeleteFunc(files, func(file string) bool { return err == nil && !slices.Contains(changed, file) })
}

// ReviewedAt returns the commit that workers last saw of the work that s judged at head. It is an earlier one if s found changes since.
func ReviewedAt(s run.State, head string) string {
	if k, err := keptStep.Result(s); err == nil && len(k.Review.Unseen) > 0 {
		return k.Head
	}
	return head
}

// reviewIn returns the review with the waivers and answers that s has for its findings.
func (k Kept) reviewIn(s run.State) *gate.Review {
	review, decided := k.Review, s.WithWaivers(k.Review.Undecided)
	review.Holding = nil
	for _, b := range k.Review.Holding {
		f, kept := s.Finding(b.ID)
		question, _ := s.Asked(run.FindingKey(b.ID))
		if kept && (f.Waiver != nil || question.Took(schemas.Choice{ID: run.FailsOption})) {
			decided = append(slices.Clip(decided), f)
		} else {
			review.Holding = append(review.Holding, b)
		}
	}
	s.Findings = decided
	now := gate.ReviewOf(s)
	review.Holding, review.Undecided = append(review.Holding, now.Holding...), now.Undecided
	review.SetAside, review.Waived = slices.Concat(review.SetAside, now.SetAside), slices.Concat(review.Waived, now.Waived)
	if len(decided) > 0 && len(review.Holding)+len(review.Undecided) == 0 {
		review.Objections = slices.Clone(review.Objections)
		for i, o := range review.Objections {
			review.Objections[i].Answers = cmp.Or(o.Answers, "its findings are waived or set aside")
		}
	}
	return &review
}

// Note says, for a summary, where the review comes from.
func (k Kept) Note() string {
	return say.F("The checks were run again, with no worker. The review is that of run %s.", k.Of)
}

// AwaitWord is the reason to wait for a run that hangs on an undecided finding. If a waiver
// has brought it there since it ended, nobody has been asked yet, and a recheck asks.
func AwaitWord(s run.State) string {
	if slices.ContainsFunc(s.Clarifications, schemas.Clarification.Blocking) {
		return "A finding awaits your word."
	}
	return say.F("A finding is undecided. To be asked about it: okstra recheck %s", s.Task)
}

// onto returns a commit with what base has gained, or the commit itself if that is nothing or does not merge.
func onto(ctx context.Context, repo git.Repo, commit, base string) string {
	if has, err := repo.IsAncestor(ctx, base, commit); has || err != nil {
		return commit
	}
	merged, _, _ := repo.TrialMerge(ctx, commit, base)
	return cmp.Or(merged, commit)
}
