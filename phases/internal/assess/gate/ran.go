package gate

import (
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
)

// byReading begins the line of a change of which no test showed anything.
const byReading = "By reading alone: "

// AsAccepted words a judgement's line for a change that was accepted.
func AsAccepted(line string) string {
	return say.Through(func(s string) string { return strings.Replace(s, byReading, "Accepted by reading alone: ", 1) }, line)
}

// ran says in one line what was run and what was not.
func ran(e Evidence) string {
	head := e.Checks.Where(func(c Check) bool { return c.Kind != Red && !c.Advisory })
	var line string
	var omitted []string
	switch {
	case e.Asked.Bar != Full:
		line = say.F("Run: %s (%s).", text.Count(len(head), "command"), head.Tally())
		omitted = []string{"the new tests without the change", "mutants", "verifiers"}
	case !slices.ContainsFunc(head, func(c Check) bool { return c.Tests.Outcome != testoutput.NoTests }):
		line = say.F("By reading alone: %s", "no test was run.")
	case e.Sight != nil && e.Sight.Result == Blind:
		line = say.F("By reading alone: %s", "no check that was run tests the changed code.")
	default:
		line = say.F("Run: %s.", say.Join(wasRun(e, head), "; "))
		omitted = notRun(e, head)
	}
	if omitted = append(omitted, e.Asked.leftOut()...); len(omitted) > 0 {
		line = say.F("%s %s", line, say.F("Not run: %s.", say.Join(omitted, "; ")))
	}
	if cut := e.Asked.Cut; len(cut) > 0 && !e.NeedsNoReview {
		paths := make([]string, len(cut))
		for i, omission := range cut {
			paths[i] = omission.Path
		}
		line = say.F("%s %s", line, say.F("The reviewers' diff was cut in %s.", some(paths)))
	}
	if e.Review != nil && len(e.Review.Unseen) > 0 {
		line = say.F("%s %s", line, say.F("No worker has reviewed the later changes to %s.", some(e.Review.Unseen)))
	}
	if e.Confined != nil {
		line = say.F("%s %s", line, confined(*e.Confined))
	}
	return line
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
	parts := []string{say.F("%s (%s)", text.Count(len(head), "command"), head.Tally())}
	if red := e.Checks.Where(func(c Check) bool { return c.Kind == Red }); len(red) > 0 && len(red.With(Passed)) == len(red) {
		parts = append(parts, "the new tests fail without the change")
	}
	if e.Sight != nil && e.Sight.Result == Seen {
		parts = append(parts, "the checks fail with the changed code broken")
	}
	if caught, survived := len(e.trials(Caught)), len(e.trials(Survived)); caught+survived > 0 {
		parts = append(parts, say.F("%d of %s caught", caught, text.Count(caught+survived, "mutant")))
	}
	if e.spareCaught() {
		parts = append(parts, "the new tests fail with a new function emptied")
	}
	if e.Asked.Mutation == Proven {
		parts = append(parts, "each stage's tests were checked for weakness when it was built")
	}
	return parts
}

func notRun(e Evidence, head Checks) []string {
	var parts []string
	d := e.Asked
	isTest := func(c Check) bool { return c.Kind != QA || c.Tests.Outcome != testoutput.Unknown }
	if !slices.ContainsFunc(head, isTest) {
		parts = append(parts, "any test runner that okstra knows")
	}
	if d.NoQA {
		parts = append(parts, "qa (none is configured)")
	}
	if n := len(e.Checks.Where(func(c Check) bool { return c.Advisory && c.Result != Passed })); n > 0 {
		parts = append(parts, say.F("%s against an outside service", text.Count(n, "check")))
	}
	switch late := len(e.trials(OutOfTime)); {
	case d.Mutation == MutationOff:
		parts = append(parts, "mutants (off; see the config key mutation)")
	case len(d.Break) == 0:
	case d.Mutation == NoNewTests:
		parts = append(parts, "mutants (no new test)")
	case slices.ContainsFunc(e.Checks, Check.Stops):
		parts = append(parts, "mutants (a check did not pass)")
	case late > 0:
		parts = append(parts, say.F("%s (out of time)", text.Count(late, "mutant")))
	case len(d.Unmutated) > 0:
		parts = append(parts, say.F("mutants of %s (language not supported)", some(d.Unmutated)))
	case !slices.ContainsFunc(e.Trials, func(t Trial) bool { return t.Fate == Caught || t.Fate == Survived }):
		parts = append(parts, "mutants (none could be made)")
	}
	return parts
}
