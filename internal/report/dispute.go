package report

import (
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run/stance"
	"okstra/internal/text"
	"okstra/schemas"
)

// Dispute lays out both sides of f as preformatted text. It shows each reason that stands, each place in the code and each check once.
func Dispute(f schemas.Finding) string {
	var shown []schemas.Evidence
	code := func(evidence []schemas.Evidence) (places []string) {
		for _, e := range evidence {
			same := func(o schemas.Evidence) bool { return o.Path == e.Path && o.Line == e.Line && o.Check == e.Check }
			if slices.ContainsFunc(shown, same) {
				continue
			}
			block := citation("", e)
			shown, places = append(shown, e), append(places, say.F("%s\n%s", block.Caption, block.Code))
		}
		return places
	}
	pro, contra := []string{say.F("%s raised it: %s", join(", ", f.Authors...), f.Detail)}, []string(nil)
	var counter []schemas.Evidence
	for _, stand := range stance.On(f) {
		for _, v := range stand.Votes {
			switch said := Said(v); {
			case stand.Against() != (v.Verdict == schemas.Disagree || v.Verdict == schemas.Withdraw):
			case stand.Against():
				contra, counter = append(contra, said), append(counter, v.CounterEvidence...)
			case !slices.Contains(pro, said):
				pro = append(pro, said)
			}
		}
	}
	paragraphs := slices.Concat([]string{say.F("%s\n%s", "For it", say.Join(pro, "\n"))}, code(f.Evidence))
	if len(contra) > 0 {
		paragraphs = slices.Concat(paragraphs, []string{say.F("%s\n%s", "Against it", say.Join(slices.Compact(contra), "\n"))}, code(counter))
	}
	for _, c := range f.Checks {
		paragraphs = append(paragraphs, say.F("%s: %s\n%s", say.F("Check from %s", c.Worker), CheckOutcome(c), CheckText(c)))
	}
	return say.Join(paragraphs, "\n\n")
}

// Said words a valid vote or a reply as a sentence.
func Said(v schemas.Vote) string {
	verb := "agrees"
	switch v.Verdict {
	case schemas.Disagree:
		verb = "disagrees"
	case schemas.Defend:
		verb = "stands by it"
	case schemas.Withdraw:
		verb = "withdraws it"
	default:
	}
	if notes := join(", ", string(v.Severity), relevance(v.Relevance)); notes != "" && (v.Verdict.Agrees() || v.Verdict == schemas.Defend) {
		verb = say.F("%s (%s)", verb, notes)
	}
	return join(": ", say.F("%s %s", v.Worker, verb), text.Line(v.Reason))
}

// CheckOutcome says what came of a check.
func CheckOutcome(c schemas.CheckRun) string {
	switch {
	case c.Result == nil:
		return "not run, since nothing hung on it"
	case c.Result.NotRun != "":
		return say.F("not run: %s", c.Result.NotRun)
	case c.Result.Passed():
		return "passed, so it does not show the finding"
	case c.OnBase.Passed():
		return "failed on the change and passed on its base, so it shows the finding"
	case c.OnBase.Failed():
		return "failed on the change and on its base too, so the fault is older, or the check needs the change, or it is broken"
	default:
		return "failed, as it should if the finding is true"
	}
}

// CheckText returns a check's files and command, with any output.
func CheckText(c schemas.CheckRun) string {
	var parts []string
	for _, file := range c.Files {
		parts = append(parts, say.F("--- %s", file.Path), strings.TrimRight(file.Content, "\n"))
	}
	parts = append(parts, say.F("$ %s", c.Command), ending(c.Result, false), ending(c.OnBase, true))
	return join("\n", parts...)
}

func ending(r *schemas.CheckResult, onBase bool) string {
	if r == nil {
		return ""
	}
	output, end := strings.TrimRight(r.Output, "\n"), say.F("exit code %d", r.ExitCode)
	switch {
	case r.NotRun != "" && !onBase:
		return output
	case r.NotRun != "":
		output, end = "", say.F("not run: %s", r.NotRun)
	}
	if onBase {
		end = say.F("on the base: %s", end)
	}
	return join("\n", output, say.F("[%s]", end))
}
