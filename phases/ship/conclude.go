package ship

import (
	"cmp"
	"errors"
	"slices"

	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/subject"
	"okstra/phases/lead"
	"okstra/phases/review"
	"okstra/schemas"
)

// A record is the body of a ship report. It reads as that of a fix, and has no branch while none has the work.
type record struct {
	ledger.Fix
	Handoff     publish.Verdict `json:"handoff,omitempty"`
	PullRequest string          `json:"pullRequest,omitempty"`
}

func recordOf(s run.State, a assess.Assessment) (r record, err error) {
	w, unread := workStep.Result(s)
	pinned, unpinned := subject.Step.Result(s)
	commit, uncommitted := commitStep.Optional(s)
	told, untold := storyStep.Optional(s)
	if err := errors.Join(unread, unpinned, uncommitted, untold); err != nil {
		return r, err
	}
	if told != nil {
		r.Title, r.Summary, r.Approach, r.Closes = told.Title, told.Summary, told.Details, told.Closes
	}
	r.Verification = ledger.Verification{
		Subject: ledger.Subject{Trunk: w.Trunk, Base: pinned.Base, Commit: *cmp.Or(commit, &w.Head), Tips: map[string]string{}},
		Verdict: a.Verdict, Proof: a.Proof, Ran: a.Ran, Waived: a.Waived, Causes: a.Failures, Failures: ledger.Lines(a.Failures), Blocking: a.Holding,
		ResidualRisks: toWeigh(a), Warnings: a.Warnings, Checks: publish.CheckLines(a.Evidence.Checks),
	}
	if w.onBranch() || placedStep.Taken(s) {
		r.Branch, r.Tips[w.Branch()] = w.Branch(), r.Commit
	}
	return r, nil
}

// toWeigh lists what does not block, once each. It gives a finding's place, since its id means nothing to a pull request's readers.
func toWeigh(a assess.Assessment) []string {
	lines := slices.Clone(a.Risks)
	for _, f := range a.Findings {
		if f.MayBlock() || f.Rejected() || f.Waiver != nil {
			continue
		}
		line := text.Line(f.Title)
		if cited := f.Citations(); cited != nil {
			line = say.F("%s (%s)", line, cite.Place(cited[0]))
		}
		lines = list.Add(lines, say.F("A reviewer notes: %s", line))
	}
	return lines
}

func conclude(s run.State) run.Outcome {
	o := review.Conclude(s)
	a, err := assess.Of(s, "")
	if err != nil { // there was nothing to review, or the review says what it lacks
		return o
	}
	r, unread := recordOf(s, a)
	end, err := endingStep.Optional(s)
	if err = cmp.Or(unread, err); err != nil {
		return lead.Lacking(s, err)
	}
	switch {
	case a.Verdict == gate.Pass:
		o.Next = lead.Ready(route.Ship, "It has passed, and its review is kept.")
	case a.Verdict != gate.Undecided:
		if !a.Reviewed() {
			o.Summary = say.F("%s\n%s", o.Summary, "No worker was asked, since the change cannot pass as it is.")
		}
		o.Next = toMend(s, a, r.Branch)
	}
	if end != nil && (end.Verdict != "" || end.Refused != "" || end.Revise) {
		end.AddTo(s, &o, "okstra ship --task "+s.Task)
		if _, failures := publish.LastTrial(run.History{s}, r.Commit); end.Refused != "" && failures != nil && r.Branch != "" {
			o.Next.Phase = route.Fix
		} else if end.Mend == route.Handoff || end.Mend == route.FinalVerification {
			o.Next.Phase = route.Ship
		}
		if r.Handoff, r.PullRequest = end.Verdict, end.PR; r.Branch != "" {
			r.Branch = cmp.Or(end.Branch, r.Branch)
			r.Tips = map[string]string{r.Branch: r.Commit}
		}
	}
	o.Body = lead.JSON(r)
	return o
}

// toMend is the next step of work that is blocked, on its branch if it has one.
func toMend(s run.State, a assess.Assessment, branch string) schemas.Next {
	next := schemas.Next{Phase: route.Ship, Status: schemas.NextBlocked, Rationale: say.F("Mend what blocks, and then: okstra ship --task %s", s.Task)}
	if a.Mendable() && branch != "" && !slices.ContainsFunc(a.Failures, isSecret) {
		next = lead.Ready(route.Fix, say.F("%s\n%s", say.F("To have it mended on its branch: okstra revise %s", s.Task), say.F("Or mend it yourself, and then: okstra ship --task %s", s.Task)))
	}
	if i := slices.IndexFunc(a.Holding, func(b gate.Blocker) bool { return s.CheckWaiver(b.ID) == nil }); i >= 0 {
		next.Rationale = say.F("%s\n%s", next.Rationale, say.F("Or waive a finding: %s", run.WaiveCommand(s.Task, a.Holding[i].ID)))
	}
	next.Rationale = say.F("%s%s", next.Rationale, assess.HowToWaive(s))
	return next
}

// isSecret marks a failure that no later commit mends, and that must reach none.
func isSecret(f gate.Failure) bool { return f.Kind == gate.Secret }
