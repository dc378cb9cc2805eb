package gate

import (
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

// byReading begins the line of a change of which no test showed anything.
const byReading = "By reading alone: "

// AsAccepted words a judgement's line for a change that was accepted.
func AsAccepted(line string) string {
	return say.Through(func(s string) string { return strings.Replace(s, byReading, "Accepted by reading alone: ", 1) }, line)
}

// ran says in one line what was run and what was not.
func ran(e Evidence, proof schemas.Proof) string {
	head := e.Checks.Where(func(c Check) bool { return c.Kind != Red && !c.Advisory })
	var line string
	var omitted []string
	switch {
	case e.Asked.Bar != Full:
		line = say.F("Run: %s (%s).", text.Count(len(head), "command"), head.Tally())
		omitted = []string{"the new tests without the change", "mutants", "verifiers"}
	case !slices.ContainsFunc(head, func(c Check) bool { return c.Tests.Outcome != testoutput.NoTests }):
		line = say.F("By reading alone: %s", "no test was run.")
	case e.probe().Bearing == Blind:
		line = say.F("By reading alone: %s", "no check that was run tests the changed code.")
	default:
		line = say.F("Run: %s.", say.Join(wasRun(e, head), "; "))
		omitted = notRun(e, head)
	}
	if e.NeedsNoReview && strings.HasPrefix(line, byReading) { // nobody has read it
		line = say.F("Run: %s.", say.Join(wasRun(e, head), "; "))
	}
	if len(head) > 0 && strings.HasPrefix(line, byReading) {
		line = say.F("%s %s", line, say.F("Run: %s.", say.Join(wasRun(e, head), "; ")))
	}
	if !e.NeedsNoReview { // a check has a line of its own for it
		line = say.F("%s %s", say.F("Proof: %s.", proof), line)
	}
	if omitted = append(omitted, e.Asked.leftOut()...); len(omitted) > 0 {
		line = say.F("%s %s", line, say.F("Not run: %s.", say.Join(omitted, "; ")))
	}
	if cut := e.Asked.NotShown(false); len(cut) > 0 && !e.NeedsNoReview {
		line = say.F("%s %s", line, say.F("The reviewers' diff was cut in %s.", some(cut)))
	}
	if binary := e.Asked.NotShown(true); len(binary) > 0 && !e.NeedsNoReview {
		line = say.F("%s %s", line, say.F("Binary, and so not shown to reviewers: %s.", some(binary)))
	}
	if e.Review != nil && len(e.Review.Unseen) > 0 {
		line = say.F("%s %s", line, say.F("No worker has reviewed the later changes to %s.", some(e.Review.Unseen)))
	}
	if e.Confined != nil {
		line = say.F("%s %s", line, confined(*e.Confined))
	}
	return line
}

// NotShown returns the files that reviewers were not shown whole: the binary ones, or the others.
func (d Demand) NotShown(binary bool) (paths []string) {
	for _, omission := range d.Cut {
		if omission.Binary == binary {
			paths = append(paths, omission.Path)
		}
	}
	return paths
}

func confined(c run.Confinement) string {
	if c.Kind == sandbox.None {
		return "Not confined."
	}
	sentences := []string{say.F("Confined by %s.", c.Kind)}
	if c.Opened != nil {
		sentences[0] = say.F("Confined by %s, but for %s.", c.Kind, strings.Join(c.Opened, ", "))
	}
	for _, gap := range c.Gaps {
		sentences = append(sentences, say.F("It cannot stop %s.", gap))
	}
	return say.Join(sentences, " ")
}

// leftOut lists what was never going to be run, though there was a call for it.
func (d Demand) leftOut() (parts []string) {
	for _, command := range d.Skipped {
		parts = append(parts, say.F("qa `%s` (skipped, since it rewrites files)", command))
	}
	if calls := d.newCalls(); calls != nil {
		parts = append(parts, say.F("conformance of %s (it has no script)", some(calls)))
	}
	return parts
}

func wasRun(e Evidence, head Checks) []string {
	p, d := e.probe(), e.Asked
	parts := []string{say.F("%s (%s)", text.Count(len(head), "command"), head.Tally())}
	if n := len(e.Checks.Where(func(c Check) bool { return c.Advisory && c.Result == Passed })); n > 0 {
		parts = append(parts, say.F("%s against an outside service", text.Count(n, "check")))
	}
	red := e.Checks.Where(func(c Check) bool { return c.Kind == Red })
	if p.Old == "" && len(red) > 0 && len(red.With(Passed)) == len(red) {
		p.Old = Caught
	}
	switch {
	case p.Old == Survived && d.NoNewTest:
		parts = append(parts, "the tests pass without the change too")
	case p.Old == Survived:
		parts = append(parts, "the new tests pass without the change too")
	case p.Old != "" && d.NoNewTest:
		parts = append(parts, "a test fails without the change")
	case p.Old == Dropped:
		parts = append(parts, "the new tests fail without the change, for lack of what it adds")
	case p.Old == Caught:
		parts = append(parts, "the new tests fail without the change")
	case len(red) > 0:
		parts = append(parts, "the new tests were not seen to fail without the change")
	}
	if len(p.With(Broken, Caught)) > 0 && p.Bearing != Shown {
		parts = append(parts, "the checks fail with the changed code broken")
	}
	if caught, survived := len(p.With(Mutated, Caught))+len(p.With(Slight, Caught)), len(p.With(Mutated, Survived))+len(p.With(Slight, Survived)); caught+survived > 0 {
		parts = append(parts, say.F("%d of %s caught", caught, text.Count(caught+survived, "mutant")))
	}
	if len(p.With(Emptied, Caught)) > 0 {
		parts = append(parts, "the new tests fail with a new function emptied")
	}
	if p.Loose > 0 && p.Old != Survived {
		parts = append(parts, say.F("the tests pass with %d of %s undone", p.Loose, text.Count(p.Hunks, "hunk")))
	}
	if d.Mutation == Proven {
		parts = append(parts, "each stage's tests were checked for weakness when it was built")
	}
	if unread := head.Where(func(c Check) bool { return c.ByExitCode }); len(unread) > 0 {
		parts = append(parts, say.F("%s judged by the exit code alone", text.Count(len(unread), "command")))
	}
	return parts
}

func notRun(e Evidence, head Checks) []string {
	var parts []string
	d := e.Asked
	isTest := func(c Check) bool { return c.Kind != QA || c.Passes > 0 || c.Tests.Outcome != testoutput.Unknown }
	if !slices.ContainsFunc(head, isTest) {
		parts = append(parts, "any test runner that okstra knows")
	}
	if d.NoQA {
		parts = append(parts, "qa (none is configured)")
	}
	if n := len(e.Checks.Where(func(c Check) bool { return c.Advisory && c.Result != Passed })); n > 0 {
		parts = append(parts, say.F("%s against an outside service", text.Count(n, "check")))
	}
	p := e.probe()
	if p.Untried > 0 {
		parts = append(parts, say.F("undoing %s (see the config key mutation-time)", text.Count(p.Untried, "hunk")))
	}
	switch late := len(p.With(Mutated, OutOfTime)); {
	case len(d.Break) == 0:
	case slices.ContainsFunc(e.Checks, Check.Stops):
		parts = append(parts, "mutants (a check did not pass)")
	case d.Mutation == MutationOff:
		parts = append(parts, "mutants (off; see the config key mutation)")
	case late > 0:
		parts = append(parts, say.F("%s (out of time)", text.Count(late, "mutant")))
	}
	return parts
}
