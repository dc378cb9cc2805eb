package review

import (
	"slices"
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/subject"
	"okstra/phases/lead"
	"okstra/schemas"
)

// noChange is the verdict on a change that turned out to have no net diff.
const noChange = "no-change"

// A body is the review's own part of its report.
type body struct {
	Kind     subject.Kind `json:"kind"`
	Base     string       `json:"base"`
	Head     string       `json:"head"`
	Ran      string       `json:"ran"`
	Failures []string     `json:"failures,omitempty"`
	Waived   []string     `json:"waived,omitempty"`
	comparison
	Posted string `json:"posted,omitempty"`
	// BeforeFix is what the operator has to do for a fix to start from the code that was reviewed.
	BeforeFix string `json:"beforeFix,omitempty"`
}

// A comparison is a review held against the one before.
type comparison struct {
	Mended    []string `json:"mended,omitempty"`
	Stands    []string `json:"stands,omitempty"`
	New       []string `json:"new,omitempty"`
	Overruled []string `json:"overruled,omitempty"`
}

// Conclude is the outcome of a run that has been through [Hear].
func Conclude(s run.State) run.Outcome {
	if pinned, err := subject.Step.Result(s); err == nil && pinned.Files == 0 {
		return run.Outcome{Status: schemas.Completed, Conclusion: schemas.Conclusion{
			Verdict: noChange, Summary: say.F("Nothing to review: %s adds nothing to its base.", pinned.Name),
			Next: lead.Ready(schemas.Done, "No worker was asked."),
		}}
	}
	r, err := judge(s)
	if err != nil {
		return lead.Lacking(s, err)
	}
	b := body{
		Kind: r.subject.Kind, Base: r.subject.Base, Head: r.subject.Head, Ran: r.Ran,
		Failures: ledger.Lines(r.Failures), Waived: ledger.Lines(r.Waived), comparison: r.compare(s), Posted: r.posted,
		BeforeFix: beforeFix(r.subject),
	}
	o := run.Outcome{Conclusion: schemas.Conclusion{
		Verdict: string(r.Verdict), Summary: r.summary(s), Commit: r.read, Body: lead.JSON(b), Diff: assess.DiffFile(""),
		Sections: r.sections(b), Proof: r.Proof, Unheld: r.Unheld,
	}}
	o.Status, o.Next = r.next(s)
	return o
}

func (r result) compare(s run.State) (c comparison) {
	if r.Terms.Earlier.Run == 0 {
		return c
	}
	for _, f := range r.Fates {
		switch line := f.Title; f.State {
		case assess.Mended:
			c.Mended = append(c.Mended, say.F("%s (was %s)", line, f.ID))
		case assess.Raised:
			c.Stands = append(c.Stands, say.F("%s %s (was %s)", f.Now, line, f.ID))
		case assess.Overruled:
			c.Overruled = append(c.Overruled, say.F("%s (was %s)", line, f.ID))
		case assess.Unraised:
			c.Stands = append(c.Stands, say.F("%s %s (not raised again, but the code that it cites is unchanged)", f.ID, line))
		}
	}
	for _, f := range s.Findings {
		if _, again := r.Fates.Of(f); !again && !f.Rejected() {
			c.New = append(c.New, say.F("%s %s", f.ID, f.Title))
		}
	}
	return c
}

// headline says the verdict in one sentence.
func (r result) headline() string {
	var counts []string
	for _, part := range []struct {
		n    int
		noun string
	}{
		{len(r.Holding), "upheld blocker"}, {len(r.Failures), "failed check"}, {len(r.Undecided), "undecided finding"},
		{len(r.Waived), "waiver"}, {len(r.Advice), "lesser finding"},
	} {
		if part.n > 0 {
			counts = append(counts, text.Count(part.n, part.noun))
		}
	}
	if r.Verdict == gate.Pass {
		counts = slices.Insert(counts, 0, "nothing that blocks")
	}
	return say.F("The review of %s (%s) found %s.", r.subject.Name, text.Count(r.subject.Files, "file"), say.Join(counts, ", "))
}

func (r result) summary(s run.State) string {
	lines := []string{r.headline(), r.Ran}
	if !r.allowed && r.subject.Kind == subject.OfPR {
		lines[1] = say.F("%s %s", lines[1], "The pull request's code was not run: --run-code allows that.")
	} else if !r.allowed {
		lines[1] = say.F("%s %s", lines[1], "It has commits that were not made in this clone, so its code was not run: --run-code allows that.")
	}
	if c := r.compare(s); r.Terms.Earlier.Run > 0 {
		lines = append(lines, say.F("Since review #%d: %d mended, %d standing, %d new.", r.Terms.Earlier.Run, len(c.Mended), len(c.Stands), len(c.New)))
	}
	if r.Verdict == gate.Pass {
		lines = append(lines, r.Checked()...)
	}
	if r.Kept != nil {
		lines = append(lines, r.Kept.Note())
	}
	if r.posted != "" {
		lines = append(lines, say.F("Posted: %s", r.posted))
	}
	if obstacles := r.obstacles(); obstacles != nil {
		lines = append(lines, say.F("\n- %s", say.Join(obstacles, "\n- ")))
	}
	return say.Join(lines, "\n")
}

func (r result) obstacles() (lines []string) {
	for _, b := range r.Holding {
		line := b.String()
		if len(b.Evidence) > 0 {
			line = say.F("%s (%s)", line, cite.Place(b.Evidence[0]))
		}
		lines = append(lines, line)
	}
	return append(lines, ledger.Lines(r.Failures)...)
}

func (r result) sections(b body) []schemas.Section {
	span := say.F("From %s to %s.", ledger.Short(b.Base), ledger.Short(b.Head))
	if r.subject.Uncommitted {
		span = say.F("From %s to your uncommitted work, which okstra kept as the commit %s, on no branch.", ledger.Short(b.Base), ledger.Short(b.Head))
	}
	sections := []schemas.Section{{Title: "Review", Blocks: []schemas.Block{
		{Text: span},
		{Caption: "To weigh", Items: r.Advice},
		{Caption: "Raised as blocking, and set aside", Items: r.SetAside},
		{Caption: "Waived", Items: b.Waived},
		{Caption: "Warnings", Items: slices.Concat(r.Risks, r.Warnings)},
	}}}
	if len(r.Terms.Earlier.Findings)+len(b.New) > 0 {
		sections = append(sections, schemas.Section{Title: say.F("Since review #%d", r.Terms.Earlier.Run), Blocks: []schemas.Block{
			{Caption: "Mended", Items: b.Mended}, {Caption: "Stands", Items: b.Stands}, {Caption: "New", Items: b.New},
			{Caption: "Raised again, and rejected this time", Items: b.Overruled},
		}})
	}
	ran := r.Section()
	if !r.allowed {
		ran.Blocks[0] = schemas.Block{Text: "Nothing of the pull request's: you have not agreed to that. The workers had the base's instruction files."}
	} else if len(r.Evidence.Checks) == 0 {
		ran.Blocks[0] = schemas.Block{Text: "Nothing: the config has no qa. `okstra init` proposes some."}
	}
	return append(sections, ran)
}

func (r result) next(s run.State) (schemas.Status, schemas.Next) {
	var toFix string
	if s.Findings = r.Findings; len(s.Unmended()) > 0 {
		command := s.Task + " --format brief | okstra fix --brief -"
		toFix = say.F("To have the upheld findings mended: %s", "okstra show "+command)
		if first := beforeFix(r.subject); first != "" {
			toFix = say.F("To have the upheld findings mended, first %s: okstra show %s", first, command)
		}
	}
	switch r.Verdict {
	case gate.Pass:
		return schemas.Completed, lead.Ready(schemas.Done, strings.TrimSpace(say.F("%s\n%s", "Nothing blocks the change.", toFix)))
	case gate.Undecided:
		return schemas.AwaitingInput, schemas.Next{Phase: schemas.Done, Status: schemas.NextPending, Rationale: assess.AwaitWord(s)}
	default:
	}
	advice := strings.TrimSpace(say.F("%s\n%s", say.F("Mend what blocks, and review again: %s", named(s.Request.Options).Command(s.Type)), toFix))
	if i := slices.IndexFunc(r.Holding, func(b gate.Blocker) bool { return s.CheckWaiver(b.ID) == nil }); i >= 0 {
		advice = say.F("%s\n%s", advice, say.F("Or waive a finding: %s", run.WaiveCommand(s.Task, r.Holding[i].ID)))
	}
	return schemas.Blocked, schemas.Next{Phase: s.Type, Status: schemas.NextBlocked, Rationale: say.F("%s%s", advice, assess.HowToWaive(s))}
}
