package fix

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/run/matrix"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/followup"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A record is the body of a fix report.
type record struct {
	ledger.Fix
	Picked     string  `json:"picked,omitempty"`
	Candidates []entry `json:"candidates"`
	// Handoff says what became of the branch.
	Handoff     publish.Verdict `json:"handoff,omitempty"`
	PullRequest string          `json:"pullRequest,omitempty"`
}

// An entry is a candidate in a report's body.
type entry struct {
	ID       string             `json:"id"`
	Worker   string             `json:"worker"`
	Verdict  gate.Verdict       `json:"verdict"`
	Kind     schemas.ChangeKind `json:"kind"`
	Proof    schemas.Proof      `json:"proof"`
	Picked   bool               `json:"picked"`
	Commit   string             `json:"commit"`
	Summary  string             `json:"summary"`
	Test     test               `json:"test"`
	Files    []string           `json:"files"`
	Lines    int                `json:"lines"`
	Failures []string           `json:"failures,omitempty"`
	// Passes and Fails name the other candidates whose tests did that on its code.
	Passes    []string `json:"passes,omitempty"`
	Fails     []string `json:"fails,omitempty"`
	Preferred int      `json:"preferred"`
	// Diff names a file in the run's folder.
	Diff string `json:"diff"`
}

func conclude(s run.State) run.Outcome {
	keeps, err := all(s, keptStep)
	var o run.Outcome
	switch {
	case err != nil:
	case len(keeps) == 0:
		o, err = declined(s)
	default:
		o, err = outcome(s, keeps[len(keeps)-1])
	}
	if err != nil {
		return lead.Lacking(s, err)
	}
	return o
}

// declined is the outcome of a run in which no worker made a candidate.
func declined(s run.State) (run.Outcome, error) {
	first, err := nth(attemptStep, 1).Result(s)
	if err == nil && len(first.TooLarge) == 0 {
		err = errors.New("no candidate was kept")
	}
	return run.Outcome{Status: schemas.Blocked, Conclusion: schemas.Conclusion{
		Verdict: string(gate.Blocked), Body: lead.JSON(record{Fix: ledger.Fix{Verification: ledger.Verification{Verdict: gate.Blocked}}, Candidates: []entry{}}),
		Summary: say.F("Nothing was changed, since the job is too large for fix:\n%s", say.Join(slices.Compact(first.TooLarge), "\n")),
		Next:    lead.Ready(route.Requirements, "Work of this size is planned first, and built in stages."),
	}}, err
}

// outcome is what the run comes to with k as its result.
func outcome(s run.State, k kept) (o run.Outcome, err error) {
	from, err := originStep.Result(s)
	if err != nil {
		return o, err
	}
	candidates, err := judgeAll(s)
	if err != nil {
		return o, err
	}
	c, k, err := repick(candidates, k)
	if err != nil {
		return o, err
	}
	end, err := endingStep.Optional(s)
	if err != nil {
		return o, err
	}
	r := recordOf(s, from, c, k)
	for _, each := range candidates {
		r.Candidates = append(r.Candidates, entryOf(s, each, each.ID == c.ID && c.Verdict == gate.Pass))
	}
	o = run.Outcome{Status: schemas.Completed, Conclusion: schemas.Conclusion{
		Verdict: string(c.Verdict), Proof: c.Proof, Unheld: c.Unheld, Commit: c.Head, Diff: assess.DiffFile(c.ID), Sections: sections(s, c, candidates),
		Summary: say.Join(append([]string{headline(c, k, end)}, standingOf(s, c)...), "\n"),
	}}
	setNext(s, c, k, from, &o)
	if end != nil {
		if end.AddTo(s, &o, "okstra run release-handoff --task "+s.Task); end.Refused == "" {
			r.Handoff, r.PullRequest, r.Branch = end.Verdict, end.PR, cmp.Or(end.Branch, r.Branch)
			r.Tips = map[string]string{r.Branch: r.Commit}
		}
	}
	followup.Gather(s, &o, c.ID)
	o.Body = lead.JSON(r)
	return o, nil
}

func recordOf(s run.State, from origin, c judged, k kept) record {
	j, whole := c.Judgement, c.goal.Earlier.after(c.candidate, s)
	r := record{PullRequest: from.PullRequest, Fix: ledger.Fix{Title: whole.Title, Summary: whole.Summary, Closes: whole.Closes, Cause: whole.Cause, Approach: whole.Approach, Tests: whole.Tests, Held: whole.Checks}}
	r.Verification = ledger.Verification{
		Subject: ledger.Subject{Branch: k.Branch, Trunk: from.Trunk, Base: from.Base, Commit: c.Head, Tips: map[string]string{}},
		Verdict: c.Verdict, Proof: j.Proof, Ran: j.Ran, Waived: j.Waived, Causes: j.Failures, Failures: ledger.Lines(j.Failures), Blocking: j.Holding,
		ResidualRisks: slices.Concat(j.Risks, j.Warnings, j.Advice), Checks: publish.CheckLines(c.Evidence.Checks),
	}
	if failed := matrix.Of(s, c.attempt).Foreign(c.ID, matrix.Failed); len(failed) > 0 {
		r.ResidualRisks = append(r.ResidualRisks, say.F("%s that came with another solution failed on this one", text.Count(len(failed), "test")))
	}
	if k.Branch != "" {
		r.Tips[k.Branch] = c.Head
	}
	if k.Aside != "" {
		r.Waits = &ledger.Wait{On: k.Aside, Behind: k.Still}
	}
	if c.Verdict == gate.Pass {
		r.Picked = c.ID
	}
	return r
}

func entryOf(s run.State, c judged, picked bool) entry {
	m := matrix.Of(s, c.attempt)
	return entry{
		ID: c.ID, Worker: c.Worker, Verdict: c.Verdict, Kind: cmp.Or(c.Kind, schemas.Behaviour), Proof: c.Proof, Picked: picked, Commit: c.Head, Summary: c.Summary, Test: c.Test,
		Files: append([]string{}, c.Files...), Lines: c.Lines, Failures: faults(c), Preferred: c.merit.preferred, Diff: assess.DiffFile(c.ID),
		Passes: m.Foreign(c.ID, matrix.Passed), Fails: m.Foreign(c.ID, matrix.Failed),
	}
}

// faults lists what keeps a candidate from passing.
func faults(c judged) []string {
	lines := slices.Concat(ledger.Lines(c.Failures), ledger.Lines(c.Holding))
	for _, f := range c.Undecided {
		lines = append(lines, fmt.Sprintf("%s %s (undecided)", f.ID, f.Title))
	}
	if c.ID != "" && c.lacksOnlyReview() {
		lines = append(lines, "no worker reviewed it")
	}
	return lines
}

func against(c judged) string { return say.Join(faults(c), "; ") }

func headline(c judged, k kept, end *publish.Ending) string {
	var where string
	switch {
	case k.Aside != "" && end != nil && slices.Contains([]publish.Verdict{publish.Opened, publish.Updated, publish.Pushed, publish.CheckedOut}, end.Verdict):
		// It waits no more, and the ending says where it went.
	case k.Aside != "":
		where = say.F("It waits on branch %s, at %s. Branch %s gets it when you push it or check it out.", k.Aside, ledger.Short(c.Head), k.Branch)
	case k.Still != "": // as a release stored it
		where = say.F("It is commit %s. Your checkout is on %s, and moves forward to it only if you push it or check it out.", ledger.Short(c.Head), k.Branch)
	case k.Branch != "":
		where = say.F("It is on branch %s, at %s.", k.Branch, ledger.Short(c.Head))
	}
	var outcome string
	switch c.Verdict {
	case gate.Pass:
		outcome = say.F("Candidate %s passed: %s.", c.ID, strings.TrimSuffix(c.Subject, "."))
	case gate.Undecided:
		return say.F("Candidate %s passed okstra's checks, but a blocking finding awaits your word: %s.", c.ID, against(c))
	case gate.Fail:
		outcome = say.F("No candidate passed. The best, %s, failed: %s.", c.ID, against(c))
	default:
		outcome = say.F("No candidate is proven. Against the best, %s: %s.", c.ID, against(c))
	}
	return strings.TrimSpace(say.F("%s %s", outcome, where))
}

// standingOf says, a line each, what to know before shipping a candidate, and what was run. Why okstra picked it matters least, and comes last.
func standingOf(s run.State, c judged) (lines []string) {
	if failed := matrix.Of(s, c.attempt).Foreign(c.ID, matrix.Failed); len(failed) > 0 {
		tests := failed[0]
		for _, other := range failed[1:] {
			tests = say.F("%s and of %s", tests, other)
		}
		lines = append(lines, say.F("It fails the test of %s.", tests))
	}
	lines = append(lines, c.Notes...)
	for _, remark := range slices.Concat(c.Risks, c.Advice, c.remarks()) {
		lines = append(lines, say.F("To weigh: %s", remark))
	}
	if lines = append(lines, c.Ran); c.Kept != nil {
		lines = append(lines, c.Kept.Note())
	}
	for _, waived := range c.Waived {
		lines = append(lines, say.F("Waived: %s", waived.String()))
	}
	ranked, _ := rankAttempt(s, c.attempt) // c was judged from the same state
	switch {
	case c.Verdict != gate.Pass || len(ranked) < 2:
	case ranked[0].ID == c.ID:
		lines = append(lines, whyBefore(c, ranked[1]))
	default:
		lines = slices.Insert(lines, 0, say.F("okstra would have picked %s, because %s.", ranked[0].ID, say.F(deciding(ranked[0].merit, c.merit).why, c.ID)))
	}
	return lines
}

func sections(s run.State, picked judged, candidates []judged) []schemas.Section {
	grids := schemas.Section{Title: "Each test on each candidate"}
	for attempt := 1; matrix.GridStep(attempt).Taken(s); attempt++ {
		grids.Blocks = append(grids.Blocks, schemas.Block{Table: matrix.Of(s, attempt).Table()})
	}
	laid := []schemas.Section{grids, candidateSection(s, picked)}
	if picked.Unusable == "" {
		laid = append(laid, picked.Section())
	}
	for _, c := range candidates {
		if c.ID != picked.ID {
			laid = append(laid, candidateSection(s, c))
		}
	}
	return laid
}

func candidateSection(s run.State, c judged) schemas.Section {
	j := c.Judgement
	blocks := []schemas.Block{
		{Caption: "Cause", Text: c.Cause}, {Caption: "Approach", Text: c.Summary}, {Caption: "Kind of change", Text: string(c.Kind)}, {Caption: "Test", Code: c.Test.Command},
		{Caption: "Why reviewers prefer it", Items: c.reasons}, {Caption: "Against it", Items: faults(c)}, {Caption: "Waived", Items: ledger.Lines(j.Waived)},
		{Items: slices.Concat(c.Checked(), c.Notes)}, {Caption: "To weigh", Items: slices.Concat(j.Risks, j.Warnings, j.Advice, c.remarks())},
	}
	for _, test := range matrix.Of(s, c.attempt).Foreign(c.ID, matrix.Failed) {
		if cell, err := matrix.CellStep(test, c.ID).Result(s); err == nil { // the matrix has just read it
			blocks = append(blocks, schemas.Block{Caption: say.F("It fails the test of %s", test), Code: cell.Output})
		}
	}
	return schemas.Section{Title: say.F("Candidate %s, by %s: %s", c.ID, c.Worker, c.Verdict), Blocks: append(blocks, schemas.Block{Caption: "Diff", Code: c.Marked(c.Diff)})}
}
