package assess

import (
	"context"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/questions"
	"okstra/phases/lead"
	"okstra/schemas"
)

// Earlier is what the last review of a subject left standing. It is zero for the first.
type Earlier struct {
	Run      int              `json:"run,omitempty"`
	Findings []EarlierFinding `json:"findings,omitempty"`
	// Changed says that any file has changed since.
	Changed bool `json:"changed,omitempty"`
}

// An EarlierFinding is one that a review upheld.
type EarlierFinding struct {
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

// A Fate is what became of an earlier finding.
type Fate struct {
	EarlierFinding
	State FateState
	// Now is the finding of this review that says the same, if there is one.
	Now string
}

// FateState is the kind of a [Fate].
type FateState int

// The states.
const (
	Mended    FateState = iota
	Raised              // raised again, and not rejected
	Overruled           // raised again, and rejected this time
	Unraised            // not raised again, and yet nothing shows that it is mended
)

// Fates has one for each earlier finding.
type Fates []Fate

// fates holds an earlier review against this one. Silence mends nothing: the cited code must have
// changed, or else other code has, and every reviewer says that it is mended.
func (e Earlier) fates(findings []schemas.Finding, mended []string) Fates {
	fates := make(Fates, len(e.Findings))
	for i, old := range e.Findings {
		if fates[i] = (Fate{EarlierFinding: old, State: Unraised}); old.Touched || (e.Changed && slices.Contains(mended, old.ID)) {
			fates[i].State = Mended
		}
	}
	// A finding is known by its place. Where a place has several, each goes first to its namesake.
	taken := map[string]bool{}
	for _, namesakes := range []bool{true, false} {
		for i, old := range e.Findings {
			for _, f := range findings {
				switch named := strings.EqualFold(text.Line(old.Title), text.Line(f.Title)); {
				case fates[i].Now != "" || taken[f.ID] || named != namesakes || !old.samePlace(f):
				case f.Rejected():
					// One line can have two faults, so the fall of another clears nothing.
					if named && fates[i].State == Unraised {
						fates[i].State = Overruled
					}
				case named || old.Blocks == f.MayBlock(): // nor does a lesser one stand in for a blocker
					fates[i].State, fates[i].Now, taken[f.ID] = Raised, f.ID, true
				}
			}
		}
	}
	return fates
}

// samePlace reports whether each of two findings cites the line that the other cites first.
// In a file that has changed, a line is known by its code, and elsewhere by its number.
func (old EarlierFinding) samePlace(f schemas.Finding) bool {
	among := func(first, all []schemas.Citation) bool {
		return len(first) > 0 && slices.ContainsFunc(all, func(c schemas.Citation) bool {
			if c.Line > 0 && !old.Touched {
				return c.Path == first[0].Path && c.Line == first[0].Line
			}
			return c.Path == first[0].Path && strings.TrimSpace(c.Quote) != "" && text.Line(c.Quote) == text.Line(first[0].Quote)
		})
	}
	return among(old.Evidence, f.Citations()) && among(f.Citations(), old.Evidence)
}

// Of returns the earlier finding that f raises again.
func (fates Fates) Of(f schemas.Finding) (Fate, bool) {
	return list.Find(fates, func(old Fate) bool { return old.Now == f.ID })
}

// withWaivers gives a finding that is raised again the waiver that it had.
func (fates Fates) withWaivers(findings []schemas.Finding) []schemas.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		if old, again := fates.Of(f); again && f.Waiver == nil {
			findings[i].Waiver = old.Waiver
		}
	}
	return findings
}

// stillBlocks reports whether f is a blocker that nobody raised again, and that nothing has mended.
func (f Fate) stillBlocks() bool { return f.State == Unraised && f.Blocks }

func (f Fate) questionKey() string { return "earlier/" + f.ID }

// carry adds to a review the earlier findings that still block.
func (fates Fates) carry(s run.State, review *gate.Review) {
	for i, f := range fates {
		if !f.stillBlocks() {
			continue
		}
		if reason, by, waived := waivedIn(s, f.questionKey()); waived {
			fates[i].Waiver = &schemas.Waiver{Finding: f.ID, Reason: reason, By: by}
		}
		blocker := gate.Blocker{ID: f.ID, Title: f.Title, Detail: f.Detail, Evidence: f.Evidence}
		if w := fates[i].Waiver; w != nil {
			review.Waived = append(review.Waived, gate.Waived{What: blocker.String(), Waiver: gate.Waiver{Hit: f.ID, Reason: w.Reason, AcknowledgedBy: w.By}})
		} else {
			review.Holding = append(review.Holding, blocker)
		}
	}
}

// askWaivers lets the operator waive an earlier blocker that is not among this run's findings.
func (fates Fates) askWaivers(ctx context.Context, l *lead.Lead) error {
	for _, f := range fates {
		if !f.stillBlocks() || f.Waiver != nil {
			continue
		}
		_, err := l.Ask(ctx, schemas.Clarification{Key: f.questionKey(), Scope: schemas.ScopeReport, Detail: f.Detail, Question: schemas.Question{
			Statement: say.F("An earlier review upheld %q, and the code that it cites has not changed, so it still blocks. "+
				"Do you waive it? To do so, accept the risk and give your reason.", f.Title),
			Recommended: mend.Label,
		}}.Offering(mend), questions.Leave)
		if err != nil {
			return err
		}
	}
	return nil
}
