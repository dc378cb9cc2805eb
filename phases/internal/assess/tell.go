package assess

import (
	"cmp"
	"slices"
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/assess/gate"
	"okstra/schemas"
)

// longestGist is how much of a test's or a reviewer's words stands beside a verdict, in bytes.
const longestGist = 130

var complaint = text.Pattern(`(?im)^.*(error\b|exception\b|\bexpected\b|\bwant\b|\bgot\b|\bpanic).*$`)

// TestSaid gives, for a summary, a line of what the first failing test printed, or nothing.
func (a Assessment) TestSaid() []string {
	for _, c := range a.Evidence.Checks {
		if c.Kind == gate.Red || !c.Stops() {
			continue
		}
		for _, t := range c.Failing {
			if said := strings.TrimSpace(t.Said); said != "" {
				return []string{say.F("%s said: %s", gate.NameOf(t.ID), text.Head(text.Line(cmp.Or(complaint().FindString(said), said)), longestGist))}
			}
		}
	}
	return nil
}

// ReviewerSaid gives, for a summary, the place of the first blocker and the start of its reason, or nothing.
func (a Assessment) ReviewerSaid() []string {
	if len(a.Holding) == 0 || len(a.Holding[0].Evidence) == 0 {
		return nil
	}
	b := a.Holding[0]
	return []string{say.F("%s (%s): %s", b.ID, cite.Place(b.Evidence[0]), text.Head(text.Line(b.Detail), longestGist))}
}

// Standing words, for a reader who has no report, the findings of s that block nothing and that nobody has rejected or waived.
func (a Assessment) Standing(s run.State) (lines []string) {
	for _, f := range a.Findings {
		if _, fails := run.Settled(f, s.Clarifications); fails || f.Waiver != nil || f.MayBlock() {
			continue
		}
		notes := []string{string(f.Severity)}
		if f.Relevance == schemas.NotFromThisChange {
			notes = append(notes, "not from this change")
		}
		if f.Undecided() {
			notes = append(notes, "unconfirmed")
		}
		if e, cited := list.Find(f.Evidence, schemas.Evidence.Holds); cited {
			notes = append(notes, cite.Place(e.Citation))
		}
		lines = append(lines, text.Line(f.Title)+" ("+strings.Join(notes, ", ")+")")
	}
	return lines
}

// CheckNotes returns the warnings that such a reader can use: not the mutants, which Ran counts, nor the findings that were set aside.
func (a Assessment) CheckNotes() []string {
	var trials []string
	if p := a.Evidence.Probe; p != nil {
		trials = list.Map(p.Trials, gate.Trial.String)
	}
	return list.Where(a.Warnings, func(w string) bool {
		return !slices.Contains(trials, w) && !slices.ContainsFunc(a.SetAside, func(finding string) bool { return strings.HasSuffix(w, finding) })
	})
}
