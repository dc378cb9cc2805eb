package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/worktree"
	"okstra/schemas"
)

var earlierStep = run.Step[earlierReview]{Key: "earlier"}

var mendEarlier = schemas.Choice{ID: "mend", Label: "no: it has to be mended"}

// An earlierReview is what the task's last review left standing. It is zero for the first.
type earlierReview struct {
	Run      int              `json:"run,omitempty"`
	Findings []earlierFinding `json:"findings,omitempty"`
	// Changed says that any file has changed since.
	Changed bool `json:"changed,omitempty"`
}

// An earlierFinding is one that a review upheld.
type earlierFinding struct {
	// ID names the review too, as in "1/F-002".
	ID       string             `json:"id"`
	Title    string             `json:"title"`
	Detail   string             `json:"detail"`
	Severity schemas.Severity   `json:"severity"`
	Evidence []schemas.Citation `json:"evidence"`
	Blocks   bool               `json:"blocks,omitempty"`
	Waiver   *schemas.Waiver    `json:"waiver,omitempty"`
	Posted   bool               `json:"posted,omitempty"`
	// Touched says that a file which it cites has changed since.
	Touched bool `json:"touched,omitempty"`
}

// recall reads the task's last review that came to a verdict.
func recall(ctx context.Context, l *lead.Lead, now subject) earlierReview {
	for _, s := range slices.Backward(l.History) {
		if s.Type != l.State().Type || s.Outcome == nil || len(s.Violations) > 0 {
			continue
		}
		r, err := judge(s)
		if err != nil {
			continue
		}
		// Once git has collected the earlier commit, only the reviewers can say what is mended.
		changed, unknown := worktree.Project(l.Store).DiffNames(ctx, r.subject.Head, now.Head)
		earlier := earlierReview{Run: s.Seq, Findings: r.standing(s), Changed: changed != nil || unknown != nil}
		for i, f := range earlier.Findings {
			earlier.Findings[i].Touched = slices.ContainsFunc(f.Evidence, func(c schemas.Citation) bool { return slices.Contains(changed, c.Path) })
		}
		return earlier
	}
	return earlierReview{}
}

// standing returns what a review leaves for the next: what it upheld, and what it took over unmended.
func (r result) standing(s run.State) (all []earlierFinding) {
	for _, f := range r.upheld {
		left := earlierFinding{
			ID: fmt.Sprintf("%d/%s", s.Seq, f.ID), Title: f.Title, Detail: f.Detail, Severity: f.Severity, Evidence: citations(f),
			Blocks: f.MayBlock(), Waiver: f.Waiver, Posted: r.wasPosted(f) || (r.posted != "" && f.Waiver == nil),
		}
		all = append(all, left)
	}
	for _, fate := range r.fates {
		if fate.state == unraised {
			all = append(all, fate.earlierFinding)
		}
	}
	return all
}

func citations(f schemas.Finding) (cited []schemas.Citation) {
	for _, e := range f.Evidence {
		if !e.Invented() {
			cited = append(cited, e.Citation)
		}
	}
	return cited
}

// A shownEarlier is an earlier finding as a reviewer gets it.
type shownEarlier struct {
	ID       string             `json:"id"`
	Title    string             `json:"title"`
	Detail   string             `json:"detail"`
	Severity schemas.Severity   `json:"severity"`
	Evidence []schemas.Citation `json:"evidence"`
}

func (e earlierReview) shown() (shown []shownEarlier) {
	for _, f := range e.Findings {
		shown = append(shown, shownEarlier{f.ID, f.Title, f.Detail, f.Severity, f.Evidence})
	}
	return shown
}

// A fate is what became of an earlier finding.
type fate struct {
	earlierFinding
	state state
	// now is the finding of this review that says the same, if there is one.
	now string
}

type state int

const (
	mended    state = iota
	raised          // raised again, and not rejected
	overruled       // raised again, and rejected this time
	unraised        // not raised again, and yet nothing shows that it is mended
)

// fatesOf holds an earlier review against this one. Silence mends nothing: the cited code must have
// changed, or else other code has, and every reviewer says that it is mended.
func fatesOf(earlier earlierReview, findings []schemas.Finding, answers []answer) []fate {
	fates := make([]fate, len(earlier.Findings))
	for i, old := range earlier.Findings {
		allSay := len(answers) > 0 && !slices.ContainsFunc(answers, func(a answer) bool { return !slices.Contains(a.Mended, old.ID) })
		if fates[i] = (fate{earlierFinding: old, state: unraised}); old.Touched || (earlier.Changed && allSay) {
			fates[i].state = mended
		}
	}
	taken := map[string]bool{}
	for _, same := range []func(earlierFinding, schemas.Finding) bool{sameTitle, samePlace} {
		for i := range fates {
			for _, f := range findings {
				if fates[i].now != "" || taken[f.ID] || !same(fates[i].earlierFinding, f) {
					continue
				}
				switch {
				case !f.Rejected():
					fates[i].state, fates[i].now, taken[f.ID] = raised, f.ID, true
				case fates[i].state == unraised && !f.Uncited():
					fates[i].state = overruled
				}
			}
		}
	}
	return fates
}

func sameTitle(old earlierFinding, f schemas.Finding) bool {
	return strings.EqualFold(text.Line(old.Title), text.Line(f.Title))
}

// samePlace is for a finding in other words. One line can have two faults, so a lesser one never stands in for a blocker.
func samePlace(old earlierFinding, f schemas.Finding) bool {
	return !f.Rejected() && old.Blocks == f.MayBlock() && slices.ContainsFunc(citations(f), func(now schemas.Citation) bool {
		return slices.ContainsFunc(old.Evidence, func(then schemas.Citation) bool {
			return now.Path == then.Path && strings.TrimSpace(now.Quote) != "" && text.Line(now.Quote) == text.Line(then.Quote)
		})
	})
}

func (f fate) questionKey() string { return "earlier/" + f.ID }

// askAboutUnraised lets the operator waive an earlier blocker that is not among this run's findings.
func askAboutUnraised(ctx context.Context, l *lead.Lead, fates []fate) error {
	for _, f := range fates {
		if f.state != unraised || !f.Blocks || f.Waiver != nil {
			continue
		}
		_, err := l.Ask(ctx, schemas.Clarification{Key: f.questionKey(), Scope: schemas.ScopeReport, Detail: f.Detail, Question: schemas.Question{
			Statement: fmt.Sprintf("An earlier review upheld %q, and the code that it cites has not changed, so it still blocks. "+
				"Do you waive it? To do so, accept the risk and give your reason.", f.Title),
			Recommended: mendEarlier.Label,
		}}.Offering(mendEarlier), questions.Leave)
		if err != nil {
			return err
		}
	}
	return nil
}
